"""`vocalmark segment`: media files to annotations that can be corrected, and their measures."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from vocalmark.annotations import place, read_annotation
from vocalmark.audio.media import probe
from vocalmark.commands.opening import open_recording
from vocalmark.errors import Problems, UserError
from vocalmark.ingest import NO_LABELS, labels_of
from vocalmark.measures import measure
from vocalmark.progress import progress
from vocalmark.review import ReviewFolder, unheard
from vocalmark.segmenting import Completed, complete, open_kinds, open_segmenter
from vocalmark.tables.export import write_csv

log = logging.getLogger(__name__)
NOTHING_TO_GO_BY = (
    "vocalmark ships no trained segmenter, and does not guess who is who. In Praat, ELAN or Audacity, mark "
    "every vocalization as `child` or `adult` in about 30 s of the first recording in which both speak, "
    "and pass that file with --adapt. Or pass a bundle from a `segmentation` study with --model."
)


def segment_files(
    media: Sequence[Path],
    out: Path,
    model: Path | None,
    adapt: Path | None,
    kinds: Path | None,
    encoder: str | None,
    speakers: Mapping[str, str],
) -> None:
    problems = Problems()
    folder = ReviewFolder(out, [*media, *filter(None, [adapt])])
    twice = [stem for stem, count in Counter(path.stem.casefold() for path in media).items() if count > 1]
    problems += [
        f"Several files are called '{stem}', so their outputs would collide. Rename one, or give each its "
        "own --out."
        for stem in twice
    ]
    problems += [
        f"{path} was not written by vocalmark, or has been edited since, and is never overwritten. Choose "
        "another --out."
        for path in (out / "measures.csv", *(file for each in media for file in folder.files(each.stem)))
        if folder.is_someones(path)
    ]
    measures = folder.ledger.setdefault(
        "measures", {}
    )  # of earlier calls too, as their annotations are still here
    for path, (recording, uncertain, _) in zip(
        media, segmented(media, model, adapt, kinds, encoder, speakers, problems), strict=True
    ):
        folder.write(path.stem, recording, uncertain, path.absolute())
        if note := unheard(recording):
            log.warning("%s: %s. If both speak in it, label about 30 s of it for --adapt.", path, note)
        measures[path.stem] = {"recording": path.stem, "duration": recording.duration} | measure(
            recording.segments, recording.covered
        )
        write_csv(pl.DataFrame(list(measures.values()), infer_schema_length=None), out / "measures.csv")
        folder.note(out / "measures.csv")


def segmented(
    media: Sequence[Path],
    model: Path | None,
    adapt: Path | None,
    kinds: Path | None,
    encoder: str | None,
    speakers: Mapping[str, str],
    problems: Problems,
) -> Iterator[Completed]:
    """Each file in turn, once `problems` and those found here are known to be none."""
    if model is None and adapt is None:
        problems.append(NOTHING_TO_GO_BY)
    if model and encoder:
        problems.append("--encoder is for --adapt alone, as a bundle names its own. Leave it out.")
    if adapt and (namesake := _namesake(adapt, media)) not in (None, media[0]):
        problems.append(
            f"{adapt}: --adapt labels the first recording, {media[0]}, but this file is named after "
            f"{namesake}. Give that recording first, or rename the annotation."
        )
    labels = NO_LABELS
    for number, path in enumerate(media):
        with problems.collect():
            duration = probe(path).duration
            if adapt and not number:
                labels = _adapting_labels(adapt, path, duration, speakers)
    problems.raise_any()
    segmenter, labeller = open_segmenter(model, encoder), open_kinds(kinds)
    with TemporaryDirectory() as scratch:
        for number, path in enumerate(progress(media, "recordings")):
            audio = Path(scratch, f"{number}.wav")
            recording = open_recording(path.stem, path, audio, NO_LABELS if number else labels)
            if adapt and not number:
                segmenter = segmenter.adapt(recording)
            yield complete(recording, segmenter, labeller)
            audio.unlink()


def _namesake(annotation: Path, media: Sequence[Path]) -> Path | None:
    """The recording whose name begins the annotation's, as in `visit2.eaf` or `visit2_start.txt`."""
    name = annotation.stem.casefold()
    found = (path for path in media if re.match(rf"{re.escape(path.stem.casefold())}(?![^\W_])", name))
    return max(found, key=lambda path: len(path.stem), default=None)


def _adapting_labels(path: Path, media: Path, duration: float, speakers: Mapping[str, str]) -> dict[str, Any]:
    """They cover the first label to the last, or in a corrected file what is marked as reviewed."""
    annotation = read_annotation(path, speakers, [media.stem, media.name])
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
    return labels_of(placed)
