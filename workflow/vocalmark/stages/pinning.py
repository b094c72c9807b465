"""Replacing an encoder's name by the revision that the download rule fetched."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vocalmark.files import read_json


def pinned(settings: Mapping[str, Any], encoders: Mapping[str, str]) -> dict[str, Any]:
    """`encoders` gives the download rule's output for each name."""
    if settings.get("encoder") not in encoders:
        return dict(settings)
    return {**settings, "encoder": read_json(Path(encoders[settings["encoder"]]))["pinned"]}
