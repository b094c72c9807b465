"""Running a command as a user would, start-up included, and what it cost."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import joblib
import psutil

CHECKOUT = Path(__file__).parents[1]
CORES = joblib.cpu_count()  # that this process may use
SAMPLED_EVERY = 0.2  # s
Word = str | Path | float


class Cost(NamedTuple):
    wall: float  # s
    cpu: float  # s, of the process and all that it started
    memory_mb: float  # the most that those held together; pages that they share count for each
    output: str = ""
    runs: int = 1  # of which this one is the median

    def __str__(self) -> str:
        return f"{self.wall:,.1f} s, {self.cpu:,.0f} s, {self.memory_mb / 1000:.1f} GB"

    def scaled(self, factor: float) -> "Cost":
        """Of a script that did part of the work, and ended by printing that part's wall and CPU time."""
        wall, cpu = map(float, self.output.split()[-2:])
        return self._replace(wall=self.wall + (factor - 1) * wall, cpu=self.cpu + (factor - 1) * cpu)


def timed(*command: Word, cwd: Path = CHECKOUT) -> Cost:
    with tempfile.TemporaryFile("w+") as log:
        ended, held = threading.Event(), [0]
        started = time.perf_counter()
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=subprocess.STDOUT, cwd=cwd)
        threading.Thread(target=_watch, args=(process, ended, held), daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        ended.set()
        log.seek(0)
        output = log.read()
    if status:
        raise RuntimeError(f"{command} failed:\n{output[-3000:]}")
    largest = usage.ru_maxrss * (1 if sys.platform == "darwin" else 2**10)  # a peak between two samples
    return Cost(wall, usage.ru_utime + usage.ru_stime, max(largest, *held) / 1e6, output)


def _watch(process: psutil.Process, ended: threading.Event, held: list[int]) -> None:
    while not ended.wait(SAMPLED_EVERY):
        with suppress(psutil.Error):
            held.append(sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))


def vocalmark(*arguments: Word) -> Cost:
    return timed(sys.executable, "-m", "vocalmark", *arguments)


def snakemake(project: Path) -> Cost:
    return timed(sys.executable, "-m", "snakemake", "--directory", project)


def python(code: str, *arguments: Word) -> Cost:
    """A script that uses the Python API, and finds its `arguments` in `given`."""
    return timed(sys.executable, "-c", f"import sys, vocalmark; given = sys.argv[1:]; {code}", *arguments)


def baseline(name: str, *arguments: Word) -> Cost:
    return timed(sys.executable, "-m", f"benchmarks.baselines.{name}", *arguments)
