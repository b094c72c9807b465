"""Tables with a header, ChildProject's among them, and start, end and label with none, as Audacity writes."""

import csv
import math
import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from pathlib import Path

from vocalmark.annotations.entries import Contents, Entry, Speakers
from vocalmark.annotations.labels import (
    IGNORE,
    MATURITY_KINDS,
    is_transcript,
    label_key,
    transcript_kind,
    usual_kind,
)
from vocalmark.annotations.marks import UNCHECKED, mark, milliseconds
from vocalmark.annotations.rttm import WHICH_CHILD, classifier_meanings
from vocalmark.errors import UserError
from vocalmark.segments import Segment
from vocalmark.tables.cells import Numbers, clock_seconds, is_missing
from vocalmark.tables.read import Table, read_table

UNIT = r"(?:_?time)?(?:_(?:in_)?(?:s|secs?|seconds|ms|msecs?|milliseconds|(?:hh_mm_)?ss_m(?:s|sec)))?"
# For each thing that we need, its headers, the surest first.
HEADERS = {
    "start": [rf"(?:segment_)?(?:start|onset|begin|from|tmin|xmin){UNIT}"],
    "end": [rf"(?:segment_)?(?:end|offset|stop|to|tmax|xmax){UNIT}"],
    "duration": [rf"(?:duration|dur|length){UNIT}"],
    "speaker": [
        "speaker_type",
        "speaker|who|talker",
        "speaker_(?:id|label)|role",
        "tier",
        "label|annotation",
    ],
    "kind": [
        "kind",
        "vcm_type",
        "(?:voc(?:ali[sz]ation)?_)?type",
        "label|annotation|text|transcript(?:ion)?",
    ],
    "recording": ["recording(?:_id|_filename)?|uid|uri|file(?:_?name)?|audio"],
    "source": ["source"],
}
IN_MILLISECONDS = re.compile(r"segment_(?:onset|offset)|(?!.*_ss_).*_(?:ms|msecs?|milliseconds)")
TIME = re.compile(r"\s*-?\d[\d.,:]*(e-?\d+)?\s*")
HEADLESS_COLUMNS = 12  # ELAN's export has no more
CODES = re.compile(r"kind|(?:voc\w*_)?type")  # headers over a lab's codes, and never over what was said
# ChildProject has no type for an adult of unknown sex.
SPEAKER_TYPES = {"child": "CHI", "adult": "FEM", "other": "OCH"}


def read(path: Path, speakers: Speakers) -> Contents:
    table = read_table(path, _fit, lambda row: _first_time(row) is not None)
    contents = Contents()
    if table.header:
        places = _places(table.header)
        if not {"start", "speaker"} <= places.keys() or not places.keys() & {"end", "duration"}:
            raise UserError(
                f"{path}: its columns are {', '.join(filter(None, table.header))}. "
                "An annotation needs `start`, `end` (or `duration`) and `speaker`: rename or add them."
            )
    else:
        table, places = _without_header(table, contents)
    _read_rows(table, places, contents)
    labels = {label_key(label) for label in {e.label for e in contents.entries}}
    is_childproject = "speaker_type" in table.header
    # ChildProject renames VTC's KCHI to CHI but keeps its SPEECH, and people write `speech` too.
    if "kchi" in labels:
        contents.meanings = classifier_meanings(labels)
    elif "speech" in labels and not is_childproject:
        if "chi" in labels and not speakers.given("CHI"):
            contents.problems.append(WHICH_CHILD)
        if labels <= {"speech", "chi", "fem", "mal"}:
            contents.meanings = classifier_meanings(labels)
    if is_childproject:  # its NA is noise, silence or an unclear speaker
        contents.meanings |= {"na": IGNORE, "": IGNORE, "speech": IGNORE}
    return contents


