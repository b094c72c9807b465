"""Rows that nobody annotated, with a made-up segmenter whose mistakes and doubts are known."""

import shutil
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from vocalmark.cli.check import check_project
from vocalmark.corpus.annotations import read_annotation, write_annotation
from vocalmark.corpus.segments import Answer, Segment
from vocalmark.errors import UserError
from vocalmark.intervals import as_spans
from vocalmark.project import segmenters, summary
from vocalmark.segmenter import SHIPPED, completing
from vocalmark.segmenter.verdict import Verdict
from vocalmark.stages import download
from vocalmark.study.dataset import Dataset
from vocalmark.study.design import TEST, TRAIN

from projects import plan, project_of, rows_of, run_here, statistic, write_config, write_rows

pytestmark = pytest.mark.xdist_group("unlabelled")
SA = {
    "corpus": "lab",
    "tasks": {"sa": {"target": "ados_sa"}},
    "models": ["linear_prosody"],
    "permutations": 19,
}
WHO = {"corpus": "lab", "tasks": {"who": {"target": "diarization"}}, "models": ["frames"]}


@pytest.fixture(scope="module")
def rows(cohort):
    return rows_of(cohort)[::2]


@pytest.fixture
def made_up(monkeypatch, rows):
    """It finds each annotation, but swaps the speakers of the recordings in `wrong`, and doubts those."""
    truth = {row["recording"]: read_annotation(Path(row["annotation"])).segments for row in rows}
    seen, wrong = {}, set()

    def complete(recording, segmenter, kinds, age_months):
        seen[recording.name] = recording.answers, age_months
        swap = {"child": "adult", "adult": "child"} if recording.name in wrong else {}
        found = [
            s._replace(speaker=swap.get(s.speaker, s.speaker), source="automatic")
            for s in truth[recording.name]
        ]
        found += [Segment(*answer) for answer in recording.answers]
        done = replace(recording, segments=sorted(found), covered=as_spans([0, recording.duration]))
        return completing.Completed(
            done, Verdict(0.9 if swap else 0.02, True, None, [], [[1.0, 2.0], [4.0, 5.5]])
        )

    monkeypatch.setattr(completing, "complete", complete)
    monkeypatch.setattr(completing, "open_segmenter", lambda *_: None)
    monkeypatch.setattr(download, "pin", lambda name: name)
    return seen, wrong


def bare(rows):
    return [row | {"annotation": ""} for row in rows]


def mixed(rows):
    """Wholly annotated, annotated in part, and not at all."""
    return [rows[0], rows[1] | {"annotated_to": "6"}, *bare(rows[2:3])]


def answer(folder, *rows, name="lab.csv", speaker="child"):
    lines = [{"recording": row["recording"], "start": 1, "end": 2, "speaker": speaker} for row in rows]
    return write_rows(folder / "answers" / name, lines)


def measures(results):
    return pl.read_parquet(results / "corpora/lab/measures.parquet")


@pytest.mark.parametrize(
    ("key", "covered", "statuses", "doubts"),
    [
        (None, [12, 6, 12], ["ok", "ok", "ok"], [None, None, 0.02]),
        ("default", [12, 12, 12], ["ok", "ok", "ok"], [None, 0.02, 0.02]),
        ("None", [12, 6, 0], ["ok", "ok", None], [None, None, None]),
    ],
)
def test_the_key_says_which_rows_are_segmented(tmp_path, rows, made_up, key, covered, statuses, doubts):
    results = run_here(project_of(tmp_path, mixed(rows), segmenter=key))
    assert (
        pl.read_parquet(results / "corpora/lab/recordings.parquet")["covered_duration"].to_list() == covered
    )
    assert (measures(results)["status"].to_list(), measures(results)["doubt"].to_list()) == (statuses, doubts)
    assert (results / "corpora/lab/questions.csv").exists() == any(doubts)
    ages = [float(row["age_months"]) for row, doubt in zip(rows, doubts, strict=False) if doubt]
    assert [age for _, age in made_up[0].values()] == ages


def test_an_annotated_corpus_downloads_nothing(tmp_path, rows):
    assert not plan(project_of(tmp_path, rows[:2], segmenter="default")).jobs.of(
        "download", "segment", "review"
    )


def test_keys_do_not_hold_the_packages_place(tmp_path, rows, monkeypatch):
    before = plan(project_of(tmp_path, bare(rows), {"s": SA})).jobs.by_output.keys()
    monkeypatch.setattr(segmenters, "SHIPPED", shutil.copytree(SHIPPED, tmp_path / "default"))
    assert plan(tmp_path).jobs.by_output.keys() == before
    with pytest.raises(UserError, match=r"Write \./default"):
        plan(project_of(tmp_path, rows[:1], segmenter="default"))


