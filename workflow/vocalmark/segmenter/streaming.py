"""The segmenter as users apply it. Torch is imported only once there is work for it."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from vocalmark.corpus.recording import Recording
from vocalmark.corpus.segments import Segment
from vocalmark.errors import UserError
from vocalmark.intervals import as_spans, contains, intersect, subtract
from vocalmark.segmenter.grid import FRAME_RATE, blocks, frame_count
from vocalmark.segmenter.segments import (
    WHAT_TO_LABEL,
    frame_doubt,
    require_labels,
    to_segments,
    uncertain,
    with_human_labels,
)
from vocalmark.segmenter.verdict import Verdict

if TYPE_CHECKING:
    from vocalmark.segmenter.frames.model import Frames
    from vocalmark.segmenter.frames.voices import Anchors


class Segmentation(NamedTuple):
    segments: list[Segment]  # sorted by start
    verdict: Verdict


@dataclass(frozen=True, eq=False)
class Segmenter:
    model: "Frames | None"
    encoder: str | None = None  # to learn with where there is no model; a model names its own
    anchors: "Anchors | None" = field(default=None, kw_only=True)  # the voices that `adapt` was given
    adapted_on: Path | None = field(default=None, kw_only=True)  # the audio that they came from

    def adapt(self, recording: Recording) -> Self:
        """A new segmenter that has also learned from the part of this recording that a person labelled."""
        require_labels(recording, alone=self.model is None)
        from vocalmark.segmenter.frames.adaptation import adapt

        model, anchors = adapt(self.model, self.encoder, recording)
        return replace(self, model=model, anchors=anchors, adapted_on=recording.audio)

    def probabilities(self, recording: Recording) -> np.ndarray:
        """[frame, (child, adult, nonverbal)]. Each core holds one block of the features at a time."""
        if self.model is None:
            raise UserError(f"There is neither a trained segmenter nor an annotation. {WHAT_TO_LABEL}")
        from vocalmark.features.encoders.hardware import on_own_threads
        from vocalmark.segmenter.frames.reader import reader, usual_gain

        anchors = self.anchors and self.anchors._replace(here=recording.audio == self.adapted_on)
        model, gain = self.model, usual_gain(recording)
        frames = reader(model.settings["encoder"], model.settings["depth"])
        parts = on_own_threads(
            lambda block: model.predict_block(frames.between(recording, *block, gain=gain), anchors),
            blocks(frame_count(recording.duration)),
        )
        return np.concatenate([np.empty((0, 3), np.float32), *parts])

    def segment(self, recording: Recording, age_months: float | None = None) -> Segmentation:
        probabilities = self.probabilities(recording)
        segments = with_human_labels(to_segments(probabilities, recording.duration), recording)
        probabilities[contains(recording.annotated, (np.arange(len(probabilities)) + 0.5) / FRAME_RATE)] = 0
        rest = subtract([0, recording.duration], recording.annotated)
        doubtful = [piece for span in uncertain(probabilities) for piece in intersect(span, rest)]
        doubt = float(frame_doubt(probabilities).sum() / max(len(probabilities), 1))
        missing = [who for who in ("child", "adult") if all(s.speaker != who for s in segments)]
        note = f"no {' or '.join(missing)} was found" if missing else None
        spans = as_spans(doubtful).tolist()
        return Segmentation(segments, Verdict(doubt, "child" not in missing, note, spans, spans))
