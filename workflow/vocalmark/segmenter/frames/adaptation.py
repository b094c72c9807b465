"""Learning from the labelled part of one recording, with or without a trained model."""

import math

import numpy as np

from vocalmark.corpus.recording import Recording
from vocalmark.features.encoders.checkpoints import pin
from vocalmark.features.encoders.hardware import one_thread
from vocalmark.intervals import runs
from vocalmark.models.base import Target
from vocalmark.segmenter import MODELS
from vocalmark.segmenter.frames.model import Frames, split_labels
from vocalmark.segmenter.frames.network import Labelled
from vocalmark.segmenter.frames.reader import FrameReader, reader, usual_gain
from vocalmark.segmenter.frames.voices import Anchors
from vocalmark.segmenter.grid import BLOCK, CHILD, ENCODED, UNKNOWN
from vocalmark.segmenter.segments import frame_labels

REMIX = 300.0  # s of new scenes to learn from with no model
EPOCHS = 20
TUNING_REMIX = 120.0  # s
TUNING_EPOCHS, TUNING_RATE = 6, 0.0005


@one_thread()  # which is the faster, and gives the model that a job would
def adapt(model: Frames | None, encoder: str | None, recording: Recording) -> tuple[Frames, Anchors]:
    """A new model, and the voices that were labelled."""
    if model:
        frames = reader(model.settings["encoder"], model.settings["depth"])
        real, remixed = _labelled(frames, recording), split_labels(frames.remixed(recording, TUNING_REMIX))
        return model.tuned([*real, remixed], TUNING_EPOCHS, TUNING_RATE), Anchors.of(real)
    settings = {**MODELS["frames"].paper, **MODELS["frames"].quick, "epochs": EPOCHS}
    settings["encoder"] = pin(encoder or settings["encoder"])
    frames, model = reader(settings["encoder"], settings["depth"]), Frames(Target(), settings)
    real = _labelled(frames, recording)
    model.learn(real, [split_labels(frames.remixed(recording, REMIX))])
    return model, Anchors.of(real)


def _labelled(frames: FrameReader, recording: Recording) -> list[Labelled]:
    """The encoder's windows that hold labels; of a long annotation, one block's worth, evenly spread."""
    labels, gain = frame_labels(recording), usual_gain(recording)
    windows = np.add.reduceat(labels[:, CHILD] != UNKNOWN, np.arange(0, len(labels), ENCODED)) > 0
    windows &= np.cumsum(windows) % math.ceil(windows.sum() * ENCODED / BLOCK) == 0
    return [
        (frames.between(recording, first, stop, gain), labels[first:stop])
        for first, stop in np.minimum(runs(windows) * ENCODED, len(labels)).tolist()
    ]
