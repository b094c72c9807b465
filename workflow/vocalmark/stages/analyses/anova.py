"""One-way ANOVAs of how much each speaker vocalizes, across language levels: one row per child and test."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from vocalmark import intervals
from vocalmark.labels import as_text, spelling
from vocalmark.recording import Recording
from vocalmark.segments import KIND_GROUPS, KINDS, SPEECH_KINDS
from vocalmark.stages.analyses.cohort import Cohort, Member
from vocalmark.tables.export import write_parquet

COLUMN = "language_level"
SCHEMA = {
    **dict.fromkeys(("speaker", "kind", "measure", "level"), pl.String()),
    **dict.fromkeys(("value", "f", "p"), pl.Float64()),
}
GROUPS = {"all": KINDS} | {kind: group for kind, group in KIND_GROUPS.items() if kind != "unknown"}


def run(spec: dict[str, Any], output: Path) -> None:
    cohort = Cohort.read(spec)
    rows = [row for row in cohort.rows if row.corpus == cohort.corpus and row.values.get(COLUMN) is not None]
    write_parquet(table(rows, cohort.recordings(rows)), output)


def table(rows: Sequence[Member], recordings: Sequence[Recording]) -> pl.DataFrame:
    children = _by_level_and_child(rows, recordings)
    if len(children) < 2:
        return pl.DataFrame(schema=SCHEMA)
    usual = float(
        np.median([intervals.total(r.covered) for own in children.values() for c in own for r in c])
    )
    heard = {(s.speaker, s.kind) for recording in recordings for s in recording.segments}
    found = []
    for speaker, kind in ((speaker, kind) for speaker in ("child", "adult") for kind in GROUPS):
        if not any((speaker, each) in heard for each in GROUPS[kind]):
            continue
        values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for level, own in sorted(children.items()):
            for measure, value in (pair for child in own for pair in _measures(child, speaker, kind, usual)):
                values[measure][level].append(value)
        for measure, levels in sorted(values.items()):
            test = _test(list(levels.values()))
            # Sorted by value, so that the order says nothing of who is who.
            found += [
                (speaker, kind, measure, level, v, *test)
                for level, own in levels.items()
                for v in sorted(own)
            ]
    return pl.DataFrame(found, schema=SCHEMA, orient="row").fill_nan(None)


def _by_level_and_child(
    rows: Sequence[Member], recordings: Sequence[Recording]
) -> dict[str, list[list[Recording]]]:
    """A child whose level changes between visits stays in the level of its first row, with those visits."""
    names: dict[str, str] = {}
    first: dict[str, str] = {}
    found: dict[str, dict[str, list[Recording]]] = defaultdict(lambda: defaultdict(list))
    for row, recording in zip(rows, recordings, strict=True):
        level = names.setdefault(spelling(row.values[COLUMN]), as_text(row.values[COLUMN]))
        if intervals.total(recording.covered) and first.setdefault(row.participant, level) == level:
            found[level][row.participant].append(recording)
    return {level: list(own.values()) for level, own in found.items()}


def _measures(
    recordings: list[Recording], speaker: str, kind: str, usual: float
) -> Iterator[tuple[str, float]]:
    """One child's count in `usual` seconds, and its mean duration if it has any."""
    segments = [s for recording in recordings for s in recording.segments if s.speaker == speaker]
    durations = [s.end - s.start for s in segments if s.kind in GROUPS[kind]]
    kinds = {s.kind for s in segments}
    # A count of zero would be false where nobody labelled this kind.
    unlabelled = kinds == {"unknown"} or (
        kind in SPEECH_KINDS and "speech" in kinds and not kinds & {*SPEECH_KINDS[1:]}
    )
    if durations or not unlabelled:
        yield "count", len(durations) * usual / sum(intervals.total(r.covered) for r in recordings)
    if durations:
        yield "mean_duration", float(np.mean(durations))


def _test(groups: list[list[float]]) -> tuple[float, float]:
    from scipy.stats import f_oneway

    if not 2 <= len(groups) < sum(map(len, groups)):
        return np.nan, np.nan
    with warnings.catch_warnings(action="ignore"):  # values that never vary have no F
        f, p = f_oneway(*groups)
    return (float(f), float(p)) if np.isfinite(f) else (np.nan, np.nan)
