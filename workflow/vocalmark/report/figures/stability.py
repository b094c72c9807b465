"""Each child's true score at one visit against that at the next."""

from collections.abc import Mapping

import polars as pl
from matplotlib.figure import Figure

from vocalmark.report import wording
from vocalmark.report.figures import scatter, style


def draw(data: pl.DataFrame, labels: Mapping[str, str]) -> Figure:
    pairs = data.partition_by("task", "first_visit", "second_visit")
    figure, axes = style.panels(len(pairs), 3, 2.6, 3.0 if len(pairs) < 3 else 2.8)
    for number, rows in enumerate(pairs):
        row = rows.row(0, named=True)
        lines = [
            wording.result("r", row["r"], row),
            ", ".join(filter(None, [wording.children(len(rows)), wording.p_value(row["p"], True)])),
        ]
        span = scatter.limits(rows["first"], rows["second"])
        scatter.against(axes[number], rows["first"], rows["second"], span)
        style.title(axes, number, labels[row["task"]], lines=lines)
        axes[number].set(
            xlabel=style.label(f"Score at visit {row['first_visit']}"),
            ylabel=style.label(f"Score at visit {row['second_visit']}"),
        )
    return figure
