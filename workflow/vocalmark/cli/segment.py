"""`vocalmark segment`: media files to annotations that can be corrected, their measures, and questions."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from vocalmark.cli.draft import MEDIA_SUFFIXES, files_in
from vocalmark.cli.naming import Names
from vocalmark.cli.segmenting import Options, Segmenting, probe_all
from vocalmark.errors import Problems
from vocalmark.intervals import as_spans
from vocalmark.measures.conversation import measure
from vocalmark.review.files import ReviewFolder
from vocalmark.review.questions import HOW_TO_ANSWER, ask, gather, to_ask
from vocalmark.segmenter.completing import Completed
from vocalmark.tables.export import write_csv

log = logging.getLogger(__name__)
MEASURES = "measures.csv"
FIRST_COLUMNS = ("recording", "duration", "status", "doubt", "note")


def segment_files(
    paths: Sequence[Path], out: Path, options: Options, answers: Path | None = None
) -> list[str]:
    """Returns what to tell the user."""
    media = _media(paths, out)
    durations = probe_all(media, options)
    if options.encoder and not (options.model or options.kinds):
        log.warning("--encoder is not needed: the shipped segmenter has none.")
    folder = ReviewFolder(out, [*media, *filter(None, [options.adapt, answers])])
    names, measures = Names(folder), folder.section("measures")  # of earlier calls too
    sources = [names.source(path, options.track, options.channel) for path in media]
    ids = names.of(sources, [path.resolve() for path in paths if path.is_dir()])
    work = Segmenting(dict(zip(ids, media, strict=True)), durations, options)
    given = gather(
        folder, answers, {name: row["duration"] for name, row in measures.items()} | work.durations
    )
    keys = work.keys({name: source[1:] for name, source in zip(ids, sources, strict=True)}, given)
    kept = {
        name
        for name in ids
        if folder.section("keys").get(name) == keys[name] and all(map(Path.exists, folder.files(name)))
    }
    due = [name for name in ids if name not in kept]
    Problems(
        f"{path} was not written by vocalmark, or has been edited since, and is never overwritten. Move it "
        "away, or choose another --out."
        for path in (out / MEASURES, *(file for name in due for file in folder.files(name)))
        if folder.is_someones(path)
    ).raise_any()
    done: dict[str, str] = {}  # the id that each got in the end

    def keep(completed: Completed) -> None:
        recording, verdict = completed
        if not done:
            folder.save()  # the ids and answers of this call
        name, path = names.claim(recording.name, recording), work.media[recording.name]
        if name != path.stem and name not in measures:
            log.info("%s is called %s here, as another recording has its name.", path, name)
        folder.note("keys", name, None)
        for file in folder.write(
            name, replace(recording, name=name), as_spans(verdict.uncertain), path.absolute()
        ):
            log.warning("%s has been edited, and is left as it is.", file)
        first = name, recording.duration, verdict.status, round(verdict.doubt, 4), verdict.note
        row = dict(zip(FIRST_COLUMNS, first, strict=True)) | measure(recording.segments, recording.covered)
        folder.note("measures", name, row)
        folder.note("questions", name, to_ask(verdict.questions))
        folder.note("keys", name, keys[recording.name])
        done[recording.name] = name
        if len(done).bit_count() == 1:  # ever more seldom, as the table grows
            _write_measures(folder)

    try:
        problems = work.run(due, given, keep)
    finally:
        if done or not due:
            _write_measures(folder)
            questions = ask(folder, _listed(folder))
            folder.save()
    if problems and not done:
        problems.raise_any()
    said = [f"Wrote {out}: {len(done)} segmented" + (f", {len(kept)} unchanged." if kept else ".")]
    said += [
        f"{path} has been edited, and is never overwritten. {MEASURES} does not hold those edits."
        for name in sorted(kept)
        for path in folder.files(name)
        if folder.is_someones(path)
    ]
    said += _verdicts([measures[name] for name in (*done.values(), *kept)], questions)
    if problems:
        log.warning("\n".join(said))
        problems.raise_any()
    return said


def _media(paths: Sequence[Path], out: Path) -> list[Path]:
    """Each file once, and those of a folder in the order of a drafted sheet."""
    media: dict[Path, Path] = {}
    problems, written = Problems(), out.resolve()
    for path in paths:
        found = [path]
        if path.is_dir():
            files, closed = files_in(top := path.resolve())
            for folder in closed:
                log.warning("%s cannot be listed, so any recordings in it are left out.", folder)
            found = [file for file in files if file.suffix.lower() in MEDIA_SUFFIXES]
            if not top.is_relative_to(written):
                found = [file for file in found if not file.parent.resolve().is_relative_to(written)]
            if not found:
                problems.append(
                    f"{path}: it holds no audio or video file. Give the folder of the recordings."
                )
        for file in found:
            media.setdefault(file.parent.resolve() / file.name, file)
    problems.raise_any()
    return list(media.values())


def _listed(folder: ReviewFolder) -> list[str]:
    """The ids in the order in which they were given, and not that in which the cores finished them."""
    return [name for name in folder.section("sources") if name in folder.section("measures")]


def _write_measures(folder: ReviewFolder) -> None:
    rows = [dict.fromkeys(FIRST_COLUMNS) | folder.section("measures")[name] for name in _listed(folder)]
    table, path = pl.DataFrame(rows, infer_schema_length=None), folder.folder / MEASURES
    if not folder.put(path, lambda draft: write_csv(table, draft)):
        log.warning("%s has been edited, and is left as it is.", path)


def _verdicts(rows: Sequence[Mapping[str, Any]], questions: Path) -> Iterator[str]:
    rows = sorted(rows, key=lambda row: (-row["doubt"], row["recording"]))
    doubted = [row for row in rows if row["status"] == "check"]
    yield from (
        f"{row['recording']}: {row['note']}." for row in rows if row["note"] and row["status"] == "ok"
    )
    if doubted:
        yield f"The segments of {len(doubted)} of {len(rows)} may be badly wrong (status `check`):"
        yield from (f"- {row['recording']}: {row['note'] or 'much of it is uncertain'}" for row in doubted)
    yield (
        f"{'To correct them' if doubted else 'None has the status `check`. To improve one all the same'}, "
        f"listen to the stretches in {questions}, {HOW_TO_ANSWER}, save it, and run this again with "
        f"--answers {questions}. In Praat or ELAN, the tier `check` marks what to listen to first."
    )
