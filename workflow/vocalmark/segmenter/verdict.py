"""What the segmenter says of its own work on a recording."""

import math
from dataclasses import dataclass
from typing import NamedTuple

BADLY_WRONG = 0.3  # identification error
CHECK = 0.1  # the doubt from which a recording should be checked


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
