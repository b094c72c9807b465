"""Completing recordings with automatic segments. People's labels always stay."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from vocalmark.bundle.folder import Bundle
from vocalmark.bundle.predicting import Predictor
from vocalmark.corpus.ingest import with_vocalizations
from vocalmark.corpus.recording import Recording
from vocalmark.intervals import as_spans
from vocalmark.segmenter import DIARIZATION
from vocalmark.segmenter.streaming import Segmenter
from vocalmark.segmenter.verdict import Verdict

if TYPE_CHECKING:
    from vocalmark.segmenter.frames.model import Frames


class Completed(NamedTuple):
    recording: Recording
    verdict: Verdict


def open_segmenter(folder: Path | str, encoders: Sequence[Path] = ()) -> Segmenter:
    bundle = Bundle.open(folder).require(DIARIZATION, "Segmenting").with_encoders(encoders)
    from vocalmark.segmenter.shipped.model import Shipped, shipped

    if isinstance(model := bundle.load(), Shipped):
        return Segmenter(model)
    return Segmenter(shipped(), cast("Frames", model), bundle.about.synthetic)


def open_kinds(bundle: Path | str | None, encoders: Sequence[Path] = ()) -> Predictor | None:
    if not bundle:
        return None
    return Predictor(Bundle.open(bundle).require("kind", "Labelling kinds").with_encoders(encoders))


def complete(
    recording: Recording,
    segmenter: Segmenter,
    kinds: Predictor | None = None,
    age_months: float | None = None,
) -> Completed:
    segments, verdict = segmenter.segment(recording, age_months)
    recording = replace(recording, segments=segments, covered=as_spans([0, recording.duration]))
    return Completed(kinds.label_kinds(with_vocalizations(recording)) if kinds else recording, verdict)
