"""After each kind of change, Snakemake reruns what it must and no more, and gives a fresh run's results."""

import os
import re
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest
import soundfile

from vocalmark.launch import job
from vocalmark.stages.fitter import Fitter

from projects import (
    ROOT,
    assert_same_results,
    plan,
    read_rows,
    run_here,
    snakemake,
    snakemake_command,
    write_config,
    write_rows,
)

pytestmark = pytest.mark.xdist_group("reruns")
STUDY = {
    "corpus": "lab",
    "tasks": {"sa": {"target": "ados_sa"}},
    "models": ["linear_prosody", "svm_egemaps"],
    "splits": {"count": 3},
    "permutations": 19,
}
AUDIO_RULES = {"decode", "cut", "survey", "extract"}
# The report takes longest and depends on everything, so only some tests wait for it.
NO_REPORT = ("--omit-from", "report")


@pytest.fixture(scope="module")
def finished(tmp_path_factory, cohort):
    folder = tmp_path_factory.mktemp("reruns") / "a project's folder"
    shutil.copytree(cohort, folder / "data")
    rows = [
        {key: value for key, value in row.items() if key != "site"}
        for row in read_rows(cohort / "recordings.csv")
    ]
    write_rows(folder / "data" / "all.csv", rows[:26])
    write_rows(folder / "data" / "recordings.csv", rows[:25])
    snakemake(write_config(folder, {"s": STUDY}), "--cores", "2")
    return folder


@pytest.fixture
def project(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "moved")


def rerun(project, *options, **more):
    """How many jobs of each rule ran."""
    return Counter(
        re.findall(
            r"Finished jobid: \d+ \(Rule: (\w+)\)",
            snakemake(project, "--cores", "2", *options, **more).stderr,
        )
    )


def assert_as_from_scratch(project):
    fresh = shutil.copytree(
        project, project.with_name("fresh"), ignore=shutil.ignore_patterns("results", ".snakemake")
    )
    assert_same_results(project / "results", run_here(fresh))


def edit_sheet(project, change):
    sheet = project / "data" / "recordings.csv"
    write_rows(sheet, change(read_rows(sheet)))


def test_nothing_is_recomputed_after_moving_reordering_saving_again_or_losing_snakemakes_records(project):
    assert len(list((project / "results" / "cache" / "decode" / "lab").iterdir())) > 1
    edit_sheet(project, lambda rows: [dict(reversed(row.items())) for row in reversed(rows)])
    for path in (project / "data").rglob("*"):
        path.touch()
    assert not rerun(project)
    shutil.rmtree(project / ".snakemake")
    for path in (project / "results" / "cache" / "cut").rglob("*"):
        path.touch()
    assert not rerun(project)
    shutil.rmtree(project / "results" / "cache" / "audio")
    write_config(project, {"s": STUDY | {"subgroups": ["visit"]}})
    assert rerun(project).keys() == {
        "decode",
        "score",
        "study_tables",
        "bundle",
        "provenance",
        "report",
        "all",
    }
    assert_as_from_scratch(project)


def test_a_corrected_score_recomputes_no_audio_or_features_whatever_the_clock_said(project):
    for path in (project / "results").rglob("*"):
        os.utime(path, (0, time.time() + 7200))
    edit_sheet(project, lambda rows: [rows[0] | {"ados_sa": "21", "ados_total": ""}, *rows[1:]])
    ran = rerun(project, *NO_REPORT)
    assert ran["fit"]
    assert not ran.keys() & {*AUDIO_RULES, "feature_table"}
    assert_as_from_scratch(project)


def add(project, rows):
    return read_rows(project / "data" / "all.csv")


def remove(project, rows):
    return rows[1:]


def replace_by_an_older_file(project, rows):
    path = project / "data" / rows[0]["audio"]
    samples, rate = soundfile.read(path)
    soundfile.write(path, samples[::-1], rate)
    os.utime(path, (1e9, 1e9))
    return rows


def edit_annotation(project, rows):
    path = project / "data" / rows[0]["annotation"]
    path.write_text(path.read_text().replace('"speech"', '""', 1))
    return rows


@pytest.mark.parametrize("change", [add, remove, replace_by_an_older_file, edit_annotation])
def test_one_changed_recording_reruns_its_own_batch_alone(project, change):
    audio = project / "results" / "cache" / "audio" / "lab"
    before = {path: path.stat().st_mtime_ns for path in audio.glob("*.wav")}
    edit_sheet(project, lambda rows: change(project, rows))
    ran = rerun(project, *(() if change is remove else NO_REPORT))
    assert [ran[rule] for rule in ("decode", "cut", "extract")] == [change is not edit_annotation, 1, 2]
    kept = [path for path in before if path.exists() and path.stat().st_mtime_ns == before[path]]
    assert len(kept) == len(before) - (change is remove)
    logs = (project / "results" / "logs" / "extract" / "lab" / "prosody_matrices").iterdir()
    said = max(logs, key=lambda log: log.stat().st_mtime).read_text()
    held, new = map(int, re.findall(r"of (\d+) examples, of which (\d+) are new", said)[-1])
    assert new == (change is not remove) < held
    assert_as_from_scratch(project)


