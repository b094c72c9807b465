"""`segment` around its model: folders, status, rounds of answers, and what is done again."""

import shutil
import subprocess
import sys
from threading import Barrier

import polars as pl
import pytest
import soundfile
import torch

import vocalmark as api
from vocalmark.cli.draft import draft_sheet
from vocalmark.cli.segment import segment_files
from vocalmark.cli.segmenting import Options
from vocalmark.errors import UserError
from vocalmark.review import files
from vocalmark.segmenter import SHIPPED

from labelled import table, voices
from projects import ROOT, read_rows, rows_of, write_rows

OLD = ROOT / "tests" / "bundle" / "stored" / "frames-format-1"
FIRST, SECOND, THIRD = (0.0, 0.25), (0.33, 0.58), (0.67, 0.92)  # what the scripted segmenter asks


def record(folder, *places):
    return [voices(folder / place, [(0.5, 1 + n / 20, "child")], 3) for n, place in enumerate(places)]


def answer(questions, recording, speaker, to=None):
    """Fills in the recording's first question, as a spreadsheet would save it."""
    rows = read_rows(questions)
    next(row for row in rows if row["recording"] == recording)["speaker"] = speaker
    return write_rows(to or questions, rows)


def states(out, pattern="[abc].*"):
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in out.glob(pattern)}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def segment(tmp_path, out, scripted):
    """Segments a, b and c. Returns the answers of those that were segmented this time."""
    record(tmp_path / "raw", "a.wav", "b.wav", "c.wav")

    def run(answers=None, **options):
        segment_files([tmp_path / "raw"], out, Options(**options), answers)
        return scripted.since()

    return run


def test_a_folder_gets_the_ids_of_a_drafted_sheet(tmp_path, scripted):
    raw = tmp_path / "raw"
    places = "all/c1/visit.wav", "all/c2/visit.wav", "all/c2/visit.flac", "all/c2/own.WAV", "all/.hidden.wav"
    record(raw, *places)
    drafted = list(draft_sheet(raw, tmp_path / "sheet.csv").recordings)
    record(raw / "out", "clip.wav")
    segment_files([raw], raw / "out", Options())
    assert pl.read_csv(raw / "out" / "measures.csv")["recording"].to_list() == drafted
    assert (len(drafted), drafted[0], scripted.opened) == (4, "all_c1_visit", [SHIPPED])
    segment_files([raw / "out"], raw / "out", Options())  # annotations beside the recordings
    assert (raw / "out" / "clip.rttm").exists()


def test_what_cannot_be_used_is_named_before_any_work(segment, tmp_path, out, scripted):
    (tmp_path / "answers.csv").write_text("recording,start,end,speaker\nd,0,1,child\n")
    with pytest.raises(UserError, match="row 2: there is no recording 'd'"):
        segment(tmp_path / "answers.csv")
    with pytest.raises(UserError, match="--age -3"):
        segment(age=-3)
    (tmp_path / "empty").mkdir()
    with pytest.raises(UserError, match="holds no audio or video"):
        segment_files([tmp_path / "empty"], out, Options())
    (tmp_path / "raw" / "z.mp4").write_text("no video")
    with pytest.raises(UserError, match=r"z\.mp4"):
        segment()
    assert not scripted.heard
    assert not out.exists()


def test_doubted_recordings_are_marked_and_named_each_time(segment, tmp_path, out, scripted):
    scripted.doubted, scripted.childless = {"b"}, {"c"}
    segment()
    assert pl.read_csv(out / "measures.csv").select("status", "doubt", "note").rows() == [
        ("ok", 0.01, None),
        ("check", 0.9, "two voices are alike"),
        ("ok", 0.01, "no child was found"),
    ]
    said = segment_files([tmp_path / "raw"], out, Options())
    assert {"- b: two voices are alike", "c: no child was found."} < set(said)
    assert f"--answers {out / 'questions.csv'}" in said[-1]
    segment_files(record(tmp_path, "d.wav"), out, Options())
    assert pl.read_csv(out / "questions.csv").rows() == [
        (name, *stretch, None) for name in "abcd" for stretch in (FIRST, SECOND)
    ]


