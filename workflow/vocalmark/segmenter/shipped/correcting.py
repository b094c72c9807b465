"""From answers and labels to a corrected belief, and to the next questions."""

import math
from typing import NamedTuple

import numpy as np

from vocalmark.corpus.recording import Recording
from vocalmark.corpus.segments import ANSWERS
from vocalmark.intervals import as_spans, overlap, subtract, windows
from vocalmark.segmenter.grid import ADULT, CHILD, FRAME_RATE, UNKNOWN, label_frames
from vocalmark.segmenter.segments import answered_frames
from vocalmark.segmenter.shipped.belief import Belief
from vocalmark.segmenter.shipped.learning import Process
from vocalmark.segmenter.shipped.pieces import VOICE, Pieces

VOICES = ("child", "adult", "other")
LEAST_SHARE = 0.4  # of a piece, that a person must have given to one speaker
MOST_LABELLED = 400  # pieces of each speaker that teach
OTHERS = 0.15  # the chance of two at once, or of no voice, once a listener has heard that
SIBLING = 0.3  # likewise, that a child's voice is another child's
TOUCHING, LEANING = 0.2, 0.5  # s of pause over which a neighbour's weight falls off; s that it counts for
BORNE_OUT = 0.7
QUESTIONS, CANDIDATES = 8, 1000
SHORTEST_QUESTION = 0.3  # s; a listener cannot tell who says less


class Examples(NamedTuple):
    """Pieces of which a person has said whose they are."""

    prints: np.ndarray
    speakers: np.ndarray


def told(belief: Belief, recording: Recording) -> np.ndarray:
    """For each piece, one of ANSWERS, or "" where nobody has said.

    Only pieces of voice learn from labels, so the pauses within a labelled turn do no harm. Nor does speech
    that was left unlabelled: only an answer says that a piece is no voice.
    """
    count, pieces = len(belief.states), belief.pieces
    labels = label_frames(recording.segments, recording.annotated, count)
    answers, names = answered_frames(recording.answers, count), np.array(ANSWERS[:-1])
    frames = answers[:, None] == np.arange(len(names))
    frames[labels[:, CHILD] != UNKNOWN] = False  # labels overrule answers
    frames[:, :2] |= (labels[:, [CHILD, ADULT]] == 1) & (labels[:, [ADULT, CHILD]] == 0)
    sums = pieces.sums(frames)
    most = sums.max(axis=1, initial=0)
    clear = (most >= LEAST_SHARE * np.diff(pieces.spans).ravel()) & (most >= 0.75 * sums.sum(axis=1))
    return np.where(clear, names[sums.argmax(axis=1)], "")


def examples_of(belief: Belief, speakers: np.ndarray) -> Examples:
    rows = _teaching(speakers)
    return Examples(_steadied(belief.pieces)[rows], speakers[rows])


def corrected(
    belief: Belief, speakers: np.ndarray, elsewhere: Examples | None
) -> tuple[Belief, list[Process]]:
    """Given what was `told`, and examples from another recording. With the processes to ask about."""
    if not (count := len(speakers)):
        return belief, []
    prints, said = _steadied(belief.pieces), speakers
    if elsewhere:
        present = np.isin(elsewhere.speakers, [name for name in VOICES if _is_heard(name, elsewhere, prints)])
        prints, said = np.r_[prints, elsewhere.prints[present]], np.r_[speakers, elsewhere.speakers[present]]
    teaching = _teaching(said)

    def learn(before: np.ndarray, yes: tuple[str, ...], no: tuple[str, ...]) -> tuple[np.ndarray, Process]:
        rows = teaching[np.isin(said[teaching], yes + no)]
        chances = np.r_[before, np.full(len(prints) - count, 0.5)]
        process = Process.of(prints, chances, rows, np.isin(said[rows], yes))
        after = process.chances()[:count] if len(rows) else before
        return np.select([np.isin(speakers, yes), np.isin(speakers, no)], [1.0, 0.0], after), process

    child, process = learn(belief.child, ("child",), ("adult",))
    asking = [process]
    voice, other, both = np.where(speakers == "", belief.voice, 1.0), belief.other, belief.both
    if "noise" in speakers:
        like, _ = learn(belief.voice.clip(max=1 - OTHERS), (*VOICES, "both"), ("noise",))
        voice = np.where(like > 0.5, np.maximum(like, voice), like)
    if "other" in speakers:
        other, process = learn(SIBLING * belief.child, ("other",), ("child", "adult"))
        asking.append(process)
    if "both" in speakers:
        both, _ = learn(np.full(count, OTHERS), ("both",), VOICES)
    return belief._replace(child=child, voice=voice, other=other, both=both), asking


