"""A corpus's automatic segments as files to correct, with a list of which need it most.

Snakemake is told of the list alone, as it would delete the folder, corrections and all, before a rerun.
"""

import logging
import re
from pathlib import Path
from typing import Any

import polars as pl

from vocalmark import intervals
from vocalmark.files import read_json
from vocalmark.ingest import from_json
from vocalmark.review import ReviewFolder, unheard
from vocalmark.tables.export import write_csv

log = logging.getLogger(__name__)
COLUMNS = {"recording": pl.String, "doubt": pl.Float64, "file": pl.String, "note": pl.String}
RESERVED = re.compile(r'[<>:"/\\|?*%\x00-\x1f]|^\.')  # in a file's name, on some system


def file_stem(recording: str) -> str:
    """Different for each recording, and as readable as its name in any script."""
    return RESERVED.sub(lambda found: f"%{ord(found[0]):02X}", recording)


def run(spec: dict[str, Any], output: Path) -> None:
    folder, rows = Path(spec["folder"]), []
    review = ReviewFolder(folder, [folder / name for name in spec["inputs"]])
    for name, found in (item for path in spec["automatic"] for item in read_json(Path(path)).items()):
        uncertain, stem = intervals.as_spans(found.pop("uncertain")), file_stem(name)
        doubt = round(found.pop("doubt"), 4)
        recording = from_json(found)
        for path in review.write(stem, recording, uncertain, Path(spec["paths"][name])):
            log.info("%s has been edited, and is left as it is", path)
        rows.append((name, doubt, f"{folder.name}/{stem}.TextGrid", unheard(recording)))
    table = pl.DataFrame(rows, schema=COLUMNS, orient="row")
    write_csv(table.sort(pl.col("note").is_null(), -pl.col("doubt"), "recording"), output)
