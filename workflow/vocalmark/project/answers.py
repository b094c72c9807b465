"""A project's answers files, and the answers that would go unused without anyone knowing."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vocalmark import layout
from vocalmark.corpus.inventory import Inventory
from vocalmark.corpus.segments import Answer
from vocalmark.errors import UserError
from vocalmark.report import wording
from vocalmark.study.studies import StudyPlan

Answers = dict[str, list[Answer]]  # by recording
MOST_NAMED = 5


def answers_file(folder: Path, corpus: str) -> Path:
    return folder / layout.ANSWERS.format(corpus=corpus)


def read_own(folder: Path, corpus: Inventory) -> Answers:
    path = answers_file(folder, corpus.name)
    return corpus.answers_in(path) if os.path.lexists(path) else {}


def with_answers(corpus: Inventory, answers: Answers) -> Inventory:
    answered = {
        name: replace(entry, labels=replace(entry.labels, answers=answers[name]))
        for name, entry in corpus.entries.items()
        if name in answers and entry.duration
    }
    return replace(corpus, entries=corpus.entries | answered)


def strays(folder: Path, corpora: Mapping[str, object]) -> list[Path]:
    """The files that lie where answers do, or nearly, and are no corpus's."""
    place = Path(layout.ANSWERS).parent
    own = [path for name in corpora if (path := answers_file(folder, name)).exists()]
    found = sorted([*folder.glob(f"{place}/[!.~]*"), *folder.glob(f"{place}.*")])
    return [path for path in found if path.is_file() and not any(map(path.samefile, own))]


def misnamed(path: Path, folder: Path, corpus: Inventory) -> Iterator[str]:
    """A copy beside a corpus's own file is no mistake, nor is a table of something else."""
    if corpus.segmented and not (own := answers_file(folder, corpus.name)).exists():
        with suppress(UserError):
            if corpus.answers_in(path):
                yield (
                    f"{path}: it holds answers for recordings of the corpus '{corpus.name}', whose answers "
                    f"are read from {own} alone. Save it under that name, or move it elsewhere."
                )


def unused(corpus: Inventory, answers: Answers, studies: Mapping[str, StudyPlan]) -> Iterator[str]:
    tasks = (task for study in studies.values() for task in study.tasks.values() if task.type.timed)
    taught = {name for task in tasks if task.own.corpus is corpus for name in task.own.labels}
    reasons: dict[str, list[str]] = {}
    for name in sorted(answers.keys() - corpus.segmented.keys() - taught):
        if name not in corpus.entries or not corpus.entries[name].duration:
            reason = "the sheet excludes them, or gives them no audio"
        elif not corpus.entries[name].needs_segmenting:
            reason = "the sheet's `annotation` or `speaker` covers all of them. Make corrections there"
        else:
            reason = "nothing segments them. Set the corpus's `segmenter` to `default`"
        reasons.setdefault(reason, []).append(name)
    for reason, names in reasons.items():
        yield (
            f"{layout.ANSWERS.format(corpus=corpus.name)}: the answers for "
            f"{wording.some_of(names, MOST_NAMED)} are not used, as {reason}."
        )


def left_in_questions(corpus: Inventory, answers: Answers, root: Path, folder: Path) -> Iterator[str]:
    """A run keeps a questions.csv that was filled in where it lay, under another name, but never uses it."""
    questions = root / layout.QUESTIONS.format(corpus=corpus.name)
    for path in sorted(questions.parent.glob(f"{questions.stem}*")):
        try:
            found = corpus.answers_in(path)
            # By their times alone, as an answer may have been corrected since it was copied.
            left = any(
                {own[:2] for own in found[name]} - {own[:2] for own in answers.get(name, ())}
                for name in found
            )
        except UserError:  # such as a mistyped speaker
            left = True
        if left:
            yield (
                f"{path} has been filled in, but answers are read from {answers_file(folder, corpus.name)} "
                "alone. Copy its rows into that file, or delete it if that is done."
            )
