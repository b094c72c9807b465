"""A corpus's segments, vocalizations and coverage as the tables that users open, and that fits read."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from vocalmark.corpus.recording import CHECK, Recording
from vocalmark.corpus.segments import Answer, Segment
from vocalmark.files import read_json, write_json
from vocalmark.intervals import merge, subtract
from vocalmark.layout import Output
from vocalmark.tables.export import write_parquet

TO_CHECK = "to_check.json"
SPAN = {"recording": pl.String, "start": pl.Float64, "end": pl.Float64}


def write_segment_tables(folder: Path, recordings: Sequence[Recording]) -> None:
    segments = [(r.name, *segment) for r in recordings for segment in r.segments]
    vocalizations = [(r.name, *span) for r in recordings for span in r.vocalizations.tolist()]
    coverage = sorted(
        (r.name, *span, source)
        for r in recordings
        for source, spans in (
            ("annotation", r.annotated),
            ("automatic", subtract(r.covered, r.annotated)),
            ("unknown", subtract([0, r.duration], r.covered)),
        )
        for span in spans.tolist()
    )
    answers = [(r.name, *answer) for r in recordings for answer in r.answers]
    for name, rows, texts in (
        ("answers", answers, ("speaker",)),
        ("segments", segments, ("speaker", "kind", "source")),
        ("vocalizations", vocalizations, ()),
        ("coverage", coverage, ("source",)),
    ):
        table = pl.DataFrame(rows, schema=SPAN | dict.fromkeys(texts, pl.String), orient="row")
        write_parquet(table, folder / f"{name}.parquet")
    write_json(folder / TO_CHECK, [r.name for r in recordings if r.status == CHECK])


def to_check(tables: Output) -> set[str]:
    return set(read_json(tables / TO_CHECK))


def read_segment_tables(tables: Output, names: Sequence[str]) -> list[Recording]:
    """These recordings, without their sound."""
    segments, spans = defaultdict(list), defaultdict(list)
    for name, *segment in pl.read_parquet(
        tables / "segments.parquet", columns=["recording", *Segment._fields]
    ).rows():
        segments[name].append(Segment(*segment))
    for name, start, end, source in pl.read_parquet(
        tables / "coverage.parquet", columns=[*SPAN, "source"]
    ).rows():
        spans[name, source].append((start, end))

    answers = defaultdict(list)
    for name, *answer in pl.read_parquet(tables / "answers.parquet").rows():
        answers[name].append(Answer(*answer))

    def recording(name: str) -> Recording:
        annotated, covered = spans[name, "annotation"], spans[name, "annotation"] + spans[name, "automatic"]
        duration = max((end for _, end in covered + spans[name, "unknown"]), default=0.0)
        return Recording(
            name, None, duration, segments[name], merge(covered), merge(annotated), answers=answers[name]
        )

    return [recording(name) for name in names]
