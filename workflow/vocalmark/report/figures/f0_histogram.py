"""The spread of the children's and the adults' pitch in each corpus."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from vocalmark.report.figures import style

LINES = {"child": (style.COLOURS[0], "-"), "adult": (style.COLOURS[1], "--")}


def draw(data: pl.DataFrame) -> Figure:
    corpora = data.partition_by("corpus")
    figure, axes = style.panels(len(corpora), 2, 3.6, 2.0)
    for number, (panel, rows) in enumerate(zip(axes, corpora, strict=True)):
        for bins in rows.sort("speaker", "low").partition_by("speaker"):
            speaker, count = bins["speaker"][0], bins["count"].to_numpy()
            colour, line = LINES.get(speaker, (style.GREY, ":"))
            x = np.column_stack([bins["low"], bins["high"]]).ravel()
            share = np.repeat(100 * count / max(count.sum(), 1), 2)
            panel.fill_between(x, share, color=colour, alpha=0.15, linewidth=0)
            panel.plot(x, share, color=colour, linestyle=line, label=speaker.capitalize())
        panel.set(xlabel="Fundamental frequency (Hz)", ylabel="Stretches (%)", ylim=(0, None))
        panel.legend(loc="upper right")
        style.title(axes, number, f"Corpus {rows['corpus'][0]}")
    return figure