def _places(header: list[str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for role, patterns in HEADERS.items():
        matches = (
            place
            for pattern in patterns
            for place, name in enumerate(header)
            if place not in places.values() and re.fullmatch(pattern, name)
        )
        if (place := next(matches, None)) is not None:
            places[role] = place
    return places


def _fit(names: list[str]) -> int:
    # A row of data may well be labelled `start`, but a header holds no times.
    if any(name.replace("_", "").isdigit() for name in names[:2]):
        return 0
    found = len(_places(names).keys() & {"start", "end", "duration", "speaker"})
    return found if found > 1 else 0


def _first_time(row: list[str]) -> int | None:
    """The place of the first two times that stand side by side."""
    is_time = [bool(TIME.fullmatch(cell)) for cell in row[:HEADLESS_COLUMNS]]
    return next((place for place, pair in enumerate(pairwise(is_time)) if all(pair)), None)


def _without_header(table: Table, contents: Contents) -> tuple[Table, dict[str, int]]:
    """Start and end stand side by side, with the label after them or, in ELAN's export, before."""
    kept = Table([], [], [])
    for line, row in zip(table.lines, table.rows, strict=True):
        alone = not any(row[1:])
        cells = row[0].split(None, 2) if alone else row[:HEADLESS_COLUMNS]
        is_title = not kept.rows and line != table.lines[-1] and not TIME.fullmatch(cells[0])
        if row[0].startswith("\\"):
            contents.skipped["Audacity's frequency ranges"] += 1
        elif alone and (is_title or row[0].startswith("#")) and _first_time(cells) is None:
            contents.skipped["titles and comments"] += 1
        else:
            kept.lines.append(line)
            kept.rows.append(cells)
    width = max([4, *map(len, kept.rows)])
    for row in kept.rows:
        row += [""] * (width - len(row))
    if kept.rows and (start := _first_time(kept.rows[-1])):
        end = start + _spellings(kept.rows[-1][start:])
        return kept, {"start": start, "end": end, "speaker": 0, "kind": width - 1}
    return kept, {"start": 0, "end": 1, "speaker": 2, "kind": 3}


def _spellings(cells: list[str]) -> int:
    """ELAN can write each time in up to three ways, side by side: 00:00:02.260, 2.26 and 2260."""
    times = [
        clock_seconds(cell) if ":" in cell else Numbers([]).read(cell)
        for cell in takewhile(TIME.fullmatch, cells)
    ]
    first, count = times[0] or 0, 1
    for time in times[1 : len(times) // 2]:
        if time is None or not any(math.isclose(time, first * scale) for scale in (1, 1000)):
            break
        count += 1
    return count


def _read_rows(table: Table, places: dict[str, int], contents: Contents) -> None:
    numbers = Numbers(table.rows)
    last = "end" if "end" in places else "duration"
    names = {role: table.header[place] if table.header else role for role, place in places.items()}
    per_second = {role: 1000 if IN_MILLISECONDS.fullmatch(names[role]) else 1 for role in ("start", last)}

    def seconds(row: list[str], role: str) -> float:
        cell = row[places[role]]
        if ":" in cell and (time := clock_seconds(cell)) is not None:
            return time
        if (number := numbers.read(cell)) is None:
            remedy = "Give seconds, such as 12.5."
            if not table.header and row is table.rows[0]:
                remedy += " If this row is a header, name the columns start, end and speaker."
            raise ValueError(f"{names[role]} is '{cell[:40]}', which is not a time. {remedy}")
        return number / per_second[role]

    def column(role: str) -> list[str]:
        return [row[places[role]] for row in table.rows] if role in places else [""] * len(table.rows)

    kinds = _kinds(column("kind"), names.get("kind", "") if table.header else "")
    for line, row, kind, source, recording in zip(
        table.lines, table.rows, kinds, column("source"), column("recording"), strict=True
    ):
        try:
            if table.header and len(row) > len(table.header) and (problem := table.overflow(row)):
                raise ValueError(problem)
            start, end = seconds(row, "start"), seconds(row, last)
        except ValueError as error:
            contents.problems.append(f", row {line}: {error}")
            continue
        if source.lower().startswith(("automatic", "[auto")):
            kind += source if source.startswith("[") else UNCHECKED
        end = end if last == "end" else round(start + end, 6)
        contents.entries.append(Entry(start, end, row[places["speaker"]], kind, line, recording))


def _kinds(cells: list[str], header: str) -> list[str]:
    kinds = {cell: "" if is_missing(cell) else cell for cell in set(cells)}
    if header == "vcm_type":
        kinds = {cell: MATURITY_KINDS.get(cell.lower(), "") for cell in kinds}
    elif not CODES.fullmatch(header) and is_transcript([kinds[cell] for cell in cells]):
        kinds = {cell: usual_kind(text) or transcript_kind(text) for cell, text in kinds.items()}
    return [kinds[cell] for cell in cells]


def write(path: Path, segments: Sequence[Segment]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(["segment_onset", "segment_offset", "speaker_type", "kind", "source"])
        rows.writerows(
            [
                milliseconds(s.start),
                milliseconds(s.end),
                SPEAKER_TYPES[s.speaker],
                s.kind,
                mark(s) or s.source,
            ]
            for s in segments
        )
