"""One feature set for one batch of recordings."""

import logging
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from vocalmark.examples import cut_examples
from vocalmark.features import store
from vocalmark.files import atomic
from vocalmark.ingest import read_recordings
from vocalmark.stages.pinning import pinned

log = logging.getLogger(__name__)


def run(spec: dict[str, Any], output: Path) -> None:
    features = import_module(spec["module"]).FEATURES[spec["features"]]
    settings = pinned(spec["settings"], spec["encoders"])
    ready = spec["paths"]
    recordings = [
        replace(r, matrices=Path(ready[r.name])) if r.name in ready else r
        for r in read_recordings([spec["batch"]])
    ]
    examples = [e for r in recordings for e in cut_examples(r, spec["cut"]) if e.speaker in spec["speakers"]]
    log.debug("%s of %d examples", spec["features"], len(examples))
    with atomic(output) as folder:
        folder.mkdir()
        index = store.write_batch(
            folder, examples, features.extract(examples, **settings) if examples else ()
        )
        columns = features.column_names(settings, next(iter(index["shapes"]), None))
        store.write_index(folder, index | {"columns": columns})
