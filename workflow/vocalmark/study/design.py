"""What the planner hands to a task's fits and to their scoring: who plays which role, and what is fitted."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from vocalmark.corpus.sheet.row import Value
from vocalmark.features.encoders.checkpoints import Encoder
from vocalmark.layout import Output
from vocalmark.models.base import Target
from vocalmark.study.sample import Reading, Selection

TRAIN, VALIDATION, TEST = range(3)
ROLES = ("train", "validation", "test")
POOLED_BY_REPEAT = ("kfold", "leave_one_out")  # each repeat tests every child once
CROSS_VALIDATED = (*POOLED_BY_REPEAT, "nested")  # a child who is tested in one fit is trained on in another
FEWEST_PER_FOLD = 3  # children, for a permutation test to shuffle within a k-fold's test folds
FINAL = "final"  # the run after cross-validation, which tests nobody
Use = Literal["own", "test", "noise", "pretrain"]


class Run(NamedTuple):
    """One fit: `roles` holds TRAIN, VALIDATION or TEST for each unit."""

    repeat: int
    split: int
    fold: int
    roles: np.ndarray


class Member(NamedTuple):
    recording: str
    participant: str
    unit: int  # the number of its child or family
    visit: int  # its place among the visits
    label: float  # 0 where the labels belong to its examples
    scored: bool = True  # else it is only ever learned from


@dataclass(frozen=True)
class Share:
    """One corpus in one task."""

    corpus: str
    use: Use
    target: Target
    segments: Output
    members: list[Member]


@dataclass(frozen=True, eq=False)
class Design:
    """All that decides which rows a task's fits see."""

    target: Target
    selection: Selection
    shares: list[Share]  # the own corpus first
    runs: list[Run]
    final: Run
    method: str
    test_examples: int | None
    adapts: bool
    seed: int


@dataclass(frozen=True)
class Recipe:
    """One model, as it is fitted to one task."""

    model: str
    implementation: str
    settings: dict[str, Any]
    grid: dict[str, list[Any]]
    reading: Reading
    features: dict[str, dict[str, list[Output]]]  # by corpus and input
    encoders: list[Encoder]
    validates: bool
    scores_validation: bool
    pretrains: bool
    adapts: bool
    permutations: int  # shuffles to refit on


@dataclass(frozen=True)
class Fits:
    """Each model's fits of a task. A sum has a design, and a list of jobs, for each of its parts."""

    designs: list[Design]
    jobs: dict[str, list[list[Output]]]


@dataclass(frozen=True)
class Evaluation:
    task: str
    fits: Fits
    unit: str  # of the headline result
    subgroups: list[list[str]]
    values: dict[str, dict[str, dict[str, Value]]]  # the subgroups' columns, by corpus and recording
    permutations: int
    prevalence: float | None
