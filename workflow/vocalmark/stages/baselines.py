"""Fits `auto`, on a task's own splits, to the sheet, the background and the adult."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from vocalmark.files import read_json
from vocalmark.models.base import Rows
from vocalmark.stages.dataset import Dataset, Part
from vocalmark.stages.fit import each_run
from vocalmark.stages.fitter import Fitter
from vocalmark.stages.survey import read_surveys

MOST_LEVELS = 50  # of a text column; its rarer ones count as one


def run(spec: dict[str, Any], output: Path) -> None:
    design, fitters = read_json(Path(spec["design"])), {}
    for name, own in spec["baselines"].items():
        speakers = ["adult"] if name == "adult" else []
        data = Dataset(
            design | {"selection": design["selection"] | {"predict": "recording", "speakers": speakers}}
        )
        fitters[name] = (Fitter if name == "adult" else TableFitter)(spec | own, data)
    each_run(spec, partial(_fit_all, fitters), output)


def _fit_all(fitters: Mapping[str, Fitter], number: int, folder: Path) -> None:
    for name, fitter in fitters.items():
        (folder / name).mkdir()
        fitter.fit_run(number, folder / name)


class TableFitter(Fitter):
    """Its inputs are the `table` of each recording's values, and any `surveys` of their backgrounds."""

    def inputs(self, part: Part) -> Rows:
        table, names = (
            read_json(Path(self.spec["table"])),
            [recording.name for recording in part.sample.recordings],
        )
        inputs = {}
        for number, column in enumerate(table["columns"]):
            every = (row[number] for corpus in table["values"].values() for row in corpus.values())
            known = [value for value in every if value is not None]
            cells = [table["values"][part.corpus][name][number] for name in names]
            if all(isinstance(value, int | float) for value in known):
                inputs[column] = np.array(cells, dtype=float)[:, None]
            else:
                inputs[column] = indicators(cells, known)
        if surveys := self.spec["surveys"].get(part.corpus):
            found = read_surveys(surveys)
            inputs["background"] = np.array([found[name].background for name in names])
            inputs["bandwidth"] = np.array([[found[name].bandwidth_hz] for name in names], dtype=float)
        return Rows(inputs or {"nothing": np.zeros((len(names), 1))}, child=np.arange(len(names)))


def indicators(cells: list[Any], known: list[Any]) -> np.ndarray:
    """[cell, level], for the commonest levels among the known values."""
    counts = Counter(sorted(str(value).casefold() for value in known))
    levels = sorted(level for level, _ in counts.most_common(MOST_LEVELS))
    return np.array([[str(cell).casefold() == level for level in levels] for cell in cells], dtype=float)
