"""How far a recording's segments are to be trusted, and why."""

from collections.abc import Iterator

import numpy as np

from vocalmark.corpus.recording import Recording
from vocalmark.corpus.segments import Segment
from vocalmark.intervals import as_spans, intersect, overlap, subtract
from vocalmark.segmenter.grid import ADULT, CHILD, FRAME_RATE, OTHER, UNKNOWN, label_frames
from vocalmark.segmenter.segments import answered_frames, uncertain
from vocalmark.segmenter.verdict import CHECK, Calibration, Verdict

FAINT = 0.25  # a chance of a voice, under which a frame is silence; hours of those would add up
SURE, LEAST_SURE = 0.85, 0.5  # a chance of a child, and the seconds with it from which one is surely there
MOST_UNLABELLED = 2.0, 0.25  # of the sure voice in labelled time: seconds, and share


def judge(
    recording: Recording,
    segments: list[Segment],
    decided: np.ndarray,
    believed: np.ndarray,
    calibration: Calibration,
    child_heard: bool,
) -> Verdict:
    """With no questions. `decided` gave the segments, and `believed` are the best probabilities."""
    labels = label_frames(recording.segments, recording.annotated, len(decided))[:, [CHILD, ADULT]]
    known = (labels[:, 0] != UNKNOWN) | (answered_frames(recording.answers, len(decided)) >= 0)
    mistakes = frame_doubt(decided, believed) * ~known
    doubt, speakers = calibration.doubt(expected_error(decided, mistakes)), {s.speaker for s in segments}
    sure = (believed[~known, CHILD] > SURE).sum() >= LEAST_SURE * FRAME_RATE
    found = "child" in speakers and bool(sure or child_heard or (labels[:, 0] == 1).any())
    reasons = [_reason(mistakes, believed)] if doubt >= CHECK else []
    if not found and any((s.speaker, s.source) == ("child", "automatic") for s in segments):
        reasons.append("what was taken for the child may be no child")  # little time, but all of the child's
    if not segments and not known.any():
        reasons.append("the sound may be faulty")
    voice = (believed[:, [CHILD, ADULT]].max(axis=1) > SURE) & (labels[:, 0] != UNKNOWN)
    if (voice & ~labels.any(axis=1)).sum() > max(
        MOST_UNLABELLED[0] * FRAME_RATE, MOST_UNLABELLED[1] * voice.sum()
    ):
        reasons.append("voices in the labelled time have no label, and count as silence")
    rest = subtract([0, recording.duration], recording.annotated)
    doubtful = as_spans([own for span in uncertain(mistakes) for own in intersect(span, rest)]).tolist()
    note = "; ".join([*_remarks(recording, speakers), *reasons]) or None
    return Verdict(max(doubt, CHECK * bool(reasons)), found, note, doubtful, [])


def frame_doubt(decided: np.ndarray, believed: np.ndarray) -> np.ndarray:
    """The chance that a frame is wrong. Both are probabilities [frame, (child, adult, ...)]."""
    found, chances = decided[:, [CHILD, ADULT]] > 0.5, believed[:, [CHILD, ADULT]]
    return np.abs(found - chances).max(axis=1) * (found.any(axis=1) | (chances.max(axis=1) > FAINT))


def expected_error(decided: np.ndarray, mistakes: np.ndarray) -> float:
    """As a share of the speakers' time, given each frame's doubt."""
    return float(mistakes.sum() / ((decided[:, [CHILD, ADULT]] > 0.5).sum() + FRAME_RATE))


def _reason(mistakes: np.ndarray, believed: np.ndarray) -> str:
    rival = np.maximum(believed[:, [CHILD, ADULT]].min(axis=1), believed[:, OTHER])
    of_speaker = np.minimum(mistakes, rival).sum() > mistakes.sum() / 2
    return "it is unsure who is the child" if of_speaker else "it is unsure which sounds are voices"


def _remarks(recording: Recording, speakers: set[str]) -> Iterator[str]:
    if missing := [who for who in ("child", "adult") if who not in speakers]:
        yield f"no {' or '.join(missing)} was found"
    if overruled := (overlap([answer[:2] for answer in recording.answers], recording.annotated) > 0.01).sum():
        yield f"the labels overrule {overruled} of the answers"
