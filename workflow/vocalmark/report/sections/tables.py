"""A task's tables: its results, and folded beneath them the details."""

from collections.abc import Iterator, Sequence

import polars as pl

from vocalmark.evaluation.subsets import WITHOUT_CHECK
from vocalmark.report import subsets, wording
from vocalmark.report.blocks import Cell, Line, Table, plain_table
from vocalmark.report.results import Row, Task

MOST_RECALLS = 6  # classes that get a column each
ALIASES = ("balanced_accuracy", "recall")  # of uar and sensitivity
UNITS = {"example": "example", "recording": "recording", "participant": "child"}
HEADINGS = {"model": "Model", "against": "Minus", "corpus": "Test set", "unit": "Per", "subgroup": "Subgroup"}


def results(task: Task) -> Table:
    rows = task.statistics.filter(subset="all", unit=task.unit)
    caption = f"Results per {UNITS[task.unit]}, in children whom the model was not trained on."
    adapted = wording.listed(model["name"] for model in task.outline["models"] if model["adapts"])
    note = f"{adapted} did learn from a few examples of the tested corpus, which were not scored." * bool(
        adapted
    )
    if any("+" in name for name in task.test_sets):
        note += " A test set with + has noise clips added, and counts each of their sources as a child."
    return _wide(
        task, "results", caption, rows, ["model", "corpus"], task.type.statistics, note, folded=False
    )


def results_without_check(task: Task) -> Table:
    rows = task.statistics.filter(pl.col("low").is_not_null(), subset=WITHOUT_CHECK, unit=task.unit)
    caption = "The same results without the recordings whose segments should be checked."
    note = "These are the other recordings' predictions, from the same models: no model was fitted again."
    return _wide(task, "without-check", caption, rows, ["model", "corpus"], task.type.statistics, note, False)


def details(task: Task) -> Iterator[Table]:
    everyone, main, brief = task.statistics.filter(subset="all"), task.type.statistics, task.type.brief
    if 2 < len(task.classes) <= MOST_RECALLS:  # each class's sensitivity
        brief = (*brief, *(f"recall_{name}" for name in task.classes))
    per, place = f"per {UNITS[task.unit]}", ["model", "corpus"]
    if len(counted := task.scores("counts")):
        cells = [
            [row["what"], row["corpus"], row["model"] or "all", f"{row['count']:,}"]
            for row in counted.to_dicts()
        ]
        yield plain_table(
            "counts",
            "What became of the examples.",
            ["What", "Corpus", "Model", "Count"],
            cells,
            3,
            folded=True,
        )
    if task.classes and task.unit == "recording":
        yield _classes(task)
    if len(further := everyone.filter(~pl.col("statistic").is_in([*main, *ALIASES]))):
        yield _further(task, further)
    # With one prediction per recording, its examples are the recordings over again.
    same = [task.unit, *(["example"] if task.outline["selection"].predict == "recording" else [])]
    if len(rows := everyone.filter(~pl.col("unit").is_in(same))):
        note = (
            "A unit with one label gets its mean prediction; one with several is scored alone, and the "
            "scores averaged."
        )
        yield _wide(task, "units", "Results at other units.", rows, [*place, "unit"], main, note)
    if len(rows := task.statistics.filter(subset="validation")):
        yield _wide(task, "validation", "Results in the validation children.", rows, ["model", "unit"], main)
    if len(rows := task.scores("comparisons")):
        note = (
            "Both models are resampled by the same children. An interval that holds zero does not tell "
            "them apart."
        )
        keys = ["model", "against", "corpus"]
        yield _wide(
            task, "comparisons", f"Paired differences between models, {per}.", rows, keys, brief, note
        )
    units = {task.unit, "recording"}
    if len(rows := subsets.subgroups(task).filter(pl.col("unit").is_in(units))):
        note = "A numeric column is split at the median of the children's means."
        if hidden := len(subsets.hidden(task)):
            note += f" Not shown, for holding one child: {wording.counted(hidden, 'subgroup')}."
        keys = [*place, *(["unit"] if len(units) > 1 else []), "subgroup"]
        caption = f"Results by subgroup{'' if len(units) > 1 else ', ' + per}."
        yield _wide(task, "subgroups", caption, rows, keys, brief, note)
    if len(rows := subsets.gaps(task)):
        note = (
            "The tests are two-sided and not corrected for their number. Subgroups that share children "
            "have none."
        )
        names = [name + subsets.GAP for name in brief]
        yield _wide(
            task, "gaps", f"Differences between subgroups, {per}.", rows, [*place, "subgroup"], names, note
        )


