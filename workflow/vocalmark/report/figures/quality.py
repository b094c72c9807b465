"""How the recordings spread over each measure of quality."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vocalmark.report.figures import style


def draw(data: pl.DataFrame, limits: Mapping[str, float]) -> Figure:
    """`data`: measure, low, high, recordings. `limits`: by measure, where concern begins."""
    measures = data.partition_by("measure")
    figure, axes = style.panels(len(measures), 4, 2.1, 1.6)
    for number, (panel, bins) in enumerate(zip(axes, measures, strict=True)):
        edges = np.append(bins["low"].to_numpy(), bins["high"][-1])
        panel.stairs(bins["recordings"].to_numpy(), edges, fill=True, color=style.BLUE)
        panel.axvline(limits[bins["measure"][0]], color=style.COLOURS[1], linestyle="--")
        panel.set(xlabel=bins["measure"][0], ylabel="" if number else "Recordings")
        panel.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        panel.yaxis.set_major_locator(MaxNLocator(3, integer=True, steps=[1, 2, 5, 10]))
        style.title(axes, number, "")
    return figure
