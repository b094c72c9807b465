"""A batch of decoded recordings with their segments, cut into vocalizations."""

from pathlib import Path
from typing import Any

from vocalmark.files import read_json, write_json
from vocalmark.ingest import labelled, to_json, with_vocalizations


def run(spec: dict[str, Any], output: Path) -> None:
    decoded = read_json(Path(spec["decoded"]))
    labels = spec["labels"] | (read_json(Path(spec["automatic"])) if spec["automatic"] else {})
    recordings = (with_vocalizations(labelled(name, decoded[name], labels[name])) for name in decoded)
    write_json(output, [to_json(recording) for recording in recordings])