def test_questions_are_filled_in_where_they_lie_round_after_round(segment, out):
    segment()
    before = states(out, "[bc].*")
    filled = answer(out / "questions.csv", "a", "child").read_bytes()
    assert segment(out / "questions.csv") == {"a": [(*FIRST, "child")]}
    assert pl.read_csv(out / "questions-2.csv").rows()[:2] == [("a", *SECOND, None), ("a", *THIRD, None)]
    answer(out / "questions-2.csv", "a", "adult")
    assert segment() == {"a": [(*FIRST, "child"), (*SECOND, "adult")]}  # with --answers forgotten
    assert segment(out / "questions-2.csv") == {}
    assert ((out / "questions.csv").read_bytes(), states(out, "[bc].*")) == (filled, before)
    answer(out / "questions.csv", "a", "noise")
    assert sorted(segment(out / "questions.csv")["a"]) == [(*FIRST, "noise"), (*SECOND, "adult")]
    assert len(list(out.glob("questions*"))) == 3


@pytest.mark.parametrize("names", [("one.csv", "two.csv"), ("answers.csv", "answers.csv")])
def test_earlier_rounds_count_when_their_file_is_gone(segment, tmp_path, out, names):
    segment()
    segment(first := answer(out / "questions.csv", "a", "child", tmp_path / names[0]))
    first.unlink()
    second = answer(out / "questions.csv", "a", "adult", tmp_path / names[1])
    assert segment(second) == {"a": [(*FIRST, "child"), (*SECOND, "adult")]}
    assert segment(second) == segment() == {}


def test_a_row_that_is_mended_or_removed_is_taken_back(segment, tmp_path):
    file, header = tmp_path / "answers.csv", "recording,start,end,speaker\n"
    file.write_text(header + "a,1,2,child\nb,1,2,child\nc,1,2,adult\n")
    segment(file)
    file.write_text(header + "a,2,3,child\nc,1,2,adult\n")
    assert segment(file) == {"a": [(2, 3, "child")], "b": []}
    file.write_text(header)
    assert segment(file) == {"a": [], "c": []}


def test_answers_wait_for_a_recording_that_is_not_in_the_call(segment, tmp_path, out, scripted):
    segment()
    file = answer(out / "questions.csv", "b", "both", tmp_path / "answers.csv")
    segment_files([tmp_path / "raw" / "a.wav"], out, Options(), file)
    assert scripted.since() == {}
    assert segment() == {"b": [(*FIRST, "both")]}


def test_only_what_has_changed_is_segmented_again(segment, tmp_path, out, scripted):
    segment()
    (out / "a.eaf").write_text("corrected")
    before = states(out)
    assert (segment(), states(out)) == ({}, before)
    with pytest.raises(UserError, match=r"a\.eaf was not written by vocalmark, or has been edited"):
        segment(age=30)
    (out / "a.eaf").unlink()
    voices(tmp_path / "raw" / "b.wav", [(0.5, 2, "adult")], 3)
    assert set(segment()) == {"a", "b_2"}
    labels = table(tmp_path / "start.csv", [(0, 1, "child"), (1, 2, "adult")])
    for options in ({"age": 30}, {"model": OLD}, {"adapt": labels}):
        assert (len(segment(**options)), segment(**options)) == (3, {})
        assert scripted.ages["c"] == options.get("age")
    table(labels, [(0, 1, "adult"), (1, 2, "child")])
    assert len(segment(adapt=labels)) == 3
    assert scripted.opened[-3:] == [OLD, SHIPPED, SHIPPED]


def test_an_interrupted_command_keeps_what_it_did(segment, out, scripted):
    scripted.fails_at = "c"
    with pytest.raises(KeyboardInterrupt):
        segment()
    assert pl.read_csv(out / "measures.csv")["recording"].to_list() == list(scripted.since()) == ["a", "b"]
    scripted.fails_at = None
    assert list(segment()) == ["c"]


def test_a_file_that_breaks_off_holds_up_no_other_and_loses_no_id(segment, tmp_path, out, scripted):
    sound, rate = soundfile.read(tmp_path / "raw" / "a.wav")
    sound[-100] = float("nan")
    soundfile.write(tmp_path / "raw" / "a.wav", sound, rate, "FLOAT")
    with pytest.raises(UserError, match=r"a\.wav.*not numbers"):
        segment()
    assert pl.read_csv(out / "measures.csv")["recording"].to_list() == list(scripted.since()) == ["b", "c"]
    record(tmp_path / "raw", "a.wav")
    assert list(segment()) == ["a"]


