"""Fits the segmenter in some runs, and scores its segments against each tested recording's annotation."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from vocalmark import intervals
from vocalmark.corpus.recording import Recording
from vocalmark.corpus.segments import SPEAKERS, Segment, spans_of
from vocalmark.measures.conversation import measure
from vocalmark.models.base import Model, ragged
from vocalmark.segmenter.rates import components
from vocalmark.segmenter.segments import frame_labels, to_segments
from vocalmark.study.dataset import Part, Tested, run_columns
from vocalmark.study.design import Run
from vocalmark.study.fitter import Fitter

AGREEING = (
    "child_count",
    "adult_count",
    "child_total_duration",
    "adult_total_duration",
    "turns_childproject",
    "turns_lena",
)
SEGMENTS = {
    "start": pl.Float64,
    "end": pl.Float64,
    "predicted": pl.String,
    "kind": pl.String,
    "truth": pl.String,
}


def probabilities_file(folder: Path, corpus: str) -> Path:
    return folder / f"probabilities-{corpus}.npz"


class FrameFitter(Fitter):
    def labels(self, part: Part) -> np.ndarray:
        return ragged([frame_labels(recording) for recording in part.sample.recordings])

    def predict(self, model: Model, tested: Tested, run: Run, role: str, folder: Path) -> pl.DataFrame:
        """A row per recording, with its seconds of each kind of error, its measures and its segments."""
        part, rows, kept = tested.part, [], {}
        for row in tested.test:
            recording = part.sample.recordings[row]
            (probabilities,) = model.predict(self.unlabelled(part).take(np.array([row])))
            kept[f"r{recording.name}"] = probabilities.astype(np.float16)
            rows.append(_scored(recording, to_segments(probabilities, recording.duration)))
        if role == "test":
            np.savez(probabilities_file(folder, part.corpus), **kept)
        measures = {f"{side}_{name}": pl.Float64 for side in ("annotated", "automatic") for name in AGREEING}
        scored = pl.DataFrame(rows, schema_overrides={"segments": pl.List(pl.Struct(SEGMENTS)), **measures})
        return part.table[tested.test].with_columns(**run_columns(run), role=pl.lit(role)).hstack(scored)


def _scored(recording: Recording, found: list[Segment]) -> dict[str, Any]:
    truth, found = (_within(side, recording.annotated) for side in (recording.segments, found))
    row: dict[str, Any] = {
        f"seconds_{name}": value for name, value in components(truth, found, recording.annotated).items()
    }
    for side, segments in (("annotated", truth), ("automatic", found)):
        measured = measure(segments, recording.annotated)
        row |= {f"{side}_{name}": measured[name] for name in AGREEING}
    spans = spans_of(found)
    heard = [intervals.overlap(spans, spans_of(truth, speaker)) for speaker in SPEAKERS]
    heard.append(np.diff(spans).ravel() - intervals.overlap(spans, spans_of(truth)))
    mostly = np.array([*SPEAKERS, "noise"])[np.argmax(heard, axis=0)].tolist()
    return row | {
        "segments": [
            dict(zip(SEGMENTS, (*s[:4], true), strict=True)) for s, true in zip(found, mostly, strict=True)
        ]
    }


def _within(segments: list[Segment], spans: intervals.Spans) -> list[Segment]:
    return [
        segment._replace(start=max(segment.start, start), end=min(segment.end, end))
        for start, end in spans.tolist()
        for segment in segments
        if segment.start < end and segment.end > start
    ]
