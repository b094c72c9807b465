"""Results in each subgroup with their intervals, beside the result in everyone."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vocalmark.report import wording
from vocalmark.report.figures import style

ROW_HEIGHT = 0.165  # inches
SHARES = ("sensitivity", "specificity", "uar", "macro_f1")  # drawn on their whole scale
GAP = 0.5  # rows between two groupings


def draw(data: pl.DataFrame) -> Figure:
    """`data`: grouping, subgroup, n_participants, statistic, value, low, high. Everyone comes first."""
    groups = data.unique("subgroup", maintain_order=True)
    places = np.arange(len(groups)) + GAP * groups["grouping"].rle_id().to_numpy()
    place = dict(zip(groups["subgroup"], places, strict=True))
    statistics = data.partition_by("statistic")
    figure, axes = style.panels(len(statistics), 3, 2.2, 0.65 + ROW_HEIGHT * (places[-1] + 1), margin=2.2)
    for number, (panel, rows) in enumerate(zip(axes, statistics, strict=True)):
        y = np.array([place[name] for name in rows["subgroup"]])
        value, low, high = (rows[name].to_numpy() for name in ("value", "low", "high"))
        bounded = np.isfinite(low)
        panel.axvline(value[0], color=style.GREY, linestyle="--", linewidth=0.7)
        panel.hlines(y[bounded], low[bounded], high[bounded], color=style.BLUE)
        panel.plot(value[bounded], y[bounded], "o", color=style.BLUE)
        panel.plot(value[~bounded], y[~bounded], "o", color=style.BLUE, markerfacecolor="white")
        panel.set(ylim=(places[-1] + 0.8, -0.8), yticks=[], xlabel=wording.statistic(rows["statistic"][0]))
        panel.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        if rows["statistic"][0] in SHARES:
            panel.set_xlim(-0.04, 1.04)
        panel.grid(axis="x")
        panel.spines["left"].set_visible(False)
        style.title(axes, number, "")
    names = [
        f"{style.label(name, 44, 44)} ({n:,})" for name, n in groups["subgroup", "n_participants"].rows()
    ]
    axes[0].set_yticks(places, names)
    axes[0].tick_params(axis="y", length=0)
    return figure