def test_a_corpus_with_bare_rows_can_train_a_segmenter_for_another_but_not_for_itself(tmp_path, rows):
    write_rows(tmp_path / "lab.csv", [*rows[:8], *bare(rows[8:10])])
    write_rows(tmp_path / "new.csv", bare(rows[10:12]))
    made = {"segmenter": "results/models/s/who/frames"}
    corpora = {"new": {"recordings": "new.csv"} | made, "lab": {"recordings": "lab.csv"}}
    project = plan(write_config(tmp_path, {"s": WHO}, corpora))
    assert project.studies["s"].tasks["who"].own.left_out == {"no person has annotated it": 2}
    assert len(project.jobs.of("segment")) == 2
    corpora["lab"] |= made
    with pytest.raises(UserError, match="itself waits for a bundle"):
        plan(write_config(tmp_path, {"s": WHO}, corpora))


def design_of(folder, task):
    project = plan(folder)
    (job,) = project.jobs.of("splits")
    run_here(
        folder, skip=("report", "score", "audit", "study_tables", "bundle", "provenance", "feature_table")
    )
    return project, job.spec.designs[task]


@pytest.mark.parametrize("splits", [{"count": 3}, {"method": "holdout"}, {"method": "leave_one_out"}])
def test_answers_train_a_segmenter_but_never_test_it_or_come_from_a_tested_child(
    tmp_path, rows, made_up, splits
):
    later = rows[9] | {"participant": rows[0]["participant"], "sex": rows[0]["sex"], "visit": "T2"}
    sheet, study = [*rows[:8], *bare([rows[8], later])], {"s": WHO | {"splits": splits}}
    before = plan(project_of(tmp_path, sheet, study)).studies["s"].dealt
    answer(tmp_path, rows[8], later)
    project, design = design_of(tmp_path, "who")
    with chdir(tmp_path):
        data = Dataset(design)
    names, unit = [r.name for r in data.own.sample.recordings], project.studies["s"].dealt.unit_of
    assert data.own.sample.recordings[names.index(later["recording"])].answers == [Answer(1, 2, "child")]
    for run in design.runs:
        tested = {names[row] for each in data.tested(run) for row in each.test}
        assert tested and tested.isdisjoint([rows[8]["recording"], later["recording"]])
        assert run.roles[unit[rows[8]["recording"]]] == TRAIN
        assert (run.roles[unit[later["recording"]]] == TEST) == (rows[0]["recording"] in tested)
    assert len(design.runs) == len(before.runs)


def test_neither_automatic_nor_answered_segments_are_a_classifiers_truth(tmp_path, rows, made_up):
    study = {"corpus": "lab", "tasks": {"t": {"target": "speaker"}}, "splits": {"count": 3}}
    project_of(
        tmp_path,
        [*rows[:5], rows[5] | {"annotated_from": "6"}, *bare(rows[6:7])],
        {"s": study},
        segmenter="default",
    )
    answer(tmp_path, rows[5], rows[6])
    _, design = design_of(tmp_path, "t")
    with chdir(tmp_path):
        assert {e.recording.name for e in Dataset(design).own.sample.examples} == {
            r["recording"] for r in rows[:5]
        }


def test_answers_alone_cannot_test_a_segmenter(tmp_path, rows):
    answer(project_of(tmp_path, bare(rows[:6]), {"s": WHO}), *rows[:6])
    with pytest.raises(UserError, match="has answers and no annotation"):
        plan(tmp_path)


def test_a_fault_in_the_answers_is_raised_with_the_others(tmp_path, rows):
    answer(
        project_of(tmp_path, [*bare(rows[:1]), rows[1] | {"audio": "gone.wav"}]), *rows[:2], speaker="chlid"
    )
    with pytest.raises(UserError, match=r"(?s)gone\.wav.*lab\.csv, row 2: speaker is 'chlid'"):
        plan(tmp_path)


def test_no_answer_goes_unused_in_silence(tmp_path, rows):
    project_of(tmp_path, [*mixed(rows), rows[3] | {"exclude": "withdrew"}])
    path = answer(tmp_path, *rows[:4], name="labb.csv")
    with pytest.raises(UserError, match=r"labb\.csv: it holds answers .* read from .*lab\.csv alone"):
        plan(tmp_path)
    shutil.copy(path, path.with_name("lab.csv"))
    said, ids = "\n".join(check_project(tmp_path)), [row["recording"] for row in rows]
    assert "labb.csv is named for no corpus" in said
    assert "1 segmented automatically, by the shipped segmenter, with 1 answer" in said
    assert f"{ids[0]} are not used, as the sheet's `annotation`" in said
    assert f"{ids[1]} are not used, as nothing segments them" in said
    assert f"{ids[3]} are not used, as the sheet excludes them" in said
    assert ids[2] not in said


