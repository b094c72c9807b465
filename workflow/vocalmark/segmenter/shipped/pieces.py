"""Cutting voiced time into pieces of one speaker, and describing each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from vocalmark.intervals import merge, runs
from vocalmark.segmenter.grid import FRAME_RATE

VOICE, BOTH, CRY, YOUNG = range(4)  # the columns of the network's states
BRIDGED = 4  # frames of silence inside a piece
SHORTEST, SHORTEST_PART, LONGEST = 6, 12, 3 * FRAME_RATE  # frames
ALIKE = 0.75  # cosine of two long parts' voice prints, under which they are cut apart
NOISY = 15.0  # frames of which a print is half noise
SIGNS = 7  # log-odds of a child, smallness, log weight, chances of a voice, an overlap and a cry, and dB


class Pieces(NamedTuple):
    spans: np.ndarray  # [piece, (first, past-the-last frame)]
    signs: np.ndarray  # [piece, SIGNS]
    prints: np.ndarray  # [piece, width], of length 1: alike for one voice, anywhere
    colours: np.ndarray  # [piece, band]: the mean spectrum, alike for one voice in one place

    @classmethod
    def cut(cls, states: np.ndarray, level: np.ndarray, spectra: np.ndarray, traits: np.ndarray) -> Self:
        """From each frame's chances, dB and spectrum, and [frame, network, (weight, *traits)]."""
        weights = traits[..., :1] * states[:, VOICE, None, None] + 1e-6
        sums = _running(weights * traits[..., 1:])
        voiced = merge(runs(states[:, VOICE] > 0.5), BRIDGED).astype(int).tolist()
        parts = [part for a, b in voiced if b - a >= SHORTEST for part in _parts(sums[..., 2:], a, b)]
        spans = np.array(parts, int).reshape(-1, 2)

        def total(running: np.ndarray) -> np.ndarray:
            return running[spans[:, 1]] - running[spans[:, 0]]

        weight = total(_running(weights))
        means, shares = total(sums) / weight, total(_running(states)) / np.diff(spans)
        sound = total(_running(weights.mean(axis=1) * np.column_stack([level, spectra]))) / weight.mean(
            axis=1
        )
        signs = [means[..., :2].mean(axis=1), np.log(weight.mean(axis=1)), shares[:, :YOUNG], sound[:, 0]]
        prints = _unit(_unit(means[..., 2:]).reshape(len(spans), means.shape[1] * (means.shape[2] - 2)))
        colours = sound[:, 1:] - sound[:, 1:].mean(axis=1, keepdims=True)
        return cls(spans, *(own.astype(np.float32) for own in (np.column_stack(signs), prints, colours)))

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
            lengths = np.array([cuts[best] - first, end - cuts[best]])
            usual = ALIKE * np.sqrt((lengths / (lengths + NOISY)).prod())
            if stop - first > LONGEST or _unit(sides[:, best]).prod(axis=0).sum(axis=1).mean() < usual:
                waiting += [(cuts[best], stop), (first, cuts[best])]
                continue
        yield first, stop
