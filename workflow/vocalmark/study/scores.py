"""One task's predictions from all its models, with their statistics and paired comparisons."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl

from vocalmark.corpus.segment_tables import to_check
from vocalmark.evaluation import usefulness
from vocalmark.evaluation.statistics import UNITS, Method, Row, all_statistics, describe, differences
from vocalmark.evaluation.subsets import WITHOUT_CHECK, Grouping
from vocalmark.evaluation.tables import CALIBRATION, COMPARISONS, COUNTS, STATISTICS, write_rows
from vocalmark.study.counting import counts
from vocalmark.study.design import Evaluation
from vocalmark.study.held_out import HeldOut
from vocalmark.tables.export import write_parquet


def write_scores(evaluation: Evaluation, folder: Path) -> None:
    held_out, task, scores = HeldOut.of(evaluation.fits), evaluation.task, folder / "scores"
    write_parquet(
        pl.concat(each.public(model) for model, each in held_out.items()), folder / "predictions.parquet"
    )
    if evaluation.unit == "recording":
        pooled = pl.concat(each.public(model, per_recording=True) for model, each in held_out.items())
        write_parquet(pooled.drop("start", "end"), scores / "recordings.parquet")
    for rows, schema, name in (
        (_statistics, STATISTICS, "statistics"),
        (_calibration, CALIBRATION, "calibration"),
    ):
        found = (row | {"model": model} for model, each in held_out.items() for row in rows(evaluation, each))
        write_rows(found, schema, task, scores / f"{name}.parquet")
    write_rows(_comparisons(evaluation, held_out), COMPARISONS, task, scores / "comparisons.parquet")
    write_rows(counts(evaluation.fits.designs[0], held_out), COUNTS, task, scores / "counts.parquet")


def _statistics(evaluation: Evaluation, held_out: HeldOut) -> Iterator[Row]:
    unit, seed = evaluation.unit, held_out.design.seed
    for name, corpora in held_out.test_sets().items():
        method = Method(evaluation.permutations, seed)
        predictions = held_out.predictions(corpora)
        groups = held_out.subgroups(evaluation, corpora)
        if (
            unit == "recording"
            and not (sound := _without_check(held_out, corpora))[predictions.recording].all()
        ):
            groups.append(Grouping("", "status", {WITHOUT_CHECK: sound}))
        rows = list(all_statistics(predictions, groups, method, unit))
        pooled = predictions.per(unit)
        extra = [
            *(
                usefulness.of_classes(pooled, evaluation.prevalence, seed)
                if held_out.target.classes
                else usefulness.of_scores(pooled, seed)
            )
        ]
        if unit == "recording":
            extra += usefulness.over_visits(pooled, method)
        yield from ({"corpus": name, "subset": "all", "unit": unit} | row for row in rows + extra)
    if len(validation := held_out.predictions([held_out.own], "validation")):
        place = {
            "corpus": held_out.own,
            "subset": "validation",
            "note": "These rows chose the model, so they flatter it.",
        }
        for each in UNITS:
            yield from (
                row | place | {"unit": each} for row in describe(validation.per(each), Method(0, seed))
            )


def _without_check(held_out: HeldOut, corpora: Sequence[str]) -> np.ndarray:
    """A mask of the corpora's recordings."""
    doubted = {share.corpus: to_check(share.segments) for share in held_out.design.shares}
    rows = held_out.recordings(corpora)["corpus", "recording"].rows()
    return np.array([name not in doubted[corpus] for corpus, name in rows])


def _calibration(evaluation: Evaluation, held_out: HeldOut) -> Iterator[Row]:
    for name, corpora in held_out.test_sets().items() if held_out.target.classes else ():
        yield from (
            row | {"corpus": name}
            for row in usefulness.calibration(held_out.predictions(corpora).per(evaluation.unit))
        )


def _comparisons(evaluation: Evaluation, held_out: Mapping[str, HeldOut]) -> Iterator[Row]:
    for (model, first), (against, second) in combinations(held_out.items(), 2):
        for name, corpora in first.test_sets().items():
            if name in second.test_sets():
                sides = [side.predictions(corpora).per(evaluation.unit) for side in (first, second)]
                place = {"model": model, "against": against, "corpus": name, "unit": evaluation.unit}
                yield from (row | place for row in differences(sides[0], sides[1], first.design.seed))
