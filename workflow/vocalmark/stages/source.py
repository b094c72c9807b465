"""Makes a corpus that the user does not bring: its files and its sheet."""

from importlib import import_module
from pathlib import Path
from typing import Any

from vocalmark.files import atomic


def run(spec: dict[str, Any], folder: Path) -> None:
    with atomic(folder) as partial:
        import_module(spec["module"]).make(partial, **spec["settings"])
