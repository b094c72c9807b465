"""What the segmenter says of its own work on a recording."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vocalmark.segmenter.grid import ADULT, CHILD, FRAME_RATE

BADLY_WRONG = 0.3  # identification error
CHECK = 0.1  # the doubt from which a recording should be checked
FAINT = 0.25  # a chance of a voice, under which a frame is silence; hours of those would add up
SURE, LEAST_SURE = 0.85, 0.5  # a chance of a child, and the seconds with it from which one is surely there


@dataclass(frozen=True)
class Verdict:
    """Plain values, which JSON can hold."""

    doubt: float  # the chance that the segments are badly wrong
    child_found: bool  # surely, or by a person
    note: str | None  # why it should be checked, or who was not found
    uncertain: list[list[float]]  # stretches to look at in an annotation tool, the least certain first
    questions: list[list[float]]  # stretches to ask a listener about, the most useful first

    @property
    def status(self) -> str:
        return "check" if self.doubt >= CHECK else "ok"


class Calibration(NamedTuple):
    """A logistic curve from the log of the expected error to the chance of being badly wrong."""

    slope: float
    intercept: float

    def doubt(self, expected: float) -> float:
        return 1 / (1 + math.exp(-self.intercept) * max(expected, 1e-4) ** -self.slope)


def frame_doubt(decided: np.ndarray, believed: np.ndarray) -> np.ndarray:
    """The chance that a frame is wrong. Both are probabilities [frame, (child, adult, ...)]."""
    found, chances = decided[:, [CHILD, ADULT]] > 0.5, believed[:, [CHILD, ADULT]]
    return np.abs(found - chances).max(axis=1) * (found.any(axis=1) | (chances.max(axis=1) > FAINT))


def expected_error(decided: np.ndarray, believed: np.ndarray) -> float:
    voiced = (decided[:, [CHILD, ADULT]] > 0.5).sum()
    return float(frame_doubt(decided, believed).sum() / (voiced + FRAME_RATE))


def is_child_sure(believed: np.ndarray) -> bool:
    return bool((believed[:, CHILD] > SURE).sum() >= LEAST_SURE * FRAME_RATE)
