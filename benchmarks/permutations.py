"""A cross-validated ridge refitted on 1,000 shuffles, beside scikit-learn's `permutation_test_score`."""

from collections.abc import Iterator
from functools import partial

from benchmarks import inputs
from benchmarks.timing import Cost, baseline, vocalmark
from benchmarks.trial import Row, Trial, emptied, faster

STATISTICS = "results/studies/ados/statistics.parquet"
MANY = 20_000  # shuffles; what 1,000 add to a run is less than the run's own variation
RESOLUTION = 0.01  # s, of that share


def permutations(trial: Trial) -> Iterator[Row]:
    children = 60 * trial.size
    sheet = inputs.matrices(trial.folder / "matrices", children)
    study = {"corpus": "fresh", "tasks": {"sa": {"target": "ados_sa"}}, "models": ["linear_prosody"]}

    def run(count: int) -> Cost:
        project = inputs.project(trial.folder / "project", sheet, {"ados": study | {"permutations": count}})
        return vocalmark("run", emptied(project), STATISTICS)

    none, ours, many, theirs = trial.in_turn(
        *(partial(run, count) for count in (0, 1000, MANY)),
        lambda: baseline("permutation_test", trial.folder / "project/recordings.csv"),
    )
    yield faster(f"`run` with 1,000 permutations, {children} children", ours, theirs, 20)
    added, called = (many.wall - none.wall) * 1000 / MANY, float(theirs.output.split()[-1])
    added = max(added, RESOLUTION)
    cells = f"{added:.2f} s (scaled)", f"{called:.1f} s", f"{called / added:.0f} times"
    yield Row("its permutations alone", *cells, "20 times", called / added >= 20)
