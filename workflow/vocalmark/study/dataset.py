"""A task's labelled rows, and who plays which role in each run. No other code decides what a fit sees."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from vocalmark.corpus.recording import Example
from vocalmark.corpus.segment_tables import read_segment_tables
from vocalmark.study.classes import OF_EXAMPLES, example_class
from vocalmark.study.design import TEST, Design, Run, Share
from vocalmark.study.sample import Sample

ADAPT_EXAMPLES = 30


@dataclass(frozen=True, eq=False)
class Part:
    """One corpus in one task. `use` is own, test, noise or pretrain."""

    corpus: str
    use: str
    sample: Sample
    participant: np.ndarray  # per recording, as are the next four
    visit: np.ndarray  # its place among the visits
    unit: np.ndarray  # the number of the child or family
    scored: np.ndarray
    label: np.ndarray
    example_label: np.ndarray

    def y(self, recordings: bool) -> np.ndarray:
        return self.label if recordings else self.example_label

    @cached_property
    def table(self) -> pl.DataFrame:
        """One row for each prediction that can be made."""
        items, owner = self.sample.items(self.sample.per_recording)
        audio = [item.recording.duration > 0 for item in items]
        return pl.DataFrame(
            {
                "corpus": [self.corpus] * len(items),
                "recording": [item.recording.name for item in items],
                "participant": self.participant[owner].tolist(),
                "start": [item.start if timed else None for item, timed in zip(items, audio, strict=True)],
                "end": [item.end if timed else None for item, timed in zip(items, audio, strict=True)],
                "unit": self.unit[owner],
                "y": self.y(self.sample.per_recording),
            },
            schema_overrides=dict.fromkeys(("corpus", "recording", "participant"), pl.String)
            | dict.fromkeys(("start", "end", "y"), pl.Float64),
        )


class Tested(NamedTuple):
    """Rows of a part's table."""

    part: Part
    test: np.ndarray
    adapt: np.ndarray


class Dataset:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.parts = [self._part(share) for share in design.shares]
        self.own = self.parts[0]
        self.pretrain = next((part for part in self.parts if part.use == "pretrain"), None)

    def _part(self, share: Share) -> Part:
        members, target = share.members, share.target
        recordings = read_segment_tables(share.segments, [member.recording for member in members])
        from_annotation = target.name in OF_EXAMPLES

        def usable(example: Example) -> bool:
            # A segmenter's own guesses are no truth to learn or test who speaks.
            return (
                example.source == "annotation"
                and example_class(example.speaker, example.kind, target) is not None
            )

        sample = Sample.select(
            recordings, self.design.selection, usable if from_annotation else lambda e: True
        )
        label = np.array([member.label for member in members], dtype=float)
        by_example = (
            [example_class(e.speaker, e.kind, target) for e in sample.examples]
            if from_annotation
            else label[sample.owner]
        )
        return Part(
            share.corpus,
            share.use,
            sample,
            np.array([member.participant for member in members]),
            np.array([member.visit for member in members]),
            np.array([member.unit for member in members]),
            np.array([member.scored for member in members], dtype=bool),
            label,
            np.array(by_example, dtype=float),
        )

    def in_role(self, run: Run, units: np.ndarray, role: int) -> np.ndarray:
        """Which of the own corpus's rows, given by their units, have this role."""
        return np.flatnonzero(run.roles[units] == role)

    def tested(self, run: Run) -> list[Tested]:
        """What a run tests in each corpus. Every model of the task gets the same rows."""
        others = [part for part in self.parts if part.use in ("test", "noise")]
        adapted = [part for part in others if part.use == "test"] or [self.own]
        tested = []
        for part in [self.own, *others]:
            table = part.table
            rows = (
                self.in_role(run, table["unit"].to_numpy(), TEST)
                if part is self.own
                else np.arange(len(table))
            )
            if not part.scored.all():  # only in a task whose rows are recordings
                rows = rows[part.scored[rows]]
            rng = np.random.default_rng([self.design.seed, run.split, zlib.crc32(part.corpus.encode())])
            adapt = rows[:0]
            if self.design.adapts and any(part is target for target in adapted):
                adapt = _draw(table, rows, ADAPT_EXAMPLES // len(self.design.target.classes), rng, share=0.5)
                rows = np.setdiff1d(rows, adapt)
            if part is not self.own and self.design.test_examples and self.design.target.classes:
                rows = _draw(table, rows, self.design.test_examples, rng)
            if len(rows):
                tested.append(Tested(part, rows, adapt))
        return tested


def run_columns(run: Run) -> dict[str, pl.Expr]:
    return {key: pl.lit(getattr(run, key), pl.Int64) for key in ("repeat", "split", "fold")}


def _draw(
    table: pl.DataFrame, rows: np.ndarray, count: int, rng: np.random.Generator, share: float = 1.0
) -> np.ndarray:
    """Up to `count` rows of each class, and at most `share` of it, from as many children as possible."""
    shuffled = table.with_row_index()[rng.permutation(rows)]
    turn = pl.int_range(pl.len())
    spread = shuffled.sort(turn.over("y", "unit"), maintain_order=True)
    kept = spread.filter((turn < pl.min_horizontal(count, (pl.len() * share).floor())).over("y"))
    return np.sort(kept["index"].to_numpy().astype(int))
