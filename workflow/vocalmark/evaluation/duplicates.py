"""Finding recordings that hold the same sound, from their prints (see `vocalmark.acoustics`)."""

from collections.abc import Sequence

import numpy as np

from vocalmark.acoustics import LOUD, PRINT_RATE

KEYS = 3000  # frames of each recording that are looked up in the others
NEIGHBOURS = 4  # holders of one key that each is paired with
SAME = 0.3  # share of differing bits, over a second, below which two sounds are one; unrelated ones have half
SHARED = 0.4  # of the loud frames: half of a recording can hold somewhat less than half of them
LONG = 15.0  # s; so much of one recording in another is an excerpt, however long the other is
SHORTEST = 0.7  # s; less has too few bits to tell
BITS = 31


def find_duplicates(prints: Sequence[np.ndarray], owner: np.ndarray) -> list[tuple[int, int, float]]:
    """Pairs of recordings with different owners, and how much of the shorter lies in the other."""
    found: dict[tuple[int, int], float] = {}
    first_with: dict[bytes, int] = {}
    for number, own in enumerate(prints):
        if owner[first := first_with.setdefault(own.tobytes(), number)] != owner[number]:
            found[first, number] = 1.0
    distinct = [number for number in first_with.values() if len(prints[number]) >= SHORTEST * PRINT_RATE]
    for first, second, shift in _candidates(prints, distinct).tolist():
        if (
            owner[first] != owner[second]
            and (first, second) not in found
            and (share := _shared(prints[first], prints[second], shift))
        ):
            found[first, second] = share
    return [(*pair, share) for pair, share in sorted(found.items())]


def _candidates(prints: Sequence[np.ndarray], numbers: list[int]) -> np.ndarray:
    """Rows of two recordings and the shift at which they have an identical frame, the likeliest first."""
    keys = [np.empty((0, 3), dtype=np.int64)]
    for number in numbers:
        frames = np.flatnonzero(prints[number] > LOUD)
        values, first = np.unique(prints[number][frames], return_index=True)
        # Choosing by a hash of the value makes two copies choose the same frames.
        kept = np.argsort(values * np.uint32(2654435761))[:KEYS]
        keys.append(np.column_stack([values[kept], np.full(len(kept), number), frames[first[kept]]]))
    table = np.concatenate(keys)
    table = table[np.argsort(table[:, 0], kind="stable")]
    pairs = []
    for step in range(1, NEIGHBOURS + 1):
        equal = np.flatnonzero(table[step:, 0] == table[:-step, 0])
        one, other = table[equal], table[equal + step]
        pairs.append(np.column_stack([one[:, 1], other[:, 1], one[:, 2] - other[:, 2]]))
    rows, counts = np.unique(np.concatenate(pairs), axis=0, return_counts=True)
    # Long recordings share a frame by chance now and then, but hardly two at one shift.
    long = np.array([len(own) > 2 * KEYS for own in prints], dtype=bool)
    likely = (counts > 1) | ~(long[rows[:, 0]] & long[rows[:, 1]])
    return rows[likely][np.argsort(-counts[likely], kind="stable")]


def _shared(first: np.ndarray, second: np.ndarray, shift: int) -> float:
    one, other = first[max(shift, 0) :], second[max(-shift, 0) :]
    length, (shorter, longer) = min(len(one), len(other)), sorted((len(first), len(second)))
    if length < max(SHARED * shorter, SHORTEST * PRINT_RATE):
        return 0.0
    one, other = one[:length], other[:length]
    window = min(length, round(PRINT_RATE))
    differing = np.convolve(np.bitwise_count((one ^ other) & ~LOUD), np.ones(window), "same")
    same = differing / np.convolve(np.ones(length), np.ones(window), "same") < SAME * BITS
    own = one if len(first) <= len(second) else other
    share = min((same & (own > LOUD)).sum() / (shorter / 2), 1.0)
    return (
        float(share)
        if share >= SHARED and share * shorter >= min(SHARED * longer, LONG * PRINT_RATE)
        else 0.0
    )
