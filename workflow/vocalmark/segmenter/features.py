"""What the segmenter reads every 20 ms, from a recording as it is and from remixes of its labelled part."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from vocalmark.corpus.recording import Example
from vocalmark.features.base import FeatureSet
from vocalmark.segmenter.grid import FRAME_RATE, frame_count

DEFAULT_ENCODER = "openai/whisper-tiny"
READER = ("vocalmark.segmenter.frames.reader", "huggingface_hub.file_download")
LONGEST_REMIX = 1200.0  # s of one recording; more would repeat the same two voices
MEGABYTES_PER_HOUR = 913 * 2 * FRAME_RATE * 3600 / 1e6  # with the default encoder


def _frames(examples: Sequence[Example], encoder: str, depth: int) -> Iterator[np.ndarray]:
    from vocalmark.segmenter.frames.reader import reader

    for example in examples:
        yield reader(encoder, depth).whole(example.recording)


def _remixes(examples: Sequence[Example], encoder: str, depth: int, copies: int) -> Iterator[np.ndarray]:
    from vocalmark.intervals import total
    from vocalmark.segmenter.frames.reader import reader

    for example in examples:
        seconds = min(copies * total(example.recording.annotated), LONGEST_REMIX)
        yield reader(encoder, depth).remixed(example.recording, seconds)


def _raised(examples: Sequence[Example], encoder: str, depth: int) -> Iterator[np.ndarray]:
    from vocalmark.segmenter.frames.reader import reader

    for example in examples:
        yield reader(encoder, depth).raised(example.recording)


def _spectra(examples: Sequence[Example]) -> Iterator[np.ndarray]:
    from vocalmark.segmenter.shipped.spectra import read_spectra

    return (read_spectra(each.recording, 0, frame_count(each.recording.duration)) for each in examples)


_encoded = partial(FeatureSet, sequence=True, whole_recording=True, gpu=True, imports=READER)
FEATURES = {
    "spectra": FeatureSet(
        extract=_spectra,
        methods="Every 20 ms was described by the power in 96 bands.",
        speed=1500.0,
        sequence=True,
        whole_recording=True,
        megabytes_per_hour=lambda settings: 96 * 2 * FRAME_RATE * 3600 / 1e6,
    ),
    "frames": _encoded(
        extract=_frames,
        methods="Every 20 ms was described by its level, pitch salience, log-mel spectrum and the states "
        "of the first {depth} blocks of the frozen encoder {encoder}.",
        speed=150.0,
        settings={"encoder": DEFAULT_ENCODER, "depth": 2},
        megabytes_per_hour=lambda settings: MEGABYTES_PER_HOUR,
    ),
    # The next two are for training alone. They depend on the annotation, and end in three columns of labels.
    "frames_remixed": _encoded(
        extract=_remixes,
        methods="The annotated turns of each training recording were remixed to {copies} times their length "
        "(20 minutes at most), with changes of speed, level, room, noise and bandwidth, added overlaps "
        "and synthetic cries.",
        speed=60.0,
        settings={"encoder": DEFAULT_ENCODER, "depth": 2, "copies": 2},
        megabytes_per_hour=lambda settings: MEGABYTES_PER_HOUR * settings["copies"],
    ),
    "frames_raised": _encoded(
        extract=_raised,
        methods="A minute of each training adult's turns was also learned at a pitch 10 to 45% higher.",
        speed=400.0,
        settings={"encoder": DEFAULT_ENCODER, "depth": 2},
        megabytes_per_hour=lambda settings: MEGABYTES_PER_HOUR / 10,
    ),
}
