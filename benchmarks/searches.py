"""The models that are fitted many times over, beside plain loops over the same candidates and folds."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
from sklearn.metrics import balanced_accuracy_score

from benchmarks import inputs
from benchmarks.timing import Cost, baseline, vocalmark
from benchmarks.trial import Row, Trial, emptied, faster, needs_clips

# The published search, with fewer members, draws and epochs so that the plain loop ends in minutes.
SEARCH = {"members": 2, "draws": 16, "epochs": 40, "patience": 10}
TESTED_CHILDREN = 200
FEWEST_COMPARED = 100  # children; with 20, another seed changes r by 0.15
SLACK = 0.02  # of a held-out score: what another seed changes


def score_cnn(trial: Trial) -> Iterator[Row]:
    children = 20 * trial.size
    sheet = inputs.matrices(trial.folder / "matrices", children + TESTED_CHILDREN)
    for number, row in enumerate(sheet):
        row["split"] = "train" if number < children else "test"
    tasks = {name: {"target": f"ados_{name}"} for name in ("sa", "rrb")}
    study = {"corpus": "fresh", "tasks": tasks, "models": ["score_cnn"], "budget": "paper"}
    project = inputs.project(
        trial.folder / "project", sheet, {"ados": study | {"settings": {"score_cnn": SEARCH}}}
    )
    ours, theirs = trial.in_turn(
        lambda: vocalmark("run", emptied(project)), lambda: baseline("plain_cnn", project)
    )
    yield faster(f"`run`, `score_cnn`, {children} children", ours, theirs, 2)
    if children >= FEWEST_COMPARED:
        statistics = pl.read_parquet(project / "results/studies/ados/statistics.parquet")
        found = statistics.filter(subset="all", unit="recording", statistic="r")["value"].to_numpy().mean()
        yield _no_loss(f"r of `score_cnn`, {children} children", found, float(theirs.output.split()[-1]))


def siamese(trial: Trial) -> Iterator[Row]:
    """The plain loop is timed on the first fold of each draw. One more fit is the model that is kept."""
    sheet = inputs.cohort(trial.folder / "talks", 24, seconds=12 * trial.size)
    project, fits = _siamese_project(trial.folder, sheet, 2, trial.size), 2 * trial.size + 1
    ours, theirs = trial.in_turn(
        lambda: vocalmark("run", emptied(project)), lambda: _plain_siamese(project).scaled(fits / 2)
    )
    yield faster(f"`run`, `siamese`, 2 x 1 x {trial.size}", ours, theirs, 2, scaled=True)


def siamese_errors(trial: Trial) -> Iterator[Row]:
    if not trial.clips:
        yield needs_clips("the held-out UAR of `siamese`")
        return
    project = _siamese_project(trial.folder, inputs.real_clips(trial.clips), 5, 1)
    vocalmark("run", project)
    fits = pl.read_parquet(project / "results/studies/who/speaker/predictions.parquet").partition_by("split")
    found = sum(balanced_accuracy_score(own["truth"], own["predicted"]) for own in fits) / len(fits)
    yield _no_loss("UAR of `siamese`, real clips", found, float(_plain_siamese(project).output.split()[-3]))


def _siamese_project(folder: Path, sheet: inputs.Sheet, draws: int, folds: int) -> Path:
    splits = {"method": "nested", "m": draws, "n": 1, "k": 10, "fitted_folds": folds}
    study = {"corpus": "fresh", "tasks": {"speaker": {"target": "speaker"}}, "models": ["siamese"]}
    study |= {"examples": {"cut": "windows"}, "splits": splits}
    return inputs.project(folder / "project", sheet, {"who": study})


def _plain_siamese(project: Path) -> Cost:
    splits = pl.read_parquet(project / "results/studies/who/splits.parquet")
    splits.filter(fold=0).write_parquet(project / "first_folds.parquet")
    return baseline("plain_siamese", project, "first_folds.parquet")


def _no_loss(statistic: str, ours: float, theirs: float) -> Row:
    cells = f"held-out {statistic}", f"{ours:.3f}", f"{theirs:.3f}", f"{ours - theirs:+.3f}"
    return Row(*cells, f"no loss beyond {SLACK}", ours >= theirs - SLACK)
