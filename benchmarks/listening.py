"""A real family's clips as sessions, and a simulated listener who answers from the true segments."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
import soundfile

from vocalmark.corpus.audio.wav import RATE
from vocalmark.corpus.opening import open_recording
from vocalmark.corpus.recording import Recording
from vocalmark.corpus.segments import Answer, Segment, spans_of
from vocalmark.intervals import overlap
from vocalmark.segmenter.streaming import Segmentation, Segmenter

SPEAKERS = ("child", "adult")
Known = tuple[Recording, list[Segment]]  # a recording with no labels, and its truth


def opened(path: Path, work: Path) -> Recording:
    return open_recording(path.stem, path, work / f"{path.stem}.wav")


def family(real: Path, work: Path) -> Iterator[Known]:
    """Each room's clips in their order, with quiet noise between them."""
    rng = np.random.default_rng(0)
    rows = csv.DictReader((real / "family.csv").read_text().splitlines())
    for room, clips in groupby(
        sorted(rows, key=lambda row: (row["room"], int(row["order"]))), lambda r: r["room"]
    ):
        parts, truth, now = [], [], 0.0
        for row in clips:
            parts += [
                rng.normal(0, 3e-4, round(rng.uniform(0.3, 1.2) * RATE)),
                opened(real / row["audio"], work).samples(),
            ]
            start, now = now + len(parts[-2]) / RATE, now + (len(parts[-2]) + len(parts[-1])) / RATE
            truth += [Segment(start, now, who) for who in SPEAKERS if row["speaker"] in (who, "both")]
        soundfile.write(work / f"{room}.flac", np.concatenate(parts), RATE)
        yield opened(work / f"{room}.flac", work), truth


def heard(segments: Sequence[Segment], start: float, end: float) -> np.ndarray:
    """The child's share of a stretch, and the adult's."""
    return np.array([overlap([start, end], spans_of(segments, who))[0] for who in SPEAKERS]) / (end - start)


def uar(results: Iterable[tuple[list[Segment], list[Segment]]]) -> float:
    """Over the true utterances of one speaker, given (truth, found). One that was not found is wrong."""
    right: dict[str, list[bool]] = {who: [] for who in SPEAKERS}
    for truth, found in results:
        for start, end, who, *_ in (each for each in truth if heard(truth, *each[:2]).min() < 0.5):
            shares = heard(found, start, end)
            right[who].append(shares.max() > 0 and SPEAKERS[shares.argmax()] == who)
    return float(np.mean([np.mean(own) for own in right.values()]))


def answered(
    segmenter: Segmenter, known: Known, rounds: int, mistakes: float = 0, seed: int = 0
) -> Segmentation:
    """After the listener has answered every question of so many rounds. A mistake is the other speaker."""
    (recording, truth), rng = known, np.random.default_rng(seed)
    belief = segmenter.shipped.listen(recording)
    for _ in range(rounds):
        answers = []
        for start, end in segmenter.decide(recording, belief).verdict.questions:
            shares = heard(truth, start, end)[:: -1 if rng.random() < mistakes else 1]
            who = (
                "noise" if shares.max() < 0.3 else "both" if shares.min() > 0.3 else SPEAKERS[shares.argmax()]
            )
            answers.append(Answer(start, end, who))
        recording = replace(recording, answers=[*recording.answers, *answers])
    return segmenter.decide(recording, belief)
