"""The features of a corpus that has gained one recording, beside those of its first run."""

from collections.abc import Iterator

from benchmarks import inputs
from benchmarks.timing import Cost, vocalmark
from benchmarks.trial import Row, Trial, emptied, faster

FEATURES = ["egemaps", "prosody_matrices"]  # what `auto` reads


def one_more(trial: Trial) -> Iterator[Row]:
    talks, count = inputs.cohort(trial.folder / "talks", 12), 36 * trial.size
    sheet = [inputs.long_recording(trial.folder / f"r{n}.wav", talks[n % 9 :], 120) for n in range(count + 1)]
    project = inputs.project(trial.folder / "project", sheet)

    def features(rows: inputs.Sheet) -> Cost:
        tables = (f"results/features/fresh/{name}.parquet" for name in FEATURES)
        return vocalmark("run", inputs.project(project, rows, features=FEATURES), *tables)

    def first() -> Cost:
        emptied(project)
        return features(sheet[:-1])

    before, after = trial.in_turn(first, lambda: features(sheet))
    yield faster(f"`run`, features of one recording more than {count}", after, before, 10)
