"""Many ridges on one set of rows, averaged by how well each predicts children that it has not seen.

Leaving out a child has a closed form. Nothing expensive depends on the labels, so one factorisation fits
any number of shuffles. Labels are [row, labelling, output].
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

PENALTIES = 10.0 ** np.arange(-3, 1.6, 0.5)  # per row, for features whose variances add up to one
MOST_ROWS_PER_CHILD = 1000  # leaving a child out costs the cube of its rows
ALONE = "single features"
Blocks = list[tuple[slice, int]]  # rows of children that have equally many, and how many that is


class Solution(NamedTuple):
    weights: np.ndarray  # [feature, labelling, output], for centred features and labels
    held_out: np.ndarray  # the centred score of each row, from fits without its child
    shares: dict[str, np.ndarray]  # of the blend, by view


class Solver:
    """`views` names sets of features. With `singly`, a line through each feature alone competes too."""

    def __init__(
        self, features: np.ndarray, child: np.ndarray, views: dict[str, np.ndarray], singly: bool
    ) -> None:
        order = np.argsort(child, kind="stable")
        members = np.split(order, np.flatnonzero(np.diff(child[order])) + 1)
        members = sorted((rows[:: -(-len(rows) // MOST_ROWS_PER_CHILD)] for rows in members), key=len)
        self.kept, self.children = np.concatenate(members), len(members)  # the rows that labels must follow
        sizes, counts = np.unique([len(rows) for rows in members], return_counts=True)
        ends = np.cumsum(sizes * counts)
        blocks = [
            (slice(end - size * count, end), size)
            for size, count, end in zip(sizes, counts, ends, strict=True)
        ]
        self.centre = features[self.kept].mean(axis=0)
        self.centred = features[self.kept] - self.centre
        self.views = {name: _View(self.centred, index, blocks) for name, index in views.items()}
        self.singly = singly and self.children > 4

    def solve(self, labels: np.ndarray) -> Solution:
        """`labels` are centred."""
        flat = labels.reshape(len(labels), -1)
        residuals, projections = np.empty((len(self.views), len(PENALTIES), *labels.shape)), []
        # A child's rows mostly share their label. Then solving for each child's indicator is less work than
        # for each shuffle, and the shuffles' solutions are sums of those.
        opens = np.r_[True, (flat[1:] != flat[:-1]).any(axis=1)]
        shorter = 2 * opens.sum() < min(flat.shape)
        solved = np.eye(opens.sum())[np.cumsum(opens) - 1] if shorter else flat

        def expanded(values: np.ndarray) -> np.ndarray:
            return values @ flat[opens] if shorter else values

        for own, view in zip(residuals, self.views.values(), strict=True):
            projection = view.basis.T @ solved
            projections.append(expanded(projection))
            for penalty, found in enumerate(view.held_out_residuals(solved, projection)):
                own[penalty] = expanded(found).reshape(labels.shape)
        errors = np.einsum("vanlo,vanlo->val", residuals, residuals) + 1e-12
        slopes, line_errors, inflation = self._lines(labels)
        # Each candidate's likelihood, with children and not rows as the independent observations.
        # Beforehand, the single features together are as likely as one view, and the first view, which
        # holds every feature, is as likely as all the rest.
        least = np.minimum(errors.min(axis=(0, 1)), line_errors.min(axis=0))
        shares, line_shares = ((found / least) ** (-self.children / 2) for found in (errors, line_errors))
        line_shares *= len(PENALTIES) / len(line_shares)
        shares[0] *= len(self.views)
        whole = shares.sum(axis=(0, 1)) + line_shares.sum(axis=0)
        shares, line_shares = shares / whole, line_shares / whole
        weights = slopes * line_shares[..., None]
        missed = np.einsum("val,vanlo->nlo", shares, residuals)
        if self.singly:
            lines = np.tensordot(self.centred, weights, 1)
            missed += inflation * (labels * line_shares.sum(axis=0)[:, None] - lines)
        for view, projection, share in zip(self.views.values(), projections, shares, strict=True):
            mixed = (view.inverses.T @ share)[..., None] * projection.reshape(-1, *labels.shape[1:])
            weights[view.index] += np.tensordot(view.loadings, mixed, 1)
        named = dict(zip(self.views, shares.sum(axis=1), strict=True)) | (
            {ALONE: line_shares.sum(axis=0)} if self.singly else {}
        )
        return Solution(weights, labels - missed, named)

    def _lines(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """Each feature's slope, its held-out error, and the factor by which holding out grows a residual.

        A line has two parameters, so generalised cross-validation stands in well for leaving children out.
        """
        features = len(self.centre)
        if not self.singly:
            return np.zeros((features, *labels.shape[1:])), np.full((features, labels.shape[1]), np.inf), 1.0
        products = np.tensordot(self.centred.T, labels, 1)
        slopes = products / np.maximum((self.centred**2).sum(axis=0), 1e-9)[:, None, None]
        unexplained = np.maximum((labels**2).sum(axis=(0, 2)) - (slopes * products).sum(axis=2), 1e-12)
        inflation = 1 / (1 - 2 / self.children)
        return slopes, unexplained * inflation**2, inflation


class _View:
    """Some of the features, factorised."""

    def __init__(self, centred: np.ndarray, index: np.ndarray, blocks: Blocks) -> None:
        values = centred[:, index]
        if len(values) <= len(index):
            power, basis = np.linalg.eigh(values @ values.T)
        else:
            power, directions = np.linalg.eigh(values.T @ values)
            basis = values @ directions / np.sqrt(np.maximum(power, 1e-12))
        real = power > 1e-9 * max(power.max(), 1.0)
        self.index, self.blocks, self.basis, power = index, blocks, basis[:, real], power[real]
        self.loadings = values.T @ self.basis
        self.inverses = 1 / (power + PENALTIES[:, None] * power.sum())  # [penalty, component]
        self.shrinkage = power * self.inverses
        self.corrections = [[self._correction(*block, kept) for block in blocks] for kept in self.shrinkage]

    def _correction(self, rows: slice, size: int, shrinkage: np.ndarray) -> np.ndarray:
        """(I - H)^-1 for each child's block of the hat matrix H, the intercept's part included."""
        basis = self.basis[rows].reshape((rows.stop - rows.start) // size, size, len(shrinkage))
        hat = (basis * shrinkage) @ basis.transpose(0, 2, 1) + 1 / len(self.basis)
        return np.linalg.inv((1 + 1e-10) * np.eye(size) - hat)

    def held_out_residuals(self, labels: np.ndarray, projection: np.ndarray) -> Iterator[np.ndarray]:
        """For each penalty, each row's error from a fit without its child."""
        for shrinkage, corrections in zip(self.shrinkage, self.corrections, strict=True):
            residuals = labels - self.basis @ (shrinkage[:, None] * projection)
            for (rows, size), correction in zip(self.blocks, corrections, strict=True):
                by_child = residuals[rows].reshape(len(correction), size, -1)
                residuals[rows] = (correction @ by_child).reshape(-1, labels.shape[1])
            yield residuals
