"""`vocalmark segment`: media files to annotations that can be corrected, and their measures."""

import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from vocalmark.cli.naming import Names, Source
from vocalmark.corpus.annotations import place, read_annotation
from vocalmark.corpus.audio.media import probe
from vocalmark.corpus.opening import open_recording
from vocalmark.corpus.recording import Labels
from vocalmark.errors import Problems, UserError
from vocalmark.intervals import as_spans
from vocalmark.measures.conversation import measure
from vocalmark.progress import progress
from vocalmark.review.files import ReviewFolder
from vocalmark.segmenter.completing import Completed, complete, open_kinds, open_segmenter
from vocalmark.segmenter.streaming import Segmenter
from vocalmark.tables.export import write_csv

log = logging.getLogger(__name__)
NOTHING_TO_GO_BY = (
    "vocalmark ships no trained segmenter, and does not guess who is who. In Praat, ELAN or Audacity, mark "
    "every vocalization as `child` or `adult` in about 30 s of the first recording in which both speak, "
    "and pass that file with --adapt. Or pass a bundle from a `segmentation` study with --model."
)


@dataclass(frozen=True)
class Options:
    model: Path | None = None
    adapt: Path | None = None
    kinds: Path | None = None
    encoder: str | None = None
    speakers: Mapping[str, str] = field(default_factory=dict)
    track: int | None = None
    channel: int | None = None


def segment_files(media: Sequence[Path], out: Path, options: Options) -> None:
    problems, media = Problems(), list({os.path.abspath(path): path for path in media}.values())  # noqa: PTH100
    durations = probe_all(media, options)
    folder = ReviewFolder(out, [*media, *filter(None, [options.adapt])])
    names, sources = Names(folder), [Source.of(path, options.track, options.channel) for path in media]
    named = dict(zip(names.of(sources), media, strict=True))
    problems += [
        f"{path} was not written by vocalmark, or has been edited since, and is never overwritten. Choose "
        "another --out."
        for path in (out / "measures.csv", *(file for name in named for file in folder.files(name)))
        if folder.is_someones(path)
    ]
    measures = folder.ledger.setdefault("measures", {})  # of earlier calls too, whose annotations are here
    found = segmented(named, durations[0], options, problems)
    for path, source, (recording, verdict) in zip(media, sources, found, strict=True):
        name = names.claim(recording.name, source, recording)
        if name != path.stem:
            log.info("%s is called %s here, as another recording has its name.", path, name)
        folder.write(name, replace(recording, name=name), as_spans(verdict.uncertain), path.absolute())
        if note := verdict.note:
            log.warning("%s: %s. If both speak in it, label about 30 s of it for --adapt.", path, note)
        measures[name] = {"recording": name, "duration": recording.duration} | measure(
            recording.segments, recording.covered
        )
        write_csv(pl.DataFrame(list(measures.values()), infer_schema_length=None), out / "measures.csv")
        folder.note(out / "measures.csv")


def probe_all(media: Sequence[Path], options: Options) -> list[float]:
    """The files' durations, once they and the options are known to be usable."""
    problems, durations = Problems(), []
    for part, number in {"track": options.track, "channel": options.channel}.items():
        if number is not None and number < 1:
            raise UserError(f"--{part} {number}: {part}s are counted from 1. Give 1 or more.")
    if options.model is None and options.adapt is None:
        problems.append(NOTHING_TO_GO_BY)
    if options.model and options.encoder and not Path(options.encoder).expanduser().is_dir():
        problems.append(
            f"--encoder {options.encoder}: a bundle names its own encoder. Leave this out, or give the "
            "folder that holds that one."
        )
    for path in media:
        with problems.collect():
            durations.append(probe(path, options.channel, options.track).duration)
    problems.raise_any()
    return durations


def segmented(
    media: Mapping[str, Path], first_duration: float, options: Options, problems: Problems
) -> Iterator[Completed]:
    """Each file in turn, by its id, once `problems` and those found here are known to be none."""
    (first, first_path), adapt, labels = next(iter(media.items())), options.adapt, Labels()
    if adapt and (namesake := _namesake(adapt, media)) not in (None, first_path):
        problems.append(
            f"{adapt}: --adapt labels the first recording, {first_path}, but this file is named after "
            f"{namesake}. Give that recording first, or rename the annotation."
        )
    if adapt:
        with problems.collect():
            ids = [first, first_path.stem, first_path.name]
            labels = _adapting_labels(adapt, ids, first_duration, options.speakers)
    problems.raise_any()
    folders = [Path(options.encoder).expanduser()] if options.encoder else []
    segmenter = open_segmenter(options.model, folders) if options.model else Segmenter(None, options.encoder)
    labeller = open_kinds(options.kinds, folders)
    with TemporaryDirectory() as scratch:
        for number, (name, path) in enumerate(progress(media.items(), "recordings")):
            audio, own = Path(scratch, f"{number}.wav"), Labels() if number else labels
            recording = open_recording(name, path, audio, own, options.channel, options.track)
            if adapt and not number:
                segmenter = segmenter.adapt(recording)
            yield complete(recording, segmenter, labeller)
            audio.unlink()


def _namesake(annotation: Path, media: Mapping[str, Path]) -> Path | None:
    """The recording whose name begins the annotation's, as in `visit2.eaf` or `visit2_start.txt`.

    Of several, it is the one with the longest name, and then the one whose folders match best.
    """
    folders = set(annotation.resolve().parent.parts)
    found = [
        (len(name), len(folders & set(path.resolve().parent.parts)), path)
        for own, path in media.items()
        for name in (own, path.stem)
        if re.match(rf"{re.escape(name.casefold())}(?![^\W_])", annotation.stem.casefold())
    ]
    return max(found, key=lambda each: each[:2])[2] if found else None


def _adapting_labels(path: Path, ids: list[str], duration: float, speakers: Mapping[str, str]) -> Labels:
    """They cover the first label to the last, or in a corrected file what is marked as reviewed."""
    annotation = read_annotation(path, speakers, ids)
    if not annotation.segments:
        raise UserError(f"{path}: it holds no segment to learn from. Label about 30 s in which both speak.")
    whole = annotation.automatic or (annotation.reviewed is not None and len(annotation.reviewed) > 0)
    span = (
        (None, None)
        if whole
        else (annotation.segments[0].start, max(segment.end for segment in annotation.segments))
    )
    placed = place(annotation, duration, *span)
    if not len(placed.annotated):
        raise UserError(
            f"{path}: it holds automatic segments, and marks none as checked. Mark the stretch that you "
            "corrected in its tier `reviewed`."
        )
    return placed.labels
