"""Each prosodic feature's correlation with each score, in the children who are not held out."""

from collections.abc import Iterator, Mapping
from itertools import compress, groupby

import numpy as np
import polars as pl
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from vocalmark.analyses.cohort import Cohort, Member
from vocalmark.corpus.recording import CHECK, Example
from vocalmark.corpus.sheet.values import visit_ranks
from vocalmark.evaluation.correlation import correlate
from vocalmark.evaluation.resampling import FEWEST_CHILDREN
from vocalmark.evaluation.subsets import WITHOUT_CHECK
from vocalmark.features.store import read_features
from vocalmark.report import wording
from vocalmark.report.blocks import Block, Cell, Line, Plot, Table
from vocalmark.report.figures import style
from vocalmark.report.results import Row, Study
from vocalmark.report.sections.analyses import Analysis, first_panels
from vocalmark.study.sample import mean_row

SCHEMA = {
    "task": pl.String,
    "feature": pl.String,
    "r": pl.Float64,
    "p": pl.Float64,
    "p_corrected": pl.Float64,
    "n_participants": pl.Int64,
}
SIGNIFICANT = 0.05
STRONGEST = 3  # features of a task that are also shown without the recordings to check
ROW_HEIGHT = 0.125  # inches
MOST_COLUMNS = 4


def table(cohort: Cohort) -> pl.DataFrame:
    rows = [row for row in cohort.rows if not row.held_out]
    ranks = visit_ranks([row.values.get("visit") for row in rows])
    rows = [rows[number] for number in np.argsort(ranks, kind="stable")]  # shuffles pair visits in order
    recordings = cohort.recordings(rows)
    arrays, columns = read_features(cohort.features, [Example(r, 0.0, r.duration) for r in recordings])
    means = np.array([mean_row(array) for array in arrays])
    found = _correlations(cohort, rows, means, columns)
    if all(sound := [recording.status != CHECK for recording in recordings]):
        return found
    others = _correlations(cohort, list(compress(rows, sound)), means[sound], columns, FEWEST_CHILDREN)
    return found.join(others, ["task", "feature"], "left", suffix=f"_{WITHOUT_CHECK}", maintain_order="left")


def _correlations(
    cohort: Cohort, rows: list[Member], means: np.ndarray, columns: list[str], fewest: int = 0
) -> pl.DataFrame:
    tables = [pl.DataFrame(schema=SCHEMA)]
    for task in (task for task, classes in cohort.classes.items() if len(classes) <= 2):
        own = [row for row in rows if task in row.labels]
        if (children := len({row.participant for row in own})) < fewest:
            continue
        labels, child = (
            np.array([row.labels[task] for row in own], dtype=float),
            np.array([row.unit for row in own]),
        )
        found = correlate(
            means[[task in row.labels for row in rows]],
            labels,
            child,
            cohort.permutations,
            cohort.seed,
            visit_ranks([row.values.get("visit") for row in own]),
        )
        tables.append(
            pl.DataFrame(
                {"task": task, "feature": columns, **found._asdict(), "n_participants": children},
                schema=SCHEMA,
            )
        )
    return pl.concat(tables).fill_nan(None)


def blocks(study: Study, found: pl.DataFrame) -> Iterator[Block]:
    data, more = first_panels(found, "task")
    yield Plot(
        "bars",
        "Correlation of each prosodic feature with each target.",
        draw(data, study.labels),
        data,
        f"Per recording, in up to {wording.children(max(data['n_participants']))}; none is of a test set "
        "that is held out from every fit. Colours set apart families of features; one that is missing or "
        "constant has no bar. ZCR is the zero-crossing rate. The tests are two-sided and shuffle children; "
        "the correction compares with each shuffle's largest correlation. With two classes, a positive r "
        f"means a higher value in the one that sensitivity refers to.{more}",
    )
    if f"r_{WITHOUT_CHECK}" in found:
        yield _without_check(study, found)


