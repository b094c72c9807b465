"""Running a command as a user would, start-up included, and what it cost."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

VOCALMARK = [sys.executable, "-m", "vocalmark"]


class Cost(NamedTuple):
    wall: float  # s
    cpu: float  # s, of the process and all that it started
    memory_mb: float  # the peak of the largest of those processes
    output: str = ""

    def __str__(self) -> str:
        return f"{self.wall:.1f} s ({self.cpu:.1f} s of CPU, {self.memory_mb:.0f} MB)"


def timed(*command: str | Path, cwd: Path | None = None) -> Cost:
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, cwd=cwd)
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{output[-3000:]}")
    return Cost(
        wall,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
        output,
    )


def module(name: str, *arguments: str | Path | float) -> Cost:
    return timed(
        sys.executable, "-m", f"benchmarks.{name}", *map(str, arguments), cwd=Path(__file__).parents[1]
    )


class Row(NamedTuple):
    work: str
    found: str
    target: str
    met: bool

    def __str__(self) -> str:
        return f"| {self.work} | {self.found} | {self.target} | {'met' if self.met else 'MISSED'} |"


def faster(work: str, ours: Cost, theirs: Cost, times: float, note: str = "") -> Row:
    ratio = theirs.wall / ours.wall
    return Row(
        work, f"{ours} against {theirs}: **{ratio:.1f} times**{note}", f"{times:g} times", ratio >= times
    )
