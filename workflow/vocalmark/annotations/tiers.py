"""Tiers, as Praat and ELAN have them: which hold speakers, and the ones that we write."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vocalmark.annotations.entries import Contents, Entry, Speakers
from vocalmark.annotations.labels import (
    IGNORE,
    MATURITY_KINDS,
    NO_VOICE,
    is_transcript,
    label_key,
    transcript_kind,
    usual_kind,
)
from vocalmark.annotations.marks import marked_kind, milliseconds, split_mark
from vocalmark.intervals import Spans, as_spans, merge
from vocalmark.segments import SPEAKERS, Segment

CHECK, REVIEWED = "check", "reviewed"
NOTE_TIERS = frozenset({CHECK, "note", "notes", "comment", "comments", "remarks"})
SPEAKER_TIERS = frozenset({"speaker", "speakers", "who", "talker"})
KIND_TIERS = frozenset({"kind", "kinds", "type"})
# ACLEW's templates mark the clips that were coded, out of a whole day, in a tier `code`.
SAMPLING_TIERS = frozenset({"code_num", "on_off"})
FURTHER_TIER = re.compile(r" \(\d+\)$")  # `child (2)` holds what overlaps in `child`
MAX_SPEAKERS = 8  # a lone tier with no more labels than this is taken to hold speakers


class Interval(NamedTuple):
    start: float
    end: float
    text: str


@dataclass
class Tier:
    name: str
    intervals: list[Interval] = field(default_factory=list)
    parent: str | None = None
    participant: str = ""


def read_tiers(tiers: list[Tier], speakers: Speakers) -> Contents:
    contents = Contents()
    keys = {label_key(tier.name) for tier in tiers}
    contents.automatic = {CHECK, REVIEWED} <= keys
    sampled = bool(keys & SAMPLING_TIERS)
    candidates = []
    for tier in tiers:
        key, given = label_key(FURTHER_TIER.sub("", tier.name)), speakers.given(tier.name)
        if not given and (key == REVIEWED or (sampled and key == "code")):
            contents.reviewed = (contents.reviewed or []) + [(start, end) for start, end, _ in tier.intervals]
        elif not given and (key in NOTE_TIERS or (sampled and key in {*SAMPLING_TIERS, "context"})):
            contents.skipped[f"in the tier '{tier.name}'"] += len(tier.intervals)
        elif tier.intervals:
            candidates.append(tier)
    describing = [tier for tier in candidates if _describes(tier, candidates, speakers)]
    voiced = [tier for tier in candidates if not any(tier is other for other in describing)]
    for tier in describing:
        contents.skipped[f"in the tier '{tier.name}', which describes another"] += len(tier.intervals)
    for tier in voiced:
        kinds = _Kinds([other for other in describing if other.parent in (tier.name, None)])
        _read_tier(tier, kinds, speakers, contents, alone=len(voiced) == 1)
    if "kchi" in keys | {label_key(label) for label in {entry.label for entry in contents.entries}}:
        contents.meanings = {"chi": "other"}  # VTC 1's output, converted for correction
    return contents


def _describes(tier: Tier, tiers: list[Tier], speakers: Speakers) -> bool:
    """Whether the tier says more about another's intervals: their kind, words or translation."""
    if speakers.given(tier.name) or label_key(tier.name) in SPEAKER_TIERS:
        return False
    if tier.parent is None:
        return label_key(tier.name) in KIND_TIERS and any(usual_kind(text) for _, _, text in tier.intervals)
    parents = [other for other in tiers if other.name == tier.parent]
    return not speakers.find(tier.name)[0] or any(
        _owner(parent, speakers) not in (None, IGNORE) for parent in parents
    )


def _owner(tier: Tier, speakers: Speakers) -> str | None:
    return speakers.find(_label(tier, speakers))[0]


def _label(tier: Tier, speakers: Speakers) -> str:
    names = (tier.name, FURTHER_TIER.sub("", tier.name), tier.participant)
    return next((name for name in names if name and speakers.find(name)[0]), tier.name)


