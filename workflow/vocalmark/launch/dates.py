"""Making the files' dates, by which Snakemake decides, say what the jobs' keys do."""

import os
import uuid
from functools import cache
from pathlib import Path

from vocalmark import layout
from vocalmark.files import write_json

MARK = Path(layout.STATE, "planned")


def outdate(*outputs: str) -> str:
    """A fixed name cannot show that its key has changed, so an input that is newer than it does.

    This needs none of Snakemake's own records, which are lost with .snakemake/.
    """
    backdate(*outputs, now=_marked())
    return str(MARK)


@cache
def _marked() -> float:
    """One file serves all jobs, as Snakemake lists a folder once and would miss any that came later."""
    write_json(MARK, uuid.uuid4().hex)
    return MARK.stat().st_mtime


def backdate(*names: str, now: float) -> None:
    """A file from a clock that ran ahead would seem newer than anything that is made from it."""
    for path in (path for name in names for path in (Path(name), Path(name, ".snakemake_timestamp"))):
        if path.exists() and path.stat().st_mtime >= now:
            os.utime(path, (now, now - 1))
