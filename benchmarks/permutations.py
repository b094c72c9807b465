"""A cross-validated ridge refitted on 1,000 shuffles, beside scikit-learn's `permutation_test_score`."""

from collections.abc import Iterator

from benchmarks import inputs
from benchmarks.timing import baseline, vocalmark
from benchmarks.trial import Row, Trial, emptied, faster


def permutations(trial: Trial) -> Iterator[Row]:
    children = 60 * trial.size
    sheet = inputs.matrices(trial.folder / "matrices", children)
    study = {"corpus": "fresh", "tasks": {"sa": {"target": "ados_sa"}}, "models": ["linear_prosody"]}
    project = inputs.project(trial.folder / "project", sheet, {"ados": study})
    ours, theirs = trial.in_turn(
        lambda: vocalmark("run", emptied(project), "results/studies/ados/statistics.parquet"),
        lambda: baseline("permutation_test", project / "recordings.csv"),
    )
    yield faster(f"`run`, 1,000 permutations, {children} children", ours, theirs, 20)
