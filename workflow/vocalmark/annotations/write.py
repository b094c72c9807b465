"""Writing segments for people to correct, and for other tools."""

from collections.abc import Iterable
from pathlib import Path

from numpy.typing import ArrayLike

from vocalmark.annotations import elan, rttm, table, textgrid
from vocalmark.annotations.marks import milliseconds
from vocalmark.annotations.tiers import tiers_to_write
from vocalmark.errors import UserError
from vocalmark.files import atomic
from vocalmark.intervals import as_spans
from vocalmark.segments import Segment


def write_annotation(
    path: Path,
    segments: Iterable[Segment],
    duration: float,
    *,
    name: str,
    audio: Path | None = None,
    uncertain: ArrayLike = (),
    annotated: ArrayLike = (),
) -> None:
    """Write in the format that the suffix names. `uncertain` begins with the least certain span."""
    clipped = (s._replace(start=max(float(s.start), 0), end=min(float(s.end), duration)) for s in segments)
    kept = sorted(s for s in clipped if milliseconds(s.end) > milliseconds(s.start))
    with atomic(path) as partial:
        match path.suffix.lower():
            case ".textgrid" | ".eaf" as suffix:
                tiers = tiers_to_write(kept, duration, as_spans(uncertain), as_spans(annotated))
                if suffix == ".eaf":
                    elan.write(partial, tiers, audio)
                else:
                    textgrid.write(partial, tiers, duration)
            case ".rttm":
                rttm.write(partial, kept, name)
            case ".csv":
                table.write(partial, kept)
            case _:
                raise UserError(
                    f"{path}: '{path.suffix}' cannot be written. Use .TextGrid, .eaf, .rttm or .csv."
                )
