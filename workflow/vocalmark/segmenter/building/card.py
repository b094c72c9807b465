"""The shipped segmenter's model card, with the scores of this very build, and the pool's credits."""

import re
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vocalmark.segmenter.building.visits import KINDS
from vocalmark.segmenter.rates import STATISTICS
from vocalmark.segmenter.verdict import BADLY_WRONG, Verdict

CREDITS = "CREDITS.md"
DOUBTS = (0.0, 0.03, 0.1, 0.3, 0.6, 1.0)


class Scored(NamedTuple):
    kind: str
    seconds: dict[str, float]
    bad: bool
    verdict: Verdict


def write_card(visits: Sequence[Scored], pool: Path, out: Path) -> None:
    bad = [visit for visit in visits if visit.bad]
    text = (
        Path(__file__)
        .with_name("card.md")
        .read_text(encoding="utf-8")
        .format(
            kinds="\n".join(_kind(kind, [visit for visit in visits if visit.kind == kind]) for kind in KINDS),
            limit=BADLY_WRONG,
            visits=len(visits),
            bad=len(bad),
            caught=_share([visit.verdict.status == "check" for visit in bad]),
            doubts="\n".join(_doubts(visits)),
        )
    )
    (out / "README.md").write_text(text, encoding="utf-8")
    if (pool / CREDITS).is_file():
        _copy_credits(pool, out)


def _share(flags: Sequence[bool]) -> str:
    return f"{np.mean(flags):.0%}" if flags else ""


def _kind(kind: str, visits: Sequence[Scored]) -> str:
    seconds: Any = Counter()
    for visit in visits:
        seconds.update(visit.seconds)
    scores = [f"{STATISTICS[name](seconds):.3f}" for name in ("detection_error", "identification_error")]
    scores.append(f"{STATISTICS['f1_child'](seconds):.2f}" if seconds["child_true"] else "")
    flags = [(visit.bad, visit.verdict.status == "check", visit.verdict.child_found) for visit in visits]
    return f"| {' | '.join([kind, str(len(visits)), *scores, *map(_share, zip(*flags, strict=True))])} |"


def _doubts(visits: Sequence[Scored]) -> list[str]:
    bands = np.digitize([visit.verdict.doubt for visit in visits], DOUBTS[1:-1])
    groups = [
        [v.bad for v, band in zip(visits, bands, strict=True) if band == n] for n in range(len(DOUBTS) - 1)
    ]
    return [
        f"| {DOUBTS[n]:g} to {DOUBTS[n + 1]:g} | {len(own)} | {_share(own)} |" for n, own in enumerate(groups)
    ]


def _copy_credits(pool: Path, out: Path) -> None:
    """With the lists that they point to, where those are at hand."""
    text = (pool / CREDITS).read_text(encoding="utf-8")
    for named in set(re.findall(r"\.\./[\w/-]+\.(?:txt|md)", text)):
        if (pool / named).is_file():
            shutil.copyfile(pool / named, out / Path(named).name)
            text = text.replace(named, Path(named).name)
    (out / CREDITS).write_text(text, encoding="utf-8")
