"""Folds inside a fit, which keep each child's rows together as the outer splits do."""

import numpy as np

from vocalmark.models.base import Rows


def folds_by_child(rows: Rows, count: int, rng: np.random.Generator) -> np.ndarray:
    """A fold's number for each row. Children are dealt in the order of their labels, to balance them."""
    _, child = np.unique(rows.child, return_inverse=True)
    labels = np.bincount(child, rows.y) / np.bincount(child)
    order = np.lexsort([rng.random(len(labels)), labels])
    rounds = np.concatenate([rng.permutation(count) for _ in range(0, len(order), count)])
    return rounds[np.argsort(order)][child]
