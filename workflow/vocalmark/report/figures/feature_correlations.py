"""Each prosodic feature's correlation with each score, coloured by the feature's family."""

from collections.abc import Mapping
from itertools import groupby

import numpy as np
import polars as pl
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from vocalmark.report import wording
from vocalmark.report.figures import style

SIGNIFICANT = 0.05
ROW_HEIGHT = 0.125  # inches
MOST_COLUMNS = 4


def draw(data: pl.DataFrame, labels: Mapping[str, str]) -> Figure:
    tasks, features = data.partition_by("task"), data["feature"].unique(maintain_order=True).to_list()
    figure, axes = style.panels(len(tasks), MOST_COLUMNS, 2.2, 0.9 + ROW_HEIGHT * len(features), margin=2.0)
    families = [len(list(names)) for _, names in groupby(features, lambda name: name.partition("_")[0])]
    colours = np.repeat(np.resize(style.COLOURS[:6], len(families)), families)
    reach = min(1.15, 0.15 + np.nan_to_num(data["r"].abs().to_numpy()).max())
    for number, (panel, rows) in enumerate(zip(axes, tasks, strict=True)):
        r, place = rows["r"].fill_null(0).to_numpy(), np.array([features.index(n) for n in rows["feature"]])
        bars = [
            [(0, y - 0.38), (x, y - 0.38), (x, y + 0.38), (0, y + 0.38)]
            for x, y in zip(r, place, strict=True)
        ]
        panel.add_collection(PolyCollection(bars, facecolors=colours[place], linewidths=0))
        alone, corrected = ((rows[p] < SIGNIFICANT).fill_null(False).to_numpy() for p in ("p", "p_corrected"))
        beyond = r + np.sign(r) * reach * 0.06
        for chosen, fill in ((alone & ~corrected, "white"), (corrected, style.INK)):
            panel.plot(beyond[chosen], place[chosen], "o", color=style.INK, mfc=fill, ms=2.8, mew=0.6)
        panel.hlines(np.cumsum(families)[:-1] - 0.5, -reach, reach, color=style.PALE, linewidth=0.6)
        panel.axvline(0, color=style.INK, linewidth=0.6)
        panel.set(xlim=(-reach, reach), ylim=(len(features) - 0.4, -0.6), xlabel="Pearson r", yticks=[])
        panel.spines["left"].set_visible(False)
        style.title(axes, number, labels[rows["task"][0]], 26 if len(tasks) < MOST_COLUMNS else 19)
        if panel.get_position().x0 == axes[0].get_position().x0:
            panel.set_yticks(range(len(features)), list(map(_words, features)), size=6.5)
            panel.tick_params(axis="y", length=0)
    if not data["p"].count():
        return figure
    figure.legend(
        axes[0].lines[:2],
        [f"p < {SIGNIFICANT}", f"p < {SIGNIFICANT}, allowing for all {len(features)} features"],
        loc="outside lower center",
        ncols=2,
    )
    return figure


def _words(feature: str) -> str:
    return wording.capitalised(
        " ".join(w.upper() if w in ("f1", "f2", "zcr") else w for w in feature.split("_"))
    )