def _without_check(study: Study, found: pl.DataFrame) -> Table:
    strongest = found.drop_nulls("r").sort(-pl.col("r").abs(), maintain_order=True)
    data = strongest.group_by("task", maintain_order=True).head(STRONGEST).sort("task", maintain_order=True)

    def cell(row: Row, suffix: str) -> Cell:
        r, p, count = (row[name + suffix] for name in ("r", "p_corrected", "n_participants"))
        if r is None:
            return Cell("too few")
        return Cell(wording.number(r), [wording.p_value(p, True), wording.children(count)])

    rows: list[Line] = [
        [study.labels[row["task"]], _words(row["feature"]), cell(row, ""), cell(row, f"_{WITHOUT_CHECK}")]
        for row in data.iter_rows(named=True)
    ]
    header = ["Target", "Feature", "r", "r without the recordings to check"]
    caption = "The strongest correlations, with and without the recordings whose segments should be checked."
    return Table("without-check", caption, header, rows, data, 2, "Each p allows for all the features.")


def draw(data: pl.DataFrame, labels: Mapping[str, str]) -> Figure:
    tasks, features = data.partition_by("task"), data["feature"].unique(maintain_order=True).to_list()
    figure, axes = style.panels(len(tasks), MOST_COLUMNS, 2.2, 0.9 + ROW_HEIGHT * len(features), margin=2.0)
    families = [len(list(names)) for _, names in groupby(features, lambda name: name.partition("_")[0])]
    colours = np.repeat(np.resize(style.COLOURS[:6], len(families)), families)
    reach = min(1.15, 0.15 + np.nan_to_num(data["r"].abs().to_numpy()).max())
    for number, (panel, rows) in enumerate(zip(axes, tasks, strict=True)):
        r, place = rows["r"].fill_null(0).to_numpy(), np.array([features.index(n) for n in rows["feature"]])
        bars = [
            [(0, y - 0.38), (x, y - 0.38), (x, y + 0.38), (0, y + 0.38)]
            for x, y in zip(r, place, strict=True)
        ]
        panel.add_collection(PolyCollection(bars, facecolors=colours[place], linewidths=0))
        alone, corrected = ((rows[p] < SIGNIFICANT).fill_null(False).to_numpy() for p in ("p", "p_corrected"))
        beyond = r + np.sign(r) * reach * 0.06
        for chosen, fill in ((alone & ~corrected, "white"), (corrected, style.INK)):
            panel.plot(beyond[chosen], place[chosen], "o", color=style.INK, mfc=fill, ms=2.8, mew=0.6)
        panel.hlines(np.cumsum(families)[:-1] - 0.5, -reach, reach, color=style.PALE, linewidth=0.6)
        panel.axvline(0, color=style.INK, linewidth=0.6)
        panel.set(xlim=(-reach, reach), ylim=(len(features) - 0.4, -0.6), xlabel="Pearson r", yticks=[])
        panel.spines["left"].set_visible(False)
        style.title(axes, number, labels[rows["task"][0]], 26 if len(tasks) < MOST_COLUMNS else 19)
        if panel.get_position().x0 == axes[0].get_position().x0:
            panel.set_yticks(range(len(features)), list(map(_words, features)), size=6.5)
            panel.tick_params(axis="y", length=0)
    if not data["p"].count():
        return figure
    figure.legend(
        axes[0].lines[:2],
        [f"p < {SIGNIFICANT}", f"p < {SIGNIFICANT}, allowing for all {len(features)} features"],
        loc="outside lower center",
        ncols=2,
    )
    return figure


def _words(feature: str) -> str:
    return wording.capitalised(
        " ".join(w.upper() if w in ("f1", "f2", "zcr") else w for w in feature.split("_"))
    )


SECTION = Analysis(
    "Features and targets", "a task whose target is a recording's score or one of two classes", blocks
)
