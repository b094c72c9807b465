"""From a few labels to segments: the study that trains a segmenter, its use in a corpus, and the command."""

import hashlib
import shutil
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

import vocalmark as api
from vocalmark.bundle.heard import heard_by
from vocalmark.corpus.annotations import read_annotation
from vocalmark.corpus.ingest import read_recordings
from vocalmark.corpus.segments import Segment
from vocalmark.files import read_json, write_json
from vocalmark.layout import Output
from vocalmark.segmenter.rates import STATISTICS, components

from projects import rows_of, run_here, statistic, vocalmark, write_config, write_rows

pytestmark = pytest.mark.xdist_group("segmenting")
BUNDLE = "results/models/who/diarization/frames"


def error_rate(reference, found):
    return STATISTICS["identification_error"](components(reference, found, [[0, 12]]))


def labels_until(row, seconds, path):
    segments = [s for s in read_annotation(Path(row["annotation"])).segments if s.end < seconds]
    path.write_text("".join(f"{s.start}\t{s.end}\t{s.speaker}\n" for s in segments))
    return segments


@pytest.fixture(scope="module")
def rows(cohort):
    return rows_of(cohort)[::2]


@pytest.fixture(scope="module")
def project(tmp_path_factory, rows, whisper_tiny):
    folder = tmp_path_factory.mktemp("segmenting")
    new = [row | {"annotation": ""} for row in rows[10:]]
    labels_until(rows[10], 9, folder / "start.txt")
    new[0] |= {"annotation": str(folder / "start.txt"), "annotated_to": "9"}
    new[1]["annotation"] = rows[11]["annotation"]
    corpora = {
        "labelled": {"recordings": str(write_rows(folder / "labelled.csv", rows[:12]))},
        "new": {
            "recordings": str(write_rows(folder / "new.csv", new)),
            "segmenter": BUNDLE,
            "kinds": "results/models/kinds/kind/linear_egemaps",
        },
    }
    holdout = {"corpus": "labelled", "splits": {"method": "holdout", "ratios": [7, 2, 3]}}
    studies = {
        "who": holdout
        | {
            "preset": "segmentation",
            "models": ["frames"],
            "settings": {"frames": {"epochs": 25, "copies": 1, "width": 48}},
        },
        "kinds": holdout | {"tasks": {"kind": {"target": "kind"}}, "models": ["linear_egemaps"]},
        "scores": {
            "corpus": "new",
            "tasks": {"sa": {"target": "ados_sa"}},
            "models": ["linear_prosody"],
            "permutations": 19,
        },
    }
    run_here(write_config(folder, studies, corpora), skip=())
    return folder


def test_frames_is_scored_as_a_segmenter_and_on_the_classifiers_windows(project):
    results = project / "results"
    assert statistic(results, "who", task="diarization", statistic="identification_error")["value"] < 0.4
    for task in ("voice", "speaker"):
        assert (
            statistic(results, "who", task=task, unit="example", statistic="balanced_accuracy")["value"] > 0.8
        )
    agreement = pl.read_parquet(results / "studies" / "who" / "diarization" / "scores" / "agreement.parquet")
    assert agreement.filter(measure="child_total_duration")["bias"].abs().max() < 2


def test_a_corpus_is_segmented_only_where_nobody_has_labelled_it(project, rows):
    segments = api.load_results(project).segments("new")
    partial, whole, none = (segments.filter(recording=row["recording"]) for row in rows[10:13])
    assert (set(whole["source"]), set(none["source"])) == ({"annotation"}, {"automatic"})
    assert partial.filter(source="annotation").select("start", "end").rows() == [
        s[:2] for s in read_annotation(project / "start.txt").segments
    ]
    assert partial.filter(source="automatic")["start"].min() >= 9
    found = [Segment(*row) for row in none.drop("recording").rows()]
    assert error_rate(read_annotation(Path(rows[12]["annotation"])).segments, found) < 0.5


def test_the_audit_says_which_tested_children_the_segmenter_has_heard(project, rows):
    results = api.load_results(project)
    splits = pl.concat([results.splits("who"), results.splits("kinds")])
    trained = set(splits.filter(pl.col("role") != "test")["participant"])
    heard = trained & {row["participant"] for row in rows[10:]}
    overlap = results.audit("scores").filter(check="overlap").row(named=True)
    assert heard
    assert (overlap["status"], set(overlap["detail"].split(", "))) == ("flagged", heard)


def test_a_correction_is_read_back_and_never_overwritten(project, rows, tmp_path):
    copy = shutil.copytree(project, tmp_path / "copy")
    grid = copy / "results" / "corpora" / "new" / "review" / f"{rows[12]['recording']}.TextGrid"
    first = read_annotation(grid).segments[0]
    grid.write_text(grid.read_text().replace(f"= {first.end:g} ", f"= {first.end - 0.05:g} "))
    edited = grid.read_bytes()
    assert [s.source for s in read_annotation(grid).segments].count("annotation") == 1
    (copy / "results" / "corpora" / "new" / "review.csv").unlink()
    run_here(copy)
    assert grid.read_bytes() == edited


