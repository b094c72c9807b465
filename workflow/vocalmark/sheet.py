"""The lab's sheet: one row per recording."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from vocalmark.annotations.labels import IGNORE, label_key, usual_kind, usual_speaker
from vocalmark.errors import Problems, UserError, suggest
from vocalmark.segments import KINDS
from vocalmark.tables.cells import MISSING, AmbiguousNumber, Numbers, clock_seconds, is_missing
from vocalmark.tables.export import from_text
from vocalmark.tables.read import Table, column_name, read_table

__all__ = ["SCALES", "Row", "Sheet", "column_name", "read_sheet"]

SCALES: dict[str, tuple[float, float]] = {
    "ados_sa": (0, 22),
    "ados_rrb": (0, 8),
    "ados_total": (0, 30),
    "ados_css": (1, 10),
    "ados_sa_css": (1, 10),
    "ados_rrb_css": (1, 10),
    "cars_total": (15, 60),
    "scq_total": (0, 39),
}
# Months end below 888 and 999, which are common codes for a missing value.
AGES = {"age_months": (0, 880), "age_years": (0, 120)}
RANGES = SCALES | AGES
FIXED = (
    *("recording", "participant", "audio", "features", "annotation", "annotated_from", "annotated_to"),
    *("speaker", "kind", "channel", "split", "exclude"),
)
# Read as a lab's own columns, these would leave an annotation unused or a withdrawn child in the study.
ALIASES = {
    "recording": ("recording_id",),
    "participant": ("participant_id",),
    "audio": ("audio_file", "audio_path"),
    "annotation": ("annotation_file", "annotation_path", "annotation_1", "annotations"),
    "exclude": ("excluded", "exclusion", "exclusion_reason", "exclude_reason", "reason_for_exclusion"),
}
NO_ID = frozenset({cell for cell in MISSING if cell and not cell.isalpha()} | {"missing", "unknown"})
RATER = re.compile(r"annotation_(\d+)")
SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "devel", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
SEXES = {
    **dict.fromkeys(("m", "male", "boy", "man"), "m"),
    **dict.fromkeys(("f", "female", "girl", "woman"), "f"),
}
NOT_EXCLUDED = frozenset(
    (MISSING - {"missing"})  # which here is a reason
    | {"no", "n", "false", "f", "0", "0.0", "none", "include", "included", "keep", "ok"}
    | {"non", "faux", "nein", "falsch", "falso", "nee", "onwaar"}  # Excel writes FALSE in its own language
)

Value = str | float | None


@dataclass(frozen=True)
class Row:
    line: int
    recording: str
    participant: str
    audio: Path | None = None
    features: Path | None = None
    annotation: Path | None = None
    annotated_from: float | None = None
    annotated_to: float | None = None
    speaker: str | None = None
    kind: str | None = None
    channel: int | None = None
    split: str | None = None
    exclude: str | None = None
    raters: tuple[Path, ...] = ()
    values: dict[str, Value] = field(default_factory=dict)


@dataclass(frozen=True)
class Sheet:
    path: Path
    columns: list[str]  # those of `Row.values`
    rows: list[Row]
    problems: list[str]
    # For a column that is text only because of a few words among its numbers, a message for each of them.
    strays: dict[str, list[str]] = field(default_factory=dict)


def read_sheet(
    path: Path, columns: Mapping[str, str] = {}, required: Sequence[str] = ("recording", "participant")
) -> Sheet:
    """Read a sheet. `columns` maps our name of a column to the lab's header."""
    renamed = {column_name(ours): column_name(theirs) for ours, theirs in columns.items()}
    expected = {*FIXED, *renamed.values(), *chain(*ALIASES.values())}
    table = read_table(path, lambda names: len(expected.intersection(names)))
    for ours, aliases in ALIASES.items():
        if ours not in table.header and (present := [alias for alias in aliases if alias in table.header]):
            renamed.setdefault(ours, present[0])
    reader = _Reader(path, table, _locate(path, table.header, renamed, required))
    others = [name for name in reader.places if name not in FIXED and not RATER.fullmatch(name)]
    raters = sorted(filter(RATER.fullmatch, reader.places), key=lambda name: (len(name), name))
    parsers: dict[str, Callable[[str], Any]] = {
        **dict.fromkeys(("audio", "features", "annotation"), reader.file),
        **dict.fromkeys(("annotated_from", "annotated_to"), reader.seconds),
        "speaker": _speaker,
        "kind": _kind,
        "channel": reader.channel,
        "split": _split,
    }
    fixed = [
        table.lines,
        *([from_text(cell) for cell in reader.cells(name)] for name in ("recording", "participant")),
        *(reader.parse(name, parser) for name, parser in parsers.items()),
        reader.reasons,
    ]
    rater_files = [reader.parse(name, reader.file) for name in raters]
    values = {name: reader.values(name) for name in others}
    rows = [
        Row(
            *cells,  # type: ignore[call-arg]
            tuple(files[index] for files in rater_files if files[index]),
            {name: column[index] for name, column in values.items()},
        )
        for index, cells in enumerate(zip(*fixed, strict=True))
    ]
    found = [*reader.problems, *_check_rows([row for row in rows if not row.exclude], required)]
    problems = [f"{path}, row {line}: {problem}" for line, problem in sorted(found)]
    if not rows:
        problems.append(f"{path}: there is no row under the header. Add one for each recording.")
    return Sheet(path, others, rows, problems, reader.strays)