class _Kinds:
    """The kinds that describing tiers give, by time."""

    def __init__(self, tiers: list[Tier]) -> None:
        self.intervals = sorted(
            Interval(start, end, kind)
            for tier in tiers
            for start, end, text in tier.intervals
            if (kind := MATURITY_KINDS.get(text.lower()) if "vcm" in tier.name.lower() else usual_kind(text))
            and kind != "unknown"
        )

    def at(self, time: float) -> str | None:
        index = bisect_right(self.intervals, time, key=lambda interval: interval.start)
        return self.intervals[index - 1].text if index and self.intervals[index - 1].end > time else None


def _read_tier(tier: Tier, kinds: _Kinds, speakers: Speakers, contents: Contents, alone: bool) -> None:
    label, where = _label(tier, speakers), f"tier '{tier.name}'"
    texts = [interval.text for interval in tier.intervals]
    if speakers.find(label)[0]:
        transcript = is_transcript([split_mark(text)[0] for text in texts])
        for start, end, text in tier.intervals:
            if label_key(text) in NO_VOICE:
                contents.skipped[f"labelled '{text}'"] += 1
                continue
            bare, mark = split_mark(text)
            if contents.automatic and speakers.find(bare)[0]:  # retyping is easier than moving
                contents.entries.append(Entry(start, end, bare, "", where))
                continue
            if mark is None:
                written = transcript_kind(text) if transcript and not usual_kind(bare) else text
                text = kinds.at((start + end) / 2) or written
            contents.entries.append(Entry(start, end, label, text, where))
    elif _holds_speakers(tier, texts, speakers, alone):
        contents.entries += [
            Entry(start, end, text, kinds.at((start + end) / 2) or "", where)
            for start, end, text in tier.intervals
        ]
    else:
        contents.unknown[tier.name] = f"the {where}"
        labels = sorted({text for text in texts if text and not usual_kind(text)})
        if 1 < len(labels) <= MAX_SPEAKERS:
            contents.unknown[tier.name] += (
                f" (or, if they are the speakers, its texts {str(labels)[1:-1][:200]})"
            )


def _holds_speakers(tier: Tier, texts: list[str], speakers: Speakers, alone: bool) -> bool:
    labels = set(texts)
    if label_key(tier.name) in SPEAKER_TIERS or any(map(speakers.given, labels)):
        return True
    known = {label for label in labels if speakers.find(label)[0] in SPEAKERS}
    if alone and known and len(labels) <= MAX_SPEAKERS:
        return True
    return 2 * sum(text in known for text in texts) > len(texts)


def tiers_to_write(
    segments: Sequence[Segment], duration: float, uncertain: Spans, annotated: Spans
) -> list[Tier]:
    """A tier for each speaker, the stretches to check, and those that a person has gone through."""
    tiers = []
    for speaker in SPEAKERS:
        own = [Interval(s.start, s.end, marked_kind(s)) for s in segments if s.speaker == speaker]
        tiers += _stack(speaker, own, duration)
    doubts = [Interval(start, end, str(rank)) for rank, (start, end) in enumerate(as_spans(uncertain), 1)]
    done = [Interval(start, end, REVIEWED) for start, end in merge(annotated)]
    return [*tiers, *_stack(CHECK, doubts, duration), *_stack(REVIEWED, done, duration)]


def _stack(name: str, intervals: list[Interval], duration: float) -> list[Tier]:
    """Neither program allows overlaps within a tier, so these go to further tiers."""
    tiers = [Tier(name)]
    for start, end, text in sorted(intervals):
        start, end = milliseconds(max(start, 0)) / 1000, milliseconds(min(end, duration)) / 1000
        if end > start:
            tier = next(
                (tier for tier in tiers if not tier.intervals or tier.intervals[-1].end <= start), None
            )
            if tier is None:
                tiers.append(tier := Tier(f"{name} ({len(tiers) + 1})"))
            tier.intervals.append(Interval(start, end, text))
    return tiers
