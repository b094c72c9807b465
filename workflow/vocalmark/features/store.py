"""One batch of extracted features on disk: the values back to back, memory-mapped, and an index."""

import logging
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vocalmark.files import read_json, write_json
from vocalmark.recording import Example

log = logging.getLogger(__name__)
PROGRESS_EVERY = 20.0  # s
Place = tuple[str, float, float]


def place_of(example: Example) -> Place:
    return example.recording.name, example.start, example.end


def write_batch(folder: Path, examples: Sequence[Example], arrays: Iterable[np.ndarray]) -> dict[str, Any]:
    """Streams the arrays to `folder`, and returns the index for the caller to complete and save."""
    index: dict[str, Any] = {"dtype": "float32", "examples": [], "shapes": []}
    told = time.monotonic()
    with (folder / "values.bin").open("wb") as file:
        for done, (example, array) in enumerate(zip(examples, arrays, strict=True), 1):
            file.write(array.tobytes())
            index["dtype"] = array.dtype.name
            index["examples"].append([*place_of(example), example.speaker, example.kind])
            index["shapes"].append(array.shape)
            if time.monotonic() - told > PROGRESS_EVERY:
                log.info("%d of %d examples", done, len(examples))
                told = time.monotonic()
    return index


def write_index(folder: Path, index: dict[str, Any]) -> None:
    write_json(folder / "index.json", index)


def read_batch(folder: Path) -> tuple[dict[str, Any], list[np.ndarray]]:
    index = read_json(folder / "index.json")
    sizes = [int(np.prod(shape)) for shape in index["shapes"]]
    values = np.asarray(np.memmap(folder / "values.bin", index["dtype"], "r")) if sum(sizes) else np.empty(0)
    ends = np.cumsum(sizes)
    return index, [
        values[end - size : end].reshape(shape)
        for shape, size, end in zip(index["shapes"], sizes, ends, strict=True)
    ]


def read_features(folders: Iterable[str], examples: Sequence[Example]) -> tuple[list[np.ndarray], list[str]]:
    """The examples' arrays from any of the batches, and the names of their columns."""
    found: dict[Place, np.ndarray] = {}
    columns: list[str] = []
    for folder in folders:
        index, arrays = read_batch(Path(folder))
        found.update(zip((tuple(row[:3]) for row in index["examples"]), arrays, strict=True))
        columns = columns or index["columns"]
    return [found[place_of(example)] for example in examples], columns
