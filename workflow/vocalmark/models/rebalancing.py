"""Resampling training rows so that small classes count for more.

Every method gives a sparse matrix [new row, training row]. A kept or repeated row holds a single 1; a
synthetic one holds the shares of its two parents, so a network can mix them at any depth.
"""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np

log = logging.getLogger(__name__)
METHODS = ("none", "repeat", "over", "under", "smote", "svm_smote", "borderline_smote", "adasyn")
REPEATS = {2: 3}  # by the number of classes
MORE_REPEATS = 5
COMPONENTS = 64  # principal components in which neighbours are sought
NEIGHBOURS = 5
WIDER_NEIGHBOURS = 10  # of any class, which tell whether a row lies on a border


def rebalance(method: str, y: np.ndarray, vectors: Callable[[], np.ndarray], seed: int) -> Any:
    """`vectors` gives a standardised [row, value], and is called only by the methods that need neighbours."""
    from scipy import sparse

    same = sparse.identity(len(y), format="csr")
    if method == "none":
        return same
    rng, members = np.random.default_rng(seed), [np.flatnonzero(y == label) for label in np.unique(y)]
    least, most = min(map(len, members)), max(map(len, members))
    if method == "under":
        return same[np.concatenate([rng.choice(own, least, replace=False) for own in members])]
    if method == "repeat":
        times = REPEATS.get(len(members), MORE_REPEATS)
        return same[np.concatenate([own.repeat(min(times, round(most / len(own)))) for own in members])]
    space = None if method == "over" or least == most else _components(vectors(), seed)
    added = [same]
    for own in (own for own in members if len(own) < most):
        made = None if space is None else _synthesise(method, space, y, own, most, seed)
        added.append(same[rng.choice(own, most - len(own))] if made is None else made)
    return sparse.vstack(added, format="csr")


def _components(vectors: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.utils.extmath import randomized_svd

    left, sizes, _ = randomized_svd(vectors - vectors.mean(axis=0), COMPONENTS, random_state=seed)
    return left * sizes


def _synthesise(
    method: str, space: np.ndarray, y: np.ndarray, own: np.ndarray, wanted: int, seed: int
) -> Any:
    """New rows for the class of the rows `own`, or None where the method can make none."""
    from imblearn import over_sampling
    from scipy import sparse

    near = min(NEIGHBOURS, len(own) - 1)
    border = {"k_neighbors": near, "m_neighbors": min(WIDER_NEIGHBOURS, len(y) - 1)}
    sampler, options = {
        "smote": (over_sampling.SMOTE, {"k_neighbors": near}),
        "svm_smote": (over_sampling.SVMSMOTE, border),
        "borderline_smote": (over_sampling.BorderlineSMOTE, border),
        "adasyn": (over_sampling.ADASYN, {"n_neighbors": near}),
    }[method]
    # A column for each row adds the same to every distance, and shows each new row's parents.
    tag = 1e-3 * (space.std() or 1.0)
    tagged = sparse.hstack([space, tag * sparse.identity(len(y))], format="csr")
    try:
        sampled, _ = sampler(
            sampling_strategy={y[own[0]]: wanted}, random_state=seed, **options
        ).fit_resample(tagged, y)
    except (ValueError, RuntimeError):  # a class of one row, or with no row on a border
        sampled = tagged
    if sampled.shape[0] == len(y):
        log.warning(
            "%s can make no rows of a class of %d; its rows are drawn again instead", method, len(own)
        )
        return None
    return sampled[len(y) :, space.shape[1] :] / tag
