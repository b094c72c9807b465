"""The baseline that never listens."""

from typing import Any

import numpy as np

from vocalmark.models.base import Arrays, Model, Rows, Training


class Majority(Model):
    """Gives every row the training rows' class shares, or their mean score."""

    def fit(self, data: Training) -> None:
        y = data.train.y
        self.answer = (
            np.bincount(y, minlength=self.target.outputs) / len(y) if self.target.classes else y.mean()
        )

    def predict(self, rows: Rows) -> np.ndarray:
        return np.full((len(rows), *np.shape(self.answer)), self.answer)

    def state(self) -> tuple[Arrays, dict[str, Any]]:
        return {}, {"answer": self.answer.tolist()}

    def restore(self, arrays: Arrays, facts: dict[str, Any]) -> None:
        self.answer = np.array(facts["answer"])
