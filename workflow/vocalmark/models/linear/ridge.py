"""Ridge models that tune themselves on the training children, and `auto`, which blends many."""

from typing import Any

import numpy as np

from vocalmark.models.base import Arrays, Model, Rows, Training, prefixed, under
from vocalmark.models.linear import outputs
from vocalmark.models.linear.families import families
from vocalmark.models.linear.solver import PENALTIES, Solver
from vocalmark.models.scaling import Scaler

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
        return {"weights": self.weights, "offset": self.offset} | prefixed(
            "scaler", self.scaler.state()
        ), self.facts

    def restore(self, arrays: Arrays, facts: dict[str, Any]) -> None:
        self.scaler = Scaler(**under("scaler", arrays))
        self.weights, self.offset, self.facts = arrays["weights"], arrays["offset"], facts


class Ridge(Linear):
    """One ridge on all features, averaged over penalties by how well each predicts held-out children."""

    singly = False

    def _views(self, rows: Rows) -> dict[str, np.ndarray]:
        return {"all": np.arange(sum(values.shape[1] for values in rows.inputs.values()))}

    def fit(self, data: Training) -> None:
        features = stacked(data.train)
        self.scaler = Scaler.fit(features)
        self.solver = Solver(self.scaler(features), data.train.child, self._views(data.train), self.singly)
        weights, offset, shares = self._solve(data.train.y[:, None])
        self.weights, self.offset = weights[:, 0], offset[0]
        self.facts = {"share_of_blend": {name: round(share.item(), 4) for name, share in shares.items()}}

    def predict_refitted(self, labels: np.ndarray, test: Rows) -> np.ndarray:
        solver, features, scores = self.solver, self.scaler(stacked(test)), []
        cells = max(len(solver.kept) * len(PENALTIES) * len(solver.views), 4 * len(solver.centre))
        step = max(1, MOST_CELLS // (cells * self.target.outputs))
        for first in range(0, labels.shape[1], step):
            weights, offset, _ = self._solve(labels[:, first : first + step])
            scores.append(np.tensordot(features, weights, 1) + offset)
        return self._finish(np.concatenate(scores, axis=1))

    def _solve(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, Arrays]:
        encoded = outputs.encode(labels[self.solver.kept], self.target)
        mean = encoded.mean(axis=0)
        weights, held_out, shares = self.solver.solve(encoded - mean)
        offset = -np.tensordot(self.solver.centre, weights, 1)
        if not self.target.classes:
            return weights, offset + mean, shares
        gain, shift = outputs.calibrate(held_out, encoded)
        return weights * gain, offset * gain + shift, shares


class Blend(Ridge):
    """`auto`: also each feature set, family and single feature, so that no narrow effect drowns."""

    singly = True

    def _views(self, rows: Rows) -> dict[str, np.ndarray]:
        names = [(name, column) for name in sorted(rows.inputs) for column in _columns(rows, name)]
        groups: dict[str, list[int]] = {}
        for number, (name, column) in enumerate(names):
            for group in (name, *families(column)):
                groups.setdefault(group, []).append(number)
        parts = {group: np.array(index) for group, index in groups.items() if len(index) < len(names)}
        return super()._views(rows) | parts


def stacked(rows: Rows) -> np.ndarray:
    return np.hstack([rows.inputs[name] for name in sorted(rows.inputs)])


def _columns(rows: Rows, name: str) -> list[str]:
    return list(rows.columns.get(name) or [""] * rows.inputs[name].shape[1])
