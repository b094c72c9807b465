"""TalkBank's CHAT transcripts. Only utterances that are linked to the media have times."""

import re
from collections.abc import Iterator
from pathlib import Path

from vocalmark.annotations.entries import Contents, Entry, Speakers
from vocalmark.annotations.labels import label_key, transcript_kind, usual_speaker
from vocalmark.tables.text import read_lines

# Older files name the media in each bullet; text that is copied out of CLAN shows a bullet as a dot.
BULLET = re.compile(r'[\x15\u2022\xb7](?:%\w+:"[^"]*"_)?(\d+)_(\d+)-?[\x15\u2022\xb7]')
ACTION = re.compile(r"0\s*[.?!]?\s*(?:\[[^=\]][^\]]*\]\s*)*[.?!]?")  # a turn taken with no sound
MAX_UNTIMED = 0.5  # share of utterances; past it, most speech would pass for silence


def read(path: Path, speakers: Speakers) -> Contents:
    contents = Contents()
    utterances = untimed = 0
    for number, line in _statements(read_lines(path)):
        head, _, body = line.partition(":")
        if head == "@Participants":
            for code, *words in filter(None, map(str.split, body.split(","))):
                if words and (speaker := _by_role(code, words[-1], body)):
                    contents.meanings[label_key(code)] = speaker
        elif head.startswith("*"):
            utterances += 1
            times = [int(time) / 1000 for bullet in BULLET.findall(body) for time in bullet]
            words_only = BULLET.sub(" ", body).strip()
            if not times:
                untimed += 1
            elif ACTION.fullmatch(words_only):
                contents.skipped["actions with no sound"] += 1
            else:
                label = head[1:].strip()
                contents.entries.append(
                    Entry(times[0], times[-1], label, transcript_kind(words_only), number)
                )
        elif not head.startswith(("@", "%")):
            contents.problems.append(
                f", row {number}: '{line[:40]}' is not CHAT, whose lines begin with @, * or %."
            )
    contents.skipped["not aligned in time"] += untimed
    if untimed > MAX_UNTIMED * utterances:
        contents.problems.append(
            f": {untimed} of its {utterances} utterances have no times. Link them to the media in CLAN."
        )
    return contents


def _by_role(code: str, role: str, participants: str) -> str | None:
    if label_key(role) != "child":
        return usual_speaker(role)
    # A plain `Child` is not the key child, unless it goes by that child's code and has no rival.
    return None if label_key(code) == "chi" and "target_child" not in participants.lower() else "other"


def _statements(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Lines joined to their indented continuations, each with the number of its first."""
    first, parts = 0, list[str]()
    for number, line in enumerate([*lines, "@"], 1):
        if line[:1].strip() or line.lstrip().startswith(("*", "@")):
            if statement := " ".join(parts).strip():
                yield first, statement
            first, parts = number, []
        parts.append(line.strip())
