"""An answers file: who a listener heard in single stretches. It is most often a questions.csv, filled in."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from decimal import Decimal
from pathlib import Path

from vocalmark.corpus.annotations.columns import column, places_in, times_in
from vocalmark.corpus.annotations.entries import Contents
from vocalmark.corpus.annotations.naming import EXTENSION
from vocalmark.corpus.annotations.placing import OVERRUN
from vocalmark.corpus.annotations.vocabulary import IGNORE, index, label_key, usual_speaker
from vocalmark.corpus.segments import ANSWERS, Answer
from vocalmark.corpus.sheet.ids import id_key
from vocalmark.errors import UserError, suggest
from vocalmark.tables.cells import PLAIN, is_missing
from vocalmark.tables.export import from_text
from vocalmark.tables.read import Table, column_name, read_table

COLUMNS = ("recording", "start", "end", "speaker")
SPEAKER_HEADER = re.compile("speakers?|who|answers?")
WORDS = index(
    both="both overlap child_adult adult_child child_and_adult adult_and_child",
    noise="nobody no_one",
    unsure="unsure ? not_sure uncertain unclear unknown don_t_know",
)
MOST_PROBLEMS = 20


def read_answers(
    path: Path, durations: Mapping[str, float], passed_over: Collection[str] | None = ()
) -> dict[str, list[Answer]]:
    """The answers of each recording that has any, in the file's order. A row with no speaker is no answer.

    `durations` has the recordings in hand. `passed_over` names others that exist, whose rows are left out;
    with None, any other may exist.
    """
    table = read_table(path, lambda names: len(_places(names).keys() & COLUMNS))
    places = _places(table.header)
    if absent := [name for name in COLUMNS if name not in places]:
        raise UserError(
            f"{path}: its columns are {', '.join(filter(None, table.header)) or 'none'}. An answers file "
            f"needs recording, start, end and speaker: add {' and '.join(absent)}."
        )
    ids = _Ids([*durations, *(passed_over or ())], column(table, places["recording"]), passed_over is None)
    # A listener may add a column for the speaker beside the empty one that is there.
    heard = {places["speaker"], *(n for n, name in enumerate(table.header) if SPEAKER_HEADER.fullmatch(name))}
    answered, found, problems = Table(table.header, [], []), [], []
    for line, row in zip(table.lines, table.rows, strict=True):
        try:
            if problem := table.overflow(row):
                raise ValueError(problem)
            cells = [row[place] for place in sorted(heard) if _is_answer(row[place])]
            if cells and (name := ids.find(row[places["recording"]])) in durations:
                found.append((name, _speaker(cells)))
                answered.lines.append(line)
                answered.rows.append(row)
        except ValueError as error:
            problems.append(f", row {line}: {error}")
    answers, contents = defaultdict(list), Contents()
    for place, line, start, end in times_in(answered, places, contents):
        name, speaker = found[place]
        if end <= start:
            problems.append(f", row {line}: it ends at {end:g} s, not after {start:g} s. Correct its times.")
        elif not 0 <= start < durations[name] or end > durations[name] + OVERRUN:
            problems.append(
                f", row {line}: {start:g} to {end:g} s lies outside '{name}', which lasts "
                f"{durations[name]:.2f} s. Give seconds from its start, such as 12.5, or correct its name."
            )
        else:
            answers[name].append(Answer(start, min(end, durations[name]), speaker))
    if problems := problems + contents.problems:
        if (more := len(problems) - MOST_PROBLEMS) > 1:
            problems[MOST_PROBLEMS:] = [f": {more} more rows have a problem."]
        raise UserError(*(f"{path}{problem}" for problem in problems))
    return dict(answers)


def _places(header: list[str]) -> dict[str, int]:
    return places_in(["speaker" if SPEAKER_HEADER.fullmatch(name) else name for name in header])


def _is_answer(cell: str) -> bool:
    return cell in WORDS or (bool(column_name(cell)) and not is_missing(cell))


def _speaker(cells: list[str]) -> str:
    speakers = set()
    for cell in cells:
        if not (speaker := WORDS.get(label_key(cell)) or usual_speaker(cell)):
            raise ValueError(f"speaker is '{cell[:40]}'. {suggest(cell, ANSWERS)}")
        speakers.add("noise" if speaker == IGNORE else speaker)
    if len(speakers) > 1:
        raise ValueError(f"its columns give the speaker as '{cells[0]}' and as '{cells[-1]}'. Keep one.")
    return speakers.pop()


class _Ids:
    """Finds a recording by its id, also as a spreadsheet has rewritten it."""

    def __init__(self, names: list[str], cells: list[str], any_other: bool) -> None:
        self.names, self.written, self.any_other = set(names), set(cells), any_other
        self.alike: dict[str | Decimal, list[str]] = defaultdict(list)
        for name in sorted(self.names):
            for key in _keys(name):
                self.alike[key].append(name)

    def find(self, cell: str) -> str:
        own = cell if cell in self.names else from_text(cell)
        keys = [*_keys(own), id_key(EXTENSION.sub("", own))]
        alike = next((self.alike[key] for key in keys if key in self.alike), [])
        if own in self.names:
            # `1.1` may have been `1.10`, unless the file shows that such ids have kept their form.
            rewritten = [name for name in alike if PLAIN.fullmatch(own) and len(name) > len(own)]
            alike = [own, *rewritten] if self.written.isdisjoint(rewritten) else [own]
        if len(alike) == 1:
            return alike[0]
        if alike:
            raise ValueError(
                f"recording '{cell}' could be '{alike[0]}' or '{alike[1]}', as spreadsheets rewrite such "
                "ids. Format the column as text, and give each of them a row with its id in full."
            )
        if self.any_other:
            return own
        near = suggest(cell, self.names)
        raise ValueError(
            f"there is no recording '{cell[:80]}'. {near if len(near) < 200 else 'Correct its name.'} If a "
            "spreadsheet has changed the id, format the column as text and type it again."
        )


def _keys(name: str) -> list[str | Decimal]:
    return [Decimal(name.replace(",", ".")), id_key(name)] if PLAIN.fullmatch(name) else [id_key(name)]
