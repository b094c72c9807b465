"""The linear support vector machines that the ComParE challenges use as baselines."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC, LinearSVR

from vocalmark.models.base import Training
from vocalmark.models.folds import folds_by_child
from vocalmark.models.linear import outputs
from vocalmark.models.linear.ridge import Linear, stacked
from vocalmark.models.scaling import Scaler

MARGIN = 0.1  # standard deviations of the score within which an error costs nothing


class Svm(Linear):
    def fit(self, data: Training) -> None:
        self.scaler = Scaler.fit(stacked(data.train))
        features = self.scaler(stacked(data.train))
        basis = np.eye(features.shape[1])
        if len(features) < features.shape[1]:  # the solution lies in the rows' span, which is far smaller
            basis = np.linalg.qr(features.T)[0]
        features = features @ basis
        encoded = outputs.encode(data.train.y, self.target)
        folds = folds_by_child(data.train, self.settings["folds"], np.random.default_rng(data.seed))
        held_out = {
            cost: self._cross_validate(features, encoded, folds, cost) for cost in self.settings["costs"]
        }
        cost = min(held_out, key=lambda cost: self._error(held_out[cost], encoded))
        weights, self.offset = self._solve(features, encoded, cost)
        self.weights, self.facts = basis @ weights, {"cost": cost}
        if self.target.classes:
            # The margin decides the class, as usual. Calibration only sets how sure the model sounds.
            scores = held_out[cost] - held_out[cost].mean(axis=0)
            gain = outputs.calibrate(scores[:, None], encoded[:, None])[0].item()
            self.weights, self.offset = self.weights * gain, self.offset * gain

    def _cross_validate(
        self, features: np.ndarray, encoded: np.ndarray, folds: np.ndarray, cost: float
    ) -> np.ndarray:
        scores = np.zeros_like(encoded)
        for fold in np.unique(folds):
            held = folds == fold
            weights, offset = self._solve(features[~held], encoded[~held], cost)
            scores[held] = features[held] @ weights + offset
        return scores

    def _error(self, scores: np.ndarray, encoded: np.ndarray) -> tuple[float, float]:
        if not self.target.classes:
            return float(((scores - encoded) ** 2).mean()), 0.0
        truth, guess = (outputs.probabilities(values).argmax(axis=1) for values in (encoded - 0.5, scores))
        missed = np.mean([(guess[truth == label] != label).mean() for label in np.unique(truth)])
        return float(missed), float(np.maximum(0, 1 - scores * (2 * encoded - 1)).mean())

    def _solve(self, features: np.ndarray, encoded: np.ndarray, cost: float) -> tuple[np.ndarray, np.ndarray]:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fits = [self._solve_column(features, column, cost) for column in encoded.T]
        return np.column_stack([weights for weights, _ in fits]), np.array([offset for _, offset in fits])

    def _solve_column(self, features: np.ndarray, y: np.ndarray, cost: float) -> tuple[np.ndarray, float]:
        if len(np.unique(y)) < 2:
            return np.zeros(features.shape[1]), float(
                np.mean(2 * y - 1 if self.target.classes else y)
            ) if len(y) else 0.0
        if self.target.classes:
            machine = LinearSVC(C=cost, class_weight="balanced", dual=False).fit(features, y)
            return machine.coef_[0], machine.intercept_[0]
        machine = LinearSVR(C=cost, epsilon=MARGIN, random_state=0).fit(features, (y - y.mean()) / y.std())
        return machine.coef_ * y.std(), machine.intercept_[0] * y.std() + y.mean()
