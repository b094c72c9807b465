"""One score against another on the same scale, which several figures show."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from vocalmark.report.figures import style


def limits(*values: pl.Series) -> tuple[float, float]:
    both = np.concatenate([each.drop_nulls().to_numpy() for each in values])
    low, high = (float(both.min()), float(both.max())) if len(both) else (0.0, 1.0)
    margin = 0.06 * (high - low) or 1.0
    return low - margin, high + margin


def against(panel: Axes, first: pl.Series, second: pl.Series, span: tuple[float, float]) -> None:
    """Points, the diagonal and a least-squares line."""
    x, y = first.to_numpy(), second.to_numpy()
    panel.plot(span, span, color=style.GREY, linestyle="--", linewidth=0.7)
    panel.plot(x, y, marker="o", color=style.BLUE, **style.dots(len(x)))
    if len(x) > 2 and np.ptp(x) > 0:
        ends = np.array([x.min(), x.max()])
        panel.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), color=style.INK)
    panel.set(xlim=span, ylim=span)
    for axis in (panel.xaxis, panel.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
