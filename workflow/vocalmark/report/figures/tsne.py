"""Examples as a model sees them, laid out in two dimensions."""

from itertools import cycle

import polars as pl
from matplotlib.figure import Figure

from vocalmark.report.figures import style


def draw(data: pl.DataFrame) -> Figure:
    """One task's rows: model, x, y, label."""
    models, classes = data.partition_by("model"), data["label"].unique().sort().to_list()
    figure, axes = style.panels(len(models), 3, 2.6, 2.6)
    for number, (panel, rows) in enumerate(zip(axes, models, strict=True)):
        for name, colour, marker in zip(classes, cycle(style.COLOURS), cycle(style.MARKERS)):
            own = rows.filter(label=name)
            panel.plot(own["x"], own["y"], color=colour, marker=marker, **style.dots(len(rows)))
        panel.set(xticks=[], yticks=[], xlabel="t-SNE 1", ylabel="t-SNE 2")
        style.title(axes, number, rows["model"][0])
    names = [style.label(name, longest=16) for name in classes]
    legend = figure.legend(axes[0].lines, names, loc="outside lower center", ncols=2 * min(len(models), 3))
    for key in legend.get_lines():
        key.set(alpha=1, markersize=5, rasterized=False)
    return figure
