"""One task's predictions from all its models, with their statistics and paired comparisons."""

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations
from pathlib import Path
from typing import Any

import polars as pl

from vocalmark.evaluation.statistics import Method, Row, all_statistics, describe, differences
from vocalmark.evaluation.subsets import Grouping, groupings
from vocalmark.files import atomic, read_json
from vocalmark.stages.fitted import Fitted
from vocalmark.tables.export import write_parquet

TEXT, NUMBER, COUNT = pl.String(), pl.Float64(), pl.Int64()
STATISTICS = {
    **dict.fromkeys(("task", "model", "corpus", "subset", "unit", "statistic"), TEXT),
    **dict.fromkeys(("value", "low", "high", "p"), NUMBER),
    **dict.fromkeys(("n_participants", "n_recordings", "n_runs"), COUNT),
    "sd": NUMBER,
    "note": TEXT,
}
COMPARISONS = {
    **dict.fromkeys(("task", "model", "against", "corpus", "unit", "statistic"), TEXT),
    **dict.fromkeys(("value", "low", "high"), NUMBER),
    "n_participants": COUNT,
}
CROSS_VALIDATED = ("kfold", "nested", "leave_one_out")


def run(spec: dict[str, Any], predictions: Path, scores: Path) -> None:
    designs = [read_json(Path(path)) for path in spec["designs"]]
    fitted = {
        model: reduce(operator.add, map(Fitted.read, designs, spec["fits"][model]))
        for model in spec["models"]
    }
    write_parquet(pl.concat(each.public(model) for model, each in fitted.items()), predictions)
    with atomic(scores) as folder:
        rows = (row | {"model": model} for model, each in fitted.items() for row in _statistics(spec, each))
        write_rows(rows, STATISTICS, spec["task"], folder / "statistics.parquet")
        write_rows(_comparisons(spec, fitted), COMPARISONS, spec["task"], folder / "comparisons.parquet")


def write_rows(rows: Iterable[Row], schema: Mapping[str, pl.DataType], task: str, path: Path) -> None:
    write_parquet(pl.DataFrame([row | {"task": task} for row in rows], schema=schema), path)


def method_of(spec: Mapping[str, Any], fitted: Fitted, corpora: Sequence[str]) -> Method:
    reused = corpora[0] == fitted.own and fitted.design["method"] in CROSS_VALIDATED
    return Method(reused, spec["permutations"], fitted.design["seed"])


def subgroups_of(spec: Mapping[str, Any], recordings: pl.DataFrame) -> list[Grouping]:
    cells = [spec["values"][corpus][name] for corpus, name in recordings.select("corpus", "recording").rows()]
    values = {column: [row[number] for row in cells] for number, column in enumerate(spec["columns"])}
    return list(groupings(spec["subgroups"], values, recordings["child"].to_numpy()))


def _statistics(spec: Mapping[str, Any], fitted: Fitted) -> Iterator[Row]:
    for name, corpora in fitted.test_sets().items():
        groups, method = subgroups_of(spec, fitted.recordings(corpora)), method_of(spec, fitted, corpora)
        yield from (
            row | {"corpus": name}
            for row in all_statistics(fitted.predictions(corpora), groups, method, spec["unit"])
        )
    if len(validation := fitted.predictions([fitted.own], "validation")):
        place = {
            "corpus": fitted.own,
            "subset": "validation",
            "unit": spec["unit"],
            "note": "These rows chose the model, so they flatter it.",
        }
        yield from (
            row | place
            for row in describe(validation.per(spec["unit"]), Method(True, 0, fitted.design["seed"]))
        )


def _comparisons(spec: Mapping[str, Any], fitted: Mapping[str, Fitted]) -> Iterator[Row]:
    for (model, first), (against, second) in combinations(fitted.items(), 2):
        for name, corpora in first.test_sets().items():
            if name in second.test_sets():
                sides = [side.predictions(corpora).per(spec["unit"]) for side in (first, second)]
                place = {"model": model, "against": against, "corpus": name, "unit": spec["unit"]}
                yield from (row | place for row in differences(sides[0], sides[1], first.design["seed"]))
