"""Dealing children to training, validation and test, balanced on labels and covariates.

The unit here is a child, or a family. Recordings never appear, so none can stray from its child.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from vocalmark.config.schema import Splits
from vocalmark.study.design import TEST, TRAIN, VALIDATION, Run


@dataclass(frozen=True)
class Units:
    strata: np.ndarray  # a class number per unit; each part gets its share of every class
    traits: Sequence[np.ndarray] = ()  # further things to balance, the most important first
    given: np.ndarray | None = None  # the role for `given`; the block's number for `leave_one_out`

    def take(self, index: np.ndarray) -> "Units":
        given = None if self.given is None else self.given[index]
        return Units(self.strata[index], [trait[index] for trait in self.traits], given)


def make_runs(units: Units, splits: Splits, seed: int) -> list[Run]:
    runs: list[Run] = []
    for repeat, split, roles in _outer(units, splits, seed):
        if splits.method == "nested":
            runs += _inner_folds(units, splits, seed, split, roles)
        else:
            rng = np.random.default_rng([seed, 1, repeat, split])
            runs.append(Run(repeat, split, 0, _with_validation(units, roles, splits, rng)))
    return runs


def final_roles(units: Units, splits: Splits, seed: int) -> np.ndarray:
    """Roles for the model that is kept after cross-validation, which tests nobody."""
    return _with_validation(
        units, np.full(len(units.strata), TRAIN), splits, np.random.default_rng([seed, 3])
    )


def _outer(units: Units, splits: Splits, seed: int) -> Iterator[tuple[int, int, np.ndarray]]:
    def rng(draw: int) -> np.random.Generator:
        return np.random.default_rng([seed, 0, draw])

    match splits.method:
        case "holdout":
            yield 0, 0, deal(units, splits.ratios, rng(0))
        case "kfold":
            for repeat in range(splits.repeats):
                parts = deal(units, [1] * splits.count, rng(repeat))
                for split in range(splits.count):
                    yield repeat, split, np.where(parts == split, TEST, TRAIN)
        case "nested":
            for split in range(splits.m):
                yield 0, split, deal(units, [1 - splits.test_share, 0, splits.test_share], rng(split))
        case "external":
            yield 0, 0, np.full(len(units.strata), TRAIN)
        case "given":
            assert units.given is not None
            yield 0, 0, units.given
        case "leave_one_out":
            assert units.given is not None
            for split, block in enumerate(np.unique(units.given)):
                yield 0, split, np.where(units.given == block, TEST, TRAIN)


def _inner_folds(units: Units, splits: Splits, seed: int, split: int, roles: np.ndarray) -> Iterator[Run]:
    kept = np.flatnonzero(roles == TRAIN)
    for repeat in range(splits.n):
        parts = deal(units.take(kept), [1] * splits.k, np.random.default_rng([seed, 2, repeat, split]))
        for fold in range(min(splits.k, splits.fitted_folds or splits.k)):
            inner = roles.copy()
            inner[kept[parts == fold]] = VALIDATION
            yield Run(repeat, split, fold, inner)


def _with_validation(units: Units, roles: np.ndarray, splits: Splits, rng: np.random.Generator) -> np.ndarray:
    if (roles == VALIDATION).any():
        return roles
    kept, roles = np.flatnonzero(roles == TRAIN), roles.copy()
    roles[kept] = deal(units.take(kept), [1 - splits.validation_share, splits.validation_share], rng)
    return roles


def deal(units: Units, shares: Sequence[float], rng: np.random.Generator) -> np.ndarray:
    """A part's number for each unit.

    Within a class, units stand in the order of their traits, and each part takes evenly spaced ones.
    """
    wanted = np.asarray(shares, dtype=float) / sum(shares)
    order = _line_up(units, rng)
    parts, dealt = np.zeros(len(order), dtype=int), np.zeros(len(wanted))
    for stratum in np.unique(units.strata):
        members = order[units.strata[order] == stratum]
        counts = _quotas(len(members), wanted, wanted * dealt.sum() - dealt, rng)
        places = np.concatenate([(np.arange(count) + rng.random(count)) / max(count, 1) for count in counts])
        parts[members] = np.repeat(np.arange(len(wanted)), counts)[np.argsort(places)]
        dealt += counts
    return parts


def _line_up(units: Units, rng: np.random.Generator) -> np.ndarray:
    count = len(units.strata)
    keys = []
    for number, trait in enumerate(units.traits):
        values, codes = np.unique(trait, return_inverse=True)
        if trait.dtype.kind == "f" and len(values) > 3:
            # Coarse bins leave room for the later traits, and for repeats to differ.
            bins = max(2, count // 10) if number == 0 else 3
            ranks = np.lexsort([rng.random(count), codes]).argsort()
            codes = (ranks * min(bins, 5) / count + rng.uniform(-0.25, 0.25, count)).clip(
                0, min(bins, 5) - 1e-9
            )
        keys.append(codes.astype(int))
    return np.lexsort([rng.random(count), *reversed(keys)])


def _quotas(count: int, wanted: np.ndarray, owed: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Whole numbers near `count * wanted`. Leftovers go to the parts that earlier classes left short."""
    counts = np.floor(count * wanted + 1e-9).astype(int)
    short = np.where(wanted > 0, count * wanted - counts + owed + rng.random(len(wanted)) * 1e-6, -np.inf)
    counts[np.argsort(-short)[: count - counts.sum()]] += 1
    for part in np.argsort(-wanted, kind="stable"):  # no part goes without a class that has enough to share
        if (
            wanted[part] > 0
            and counts[part] == 0
            and (counts.max() > 1 or wanted[part] > wanted[counts.argmax()])
        ):
            counts[counts.argmax()] -= 1
            counts[part] += 1
    return counts
