"""`predict` on recordings that nobody labelled."""

import json
import shutil

import polars as pl
import pytest

import vocalmark
from vocalmark.cli.predict import predict_to_file
from vocalmark.segmenter import SHIPPED

from labelled import voices
from projects import ROOT, read_rows, rows_of, write_rows

BUNDLE = ROOT / "tests" / "bundle" / "stored" / "format-1"


def sheet_of(folder, cohort, **cells):
    """A row for each name, with these cells."""
    audio = (row["audio"] for row in rows_of(cohort))
    rows = [{"recording": name, "audio": next(audio)} | own for name, own in cells.items()]
    return write_rows(folder / "new.csv", rows)


def test_which_rows_are_segmented(tmp_path, cohort, scripted):
    (tmp_path / "part.txt").write_text("1\t3\tchild\n")
    part = {"annotation": "part.txt", "annotated_from": 0, "annotated_to": 4}
    sheet = sheet_of(tmp_path, cohort, raw={"age_months": 41}, part=part, clip={"speaker": "child"})
    assert vocalmark.predict(sheet, BUNDLE)["doubt"].to_list() == [0.01, None, None]
    assert (scripted.ages, scripted.opened) == ({"raw": 41}, [SHIPPED])
    assert vocalmark.predict(sheet, BUNDLE, "default")["doubt"].to_list() == [0.01, 0.01, None]
    with pytest.raises(vocalmark.UserError, match="row 2: nothing says when the child vocalizes"):
        vocalmark.predict(sheet, BUNDLE, "none")


def test_a_clip_whose_kind_is_the_question_is_taken_whole(tmp_path, scripted):
    bundle = shutil.copytree(BUNDLE / "parts" / "sa", tmp_path / "bundle")
    manifest = json.loads((bundle / "bundle.json").read_text())
    manifest["target"]["name"] = "kind"
    (bundle / "bundle.json").write_text(json.dumps(manifest))
    audio = voices(tmp_path / "clip.wav", [(0.2, 1.8, "child")], 2)
    found = vocalmark.predict(write_rows(tmp_path / "new.csv", [{"recording": "a", "audio": audio}]), bundle)
    assert (found.select("start", "end", "status").rows(), scripted.opened) == ([(0, 2, "scored")], [])


def test_a_doubted_or_childless_recording_is_declined_until_it_is_answered(tmp_path, cohort, scripted):
    scripted.doubted, scripted.childless = {"doubted"}, {"alone"}
    sheet, out = sheet_of(tmp_path, cohort, doubted={}, alone={}), tmp_path / "scores.csv"
    said = predict_to_file(sheet, BUNDLE, out, None, {})
    assert pl.read_csv(out).select("predicted", "doubt", "status", "note").rows() == [
        (None, 0.9, "declined", "Its automatic segments may be badly wrong: two voices are alike."),
        (None, 0.01, "declined", "No child was surely found in it."),
    ]
    assert predict_to_file(sheet, BUNDLE, out, None, {}) == said
    for name, statuses in {"questions": ["declined", "scored"], "questions-2": ["scored", "scored"]}.items():
        questions = tmp_path / f"scores.{name}.csv"
        assert f"--answers {questions}" in " ".join(said)
        first, *rows = read_rows(questions)
        filled = write_rows(questions, [first | {"speaker": "child"}, *rows]).read_bytes()
        said = predict_to_file(sheet, BUNDLE, out, None, {}, answers=questions)
        assert (pl.read_csv(out)["status"].to_list(), questions.read_bytes()) == (statuses, filled)
    assert "--answers" not in " ".join(said)


def test_an_adult_who_talks_alone_is_declined(tmp_path, shared_data):
    audio = min((shared_data / "real" / "parents").glob("*.*"))
    found = vocalmark.predict(write_rows(tmp_path / "new.csv", [{"recording": "a", "audio": audio}]), BUNDLE)
    assert found.select("status", "note").rows() == [("declined", "No child was surely found in it.")]
