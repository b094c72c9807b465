"""From a file in any format to segments, with every row accounted for."""

import json
import math
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path

from vocalmark.annotations import chat, elan, lena, rttm, table, textgrid
from vocalmark.annotations.entries import Contents, Entry, Speakers
from vocalmark.annotations.labels import IGNORE, label_key, usual_kind
from vocalmark.annotations.marks import checksum, split_mark
from vocalmark.errors import UserError
from vocalmark.intervals import Spans, merge, overlap
from vocalmark.segments import SPEAKERS, Segment, spans_of
from vocalmark.tables.text import read_bytes

# Where a recording has several annotations, a drafted sheet takes the earliest format here.
READERS: dict[str, Callable[[Path, Speakers], Contents]] = {
    ".textgrid": textgrid.read,
    ".eaf": elan.read,
    ".cha": chat.read,
    ".its": lena.read,
    ".rttm": rttm.read,
    **dict.fromkeys((".csv", ".tsv", ".xlsx", ".txt", ".lab"), table.read),
}
MAX_SHOWN = 20  # problems, or unknown labels, from one file
REVIEWED_SHARE = 0.9  # of a segment; people mark the ends of what they have reviewed roughly
EARLY_START = 0.05  # s before zero that rounding in other tools explains


@dataclass(frozen=True, eq=False)
class Annotation:
    path: Path
    segments: list[Segment]  # sorted
    skipped: dict[str, int] = field(default_factory=dict)  # reason -> rows that gave no segment
    unknown_kinds: dict[str, int] = field(default_factory=dict)  # text that names no kind -> its segments
    reviewed: Spans | None = None  # what the file itself says that a person went through
    automatic: bool = False  # the file began as our segmenter's output


def read_annotation(
    path: Path, speakers: Mapping[str, str] = {}, recording: str | Sequence[str] | None = None
) -> Annotation:
    """Read who vocalizes when.

    `speakers` maps labels and tier names to child, adult, other or ignore. In a file that covers several
    recordings, `recording` is the name, or the names to try, of the one to read. Of linked media files,
    the last of these names that fits one says whose time line is meant.
    """
    if path.suffix.lower() not in READERS:
        raise UserError(
            f"{path}: '{path.suffix}' is not a known annotation format. Use one of: {', '.join(READERS)}."
        )
    for label, speaker in speakers.items():
        if speaker not in (*SPEAKERS, IGNORE):
            raise UserError(
                f"speakers: '{label}' is given as '{speaker}'. Use child, adult, other or ignore."
            )
    parsed, recordings = _parse(path, zlib.crc32(read_bytes(path)), tuple(speakers.items()))
    contents = replace(
        parsed, skipped=parsed.skipped.copy(), problems=parsed.problems.copy(), unknown=parsed.unknown.copy()
    )
    wanted = [recording] if isinstance(recording, str) else recording or []
    entries = _of_recording(contents, recordings, wanted)
    if shift := _shift(contents, wanted):
        entries = [e._replace(start=round(e.start + shift, 6), end=round(e.end + shift, 6)) for e in entries]
        if contents.reviewed:
            contents.reviewed = [(start + shift, end + shift) for start, end in contents.reviewed]
    segments, unknown_kinds = _segments(entries, contents, Speakers(speakers))
    _raise_problems(path, contents)
    reviewed = None if contents.reviewed is None else merge(contents.reviewed)
    if reviewed is not None:
        seconds = overlap(spans_of(segments), reviewed)
        segments = [
            s._replace(source="annotation") if inside >= REVIEWED_SHARE * (s.end - s.start) else s
            for s, inside in zip(segments, seconds, strict=True)
        ]
    distinct = sorted(dict.fromkeys(segments))
    contents.skipped["exact repeats"] += len(segments) - len(distinct)
    return Annotation(
        path, distinct, dict(+contents.skipped), dict(unknown_kinds), reviewed, contents.automatic
    )


@lru_cache(maxsize=1)  # a file that covers a whole corpus is asked for once for each recording
def _parse(
    path: Path, _checksum: int, speakers: tuple[tuple[str, str], ...]
) -> tuple[Contents, dict[str, list[Entry]]]:
    contents = READERS[path.suffix.lower()](path, Speakers(dict(speakers)))
    recordings = defaultdict(list)
    for entry in contents.entries:
        recordings[entry.recording].append(entry)
    return contents, recordings


