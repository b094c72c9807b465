"""One model on one task: fitting it for a run, and predicting that run's test rows."""

import math
import shutil
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from vocalmark import intervals
from vocalmark.errors import UserError
from vocalmark.evaluation.resampling import shuffle_rows, varies_within
from vocalmark.features.store import read_features
from vocalmark.files import write_json
from vocalmark.labels import OF_EXAMPLES
from vocalmark.manifest import pseudonym, target_of, write_manifest
from vocalmark.models.base import Model, Rows, Training
from vocalmark.models.novelty import describe_matrices, describe_training
from vocalmark.models.search import fit_best
from vocalmark.sample import combine
from vocalmark.segments import spans_of
from vocalmark.stages.dataset import TEST, TRAIN, VALIDATION, Dataset, Part, Run, Tested, run_columns
from vocalmark.stages.pinning import pinned

MOST_EMBEDDED = 2000  # test examples of the first run whose vectors are kept, to be drawn
CHECKED = 48  # values; a silent child's matrices have only their 49th, the count
LEAST_SPEECH = (0.2, 10.0)  # s; the bounds of what a bundle asks of a new recording


class Fitter:
    def __init__(self, spec: Mapping[str, Any], data: Dataset) -> None:
        self.spec, self.reading, self.data, self.design = spec, spec["reading"], data, data.design
        module, _, name = spec["implementation"].partition(":")
        self.kind: type[Model] = getattr(import_module(module), name)
        self.target = target_of(self.design["target"])
        self.settings = pinned(spec["settings"], spec["encoders"])
        self.rows, self.sources = cache(self._rows), cache(self._sources)
        self.shuffled, self.featureless = cache(self._shuffled), cache(self._featureless)

    def inputs(self, part: Part) -> Rows:
        batches = self.spec["features"][part.corpus]
        return part.sample.rows(self.reading, lambda name, examples: read_features(batches[name], examples))

    def labels(self, part: Part) -> np.ndarray:
        y = part.y(self.reading["per_recording"])
        return y.astype(int) if self.target.classes else y

    def _rows(self, part: Part) -> Rows:
        rows = self.inputs(part)
        return replace(rows, child=part.unit[rows.child], y=self.labels(part))

    def _sources(self, part: Part) -> np.ndarray:
        return part.sample.sources(self.reading)

    def fit_run(self, number: int | str, folder: Path) -> None:
        """`number` is that of one of the design's runs, or "final" for the model that tests nobody."""
        run = self.design["final"] if number == "final" else self.design["runs"][number]
        tested = [] if number == "final" else self.data.tested(run)
        train, validation = self._training_rows(run, number == "final")
        own, pretrain = self.rows(self.data.own), self.data.pretrain
        seed = np.random.default_rng(
            [self.design["seed"], run["repeat"], run["split"], run["fold"]]
        ).integers(2**31)
        source = self.rows(pretrain) if pretrain and self.spec["pretrains"] else None
        data, tables = Training(own.take(train), own.take(validation), int(seed), source), []
        # An adapted model is fitted anew for each corpus that gives it examples.
        targets: list[Any] = [t for t in tested if len(t.adapt)] if self.spec["adapts"] else [None]
        for count, target in enumerate(targets):
            adapt = target and self.rows(target.part).take(
                np.concatenate(self.sources(target.part)[target.adapt])
            )
            scratch = Path(self.spec["scratch"]) / f"{number}-{count}"
            model = fit_best(
                self.kind,
                self.target,
                self.settings,
                self.spec["grid"],
                replace(data, adapt=adapt, scratch=scratch),
            )
            beside = pl.lit(target and target.part.corpus, pl.String)  # the test set that its noise rows join
            mine = [t for t in tested if target is None or t is target or t.part.use == "noise"]
            tables += [self.predict(model, t, run, "test", folder).with_columns(beside=beside) for t in mine]
            if len(validation) and tested and not count and self.spec["scores_validation"]:
                held = self.data.in_role(run, self.data.own.table["unit"].to_numpy(), VALIDATION)
                tables.append(
                    self.predict(model, Tested(self.data.own, held, held[:0]), run, "validation", folder)
                )
            if number == self.spec["kept"] and not count:
                self._keep(model, np.union1d(train, validation), folder / "model")
            write_json(folder / "chosen.json", {key: model.settings[key] for key in self.spec["grid"]})
            shutil.rmtree(scratch, ignore_errors=True)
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
            or len(np.unique(own.child[np.r_[train, validation]])) < 2
            or not len(train)
            or (self.spec["validates"] and not len(validation))
        ):
            lack = f"no training example of '{missing[0]}'" if missing else "too few children with examples"
            raise UserError(
                f"{self.spec['where']}: split {run['split']} has {lack}. Add recordings, or relax "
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
            raise UserError(
                f"{self.spec['where']}: training diverged. Lower the model's learning rate under `settings`."
            )
        first = run is self.design["runs"][0] and role == "test" and part is self.data.own
        if first and len(index) and not self.reading["per_recording"] and not part.sample.per_recording:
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

    def _keep(self, model: Model, trained: np.ndarray, folder: Path) -> None:
        folder.mkdir()
        model.save(folder)
        inputs = {
            name: how | {"settings": pinned(how["settings"], self.spec["encoders"])}
            for name, how in self.reading["inputs"].items()
        }
        manifest = {
            "model": self.spec["model"],
            "settings": dict(model.settings),
            "reading": self.reading | {"inputs": inputs},
        }
        manifest |= {key: self.design[key] for key in ("target", "selection")}
        write_manifest(folder, manifest | {"training": self.describe_training(trained)})

    def describe_training(self, trained: np.ndarray) -> dict[str, Any]:
        own, rows = self.data.own, self.rows(self.data.own).take(trained)
        owner = own.sample.items(self.reading["per_recording"])[1][trained]
        recordings, target = np.unique(owner), self.design["target"]["name"]
        # As `predict` will judge them: each recording, or each example if the target is its own.
        groups = np.split(
            np.arange(len(rows)), np.flatnonzero((np.diff(owner) > 0) | (target in OF_EXAMPLES)) + 1
        )
        whole = own.sample.items(recordings=True)[0]
        ready = [whole[number] for number in recordings if whole[number].recording.audio is None]
        # Ready matrices are then all that a model can read, so any of its inputs holds them.
        batches = next(iter(self.spec["features"][own.corpus].values()), None) if ready else None
        speech = [
            intervals.total(spans_of(own.sample.recordings[number].segments, "child"))
            for number in recordings
        ]
        return {
            "rows": len(rows),
            "recordings": len(recordings),
            "heard": sorted(map(pseudonym, set(own.participant[recordings].tolist()))),
            "least_child_seconds": float(np.clip(np.quantile(speech, 0.05) / 2, *LEAST_SPEECH)),
            "matrices": describe_matrices(read_features(batches, ready)[0]) if batches else None,
            "features": describe_training(rows, groups) if target != "diarization" else None,
        }

    def _shuffled(self, repeat: int) -> np.ndarray | None:
        """[row, shuffle]: the row whose label each takes. None where labels differ within a recording.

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
        recordings, rng = owner[first], np.random.default_rng([self.design["seed"], 4, repeat])
        participant, visit = (
            np.unique(own.participant[recordings], return_inverse=True)[1],
            own.visit[recordings],
        )
        return first[
            shuffle_rows(y[first], units, count, rng, block=block, participant=participant, visit=visit)
        ][row]

    def _refit(self, run: Run, train: np.ndarray, test: np.ndarray, folder: Path) -> None:
        own = self.data.own
        donors = self.shuffled(run["repeat"] if self.design["method"] == "kfold" else 0)
        if donors is not None:
            labels = self.rows(own).y[donors]
            needed, row = np.unique(np.concatenate(self.sources(own)[test]), return_inverse=True)
            model = self.kind(self.target, self.settings)
            output = model.predict_refitted(
                self.rows(own).take(train), labels[train], self.unlabelled(own).take(needed)
            )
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
