"""How well the shipped segmenter does on real sound, and on assembled conversations.

    python -m benchmarks.segmenter_accuracy DATA WORK_FOLDER [--study]

DATA holds real/ and dyads/. With --study, `pitch_range` is also estimated from both kinds of segment.
"""

import csv
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import vocalmark
from benchmarks import inputs, timing
from benchmarks.listening import Known, answered, family, heard, opened, uar
from vocalmark.corpus.annotations import read_annotation
from vocalmark.corpus.segments import Segment, spans_of
from vocalmark.intervals import as_spans, intersect, total
from vocalmark.segmenter import SHIPPED
from vocalmark.segmenter.completing import open_segmenter
from vocalmark.segmenter.rates import STATISTICS, components
from vocalmark.segmenter.streaming import Segmenter
from vocalmark.segmenter.verdict import BADLY_WRONG

LABELLED = 30.0  # s
SHOWN = ("detection_error", "identification_error", "f1_child", "f1_overlap", "recall_cry")


def labelled(known: Known, whole_turns: bool = False) -> Known:
    """With labels for the start. Whole turns last until the next begins, as a transcript's do."""
    recording, truth = known
    given = [each._replace(end=min(each.end, LABELLED)) for each in truth if each.start < LABELLED]
    if whole_turns:
        ends = [*(each.start for each in given[1:]), LABELLED]
        given = [each._replace(end=max(each.end, end)) for each, end in zip(given, ends, strict=True)]
    return replace(recording, segments=given, annotated=as_spans([0, LABELLED])), truth


def of_family(segmenter: Segmenter, rooms: Sequence[Known]) -> Iterator[str]:
    def after(rounds: int, mistakes: float = 0, seed: int = 0) -> float:
        return uar((room[1], answered(segmenter, room, rounds, mistakes, seed).segments) for room in rooms)

    def rest(rooms: Iterable[Known]) -> float:
        return uar(
            ([s for s in truth if s.start > LABELLED], segmenter.segment(r).segments) for r, truth in rooms
        )

    yield f"family, UAR: {after(0):.2f}, {', '.join(segmenter.segment(r).verdict.status for r, _ in rooms)}"
    yield f"- told an age of 66 months: {uar((t, segmenter.segment(r, 66).segments) for r, t in rooms):.2f}"
    yield f"- after 8, 16 and 24 answers: {after(1):.2f}, {after(2):.2f}, {after(3):.2f}"
    yield f"- after 24, one in ten mistaken: {np.mean([after(3, 0.1, seed) for seed in range(5)]):.2f}"
    turns = rest(labelled(room, whole_turns=True) for room in rooms)
    yield f"- after the first 30 s: {rest(rooms):.2f}, and {turns:.2f} with those labelled as whole turns"


def of_infant_and_adults(segmenter: Segmenter, real: Path, work: Path) -> Iterator[str]:
    clips = [opened(path, work) for path in sorted(real.glob("infant/*CHN*.flac"))]
    shares = np.array([heard(segmenter.segment(clip).segments, 0, clip.duration) for clip in clips])
    yield f"infant's clips that are mostly the child's: {(shares[:, 0] > shares[:, 1]).sum()} of {len(clips)}"
    seconds = {}
    for name in ("parents/*", "meetings/*", "infant/*AN"):
        found = [segmenter.segment(opened(path, work)) for path in sorted(real.glob(f"{name}.flac"))]
        seconds[name] = [sum(total(spans_of(own.segments, *who)) for own in found) for who in (["child"], [])]
        sure = sum(own.verdict.child_found for own in found)
        yield f"{name}: {np.divide(*seconds[name]):.1%} to a child, surely found in {sure} of {len(found)}"
    yield f"all the adults' speech: {np.divide(*np.sum(list(seconds.values()), axis=0)):.1%} given to a child"


def of_dyads(segmenter: Segmenter, rows: inputs.Sheet, work: Path) -> Iterator[str]:
    def seconds(truth: list[Segment], found: list[Segment], start: float = 0) -> Counter[str]:
        return Counter(components(truth, found, intersect([start, np.inf], [0, recording.duration])))

    sums: dict[str, Counter[str]] = {}
    bad, checked = [], []
    for row in rows:
        known = recording, truth = opened(row["audio"], work), read_annotation(row["annotation"]).segments
        belief = segmenter.shipped.listen(recording)
        found, verdict = segmenter.decide(recording, belief)
        own = {
            "nothing": seconds(truth, found),
            "the age": seconds(truth, segmenter.segment(recording, float(row["age_months"])).segments),
            "8 answers": seconds(truth, answered(segmenter, known, 1).segments),
            "nothing, after 30 s": seconds(truth, found, LABELLED),
            "labels, after 30 s": seconds(
                truth, segmenter.decide(labelled(known)[0], belief).segments, LABELLED
            ),
        }
        sums = {name: sums.get(name, Counter()) + own[name] for name in own}
        bad.append(STATISTICS["identification_error"](own["nothing"]) > BADLY_WRONG)
        checked.append(verdict.status == "check")
    yield f"| dyads, given | {' | '.join(SHOWN)} |"
    for name, own_sums in sums.items():
        yield f"| {name} | {' | '.join(f'{STATISTICS[shown](own_sums):.3f}' for shown in SHOWN)} |"
    caught = np.logical_and(bad, checked).sum()
    yield f"{sum(checked)} of {len(rows)} are `check`, with {caught} of the {sum(bad)} badly wrong ones"


def pitch_range(rows: inputs.Sheet, folder: Path) -> float:
    """From sound to report with one command."""
    study = {"preset": "severity", "corpus": "fresh", "tasks": {"t": {"target": "pitch_range"}}}
    study |= {"models": ["auto"], "splits": {"repeats": 10}}
    timing.vocalmark("run", inputs.project(folder, rows, {"s": study}))
    statistics = vocalmark.load_results(folder).statistics("s")
    return statistics.filter(subset="all", unit="recording", statistic="r")["value"].item()


if __name__ == "__main__":
    data, work = (Path(name).resolve() for name in sys.argv[1:3])
    work.mkdir(parents=True, exist_ok=True)
    shipped, sheet = open_segmenter(SHIPPED), (data / "dyads" / "recordings.csv").read_text().splitlines()
    dyads = [
        row | {key: data / "dyads" / row[key] for key in ("audio", "annotation")}
        for row in csv.DictReader(sheet)
    ]
    if "--study" in sys.argv:
        bare = [{key: value for key, value in row.items() if key != "annotation"} for row in dyads]
        for source, own in (("automatic", bare), ("annotated", dyads)):
            print(
                f"pitch_range from {source} segments: r = {pitch_range(own, work / source):.3f}", flush=True
            )
    print(*of_family(shipped, list(family(data / "real", work))), sep="\n", flush=True)
    print(*of_infant_and_adults(shipped, data / "real", work), sep="\n", flush=True)
    print(*of_dyads(shipped, dyads, work), sep="\n")
