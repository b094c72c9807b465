"""Turning a sheet's value, or an example's speaker or kind, into a task's class or score."""

from collections.abc import Mapping
from typing import Any

OF_EXAMPLES = ("speaker", "kind", "voice")  # targets that an annotation gives, not the sheet
DIARIZATION = "diarization"
OTHERS = "*"


def as_text(value: str | float) -> str:
    return f"{value:.15g}" if isinstance(value, float) else value


def spelling(value: str | float) -> str:
    """The form in which labels are compared: `ASD` is `asd`, and `1.0` is `1`."""
    try:
        return as_text(float(value))
    except ValueError:
        return str(value).strip().casefold()


def class_number(value: str | float | None, numbers: Mapping[str, int]) -> int | None:
    return None if value is None else numbers.get(spelling(value), numbers.get(OTHERS))


def example_class(speaker: str, kind: str, target: Mapping[str, Any]) -> int | None:
    value = {"speaker": speaker, "kind": kind, "voice": "noise" if speaker == "noise" else "voice"}[
        target["name"]
    ]
    return None if value == "unknown" else class_number(value, target["numbers"])