def test_a_command_that_is_killed_at_any_point_runs_again(segment, tmp_path, out, scripted, monkeypatch):
    segment(age=20)
    copies, note = [], files.ReviewFolder.note

    def note_and_copy(*arguments):
        note(*arguments)
        copies.append(shutil.copytree(out, tmp_path / f"killed{len(copies)}"))
        with (copies[-1] / files.JOURNAL).open("a") as journal:
            journal.write('["files", "a.rt')

    with monkeypatch.context() as patch:
        patch.setattr(files.ReviewFolder, "note", note_and_copy)
        segment(answer(out / "questions.csv", "a", "child", tmp_path / "answers.csv"))
    redone = []
    for copy in copies:
        segment_files([tmp_path / "raw"], copy, Options())
        redone.append(len(scripted.since()))
        for name in ("measures.csv", "questions.csv", "a.rttm"):
            assert (copy / name).read_bytes() == (out / name).read_bytes()
    assert (redone, set(redone)) == (sorted(redone, reverse=True), {0, 1, 2, 3})


def test_the_ledger_is_saved_as_often_for_many_files_as_for_one(tmp_path, scripted, monkeypatch):
    saved, write = [], files.write_json
    monkeypatch.setattr(files, "write_json", lambda path, value: saved.append(path) or write(path, value))
    for count in (1, 6):
        media = record(tmp_path, *(f"{n}.wav" for n in range(count)))
        segment_files(media, tmp_path / f"out{count}", Options())
    assert len(saved) == 2 * saved.count(saved[0])


def test_short_files_are_segmented_side_by_side(tmp_path, out, scripted, monkeypatch):
    both, segment = Barrier(2, timeout=60), scripted.segment
    monkeypatch.setattr(torch, "get_num_threads", lambda threads=torch.get_num_threads: max(threads(), 2))
    monkeypatch.setattr("vocalmark.features.encoders.hardware.device", lambda: torch.device("cpu"))
    monkeypatch.setattr(scripted, "segment", lambda *given: (both.wait(), segment(*given))[1])
    segment_files(record(tmp_path, "b.wav", "a.wav"), out, Options())
    torch.set_num_threads(1)
    assert pl.read_csv(out / "measures.csv")["recording"].to_list() == ["b", "a"]


def test_a_notebook_sees_the_status_and_can_answer(tmp_path, scripted, caplog):
    scripted.doubted, (audio,) = {"a"}, record(tmp_path, "a.wav")
    found = api.segment(audio, age=30, details=True)
    assert (found.status, found.doubt, found.note) == ("check", 0.9, "two voices are alike")
    assert (scripted.ages, scripted.opened) == ({"a": 30}, [SHIPPED])
    assert api.segment(audio).equals(found.segments)
    assert "may be badly wrong" in caplog.text
    answers = found.questions.with_columns(recording=pl.Series(["a", "b"]), speaker=pl.lit("adult"))
    assert api.segment(audio, answers=answers, details=True).status == "ok"
    assert scripted.heard == {"a": [(*FIRST, "adult")]}


def test_the_command_finds_on_two_cores_what_each_file_gives_alone(tmp_path, out, cohort, whisper_tiny):
    media = [row["audio"] for row in rows_of(cohort)[:3]]
    code = "import torch; from vocalmark.cli import main; torch.set_num_threads(2); main()"
    subprocess.run([sys.executable, "-c", code, "segment", *media, "--model", OLD, "--out", out], check=True)
    for audio, name in zip(media, pl.read_csv(out / "measures.csv")["recording"], strict=True):
        alone = api.segment(audio, OLD).with_columns(pl.col("start", "end").round(3))
        assert len(alone)
        assert api.read_annotation(out / f"{name}.TextGrid").equals(alone)


def test_the_shipped_model_keeps_an_answer_and_asks_anew(out, shared_data):
    audio = min((shared_data / "dyads" / "audio").iterdir())
    segment_files([audio], out, Options())
    _, start, end, _ = pl.read_csv(out / "questions.csv").row(0)
    segment_files([audio], out, Options(), answer(out / "questions.csv", audio.stem, "noise"))
    asked = pl.read_csv(out / "questions-2.csv")
    assert len(asked) >= 8
    assert (asked["end"] - asked["start"]).max() < 3.011
    for found in (asked, api.read_annotation(out / f"{audio.stem}.rttm")):
        assert found.filter(pl.col("start") < end - 0.03, pl.col("end") > start + 0.03).is_empty()
