"""Two means in many dimensions with few points, where a point may not vote for its own side."""

import math
from typing import NamedTuple

import numpy as np

ROUNDS = 4
FEWEST_POINTS = 3  # of a cluster


class Split(NamedTuple):
    side: np.ndarray  # of each point
    direction: np.ndarray  # from the mean of the false side to that of the true one
    offset: float  # where they meet along it
    scores: np.ndarray  # each point's place along the direction that the other points give
    separation: float  # between the sides' scores, in standard deviations
    slope: float  # log-odds per unit of score, for a point of size 1


def measure(points: np.ndarray, sizes: np.ndarray, side: np.ndarray) -> Split:
    """How two sides, neither empty, differ. A point is the mean of `size` observations."""
    member = np.array([side, ~side]) * sizes
    totals, sums = member.sum(axis=1), member @ points
    means = sums / totals[:, None]
    # [side, point, dimension]: each side's mean without that point, unless it is the only one there.
    left = member * (member < totals[:, None])
    others = (sums[:, None] - left[..., None] * points) / (totals[:, None] - left)[..., None]
    scores = ((points - means.mean(axis=0)) * (others[0] - others[1])).sum(axis=1)
    centres = member @ scores / totals
    misses = (member * np.square(scores - centres[:, None])).sum() + 1e-9
    gap, direction = max(centres[0] - centres[1], 0), means[0] - means[1]
    return Split(
        side,
        direction,
        offset=means.mean(axis=0) @ direction + centres.mean(),
        scores=scores - centres.mean(),
        separation=gap / math.sqrt(misses / totals.sum()),
        slope=gap / (misses / len(side)),
    )


def settle(points: np.ndarray, sizes: np.ndarray, side: np.ndarray) -> Split | None:
    """The points move from the side on which they start. None if a side empties."""
    for _ in range(ROUNDS):
        if min(side.sum(), (~side).sum()) < FEWEST_POINTS:
            return None
        split = measure(points, sizes, side)
        side = split.scores > 0
    return split


def main_axis(points: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each point's place along the direction in which centred points vary most."""
    weighted = points * np.sqrt(sizes)[:, None]
    return points @ (weighted.T @ np.linalg.eigh(weighted @ weighted.T)[1][:, -1])


def halves(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Which values lie above the cut that leaves the least variance on its two sides."""
    if len(values) < 2:
        return values > 0
    order = np.argsort(values)
    below = np.cumsum(sizes[order])[:-1]
    pull = np.cumsum((sizes * (values - np.average(values, weights=sizes)))[order])[:-1]
    return values > values[order][np.argmax(pull**2 / (below * (sizes.sum() - below)))]
