"""The outline's corpora, studies and tasks, each with its result tables. An absent table reads as empty."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import polars as pl

from vocalmark import layout
from vocalmark.corpus.recording import CHECK
from vocalmark.models.catalogue import TASK_TYPES
from vocalmark.models.spec import TaskType
from vocalmark.report import wording
from vocalmark.report.outline import CorpusOutline, Outline, StudyOutline, TaskOutline

Row = dict[str, Any]
Places = Mapping[Path, Path]  # where to read each published file
# Among the models, which otherwise keep their order. `majority` is a baseline.
PLACES = {"auto": -1, "majority": 1}
RUN = ["repeat", "split", "fold"]


def _read(places: Places, pattern: str, **names: str) -> pl.DataFrame:
    path = places.get(Path(pattern.format(**names)))
    return pl.read_parquet(path, glob=False).fill_nan(None) if path else pl.DataFrame()


def where(table: pl.DataFrame, **values: Any) -> pl.DataFrame:
    return table if table.is_empty() else table.filter(**values)


@dataclass(frozen=True)
class Corpus:
    outline: CorpusOutline
    places: Places

    @property
    def name(self) -> str:
        return self.outline["name"]

    @property
    def only_children(self) -> bool:
        """False where some participants have only clips of an adult or of noise."""
        return self.outline["children"] == self.outline["participants"]

    @cached_property
    def recordings(self) -> pl.DataFrame:
        return _read(self.places, layout.RECORDINGS, corpus=self.name)

    @cached_property
    def measures(self) -> pl.DataFrame:
        return _read(self.places, layout.MEASURES, corpus=self.name)

    def segments(self) -> pl.LazyFrame:
        return pl.scan_parquet(self.places[Path(layout.SEGMENTS.format(corpus=self.name))], glob=False)

    @cached_property
    def to_check(self) -> set[str]:
        return set(self.measures.filter(status=CHECK)["recording"])


@dataclass(frozen=True)
class Study:
    outline: StudyOutline
    corpora: Mapping[str, Corpus]
    places: Places

    @property
    def name(self) -> str:
        return self.outline["name"]

    @cached_property
    def tasks(self) -> list["Task"]:
        return [Task(self, task) for task in self.outline["tasks"]]

    @cached_property
    def statistics(self) -> pl.DataFrame:
        return _read(self.places, layout.STATISTICS, study=self.name)

    @cached_property
    def audit(self) -> pl.DataFrame:
        return _read(self.places, layout.AUDIT, study=self.name)

    def analysis(self, name: str) -> pl.DataFrame:
        return _read(self.places, layout.ANALYSIS, study=self.name, analysis=name)

    @property
    def labels(self) -> dict[str, str]:
        return {task.name: task.label for task in self.tasks}


@dataclass(frozen=True)
class Task:
    study: Study
    outline: TaskOutline

    @property
    def name(self) -> str:
        return self.outline["name"]

    @property
    def type(self) -> TaskType:
        return TASK_TYPES[self.outline["type"]]

    @property
    def unit(self) -> str:
        return self.outline["unit"]

    @property
    def classes(self) -> list[str]:
        return self.outline["classes"]

    @property
    def label(self) -> str:
        """What is predicted, in words that no other task of the study shares."""
        labels = [wording.column(task["target"]) for task in self.study.outline["tasks"]]
        own = wording.column(self.outline["target"])
        return own if labels.count(own) == 1 else f"{own} ({self.name})"

    @property
    def only_children(self) -> bool:
        corpora = (
            self.study.corpora[each["name"]] for each in self.outline["corpora"] if each["use"] != "noise"
        )
        return "adult" not in self.outline["selection"].speakers or all(
            each.only_children for each in corpora
        )

    @property
    def headline(self) -> str:
        return self.type.statistics[0]

    @property
    def models(self) -> list[str]:
        """The first is the one that is headlined. No test score has a say in that."""
        return sorted(
            (model["name"] for model in self.outline["models"]), key=lambda name: PLACES.get(name, 0)
        )

    @cached_property
    def statistics(self) -> pl.DataFrame:
        return self.study.statistics.filter(task=self.name)

    @cached_property
    def test_sets(self) -> list[str]:
        """The headlined model's first, and of those the study's own. `home+street` has noise clips added."""
        order = [corpus["name"] for corpus in self.outline["corpora"]]
        names = self.statistics.filter(subset="all")["corpus"].unique().to_list()
        names = sorted(names, key=lambda name: (order.index(name.partition("+")[0]), name))
        return sorted(names, key=lambda name: not self.result(self.models[0], name))

    def place(self, model: str, corpus: str) -> str:
        """The model, and its test set where that does not go without saying."""
        return model if self.test_sets == [self.study.outline["corpus"]] else f"{model} on {corpus}"

    def in_order(self, table: pl.DataFrame) -> pl.DataFrame:
        """By model and test set, with the headlined ones first."""
        orders = {"model": self.models, "corpus": self.test_sets}
        ranks = [
            pl.col(key).replace_strict(names, range(len(names)), default=-1) for key, names in orders.items()
        ]
        return table.sort(ranks, maintain_order=True)

    def result(self, model: str, corpus: str, statistic: str = "", subset: str = "all") -> Row | None:
        rows = self.statistics.filter(
            model=model, corpus=corpus, subset=subset, unit=self.unit, statistic=statistic or self.headline
        )
        return rows.row(0, named=True) if len(rows) else None

    @cached_property
    def audit(self) -> pl.DataFrame:
        return where(self.study.audit, task=self.name)

    def scores(self, name: str) -> pl.DataFrame:
        return _read(
            self.study.places, f"{layout.SCORES}/{name}.parquet", study=self.study.name, task=self.name
        )

    def predictions(self, model: str, unit: str) -> pl.LazyFrame:
        """One row per run and unit."""
        table = layout.PREDICTIONS if unit == "example" else f"{layout.SCORES}/recordings.parquet"
        path = self.study.places[Path(table.format(study=self.study.name, task=self.name))]
        return pl.scan_parquet(path, glob=False).filter(model=model)

    @cached_property
    def estimates(self) -> pl.DataFrame:
        """The headlined model's estimate for each tested recording, averaged over the runs that tested it."""
        rows = self.predictions(self.models[0], "recording").group_by("corpus", "recording", "participant")
        if not self.classes:
            return rows.agg(pl.col("truth").first(), pl.col("predicted").mean()).collect()
        return rows.agg(pl.col("truth").first(), pl.col("predicted").mode().min()).collect()


@dataclass(frozen=True)
class Results:
    corpora: dict[str, Corpus]
    studies: list[Study]

    @classmethod
    def of(cls, outline: Outline, places: Places) -> Self:
        corpora = {corpus["name"]: Corpus(corpus, places) for corpus in outline["corpora"]}
        return cls(corpora, [Study(study, corpora, places) for study in outline["studies"]])
