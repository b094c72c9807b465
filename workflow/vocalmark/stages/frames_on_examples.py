"""The segmenter's answer for each tested example, so that it is scored beside the classifiers."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from vocalmark.framing import ADULT, CHILD, FRAME_RATE, NONVERBAL
from vocalmark.labels import example_class
from vocalmark.stages.dataset import Dataset
from vocalmark.stages.fit import each_run
from vocalmark.stages.fit_frames import probabilities_file
from vocalmark.stages.fitter import prediction_rows

# The speaker and kind that stand for a target's two answers.
ANSWERS = {
    "voice": (("noise", "unknown"), ("child", "unknown")),
    "speaker": (("adult", "unknown"), ("child", "unknown")),
    "kind": (("child", "speech"), ("child", "nonverbal")),
}


def run(spec: dict[str, Any], output: Path) -> None:
    each_run(spec, partial(_answer, Dataset.read(spec["design"]), spec["segmenter"]), output)


def _answer(data: Dataset, jobs: list[str], number: int, folder: Path) -> None:
    run, target, tables = data.design["runs"][number], data.design["target"], []
    fitted = next(path for job in jobs if (path := Path(job, str(number))).exists())
    for part, test, _ in data.tested(run):
        examples = [part.sample.examples[row] for row in test]
        with np.load(probabilities_file(fitted, part.corpus)) as saved:
            frames = {
                name: saved[f"r{name}"].astype(float)
                for name in {example.recording.name for example in examples}
            }
        second = np.array(
            [_chance(target["name"], frames[e.recording.name], e.start, e.end) for e in examples]
        )
        output = np.zeros((len(test), len(target["classes"])))
        for answer, chance in zip(ANSWERS[target["name"]], (1 - second, second), strict=True):
            if (column := example_class(*answer, target)) is not None:
                output[:, column] += chance
        tables.append(prediction_rows(part, test, output, run, "test"))
    if tables:
        pl.concat(tables).write_parquet(folder / "predictions.parquet")


def _chance(target: str, probabilities: np.ndarray, start: float, end: float) -> float:
    """Of the target's second answer."""
    first = min(round(start * FRAME_RATE), len(probabilities) - 1)
    frames = probabilities[first : max(round(end * FRAME_RATE), first + 1)] + 1e-6
    child, adult = frames[:, CHILD], frames[:, ADULT]
    if target == "voice":  # a voice fills at least half of its window, and noise holds none
        return min(1.0, 2 * np.maximum(child, adult).mean())
    return (
        child.sum() / (child + adult).sum()
        if target == "speaker"
        else min(1.0, frames[:, NONVERBAL].sum() / child.sum())
    )
