"""Completing recordings with automatic segments. People's labels always stay."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from vocalmark.bundle.folder import Bundle
from vocalmark.bundle.predicting import Predictor
from vocalmark.corpus.ingest import with_vocalizations
from vocalmark.corpus.recording import Recording
from vocalmark.errors import UserError
from vocalmark.intervals import as_spans
from vocalmark.segmenter import DIARIZATION
from vocalmark.segmenter.streaming import Segmenter
from vocalmark.segmenter.verdict import Verdict

if TYPE_CHECKING:
    from vocalmark.segmenter.frames.model import Frames

log = logging.getLogger(__name__)


class Completed(NamedTuple):
    recording: Recording
    verdict: Verdict


def open_segmenter(bundle: Path | str, encoders: Sequence[Path] = ()) -> Segmenter:
    model = Bundle.open(bundle).require(DIARIZATION, "Segmenting").with_encoders(encoders).load()
    return Segmenter(cast("Frames", model), None)


def open_kinds(bundle: Path | str | None, encoders: Sequence[Path] = ()) -> Predictor | None:
    if not bundle:
        return None
    return Predictor(Bundle.open(bundle).require("kind", "Labelling kinds").with_encoders(encoders))


def adapted_if_possible(segmenter: Segmenter, recording: Recording) -> Segmenter:
    """A few labels, or those of one speaker, still win where they are; they only cannot teach the model."""
    if len(recording.annotated):
        try:
            return segmenter.adapt(recording)
        except UserError as error:
            log.warning("not adapted: %s", error)
    return segmenter


def complete(
    recording: Recording,
    segmenter: Segmenter,
    kinds: Predictor | None = None,
    age_months: float | None = None,
) -> Completed:
    segments, verdict = segmenter.segment(recording, age_months)
    recording = replace(recording, segments=segments, covered=as_spans([0, recording.duration]))
    return Completed(kinds.label_kinds(with_vocalizations(recording)) if kinds else recording, verdict)
