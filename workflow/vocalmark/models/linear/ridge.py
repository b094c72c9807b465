"""Ridge models that tune themselves by leaving out one child at a time, in closed form.

Nothing that is expensive depends on the labels, so one factorisation fits any number of shuffles.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vocalmark.models.base import Arrays, Model, Rows, Training, under
from vocalmark.models.linear import outputs
from vocalmark.models.linear.families import families
from vocalmark.models.scaling import Scaler

PENALTIES = 10.0 ** np.arange(-3, 1.6, 0.5)  # per row, for features whose variances add up to one
MOST_ROWS_PER_CHILD = 1000  # leaving a child out costs the cube of its rows
MOST_CELLS = 20_000_000  # of held-out scores in memory at once


class Linear(Model):
    """Standardised features times weights. Subclasses find the weights."""

    scaler: Scaler
    weights: np.ndarray  # [feature, output]
    offset: np.ndarray  # [output]
    facts: dict[str, Any]

    def predict(self, rows: Rows) -> np.ndarray:
        return self._finish(self.scaler(stacked(rows)) @ self.weights + self.offset)

    def _finish(self, scores: np.ndarray) -> np.ndarray:
        return outputs.probabilities(scores) if self.target.classes else self.target.clip(scores[..., 0])

    def state(self) -> tuple[Arrays, dict[str, Any]]:
        scaler = {f"scaler.{name}": values for name, values in self.scaler.state().items()}
        return {"weights": self.weights, "offset": self.offset} | scaler, self.facts

    def restore(self, arrays: Arrays, facts: dict[str, Any]) -> None:
        self.scaler = Scaler(**under("scaler", arrays))
        self.weights, self.offset, self.facts = arrays["weights"], arrays["offset"], facts


class Ridge(Linear):
    """One ridge on all features, averaged over penalties by how well each predicts held-out children."""

    def _views(self, rows: Rows) -> dict[str, np.ndarray]:
        return {"all": np.arange(sum(values.shape[1] for values in rows.inputs.values()))}

    def fit(self, data: Training) -> None:
        self.scaler, solver = self._prepare(data.train)
        weights, offset, shares = solver.solve(outputs.encode(data.train.y[solver.kept, None], self.target))
        self.weights, self.offset = weights[:, 0], offset[0]
        self.facts = {"share_of_blend": dict(zip(solver.views, shares[:, 0].round(4).tolist(), strict=True))}

    def predict_refitted(self, train: Rows, labels: np.ndarray, test: Rows) -> np.ndarray:
        scaler, solver = self._prepare(train)
        features = scaler(stacked(test))
        step = max(
            1, MOST_CELLS // (len(solver.kept) * self.target.outputs * len(PENALTIES) * len(solver.views))
        )
        scores = []
        for first in range(0, labels.shape[1], step):
            weights, offset, _ = solver.solve(
                outputs.encode(labels[solver.kept, first : first + step], self.target)
            )
            scores.append(np.tensordot(features, weights, 1) + offset)
        return self._finish(np.concatenate(scores, axis=1))

    def _prepare(self, train: Rows) -> tuple[Scaler, "_Solver"]:
        features = stacked(train)
        scaler = Scaler.fit(features)
        return scaler, _Solver(scaler(features), train.child, self._views(train), bool(self.target.classes))


class Blend(Ridge):
    """`auto`: also a ridge per feature set and per family, so that a narrow effect is not drowned."""

    def _views(self, rows: Rows) -> dict[str, np.ndarray]:
        views = super()._views(rows)
        names = [(name, column) for name in sorted(rows.inputs) for column in _columns(rows, name)]
        groups: dict[str, list[int]] = {}
        for number, (name, column) in enumerate(names):
            for group in (name, *families(column)):
                groups.setdefault(group, []).append(number)
        return views | {group: np.array(index) for group, index in groups.items() if len(index) < len(names)}


def stacked(rows: Rows) -> np.ndarray:
    return np.hstack([rows.inputs[name] for name in sorted(rows.inputs)])


def _columns(rows: Rows, name: str) -> list[str]:
    return list(rows.columns.get(name) or [""] * rows.inputs[name].shape[1])


class _Solver:
    def __init__(
        self, features: np.ndarray, child: np.ndarray, views: dict[str, np.ndarray], classify: bool
    ) -> None:
        order = np.argsort(child, kind="stable")
        members = np.split(order, np.flatnonzero(np.diff(child[order])) + 1)
        members = sorted((rows[:: -(-len(rows) // MOST_ROWS_PER_CHILD)] for rows in members), key=len)
        # Children with equally many rows now lie side by side, so one reshape makes their blocks.
        self.kept = np.concatenate(members)
        sizes, counts = np.unique([len(rows) for rows in members], return_counts=True)
        ends = np.cumsum(sizes * counts)
        blocks = [
            (slice(end - size * count, end), size)
            for size, count, end in zip(sizes, counts, ends, strict=True)
        ]
        self.centre = features[self.kept].mean(axis=0)
        centred = features[self.kept] - self.centre
        self.views = {name: _View(centred, index, blocks) for name, index in views.items()}
        self.children, self.classify = len(members), classify

    def solve(self, encoded: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Weights [feature, labelling, output], offsets, and each view's share [view, labelling]."""
        mean = encoded.mean(axis=0)
        centred = encoded - mean
        flat = centred.reshape(len(centred), -1)
        projections = [view.basis.T @ flat for view in self.views.values()]
        residuals = np.array(
            [
                list(view.held_out_residuals(flat, p))
                for view, p in zip(self.views.values(), projections, strict=True)
            ]
        ).reshape(len(self.views), len(PENALTIES), *centred.shape)
        errors = np.einsum("vanlo,vanlo->val", residuals, residuals) + 1e-12
        # The likelihood of each candidate, with children and not rows as the independent observations.
        shares = (errors / errors.min(axis=(0, 1))) ** (-self.children / 2)
        shares /= shares.sum(axis=(0, 1))
        weights = np.zeros((len(self.centre), *mean.shape))
        for view, projection, share in zip(self.views.values(), projections, shares, strict=True):
            mixed = (view.inverses.T @ share)[..., None] * projection.reshape(-1, *mean.shape)
            weights[view.index] += np.tensordot(view.loadings, mixed, 1)
        offset = -np.tensordot(self.centre, weights, 1)
        if not self.classify:
            return weights, offset + mean, shares.sum(axis=1)
        gain, shift = outputs.calibrate(centred - np.einsum("val,vanlo->nlo", shares, residuals), encoded)
        return weights * gain, offset * gain + shift, shares.sum(axis=1)


class _View:
    """Some of the features, factorised."""

    def __init__(self, centred: np.ndarray, index: np.ndarray, blocks: list[tuple[slice, int]]) -> None:
        values, rows = centred[:, index], len(centred)
        if rows <= len(index):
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
        basis = self.basis[rows].reshape((rows.stop - rows.start) // size, size, -1)
        hat = (basis * shrinkage) @ basis.transpose(0, 2, 1) + 1 / len(self.basis)
        return np.linalg.inv((1 + 1e-10) * np.eye(size) - hat)

    def held_out_residuals(self, labels: np.ndarray, projection: np.ndarray) -> Iterator[np.ndarray]:
        """For each penalty, each row's error from a fit without its child."""
        for shrinkage, corrections in zip(self.shrinkage, self.corrections, strict=True):
            residuals = labels - self.basis @ (shrinkage[:, None] * projection)
            for (rows, size), correction in zip(self.blocks, corrections, strict=True):
                residuals[rows] = (correction @ residuals[rows].reshape(len(correction), size, -1)).reshape(
                    -1, labels.shape[1]
                )
            yield residuals
