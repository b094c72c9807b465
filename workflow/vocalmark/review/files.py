"""A folder of segments for people to correct. A file that someone has changed is never overwritten."""

import json
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from vocalmark.corpus.annotations import write_annotation
from vocalmark.corpus.recording import Recording
from vocalmark.files import atomic, read_json, sha256, write_json
from vocalmark.intervals import Spans

SUFFIXES = (".rttm", ".TextGrid", ".eaf", ".childproject.csv")
LEDGER = ".vocalmark.json"  # by section and name; `files` has the checksums of what was written here
JOURNAL = ".vocalmark.jsonl"  # a line for each entry that was noted since the ledger was saved


class ReviewFolder:
    def __init__(self, folder: Path, inputs: Collection[Path] = ()) -> None:
        self.folder, self.inputs = folder, {_inode(path) for path in inputs if path.exists()}
        self.ledger: dict[str, Any] = (
            read_json(folder / LEDGER) if (folder / LEDGER).exists() else {"files": {}}
        )
        self.unsaved = (folder / JOURNAL).exists()
        for line in (folder / JOURNAL).read_bytes().splitlines() if self.unsaved else ():
            with suppress(ValueError, FileNotFoundError):  # a killed command's last line, or last file
                section, name, value = json.loads(line)
                if section != "files" or value == sha256(folder / name):
                    self.section(section)[name] = value

    def section(self, name: str) -> dict[str, Any]:
        return self.ledger.setdefault(name, {})

    def files(self, stem: str) -> list[Path]:
        return [self.folder / f"{stem}{suffix}" for suffix in SUFFIXES]

    def is_someones(self, path: Path) -> bool:
        """Whether the file is an input, or holds anything but what was written to it."""
        if not path.exists():
            return False
        return _inode(path) in self.inputs or self.ledger["files"].get(path.name) != sha256(path)

    def write(self, stem: str, recording: Recording, uncertain: Spans, media: Path) -> list[Path]:
        """Returns the files that were left as they are."""
        write = partial(
            write_annotation,
            segments=recording.segments,
            duration=recording.duration,
            name=recording.name,
            audio=media,
            uncertain=uncertain,
            annotated=recording.annotated,
        )
        return [path for path in self.files(stem) if not self.put(path, write)]

    def put(self, path: Path, write: Callable[[Path], None]) -> bool:
        """Unless it is someone's. It is noted before it gets its name, in case of a kill between."""
        if self.is_someones(path):
            return False
        with atomic(path) as draft:
            write(draft)
            self.note("files", path.name, sha256(draft))
        return True

    def note(self, section: str, name: str, value: Any) -> None:
        """Keeps one entry, at a cost that does not grow with the ledger."""
        if self.unsaved:
            self.save()
        self.section(section)[name] = value
        with (self.folder / JOURNAL).open("a", encoding="utf-8") as journal:
            print(json.dumps([section, name, value]), file=journal)

    def save(self) -> None:
        write_json(self.folder / LEDGER, self.ledger)
        (self.folder / JOURNAL).unlink(missing_ok=True)
        self.unsaved = False


def _inode(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
