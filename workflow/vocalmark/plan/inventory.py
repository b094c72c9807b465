"""What a corpus holds: its sheet, with each row's media header and annotation read and checked."""

import hashlib
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from vocalmark import intervals, layout
from vocalmark.annotations import place, read_annotation
from vocalmark.audio.media import probe
from vocalmark.config.schema import Corpus
from vocalmark.errors import Problems, UserError
from vocalmark.features.matfile import read_matrices
from vocalmark.files import digest, read_json, write_json
from vocalmark.ingest import NO_LABELS, labels_of
from vocalmark.plan.code import code_digest, package_modules
from vocalmark.segments import spans_of
from vocalmark.sheet import Row, Sheet, read_sheet

LEAST_UNLABELLED = 0.5  # s
HASHED_WHOLE = 32 * 2**20  # bytes; of a larger file, hashing it all would hold up the login node


@dataclass(frozen=True)
class Entry:
    """A usable row."""

    row: Row
    fingerprint: str  # of the media or matrices
    duration: float
    media: dict[str, Any]  # rate, channels, codec and bit rate, from the header
    labels: dict[str, Any]  # segments, covered, annotated: see `vocalmark.ingest.labelled`
    raters: list[dict[str, Any]]  # the same, from the other annotations
    heard: dict[
        str, list[float]
    ]  # count and seconds by "speaker/kind"; "noise/unknown" is time with no voice
    skipped: dict[str, int]  # annotation rows that are no segments, by reason

    @property
    def source(self) -> Path:
        path = self.row.audio or self.row.features
        assert path is not None
        return path

    @property
    def unlabelled(self) -> float:
        """Seconds in which it is not known who vocalizes."""
        return self.duration - sum(end - start for start, end in self.labels["covered"])

    @property
    def needs_segmenting(self) -> bool:
        return self.unlabelled > (LEAST_UNLABELLED if self.labels["covered"] else 0)


@dataclass(frozen=True)
class Inventory:
    name: str
    config: Corpus
    sheet: Sheet
    entries: dict[str, Entry]  # by recording, in that order

    @cached_property
    def excluded(self) -> dict[str, int]:
        return dict(sorted(Counter(row.exclude for row in self.sheet.rows if row.exclude).items()))

    @cached_property
    def participants(self) -> set[str]:
        return {entry.row.participant for entry in self.entries.values()}

    @cached_property
    def only_clips(self) -> bool:
        return all(entry.row.speaker for entry in self.entries.values())

    @property
    def synthetic(self) -> bool:
        return any(entry.row.values.get("synthetic") == "yes" for entry in self.entries.values())

    def where(self, row: Row) -> str:
        return f"{self.sheet.path}, row {row.line}"


def take_inventory(
    name: str,
    config: Corpus,
    sheet_path: Path,
    project: Path | None,
    problems: Problems,
    required: Sequence[str] = ("recording", "participant"),
) -> Inventory:
    sheet = read_sheet(sheet_path, config.columns, required)
    problems += sheet.problems
    inventory = Inventory(name, config, sheet, {})
    # Reading every header and annotation again would make a run with nothing to do slow.
    cache = project and project / layout.STATE / "inventory" / f"{name}.json"
    reader = digest([config.speakers, code_digest(__name__, *package_modules("vocalmark.annotations"))])
    saved = read_json(cache) if cache and cache.exists() else {}
    known, found = saved["rows"] if saved.get("reader") == reader else {}, {}
    for row in sorted(sheet.rows, key=lambda row: row.recording):
        if not row.exclude and (row.audio or row.features):
            with problems.collect(f"{inventory.where(row)}: "):
                state = _state(row)
                found[state] = known.get(state) or _inspect(row, config)
                inventory.entries[row.recording] = Entry(row, **found[state])
    if project and cache and found.keys() != known.keys() and os.access(project, os.W_OK):
        write_json(cache, {"reader": reader, "rows": found})
    if all(row.exclude for row in sheet.rows):
        problems.append(
            f"{sheet.path}: no row is left to use. Add recordings, or clear some cells of `exclude`."
        )
    return inventory


def _state(row: Row) -> str:
    """Changes whenever `_inspect` could give another answer. No program can set a file's ctime back."""
    state: list[Any] = [
        row.recording,
        row.channel,
        row.annotated_from,
        row.annotated_to,
        row.speaker,
        row.kind,
    ]
    missing = []
    files = {"audio": row.audio, "features": row.features, "annotation": row.annotation}
    for column, path in [*files.items(), *(("second annotation", path) for path in row.raters)]:
        try:
            if path:
                stat = path.stat()
                state += [column, str(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
        except (OSError, ValueError) as error:
            cause = "does not exist" if isinstance(error, FileNotFoundError) else f"cannot be read ({error})"
            missing.append(
                f"the {column} file {path} {cause}. Correct the path, which counts from the sheet's folder."
            )
    if missing:
        raise UserError(*missing)
    return repr(state)


def _inspect(row: Row, config: Corpus) -> dict[str, Any]:
    found = {"duration": 0.0, "media": {}, "labels": NO_LABELS, "raters": [], "heard": {}, "skipped": {}}
    if row.audio is None:
        assert row.features is not None
        read_matrices(row.features)
        return found | {"fingerprint": _fingerprint(row.features)}
    problems = Problems()
    annotations = []
    with problems.collect():
        media = vars(probe(row.audio, row.channel)).copy()
    for path in filter(None, (row.annotation, *row.raters)):
        with problems.collect():
            annotations.append(read_annotation(path, config.speakers, [row.recording, row.audio.stem]))
    if row.speaker and row.annotation:
        problems.append(
            f"`speaker` says that the whole file is one clip of '{row.speaker}', but there is an "
            "annotation too. Clear one of them."
        )
    problems.raise_any()
    duration = media.pop("duration")
    placed = [labels_of(place(each, duration, row.annotated_from, row.annotated_to)) for each in annotations]
    found |= {"duration": duration, "media": media, "fingerprint": _fingerprint(row.audio)}
    if row.speaker:
        whole, kind = [[0.0, duration]], row.kind or "unknown"
        segments = [] if row.speaker == "noise" else [[0.0, duration, row.speaker, kind, "annotation"]]
        labels = {"segments": segments, "covered": whole, "annotated": whole}
        return found | {"labels": labels, "heard": {f"{row.speaker}/{kind}": [1, duration]}}
    if not row.annotation:
        return found
    return found | {
        "labels": placed[0],
        "raters": placed[1:],
        "heard": _heard(placed[0]),
        "skipped": annotations[0].skipped,
    }


def _heard(labels: dict[str, Any]) -> dict[str, list[float]]:
    heard: dict[str, list[float]] = {}
    for segment in labels["segments"]:
        tally = heard.setdefault(f"{segment.speaker}/{segment.kind}", [0, 0.0])
        tally[:] = tally[0] + 1, tally[1] + segment.end - segment.start
    if len(quiet := intervals.subtract(labels["covered"], spans_of(labels["segments"]))):
        heard["noise/unknown"] = [len(quiet), intervals.total(quiet)]
    return heard


def _fingerprint(path: Path) -> str:
    stat = path.stat()
    with path.open("rb") as file:
        if stat.st_size <= HASHED_WHOLE:
            return hashlib.sha256(file.read()).hexdigest()[:16]
        file.seek(stat.st_size // 2)
        return digest([stat.st_size, stat.st_mtime_ns, hashlib.sha256(file.read(2**20)).hexdigest()])