def test_the_command_writes_what_the_pipeline_found_and_spares_edited_files(project, rows, tmp_path):
    bundle, row = shutil.copytree(project / BUNDLE, tmp_path / "bundle"), rows[12]
    vocalmark("segment", row["audio"], "--model", bundle, "--out", tmp_path / "out")
    expected = (
        api.load_results(project)
        .segments("new")
        .filter(recording=row["recording"])
        .select("start", "end", "speaker")
        .rows()
    )
    for suffix in (".rttm", ".TextGrid", ".eaf", ".childproject.csv"):
        found = read_annotation(tmp_path / "out" / f"{row['recording']}{suffix}").segments
        assert [(round(s.start, 3), round(s.end, 3), s.speaker, s.source) for s in found] == [
            (*each, "automatic") for each in expected
        ]
    assert pl.read_csv(tmp_path / "out" / "measures.csv")["child_count"].item() == sum(
        each[2] == "child" for each in expected
    )
    (tmp_path / "out" / f"{row['recording']}.eaf").write_text("edited")
    assert "never overwritten" in vocalmark(
        "segment", row["audio"], "--model", bundle, "--out", tmp_path / "out", "--age", 40, check=False
    )


def test_predict_segments_a_recording_with_no_annotation(project, rows, tmp_path):
    sheet = write_rows(tmp_path / "new.csv", [{"recording": "r", "audio": rows[12]["audio"]}])
    model = project / "results" / "models" / "scores" / "sa" / "linear_prosody"
    assert "--segmenter none" in vocalmark(
        "predict", sheet, "--model", model, "--out", tmp_path / "out.csv", "--segmenter", "none", check=False
    )
    assert api.predict(sheet, model, project / BUNDLE)["status"].to_list() == ["scored"]
    assert "not overwritten" in vocalmark("predict", sheet, "--model", model, "--out", sheet, check=False)


def test_labels_named_after_a_later_recording_are_not_laid_on_the_first(rows, tmp_path):
    first, second = (Path(row["audio"]) for row in rows[:2])
    labels_until(rows[1], 12, labels := tmp_path / f"{second.stem}_start.txt")
    said = vocalmark("segment", first, second, "--adapt", labels, "--out", tmp_path / "out", check=False)
    assert "Give that recording first" in said
    assert not (tmp_path / "out").exists()


def test_a_bundle_names_nobody_and_a_copy_still_knows_its_files(project, rows, tmp_path):
    ids = {row[key] for row in rows for key in ("participant", "recording")}
    for path in (project / "results" / "models").rglob("*.*"):
        held = path.read_bytes()
        assert not [own for own in ids if hashlib.sha256(own.encode()).hexdigest()[:8].encode() in held]
        assert path.suffix == ".safetensors" or not [own for own in ids if own.encode() in held]
    trained = set(api.load_results(project).splits("who").filter(pl.col("role") != "test")["recording"])
    with chdir(project):
        cut = read_recordings(Output("cut", str(own)) for own in Path("results/cache/cut/labelled").iterdir())
    known = [(own.name, own) for own in cut]
    copy = shutil.copytree(project / BUNDLE, tmp_path / "copy")
    assert heard_by(copy, known) == (trained, False)
    children = {row["participant"] for row in rows if row["recording"] in trained}
    other_files = [(row["participant"], replace(cut[0], sha256="0" * 64)) for row in rows]
    assert heard_by(project / BUNDLE, other_files) == (children, True)
    assert heard_by(copy, other_files) == (set(), False)
    manifest = read_json(copy / "bundle.json")
    del manifest["training"]["checksums"]
    manifest["training"] |= {"heard": [hashlib.sha256(cut[0].name.encode()).hexdigest()[:12]]}  # format 1
    write_json(copy / "bundle.json", manifest)
    assert heard_by(copy, known) == ({cut[0].name}, True)


def test_a_study_starts_from_the_shipped_weights_and_its_bundle_segments(rows, tmp_path, monkeypatch):
    monkeypatch.setattr("vocalmark.segmenter.shipped.tuning.BATCHES", 2)
    study = {"preset": "segmentation", "corpus": "labelled", "models": ["shipped"]}
    study |= {"splits": {"method": "holdout", "ratios": [4, 2, 2]}, "settings": {"shipped": {"epochs": 1}}}
    corpora = {"labelled": {"recordings": str(write_rows(tmp_path / "labelled.csv", rows[:8]))}}
    run_here(write_config(tmp_path, {"who": study}, corpora), skip=())
    results, bundle = (
        tmp_path / "results",
        tmp_path / "results" / "models" / "who" / "diarization" / "shipped",
    )
    assert statistic(results, "who", task="diarization", statistic="identification_error")["value"] < 0.5
    assert (
        statistic(results, "who", task="voice", unit="example", statistic="balanced_accuracy")["value"] > 0.8
    )
    assert "CC BY-SA" in (bundle / "README.md").read_text()
    assert set(api.segment(rows[9]["audio"], bundle)["speaker"]) == {"child", "adult"}
