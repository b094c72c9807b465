"""What became of a task's examples: how many were used, and how many left out for each reason."""

from collections import Counter
from collections.abc import Iterator, Mapping

import polars as pl

from vocalmark.evaluation.statistics import Row
from vocalmark.intervals import INSTANT
from vocalmark.models.base import Target
from vocalmark.study.classes import OF_EXAMPLES, example_class
from vocalmark.study.dataset import Dataset, Part
from vocalmark.study.design import Design
from vocalmark.study.examples import cut_examples
from vocalmark.study.held_out import HeldOut
from vocalmark.study.sample import Selection


def counts(design: Design, held_out: Mapping[str, HeldOut]) -> Iterator[Row]:
    for part in Dataset(design).parts:
        found = _fates(part, design.selection, design.target)
        yield from (
            {"corpus": part.corpus, "what": what, "count": count} for what, count in found.items() if count
        )
    for model, each in held_out.items():
        tested = each.table.filter(role="test")
        found_empty = (
            tested.filter("featureless").unique(["corpus", "recording", "start"]).group_by("corpus").len()
        )
        classes = tested.group_by("corpus", "repeat", "split", "fold").agg(pl.col("y").n_unique())
        lacking = classes.filter(pl.col("y") < len(each.target.classes)).group_by("corpus").len()
        for table, what in (
            (found_empty, "tested with a feature set that could not be measured"),
            (lacking, "fits whose test rows lack a class"),
        ):
            yield from (
                {"model": model, "corpus": corpus, "what": what, "count": count}
                for corpus, count in sorted(table.rows())
            )


def _fates(part: Part, selection: Selection, target: Target) -> Counter[str]:
    cut, fates = selection.cut, Counter({f"{selection.cut.cut} used": len(part.sample.examples)})
    for recording in part.sample.recordings:
        examples = cut_examples(recording, cut)
        if cut.cut == "windows":
            possible = sum(max((end - start) // cut.seconds, 0) for start, end in recording.covered.tolist())
            fates["windows left out as mixed or unclear"] += max(int(possible) - len(examples), 0)
        else:
            lengths = [s.end - s.start for s in recording.segments if s.speaker in selection.speakers]
            fates["utterances left out as too short"] += sum(
                length < cut.shortest - INSTANT for length in lengths
            )
            fates["utterances truncated"] += sum(length > (cut.longest or length) for length in lengths)
        for example in (example for example in examples if example.speaker in selection.speakers):
            if example.overlapped and not selection.overlaps:
                fates["left out as overlapped"] += 1
            elif target.name in OF_EXAMPLES and example.source == "answer":
                fates["left out as only an answer labelled them"] += 1
            elif target.name in OF_EXAMPLES and example.source != "annotation":
                fates["left out as no person labelled them"] += 1
            elif target.name in OF_EXAMPLES and example_class(example.speaker, example.kind, target) is None:
                fates["left out as being of no class"] += 1
    return fates
