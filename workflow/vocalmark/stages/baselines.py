"""Fits `auto`, on a task's own splits, to the sheet, the background and the adult."""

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

MOST_LEVELS = 50  # a text column with more is an id of some kind, and no covariate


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
            known = {row[number] for corpus in table["values"].values() for row in corpus.values()} - {None}
            cells = [table["values"][part.corpus][name][number] for name in names]
            if all(isinstance(value, int | float) for value in known):
                inputs[column] = np.array(cells, dtype=float)[:, None]
            elif len(known) <= MOST_LEVELS:
                inputs[column] = np.array(
                    [
                        [
                            str(cell).casefold() == level
                            for level in sorted({str(v).casefold() for v in known})
                        ]
                        for cell in cells
                    ],
                    dtype=float,
                )
        if surveys := self.spec["surveys"].get(part.corpus):
            found = read_surveys(surveys)
            inputs["background"] = np.array([found[name].background for name in names])
        return Rows(inputs or {"nothing": np.zeros((len(names), 1))}, child=np.arange(len(names)))
