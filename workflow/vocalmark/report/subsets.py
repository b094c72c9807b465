"""The statistics table's subsets, read back into subgroups that a page can name."""

import re

import polars as pl

from vocalmark.evaluation.subsets import WITHOUT_CHECK
from vocalmark.report import wording
from vocalmark.report.results import Task

EVERYONE = "All"
GAP = "_difference"
AGE_HALVES = {"low": "younger half", "high": "older half"}


def subgroups(task: Task) -> pl.DataFrame:
    """The task's rows for single subgroups, in order, with `grouping` and `subgroup` in words.

    A subgroup of one child is left out: its level may be the child's name, and its result is the child's own.
    """
    rows = task.statistics.filter(~pl.col("statistic").str.ends_with(GAP), pl.col("n_participants") > 1)
    return _named(task, rows, gaps=False)


def gaps(task: Task) -> pl.DataFrame:
    """The same for the rows that compare two subgroups."""
    return _named(task, task.statistics.filter(pl.col("statistic").str.ends_with(GAP)), gaps=True)


def hidden(task: Task) -> set[str]:
    """The subsets that hold one child."""
    alone = task.statistics.filter(
        ~pl.col("subset").is_in(["all", "validation", WITHOUT_CHECK]), n_participants=1
    )
    return set(alone["subset"])


def _named(task: Task, rows: pl.DataFrame, gaps: bool) -> pl.DataFrame:
    groupings, named, unseen = task.study.outline["subgroups"], [], hidden(task)
    for subset in rows["subset"].unique(maintain_order=True):
        for columns in sorted(groupings, key=len, reverse=True):
            parts = [f"{re.escape(column)}=(.*)" for column in columns]
            if found := re.fullmatch(" & ".join(parts) + gaps * f" vs {parts[-1]}", subset, re.DOTALL):
                levels = found.groups()
                words = [_words(column, level) for column, level in zip(columns, levels, strict=False)]
                name = wording.capitalised(", ".join(words))
                if gaps:
                    name += f" minus {_words(columns[-1], levels[-1])}"
                    within = [f"{c}={level}" for c, level in zip(columns[:-1], levels, strict=False)]
                    if unseen & {" & ".join([*within, f"{columns[-1]}={level}"]) for level in levels[-2:]}:
                        break
                named.append((subset, " and ".join(columns), name, groupings.index(columns)))
                break
    schema = {"subset": pl.String, "grouping": pl.String, "subgroup": pl.String, "order": pl.Int64}
    names = pl.DataFrame(named, schema=schema, orient="row").sort("order", maintain_order=True)
    return names.drop("order").join(rows, "subset", maintain_order="left_right")


def _words(column: str, level: str) -> str:
    if column in ("age_months", "age_years"):
        return AGE_HALVES.get(level, f"age {level} {column.removeprefix('age_')}")
    return f"{column.replace('_', ' ')} {level}"
