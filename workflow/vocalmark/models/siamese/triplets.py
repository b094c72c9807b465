"""Random batches of triplets, in which each example is embedded once and serves in about three."""

from typing import NamedTuple

import numpy as np

TRIPLETS = 20  # in a batch
INJECTED = (2, 4, 6)  # of them are anchored on adaptation examples, with equal chances


class Batch(NamedTuple):
    """Each of `rows` anchors one triplet. `positive` and `negative` are places in `rows`."""

    rows: np.ndarray
    positive: np.ndarray
    negative: np.ndarray


class Triplets:
    """Of rows with the classes `y`: the first `trained` are for training, and any others for adaptation."""

    def __init__(self, y: np.ndarray, trained: int) -> None:
        self.y, self.trained = y, trained
        self.training, self.adaptation = by_class(y[:trained]), [trained + r for r in by_class(y[trained:])]

    def draw(self, rng: np.random.Generator) -> Batch:
        injected = int(rng.choice(INJECTED)) if self.adaptation else 0
        rows = np.concatenate(
            _pairs(self.training, TRIPLETS - injected, rng) + _pairs(self.adaptation, injected, rng)
        )
        adapts, same = rows >= self.trained, self.y[rows, None] == self.y[rows]
        # An adaptation anchor takes partners from both corpora, which is what draws the two together.
        allowed = (adapts[:, None] | ~adapts) & ~np.eye(TRIPLETS, dtype=bool)
        lots = (1 + rng.random(same.shape)) * allowed
        return Batch(rows, (lots * same).argmax(axis=1), (lots * ~same).argmax(axis=1))


def by_class(y: np.ndarray) -> list[np.ndarray]:
    """The rows of each class that is present."""
    return [np.flatnonzero(y == label) for label in np.unique(y)]


def _pairs(classes: list[np.ndarray], count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """`count` rows, in pairs of one class so that each has a positive. The classes take turns."""
    turns = np.resize(rng.permutation(len(classes)), count // 2)
    return [rng.choice(classes[turn], 2, replace=len(classes[turn]) < 2) for turn in turns]
