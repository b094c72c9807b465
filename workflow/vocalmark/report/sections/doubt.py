"""The recordings whose segments may be badly wrong, and each headline result without them."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from vocalmark.evaluation.resampling import FEWEST_CHILDREN
from vocalmark.evaluation.subsets import WITHOUT_CHECK
from vocalmark.report import wording
from vocalmark.report.blocks import Block, Table, Text
from vocalmark.report.results import Results, Row, Task
from vocalmark.report.sections.tables import results_without_check


class Without(NamedTuple):
    """A headline result without the recordings to check."""

    dropped: int  # tested recordings
    text: str
    row: Row | None  # of the statistics, unless too few are left

    @property
    def sentence(self) -> str:
        return f"Without the {wording.counted(self.dropped, 'recording')} to check: {self.text}."


def notice(results: Results) -> Iterator[Block]:
    shares = [
        f"{len(corpus.to_check):,} of {wording.counted(corpus.outline['recordings'], 'recording')} in {name}"
        for name, corpus in results.corpora.items()
        if corpus.to_check
    ]
    if shares:
        yield Text(
            f"The automatic segments of {wording.listed(shares)} may be badly wrong, and a person should "
            "check them. They count in every result that does not say otherwise. The lab's own page, "
            "lab.html, names them.",
            "notice",
        )


def without(task: Task) -> Without | None:
    """None if the headline holds no such recording. A task on examples uses a person's labels alone."""
    if task.unit != "recording" or task.type.timed or not task.test_sets:
        return None
    corpus = task.test_sets[0]
    tested = task.estimates.filter(corpus=corpus)
    left = tested.filter(~pl.col("recording").is_in(task.study.corpora[corpus].to_check))
    if not (dropped := len(tested) - len(left)):
        return None
    row, children = task.result(task.models[0], corpus, subset=WITHOUT_CHECK), left["participant"].n_unique()
    count = wording.children(children, task.only_children)
    if task.classes and children >= FEWEST_CHILDREN and (lost := set(tested["truth"]) - set(left["truth"])):
        return Without(dropped, f"no result, as nobody of {wording.listed(sorted(lost))} is left", None)
    if not row or row["value"] is None or row["low"] is None:
        return Without(dropped, f"too few are left for a result ({count})", None)
    return Without(dropped, f"{wording.result(task.headline, row['value'], row)} in {count}", row)


def blocks(task: Task) -> Iterator[Text | Table]:
    if found := without(task):
        yield results_without_check(task) if found.row else Text(found.sentence, "notice")
