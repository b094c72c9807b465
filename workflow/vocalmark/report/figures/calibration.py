"""Predicted probabilities against how often the class was the true one."""

from itertools import cycle

import polars as pl
from matplotlib.figure import Figure

from vocalmark.report.figures import style


def draw(data: pl.DataFrame) -> Figure:
    """`data`: panel, class, predicted, observed."""
    tables, classes = data.partition_by("panel"), data["class"].unique(maintain_order=True).to_list()
    figure, axes = style.panels(
        len(tables), 3, 2.4, max(2.4, 0.16 * len(classes)), margin=1.0 * (len(classes) > 1)
    )
    lines = {}
    for number, (panel, rows) in enumerate(zip(axes, tables, strict=True)):
        panel.plot([0, 1], [0, 1], color=style.GREY, linestyle="--", linewidth=0.7)
        for name, colour, marker in zip(classes, cycle(style.COLOURS), cycle(style.MARKERS)):
            bins = rows.filter(pl.col("class") == name).sort("predicted")
            (lines[name],) = panel.plot(bins["predicted"], bins["observed"], color=colour, marker=marker)
        of = f" of {classes[0]}" if len(classes) == 1 else ""
        panel.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        panel.set(xlabel=style.label(f"Predicted probability{of}", 32, 60), ylabel="Observed share")
        style.title(axes, number, rows["panel"][0], 28)
    if len(classes) > 1:
        figure.legend(lines.values(), [style.label(name, 16) for name in lines], loc="outside right center")
    return figure
