"""Bootstrap samples and shuffles in which a child's visits and clips move together."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtr, stdtrit

RESAMPLES = 2000
FEWEST_CHILDREN = 3  # for an interval
# Under cross-validation each child also shapes the others' predictions, which resampling fixed predictions
# misses: the true variance is from one (a strong effect) to two times (none) the bootstrap's. Resamples
# of half the children allow for the worst.
VARIANCE_OF_FOLDS = 2.0
FEWEST_DRAWN = 6


@lru_cache(maxsize=8)
def bootstrap_weights(children: int, seed: int, cross_validated: bool = False) -> np.ndarray:
    """[resample, child]: how often each is drawn. The same for every model, so that intervals pair up."""
    drawn = (
        max(round(children / VARIANCE_OF_FOLDS), min(children, FEWEST_DRAWN)) if cross_validated else children
    )
    draws = np.random.default_rng([seed, children]).integers(children, size=(RESAMPLES, drawn))
    draws += children * np.arange(RESAMPLES)[:, None]
    return (
        np.bincount(draws.ravel(), minlength=RESAMPLES * children).reshape(RESAMPLES, children).astype(float)
    )


def interval(samples: np.ndarray, children: int, level: float = 0.05) -> tuple[float | None, float | None]:
    """A percentile interval, widened as Student's t widens the normal one (Hesterberg 2015)."""
    samples = samples[np.isfinite(samples)]
    if children < FEWEST_CHILDREN or len(samples) < RESAMPLES // 10:
        return None, None
    tail = ndtr(np.sqrt(children / (children - 1)) * stdtrit(children - 1, level / 2))
    low, high = np.quantile(samples, [tail, 1 - tail])
    return float(low), float(high)


def p_value(observed: float, null: np.ndarray) -> float | None:
    """One-sided: the share of shuffles that reach the observed value, which counts as one of them."""
    null = null[np.isfinite(null)]
    if not np.isfinite(observed) or not len(null):
        return None
    return float((1 + (null >= observed - 1e-7).sum()) / (1 + len(null)))


def mean_of_defined(values: np.ndarray) -> np.ndarray:
    """The mean over the last axis without NaN; NaN if there is nothing else."""
    defined = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.where(defined, values, 0).sum(axis=-1) / defined.sum(axis=-1)


def varies_within(groups: np.ndarray, values: np.ndarray) -> bool:
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    return bool((values != values[first][group]).any())


def shuffle_labels(
    labels: np.ndarray,
    child: np.ndarray,
    count: int,
    rng: np.random.Generator,
    block: np.ndarray | None = None,
) -> np.ndarray:
    """[row, shuffle]: each child takes the labels of another child of its block.

    Where a child's labels differ between visits, it takes them visit by visit from one with as many.
    """
    _, first, child, sizes = np.unique(child, return_index=True, return_inverse=True, return_counts=True)
    rows, starts = np.argsort(child, kind="stable"), np.cumsum(sizes) - sizes
    varying = varies_within(child, labels)
    visit = np.argsort(rows) - starts[child] if varying else np.zeros_like(child)
    blocks = np.zeros_like(sizes) if block is None else block[first]
    pool = blocks * (sizes.max() + 1) + (sizes if varying else 0)
    donors = np.empty((len(sizes), count), dtype=int)
    donors[np.argsort(pool, kind="stable")] = np.argsort(pool[:, None] + rng.random(donors.shape), axis=0)
    return labels[rows[starts[donors[child]] + visit[:, None]]]
