"""The models that are fitted many times over, beside plain loops over the same candidates and folds."""

from collections.abc import Iterator

import polars as pl
from sklearn.metrics import balanced_accuracy_score

from benchmarks import inputs
from benchmarks.timing import Cost, baseline, vocalmark
from benchmarks.trial import Row, Trial, emptied, faster

# The published search, with fewer members, draws and epochs so that the plain loop ends in minutes.
SEARCH = {"members": 2, "draws": 16, "epochs": 40, "patience": 10}
TESTED_CHILDREN = 200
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
    statistics = pl.read_parquet(project / "results/studies/ados/statistics.parquet")
    found = statistics.filter(subset="all", unit="recording", statistic="r")["value"].to_numpy().mean()
    yield _no_loss("r", found, float(theirs.output.split()[-1]))


def siamese(trial: Trial) -> Iterator[Row]:
    """The plain loop fits the first fold of each draw. vocalmark's last fit is the model that it keeps."""
    sheet = inputs.cohort(trial.folder / "talks", 24, seconds=12 * trial.size)
    splits = {"method": "nested", "m": 2, "n": 1, "k": 10, "fitted_folds": trial.size}
    study = {"corpus": "fresh", "tasks": {"speaker": {"target": "speaker"}}, "models": ["siamese"]}
    study |= {"examples": {"cut": "windows"}, "splits": splits}
    project, fits = inputs.project(trial.folder / "project", sheet, {"who": study}), 2 * trial.size + 1
    results = project / "results/studies/who"

    def plain() -> Cost:
        pl.read_parquet(results / "splits.parquet").filter(fold=0).write_parquet(
            trial.folder / "first.parquet"
        )
        return baseline("plain_siamese", project, trial.folder / "first.parquet").scaled(fits / 2)

    ours, theirs = trial.in_turn(lambda: vocalmark("run", emptied(project)), plain)
    yield faster(f"`run`, `siamese`, 2 x 1 x {trial.size}", ours, theirs, 2, scaled=True)
    first = pl.read_parquet(results / "speaker/predictions.parquet").filter(fold=0).partition_by("split")
    found = sum(balanced_accuracy_score(own["truth"], own["predicted"]) for own in first) / len(first)
    yield _no_loss("UAR", found, float(theirs.output.split()[-3]))


def _no_loss(statistic: str, ours: float, theirs: float) -> Row:
    cells = f"its held-out {statistic}", f"{ours:.3f}", f"{theirs:.3f}", f"{ours - theirs:+.3f}"
    return Row(*cells, f"no loss beyond {SLACK}", ours >= theirs - SLACK)
