"""A recording after ingest, and a stretch of it to learn from."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from vocalmark.corpus.audio import wav
from vocalmark.corpus.segments import Answer, Segment
from vocalmark.intervals import Spans, as_spans

LEAST_UNLABELLED = 0.5  # s
OK, CHECK = "ok", "check"


@dataclass(frozen=True)
class Labels:
    """What is known of who vocalizes when, before the sound is decoded. See `Recording`."""

    segments: list[Segment] = field(default_factory=list)
    covered: list[list[float]] = field(default_factory=list)
    annotated: list[list[float]] = field(default_factory=list)
    breaks: list[float] = field(default_factory=list)
    turns: list[float] | None = None
    answers: list[Answer] = field(default_factory=list)


def _no_spans() -> Spans:
    return as_spans([])


@dataclass(frozen=True, eq=False)
class Recording:
    name: str
    audio: Path | None  # 16 kHz mono
    duration: float  # s; 0 where the sheet gives ready matrices
    segments: list[Segment] = field(default_factory=list)  # sorted by start
    covered: Spans = field(default_factory=_no_spans)  # where it is known who vocalizes
    annotated: Spans = field(default_factory=_no_spans)  # the part of `covered` that a person labelled
    background: float = 0.0  # mean squared sample in the quietest frames
    peak: float = 1.0  # largest absolute sample, clicks aside
    vocalizations: Spans = field(default_factory=_no_spans)  # the child's energy-threshold cuts
    matrices: Path | None = None  # a .mat file that stands in for audio
    breaks: list[float] = field(default_factory=list)  # times at which the recorder was paused
    turns: list[float] | None = None  # times of the turns that LENA counted
    clipped: float | None = None  # share of the source's samples at full scale
    sha256: str = ""  # of the source
    answers: list[Answer] = field(default_factory=list)  # as given; of two that differ, the later holds
    status: str | None = None  # in a project: OK or CHECK, unless nothing says who vocalizes
    doubt: float | None = None  # of the project's segmenter, if it had the recording

    def samples(self, start: float = 0.0, end: float | None = None) -> np.ndarray:
        assert self.audio is not None
        return wav.read(self.audio, start, end)

    def clicked(self, frames: np.ndarray) -> np.ndarray:
        """Flags the rows of samples that hold a click louder than all the recording's lasting sound."""
        return np.abs(frames).max(axis=1) > self.peak


def _length(spans: Spans | list[list[float]]) -> float:
    return sum(end - start for start, end in spans)


def mostly_automatic(labels: Labels | Recording) -> bool:
    """As in a file to review in which little has been changed, or marked as reviewed."""
    if _length(labels.covered) - _length(labels.annotated) <= LEAST_UNLABELLED:
        return False
    return sum((s.end - s.start) * (1 if s.source == "automatic" else -1) for s in labels.segments) >= 0


@dataclass(frozen=True, eq=False)
class Example:
    recording: Recording
    start: float
    end: float
    speaker: str = "child"  # a speaker, or for a window "noise"
    kind: str = "unknown"
    overlapped: bool = False  # someone else vocalizes in much of it
    source: str = "annotation"

    def samples(self) -> np.ndarray:
        return self.recording.samples(self.start, self.end)
