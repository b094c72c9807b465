"""Cutting a recording into the examples that a study learns from."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from vocalmark import intervals
from vocalmark.corpus.recording import Example, Recording
from vocalmark.corpus.segments import ESTIMATED, spans_of
from vocalmark.intervals import INSTANT

OVERLAPPED = 0.1  # the share of an utterance that someone else must cover for it to count as overlapped
VOICED = 0.5  # the share of a window that a voice must fill for its label to be clear


@dataclass(frozen=True)
class Cut:
    cut: Literal["utterances", "pieces", "windows", "recordings"]
    shortest: float = 0.0  # s, of an utterance
    longest: float | None = None  # s, at which an utterance is cut off
    seconds: float = 0.0  # of a piece or a window


DEFAULT_CUT = Cut("utterances", longest=30.0)
WHOLE = Cut("recordings")


def cut_examples(recording: Recording, how: Cut) -> list[Example]:
    """The order is the same on every call."""
    if how.cut == "recordings":
        return [Example(recording, 0.0, recording.duration)]
    if how.cut == "windows":
        return _windows(recording, how.seconds)
    utterances = [e for e in _utterances(recording) if e.end - e.start >= how.shortest - INSTANT]
    if how.cut == "pieces":
        return [piece for utterance in utterances for piece in _pieces(utterance, how.seconds)]
    return [
        replace(e, end=e.start + how.longest) if how.longest and e.end - e.start > how.longest else e
        for e in utterances
    ]


def _utterances(recording: Recording) -> list[Example]:
    segments = recording.segments
    shared = np.zeros(len(segments))
    if len({s.speaker for s in segments}) > 1:
        for speaker, others in (("child", ("adult", "other")), ("adult", ("child", "other"))):
            own = [s.speaker == speaker for s in segments]
            shared[own] = intervals.overlap(spans_of(segments, speaker), spans_of(segments, *others))
    sources = [s.source for s in segments]
    if recording.answers:  # they are of the hardest stretches, timed by a program: no fair truth for a test
        spans = spans_of(segments)
        answered = intervals.overlap(spans, [answer[:2] for answer in recording.answers]) > 0
        answered &= intervals.overlap(spans, recording.annotated) == 0
        sources = [
            "answer" if flag and s == "annotation" else s for s, flag in zip(sources, answered, strict=True)
        ]
    return [
        Example(
            recording,
            s.start,
            s.end,
            s.speaker,
            s.kind,
            bool(time > OVERLAPPED * (s.end - s.start)) or s.source == ESTIMATED,
            source,
        )
        for s, time, source in zip(segments, shared, sources, strict=True)
        if s.speaker != "other"
    ]


def _pieces(utterance: Example, seconds: float) -> list[Example]:
    starts = utterance.start + seconds * np.arange(
        math.ceil((utterance.end - utterance.start - INSTANT) / seconds)
    )
    return [
        replace(utterance, start=start, end=min(start + seconds, utterance.end)) for start in starts.tolist()
    ]


def _windows(recording: Recording, seconds: float) -> list[Example]:
    """Windows of one voice or of none. Mixed and unclear ones are left out."""
    # A short clip is one window, which its features pad.
    spans = (
        recording.covered[:1]
        if recording.duration < seconds
        else intervals.windows(recording.covered, seconds)
    )
    lengths = np.diff(spans).ravel()
    voices = {
        s: intervals.overlap(spans, spans_of(recording.segments, s)) for s in ("child", "adult", "other")
    }
    anyone = sum(voices.values())
    labels = np.where(anyone < INSTANT, "noise", "")
    for speaker in ("child", "adult"):
        labels[(voices[speaker] >= VOICED * lengths - INSTANT) & (anyone - voices[speaker] < INSTANT)] = (
            speaker
        )
    by_person = intervals.overlap(spans, recording.annotated) >= lengths - INSTANT
    return [
        Example(recording, start, end, label, source="annotation" if human else "automatic")
        for (start, end), label, human in zip(spans.tolist(), labels.tolist(), by_person, strict=True)
        if label
    ]
