"""One model on one task: fitting it for a run, and predicting that run's test rows."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from vocalmark.errors import UserError
from vocalmark.features.encoders.checkpoints import pinned
from vocalmark.features.store import read_features
from vocalmark.files import load, remove
from vocalmark.models.base import Model, Rows, Training
from vocalmark.study.dataset import Dataset, Part, Tested, run_columns
from vocalmark.study.design import FINAL, TRAIN, VALIDATION, Design, Recipe, Run
from vocalmark.study.sample import combine
from vocalmark.study.search import fit_best
from vocalmark.study.shuffling import donor_rows

MOST_EMBEDDED = 2000  # test examples of the first run whose vectors are kept, to be drawn
CHECKED = 48  # values; a silent child's matrices have only their 49th, the count
# Saves a model, given the rows of the own corpus that it has seen.
Keep = Callable[["Fitter", Model, np.ndarray, Path], None]


class Fitter:
    def __init__(self, recipe: Recipe, design: Design) -> None:
        self.recipe, self.reading, self.design, self.data = recipe, recipe.reading, design, Dataset(design)
        self.target, self.settings = design.target, pinned(recipe.settings, recipe.encoders)
        self.rows, self.sources = cache(self._rows), cache(self._sources)
        self.featureless = cache(self._featureless)
        self.shuffled = cache(partial(donor_rows, self.data, self.reading.per_recording, recipe.permutations))

    def inputs(self, part: Part) -> Rows:
        batches = self.recipe.features[part.corpus]
        return part.sample.rows(self.reading, lambda name, examples: read_features(batches[name], examples))

    def labels(self, part: Part) -> np.ndarray:
        y = part.y(self.reading.per_recording)
        return y.astype(int) if self.target.classes else y

    def _rows(self, part: Part) -> Rows:
        rows = self.inputs(part)
        return replace(rows, child=part.unit[rows.child], y=self.labels(part))

    def _sources(self, part: Part) -> np.ndarray:
        return part.sample.sources(self.reading)

    def fit_run(self, number: int | str, folder: Path, scratch: Path, keep: Keep | None = None) -> None:
        """`number` is that of one of the design's runs, or FINAL. `scratch` outlives a killed job."""
        run = self.design.runs[number] if isinstance(number, int) else self.design.final
        tested = [] if number == FINAL else self.data.tested(run)
        train, validation = self._training_rows(run, number == FINAL)
        own, pretrain = self.rows(self.data.own), self.data.pretrain
        seed = np.random.default_rng([self.design.seed, run.repeat, run.split, run.fold]).integers(2**31)
        source = self.rows(pretrain) if pretrain and self.recipe.pretrains else None
        data, tables = Training(own.take(train), own.take(validation), int(seed), source), []
        # An adapted model is fitted anew for each corpus that gives it examples.
        targets: list[Any] = [t for t in tested if len(t.adapt)] if self.recipe.adapts else [None]
        for count, target in enumerate(targets):
            adapt = target and self.rows(target.part).take(
                np.concatenate(self.sources(target.part)[target.adapt])
            )
            model = fit_best(
                load(self.recipe.implementation),
                self.target,
                self.settings,
                self.recipe.grid,
                replace(data, adapt=adapt, scratch=scratch / f"{number}-{count}"),
            )
            beside = pl.lit(target and target.part.corpus, pl.String)  # the test set that its noise rows join
            mine = [t for t in tested if target is None or t is target or t.part.use == "noise"]
            tables += [self.predict(model, t, run, "test", folder).with_columns(beside=beside) for t in mine]
            if len(validation) and tested and not count and self.recipe.scores_validation:
                held = self.data.in_role(run, self.data.own.table["unit"].to_numpy(), VALIDATION)
                table = self.predict(model, Tested(self.data.own, held, held[:0]), run, "validation", folder)
                tables.append(table.with_columns(beside=pl.lit(None, pl.String)))
            if keep and not count:
                keep(self, model, np.union1d(train, validation), folder)
            remove(scratch / f"{number}-{count}")
        if tables:
            pl.concat(tables).write_parquet(folder / "predictions.parquet")
        if self.recipe.permutations and tested and tested[0].part is self.data.own:
            self._refit(model, run, train, tested[0].test, folder)

    def _training_rows(self, run: Run, final: bool) -> tuple[np.ndarray, np.ndarray]:
        own = self.rows(self.data.own)
        train, validation = (self.data.in_role(run, own.child, role) for role in (TRAIN, VALIDATION))
        # A model that tunes itself has no use for validation rows, unless they are what tells its fits apart.
        if not self.recipe.validates and (final or self.design.method != "nested"):
            train, validation = np.union1d(train, validation), validation[:0]
        missing = [name for y, name in enumerate(self.target.classes) if y not in own.y[train]]
        if (
            missing
            or len(np.unique(own.child[np.r_[train, validation]])) < 2
            or not len(train)
            or (self.recipe.validates and not len(validation))
        ):
            lack = f"no training example of '{missing[0]}'" if missing else "too few children with examples"
            raise UserError(
                f"split {run.split} has {lack}. Add recordings, or relax "
                "`examples`, which drops short and overlapped utterances."
            )
        return train, validation

    def unlabelled(self, part: Part) -> Rows:
        return replace(self.rows(part), y=np.empty(0))

    def predict(self, model: Model, tested: Tested, run: Run, role: str, folder: Path) -> pl.DataFrame:
        part, rows = tested.part, self.unlabelled(tested.part)
        index = tested.test[[len(own) > 0 for own in self.sources(part)[tested.test]]]
        output = np.empty(0)
        if len(index):
            output = combine(self.sources(part)[index], lambda needed: model.predict(rows.take(needed)))
        if not np.isfinite(output).all():
            raise UserError("training diverged. Lower the model's learning rate under `settings`.")
        first = run is self.design.runs[0] and role == "test" and part is self.data.own
        if first and len(index) and not self.reading.per_recording and not part.sample.per_recording:
            shown = index[:: math.ceil(len(index) / MOST_EMBEDDED)]
            if (vectors := model.embed(rows.take(shown))) is not None:
                np.savez(folder / "embeddings.npz", vectors=vectors, y=self.rows(part).y[shown])
        table = prediction_rows(part, index, output.reshape(len(index), self.target.outputs), run, role)
        empty = self.featureless(part)
        return table.with_columns(
            featureless=pl.Series([empty[own].all() for own in self.sources(part)[index]], dtype=pl.Boolean)
        )

    def _featureless(self, part: Part) -> np.ndarray:
        """The rows for which some input is all NaN. Of a long sequence, the start tells."""
        inputs = self.rows(part).inputs.values()
        return np.array(
            [
                any(np.isnan(values[row].flat[:CHECKED]).all() for values in inputs)
                for row in range(len(self.rows(part)))
            ],
            dtype=bool,
        )

    def _refit(self, model: Model, run: Run, train: np.ndarray, test: np.ndarray, folder: Path) -> None:
        own = self.data.own
        donors = self.shuffled(run.repeat if self.design.method == "kfold" else 0)
        if donors is not None:
            labels = self.rows(own).y[donors]
            needed, row = np.unique(np.concatenate(self.sources(own)[test]), return_inverse=True)
            output = model.predict_refitted(labels[train], self.unlabelled(own).take(needed))
            np.savez(
                folder / "null.npz",
                truth=labels[needed],
                output=output.astype(np.float32),
                row=row,
                donors=donors[needed, :8],
            )


def prediction_rows(part: Part, index: np.ndarray, output: np.ndarray, run: Run, role: str) -> pl.DataFrame:
    columns = {f"output_{number}": pl.Series(values) for number, values in enumerate(output.T)}
    return part.table[index].with_columns(
        **run_columns(run), role=pl.lit(role), featureless=False, beside=pl.lit(None, pl.String), **columns
    )
