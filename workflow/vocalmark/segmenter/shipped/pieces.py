"""Cutting voiced time into pieces of one speaker, and describing each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from vocalmark.intervals import merge, runs
from vocalmark.segmenter.grid import FRAME_RATE

VOICE, BOTH, CRY, YOUNG = range(4)  # the columns of the network's states
BRIDGED = 4  # frames of silence inside a piece
SHORTEST, SHORTEST_PART, LONGEST = 6, 12, 3 * FRAME_RATE  # frames
ALIKE = 0.55  # cosine of two parts' voice prints, under which they are cut apart
SIGNS = 6


class Pieces(NamedTuple):
    spans: np.ndarray  # [piece, (first, past-the-last frame)]
    signs: (
        np.ndarray
    )  # [piece, (log-odds of a child, smallness, log weight, chance of a voice, overlap, cry)]
    prints: np.ndarray  # [piece, width], of length 1: alike for one voice

    @classmethod
    def cut(cls, states: np.ndarray, weights: np.ndarray, traits: np.ndarray) -> Self:
        """`states` are chances [frame, 4]. Each network gives weights [frame] and traits [frame, trait]."""
        weights = weights * states[:, VOICE] + 1e-6
        sums = _running(np.moveaxis(weights[..., None] * traits, 1, 0))  # [frame, network, trait]
        voiced = merge(runs(states[:, VOICE] > 0.5), BRIDGED).astype(int).tolist()
        parts = [part for a, b in voiced if b - a >= SHORTEST for part in _parts(sums[..., 2:], a, b)]
        spans = np.array(parts, int).reshape(-1, 2)

        def total(running: np.ndarray) -> np.ndarray:
            return running[spans[:, 1]] - running[spans[:, 0]]

        weight = total(_running(weights.T))
        means, shares = total(sums) / weight[..., None], total(_running(states)) / np.diff(spans)
        signs = [means[..., :2].mean(axis=1), np.log(weight.mean(axis=1)), shares[:, :YOUNG]]
        prints = _unit(means[..., 2:]).reshape(len(spans), len(traits) * (traits.shape[2] - 2))
        return cls(spans, np.column_stack(signs).astype(np.float32), _unit(prints).astype(np.float32))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, index: np.ndarray | slice) -> Self:
        return type(self)(*(values[index] for values in self))

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Over each piece's frames."""
        return np.array([values[a:b].sum(axis=0) for a, b in self.spans]).reshape(-1, *values.shape[1:])

    def nearest(self, count: int) -> np.ndarray:
        """For each of `count` frames, the piece that holds it or is closest. There must be one."""
        return np.searchsorted((self.spans[1:, 0] + self.spans[:-1, 1]) / 2, np.arange(count) + 0.5)

    @property
    def seconds(self) -> np.ndarray:
        return np.diff(self.spans).ravel() / FRAME_RATE


def _running(values: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros((1, *values.shape[1:]), values.dtype), values]).cumsum(
        axis=0, dtype=float
    )


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)


def _parts(sums: np.ndarray, first: int, stop: int) -> Iterator[tuple[int, int]]:
    """Cut where the voice changes most, until each part is of one voice and short enough to ask about."""
    waiting = [(first, stop)]
    while waiting:
        first, stop = waiting.pop()
        end = min(stop, first + 4 * LONGEST)
        if len(cuts := np.arange(first + SHORTEST_PART, end - SHORTEST_PART + 1)):
            sides = np.stack([sums[cuts] - sums[first], sums[end] - sums[cuts]])
            best = np.linalg.norm(sides, axis=3).sum(axis=(0, 2)).argmax()
            if stop - first > LONGEST or _unit(sides[:, best]).prod(axis=0).sum(axis=1).mean() < ALIKE:
                waiting += [(cuts[best], stop), (first, cuts[best])]
                continue
        yield first, stop
