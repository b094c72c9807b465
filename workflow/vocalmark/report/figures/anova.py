"""Box plots of counts and mean durations by language level."""

import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vocalmark.report import wording
from vocalmark.report.figures import style

LONGEST_LEVEL = 20  # characters
MEASURES = {"count": "Utterances (count)", "mean_duration": "Mean duration (s)"}


def draw(data: pl.DataFrame) -> Figure:
    tables = data.partition_by("speaker", "kind", "measure")
    longest = min(data["level"].str.len_chars().to_numpy().max(), LONGEST_LEVEL)
    slanted = data["level"].n_unique() * longest > 18
    figure, axes = style.panels(len(tables), 4, 2.1, 2.0 + 0.05 * longest * slanted)
    for number, (panel, rows) in enumerate(zip(axes, tables, strict=True)):
        first, levels = rows.row(0, named=True), rows.sort("level").partition_by("level")
        panel.boxplot(
            [own["value"].to_numpy() for own in levels],
            widths=0.6,
            patch_artist=True,
            showcaps=False,
            boxprops={"facecolor": "#D9EAF3", "edgecolor": style.BLUE},
            whiskerprops={"color": style.BLUE},
            medianprops={"color": style.INK},
            flierprops={"markerfacecolor": style.BLUE, **style.dots(len(rows)), "markersize": 2.5},
        )
        names = [style.label(own["level"][0], longest=LONGEST_LEVEL) for own in levels]
        style.name_ticks(panel, range(1, len(names) + 1), names, slanted)
        panel.set(xlabel="Language level", ylabel=MEASURES[first["measure"]])
        panel.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        test = f"F = {wording.number(first['f'], 1)}, {wording.p_value(first['p'], True)}"
        who = f"{first['speaker'].capitalize()}, {first['kind']}"
        style.title(axes, number, who, lines=["No test" if first["p"] is None else test])
    return figure