def _file_key(name: str) -> str:
    return label_key(re.sub(r"^.*[/\\]|\.[a-zA-Z][a-zA-Z\d]{2,3}$", "", name))


def _of_recording(
    contents: Contents, recordings: dict[str, list[Entry]], wanted: Sequence[str]
) -> list[Entry]:
    present = sorted(filter(None, recordings))
    if len(present) <= 1:
        return contents.entries
    if "" in recordings:
        contents.problems.append(
            f", row {recordings[''][0].where}: it names no recording, though other rows do. Fill that in."
        )
    for name in wanted:
        found = [name] if name in recordings else [o for o in present if _file_key(o) == _file_key(name)]
        if len(found) == 1:
            contents.skipped["of other recordings"] += len(contents.entries) - len(recordings[found[0]])
            return recordings[found[0]]
    contents.problems.append(
        f": it covers {len(present)} recordings ({', '.join(present[:5])}{'...' * (len(present) > 5)})"
        + (f", none of them '{wanted[0]}'" if wanted else "")
        + ". Use one of these as the recording's id, or give it a file of its own."
    )
    return []


def _shift(contents: Contents, wanted: Sequence[str]) -> float:
    """A video and a microphone's file that were synchronised each have a time line of their own."""
    if not wanted or not any(contents.shifts.values()):
        return 0.0
    for name in reversed(wanted):
        for key in (label_key, _file_key):
            found = {shift for media, shift in contents.shifts.items() if key(media) == label_key(name)}
            if len(found) == 1:
                return found.pop()
    contents.problems.append(
        f": its media files ({', '.join(contents.shifts)}) have different offsets, and it is not clear "
        f"which is '{wanted[-1]}'. In ELAN's Linked Files, keep only that one."
    )
    return 0.0


def _segments(
    entries: list[Entry], contents: Contents, names: Speakers
) -> tuple[list[Segment], Counter[str]]:
    find = cache(lambda label: names.find(label, contents.meanings))
    segments, unknown_kinds = [], Counter[str]()
    for start, end, label, text, where, _ in entries:
        speaker, own_kind = find(label)
        if not -EARLY_START <= start <= end < math.inf:
            fault = "starts before the recording" if start < 0 else "ends before it starts"
            contents.problems.append(
                f", {_place(where)}: the segment from {start:g} to {end:g} s {fault}. Correct its times."
            )
        elif speaker == IGNORE:
            contents.skipped[f"labelled '{label}'"] += 1
        elif end <= max(start, 0):
            contents.skipped["points, which have no length"] += 1
        elif not label:
            contents.problems.append(
                f", {_place(where)}: the segment at {start:g} s has no speaker. Label it."
            )
        elif speaker is None:
            contents.unknown.setdefault(label, f"'{label}' ({_place(where)})")
        else:
            text, mark = split_mark(text)
            kind = usual_kind(text) if text else "unknown"
            if kind is None:
                unknown_kinds[text] += 1
            if kind is None or kind == "unknown":
                kind = own_kind or "unknown"
            segment = Segment(max(start, 0.0) + 0.0, end, speaker, kind)
            if mark is not None:
                contents.automatic = True
                if mark in ("", checksum(segment)):
                    segment = segment._replace(source="automatic")
            segments.append(segment)
    return segments, unknown_kinds


def _place(where: int | str) -> str:
    return f"row {where}" if isinstance(where, int) else where


def _raise_problems(path: Path, contents: Contents) -> None:
    problems = [f"{path}{problem}" for problem in contents.problems[:MAX_SHOWN]]
    if (more := len(contents.problems) - MAX_SHOWN) > 0:
        problems.append(f"{path}: and {more:,} more problems.")
    if shown := list(contents.unknown)[:MAX_SHOWN]:
        line = ", ".join(f"{_yaml_key(label)}: adult" for label in shown)
        more = len(contents.unknown) - len(shown)
        problems.append(
            f"{path}: unknown speaker: {', '.join(contents.unknown[label] for label in shown)}"
            + (f" and {more:,} more" if more else "")
            + ". Add this to the corpus's settings, with child, adult, other or ignore for each: "
            f"`speakers: {{{line}}}` (on the command line: --speaker LABEL=adult)"
        )
    if problems:
        raise UserError(*problems)


def _yaml_key(label: str) -> str:
    is_plain = re.fullmatch(r"(?!(?:yes|no|on|off|true|false|null)$)[a-z]\w*", label, re.I)
    return label if is_plain else json.dumps(label, ensure_ascii=False)
