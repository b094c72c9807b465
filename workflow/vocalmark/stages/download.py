"""Fetches an encoder, on the machine that has a network, and records its revision."""

from pathlib import Path
from typing import Any

from vocalmark.encoders.checkpoints import pin
from vocalmark.files import write_json


def run(spec: dict[str, Any], output: Path) -> None:
    write_json(output, {"name": spec["encoder"], "pinned": pin(spec["encoder"])})
