"""A first sheet, from a folder of recordings."""

import csv
import os
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from vocalmark.corpus.annotations import READERS
from vocalmark.corpus.annotations.vocabulary import label_key
from vocalmark.errors import UserError
from vocalmark.files import atomic
from vocalmark.tables.export import as_text

MEDIA_SUFFIXES = frozenset(
    {".wav", ".w64", ".rf64", ".bwf", ".flac", ".aif", ".aiff", ".aifc", ".caf", ".au", ".sph"}
    | {".mp3", ".m4a", ".aac", ".ac3", ".amr", ".ogg", ".oga", ".opus", ".wma", ".mka"}
    | {".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv", ".flv"}
    | {".mpg", ".mpeg", ".mts", ".m2ts", ".ts", ".mod", ".vob", ".dv", ".mxf"}
)
# Words in the names of folders that hold one kind of file, for every child alike.
TYPE_WORDS = re.compile(
    r"_(?:(?:rater|coder|annotator)s?_?[^_]*|(?:audio|sound|video|media|recording|wav|flac|mp3|mp4|raw|original"
    r"|data|file|annotat(?:ion|ed)|label(?:l?ed)?|transcri(?:pt|ption|bed)|cod(?:e|ed|ing)|segment(?:ation)?"
    r"|textgrid|praat|elan|eaf|chat?|clan|lena|its|rttm|vtc|csv|boris|datavyu|export|output)s?)(?=_)"
)
BLANK_COLUMNS = ("diagnosis", "sex", "age_months")


@dataclass(frozen=True)
class Draft:
    sheet: Path
    recordings: dict[str, Path]  # id -> media file
    paired: dict[str, Path]  # id -> annotation
    unpaired: list[Path]  # possible annotations that are in no row
    ignored: list[Path]  # files of other types
    closed: list[Path]  # folders that could not be listed


def draft_sheet(folder: Path, sheet: Path) -> Draft:
    """Write a row for each audio or video file under `folder`, for the user to fill in."""
    if os.path.lexists(sheet):
        raise UserError(
            f"{sheet} exists already, and is left as it is. Move it away, or choose another folder."
        )
    if not folder.is_dir():
        raise UserError(f"{folder}: there is no such folder. Give the one that holds the recordings.")
    folder = folder.resolve()
    files, closed = files_in(folder)
    media = [file for file in files if file.suffix.lower() in MEDIA_SUFFIXES]
    if not media:
        raise UserError(f"{folder}: it holds no audio or video file. Give the folder of the recordings.")
    notes = [file for file in files if file.suffix.lower() in READERS]
    recordings = identify(media, folder)
    pairs = _pair(media, notes, folder)
    paired = {name: pairs[file] for name, file in recordings.items() if file in pairs}
    home = sheet.resolve().parent

    def cell(file: Path | None) -> str:
        # Files in or beside the project are likely to move with it.
        nearby = file and home.parent != home.parent.parent and file.is_relative_to(home.parent)
        return as_text(os.path.relpath(file, home) if file and nearby else str(file or ""))

    # Excel needs the byte order mark to show accents.
    with (
        atomic(sheet) as partial,
        partial.open("w", encoding="utf-8-sig", errors="replace", newline="") as output,
    ):
        rows = csv.writer(output)
        rows.writerow(["recording", "participant", "audio", "annotation", *BLANK_COLUMNS])
        for name, file in recordings.items():
            rows.writerow([as_text(name), "", cell(file), cell(paired.get(name)), *[""] * len(BLANK_COLUMNS)])
    unpaired, ignored = set(notes) - set(paired.values()), set(files) - {*media, *notes}
    return Draft(sheet, recordings, paired, sorted(unpaired), sorted(ignored), closed)


def files_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files, and the folders that could not be listed.

    Hidden files are left out, among which are the `._name.wav` that macOS leaves on other disks.
    """
    files, seen, errors = [], {folder}, list[OSError]()
    for parent, folders, names in os.walk(folder, onerror=errors.append, followlinks=True):
        entered = []
        for name in sorted(folders):
            if not name.startswith((".", "__MACOSX")) and (real := Path(parent, name).resolve()) not in seen:
                seen.add(real)
                entered.append(name)
        folders[:] = entered
        files += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(files), [Path(error.filename) for error in errors]


def identify(media: list[Path], folder: Path) -> dict[str, Path]:
    """A file's name is its id. Where names repeat, its folders are added, then its type, then a number."""
    names = {file: file.stem.strip() for file in media}
    for file in _repeated(names):
        names[file] = "_".join(file.relative_to(folder).with_suffix("").parts).strip()
    for file in _repeated(names):
        names[file] += f"_{file.suffix[1:]}"
    recordings, taken = {}, set()
    for file, stem in names.items():
        name, number = stem, 1
        while name.casefold() in taken:
            name = f"{stem}_{(number := number + 1)}"
        taken.add(name.casefold())
        recordings[name] = file
    return recordings


def _repeated(names: dict[Path, str]) -> list[Path]:
    counts = Counter(name.casefold() for name in names.values())
    return [file for file, name in names.items() if counts[name.casefold()] > 1]


def _pair(media: list[Path], notes: list[Path], folder: Path) -> dict[Path, Path]:
    """Pair files of one name, where each is the other's nearest in the tree."""
    owners = {file: _owners(file.relative_to(folder)) for file in (*media, *notes)}
    recorded = set().union(*(owners[file] for file in media))

    def may_belong(note: Path, file: Path) -> bool:
        """Not where the note's folders name somebody whom the recording's do not."""
        stem = f"_{label_key(file.stem)}_"
        strange, unmatched = (
            {name for name in owners[one] - owners[other] if f"_{name}_" not in stem}
            for one, other in ((note, file), (file, note))
        )
        return not strange or not (unmatched or strange & recorded)

    by_name = defaultdict(list)
    for file in media:
        by_name[label_key(file.stem)].append(file)
    offered = defaultdict(list)
    for note in notes:
        # `visit.wav.TextGrid` and `visit.audacity.txt` belong to `visit.wav` too.
        inner, tag = os.path.splitext(note.stem)  # noqa: PTH122
        tagged = by_name[label_key(inner)] if tag[1:].isalpha() or tag.lower() in MEDIA_SUFFIXES else []
        namesakes = by_name[label_key(note.stem)] or tagged
        nearest = [file for file in _nearest(namesakes, note) if may_belong(note, file)]
        if len({file.parent for file in nearest}) == 1:  # else it is anyone's guess
            for file in nearest:
                offered[file].append(note)
    pairs = {}
    for file, own in offered.items():
        nearest = _nearest(own, file)
        suffix = min((note.suffix.lower() for note in nearest), key=list(READERS).index)
        first = [note for note in nearest if note.suffix.lower() == suffix]
        if len({note.parent for note in first}) == 1:
            pairs[file] = first[0]
    return pairs


def _owners(file: Path) -> set[str]:
    """What its folders say beyond the kind of their files: a child, a visit or a site."""
    return {TYPE_WORDS.sub("", f"_{label_key(part)}_").strip("_") for part in file.parent.parts} - {""}


def _nearest(files: list[Path], to: Path) -> list[Path]:
    distances = {file: len(set(file.parent.parts) ^ set(to.parent.parts)) for file in files}
    least = min(distances.values(), default=0)
    return [file for file in files if distances[file] == least]
