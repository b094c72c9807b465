"""The 49 prosodic features of long recordings, beside Praat's pitch and formants over all of each."""

from collections.abc import Iterator

from benchmarks import inputs
from benchmarks.timing import CORES, baseline, python, vocalmark
from benchmarks.trial import Row, Trial, emptied, faster

TABLE = "results/features/fresh/prosody_matrices.parquet"
SECONDS, CHILD_SHARE = 40 * 60, 0.1
API = "vocalmark.compute_features(given[0], 'prosody_matrices', vocalmark.read_annotation(given[1]))"


def prosody(trial: Trial) -> Iterator[Row]:
    talks = inputs.cohort(trial.folder / "talks", 8)
    sheet = [
        inputs.long_recording(trial.folder / f"r{number}.wav", talks, SECONDS, CHILD_SHARE)
        for number in range(CORES * trial.size)
    ]
    project = inputs.project(trial.folder / "project", sheet, features=["prosody_matrices"])
    ours, theirs = trial.in_turn(
        lambda: vocalmark("run", emptied(project), TABLE),
        lambda: baseline("praat", *(row["audio"] for row in sheet[:CORES])),
    )
    work = f"`run`, prosody of {len(sheet)} recordings of 40 min"
    yield faster(work, ours, theirs.scaled(trial.size), 4, scaled=trial.size > 1)
    if trial.size == 1:
        audio, annotation = sheet[0]["audio"], sheet[0]["annotation"]
        ours, theirs = trial.in_turn(lambda: python(API, audio, annotation), lambda: baseline("praat", audio))
        yield faster("`vocalmark.compute_features`, prosody of one", ours, theirs, 4)
