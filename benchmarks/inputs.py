"""Fresh synthetic inputs of any size. No timing here depends on what is said."""

import csv
import secrets
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import yaml

from vocalmark.annotations import read_annotation
from vocalmark.audio.wav import RATE
from vocalmark.segments import Segment
from vocalmark.sources import synthetic

Sheet = list[dict[str, Any]]


def cohort(folder: Path, children: int, visits: int = 1, seconds: float = 30) -> Sheet:
    synthetic.make(folder, children, visits, seconds, seed=secrets.randbelow(10**6))
    with (folder / "recordings.csv").open(newline="") as file:
        return [
            row | {key: str(folder / row[key]) for key in ("audio", "annotation")}
            for row in csv.DictReader(file)
        ]


def project(folder: Path, rows: Sheet, studies: dict[str, Any] | None = None, **corpus: Any) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "recordings.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    config = {"corpora": {"fresh": {"recordings": "recordings.csv", **corpus}}, "studies": studies or {}}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return folder


def _talks(rows: Sheet) -> Iterator[tuple[dict[str, Any], np.ndarray, list[Segment]]]:
    for row in rows:
        yield (
            row,
            soundfile.read(row["audio"], dtype="float32")[0],
            read_annotation(Path(row["annotation"])).segments,
        )


def long_recording(path: Path, rows: Sheet, seconds: float) -> dict[str, Any]:
    """The cohort's conversations end to end, over and over."""
    talks, lines, done = cycle(_talks(rows)), [], 0.0
    with soundfile.SoundFile(path, "w", RATE, 1, "PCM_16") as file:
        while done < seconds:
            _, samples, segments = next(talks)
            file.write(samples)
            lines += [f"{done + s.start}\t{done + s.end}\t{s.speaker}\n" for s in segments]
            done += len(samples) / RATE
    path.with_suffix(".txt").write_text("".join(lines))
    return {
        "recording": path.stem,
        "participant": path.stem,
        "audio": path,
        "annotation": path.with_suffix(".txt"),
    }


def clips(folder: Path, rows: Sheet, count: int, seconds: float) -> Sheet:
    """Each speaker's utterances joined, and cut at random places into clips with noise of their own."""
    folder.mkdir(parents=True)
    rng, voices = np.random.default_rng(), []
    for row, samples, segments in _talks(rows):
        for speaker in ("child", "adult"):
            own = [
                samples[round(s.start * RATE) : round(s.end * RATE)] for s in segments if s.speaker == speaker
            ]
            voices += [(f"{row['participant']}-{speaker}", speaker, np.concatenate(own))] if own else []
    sheet = []
    for number in range(count):
        participant, speaker, voice = voices[number % len(voices)]
        clip = np.resize(
            np.roll(voice, rng.integers(len(voice))), round(seconds * rng.uniform(0.7, 1.3) * RATE)
        )
        soundfile.write(folder / f"{number}.wav", clip + rng.normal(0, 0.002, len(clip)), RATE)
        sheet.append(
            {
                "recording": f"c{number}",
                "participant": participant,
                "audio": folder / f"{number}.wav",
                "speaker": speaker,
            }
        )
    return sheet
