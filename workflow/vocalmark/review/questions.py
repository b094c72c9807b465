"""Asking a listener who is heard, round after round. No answer is overwritten, and none is forgotten."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from pathlib import Path

import polars as pl

from vocalmark.corpus.answers import COLUMNS, read_answers
from vocalmark.corpus.segments import ANSWERS, Answer
from vocalmark.files import digest
from vocalmark.review.files import ReviewFolder
from vocalmark.tables.export import write_csv

log = logging.getLogger(__name__)
ROUND = re.compile(r"questions(?:-(\d+))?\.csv")
HOW_TO_ANSWER = f"fill in `speaker` ({', '.join(ANSWERS[:-1])} or {ANSWERS[-1]})"
Stretches = Mapping[str, Iterable[Sequence]]  # by recording: start and end, and of an answer its speaker


def question_table(stretches: Stretches) -> pl.DataFrame:
    """In the columns of an answers file."""
    rows = [
        (name, start, end, *(speaker or [None]))
        for name, own in stretches.items()
        for start, end, *speaker in own
    ]
    return pl.DataFrame(rows, schema=dict(zip(COLUMNS, (str, float, float, str), strict=True)), orient="row")


def to_ask(questions: Iterable[Sequence[float]]) -> list[list[float]]:
    return [[round(start, 2), round(end, 2)] for start, end in questions]


def rounds(first: Path) -> Iterator[Path]:
    """`questions.csv`, `questions-2.csv` and so on."""
    yield first
    yield from (first.with_stem(f"{first.stem}-{number}") for number in count(2))


def ask(folder: ReviewFolder, names: Iterable[str]) -> Path:
    """Writes these recordings' questions to the last round's file or, once that is someone's, to the next."""
    table = question_table({name: folder.section("questions").get(name, ()) for name in names})
    written = _written(folder)
    paths = rounds(folder.folder / "questions.csv")
    return next(
        path
        for path in paths
        if path not in written[:-1] and folder.put(path, lambda draft: write_csv(table, draft))
    )


def gather(
    folder: ReviewFolder, given: Path | None, durations: Mapping[str, float]
) -> dict[str, list[Answer]]:
    """All answers that count in this folder, the latest last: `given`, its own files', and earlier ones.

    The ledger has what each file last said of each recording. So a file can move away, and a row can be
    taken back.
    """
    files = {path.name: path for path in _written(folder) if folder.is_someones(path)}
    if given:
        inside = given.parent.resolve() == folder.folder.resolve()
        files[given.name if inside else os.path.abspath(given)] = given  # noqa: PTH100
    held, asked = folder.section("answers"), _stretches(folder.section("questions"))
    for key, path in files.items():
        new = read_answers(path, durations, folder.section("sources"))
        if not new and path == given:
            log.warning("%s answers nothing yet: %s, and save it.", path, HOW_TO_ANSWER)
        if not new and ROUND.fullmatch(key):  # it may have been moved away, and written anew
            continue
        old = {name: own[key] for name, own in held.items() if key in own}
        # Answers to new questions alone are a new round under an old name, and take nothing back.
        next_round = _stretches(new) & asked and _stretches(new).isdisjoint(_stretches(old))
        for name in old | new:
            if (rows := [list(answer) for answer in new.get(name, ())]) != old.get(name):
                own = held.setdefault(name, {})
                if own.pop(key, None) and next_round:
                    own[digest(old[name])] = old[name]
                own |= {key: rows} if rows else {}
    return {
        name: list(
            {(start, end): Answer(start, end, who) for start, end, who in chain(*own.values())}.values()
        )
        for name, own in held.items()
    }


def _written(folder: ReviewFolder) -> list[Path]:
    """The files of all rounds so far, in order."""
    found = (match for name in folder.section("files") if (match := ROUND.fullmatch(name)))
    return [folder.folder / match[0] for match in sorted(found, key=lambda match: int(match[1] or 1))]


def _stretches(stretches: Stretches) -> set[tuple[str, float, float]]:
    return {(name, start, end) for name, own in stretches.items() for start, end, *_ in own}