def bears_out_child(speakers: np.ndarray, processes: list[Process]) -> bool:
    """Whether an answer of a child stands, given the rest. One among an adult's like pieces is a slip."""
    rows = np.flatnonzero(np.isin(speakers, ("child", "both")))
    return bool(len(rows)) and bool(processes[0].chances()[rows].max() > BORNE_OUT)


def questions(belief: Belief, processes: list[Process], recording: Recording) -> list[list[float]]:
    """Stretches that nobody has answered or labelled, the most useful first."""
    settled = np.r_[recording.annotated, as_spans([answer[:2] for answer in recording.answers])]
    spans = np.minimum(belief.pieces.spans / FRAME_RATE, recording.duration)
    seconds = np.diff(spans).ravel()
    rows = np.flatnonzero((overlap(spans, settled) < 0.01) & (seconds >= SHORTEST_QUESTION))
    clear = belief.voice * (1 - belief.both) ** 4  # an answer teaches most if it names one speaker
    chosen: list[int] = []
    for process in processes:
        chances, left = process.chances()[: len(clear)], np.setdiff1d(rows, chosen)
        likeliest = left[np.argsort(-(chances * (1 - chances) * clear)[left], kind="stable")[:CANDIDATES]]
        chosen += process.most_telling(likeliest, clear, QUESTIONS // len(processes))
    asked = spans[chosen]
    # With so little voice, it is worth hearing whether some was missed.
    for length in (2.0, 1.0, SHORTEST_QUESTION):
        if len(asked) < QUESTIONS:
            rest = windows(subtract([0, recording.duration], np.r_[settled, asked]), length)
            if len(asked) + len(rest) >= QUESTIONS or length == SHORTEST_QUESTION:
                voiced = [belief.states[a:b, VOICE].mean() for a, b in (rest * FRAME_RATE).astype(int)]
                asked = np.r_[asked, rest[np.argsort(voiced)[::-1]]][:QUESTIONS]
    return asked.tolist()


def _steadied(pieces: Pieces) -> np.ndarray:
    """The voice prints. A brief piece's says little, and leans on those that it touches."""
    weighted = pieces.prints * pieces.seconds[:, None]
    touching = np.exp((pieces.spans[:-1, 1] - pieces.spans[1:, 0]) / FRAME_RATE / TOUCHING)[:, None]
    lent = LEANING * pieces.prints * pieces.seconds.clip(max=1)[:, None]
    weighted[1:] += touching * lent[:-1]
    weighted[:-1] += touching * lent[1:]
    return weighted / np.linalg.norm(weighted, axis=1, keepdims=True)


def _teaching(speakers: np.ndarray) -> np.ndarray:
    """The rows with a speaker; of a long annotation, some that are evenly spread."""
    each = (np.flatnonzero(speakers == name) for name in ANSWERS)
    return np.sort(np.concatenate([rows[:: math.ceil(len(rows) / MOST_LABELLED) or 1] for rows in each]))


def _is_heard(speaker: str, examples: Examples, prints: np.ndarray) -> bool:
    """Whether several of these `prints` are as like that speaker as the speaker's own pieces usually are."""
    own = examples.prints[examples.speakers == speaker]
    if len(own) < 3:
        return False
    usual = np.median(((own.sum(axis=0) - own) * own).sum(axis=1)) / (len(own) - 1)
    return bool((prints @ own.mean(axis=0) > usual).mean() >= 0.05)
