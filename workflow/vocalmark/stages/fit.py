"""Fits one model to one task in some runs, predicts their test rows, and saves the model that is kept."""

import logging
import math
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from vocalmark.errors import UserError
from vocalmark.evaluation.resampling import shuffle_labels, varies_within
from vocalmark.features.store import read_features
from vocalmark.files import atomic, read_json, write_json
from vocalmark.models.base import Model, Rows, Target, Training
from vocalmark.models.search import fit_best
from vocalmark.sample import combine
from vocalmark.stages.dataset import TEST, TRAIN, VALIDATION, Dataset, Part, Tested
from vocalmark.stages.pinning import pinned

log = logging.getLogger(__name__)
Run = Mapping[str, Any]
MOST_EMBEDDED = 2000  # test examples of the first run whose vectors are kept, to be drawn


def run(spec: dict[str, Any], output: Path) -> None:
    fit_runs(Fitter(spec), output)


def fit_runs(fitter: "Fitter", output: Path) -> None:
    """Each run has a folder, which waits in the job's scratch folder until all are done."""
    spec, done = fitter.spec, Path(fitter.spec["scratch"]) / "done"
    for number in spec["runs"]:
        if (done / str(number)).exists():
            log.info("resuming: run %s is done already", number)
            continue
        if len(spec["runs"]) <= 12 or spec["runs"].index(number) % 10 == 0:
            log.info("fit %d of %d", spec["runs"].index(number) + 1, len(spec["runs"]))
        with atomic(done / str(number)) as folder:
            folder.mkdir()
            fitter.fit_run(number, folder)
    with atomic(output) as folder:
        shutil.move(done, folder)


