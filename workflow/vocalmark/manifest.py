"""bundle.json: what a saved model is, and how its inputs are made."""

import hashlib
from pathlib import Path
from typing import Any

from vocalmark.files import write_json
from vocalmark.models.base import Target

FORMAT = 1
MANIFEST = "bundle.json"
PARTS = "parts"  # a sum of tasks holds each one's bundle here
LARGEST_SETTING = 100_000  # beyond any real width, count or number of epochs
DURATIONS, DURATION_LIMITS = ("seconds", "step", "window"), (0.01, 60.0)  # s


def within_limits(key: str, value: Any) -> bool:
    """A stranger's bundle must not be able to ask for a network, or a number of windows, of any size."""
    low, high = DURATION_LIMITS if key in DURATIONS else (0, LARGEST_SETTING)
    numbers = (
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, int | float)
    )
    return all(low <= number <= high for number in numbers)


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    write_json(folder / MANIFEST, {"format": FORMAT} | manifest, indent=1)


def target_of(described: dict[str, Any]) -> Target:
    scale = described["scale"]
    return Target(tuple(described["classes"]), scale and (scale[0], scale[1]))


def pseudonym(participant: str) -> str:
    """Lets a later study see whom a model has heard. Anyone who can guess an id can test it."""
    return hashlib.sha256(participant.encode()).hexdigest()[:12]
