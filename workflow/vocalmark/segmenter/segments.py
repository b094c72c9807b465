"""Between segments and the segmenter's frames."""

import math
from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np

from vocalmark.corpus.recording import Recording
from vocalmark.corpus.segments import ANSWERS, Answer, Segment, spans_of
from vocalmark.intervals import Spans, as_spans, merge, overlap, runs, subtract
from vocalmark.segmenter.grid import (
    ADULT,
    CHILD,
    FRAME_RATE,
    NONVERBAL,
    OTHER,
    UNKNOWN,
    frame_count,
    label_frames,
)

LONGEST_PAUSE = 10  # frames of silence that stay inside a segment
SHORTEST_SEGMENT = 8  # frames
STRETCH = 2 * FRAME_RATE  # frames whose doubt is judged together
LEAST_DOUBT = 0.05  # a stretch's mean chance of a wrong frame, below which it needs no check
MOST_STRETCHES, MOST_SHARE = 20, 0.12  # of a recording, that a person is asked to check
HEARD = {"child": (CHILD,), "adult": (ADULT,), "both": (CHILD, ADULT), "other": (OTHER,), "noise": ()}


def answered_frames(answers: Sequence[Answer], count: int) -> np.ndarray:
    """For each frame, the place of its answer in ANSWERS, or -1. Of two, the later holds."""
    frames = np.full(count, -1, np.int8)
    for start, end, speaker in answers:
        frames[round(start * FRAME_RATE) : round(end * FRAME_RATE)] = ANSWERS.index(speaker)
    return np.where(frames == ANSWERS.index("unsure"), -1, frames)


def given_frames(answers: Sequence[Answer], count: int) -> np.ndarray:
    """[frame, (child, adult, nonverbal, other)] as 0 or 1 where an answer says so, else UNKNOWN."""
    frames, given = answered_frames(answers, count), np.full((count, 4), UNKNOWN, np.int8)
    for answer, columns in HEARD.items():
        given[frames == ANSWERS.index(answer)] = [column in columns for column in range(4)]
    given[given[:, CHILD] == 1, NONVERBAL] = UNKNOWN
    return given


def frame_labels(recording: Recording) -> np.ndarray:
    """[frame, (child, adult, nonverbal)] as 0 or 1 where a person labelled or answered, else UNKNOWN."""
    labels = label_frames(recording.segments, recording.annotated, frame_count(recording.duration))
    given = given_frames(recording.answers, len(labels))
    return np.where((labels[:, [CHILD]] == UNKNOWN) & (given[:, [OTHER]] == 0), given[:, :OTHER], labels)


def to_segments(probabilities: np.ndarray, duration: float, answers: Sequence[Answer] = ()) -> list[Segment]:
    """Each speaker's runs of frames, sorted by start. Speakers may overlap. Answers hold as given."""
    segments, given = [], given_frames(answers, len(probabilities))
    chances = np.pad(probabilities, ((0, 0), (0, 4 - probabilities.shape[1])))
    for speaker, column in (("child", CHILD), ("adult", ADULT), ("other", OTHER)):
        for first, stop in _tidy(chances[:, column] > 0.5, given[:, column]):
            nonverbal = (chances[first:stop, NONVERBAL] > 0.5) & (speaker == "child")
            for start, end, kind in _kinds(nonverbal):
                times = (first + start) / FRAME_RATE, min((first + end) / FRAME_RATE, duration)
                answered = (given[first + start : first + end, column] == 1).all()
                segments.append(Segment(*times, speaker, kind, "annotation" if answered else "automatic"))
    return sorted(segment for segment in segments if segment.end > segment.start)


def with_human_labels(automatic: list[Segment], recording: Recording) -> list[Segment]:
    """The recording's own segments wherever a person has been, and the automatic ones elsewhere.

    In a corrected file that is also where they changed a segment, and the segments that they left there.
    """
    human = spans_of(segment for segment in recording.segments if segment.source != "automatic")
    seen = overlap(spans_of(recording.segments), merge([*recording.annotated, *human])) > 0
    own = list(compress(recording.segments, seen))
    settled = merge([*recording.annotated, *spans_of(own)])
    rest = [
        segment._replace(start=start, end=end)
        for segment in automatic
        for start, end in subtract([segment.start, segment.end], settled).tolist()
        if end - start >= min(SHORTEST_SEGMENT / FRAME_RATE, segment.end - segment.start)
    ]
    return sorted(own + rest)


def uncertain(doubt: np.ndarray) -> Spans:
    """The stretches that a person should check, the least certain first, given each frame's doubt."""
    firsts = np.arange(0, len(doubt), STRETCH)
    means = np.add.reduceat(doubt, firsts) / STRETCH
    worst = np.argsort(-means, kind="stable")[: min(MOST_STRETCHES, math.ceil(MOST_SHARE * len(means)))]
    chosen = firsts[worst[means[worst] >= LEAST_DOUBT]]
    return as_spans(np.column_stack([chosen, np.minimum(chosen + STRETCH, len(doubt))]) / FRAME_RATE)


def _tidy(flags: np.ndarray, given: np.ndarray) -> list[list[int]]:
    joined = merge(runs(np.where(given == UNKNOWN, flags, given == 1)), LONGEST_PAUSE)
    spans = subtract(joined, runs(given == 0)).astype(int)
    return spans[
        (spans[:, 1] - spans[:, 0] >= SHORTEST_SEGMENT) | (overlap(spans, runs(given == 1)) > 0)
    ].tolist()


def _kinds(nonverbal: np.ndarray) -> list[tuple[int, int, str]]:
    """A vocalization as one segment of its main kind, or as several where each kind lasts a second."""
    steady = sorted(
        (first, kind)
        for kind, flags in (("nonverbal", nonverbal), ("speech", ~nonverbal))
        for first, stop in runs(flags).tolist()
        if stop - first >= FRAME_RATE
    )
    edges = [0, *(first for (_, before), (first, kind) in pairwise(steady) if kind != before), len(nonverbal)]
    return [(a, b, "nonverbal" if nonverbal[a:b].mean() > 0.5 else "speech") for a, b in pairwise(edges)]
