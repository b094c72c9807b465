"""`vocalmark segment` beside one stock pass of wav2vec 2.0 base, the encoder size of other segmenters."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import soundfile

from benchmarks import inputs
from benchmarks.timing import Cost, baseline, python, vocalmark
from benchmarks.trial import Row, Trial, faster

STOCK_SECONDS = 120  # of audio that the stock encoder is timed on; every chunk costs the same
SHORT = 10  # s of each of the many files
TIMES = 10


def _afresh(trial: Trial, media: Path) -> Cost:
    shutil.rmtree(trial.folder / "out", ignore_errors=True)
    return vocalmark("segment", media, "--out", trial.folder / "out")


def segment(trial: Trial) -> Iterator[Row]:
    minutes, talk = 20 * trial.size, inputs.cohort(trial.folder / "talk", 1, seconds=300)
    audio = inputs.long_recording(trial.folder / "long.wav", talk, minutes * 60)["audio"]
    (many := trial.folder / "many").mkdir()
    for number, samples in enumerate(soundfile.blocks(audio, SHORT * inputs.RATE)):
        soundfile.write(many / f"{number}.wav", samples, inputs.RATE)
    command, api, short, stock = trial.in_turn(
        lambda: _afresh(trial, audio),
        lambda: python("vocalmark.segment(*given)", audio),
        lambda: _afresh(trial, many),
        lambda: baseline("wav2vec2", audio, STOCK_SECONDS),
    )
    stock = stock.scaled(minutes * 60 / STOCK_SECONDS)
    yield faster(f"`segment`, {minutes} min", command, stock, TIMES, scaled=True)
    yield faster(f"`vocalmark.segment`, {minutes} min", api, stock, TIMES, scaled=True)
    yield faster(f"`segment`, {minutes * 60 // SHORT} files of {SHORT} s", short, stock, TIMES, scaled=True)


def segment_memory(trial: Trial) -> Iterator[Row]:
    talk, memory = inputs.cohort(trial.folder / "talk", 1, seconds=300), []
    for hours in (0.1, 1, 3):
        audio = inputs.long_recording(trial.folder / f"{hours}.wav", talk, hours * 3600)["audio"]
        memory.append(_afresh(trial, audio).memory_mb)
    found = f"{', '.join(f'{mb:.0f}' for mb in memory)} MB for 6 min, 1 h and 3 h"
    yield Row("`segment`'s memory", "", "", found, "under 1.5 GB", max(memory) < 1500)
