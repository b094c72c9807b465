"""Learning from what a person says of a few pieces, and choosing which to ask about.

A Gaussian process over one recording's pieces: its mean is what was believed before, and pieces with like
voice prints move together. Expectation propagation fits it, and allows for mistaken answers.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

MISTAKES = 0.1  # share of answers
SUREST = 0.98  # that a belief is taken to be before any answer
# The variance, in probits, that all pieces share; that follows the voice print evenly; that like ones share.
COMMON, LINEAR, NEAR = 1.0, 20.0, 8.0
UNTOLD = 4.0  # about the variance that one answer leaves
SWEEPS = 4


class Process(NamedTuple):
    """Of one question, such as whether a piece is a child's. Its value is the answer's probit."""

    prints: np.ndarray  # [piece, width], centred, and of a mean square length of 1
    mean: np.ndarray
    explained: np.ndarray  # [piece, answer]: its square is the covariance that the answers took away

    @classmethod
    def of(cls, prints: np.ndarray, chances: np.ndarray, rows: np.ndarray, yes: np.ndarray) -> "Process":
        """From the `chances` that were believed, and the answers for some `rows`."""
        prints = prints - prints.mean(axis=0)
        prints = prints / (np.sqrt(np.square(prints).sum(axis=1).mean()) + 1e-6)
        prior = cls(prints, np.empty(0), np.empty((len(prints), 0)))
        mean = ndtri(chances.clip(1 - SUREST, SUREST)) * np.sqrt(1 + prior.variances())
        across = prior.covariances(np.arange(len(prints)), rows)
        precisions, pulls = _propagate(mean[rows], across[rows], np.where(yes, 1.0, -1.0))
        roots = np.sqrt(precisions)
        inverse = np.linalg.inv(np.linalg.cholesky(np.eye(len(rows)) + roots[:, None] * across[rows] * roots))
        explained = across * roots @ inverse.T
        return cls(prints, mean + across @ pulls - explained @ (explained[rows].T @ pulls), explained)

    def covariances(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        products, squares = self.prints[rows] @ self.prints[columns].T, np.square(self.prints).sum(axis=1)
        near = np.exp(2 * products - squares[rows, None] - squares[columns])
        return COMMON + LINEAR * products + NEAR * near - self.explained[rows] @ self.explained[columns].T

    def variances(self) -> np.ndarray:
        before = COMMON + LINEAR * np.square(self.prints).sum(axis=1) + NEAR
        return before - np.square(self.explained).sum(axis=1)

    def chances(self) -> np.ndarray:
        return ndtr(self.mean / np.sqrt(1 + self.variances()))

    def most_telling(self, rows: np.ndarray, clear: np.ndarray, count: int) -> list[int]:
        """The `rows` that are most in doubt, and least like those answered or chosen before them.

        `clear` is how likely each piece is to get a usable answer.
        """
        covariances, chances = self.covariances(rows, rows), self.chances()[rows]
        chosen: list[int] = []
        for _ in range(min(count, len(rows))):
            variances = np.diag(covariances)
            worth = clear[rows] * chances * (1 - chances) * variances / (variances + UNTOLD)
            worth[chosen] = -1
            chosen.append(best := int(worth.argmax()))
            covariances = covariances - np.outer(covariances[best], covariances[best]) / (
                variances[best] + UNTOLD
            )
        return rows[chosen].tolist()


def _propagate(mean: np.ndarray, covariance: np.ndarray, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each answer, the precision of the Gaussian that stands in for it, and that times its shift."""
    shift, covariance = np.zeros(len(mean)), covariance.copy()
    precisions, pulls = np.zeros((2, len(mean)))
    for row in [*range(len(mean))] * SWEEPS:
        own = covariance[row, row]
        variance = 1 / (1 / own - precisions[row])  # with this answer left out
        without = variance * (shift[row] / own - pulls[row])
        spread = np.sqrt(1 + variance)
        agreement = signs[row] * (mean[row] + without) / spread
        slope = (1 - 2 * MISTAKES) * np.exp(-(agreement**2) / 2) / np.sqrt(2 * np.pi)
        slope /= MISTAKES + (1 - 2 * MISTAKES) * ndtr(agreement)
        narrowed = variance * (1 - variance * max(slope * (slope + agreement), 0) / spread**2)
        precision = max(1 / narrowed - 1 / variance, 0)
        pull = (without + variance * signs[row] * slope / spread) / narrowed - without / variance
        more, column = precision - precisions[row], covariance[row].copy()
        shift += column * (pull - pulls[row] - more * shift[row]) / (1 + more * own)
        covariance -= np.outer(column, column * (more / (1 + more * own)))
        precisions[row], pulls[row] = precision, pull
    return precisions, pulls
