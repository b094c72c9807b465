"""Laying an annotation on its recording: which time is known, and which of it a person labelled."""

from dataclasses import dataclass

from vocalmark.annotations.read import Annotation
from vocalmark.errors import Problems, UserError
from vocalmark.intervals import Spans, as_spans, intersect, overlap
from vocalmark.segments import Segment, spans_of

OVERRUN = 1.0  # s past the end of the sound that players and rounded spans explain
LONG_SILENCE = 60.0  # s


@dataclass(frozen=True, eq=False)
class Placed:
    segments: list[Segment]  # clipped to the span
    covered: Spans  # where it is known who vocalizes
    annotated: Spans  # the part of `covered` that a person labelled
    outside: int = 0  # segments that lie wholly outside the span


def place(
    annotation: Annotation,
    duration: float,
    annotated_from: float | None = None,
    annotated_to: float | None = None,
) -> Placed:
    path, reviewed = annotation.path, annotation.reviewed
    last = max((segment.end for segment in annotation.segments), default=0.0)
    problems = Problems()
    if last > duration + OVERRUN:
        hint = (
            "If its times are milliseconds, give seconds; else check" if last / 1000 <= duration else "Check"
        )
        problems.append(
            f"{path}: it runs to {last:g} s, past the end of the audio at {duration:g} s. "
            f"{hint} that it belongs to this recording."
        )
    start, end = annotated_from or 0.0, duration if annotated_to is None else annotated_to
    if start >= duration or end > duration + OVERRUN:
        name, time = ("annotated_from", start) if start >= duration else ("annotated_to", end)
        problems.append(
            f"{path}: {name} is {time:g} s, past the end of the audio at {duration:g} s. "
            "Correct it in the sheet."
        )
    problems.raise_any()
    covered = as_spans([(start, min(end, duration))])
    if annotation.automatic:
        annotated = intersect(covered, [] if reviewed is None else reviewed)
    elif reviewed is not None and len(reviewed):
        annotated = covered = intersect(covered, reviewed)
    else:
        annotated = covered
        if annotated_to is None:
            _check_reach(annotation, duration, annotated_from)
    segments = sorted(
        segment if low <= segment.start and segment.end <= high else _clip(segment, low, high)
        for low, high in covered.tolist()
        for segment in annotation.segments
        if segment.start < high and segment.end > low
    )
    if annotation.segments and not segments:
        raise UserError(
            f"{path}: all of its segments ({annotation.segments[0].start:g} to {last:g} s) lie outside the "
            "annotated span. Correct annotated_from and annotated_to: all times count from the file's start."
        )
    outside = int((overlap(spans_of(annotation.segments), covered) <= 0).sum())
    return Placed(segments, covered, annotated, outside)


def _clip(segment: Segment, low: float, high: float) -> Segment:
    return segment._replace(start=max(segment.start, low), end=min(segment.end, high))


def _check_reach(annotation: Annotation, duration: float, annotated_from: float | None) -> None:
    """An unfinished annotation must not turn the rest of a recording into silence."""
    if not annotation.segments:
        skipped = "; ".join(f"{count} {reason}" for reason, count in annotation.skipped.items())
        why = f", as all its rows are skipped ({skipped})" if skipped else ""
        raise UserError(
            f"{annotation.path}: it holds no segment{why}. If nobody vocalizes in the recording, "
            f"set annotated_to to {duration:g} in the sheet."
        )
    if (last := max(segment.end for segment in annotation.segments)) < duration / 2:
        raise UserError(
            f"{annotation.path}: it ends at {last:g} s, in the first half of the {duration:g} s recording. "
            "Set annotated_to in the sheet: to where the annotator stopped, "
            f"or to {duration:g} if the rest is silent."
        )
    if annotated_from is None and (first := annotation.segments[0].start) > max(duration / 2, LONG_SILENCE):
        raise UserError(
            f"{annotation.path}: it starts at {first:g} s, in the second half of the {duration:g} s "
            "recording. "
            "Set annotated_from in the sheet: to where the annotator began, or to 0 if nobody vocalizes "
            "before."
        )
