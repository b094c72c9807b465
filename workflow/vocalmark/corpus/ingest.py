"""From a media file to a recording with its segments and vocalizations, and keeping that as JSON."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from vocalmark import intervals
from vocalmark.corpus import vocalizations
from vocalmark.corpus.recording import Labels, Recording
from vocalmark.corpus.segments import ESTIMATED, Answer, Segment, spans_of
from vocalmark.files import read_json, write_json
from vocalmark.layout import Output

RECORDINGS = "recordings.json"


def labelled(recording: Recording, labels: Labels) -> Recording:
    """Labels are timed by the file's header, from which the decoded length can differ by a frame or two."""
    duration = recording.duration
    return replace(
        recording,
        segments=[s._replace(end=min(s.end, duration)) for s in labels.segments if s.start < duration],
        covered=intervals.intersect(labels.covered, [0, duration]),
        annotated=intervals.intersect(labels.annotated, [0, duration]),
        breaks=labels.breaks,
        turns=labels.turns,
        answers=labels.answers,
    )


def with_vocalizations(recording: Recording) -> Recording:
    if recording.audio is None:
        return recording
    level = vocalizations.background(recording.audio)
    timed = (segment for segment in recording.segments if segment.source != ESTIMATED)
    found = vocalizations.cut(recording.audio, spans_of(timed, "child"), level)
    return replace(recording, background=level, vocalizations=found)


def to_json(recording: Recording) -> dict[str, Any]:
    values = {field.name: getattr(recording, field.name) for field in fields(recording)}
    values |= {name: value.tolist() for name, value in values.items() if isinstance(value, np.ndarray)}
    return values | {name: str(value) for name, value in values.items() if isinstance(value, Path)}


def placeless(recording: Recording) -> dict[str, Any]:
    """What to take a key of. A decoded file is named by its content, and its folder by its batch."""
    return to_json(recording) | {"audio": recording.audio and recording.audio.name}


def from_json(values: Mapping[str, Any]) -> Recording:
    spans = {name: intervals.as_spans(values[name]) for name in ("covered", "annotated", "vocalizations")}
    paths = {name: values[name] and Path(values[name]) for name in ("audio", "matrices")}
    rows = {
        "segments": [Segment(*s) for s in values["segments"]],
        "answers": [Answer(*a) for a in values["answers"]],
    }
    return Recording(**{**values, **spans, **paths, **rows})


def write_recordings(folder: Path, recordings: Iterable[Recording]) -> None:
    write_json(folder / RECORDINGS, [to_json(recording) for recording in recordings])


def read_recordings(batches: Iterable[Output]) -> list[Recording]:
    """Those that these jobs wrote, by name."""
    found = (from_json(values) for batch in batches for values in read_json(batch / RECORDINGS))
    return sorted(found, key=lambda recording: recording.name)
