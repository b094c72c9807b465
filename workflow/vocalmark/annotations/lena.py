"""LENA's .its files."""

import re
from pathlib import Path

from vocalmark.annotations.entries import Contents, Entry, Speakers
from vocalmark.annotations.labels import IGNORE
from vocalmark.annotations.markup import walk
from vocalmark.tables.text import check_rows

# LENA's own counts leave out the far (faint) classes and overlap.
MEANINGS = dict.fromkeys(("chf", "cxf", "faf", "maf", "oln", "olf"), IGNORE)
PART = re.compile(r"start(Utt|Cry|Vfx)(\d+)")
PART_KINDS = {"Utt": "speech", "Cry": "nonverbal", "Vfx": "nonverbal"}


def read(path: Path, speakers: Speakers) -> Contents:
    contents = Contents(meanings=MEANINGS)

    def opened(tag: str, attributes: dict[str, str]) -> None:
        if tag == "Segment":
            start, end = _seconds(attributes["startTime"]), _seconds(attributes["endTime"])
            contents.entries.append(Entry(start, end, attributes["spkr"], _kind(attributes), "a segment"))
            check_rows(path, len(contents.entries))

    walk(path, "ITS", opened)
    return contents


def _seconds(duration: str) -> float:
    """LENA writes PT12.34S, and older versions P12.34S."""
    return float(duration.lstrip("PT").rstrip("S"))


def _kind(attributes: dict[str, str]) -> str:
    """The kind that takes up most of the segment."""
    seconds = {
        "unknown": 0.0,
        "speech": sum(float(attributes.get(f"{sex}AdultWordCnt", 0)) > 0 for sex in ("female", "male")),
        "nonverbal": 0.0,
    }
    for name, start in attributes.items():
        if part := PART.fullmatch(name):
            seconds[PART_KINDS[part[1]]] += _seconds(attributes[f"end{part[1]}{part[2]}"]) - _seconds(start)
    return max(seconds, key=seconds.__getitem__)
