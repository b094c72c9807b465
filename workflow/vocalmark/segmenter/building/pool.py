"""The pool: voices, noises, music and rooms. Each is dealt to a fold, so that it can be left out."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple, Self

import joblib
import numpy as np
import soundfile
import soxr

from vocalmark.corpus.audio.wav import RATE
from vocalmark.errors import UserError

FOLDS = 4
COLUMNS = {"file", "start", "end", "role", "kind", "speaker", "sex", "age_years", "source"}
PITCHES = {"infant": (200, 900), "child": (120, 700), "adult": (70, 600)}  # Hz
LOWEST_WOMAN = 170.0  # Hz, where the pool gives no sex


class Piece(NamedTuple):
    samples: np.ndarray
    pulses: np.ndarray  # the samples at which the periods of its pitch begin
    pitch: float  # Hz; NaN if it has none


@dataclass(frozen=True, eq=False)
class Speaker:
    group: str  # infant, child, woman or man
    source: str
    years: float | None
    pieces: list[Piece]
    pitch: float
    fold: int

    @property
    def seconds(self) -> float:
        return sum(len(piece.samples) for piece in self.pieces) / RATE


class Sound(NamedTuple):
    samples: np.ndarray
    fold: int


@dataclass(frozen=True, eq=False)
class Pool:
    speakers: list[Speaker]
    noises: list[Sound]
    music: list[Sound]
    rooms: list[Sound]

    @classmethod
    def read(cls, folder: Path) -> Self:
        by_file = defaultdict(list)
        for row in _rows(folder / "pool.csv"):
            by_file[row["file"]].append(row)
        read = joblib.Parallel(-1)(
            joblib.delayed(_pieces)(folder / name, own) for name, own in by_file.items()
        )
        voices: dict[tuple[str, str], list[tuple[dict[str, str], Piece]]] = defaultdict(list)
        others, unnamed = defaultdict(list), count()
        for number, (rows, pieces) in enumerate(zip(by_file.values(), read, strict=True)):
            for row, piece in zip(rows, pieces, strict=True):
                if row["role"] in ("child", "adult"):
                    name = f"#{next(unnamed)}" if row["speaker"] in ("", "unknown") else row["speaker"]
                    voices[row["source"], name].append((row, piece))
                else:  # a file holds one kind of sound, which is left out whole
                    others[row["role"]].append(Sound(piece.samples, number % FOLDS))
        rooms = [Sound(_samples(path), n % FOLDS) for n, path in enumerate(sorted(folder.glob("rooms/*")))]
        return cls(list(_speakers(list(voices.values()))), others["noise"], others["music"], rooms)

    def of(self, *folds: int) -> Self:
        parts = {name: [each for each in own if each.fold in folds] for name, own in vars(self).items()}
        found = {speaker.group for speaker in parts["speakers"]} | {name for name in parts if parts[name]}
        if missing := {"infant", "child", "woman", "man", "noises", "music", "rooms"} - found:
            raise UserError(
                f"The pool has too few of: {', '.join(sorted(missing))}. Each needs {FOLDS} or more."
            )
        return type(self)(**parts)

    def without(self, fold: int) -> Self:
        return self.of(*(other for other in range(FOLDS) if other != fold))


def _rows(path: Path) -> list[dict[str, str]]:
    if not path.is_file():
        raise UserError(f"{path} does not exist. Name the folder that holds pool.csv and rooms/.")
    rows = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    if missing := COLUMNS - set(rows.fieldnames or ()):
        raise UserError(f"{path}: it lacks the columns {', '.join(sorted(missing))}. Add them.")
    return list(rows)


def _samples(path: Path) -> np.ndarray:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return soxr.resample(samples.mean(axis=1), rate, RATE)


def _age(row: dict[str, str]) -> str:
    return "infant" if (row["role"], row["kind"]) == ("child", "nonverbal") else row["role"]


def _pieces(path: Path, rows: list[dict[str, str]]) -> list[Piece]:
    import parselmouth
    from parselmouth.praat import call

    whole, pieces = _samples(path), []
    for row in rows:
        samples = whole[round(float(row["start"]) * RATE) : round(float(row["end"]) * RATE)].copy()
        pulses, median = np.empty(0, int), np.nan
        if _age(row) in PITCHES and len(samples) > RATE // 10:
            sound = parselmouth.Sound(samples.astype(float), RATE)
            pitch = sound.to_pitch(0.02, *PITCHES[_age(row)])
            points, hertz = call([sound, pitch], "To PointProcess (cc)"), pitch.selected_array["frequency"]
            if call(points, "Get number of points"):
                pulses = np.unique((call(points, "To Matrix").values[0] * RATE).round().astype(int))
                median = float(np.median(hertz[hertz > 0]))
        pieces.append(Piece(samples, pulses, median))
    return pieces


def _speakers(voices: list[list[tuple[dict[str, str], Piece]]]) -> Iterator[Speaker]:
    """Dealt in the order of age, so that each fold gets its share of each."""
    dealt: dict[tuple[str, str], Iterator[int]] = defaultdict(count)
    for own in sorted(voices, key=lambda own: float(own[0][0]["age_years"] or 0)):
        row, pieces = own[0][0], [piece for _, piece in own]
        if pitches := [piece.pitch for piece in pieces if len(piece.pulses)]:
            pitch, group = float(np.median(pitches)), _age(row)
            if group == "adult":
                group = "woman" if (row["sex"] == "f" if row["sex"] else pitch > LOWEST_WOMAN) else "man"
            years = float(row["age_years"]) if row["age_years"] else None
            yield Speaker(
                group, row["source"], years, pieces, pitch, next(dealt[group, row["source"]]) % FOLDS
            )
