"""What every rule runs: one job, with its log and its stamp.

The job's spec was written down when the run began, so editing the sheet meanwhile cannot reach it.
"""

import errno
import logging
import os
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from vocalmark import layout
from vocalmark.errors import UserError
from vocalmark.files import atomic, digest, read_json, remove, write_json

FAILURES = Path(layout.STATE, "failures")
log = logging.getLogger("vocalmark")


def spec_file(output: str) -> Path:
    return Path(layout.STATE, "jobs", f"{digest(output)}.json")


def main(output: str, log_file: Path) -> int:
    job = read_json(spec_file(output))
    _start_log(log_file, output)
    remove(FAILURES / digest(output))
    started = time.monotonic()
    try:
        run(job)
    except UserError as error:
        _explain(output, str(error))
        return 1
    except Exception as error:
        # Libraries report a full disk under exception types of their own, but all quote the system's words.
        if os.strerror(errno.ENOSPC) in str(error) or os.strerror(errno.EDQUOT) in str(error):
            _explain(
                output,
                "The disk or your quota is full. Free some space, and run the same command again.",
            )
        else:
            log.exception("This is a fault in vocalmark. Please report it with the log %s.", log_file)
        return 1
    log.debug("done in %.1f s", time.monotonic() - started)
    return 0


def _explain(output: str, message: str) -> None:
    """Also leaves the message for the end of the run, as on a cluster nobody sees a job's own output."""
    log.error("%s", message)
    with suppress(OSError):
        write_json(FAILURES / digest(output), message)


def run(job: dict) -> None:
    stamp = job["stamp"] and Path(job["stamp"])
    if stamp:
        remove(stamp)
    import_module(f"vocalmark.stages.{job['stage']}").run(job["spec"], *map(Path, job["outputs"]))
    remove(Path(job["spec"]["scratch"]))
    if stamp:
        with atomic(stamp) as partial:
            partial.write_text(job["key"])


def _start_log(path: Path, output: str) -> None:
    logging.raiseExceptions = False  # a log that cannot be written must not hide why
    file, screen = logging.FileHandler(path, encoding="utf-8"), logging.StreamHandler()
    file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    name = Path(output).parent if output.startswith(layout.CACHE) else output
    screen.setFormatter(logging.Formatter(f"{name}: %(message)s".removeprefix(f"{layout.CACHE}/")))
    screen.setLevel(logging.INFO)
    log.setLevel(logging.DEBUG)
    log.addHandler(file)
    log.addHandler(screen)
