"""Sets of time, as arrays with one (start, end) row in seconds per span."""

import numpy as np
from numpy.typing import ArrayLike

Spans = np.ndarray
INSTANT = 1e-6  # s; times that differ by less are equal


def as_spans(spans: ArrayLike) -> Spans:
    return np.asarray(spans, dtype=float).reshape(-1, 2)


def merge(spans: ArrayLike, gap: float = 0.0) -> Spans:
    """The same time as sorted, disjoint spans. Spans at most `gap` apart are joined."""
    rows = as_spans(spans)
    rows = rows[rows[:, 1] > rows[:, 0]]
    if len(rows) < 2:
        return rows
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    reach = np.maximum.accumulate(rows[:, 1])
    opens = np.r_[True, rows[1:, 0] > reach[:-1] + gap]
    return np.column_stack([rows[opens, 0], reach[np.r_[opens[1:], True]]])


def intersect(first: ArrayLike, second: ArrayLike) -> Spans:
    return _pieces(first, second, inside=True)


def subtract(first: ArrayLike, second: ArrayLike) -> Spans:
    return _pieces(first, second, inside=False)


def total(spans: ArrayLike) -> float:
    """Seconds covered, with overlaps counted once."""
    return float(np.diff(merge(spans)).sum())


def overlap(spans: ArrayLike, cover: ArrayLike) -> np.ndarray:
    """For each span, the seconds of it that lie in `cover`."""
    rows, edges = as_spans(spans), merge(cover)
    if not len(edges):
        return np.zeros(len(rows))
    elapsed = np.r_[0, np.repeat(np.cumsum(np.diff(edges)), 2)[:-1]]
    return np.diff(np.interp(rows, edges.ravel(), elapsed)).ravel()


def contains(spans: ArrayLike, times: ArrayLike) -> np.ndarray:
    """For each time, whether a span holds it. A span holds its start but not its end."""
    return np.searchsorted(merge(spans).ravel(), np.asarray(times), side="right") % 2 == 1


def windows(spans: ArrayLike, seconds: float) -> Spans:
    """As many windows of this length as fit into each span, from its start."""
    starts = [
        start + seconds * np.arange((end - start + INSTANT) // seconds) for start, end in as_spans(spans)
    ]
    return np.concatenate([[], *starts])[:, None] + [0.0, seconds]


def runs(flags: np.ndarray) -> np.ndarray:
    """The (first, past-the-last) indices of each run of true values."""
    return np.flatnonzero(np.diff(np.r_[False, flags, False])).reshape(-1, 2)


def _pieces(first: ArrayLike, second: ArrayLike, inside: bool) -> Spans:
    edges = np.unique(np.concatenate([as_spans(first), as_spans(second)]))
    starts = edges[:-1]
    kept = contains(first, starts) & (contains(second, starts) == inside)
    return merge(np.column_stack([starts[kept], edges[1:][kept]]))
