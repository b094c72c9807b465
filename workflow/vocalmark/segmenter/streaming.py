"""The segmenter as users apply it: a model's view of a recording, what people said of it, and the verdict."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from vocalmark.corpus.recording import Recording
from vocalmark.corpus.segments import Segment
from vocalmark.intervals import as_spans, contains, intersect, subtract
from vocalmark.segmenter.grid import ADULT, CHILD, FRAME_RATE, NONVERBAL, OTHER, UNKNOWN
from vocalmark.segmenter.segments import frame_labels, to_segments, uncertain, with_human_labels
from vocalmark.segmenter.shipped.belief import Belief
from vocalmark.segmenter.shipped.correcting import Examples, corrected, examples_of, questions, told
from vocalmark.segmenter.verdict import CHECK, Verdict, expected_error, frame_doubt, is_child_sure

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
        after, process = corrected(belief, speakers, elsewhere)
        decided = believed = after.probabilities()
        if self.frames:
            own = self.frames.listen(recording)
            before = _belief_of(own, belief)
            after, process = corrected(before, speakers, elsewhere)
            decided = _renamed(own, before, after)
            believed = decided if self.synthetic else (decided + believed) / 2
        segments = with_human_labels(to_segments(decided, recording.duration, recording.answers), recording)
        labels = frame_labels(recording)
        known = labels[:, CHILD] != UNKNOWN
        decided[known, :OTHER] = believed[known, :OTHER] = labels[known] == 1
        doubt = self.shipped.calibration.doubt(expected_error(decided, believed))
        missing = [who for who in ("child", "adult") if all(s.speaker != who for s in segments)]
        sure = "child" not in missing and (is_child_sure(believed) or bool((labels[:, CHILD] == 1).any()))
        notes = [f"no {' or '.join(missing)} was found"] if missing else []
        if doubt >= CHECK:
            notes.append(_reason(decided, believed))
        elif (
            not sure and "child" not in missing
        ):  # a small error in all, but the whole of the child's measures
            doubt, notes = CHECK, [*notes, "what was taken for the child may be no child"]
        rest = subtract([0, recording.duration], recording.annotated)
        doubtful = [
            own for span in uncertain(frame_doubt(decided, believed)) for own in intersect(span, rest)
        ]
        asked = questions(after, process, recording)
        return Segmentation(
            segments, Verdict(doubt, sure, "; ".join(notes) or None, as_spans(doubtful).tolist(), asked)
        )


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


def _reason(decided: np.ndarray, believed: np.ndarray) -> str:
    doubt, chances = frame_doubt(decided, believed), believed[:, [CHILD, ADULT]]
    of_speaker = np.minimum(doubt, chances.min(axis=1)).sum() > doubt.sum() / 2
    return "it is unsure who is the child" if of_speaker else "it is unsure which sounds are voices"
