"""What a corpus holds: its sheet, with each row's media header and annotation read and checked."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vocalmark.config.schema import NO_SEGMENTER, Corpus
from vocalmark.corpus.answers import read_answers
from vocalmark.corpus.claims import disputes
from vocalmark.corpus.inspection import Inspected, inspect, state_of
from vocalmark.corpus.recording import LEAST_UNLABELLED, mostly_automatic
from vocalmark.corpus.segments import Answer
from vocalmark.corpus.sheet import Row, Sheet, read_sheet
from vocalmark.errors import Problems


@dataclass(frozen=True, kw_only=True)
class Entry(Inspected):
    """A usable row."""

    row: Row

    @property
    def source(self) -> Path:
        path = self.row.audio or self.row.features
        assert path is not None
        return path

    @property
    def unlabelled(self) -> float:
        """Seconds in which it is not known who vocalizes."""
        return self.duration - sum(end - start for start, end in self.labels.covered)

    def voiced(self, speakers: Iterable[str]) -> tuple[float, float]:
        """About how many utterances of these speakers it has, and their seconds. A guess where unlabelled."""
        tallies = [tally for key, tally in self.heard.items() if key.startswith(tuple(speakers))]
        guess = self.unlabelled / 4 if self.unlabelled > 1e-6 else 0.0
        return sum(count for count, _ in tallies) + guess, sum(seconds for _, seconds in tallies) + guess

    @property
    def needs_segmenting(self) -> bool:
        return self.unlabelled > (LEAST_UNLABELLED if self.labels.covered else 0)

    @property
    def age_months(self) -> float | None:
        given = (
            (self.row.values.get(name), months) for name, months in (("age_months", 1), ("age_years", 12))
        )
        return next((age * months for age, months in given if isinstance(age, float)), None)


@dataclass(frozen=True)
class Inventory:
    name: str
    config: Corpus
    sheet: Sheet
    entries: dict[str, Entry]  # by recording, in that order
    inspected: dict[str, Inspected]  # by the state of a row and its files

    @cached_property
    def excluded(self) -> dict[str, int]:
        return dict(sorted(Counter(row.exclude for row in self.sheet.rows if row.exclude).items()))

    @cached_property
    def skipped(self) -> Counter[str]:
        return sum((Counter(entry.skipped) for entry in self.entries.values()), Counter())

    @cached_property
    def participants(self) -> set[str]:
        return {entry.row.participant for entry in self.entries.values()}

    @cached_property
    def segmented(self) -> dict[str, Entry]:
        """The entries that its segmenter gets. Nobody's annotation is added to unless the config says so."""
        return {
            name: entry
            for name, entry in self.entries.items()
            if entry.needs_segmenting
            and self.config.segmenter != NO_SEGMENTER
            and (self.config.segmenter or not entry.labels.covered)
        }

    @cached_property
    def unchecked(self) -> list[str]:
        """The other recordings whose segments are mostly automatic: their annotation is a file to review."""
        others = (name for name in self.entries if name not in self.segmented)
        return [name for name in others if mostly_automatic(self.entries[name].labels)]

    @cached_property
    def only_clips(self) -> bool:
        return all(entry.row.speaker for entry in self.entries.values())

    @property
    def synthetic(self) -> bool:
        return any(entry.row.values.get("synthetic") == "yes" for entry in self.entries.values())

    def answers_in(self, path: Path) -> dict[str, list[Answer]]:
        """By recording, also for the rows that are excluded or have no sound."""
        durations = {row.recording: math.inf for row in self.sheet.rows}
        return read_answers(
            path, durations | {name: e.duration for name, e in self.entries.items() if e.duration}
        )

    def where(self, row: Row) -> str:
        return f"{self.sheet.path}, row {row.line}"


def take_inventory(
    name: str,
    config: Corpus,
    sheet_path: Path,
    problems: Problems,
    known: Mapping[str, Inspected] = {},
    required: Sequence[str] = ("recording", "participant"),
) -> Inventory:
    """`known` is an earlier inventory's `inspected`: reading every file again would make a rerun slow."""
    sheet = read_sheet(sheet_path, config.columns, required, config.missing)
    problems += sheet.problems
    inventory = Inventory(name, config, sheet, {}, {})
    entries = {}
    for row in sheet.rows:
        if not row.exclude and (row.audio or row.features):
            with problems.collect(f"{inventory.where(row)}: "):
                state, missing = state_of(row)
                found = inventory.inspected[state] = known.get(state) or inspect(row, config, missing)
                entries[row.recording] = Entry(row=row, **vars(found))
    inventory.entries.update(sorted(entries.items()))
    claims = [(entry.row, claim) for entry in entries.values() for claim in entry.claims]
    problems += [f"{inventory.where(row)}: {problem}" for row, problem in disputes(sheet.rows, claims)]
    if all(row.exclude for row in sheet.rows):
        problems.append(
            f"{sheet.path}: no row is left to use. Add recordings, or clear some cells of `exclude`."
        )
    return inventory
