"""Confusion matrices, shaded by the share of each true class."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from vocalmark.report.figures import style

MOST_WITH_COUNTS = 5  # classes; beyond it a cell has room for its share alone


def draw(data: pl.DataFrame, classes: Sequence[str]) -> Figure:
    """`data`: panel, truth, predicted, count, share, for every pair of classes in their order."""
    matrices, size = data.partition_by("panel"), len(classes)
    names = [style.label(name, 12, 24) if size <= 8 else style.label(name, longest=20) for name in classes]
    slanted = size * max(map(len, names)) > 24
    side = min(style.PAGE_WIDTH, 1.25 + (0.4 if size <= MOST_WITH_COUNTS else 0.27) * size + 0.35 * slanted)
    figure, axes = style.panels(len(matrices), int(style.PAGE_WIDTH / side), side + 0.15, side)
    for number, (panel, rows) in enumerate(zip(axes, matrices, strict=True)):
        share, count = (rows[name].to_numpy().reshape(size, size) for name in ("share", "count"))
        panel.pcolormesh(np.nan_to_num(share), cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=1)
        for (y, x), value in np.ndenumerate(share):
            if size <= MOST_WITH_COUNTS or value >= 0.005:
                text = f"{value:.0%}" if np.isfinite(value) else ""
                text += f"\n{count[y, x]:,.1f}".removesuffix(".0") if size <= MOST_WITH_COUNTS else ""
                colour = "white" if value > 0.6 else style.INK
                panel.text(
                    x + 0.5, y + 0.5, text, ha="center", va="center", color=colour, size=7, in_layout=False
                )
        style.name_ticks(panel, np.arange(size) + 0.5, names, slanted)
        panel.set_yticks(np.arange(size) + 0.5, names)
        panel.set(xlabel="Predicted", ylabel="True", ylim=(size, 0))
        panel.tick_params(length=0)
        panel.spines[:].set_visible(False)
        style.title(axes, number, rows["panel"][0], 24)
    return figure
