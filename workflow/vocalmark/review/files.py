"""A folder of segments for people to correct. A file that someone has changed is never overwritten."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from vocalmark.corpus.annotations import write_annotation
from vocalmark.corpus.recording import Recording
from vocalmark.files import read_json, sha256, write_json
from vocalmark.intervals import Spans

SUFFIXES = (".rttm", ".TextGrid", ".eaf", ".childproject.csv")
LEDGER = ".vocalmark.json"  # the checksums of what was written here


class ReviewFolder:
    def __init__(self, folder: Path, inputs: Collection[Path] = ()) -> None:
        self.folder, self.inputs = folder, inputs
        self.ledger: dict[str, Any] = (
            read_json(folder / LEDGER) if (folder / LEDGER).exists() else {"files": {}}
        )

    def files(self, stem: str) -> list[Path]:
        return [self.folder / f"{stem}{suffix}" for suffix in SUFFIXES]

    def is_someones(self, path: Path) -> bool:
        """Whether the file is an input, or holds anything but what was written to it."""
        if not path.exists():
            return False
        is_input = any(each.exists() and path.samefile(each) for each in self.inputs)
        return is_input or self.ledger["files"].get(path.name) != sha256(path)

    def write(self, stem: str, recording: Recording, uncertain: Spans, media: Path) -> list[Path]:
        """Returns the files that were left as they are."""
        kept = [path for path in self.files(stem) if self.is_someones(path)]
        for path in (path for path in self.files(stem) if path not in kept):
            write_annotation(
                path,
                recording.segments,
                recording.duration,
                name=recording.name,
                audio=media,
                uncertain=uncertain,
                annotated=recording.annotated,
            )
            self.note(path)
        return kept

    def note(self, path: Path) -> None:
        self.ledger["files"][path.name] = sha256(path)
        write_json(self.folder / LEDGER, self.ledger)
