"""Running one job: whole or not at all, with its log, and with what a user must be told."""

import errno
import logging
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vocalmark import layout
from vocalmark.errors import UserError
from vocalmark.files import PARTIAL, digest, remove

if TYPE_CHECKING:
    from vocalmark.stages.job import Job

# For the end of the run, as nobody sees a job's own output.
FAILURES, NOTES = Path(layout.STATE, "failures"), Path(layout.STATE, "notes")
RESUMED = ("decode", "segment", "fit", "train", "baseline")  # they go on from what a killed job left
SCREEN = os.dup(2)
log = logging.getLogger("vocalmark")


def run(job: "Job") -> None:
    output = Path(job.output.path)
    if not output.is_relative_to(layout.CACHE):
        return job.spec.run(output)
    partial = output.with_name(PARTIAL + output.name)
    if job.rule not in RESUMED:
        remove(partial)
    partial.mkdir(parents=True, exist_ok=True)
    job.spec.run(partial)
    for path in list(partial.glob(".*")):
        remove(path)
    remove(output)
    partial.rename(output)


def attempt(job: "Job", log_file: str = "") -> int:
    """The exit status."""
    failure, started = FAILURES / digest(job.output.path), time.monotonic()
    try:
        remove(failure)
        run(job)
    except Exception as error:
        message = _explained(error)
        log.info("%s", message or "A fault:", exc_info=not message)
        fault = f"This is a fault in vocalmark ({type(error).__name__}). Please report it"
        _append(failure, message or f"{fault}{f' with the log {log_file}' * bool(log_file)}.")
        return 1
    log.debug("done in %.1f s", time.monotonic() - started)
    return 0


def _explained(error: Exception) -> str | None:
    if isinstance(error, UserError):
        return str(error)
    # Libraries report a full disk under exception types of their own, but all quote the system's words.
    if any(os.strerror(number) in str(error) for number in (errno.ENOSPC, errno.EDQUOT)):
        return "The disk or your quota is full. Free some space, and run the same command again."
    if isinstance(error, PermissionError):
        return f"{error.filename2 or error.filename}: {error.strerror}. Close it, or check its permissions."
    found = re.search(rf"({layout.CACHE}/\S+/[0-9a-f]{{16}})/[\w.]+", str(error))
    if found and not Path(found[0]).exists():
        return f"{found[0]} is missing. Delete the folder {found[1]}, and run the same command again."
    return None


def _append(path: Path, message: str) -> None:
    with suppress(OSError):  # a full disk must not hide why
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            print(message, file=file)
        return
    os.write(SCREEN, f"{message}\n".encode())


def told(folder: Path) -> list[str]:
    lines = (
        line for path in sorted(folder.glob("*")) for line in path.read_text(encoding="utf-8").splitlines()
    )
    return list(dict.fromkeys(lines))


class Noting(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _append(NOTES / digest(record.getMessage()), record.getMessage())


def keep_log(path: str = "") -> None:
    """Warnings become notes. In a job's own process, all else goes to its log, the libraries' output too."""
    logging.raiseExceptions = False
    log.handlers, log.propagate = [Noting(logging.WARNING)], False
    if path:
        with Path(path).open("a") as file:
            for stream in (1, 2):
                os.dup2(file.fileno(), stream)
        log.addHandler(handler := logging.StreamHandler())
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log.setLevel(logging.DEBUG)
