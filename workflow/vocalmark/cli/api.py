"""vocalmark from a notebook. Each function returns polars tables, and raises `UserError` on bad input."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from vocalmark import layout
from vocalmark.bundle.folder import Bundle
from vocalmark.bundle.predicting import extract
from vocalmark.cli.predict import predict_sheet
from vocalmark.cli.segmenting import Options, Segmenting, bundle_of, probe_all
from vocalmark.corpus import annotations
from vocalmark.corpus.annotations.placing import OVERRUN
from vocalmark.corpus.answers import read_answers
from vocalmark.corpus.audio.media import probe
from vocalmark.corpus.ingest import with_vocalizations
from vocalmark.corpus.opening import open_recording
from vocalmark.corpus.recording import Labels
from vocalmark.corpus.segments import SPEAKERS, Segment
from vocalmark.errors import Problems, UserError, suggest
from vocalmark.features.catalogue import FEATURES, TABLES
from vocalmark.features.encoders.checkpoints import pin
from vocalmark.features.table import feature_table
from vocalmark.review.questions import question_table, to_ask
from vocalmark.segmenter.completing import Completed
from vocalmark.study.examples import DEFAULT_CUT, WHOLE, cut_examples
from vocalmark.tables.export import write_csv

log = logging.getLogger(__name__)
Location = str | Path
_SEGMENTS = {
    "start": pl.Float64,
    "end": pl.Float64,
    "speaker": pl.String,
    "kind": pl.String,
    "source": pl.String,
}


def _table(segments: Iterable[Segment]) -> pl.DataFrame:
    return pl.DataFrame([tuple(segment) for segment in segments], schema=_SEGMENTS, orient="row")


def _segments(table: pl.DataFrame, duration: float) -> list[Segment]:
    if not isinstance(table, pl.DataFrame) or not {"start", "end", "speaker"} <= set(table.columns):
        raise UserError(
            "segments: give a polars table with start, end and speaker, as `read_annotation` returns."
        )
    if "recording" in table.columns and (count := table["recording"].n_unique()) > 1:
        raise UserError(f"segments: they are of {count} recordings. Filter them to this one.")
    segments = [Segment(**row) for row in table.select(table.schema.keys() & _SEGMENTS.keys()).to_dicts()]
    problems = Problems()
    for index, (start, end, speaker, *_) in enumerate(segments):
        if speaker not in SPEAKERS:
            problems.append(f"segments, row {index}: speaker is '{speaker}'. Use child, adult or other.")
        if start is None or end is None or not 0 <= start < min(end, duration) or end > duration + OVERRUN:
            problems.append(
                f"segments, row {index}: {start} to {end} s is no stretch of this {duration:g} s recording. "
                "Correct its times."
            )
    problems.raise_any()
    return sorted(segments)


def _path(location: Location | None) -> Path | None:
    return None if location is None else Path(location)


def read_annotation(
    path: Location, speakers: Mapping[str, str] = {}, recording: str | None = None
) -> pl.DataFrame:
    """Start, end, speaker, kind and source of each segment. `recording` picks one from a file of several."""
    return _table(annotations.read_annotation(Path(path), speakers, recording).segments)


@dataclass(frozen=True)
class Segmented:
    """What `segment` returns with `details=True`."""

    segments: pl.DataFrame
    status: str
    doubt: float
    note: str | None
    questions: pl.DataFrame


def segment(
    audio: Location,
    model: Location | None = None,
    adapt: Location | None = None,
    kinds: Location | None = None,
    speakers: Mapping[str, str] = {},
    track: int | None = None,
    channel: int | None = None,
    encoder: Location | None = None,
    answers: Location | pl.DataFrame | None = None,
    age: float | None = None,
    details: bool = False,
) -> pl.DataFrame | Segmented:
    """What `vocalmark segment` finds in one file, in the columns of `read_annotation`."""
    path, name = Path(audio), None if encoder is None else str(encoder)
    options = Options(bundle_of(model), _path(adapt), _path(kinds), name, speakers, track, channel, age)
    work, found = Segmenting({path.stem: path}, probe_all([path], options), options), list[Completed]()
    with _as_file(answers) as file:  # which may be that of a whole corpus
        given = read_answers(file, work.durations, passed_over=None) if file else {}
    if file and not given:
        log.warning("No answer is for the recording '%s'.", path.stem)
    work.run([path.stem], given, found.append).raise_any()
    ((recording, verdict),) = found
    if details:
        questions = question_table({path.stem: to_ask(verdict.questions)})
        return Segmented(_table(recording.segments), verdict.status, verdict.doubt, verdict.note, questions)
    if verdict.status == "check":
        log.warning("%s: its segments may be badly wrong. `details=True` says why, and has questions.", path)
    return _table(recording.segments)


@contextmanager
def _as_file(answers: Location | pl.DataFrame | None) -> Iterator[Path | None]:
    """A table is held to the same rules as a file."""
    if isinstance(answers, pl.DataFrame):
        with TemporaryDirectory() as scratch:
            write_csv(answers, Path(scratch, "answers"))
            yield Path(scratch, "answers")
    else:
        yield _path(answers)


def compute_features(
    audio: Location,
    name: str = "egemaps",
    segments: pl.DataFrame | None = None,
    *,
    track: int | None = None,
    channel: int | None = None,
    **settings: Any,
) -> pl.DataFrame:
    """A feature table with a row for each of `segments`, or for the whole file as one clip of the child."""
    if name not in TABLES:
        raise UserError(f"There is no feature table '{name}'. {suggest(name, TABLES)}")
    features, path = FEATURES[name], Path(audio)
    if unknown := settings.keys() - features.settings.keys():
        raise UserError(
            *(f"{name} has no setting '{key}'. {suggest(key, features.settings)}" for key in unknown)
        )
    settings = {
        key: pin(value) if key == "encoder" else value
        for key, value in {**features.settings, **settings}.items()
    }
    whole = [[0.0, probe(path, channel, track).duration]]
    rows = [Segment(0.0, whole[0][1], "child")] if segments is None else _segments(segments, whole[0][1])
    with TemporaryDirectory() as scratch:
        recording = open_recording(
            path.stem,
            path,
            Path(scratch, "audio.wav"),
            Labels(rows, whole, whole),
            channel,
            track,
        )
        examples = cut_examples(
            with_vocalizations(recording), WHOLE if features.whole_recording else DEFAULT_CUT
        )
        return feature_table(
            [[e.recording.name, e.start, e.end, e.speaker, e.kind] for e in examples],
            *extract(name, settings, examples),
        )


def load_bundle(folder: Location) -> Bundle:
    """Its `manifest` describes it, and `load()` gives the model."""
    return Bundle.open(folder)


def predict(
    sheet: Location,
    model: Location,
    segmenter: Location | None = None,
    speakers: Mapping[str, str] = {},
    encoder: Location | None = None,
    answers: Location | pl.DataFrame | None = None,
) -> pl.DataFrame:
    """The table that `vocalmark predict` writes."""
    encoders = [Path(encoder)] if encoder else []
    with _as_file(answers) as file:
        return predict_sheet(Path(sheet), Path(model), segmenter, speakers, encoders, file).table


@dataclass(frozen=True)
class Results:
    """The tables of a project that has been run."""

    project: Path

    def _read(self, pattern: str, **names: str) -> pl.DataFrame:
        if not (path := self.project / pattern.format(**names)).is_file():
            found = self.project.glob(pattern.format(**dict.fromkeys(names, "*")))
            listed = ", ".join(sorted(str(each.relative_to(self.project)) for each in found))
            raise UserError(
                f"{path} does not exist. " + (f"There are: {listed}." if listed else "Run the project first.")
            )
        return pl.read_parquet(path, glob=False)

    def recordings(self, corpus: str) -> pl.DataFrame:
        return self._read(layout.RECORDINGS, corpus=corpus)

    def segments(self, corpus: str) -> pl.DataFrame:
        return self._read(layout.SEGMENTS, corpus=corpus)

    def vocalizations(self, corpus: str) -> pl.DataFrame:
        return self._read(layout.VOCALIZATIONS, corpus=corpus)

    def measures(self, corpus: str) -> pl.DataFrame:
        return self._read(layout.MEASURES, corpus=corpus)

    def features(self, corpus: str, table: str) -> pl.DataFrame:
        return self._read(layout.FEATURES, corpus=corpus, table=table)

    def splits(self, study: str) -> pl.DataFrame:
        return self._read(layout.SPLITS, study=study)

    def predictions(self, study: str, task: str) -> pl.DataFrame:
        return self._read(layout.PREDICTIONS, study=study, task=task)

    def statistics(self, study: str) -> pl.DataFrame:
        return self._read(layout.STATISTICS, study=study)

    def audit(self, study: str) -> pl.DataFrame:
        return self._read(layout.AUDIT, study=study)

    def bundle(self, study: str, task: str, model: str) -> Bundle:
        return Bundle.open(self.project / layout.BUNDLE.format(study=study, task=task, model=model))


def load_results(project: Location) -> Results:
    return Results(Path(project))