class Fitter:
    def __init__(self, spec: Mapping[str, Any]) -> None:
        self.spec, self.reading = spec, spec["reading"]
        self.design = read_json(Path(spec["design"]))
        self.data = Dataset(self.design)
        module, _, name = spec["implementation"].partition(":")
        self.kind: type[Model] = getattr(import_module(module), name)
        scale = self.design["target"]["scale"]
        self.target = Target(tuple(self.design["target"]["classes"]), scale and (scale[0], scale[1]))
        self.settings = pinned(spec["settings"], spec["encoders"])
        self._rows: dict[tuple[str, str], tuple[Rows, list[np.ndarray]]] = {}
        self.shuffled = cache(self._shuffled)

    def rows(self, part: Part) -> Rows:
        return self._read(part)[0]

    def sources(self, part: Part, index: np.ndarray) -> list[np.ndarray]:
        sources = self._read(part)[1]
        return [sources[row] for row in index]

    def labels(self, part: Part) -> np.ndarray:
        y = part.y(self.reading["per_recording"])
        return y.astype(int) if self.target.classes else y

    def _read(self, part: Part) -> tuple[Rows, list[np.ndarray]]:
        if (part.corpus, part.use) not in self._rows:
            batches = self.spec["features"][part.corpus]
            rows = part.sample.rows(
                self.reading, lambda name, examples: read_features(batches[name], examples)
            )
            rows = replace(rows, child=part.unit[rows.child], y=self.labels(part))
            self._rows[part.corpus, part.use] = rows, part.sample.sources(self.reading)
        return self._rows[part.corpus, part.use]

    def fit_run(self, number: int | str, folder: Path) -> None:
        run = self.design["final"] if number == "final" else self.design["runs"][number]
        tested = [] if number == "final" else self.data.tested(run)
        train, validation = self._training_rows(run, number == "final")
        own, pretrain = self.rows(self.data.own), self.data.pretrain
        data = Training(
            own.take(train),
            own.take(validation),
            seed=int(
                np.random.default_rng(
                    [self.design["seed"], run["repeat"], run["split"], run["fold"]]
                ).integers(2**31)
            ),
            pretrain=self.rows(pretrain) if pretrain and self.spec["pretrains"] else None,
        )
        # An adapted model is fitted anew for each corpus that gives it examples.
        adapted = [t for t in tested if len(t.adapt)] if self.spec["adapts"] else [None]
        tables = []
        for count, target in enumerate(adapted):
            adapt = target and self.rows(target.part).take(
                np.concatenate(self.sources(target.part, target.adapt))
            )
            scratch = Path(self.spec["scratch"]) / f"{number}-{count}"
            model = fit_best(
                self.kind,
                self.target,
                self.settings,
                self.spec["grid"],
                replace(data, adapt=adapt, scratch=scratch),
            )
            shutil.rmtree(scratch, ignore_errors=True)
            mine = [
                t for t in tested if target is None or t is target or (t.part.use == "noise" and not count)
            ]
            tables += [self.predict(model, t, run, "test", folder) for t in mine]
            if len(validation) and tested and not count and self.spec["scores_validation"]:
                held = self.data.in_role(run, self.data.own.table["unit"].to_numpy(), VALIDATION)
                tables.append(
                    self.predict(model, Tested(self.data.own, held, held[:0]), run, "validation", folder)
                )
            if number == self.spec["kept"] and not count:
                self._keep(model, data, folder / "model")
            write_json(
                folder / "facts.json",
                {"chosen": {key: model.settings[key] for key in self.spec["grid"]}} | _counts(data),
            )
        if tables:
            pl.concat(tables).write_parquet(folder / "predictions.parquet")
        if self.spec["permutations"] and tested and tested[0].part is self.data.own:
            self._refit(run, train, tested[0].test, folder)

    def _training_rows(self, run: Run, final: bool) -> tuple[np.ndarray, np.ndarray]:
        own = self.rows(self.data.own)
        train, validation = (self.data.in_role(run, own.child, role) for role in (TRAIN, VALIDATION))
        # A model that tunes itself has no use for validation rows, unless they are what tells its fits apart.
        if not self.spec["validates"] and (final or self.design["method"] != "nested"):
            train, validation = np.union1d(train, validation), validation[:0]
        missing = [name for y, name in enumerate(self.target.classes) if y not in own.y[train]]
        if (
            missing
            or len(np.unique(own.child[train])) < 2
            or (self.spec["validates"] and not len(validation))
        ):
            lack = f"no training example of '{missing[0]}'" if missing else "too few children with examples"
            raise UserError(
                f"{self.spec['where']}: split {run['split']} has {lack}. Add recordings, or relax `examples`, "
                "which drops short and overlapped utterances."
            )
        return train, validation

    def predict(self, model: Model, tested: Tested, run: Run, role: str, folder: Path) -> pl.DataFrame:
        part = tested.part
        index = tested.test[[len(rows) > 0 for rows in self.sources(part, tested.test)]]
        unlabelled = replace(self.rows(part), y=np.empty(0))
        output = (
            combine(self.sources(part, index), lambda rows: model.predict(unlabelled.take(rows)))
            if len(index)
            else np.empty(0)
        )
        output = output.reshape(len(index), self.target.outputs)
        if not np.isfinite(output).all():
            raise UserError(
                f"{self.spec['where']}: training diverged. Lower the model's learning rate under `settings`."
            )
        first = run is self.design["runs"][0] and role == "test" and part is self.data.own
        if first and not self.reading["per_recording"] and not part.sample.per_recording:
            shown = index[:: math.ceil(len(index) / MOST_EMBEDDED) or 1]
            if len(shown) and (vectors := model.embed(unlabelled.take(shown))) is not None:
                np.savez(folder / "embeddings.npz", vectors=vectors, y=self.rows(part).y[shown])
        columns = {f"output_{number}": pl.Series(values) for number, values in enumerate(output.T)}
        return part.table[index].with_columns(**run_columns(run), role=pl.lit(role), **columns)

    def _keep(self, model: Model, data: Training, folder: Path) -> None:
        folder.mkdir()
        model.save(folder)
        inputs = {
            name: how | {"settings": pinned(how["settings"], self.spec["encoders"])}
            for name, how in self.reading["inputs"].items()
        }
        described = {key: self.design[key] for key in ("target", "selection")}
        described |= {"settings": dict(model.settings), "reading": self.reading | {"inputs": inputs}}
        write_json(folder / "described.json", described | _counts(data))

    def _shuffled(self, repeat: int) -> np.ndarray | None:
        """[row of the model, shuffle]; None where labels differ within a recording.

        A k-fold is balanced on the true labels, which free shuffles would not be. That alone would make
        them score lower, so each repeat shuffles within its own test folds and takes its share of the count.
        """
        own = self.data.own
        _, owner = own.sample.items(self.reading["per_recording"])
        y, count, block = self.rows(own).y, self.spec["permutations"], None
        if varies_within(owner, y):
            return None
        _, first, row = np.unique(owner, return_index=True, return_inverse=True)
        units = self.rows(own).child[first]
        if self.design["method"] == "kfold":
            runs = [run for run in self.design["runs"] if run["repeat"] == repeat]
            count = math.ceil(count * len(runs) / len(self.design["runs"]))
            if len(np.unique(units)) >= 3 * len(runs):
                block = np.array([np.array(list(run["roles"]))[units] == TEST for run in runs]).argmax(axis=0)
        return shuffle_labels(
            y[first], units, count, np.random.default_rng([self.design["seed"], 4, repeat]), block
        )[row]

    def _refit(self, run: Run, train: np.ndarray, test: np.ndarray, folder: Path) -> None:
        labels = self.shuffled(run["repeat"] if self.design["method"] == "kfold" else 0)
        if labels is not None:
            own = self.rows(self.data.own)
            needed, row = np.unique(np.concatenate(self.sources(self.data.own, test)), return_inverse=True)
            model = self.kind(self.target, self.settings)
            output = model.predict_refitted(
                own.take(train), labels[train], replace(own, y=np.empty(0)).take(needed)
            )
            np.savez(folder / "null.npz", truth=labels[needed], output=output.astype(np.float32), row=row)


def run_columns(run: Run) -> dict[str, pl.Expr]:
    return {key: pl.lit(run[key], pl.Int64) for key in ("repeat", "split", "fold")}


def _counts(data: Training) -> dict[str, int]:
    rows = data.train
    tables: Sequence[np.ndarray] = [values for values in rows.inputs.values() if values.dtype != object]
    empty = np.any([np.isnan(values).all(axis=1) for values in tables], axis=0).sum() if tables else 0
    children = len(np.union1d(rows.child, data.validation.child))
    return {
        "training_rows": len(rows) + len(data.validation),
        "training_children": children,
        "rows_without_features": int(empty),
    }
