"""Automatic against annotated counts, durations and turns, a point for each tested recording."""

import polars as pl
from matplotlib.figure import Figure

from vocalmark.report import wording
from vocalmark.report.figures import scatter, style

MEASURES = {
    "child_count": ("Child's segments", "count"),
    "child_total_duration": ("Child's time", "s"),
    "turns_childproject": ("Turns, ChildProject's rule", "count"),
    "adult_count": ("Adult's segments", "count"),
    "adult_total_duration": ("Adult's time", "s"),
    "turns_lena": ("Turns, LENA's rule", "count"),
}


def draw(data: pl.DataFrame) -> Figure:
    measures = [name for name in MEASURES if name in data["measure"]]
    figure, axes = style.panels(len(measures), 3, 2.4, 2.55)
    for number, name in enumerate(measures):
        rows, (words, unit) = data.filter(measure=name), MEASURES[name]
        lines = [f"{wording.statistic(key)} = {wording.number(rows[key][0])}" for key in ("r", "ccc")]
        span = scatter.limits(rows["annotated"], rows["automatic"])
        scatter.against(axes[number], rows["annotated"], rows["automatic"], span)
        style.title(axes, number, words, lines=[", ".join(lines)])
        axes[number].set(xlabel=f"Annotated ({unit})", ylabel=f"Automatic ({unit})")
    return figure
