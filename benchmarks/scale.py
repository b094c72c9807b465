"""How the workflow's own costs grow: a run with nothing to do, many clips, and very long recordings."""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.timing import VOCALMARK, Row, timed

CORPUS_TABLES = "results/corpora/fresh/recordings.parquet"


def demo(work: Path) -> Iterator[Row]:
    timed(*VOCALMARK, "init", work, "--example", "demo")
    first, again = timed(*VOCALMARK, "run", work), timed(*VOCALMARK, "run", work)
    yield Row("the demo", str(first), "under 5 min", first.wall < 300)
    yield Row(
        "the demo, with nothing to do",
        str(again),
        "under 4 s",
        again.wall < 4 and "Nothing to be done" in again.output,
    )


def many_clips(work: Path, count: int = 20_000) -> Iterator[Row]:
    """The clips are short, so that their first run ends soon."""
    sheet = inputs.clips(work / "clips", inputs.cohort(work / "talks", 100), count, 0.2)
    study = {
        "corpus": "fresh",
        "tasks": {"speaker": {"target": "speaker"}},
        "models": ["linear_egemaps"],
        "permutations": 99,
    }
    folder = inputs.project(work / "project", sheet, {"speaker": study})
    first, again = timed(*VOCALMARK, "run", folder), timed(*VOCALMARK, "run", folder)
    jobs = int(re.findall(r"Work ahead: \d+ of (\d+) jobs", first.output)[0])
    yield Row(f"{count:,} clips, first run", f"{first}, {jobs} jobs", "a few hundred jobs", jobs < 500)
    yield Row(
        f"{count:,} clips, with nothing to do",
        str(again),
        "under 15 s",
        again.wall < 15 and "Nothing to be done" in again.output,
    )


def long_recordings(work: Path, hours: float = 16) -> Iterator[Row]:
    talks, costs = inputs.cohort(work / "talks", 8), []
    for length in (hours / 10, hours):
        row = inputs.long_recording(work / f"{length}h.wav", talks, length * 3600)
        costs.append(timed(*VOCALMARK, "run", inputs.project(work / f"{length}h", [row]), CORPUS_TABLES))
    short, long = costs
    yield Row(f"{hours:g} hours ingested and cut", str(long), "under 1 GB", long.memory_mb < 1000)
    yield Row(
        "ten times the audio",
        f"{long.wall / short.wall:.1f} times the time of {short}",
        "at most 11 times",
        long.wall <= 11 * short.wall,
    )
