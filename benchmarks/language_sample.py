"""The `language_sample` preset, beside the same heads with their frozen encoder run in every epoch."""

import math
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks import inputs
from benchmarks.timing import Cost, baseline, snakemake
from benchmarks.trial import Row, Trial, emptied, faster
from vocalmark.models.catalogue import MODELS

TIMED_STEPS = 8


def language_sample(trial: Trial) -> Iterator[Row]:
    sheet = inputs.cohort(trial.folder / "talks", 20, seconds=24 * trial.size)
    study = {"corpus": "fresh", "preset": "language_sample"}
    project = inputs.project(trial.folder / "project", sheet, {"sample": study})

    def every_epoch() -> Cost:
        tasks = [_tested(project, task) for task in ("speaker", "kind")]
        audio = pl.DataFrame(sheet).select("recording", "audio")
        pl.concat(tasks).join(audio, "recording").write_parquet(trial.folder / "utterances.parquet")
        cost = baseline("every_epoch", trial.folder / "utterances.parquet", TIMED_STEPS)
        return cost.scaled(sum(map(_steps, tasks)) / TIMED_STEPS)

    ours, theirs = trial.in_turn(lambda: snakemake(emptied(project)), every_epoch)
    yield faster(f"`snakemake`, `language_sample`, {8 * trial.size} min", ours, theirs, 20, scaled=True)


def _tested(project: Path, task: str) -> pl.DataFrame:
    table = pl.read_parquet(project / f"results/studies/sample/{task}/predictions.parquet")
    return table.filter(model="layers_whisper").select("recording", "split", "start", "end", "truth")


def _steps(tested: pl.DataFrame) -> float:
    """The batches that five folds and the kept model train on, and those that are tested."""
    quick, held_out = MODELS["layers_whisper"].quick, [*tested["split"].value_counts()["count"], 0]
    batches = (
        min(math.ceil((len(tested) - held) / quick["batch_size"]), quick["steps"]) for held in held_out
    )
    return quick["epochs"] * sum(batches) + len(tested) / quick["batch_size"]
