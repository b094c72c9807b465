"""bundle.json: what a saved model is, and how its inputs are made."""

import hashlib
from pathlib import Path
from typing import Any

from vocalmark.files import write_json
from vocalmark.models.base import Target

FORMAT = 1
MANIFEST = "bundle.json"
PARTS = "parts"  # a sum of tasks holds each one's bundle here


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    write_json(folder / MANIFEST, {"format": FORMAT} | manifest, indent=1)


def target_of(described: dict[str, Any]) -> Target:
    scale = described["scale"]
    return Target(tuple(described["classes"]), scale and (scale[0], scale[1]))


def pseudonym(participant: str) -> str:
    """Lets a later study see whom a model has heard. Anyone who can guess an id can test it."""
    return hashlib.sha256(participant.encode()).hexdigest()[:12]
