"""Estimated against true scores, a panel for each test set and visit."""

from collections.abc import Mapping, Sequence

import polars as pl
from matplotlib.figure import Figure

from vocalmark.report.figures import scatter, style


def draw(data: pl.DataFrame, score: str, results: Mapping[str, Sequence[str]]) -> Figure:
    """`data`: panel, truth, predicted. `results`: each panel's lines of text."""
    figure, axes = style.panels(len(results), 3, 2.6, 3.0 if len(results) < 3 else 2.8)
    span = scatter.limits(data["truth"], data["predicted"])
    for number, (name, lines) in enumerate(results.items()):
        rows = data.filter(panel=name)
        scatter.against(axes[number], rows["truth"], rows["predicted"], span)
        style.title(axes, number, name, lines=lines)
        axes[number].set(xlabel=style.label(f"True {score}", 36, 72), ylabel="Estimate")
    return figure
