"""The opening: one line for each task, with the audit's verdict."""

from collections.abc import Iterator

import polars as pl

from vocalmark.evaluation.subsets import WITHOUT_CHECK
from vocalmark.report import wording
from vocalmark.report.blocks import Block, Cell, Line, Section, Table, Text
from vocalmark.report.results import Results, Row, Task
from vocalmark.report.sections import doubt
from vocalmark.report.sections.audit import verdict

SCHEMA = {
    **dict.fromkeys(("study", "task", "model", "corpus", "unit", "statistic"), pl.String()),
    **dict.fromkeys(("value", "low", "high", "p"), pl.Float64()),
    "n_participants": pl.Int64(),
    **dict.fromkeys(("audit", "verdict", "synthetic"), pl.String()),
}
BESIDE = ("value", "low", "high", "n_participants")  # also given without the recordings to check


def scope(results: Results) -> str:
    recordings = sum(corpus.outline["recordings"] for corpus in results.corpora.values())
    return (
        f"{wording.counted(len(results.studies), 'study', 'studies')} on "
        f"{wording.counted(recordings, 'recording')} in "
        f"{wording.counted(len(results.corpora), 'corpus', 'corpora')}."
    )


def section(results: Results) -> Section:
    tasks = [task for study in results.studies for task in study.tasks]
    opening = (
        _table(tasks)
        if tasks
        else Text("This project has no studies, so the report describes its recordings.")
    )
    return Section(
        "summary", "Summary", [*_synthetic(results), *doubt.notice(results), opening, *_quick(results)]
    )


def lines(results: Results) -> Iterator[str]:
    """The headline results and their verdicts, as a run prints them at its end."""
    for task in (task for study in results.studies for task in study.tasks):
        first = task.result(task.models[0], task.test_sets[0]) if task.test_sets else None
        found, note = "no result", ", synthetic data" * task.study.outline["synthetic"]
        if first:
            cell, children = (
                _result(task, first),
                wording.children(first["n_participants"], task.only_children),
            )
            found = f"{cell.text} in {children} ({cell.small[0]})"
        yield f"{task.study.name} / {task.name}{note}: {found}\n"
        if others := doubt.without(task):
            yield f"  {others.sentence}\n"
        yield f"  {verdict(task).text}\n"


def _synthetic(results: Results) -> Iterator[Block]:
    if names := [name for name, corpus in results.corpora.items() if corpus.outline["synthetic"]]:
        yield Text(
            f"The recordings in {wording.listed(names)} are synthetic. Results on them show "
            "that the pipeline works, and say nothing about real children.",
            "notice",
        )


def _quick(results: Results) -> Iterator[Block]:
    if quick := [study for study in results.studies if study.outline["budget"] == "quick"]:
        shrunk = [study.name for study in quick if study.outline["shrunk"]]
        effect = (
            f"In {wording.listed(shrunk)} it shrinks the published epochs, searches, ensembles or repeats, "
            "so those results are no replication."
            if shrunk
            else "It changes none of the models that ran."
        )
        names = wording.listed(study.name for study in quick)
        yield Text(f"The quick budget was used for {names}. {effect}", "notice")


def _table(tasks: list[Task]) -> Table:
    rows, data = [], []
    for task in tasks:
        synthetic, judged = task.study.outline["synthetic"], verdict(task)
        first = task.result(task.models[0], task.test_sets[0]) if task.test_sets else None
        what = Cell(task.label, [f"{task.study.name} / {task.name}" + ", synthetic data" * synthetic])
        row: Line = [what, "No result", wording.MISSING, judged]
        others = doubt.without(task)
        if first:
            cell = _result(task, first)
            row[1:3] = (
                Cell(cell.text, [*cell.small, others.sentence]) if others else cell,
                Cell(f"{first['n_participants']:,}", [] if task.only_children else ["with adults"]),
            )
        rows.append(row)
        place = {"study": task.study.name, "task": task.name, "synthetic": "yes" if synthetic else "no"}
        if others and others.row:
            place |= {f"{key}_{WITHOUT_CHECK}": others.row[key] for key in BESIDE}
        data.append((first or {}) | place | {"audit": judged.kind, "verdict": judged.text})
    return Table(
        "verdicts",
        "Results in children whom the model was not trained on, with 95% intervals.",
        ["Task", "Result", "Children", "Audit"],
        rows,
        pl.DataFrame(data, schema=SCHEMA | {f"{key}_{WITHOUT_CHECK}": SCHEMA[key] for key in BESIDE}),
        words=4,
        note="The result and the audit are those of the model named first: auto where it ran, else the "
        "first in the study's list that is no baseline. It is never chosen by its test score. The audit "
        "corrects p for the number of models; the p beside a result is not corrected. "
        + wording.glossary(dict.fromkeys(task.headline for task in tasks)),
    )


def _result(task: Task, first: Row) -> Cell:
    lead, corpus = first["model"], first["corpus"]
    about = [task.place(lead, corpus)]
    about += [f"chance is {1 / len(task.classes):.2f}"] if task.classes else []
    models = [(model, task.result(model, corpus)) for model in task.models[1:]]
    elsewhere = [(task.place(lead, name), task.result(lead, name)) for name in task.test_sets[1:]]
    return Cell(
        wording.result(task.headline, first["value"], first) if first["value"] is not None else "Undefined",
        [
            ", ".join(filter(None, [*about, wording.p_value(first["p"], True)])),
            "; ".join(f"{name} {wording.number(row['value'])}" for name, row in models + elsewhere if row),
        ],
    )
