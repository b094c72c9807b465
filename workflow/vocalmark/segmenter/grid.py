"""The segmenter's grid of 20 ms frames, and what is known about each frame."""

import math
from collections.abc import Sequence

import numpy as np

from vocalmark.corpus.segments import Segment, spans_of
from vocalmark.intervals import Spans, contains

FRAME_RATE = 50  # Hz; frame n lasts from n / FRAME_RATE to (n + 1) / FRAME_RATE
CHILD, ADULT, NONVERBAL, OTHER = range(4)  # the columns of probabilities; labels have the first three
UNKNOWN = -1
LEVEL = 0  # the column of a frame's features that holds its level, in dB from the usual level of speech
ENCODED = 5 * FRAME_RATE  # frames that the encoder reads together
BLOCK = 600 * FRAME_RATE  # frames that are held in memory, and whose voices are compared, at most


def frame_count(seconds: float) -> int:
    """A last partial frame counts."""
    return math.ceil(round(seconds * FRAME_RATE, 6))


def blocks(count: int) -> list[tuple[int, int]]:
    """The (first, past-the-last) frames of equal blocks, so that none is too short to tell its voices."""
    size = math.ceil(count / max(math.ceil(count / BLOCK), 1) / ENCODED) * ENCODED or 1
    return [(first, min(first + size, count)) for first in range(0, count, size)]


def label_frames(segments: Sequence[Segment], known: Spans, count: int) -> np.ndarray:
    """[frame, (child, adult, nonverbal)] as 0, 1 or UNKNOWN, judged at each frame's middle."""
    times = (np.arange(count) + 0.5) / FRAME_RATE

    def during(speaker: str, kind: str | None = None) -> np.ndarray:
        return contains(spans_of((s for s in segments if kind in (None, s.kind)), speaker), times)

    labels = np.column_stack([during("child"), during("adult"), during("child", "nonverbal")]).astype(np.int8)
    labels[during("child", "unknown"), NONVERBAL] = UNKNOWN
    labels[~contains(known, times)] = UNKNOWN
    labels[during("other") & ~during("child") & ~during("adult")] = UNKNOWN  # no example of silence
    return labels
