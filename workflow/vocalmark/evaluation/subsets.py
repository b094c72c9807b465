"""Subgroups of the tested recordings, from columns of the sheet."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

WITHOUT_CHECK = "without_check"  # the subset of the recordings whose status is not `check`
MOST_NUMBERS = 4  # a numeric column with more values than this is split at its median
MOST_COMPARED = 4  # levels, beyond which pairs are not compared


class Grouping(NamedTuple):
    within: str  # "" or, for example, "visit=T1"
    column: str
    members: dict[str, np.ndarray]  # a level such as "sex=f", and its recordings as a mask

    def name(self, level: str) -> str:
        return f"{self.within} & {level}" if self.within else level

    def pairs(self) -> list[tuple[str, str]]:
        return list(combinations(self.members, 2)) if len(self.members) <= MOST_COMPARED else []


def groupings(
    subgroups: Sequence[Sequence[str]], values: Mapping[str, Sequence[Any]], child: np.ndarray
) -> Iterator[Grouping]:
    """`values` holds each column's value per recording, and `child` each recording's child."""
    for columns in subgroups:
        scopes = {"": np.ones(len(child), dtype=bool)}
        for column in columns:
            found = [
                Grouping(name, column, _levels(column, values[column], child, mask))
                for name, mask in scopes.items()
            ]
            scopes = {
                grouping.name(level): mask for grouping in found for level, mask in grouping.members.items()
            }
        yield from found


def _levels(
    column: str, values: Sequence[Any], child: np.ndarray, scope: np.ndarray
) -> dict[str, np.ndarray]:
    known = scope & np.array([value is not None for value in values])
    present = {value for value, kept in zip(values, known, strict=True) if kept}
    if len(present) > MOST_NUMBERS and all(isinstance(value, float) for value in present):
        # A child's mean keeps all its visits in one half.
        numbers, own = np.where(known, np.array(values, dtype=object), 0).astype(float), child[known]
        counts = np.bincount(own, minlength=child.max() + 1)
        means = np.bincount(child, numbers) / np.maximum(counts, 1)
        upper = means[child] > np.median(means[counts > 0])
        halves = {f"{column}=low": known & ~upper, f"{column}=high": known & upper}
        return {name: mask for name, mask in halves.items() if mask.any()}
    labels = np.array([f"{value:g}" if isinstance(value, float) else str(value) for value in values])
    return {f"{column}={label}": known & (labels == label) for label in np.unique(labels[known])}