def _wide(
    task: Task,
    name: str,
    caption: str,
    data: pl.DataFrame,
    keys: Sequence[str],
    statistics: Sequence[str],
    note: str = "",
    folded: bool = True,
) -> Table:
    """A row for each combination of `keys`, and a column for each of `statistics` that `data` has."""
    data = data.filter(pl.col("statistic").is_in(statistics))
    data = task.in_order(data.sort(pl.col("unit").cast(pl.Enum(list(UNITS))), maintain_order=True))
    keys = [key for key in keys if key != "corpus" or task.test_sets != [task.study.outline["corpus"]]]
    present = set(data["statistic"])
    statistics = [each for each in statistics if each in present]
    spread = task.study.outline["splits"].method == "nested" and "sd" in data and data["sd"].count() > 0
    found: dict[tuple[str, ...], dict[str, Row]] = {}
    for row in data.iter_rows(named=True):
        place = tuple(UNITS[row[key]] if key == "unit" else row[key] for key in keys)
        found.setdefault(place, {})[row["statistic"]] = row
    rows: list[Line] = [
        [
            *place,
            f"{max(row['n_participants'] or 0 for row in own.values()):,}",
            *(_cell(own.get(each), spread) for each in statistics),
        ]
        for place, own in found.items()
    ]
    plain = [each.removesuffix(subsets.GAP) for each in statistics]
    notes = ["Values are the mean (sd) over runs." * spread, "Under a value is its 95% interval.", note]
    notes += [*_reasons(task, data), "" if folded else wording.glossary(plain)]
    header = [
        *(HEADINGS[key] for key in keys),
        "Children" if task.only_children else "Participants",
        *map(wording.statistic, plain),
    ]
    return Table(name, caption, header, rows, data, len(keys), " ".join(filter(None, notes)), folded)


def _cell(row: Row | None, spread: bool) -> Cell:
    if row is None:
        return Cell(wording.MISSING)
    value = wording.mean_sd(row["value"], row["sd"] if spread else None)
    return Cell(value, [wording.interval(row), wording.p_value(row.get("p"), prefix=True)])


def _reasons(task: Task, data: pl.DataFrame) -> Iterator[str]:
    """The rows' notes, such as why there is no p, each once and with the models that it is about."""
    if "note" in data:
        noted = data.drop_nulls("note").group_by("note", maintain_order=True)
        for note, models in noted.agg(pl.col("model").unique(maintain_order=True)).rows():
            yield (
                note
                if len(models) == len(task.models)
                else f"{note.removesuffix('.')} ({', '.join(models)})."
            )


def _further(task: Task, rows: pl.DataFrame) -> Table:
    # Each at the task's unit, or at the one that it has.
    at_unit = pl.col("unit") == task.unit
    rows = task.in_order(rows.filter(at_unit | ~at_unit.any().over("statistic")))
    shown: list[Line] = [
        [
            row["model"],
            row["corpus"],
            Cell(wording.statistic(row["statistic"]), [row["note"] or ""]),
            UNITS[row["unit"]],
            wording.number(row["value"]),
            wording.interval(row) or wording.MISSING,
        ]
        for row in rows.iter_rows(named=True)
    ]
    caption = (
        "Recall by class, calibration and predictive values."
        if task.classes
        else "Precision and reliability."
    )
    header = ["Model", "Test set", "Statistic", "Per", "Value", "95% interval"]
    return Table("further", caption, header, shown, rows, words=4, folded=True)


def _classes(task: Task) -> Table:
    """Age and sex by class: a difference here can pass for a difference in the voice."""
    rows = []
    for (name,), tested in sorted(task.estimates.partition_by("corpus", as_dict=True).items()):
        sheet = task.study.corpora[name].recordings.select("recording", pl.col("^(age_months|sex)$"))
        for own in tested.join(sheet, "recording").sort("truth", "recording").partition_by("truth"):
            age = sex = wording.MISSING
            if "age_months" in own and own["age_months"].dtype.is_numeric():
                mean, sd = own.select(mean=pl.mean("age_months"), sd=pl.std("age_months")).row(0)
                age = wording.mean_sd(mean, sd, 1)
            if "sex" in own and own["sex"].count():
                counts = own.drop_nulls("sex").group_by("sex").agg(pl.n_unique("participant")).sort("sex")
                sex = ", ".join(f"{count:,} {wording.level(level)}" for level, count in counts.rows())
            rows.append(
                [name, own["truth"][0], f"{own['participant'].n_unique():,}", f"{len(own):,}", age, sex]
            )
    header = ["Test set", "Class", "Children", "Recordings", "Age in months, mean (sd)", "Sex"]
    return plain_table("classes", "The tested children, by class.", header, rows, words=2, folded=True)
