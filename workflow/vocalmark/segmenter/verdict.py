"""What the segmenter says of its own work on a recording."""

from dataclasses import dataclass

CHECK = 0.25  # the doubt from which a recording should be checked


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
