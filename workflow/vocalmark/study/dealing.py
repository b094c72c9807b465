"""A study's splits: its children as units to deal, and whether there are enough of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vocalmark.config.schema import Splits, Study
from vocalmark.corpus.inventory import Entry, Inventory
from vocalmark.corpus.sheet.values import as_covariate
from vocalmark.errors import Problems, UserError
from vocalmark.models.catalogue import REGRESSION
from vocalmark.study.design import ROLES, TEST, TRAIN, VALIDATION, Run
from vocalmark.study.splits import Units, final_roles, make_runs
from vocalmark.study.targets import require_column
from vocalmark.study.tasks import TaskPlan
from vocalmark.study.units import unit_numbers

BALANCED = ("sex", "age_months")  # where the study names no covariates


@dataclass(frozen=True, eq=False)
class Dealt:
    splits: Splits
    unit_of: dict[str, int]  # by recording
    runs: list[Run]
    final: np.ndarray  # the roles for the model that is kept after cross-validation
    balanced: list[str]


def dealing_columns(study: Study, corpus: Inventory) -> tuple[list[str], list[str]]:
    """The columns that the splits balance, and the one, if any, whose values they leave out in turn."""
    splits = study.splits
    named = splits.balance if splits.balance is not None else study.covariates
    usual = [column for column in BALANCED if column in corpus.sheet.columns]
    by = [splits.by] if splits.method == "leave_one_out" and splits.by != "participant" else []
    return usual if named is None else named, by


def deal_study(study: Study, tasks: Sequence[TaskPlan], fitted: Sequence[TaskPlan]) -> Dealt:
    """The splits hold the children of all `tasks`, and must leave enough for those that are `fitted`."""
    corpus, splits = tasks[0].own.corpus, study.splits
    balanced, by = dealing_columns(study, corpus)
    for column in filter(None, (*balanced, splits.group, *by)):
        require_column(corpus, column)
    entries = [
        entry for name, entry in corpus.entries.items() if any(name in task.own.labels for task in tasks)
    ]
    unit_of = unit_numbers(entries, splits.group)
    members: list[list[Entry]] = [[] for _ in range(max(unit_of.values()) + 1)]
    for entry in entries:
        members[unit_of[entry.row.recording]].append(entry)

    def labels(task: TaskPlan) -> np.ndarray:
        own = [
            [y for entry in unit for y in task.own.labels.get(entry.row.recording, ())] for unit in members
        ]
        return _trait(own) if task.type is REGRESSION else _trait([[str(sorted(set(ys)))] for ys in own])

    tasks = sorted(tasks, key=lambda task: task.name)  # the order of a config's keys changes nothing
    traits = [labels(task) for task in tasks]
    classed = [trait for trait, task in zip(traits, tasks, strict=True) if task.target.classes]
    strata = max(classed, key=lambda trait: len(np.unique(trait)), default=np.zeros(len(members), dtype=int))
    traits += [
        _trait([[as_covariate(column, entry.row.values[column]) for entry in unit] for unit in members])
        for column in balanced
    ]
    # Children who lack a task's label are dealt apart, so that each part gets its share of those who have it.
    scored = [task.own.labels.keys() - task.own.unscored for task in tasks]
    known = [[any(e.row.recording in own for e in unit) for unit in members] for own in scored]
    units = Units(
        np.unique(np.column_stack([strata, *known]), axis=0, return_inverse=True)[1],
        [t for t in traits if t is not strata and len(np.unique(t)) > 1],
        _given(corpus, members, splits),
    )
    # A child who has only answers cannot be tested, and always trains, unless a column gives it a place.
    placed = splits.method == "given" or bool(by)
    taking_part = np.flatnonzero(np.any(known, axis=0) | placed)
    units = units.take(taking_part)

    def of_all(roles: np.ndarray) -> np.ndarray:
        everyone = np.full(len(members), TRAIN)
        everyone[taking_part] = roles
        return everyone

    runs = [run._replace(roles=of_all(run.roles)) for run in make_runs(units, splits, study.seed)]
    dealt = Dealt(splits, unit_of, runs, of_all(final_roles(units, splits, study.seed)), list(balanced))
    problems = Problems()
    for task in fitted:
        with problems.collect(f"task '{task.name}': "):
            _require_enough(task, dealt, splits)
    problems.raise_any()
    return dealt


def _trait(values: list[list[Any]]) -> np.ndarray:
    """Per unit: the mean of its numbers, or the code of its first text."""
    known = [[value for value in own if value is not None] for own in values]
    if all(isinstance(value, float) for own in known for value in own):
        return np.array([sum(own) / len(own) if own else np.inf for own in known])
    return np.unique([str(own[0]) if own else "" for own in known], return_inverse=True)[1]


def _given(corpus: Inventory, members: list[list[Entry]], splits: Splits) -> np.ndarray | None:
    if splits.method not in ("given", "leave_one_out"):
        return None
    if splits.method == "leave_one_out" and splits.by == "participant":
        return np.arange(len(members))
    column, problems, values = "split" if splits.method == "given" else splits.by, Problems(), []
    for unit in members:
        rows = {(e.row.split if column == "split" else e.row.values[column]): e.row for e in unit}
        values.append(next(iter(rows)))
        if None in rows:
            problems.append(
                f"{corpus.where(rows[None])}: `{column}` is empty, and the splits go by it. Fill it in."
            )
        elif len(rows) > 1:
            (one, first), (other, second), *_ = rows.items()
            problems.append(
                f"{corpus.where(first)}: `{column}` is '{one}', but '{other}' in row {second.line}, of the "
                "same child or family, who would be both trained on and tested. Make them equal, or "
                "exclude one of the rows."
            )
    problems.raise_any()
    if column == "split":
        return np.array([ROLES.index(str(value)) for value in values])
    if len(set(values)) < 2:
        raise UserError(
            f"`{column}` has the one value '{values[0]}', so none can be left out. Choose another method."
        )
    return np.unique([str(value) for value in values], return_inverse=True)[1]


def _require_enough(task: TaskPlan, dealt: Dealt, splits: Splits) -> None:
    names = task.target.classes
    holders: dict[str, set[int]] = {f"the class '{name}'": set() for name in names} or {"the task": set()}
    keys = list(holders)
    for recording, labels in task.own.labels.items():
        for label in labels if recording not in task.own.unscored else ():
            holders[keys[int(label) if names else 0]].add(dealt.unit_of[recording])
    word = "children" if splits.group is None else "families"
    everyone = sorted(set().union(*holders.values()))
    least = (
        max(splits.count, 3)
        if splits.method == "kfold"
        else 4 - bool(names) - (splits.method in ("external", "given"))
    )
    for name, units in holders.items():
        fewer = {"kfold": "lower `splits.count`", "given": "change the `split` column"}.get(
            splits.method, "choose another split method"
        )
        remedy = f"Add {word}, {'merge or drop classes with `classes`, ' if names else ''}or {fewer}."
        if len(units) < least:
            raise UserError(
                f"{name} has {len(units)} of the {least} {word} that a {splits.method} split needs here. "
                f"{remedy}"
            )
        for run in dealt.runs:
            own, all_roles = Counter(run.roles[sorted(units)].tolist()), set(run.roles[everyone].tolist())
            lacks = {
                "to train on": not own[TRAIN] or own[TRAIN] + own[VALIDATION] < 2,
                "to test": (not own[TEST] and splits.method in ("holdout", "nested"))
                or (splits.method == "given" and TEST not in all_roles and len(task.members) == 1),
            }
            for purpose in (purpose for purpose, lacking in lacks.items() if lacking):
                raise UserError(
                    f"{name} has {len(units)} {word}, which leaves too few {purpose} in split {run.split}. "
                    f"{remedy}"
                )
