"""A kept model as a bundle under results/models."""

import shutil
from pathlib import Path
from typing import Any

from vocalmark.bundle import PARTS, write_manifest
from vocalmark.files import atomic, read_json


def run(spec: dict[str, Any], output: Path) -> None:
    about = spec["manifest"] | {"synthetic": spec["synthetic"], "ready_made": spec["ready_made"]}
    with atomic(output) as bundle:
        for task, fitted in spec["parts"].items():
            folder = bundle / PARTS / task if spec["sum"] else bundle
            shutil.copytree(fitted, folder, ignore=shutil.ignore_patterns("described.json"))
            write_manifest(folder, about | {"task": task} | read_json(Path(fitted) / "described.json"))
        if spec["sum"]:
            target = {"name": " + ".join(spec["parts"]), "classes": [], "scale": None}
            write_manifest(bundle, about | {"target": target, "sum": list(spec["parts"])})
