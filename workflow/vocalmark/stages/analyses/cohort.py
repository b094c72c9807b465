"""What an analysis knows of a study's recordings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from vocalmark.files import read_json
from vocalmark.ingest import read_recordings
from vocalmark.recording import Recording


@dataclass(frozen=True)
class Member:
    corpus: str
    recording: str
    participant: str
    unit: int  # the number of its child or family within its corpus
    held_out: bool  # in a test set that no fit ever trains on
    values: dict[str, Any]  # the sheet's other columns
    labels: dict[str, float]  # by task: its score or class number


@dataclass(frozen=True)
class Cohort:
    corpus: str  # the study's own
    cut: dict[str, list[str]]
    rows: list[Member]
    classes: dict[str, list[str]]  # by task whose label belongs to a recording; none for a score
    permutations: int
    seed: int

    @classmethod
    def read(cls, spec: dict[str, Any]) -> Self:
        values = read_json(Path(spec["cohort"]))
        return cls(**values | {"rows": [Member(**row) for row in values["rows"]]})

    def recordings(self, rows: list[Member]) -> list[Recording]:
        corpora = {row.corpus for row in rows}
        found = {(corpus, r.name): r for corpus in corpora for r in read_recordings(self.cut[corpus])}
        return [found[row.corpus, row.recording] for row in rows]
