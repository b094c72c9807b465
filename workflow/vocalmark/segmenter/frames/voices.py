"""Telling a recording's two voices apart, and saying which is the child's.

A second of a woman's speech often passes for a child's. But two voices in one room differ steadily, and
minutes of each are enough to tell which is the younger.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import solve_triangular

from vocalmark.intervals import runs
from vocalmark.segmenter.frames.clustering import halves, main_axis, settle
from vocalmark.segmenter.grid import ADULT, CHILD, NONVERBAL

CHUNK = 20  # frames that are averaged to describe a voice
PIECE = 4  # chunks in a row that are taken to be one speaker's, at most
VOICE_RIDGE, AGE_RIDGE = 0.2, 0.15  # added to variances of 1
NETWORK_SHARE = (
    0.3  # of a voice's apparent age; a linear model, which gives the rest, errs less on new people
)
# Below the first separation, in standard deviations, two clusters are one voice that was cut in two.
SEPARATION = (3.5, 6.0)
PAIR_ODDS = 5.0  # log-odds that two distinct voices are a child and an adult, not two of a kind
FEW_CHUNKS = (5, 15)  # a cluster this small stands apart by chance


class Pieces(NamedTuple):
    """Short stretches of one speaker."""

    spans: np.ndarray  # [piece, (first, past-the-last frame)]
    means: np.ndarray  # [piece, width]
    chunks: np.ndarray  # [chunk, width]
    owner: np.ndarray  # each chunk's piece

    @classmethod
    def cut(cls, features: np.ndarray, flags: np.ndarray) -> Self:
        spans: list[np.ndarray] = []
        chunks, owner = [], []
        for first, stop in runs(flags):
            count = round((stop - first) / CHUNK)
            edges = np.linspace(first, stop, count + 1).astype(int)
            for group in np.array_split(np.arange(count), math.ceil(count / PIECE)) if count else ():
                bounds = edges[group[0] : group[-1] + 2]
                chunks += [features[a:b].mean(axis=0, dtype=np.float32) for a, b in pairwise(bounds)]
                owner += [len(spans)] * len(group)
                spans.append(bounds[[0, -1]])
        values = np.array(chunks, float).reshape(-1, features.shape[1])
        member = np.arange(len(spans))[:, None] == np.array(owner, int)
        means = member @ values / member.sum(axis=1, keepdims=True)
        return cls(np.array(spans, int).reshape(-1, 2), means, values, np.array(owner, int))

    @classmethod
    def of_speaker(cls, features: np.ndarray, labels: np.ndarray, speaker: int) -> Self:
        """Where this speaker talks alone. A cry says little about a speaking voice."""
        alone = (labels[:, speaker] == 1) & (labels[:, CHILD] != labels[:, ADULT])
        return cls.cut(features, alone & (labels[:, NONVERBAL] != 1))

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.owner, minlength=len(self.spans))


class Verdict(NamedTuple):
    evidence: np.ndarray  # for each frame, the log-odds that its voice is the child's
    certainty: float  # the probability that the voices are named rightly


@dataclass(frozen=True)
class Voices:
    """What training recordings say about voices in general."""

    within: np.ndarray  # covariance of one speaker's chunks
    count: np.ndarray  # of the chunks behind it
    age: np.ndarray  # weights, then a bias, that give a chunk's log-odds of being a child's

    @classmethod
    def fit(cls, sequences: Sequence[tuple[np.ndarray, np.ndarray]]) -> Self:
        width = sequences[0][0].shape[1]
        within, between = np.zeros((2, width, width))
        sums, counts = np.zeros((2, width)), np.zeros(2)
        for sequence in sequences:
            for who in (CHILD, ADULT):
                if len(chunks := Pieces.of_speaker(*sequence, who).chunks):
                    mean = chunks.mean(axis=0)
                    within += (chunks - mean).T @ (chunks - mean)
                    between += len(chunks) * np.outer(mean, mean)
                    sums[who] += chunks.sum(axis=0)
                    counts[who] += len(chunks)
        means, count = sums / np.maximum(counts, 1)[:, None], max(counts.sum(), 1)
        spread = (within + between - sums.T @ means) / count
        weights = np.linalg.solve(_ridged(spread, AGE_RIDGE), means[CHILD] - means[ADULT]) * counts.all()
        age = np.r_[weights, -means.mean(axis=0) @ weights]
        return cls((within / count).astype(np.float32), np.array(count), age)

    def judge(self, features: np.ndarray, solo: np.ndarray, odds: np.ndarray) -> Verdict | None:
        """`solo` flags frames of one speaker's speech, and `odds` holds the network's log-odds of a child.

        None where there is too little speech to compare voices.
        """
        pieces = Pieces.cut(features, solo)
        if not len(pieces.spans):
            return None
        # What varies within a piece is what is said, not who says it, so it is scaled down.
        said = pieces.chunks - pieces.means[pieces.owner]
        covariance = (self.count * self.within + said.T @ said) / (self.count + len(said))
        root, centre = np.linalg.cholesky(_ridged(covariance, VOICE_RIDGE)), pieces.chunks.mean(axis=0)
        points, sizes = solve_triangular(root, (pieces.means - centre).T, lower=True).T, pieces.sizes
        heard = np.array([odds[first:stop].mean() for first, stop in pieces.spans])
        ages = (1 - NETWORK_SHARE) * (pieces.means @ self.age[:-1] + self.age[-1]) + NETWORK_SHARE * heard
        # The main axis finds voices that talk about equally, and the ages find one that is seldom heard.
        starts = [halves(main_axis(points, sizes), sizes), halves(ages, sizes)]
        splits = [split for start in starts if (split := settle(points, sizes, start))]
        if not splits:
            return None
        split = max(splits, key=lambda split: split.separation)

        weights = solve_triangular(root.T, split.direction)
        scores = _project(features, weights) - centre @ weights - split.offset
        for (first, stop), score in zip(pieces.spans, split.scores, strict=True):
            scores[first:stop] += score - scores[first:stop].mean()  # a piece must not vote for itself
        evidence = scores * split.slope / CHUNK
        first, second = (np.average(ages, weights=sizes * side) for side in (split.side, ~split.side))
        return _name(
            evidence, first, second, split.separation, min(sizes[split.side].sum(), sizes[~split.side].sum())
        )


def _name(evidence: np.ndarray, first: float, second: float, separation: float, smaller: int) -> Verdict:
    """Given each cluster's log-odds of a child: a child and an adult either way round, or two of a kind."""
    pair = PAIR_ODDS * np.interp(separation, SEPARATION, (0, 1)) * np.interp(smaller, FEW_CHUNKS, (0, 1))
    either, both = (first - second) / 2, (first + second) / 2
    odds = np.array([pair + either, pair - either, both, -both])
    steady = np.full_like(evidence, 1 / CHUNK)
    certainty = 1 / np.exp(odds - odds.max()).sum()
    return Verdict([evidence, -evidence, steady, -steady][odds.argmax()], float(certainty))


def _ridged(covariance: np.ndarray, ridge: float) -> np.ndarray:
    return covariance + np.diag(ridge * np.diag(covariance) + 1e-6)


def _project(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`features @ weights`, without a wider copy of all the 16-bit features."""
    parts = np.array_split(features, math.ceil(len(features) / 1000))
    return np.concatenate([part.astype(np.float32) @ weights.astype(np.float32) for part in parts])
