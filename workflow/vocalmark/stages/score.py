"""One task's predictions from all its models, with their statistics, paired comparisons and audit."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

import polars as pl

from vocalmark.evaluation import usefulness
from vocalmark.evaluation.statistics import UNITS, Method, Row, all_statistics, describe, differences
from vocalmark.files import atomic, read_json
from vocalmark.stages import score_tables as tables
from vocalmark.stages.auditing import write_audit
from vocalmark.stages.counting import counts
from vocalmark.stages.fitted import Fitted
from vocalmark.tables.export import write_parquet


def run(spec: dict[str, Any], predictions: Path, scores: Path) -> None:
    designs = [read_json(Path(path)) for path in spec["designs"]]
    fitted = {model: Fitted.sum(designs, spec["fits"][model]) for model in spec["models"]}
    write_parquet(pl.concat(each.public(model) for model, each in fitted.items()), predictions)
    with atomic(scores) as folder:
        for rows, schema, name in (
            (_statistics, tables.STATISTICS, "statistics"),
            (_calibration, tables.CALIBRATION, "calibration"),
        ):
            found = (row | {"model": model} for model, each in fitted.items() for row in rows(spec, each))
            tables.write_rows(found, schema, spec["task"], folder / f"{name}.parquet")
        tables.write_rows(
            _comparisons(spec, fitted), tables.COMPARISONS, spec["task"], folder / "comparisons.parquet"
        )
        tables.write_rows(counts(designs[0], fitted), tables.COUNTS, spec["task"], folder / "counts.parquet")
        write_audit(spec, fitted, folder)


def _statistics(spec: Mapping[str, Any], fitted: Fitted) -> Iterator[Row]:
    unit, seed = spec["unit"], fitted.design["seed"]
    for name, corpora in fitted.test_sets().items():
        recordings, method = fitted.recordings(corpora), Method(spec["permutations"], seed)
        predictions = fitted.predictions(corpora)
        rows = list(all_statistics(predictions, tables.subgroups_of(spec, recordings), method, unit))
        pooled = predictions.per(unit)
        extra = [
            *(
                usefulness.of_classes(pooled, spec["prevalence"], seed)
                if fitted.target.classes
                else usefulness.of_scores(pooled, seed)
            )
        ]
        if unit == "recording":
            extra += usefulness.over_visits(pooled, method)
        yield from ({"corpus": name, "subset": "all", "unit": unit} | row for row in rows + extra)
    if len(validation := fitted.predictions([fitted.own], "validation")):
        place = {
            "corpus": fitted.own,
            "subset": "validation",
            "note": "These rows chose the model, so they flatter it.",
        }
        for each in UNITS:
            yield from (
                row | place | {"unit": each} for row in describe(validation.per(each), Method(0, seed))
            )


def _calibration(spec: Mapping[str, Any], fitted: Fitted) -> Iterator[Row]:
    for name, corpora in fitted.test_sets().items() if fitted.target.classes else ():
        yield from (
            row | {"corpus": name}
            for row in usefulness.calibration(fitted.predictions(corpora).per(spec["unit"]))
        )


def _comparisons(spec: Mapping[str, Any], fitted: Mapping[str, Fitted]) -> Iterator[Row]:
    for (model, first), (against, second) in combinations(fitted.items(), 2):
        for name, corpora in first.test_sets().items():
            if name in second.test_sets():
                sides = [side.predictions(corpora).per(spec["unit"]) for side in (first, second)]
                place = {"model": model, "against": against, "corpus": name, "unit": spec["unit"]}
                yield from (row | place for row in differences(sides[0], sides[1], first.design["seed"]))
