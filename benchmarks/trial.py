"""One benchmark at one size: its turns, and the rows of the table that it gives."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import Cost

HEADER = "| work | vocalmark | the alternative | found | target | |\n|---|---|---|---|---|---|"
VERDICTS = {True: "met", False: "**missed**", None: "not run"}
LONG = 60.0  # s; once its rounds have taken this long, a comparison begins no other


class Row(NamedTuple):
    work: str
    ours: object
    theirs: object
    found: str
    target: str
    met: bool | None  # None where it was not run

    def __str__(self) -> str:
        return f"| {' | '.join(map(str, self[:-1]))} | {VERDICTS[self.met]} |"


def faster(work: str, ours: Cost, theirs: Cost, times: float, scaled: bool = False) -> Row:
    ratio, other = theirs.wall / ours.wall, f"{theirs}{' (scaled)' if scaled else ''}"
    found = f"{ratio:.{2 if ratio < 3 else 1}f} times (n = {ours.runs})"
    return Row(work, ours, other, found, f"{times:.2g} times", ratio >= times)


def needs_clips(work: str) -> Row:
    return Row(work, "", "", "needs --clips", "", None)


@dataclass(frozen=True)
class Trial:
    folder: Path
    size: int  # 1 or 10
    rounds: int
    clips: Path | None  # a sheet of real ones. Synthetic voices are too easily told apart to compare errors

    def in_turn(self, *sides: Callable[[], Cost]) -> list[Cost]:
        """Runs the sides in alternation, and gives each one's run of median wall time."""
        rounds: list[list[Cost]] = []
        while len(rounds) < self.rounds and sum(cost.wall for costs in rounds for cost in costs) < LONG:
            rounds.append([side() for side in sides])
        middle = len(rounds) // 2
        return [sorted(costs)[middle]._replace(runs=len(rounds)) for costs in zip(*rounds, strict=True)]


def emptied(project: Path) -> Path:
    """The project without anything that a run has left in it."""
    for name in ("results", ".snakemake"):
        shutil.rmtree(project / name, ignore_errors=True)
    return project
