"""Segmenting media files on all cores, for `vocalmark segment` and the API."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import joblib

from vocalmark.bundle.folder import Bundle
from vocalmark.config.schema import SHIPPED_SEGMENTER
from vocalmark.corpus.annotations import place, read_annotation
from vocalmark.corpus.audio.media import probe
from vocalmark.corpus.ingest import with_vocalizations
from vocalmark.corpus.opening import open_recording
from vocalmark.corpus.recording import Labels, Recording
from vocalmark.corpus.segments import Answer
from vocalmark.errors import Problems, UserError
from vocalmark.files import digest
from vocalmark.progress import progress
from vocalmark.segmenter import SHIPPED
from vocalmark.segmenter.completing import Completed, complete, open_kinds, open_segmenter
from vocalmark.segmenter.grid import BLOCK, FRAME_RATE
from vocalmark.stages.keys import version

SHORT = BLOCK / FRAME_RATE  # s; such a recording would keep only one core busy
MEDIUM = 3 * SHORT


@dataclass(frozen=True)
class Options:
    model: Path | None = None
    adapt: Path | None = None
    kinds: Path | None = None
    encoder: str | None = None
    speakers: Mapping[str, str] = field(default_factory=dict)
    track: int | None = None
    channel: int | None = None
    age: float | None = None  # months

    @property
    def bundle(self) -> Path:
        return self.model or SHIPPED


def bundle_of(given: str | Path | None) -> Path | None:
    return None if given is None else SHIPPED if given == SHIPPED_SEGMENTER else Path(given)


def probe_all(media: Sequence[Path], options: Options) -> list[float]:
    """The files' durations, once they and the options are known to be usable."""
    problems, durations = Problems(), []
    for part, number in {"track": options.track, "channel": options.channel}.items():
        if number is not None and number < 1:
            raise UserError(f"--{part} {number}: {part}s are counted from 1. Give 1 or more.")
    if options.age is not None and not 0 <= options.age < math.inf:
        problems.append(f"--age {options.age:g}: give the child's age in months, such as 30.")
    if options.model and options.encoder and not Path(options.encoder).expanduser().is_dir():
        problems.append(
            f"--encoder {options.encoder}: a trained segmenter names its own encoder. Leave this out, or "
            "give the folder that holds that one."
        )
    for path in media:
        with problems.collect():
            durations.append(probe(path, options.channel, options.track).duration)
    problems.raise_any()
    return durations


class Segmenting:
    """The recordings of one call, by id. --adapt labels the first."""

    def __init__(self, media: Mapping[str, Path], durations: Sequence[float], options: Options) -> None:
        self.media, self.options, self.labels = media, options, Labels()
        self.durations = dict(zip(media, durations, strict=True))
        self.first, path = next(iter(media.items()))
        if adapt := options.adapt:
            if (namesake := _namesake(adapt, media)) not in (None, path):
                raise UserError(
                    f"{adapt}: --adapt labels the first recording, {path}, but this file is named after "
                    f"{namesake}. Give that recording first, or rename the annotation."
                )
            ids = [self.first, path.stem, path.name]
            self.labels = _adapting_labels(adapt, ids, durations[0], options.speakers)

    def keys(self, sounds: Mapping[str, object], answers: Mapping[str, list[Answer]]) -> dict[str, str]:
        """Each changes with all that decides its recording's segments. `sounds` tells the files apart."""
        options = self.options
        common = [
            version("vocalmark"),
            [bundle and Bundle.open(bundle).identity() for bundle in (options.bundle, options.kinds)],
            options.adapt and digest([sounds[self.first], vars(self.labels)]),
            options.age,
        ]
        return {
            name: digest([common, sounds[name], options.adapt and name == self.first, answers.get(name, [])])
            for name in self.media
        }

    def run(
        self, names: Sequence[str], answers: Mapping[str, list[Answer]], keep: Callable[[Completed], None]
    ) -> Problems:
        """Hands each to `keep` when it is done, one at a time. Returns the faults of files that broke off."""
        problems, options = Problems(), self.options
        if not names:
            return problems
        from vocalmark.features.encoders.hardware import on_own_threads

        folders = [Path(options.encoder).expanduser()] if options.encoder else []
        segmenter = open_segmenter(options.bundle, folders)
        kinds, lock, ticks = open_kinds(options.kinds, folders), Lock(), progress(names, "recordings")

        def segment(name: str) -> None:
            try:
                recording = opened.pop(name, None) or self._open(name, scratch)
            except UserError as error:
                problems.extend(error.problems)
                return
            recording, verdict = complete(
                replace(recording, answers=answers.get(name, [])), segmenter, age_months=options.age
            )
            with lock:  # openSMILE and Praat, which tell the kinds, are not safe on several threads
                if kinds:
                    recording = kinds.label_kinds(with_vocalizations(recording))
                keep(Completed(recording, verdict))
                next(ticks, None)
            assert recording.audio is not None
            recording.audio.unlink()

        with TemporaryDirectory() as scratch:
            opened = {self.first: self._open(self.first, scratch)} if options.adapt else {}
            if opened:
                segmenter = segmenter.adapt(opened[self.first])
            next(ticks)
            # A core holds one block either way: of a recording of its own, or of a long one that all share.
            many = sum(self.durations[name] <= MEDIUM for name in names) >= 2 * joblib.cpu_count()
            short = [name for name in names if self.durations[name] <= (MEDIUM if many else SHORT)]
            together = short if len(short) > 1 else []
            on_own_threads(segment, together)
            for name in sorted(set(names) - set(together)):
                segment(name)
        return problems

    def _open(self, name: str, scratch: str) -> Recording:
        labels, audio = self.labels if name == self.first else None, Path(scratch, f"{digest(name)}.wav")
        return open_recording(name, self.media[name], audio, labels, self.options.channel, self.options.track)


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
