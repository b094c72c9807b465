"""What the results were made from: the resolved config, the versions and the inputs' checksums."""

from pathlib import Path
from typing import Any

from vocalmark.files import read_json, write_json


def run(spec: dict[str, Any], output: Path) -> None:
    inputs = {}
    for corpus, batches in spec["decoded"].items():
        decoded = {name: facts["sha256"] for path in batches for name, facts in read_json(Path(path)).items()}
        inputs[corpus] = {
            name: {"sha256": decoded[name]} | digests for name, digests in spec["inputs"][corpus].items()
        }
    encoders = {
        found["name"]: found["pinned"] for found in (read_json(Path(path)) for path in spec["encoders"])
    }
    write_json(
        output,
        {key: spec[key] for key in ("config", "versions", "code")} | {"encoders": encoders, "inputs": inputs},
        indent=1,
    )