def test_a_models_setting_refits_that_model_alone_even_without_snakemakes_records(project):
    shutil.rmtree(project / ".snakemake")
    write_config(project, {"s": STUDY | {"settings": {"svm_egemaps": {"costs": [1e-5]}}}})
    ran = rerun(project, *NO_REPORT)
    assert (ran["fit"], ran["score"], ran.keys() & AUDIO_RULES) == (1, 1, set())
    assert_as_from_scratch(project)
    write_config(project, {"s": STUDY})  # the first fit is still in the cache, and older than the scores
    assert rerun(project, *NO_REPORT)["score"] == 1


def test_another_study_changes_none_of_the_first_ones_jobs(project):
    before = {job.output for job in plan(project).jobs.by_output.values()}
    write_config(project, {"s": STUDY, "who": STUDY | {"tasks": {"t": {"target": "speaker"}}}})
    assert before < {job.output for job in plan(project).jobs.by_output.values()}


def test_several_named_targets_are_made(project):
    tables = [f"results/features/lab/{name}.parquet" for name in ("egemaps", "prosody_matrices")]
    edit_sheet(project, lambda rows: rows[1:])
    shutil.rmtree(project / ".snakemake")
    assert rerun(project, *tables)["feature_table"] == 2


def test_a_users_own_profile_needs_no_limit_of_memory(project, tmp_path):
    (tmp_path / "config.yaml").write_text("cores: 1\n")
    (project / "results" / "studies" / "s" / "splits.parquet").unlink()
    assert rerun(project, "--profile", str(tmp_path), *NO_REPORT)["splits"] == 1


def test_a_dry_run_of_a_change_that_is_taken_back_leaves_nothing_to_do(project):
    write_config(project, {"s": STUDY | {"seed": 1}})
    assert "rule fit" in snakemake(project, "--dry-run").stdout
    write_config(project, {"s": STUDY})
    assert not rerun(project)


def test_editing_a_module_reruns_the_stages_that_import_it(project, tmp_path):
    checkout = tmp_path / "checkout"
    for name in ("workflow", "profiles"):
        shutil.copytree(ROOT / name, checkout / name)
    shutil.copy(ROOT / "Snakefile", checkout)
    module = checkout / "workflow" / "vocalmark" / "features" / "prosody" / "summary.py"
    module.write_text(module.read_text() + "\nEDITED = True\n")
    planned = set(
        re.findall(
            r"output: results/cache/(\w+)/(?:lab|s/sa)/(\w+)/",
            snakemake(project, "--dry-run", checkout=checkout).stdout,
        )
    )
    assert planned == {("extract", "prosody_matrices"), ("fit", "linear_prosody")}


def test_after_a_kill_the_same_command_finishes_with_the_same_results(project, finished):
    for lost in ("fit", "audio"):
        shutil.rmtree(project / "results" / "cache" / lost)
    shutil.rmtree(project / "results" / "studies")
    running = subprocess.Popen(
        snakemake_command(project, "--cores", "2"),
        cwd=ROOT,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    while running.poll() is None and not list(project.glob("results/cache/resume/*/done/0")):
        time.sleep(0.005)
    os.killpg(running.pid, signal.SIGKILL)
    running.wait()
    assert "--unlock" in snakemake(project, check=False).stderr
    snakemake(project, "--unlock")
    rerun(project)
    assert_same_results(project / "results", finished / "results")
    assert not list((project / "results").rglob(".partial-*"))


def test_a_fit_job_resumes_after_its_last_finished_fold(project, finished, monkeypatch):
    shutil.rmtree(next((project / "results" / "cache" / "fit" / "s" / "sa" / "svm_egemaps").iterdir()))
    fitted, fit_run = [], Fitter.fit_run

    def dies_once(self, number, folder):
        fitted.append(number)
        if fitted == [0, 1, 2]:
            raise MemoryError
        fit_run(self, number, folder)

    monkeypatch.setattr(Fitter, "fit_run", dies_once)
    with pytest.raises(MemoryError):
        run_here(project)
    shutil.rmtree(project / "results" / "studies")
    assert_same_results(run_here(project), finished / "results")
    assert fitted == [0, 1, 2, 2, "final"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named_and_leaves_no_half_written_table(project, monkeypatch, capsys):
    table = next(each for each in plan(project).jobs.by_output.values() if each.stage == "split_table")
    (project / table.output).unlink()

    def write_to_full_disk(frame, path):
        path.write_bytes(b"PAR1")
        Path("/dev/full").write_bytes(b"the rest")

    monkeypatch.chdir(project)
    monkeypatch.setattr("polars.DataFrame.write_parquet", write_to_full_disk)
    monkeypatch.setattr(job.log, "handlers", [])
    assert job.main(table.output, Path("job.log")) == 1
    assert "The disk or your quota is full" in capsys.readouterr().err
    assert not [
        path
        for path in (project / table.output).parent.iterdir()
        if "splits" in path.name or "partial" in path.name
    ]
