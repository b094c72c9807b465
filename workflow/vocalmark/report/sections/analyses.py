"""The analyses that a preset adds to its study."""

from collections.abc import Iterator

import polars as pl

from vocalmark.report import wording
from vocalmark.report.blocks import Block, Cell, Line, Plot, Section, Table, Text
from vocalmark.report.figures import anova, f0_histogram, feature_correlations, stability, tsne
from vocalmark.report.results import Study

MOST_PANELS = 12
MOST_LEVELS = 8  # columns of the ANOVA's table


def sections(study: Study) -> Iterator[Section]:
    for name in study.outline["analyses"]:
        title, needs, blocks = ANALYSES[name]
        table = study.analysis(name)
        found = (
            list(blocks(study, table))
            if len(table)
            else [Text(f"There is nothing to show: this needs {needs}.")]
        )
        yield Section(name, title, found)


def _first(table: pl.DataFrame, *keys: str) -> tuple[pl.DataFrame, str]:
    """As many panels as a figure has room for, and a sentence if there are more."""
    panels = table.partition_by(*keys)
    more = f" These are the first {MOST_PANELS} of {len(panels)} panels." * (len(panels) > MOST_PANELS)
    return pl.concat(panels[:MOST_PANELS]), more


def _feature_correlations(study: Study, table: pl.DataFrame) -> Iterator[Block]:
    data, more = _first(table, "task")
    yield Plot(
        "bars",
        "Correlation of each prosodic feature with each target.",
        feature_correlations.draw(data, study.labels),
        data,
        f"Per recording, in up to {wording.children(max(data['n_participants']))}; none is of a test set "
        "that is held out from every fit. Colours set apart families of features; one that is missing or "
        "constant has no bar. ZCR is the zero-crossing rate. The tests are two-sided and shuffle children; "
        "the correction compares with each shuffle's largest correlation. With two classes, a positive r "
        f"means a higher value in the one that sensitivity refers to.{more}",
    )


def _stability(study: Study, table: pl.DataFrame) -> Iterator[Block]:
    data, more = _first(table, "task", "first_visit", "second_visit")
    yield Plot(
        "scatter",
        "True scores at one visit against those at the next.",
        stability.draw(data, study.labels),
        data,
        "A point is a child, and darker points are several. No model is involved. The solid line is the "
        f"least-squares fit; a child below the dashed one scored lower at the later visit.{more}",
    )


def _anova(study: Study, table: pl.DataFrame) -> Iterator[Block]:
    table, keys = table.drop_nulls("value"), ["speaker", "kind", "measure"]
    summary = table.group_by(*keys, "level", maintain_order=True).agg(
        pl.first("f", "p"), n=pl.len(), mean=pl.mean("value"), sd=pl.std("value")
    )
    levels, rows = summary["level"].unique().sort().head(MOST_LEVELS).to_list(), []
    for own in summary.partition_by(keys):
        first = own.row(0, named=True)
        cells = {
            level: Cell(wording.mean_sd(mean, sd), [f"n = {n:,}"])
            for level, mean, sd, n in own["level", "mean", "sd", "n"].rows()
        }
        rows.append(
            [f"{first['speaker'].capitalize()}, {first['kind']}", anova.MEASURES[first["measure"]]]
            + [cells.get(level, wording.MISSING) for level in levels]
            + [wording.number(first["f"]), wording.p_value(first["p"])]
        )
    note = (
        "Mean (sd) over children, and a one-way ANOVA, with p not corrected for the number of rows. Counts "
        "are scaled to the median length of a recording. A child with no such utterance has no mean "
        "duration."
    )
    header = ["Speaker and kind", "Measure", *levels, "F", "p"]
    yield Table("means", "Counts and durations by language level.", header, rows, summary, 2, note)
    data = table.filter(
        pl.col("level").is_in(levels), (pl.col("speaker") == "child") | (pl.col("kind") == "all")
    )
    note = "A box spans the quartiles, with the median inside; whiskers reach up to 1.5 times its height."
    yield Plot("boxes", "Counts and durations by language level.", anova.draw(data), data, note)


def _tsne(study: Study, table: pl.DataFrame) -> Iterator[Block]:
    for data in table.partition_by("task"):
        task = data["task"][0]
        note = (
            "A point is a test example of the first run. Only nearness has a meaning: the axes have no unit."
        )
        yield Plot(task, f"t-SNE of the pooled vectors in the task {task}.", tsne.draw(data), data, note)


def _f0_histogram(study: Study, table: pl.DataFrame) -> Iterator[Block]:
    note = (
        "The median pitch of stretches in which one speaker vocalizes alone. The more the two overlap, the "
        "less pitch alone tells the speakers apart."
    )
    yield Plot("lines", "Pitch of the children and the adults.", f0_histogram.draw(table), table, note)


def _rater_agreement(study: Study, table: pl.DataFrame) -> Iterator[Block]:
    rows = [
        [
            row["corpus"],
            wording.statistic(row["statistic"]),
            str(row["raters"]),
            wording.number(row["value"]),
            f"{row['n_windows']:,}",
            f"{row['n_recordings']:,}",
        ]
        for row in table.iter_rows(named=True)
    ]
    header = ["Corpus", "Statistic", "Raters", "Value", "Windows", "Recordings"]
    yield Table(
        "kappa",
        "Agreement between annotations of the same recording.",
        header,
        rows,
        table,
        3,
        "Raters agree on a window of 1 s if they hear the same speakers in it.",
    )


def _adaptation(study: Study, table: pl.DataFrame) -> Iterator[Block]:
    for data in table.partition_by("task", "corpus", "model", "against"):
        task, corpus, model, against = data["task", "corpus", "model", "against"].row(0)
        rows: list[Line] = [
            [
                wording.statistic(row["statistic"]),
                Cell(
                    wording.column(row["test"] or wording.MISSING),
                    [wording.number(row["test_statistic"])] if row["test"] else [],
                ),
                wording.mean_sd(row["mean"], row["sd"]),
                wording.mean_sd(row["mean_against"], row["sd_against"]),
                wording.interval(row) or wording.MISSING,
                *(wording.p_value(row[name]) for name in ("shapiro_p", "p", "p_bonferroni")),
            ]
            for row in data.iter_rows(named=True)
        ]
        yield Table(
            f"{task}-{corpus}",
            f"{model} against {against} in the task {task}, on {corpus}.",
            [
                "Statistic",
                "Test",
                model,
                against,
                "Difference, 95% interval",
                "Shapiro-Wilk p",
                "p",
                "Bonferroni p",
            ],
            rows,
            data,
            2,
            f"Mean (sd) over {wording.counted(max(data['n_runs']), 'paired run')}. The runs share children, "
            "which the paired tests ignore, so their p is too small: rely on the interval, which resamples "
            "children. There is no test of fewer than three runs, or of differences that never vary.",
        )


# Each one's title, what it needs in order not to be empty, and its blocks.
ANALYSES = {
    "feature_correlations": (
        "Features and targets",
        "a task whose target is a recording's score or one of two classes",
        _feature_correlations,
    ),
    "stability": (
        "Stability between visits",
        "three or more children with a score at two visits",
        _stability,
    ),
    "anova": ("Language levels", "segmented recordings at two or more values of language_level", _anova),
    "tsne": ("What the models hear", "a model that gives a pooled vector for each example", _tsne),
    "f0_histogram": ("Pitch", "voiced segments of a child or an adult", _f0_histogram),
    "rater_agreement": ("Agreement between raters", "a recording with a second annotation", _rater_agreement),
    "adaptation": ("Adaptation", "an adapted model and its plain one, tested on the same runs", _adaptation),
}