def _locate(
    path: Path, header: list[str], renamed: dict[str, str], required: Sequence[str]
) -> dict[str, int]:
    """The place in a row of each column, under our name for it."""
    if not any(header):
        raise UserError(f"{path}: the file is empty. It needs a header, and a row for each recording.")
    problems = Problems()
    names = [name for name in header if name]
    for name, count in Counter(names).items():
        if count > 1:
            problems.append(f"{path}: {count} columns are named '{name}'. Rename or delete all but one.")
    places = {name: header.index(name) for name in names if name in FIXED or name not in renamed.values()}
    for ours, theirs in renamed.items():
        if theirs in names:
            places[ours] = header.index(theirs)
        else:
            problems.append(
                f"{path}: there is no column '{theirs}', which `columns:` gives for {ours}. "
                + suggest(theirs, names)
            )
    for name in required:
        if name not in places and name not in renamed:
            problems.append(
                f"{path}: there is no column '{name}' among {', '.join(names)}. "
                f"Add it, or give its header in the corpus's settings: `columns: {{{name}: HEADER}}`."
            )
    problems.raise_any()
    return places


class _Reader:
    """Reads a column at a time, and each distinct cell of it once."""

    def __init__(self, path: Path, table: Table, places: dict[str, int]) -> None:
        self.path, self.table, self.places = path, table, places
        self.folder = path.absolute().parent
        self.numbers = Numbers(table.rows)
        self.strays: dict[str, list[str]] = {}
        self.reasons = [None if cell.lower() in NOT_EXCLUDED else cell for cell in self.cells("exclude")]
        self.problems = [
            (line, problem)
            for line, row, reason in zip(table.lines, table.rows, self.reasons, strict=True)
            if len(row) > len(table.header) and not reason and (problem := table.overflow(row))
        ]

    def cells(self, name: str) -> list[str]:
        if (place := self.places.get(name)) is None:
            return [""] * len(self.table.rows)
        return [row[place] for row in self.table.rows]

    def included(self, name: str) -> list[tuple[int, str]]:
        rows = zip(self.table.lines, self.cells(name), self.reasons, strict=True)
        return [(line, cell) for line, cell, reason in rows if not reason]

    def parse(self, name: str, parser: Callable[[str], Any]) -> list[Any]:
        """`parser` raises ValueError for a cell that it refuses, which then reads as None."""
        cells, meanings, errors = self.cells(name), {}, {}
        for cell in set(cells):
            try:
                meanings[cell] = None if is_missing(cell) else parser(cell)
            except ValueError as error:
                meanings[cell], errors[cell] = None, f"{name} {error}"
        if errors:
            self.problems += [(line, errors[cell]) for line, cell in self.included(name) if cell in errors]
        return [meanings[cell] for cell in cells]

    def file(self, cell: str) -> Path:
        # Windows puts quotes around a path that is copied from Explorer.
        typed = from_text(cell).strip('"')
        name = typed.replace("\\", "/")
        if name != typed or not name.isascii():
            # macOS stores an accent apart from its letter, and a backslash may be part of a name.
            spellings = (typed, name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD")))
            name = next((spelling for spelling in spellings if os.path.lexists(self.folder / spelling)), name)
        return Path.home() / name[2:] if name.startswith("~/") else self.folder / name

    def seconds(self, cell: str) -> float:
        seconds = clock_seconds(cell) if ":" in cell else self.numbers.read(cell)
        if seconds is None or seconds < 0:
            raise ValueError(f"is '{cell}'. Give seconds from the start of the file, such as 90.5.")
        return seconds

    def channel(self, cell: str) -> int:
        number = {"left": 1, "l": 1, "right": 2, "r": 2}.get(cell.lower()) or self.numbers.read(cell)
        if number is None or number < 1 or number % 1:
            raise ValueError(
                f"is '{cell}'. Give a whole number, counted from 1, or leave it empty to mix all."
            )
        return int(number)

    def values(self, name: str) -> list[Value]:
        """A column of the lab's own, as numbers or as labels."""
        counts = Counter(cell for _, cell in self.included(name) if not is_missing(cell))
        words = {cell for cell in counts if not self._is_number(cell)}
        mostly_numbers = 2 * sum(counts[word] for word in words) < counts.total()
        is_score = name.startswith("ados_") and "module" not in name and mostly_numbers
        if not words or name in RANGES or is_score:
            return self.parse(name, lambda cell: self._score(name, cell))
        if mostly_numbers:
            self.strays[name] = [
                f"{self.path}, row {line}: {name} {_not_a_number(cell)}"
                for line, cell in self.included(name)
                if cell in words
            ]
        labels = _unify(counts, SEXES if name in ("sex", "adult_sex") else {})
        if "+" in labels:  # then a dash is its opposite, and not a gap
            labels["-"] = "-"
        return [labels.get(cell, None if is_missing(cell) else cell) for cell in self.cells(name)]

    def _is_number(self, cell: str) -> bool:
        try:
            return self.numbers.read(cell) is not None
        except AmbiguousNumber:
            return True

    def _score(self, name: str, cell: str) -> float:
        if (number := self.numbers.read(cell)) is None:
            raise ValueError(_not_a_number(cell))
        low, high = RANGES.get(name, (number, number))
        if not low <= number <= high:
            raise ValueError(
                f"is {cell}, off its scale of {low} to {high}. Correct it, or leave it empty if unknown."
            )
        return number


def _not_a_number(cell: str) -> str:
    return f"is '{cell}', which is not a number. Correct it, or leave it empty if unknown."


def _unify(counts: Counter[str], known: dict[str, str]) -> dict[str, str]:
    """One spelling for labels that differ only in letter case, spaces or a full stop: the commonest."""
    chosen, labels = dict(known), {}
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
        words = from_text(cell).split()
        key = unicodedata.normalize("NFKC", "".join(words)).casefold().removesuffix(".")
        labels[cell] = chosen.setdefault(key, " ".join(words))
    return labels


def _speaker(cell: str) -> str:
    speaker = usual_speaker(cell)
    if speaker is None:
        raise ValueError(f"is '{cell}'. {suggest(cell, ('child', 'adult', 'other', 'noise'))}")
    return "noise" if speaker == IGNORE else speaker


def _kind(cell: str) -> str:
    if (kind := usual_kind(cell)) is None:
        raise ValueError(f"is '{cell}'. {suggest(cell, KINDS)}")
    return kind


def _split(cell: str) -> str:
    if (split := SPLITS.get(label_key(cell))) is None:
        raise ValueError(f"is '{cell}'. {suggest(cell, set(SPLITS.values()))}")
    return split


def _check_rows(rows: list[Row], required: Sequence[str]) -> list[tuple[int, str]]:
    """Problems that lie between cells or between rows."""
    problems = []
    recordings: dict[str, Row] = {}
    children: dict[str, Row] = {}
    visits: dict[tuple[str, Value], list[Row]] = defaultdict(list)
    for row in rows:
        found = [
            f"{name} is empty. Fill it in, or give a reason under `exclude`."
            for name in ("recording", "participant")
            if name in required and not getattr(row, name)
        ]
        if row.audio and row.features:
            found.append("both `audio` and `features` are given. Keep one.")
        elif not (row.audio or row.features):
            found.append(
                "there is no file under `audio` or `features`. Give one, or a reason under `exclude`."
            )
        if row.annotated_to is not None and row.annotated_to <= (row.annotated_from or 0):
            found.append(
                f"annotated_to is {row.annotated_to:g}, which is not after annotated_from "
                f"({row.annotated_from or 0:g}). Correct one of them."
            )
        if row.recording and (first := recordings.setdefault(row.recording.casefold(), row)) is not row:
            found.append(f"recording '{row.recording}' is also in row {first.line}. Give each its own id.")
        child = "".join(row.participant.split()).casefold()
        if child in NO_ID and "participant" in required:
            found.append(
                f"participant is '{row.participant}'. Give the child's id, or a reason under `exclude`."
            )
        elif (first := children.setdefault(child, row)).participant != row.participant:
            found.append(
                f"participant '{row.participant}' is written '{first.participant}' in row {first.line}. "
                "Spell one child's id one way, or give two children clearly different ids."
            )
        if row.participant and (diagnosis := row.values.get("diagnosis")) is not None:
            visit = visits[row.participant, row.values.get("visit")]
            visit.append(row)
            if diagnosis != (earlier := visit[0].values["diagnosis"]):
                found.append(
                    f"participant '{row.participant}' has the diagnosis '{diagnosis}', but '{earlier}' "
                    f"in row {visit[0].line}. Correct one, or tell the visits apart in a `visit` column."
                )
        problems += [(row.line, problem) for problem in found]
    return problems
