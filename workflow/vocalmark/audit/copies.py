"""A study's recordings that hold the same sound, and the tested children whom its segmenter has heard."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vocalmark.audit.duplicates import find_common, find_duplicates
from vocalmark.audit.overlap import Overlaps
from vocalmark.audit.stimuli import marks_of
from vocalmark.bundle.heard import heard_by
from vocalmark.corpus.ingest import read_recordings
from vocalmark.corpus.surveys import read_surveys
from vocalmark.errors import Problems
from vocalmark.layout import Output
from vocalmark.study.design import TEST, Design

MOST_NAMED = 20


class Placed(NamedTuple):
    corpus: str
    recording: str
    participant: str
    tested: bytes  # in each run


def find_overlaps(
    study: str,
    designs: Sequence[Design],
    cut: Mapping[str, list[Output]],
    surveys: Mapping[str, list[Output]],
    bundles: Mapping[str, list[Path]],
    shipped: list[str],
) -> Overlaps:
    members = sorted({member for design in designs for member in _placed(design)})
    by_name = {(corpus, own.name): own for corpus, jobs in cut.items() for own in read_recordings(jobs)}
    recordings = [by_name[member.corpus, member.recording] for member in members]
    read = {corpus: read_surveys(jobs, prints=True) for corpus, jobs in surveys.items()}
    surveyed = [read[member.corpus][member.recording] for member in members]
    owner = np.unique([member.participant for member in members], return_inverse=True)[1]
    prints = [own.sound_print for own in surveyed]
    found = find_duplicates(prints, owner, cache(lambda n: marks_of(recordings[n], len(prints[n]))))
    found += find_common([own.matrix_hashes for own in surveyed], owner)
    pairs = [(members[first], members[second], share) for first, second, share in found]
    problems = Problems()
    problems += [
        f"study '{study}': the recording '{one.recording}' (corpus {one.corpus}, participant "
        f"{one.participant}) and '{other.recording}' (corpus {other.corpus}, participant "
        f"{other.participant}) hold the same sound ({share:.0%} of the shorter), and one would be tested by "
        "a model trained on the other. Exclude one, or give both the same participant. If it is a song or "
        "a story that both heard, annotate both so that only their own voices are `child`."
        for one, other, share in pairs
        if one.tested != other.tested
    ]
    if (more := len(problems) - MOST_NAMED) > 0:
        problems[MOST_NAMED:] = [f"{more} more pairs are alike."]
    problems.raise_any()
    heard, by_id = {}, True
    known = [(member.participant, recording) for member, recording in zip(members, recordings, strict=True)]
    for corpus, own in bundles.items():
        answers = [heard_by(bundle, known) for bundle in own]
        tested = {member.participant for member in members if member.corpus == corpus and any(member.tested)}
        heard[corpus] = sorted(tested & {participant for found, _ in answers for participant in found})
        by_id &= all(sure for _, sure in answers)
    copies = [(one.recording, other.recording) for one, other, _ in pairs]
    return Overlaps(recordings=len(members), pairs=copies, heard=heard, by_id=by_id, shipped=shipped)


def _placed(design: Design) -> Iterator[Placed]:
    by_unit = np.array([run.roles == TEST for run in design.runs]).T
    for share in design.shares:
        fixed = np.full(len(design.runs), share.use != "pretrain")
        for member in share.members:
            tested = by_unit[member.unit] if share.use == "own" else fixed
            yield Placed(share.corpus, member.recording, member.participant, tested.tobytes())
