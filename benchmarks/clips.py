"""Child against adult on clips, from the files to a report and to predictions, beside nkululeko."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl
from sklearn.metrics import balanced_accuracy_score

from benchmarks import inputs
from benchmarks.baselines import nkululeko
from benchmarks.timing import Cost, python, vocalmark
from benchmarks.trial import Row, Trial, emptied, faster, needs_clips

TARGETS = {"linear_whisper": 2.0, "svm_egemaps": 1 / 1.2}


def clips(trial: Trial) -> Iterator[Row]:
    """vocalmark fits five folds and a model to keep; nkululeko fits one split."""
    count = 100 * trial.size
    sheet, new = (
        inputs.clips(trial.folder / name, inputs.cohort(trial.folder / f"{name}-talks", 25), count, 3.0)
        for name in ("clips", "new")
    )
    projects = {model: _project(trial.folder / model, sheet, model) for model in TARGETS}
    table, theirs = pl.DataFrame(sheet), trial.folder / "nkululeko"
    tested = pl.col("participant").rank("dense") <= pl.col("participant").n_unique() // 5
    *ours, other = trial.in_turn(
        *(partial(_run, project) for project in projects.values()),
        lambda: nkululeko.experiment(theirs, table.filter(~tested), table.filter(tested)),
    )
    for model, cost in zip(TARGETS, ours, strict=True):
        yield faster(f"`run`, `{model}`, {count:,} clips of 3 s", cost, other, TARGETS[model])

    sheet_file = inputs.project(trial.folder / "predicted", new) / "recordings.csv"
    bundles = {model: project / f"results/models/who/speaker/{model}" for model, project in projects.items()}
    *ours, other = trial.in_turn(
        lambda: vocalmark(
            "predict", sheet_file, "--model", bundles["linear_whisper"], "--out", trial.folder / "out.csv"
        ),
        lambda: python("vocalmark.predict(*given)", sheet_file, bundles["svm_egemaps"]),
        lambda: nkululeko.predict(theirs, pl.DataFrame(new)),
    )
    for way, model, cost in zip(("predict", "vocalmark.predict"), TARGETS, ours, strict=True):
        yield faster(f"`{way}`, `{model}`, {count:,} clips", cost, other, TARGETS[model])


def clip_errors(trial: Trial) -> Iterator[Row]:
    """Both on vocalmark's five folds."""
    if not trial.clips:
        yield needs_clips("the error of `linear_whisper`")
        return
    sheet = inputs.real_clips(trial.clips)
    project, table = _project(trial.folder / "project", sheet, "linear_whisper"), pl.DataFrame(sheet)
    _run(project)
    found = pl.read_parquet(project / "results/studies/who/speaker/predictions.parquet")
    folds = []
    for own in found.partition_by("split"):
        tested = pl.col("recording").is_in(own["recording"].to_list())
        nkululeko.experiment(trial.folder / "nkululeko", table.filter(~tested), table.filter(tested))
        folds.append(nkululeko.tested(trial.folder / "nkululeko"))
    ours, theirs = (
        1 - balanced_accuracy_score(t["truth"], t["predicted"]) for t in (found, pl.concat(folds))
    )
    work = f"1 - UAR of `linear_whisper`, {len(sheet):,} real clips"
    yield Row(work, f"{ours:.3f}", f"{theirs:.3f}", f"{ours / theirs:.2f} of it", "half", ours <= theirs / 2)


def _project(folder: Path, sheet: inputs.Sheet, model: str) -> Path:
    study = {"corpus": "fresh", "tasks": {"speaker": {"target": "speaker"}}, "models": [model]}
    return inputs.project(folder, sheet, {"who": study})


def _run(project: Path) -> Cost:
    return vocalmark("run", emptied(project))
