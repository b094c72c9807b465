"""The segmenter as users apply it: a model's view of a recording, what people said of it, and the verdict."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from vocalmark.corpus.recording import Recording
from vocalmark.corpus.segments import Segment
from vocalmark.intervals import contains
from vocalmark.segmenter.grid import ADULT, CHILD, FRAME_RATE, NONVERBAL, OTHER
from vocalmark.segmenter.judging import judge
from vocalmark.segmenter.segments import to_segments, with_human_labels
from vocalmark.segmenter.shipped.belief import Belief
from vocalmark.segmenter.shipped.correcting import (
    Examples,
    bears_out_child,
    corrected,
    examples_of,
    questions,
    told,
)
from vocalmark.segmenter.verdict import Verdict

if TYPE_CHECKING:
    from vocalmark.segmenter.frames.model import Frames
    from vocalmark.segmenter.shipped.model import Shipped


class Segmentation(NamedTuple):
    segments: list[Segment]  # sorted by start
    verdict: Verdict


@dataclass(frozen=True, eq=False)
class Segmenter:
    """Where a `frames` model segments, the shipped one compares the voices, and gives a second opinion."""

    shipped: "Shipped"
    frames: "Frames | None" = None
    synthetic: bool = False  # `frames` learned from voices of which the shipped model knows nothing
    examples: Examples | None = None  # the voices that `adapt` was given
    adapted_on: Path | None = None  # the audio that they came from

    def adapt(self, recording: Recording) -> Self:
        """One that also knows this recording's labelled voices, wherever it hears them again."""
        belief = self.shipped.listen(recording)
        return replace(
            self, examples=examples_of(belief, told(belief, recording)), adapted_on=recording.audio
        )

    def segment(self, recording: Recording, age_months: float | None = None) -> Segmentation:
        return self.decide(recording, self.shipped.listen(recording, age_months))

    def decide(self, recording: Recording, belief: Belief) -> Segmentation:
        speakers = told(belief, recording)
        elsewhere = None if recording.audio == self.adapted_on else self.examples
        after, processes = corrected(belief, speakers, elsewhere)
        decided = believed = after.probabilities()
        if self.frames:
            own = self.frames.listen(recording)
            before = _belief_of(own, belief)
            after, processes = corrected(before, speakers, elsewhere)
            decided = _renamed(own, before, after)
            believed = decided if self.synthetic else (decided + believed) / 2
        segments = with_human_labels(to_segments(decided, recording.duration, recording.answers), recording)
        heard, asked = bears_out_child(speakers, processes), questions(after, processes, recording)
        verdict = judge(recording, segments, decided, believed, self.shipped.calibration, heard)
        return Segmentation(segments, replace(verdict, questions=asked))


def _belief_of(probabilities: np.ndarray, belief: Belief) -> Belief:
    """Another model's view of the same pieces. Until someone says otherwise, its voices are voices."""
    sums = belief.pieces.sums(probabilities[:, [CHILD, ADULT]]) + 1
    return belief._replace(child=sums[:, 0] / sums.sum(axis=1), voice=belief.voice.clip(0.6))


def _renamed(probabilities: np.ndarray, before: Belief, after: Belief) -> np.ndarray:
    """Its probabilities, as the pieces that are now believed to be another's require."""
    found = np.pad(probabilities, ((0, 0), (0, 1)))
    if len(before.child):
        own = before.pieces.nearest(len(found))
        near = contains(before.pieces.spans + np.array([-1, 1]) * FRAME_RATE // 2, np.arange(len(found)))
        swapped = near & ((before.child > 0.5) != (after.child > 0.5))[own]
        found[swapped, :NONVERBAL] = found[swapped][:, [ADULT, CHILD]]
        found[:, OTHER] = found[:, :NONVERBAL].max(axis=1) * near * (after.other > 0.5)[own]
        found[near & ((after.voice < 0.5) | (after.other > 0.5))[own], :OTHER] = 0
    return found
