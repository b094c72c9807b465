"""Who vocalizes when: the vocabulary that every stage shares."""

from collections.abc import Iterable
from typing import NamedTuple

from vocalmark.intervals import Spans, as_spans

SPEAKERS = ("child", "adult", "other")
SPEECH_KINDS = ("speech", "intelligible", "unintelligible")
KINDS = (*SPEECH_KINDS, "nonverbal", "singing", "unknown")
# `speech` takes in the finer kinds, so that recordings labelled either way compare.
KIND_GROUPS = {kind: SPEECH_KINDS if kind == "speech" else (kind,) for kind in KINDS}
ANSWERS = ("child", "adult", "other", "both", "noise", "unsure")
ESTIMATED = "estimated"  # the source of a segment whose times are a share of a stretch that held several


class Segment(NamedTuple):
    """Times are seconds on the source file's own time line."""

    start: float
    end: float
    speaker: str
    kind: str = "unknown"
    source: str = "annotation"  # or "automatic", or ESTIMATED


class Answer(NamedTuple):
    """Who a listener heard in a stretch: one of ANSWERS."""

    start: float
    end: float
    speaker: str


def spans_of(segments: Iterable[Segment], *speakers: str) -> Spans:
    """The segments of these speakers, or of everyone, as spans in the same order."""
    return as_spans([(s.start, s.end) for s in segments if not speakers or s.speaker in speakers])