def test_questions_that_were_answered_where_they_lie_are_kept_and_pointed_out(tmp_path, rows, made_up):
    questions = run_here(project_of(tmp_path, bare(rows[:2]))) / "corpora/lab/questions.csv"
    assert not list(plan(tmp_path).unused_answers())
    questions.write_text(filled := questions.read_text().replace(",\n", ",adult\n"))
    for name, sheet in (("questions.csv", rows[:2]), ("questions.edited.csv", rows[:3])):
        run_here(project_of(tmp_path, bare(sheet)))
        (note,) = plan(tmp_path).unused_answers()
        assert f"{name} has been filled in" in note and "answers/lab.csv" in note
        assert questions.with_name(name).read_text() == filled
    (tmp_path / "answers").mkdir()
    (tmp_path / "answers/lab.csv").write_text(filled)
    run_here(tmp_path)
    assert made_up[0][rows[0]["recording"]][0] == [Answer(1, 2, "adult"), Answer(4, 5.5, "adult")]
    assert not list(plan(tmp_path).unused_answers())


def test_a_review_file_that_nobody_went_through_passes_for_no_persons_work(tmp_path, rows):
    for row, reviewed in zip(sheet := [dict(row) for row in rows[:3]], ([], [0, 9.5], [0, 12]), strict=True):
        segments = [s._replace(source="automatic") for s in read_annotation(Path(row["annotation"])).segments]
        row["annotation"] = tmp_path / f"{row['recording']}.TextGrid"
        write_annotation(row["annotation"], segments, 12, name=row["recording"], annotated=reviewed)
    results = run_here(project_of(tmp_path, sheet), skip=())
    assert measures(results)["status", "doubt"].rows() == [("check", None), ("ok", None), ("ok", None)]
    page = (results / "report.html").read_text()
    assert "from annotations (2 recordings) and from files of automatic segments, most of which no" in page
    assert "Of the annotations, 1 still held automatic segments" in page
    assert rows[0]["recording"] in next(summary.to_check(plan(tmp_path)))


@pytest.mark.parametrize("doubted", [4, 11, 14])
def test_results_are_also_given_without_the_recordings_to_check(tmp_path, rows, made_up, doubted):
    sheet = [row | {"language_level": "ab"[number % 2]} for number, row in enumerate(bare(rows[:14]))]
    made_up[1].update(wrong := [row["recording"] for row in sheet[:doubted]])
    study = SA | {"splits": {"count": 3}, "analyses": ["anova", "feature_correlations"]}
    results = run_here(project_of(tmp_path, sheet, {"s": study}), skip=())
    others = pl.read_parquet(results / "studies/s/sa/scores/recordings.parquet").filter(
        ~pl.col("recording").is_in(wrong)
    )
    r = np.corrcoef(others["truth"], others["predicted"])[0, 1] if len(others) else None
    if r:
        found = statistic(results, "s", subset="without_check", statistic="r")
        assert (found["value"], found["n_participants"]) == (pytest.approx(r), 14 - doubted)
    report, lab, text = ((results / name).read_text() for name in ("report.html", "lab.html", "summary.txt"))
    words = f"r = {r:.2f} (".replace("-", "\N{MINUS SIGN}") if doubted == 4 else "too few are left"
    assert all(f"Without the {doubted} recordings to check: {words}" in each for each in (report, text))
    assert f"{doubted} of 14 recordings in lab may be badly wrong" in report
    assert (
        "the one shipped with vocalmark" in report and "No person checked the automatic segments." in report
    )
    assert "and from no child of the lab" in report and "copied bundle" not in report
    assert not [row for row in sheet if row["recording"] in report + text]
    assert lab.count("Check the segments") == doubted
    named = next(summary.to_check(plan(tmp_path)))
    assert [row["recording"] for row in sheet if row["recording"] in named] == wrong
    if doubted == 4:  # the analyses' tests are those of a study that never had these recordings
        alone = run_here(project_of(tmp_path / "alone", sheet[doubted:], {"s": study}))
        for name, keys, value in (
            ("anova", ["speaker", "kind", "measure"], "f"),
            ("feature_correlations", ["feature"], "r"),
        ):
            both, one = (
                pl.read_parquet(each / f"studies/s/analyses/{name}.parquet") for each in (results, alone)
            )
            pairs = both.join(one, keys).select(f"{value}_without_check", f"{value}_right").to_numpy()
            assert np.isfinite(pairs).any()
            np.testing.assert_allclose(*pairs.T)
