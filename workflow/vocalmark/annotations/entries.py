"""What a format's reader hands over: rows as the file has them, before their labels are understood."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from vocalmark.annotations.labels import label_key, usual_kind, usual_speaker


class Entry(NamedTuple):
    start: float  # s
    end: float
    label: str  # who
    text: str  # a kind, with the mark of an automatic segment if it has one
    where: int | str  # a row number, or words that help to find it
    recording: str = ""


@dataclass
class Contents:
    entries: list[Entry] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # reason -> rows
    problems: list[str] = field(default_factory=list)  # each continues the file's name
    meanings: dict[str, str] = field(default_factory=dict)  # label key -> speaker, in this file alone
    unknown: dict[str, str] = field(default_factory=dict)  # label or tier of no known speaker -> what it is
    reviewed: list[tuple[float, float]] | None = None  # set where the file has a tier for it
    automatic: bool = False  # the file began as a segmenter's output
    shifts: dict[str, float] = field(default_factory=dict)  # linked media file -> s to add for its time line


class Speakers:
    """Says who a label stands for: by the user's word, else by the file's own, else by custom."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self.exact = {str(label).strip(): speaker for label, speaker in given.items()}
        self.loose = {label_key(label): speaker for label, speaker in self.exact.items()}

    def given(self, label: str) -> str | None:
        return self.exact.get(label) or self.loose.get(label_key(label))

    def find(self, label: str, meanings: Mapping[str, str] = {}) -> tuple[str | None, str | None]:
        """The speaker, and the kind too where the label holds one, as `child cry` does."""
        key = label_key(label)
        if speaker := meanings.get(key) or usual_speaker(key):
            return self.given(label) or speaker, None
        words = key.split("_", 4)
        for cut in range(1, len(words)):
            who, kind = "_".join(words[:cut]), usual_kind("_".join(words[cut:]))
            if kind and (speaker := self.given(who) or meanings.get(who) or usual_speaker(who)):
                return self.given(label) or speaker, kind
        return self.given(label), None
