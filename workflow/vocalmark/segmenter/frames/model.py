"""The `frames` model: a network that finds voices, and a comparison of the voices within each recording."""

from dataclasses import replace
from threading import Lock
from typing import Any

import numpy as np
import torch

from vocalmark.corpus.recording import Recording
from vocalmark.errors import UserError
from vocalmark.features.encoders.hardware import device, on_own_threads
from vocalmark.models.base import Arrays, Model, Rows, Training, prefixed, ragged, under
from vocalmark.models.scaling import Scaler
from vocalmark.models.training import load_weights, weights_of
from vocalmark.segmenter.frames.decoding import decode
from vocalmark.segmenter.frames.network import Labelled, Network, train
from vocalmark.segmenter.frames.reader import reader, usual_gain
from vocalmark.segmenter.frames.voices import Voices
from vocalmark.segmenter.grid import ADULT, CHILD, UNKNOWN, blocks, frame_count

SCALING_FRAMES = 20_000
SCARCE_OVERLAP_ODDS = 0.1
LOADING = Lock()  # recordings that start together share one encoder


def split_labels(remixed: np.ndarray) -> Labelled:
    """A remix carries its labels in its last three columns."""
    return remixed[:, :-3], remixed[:, -3:].astype(np.int8)


class Frames(Model):
    network: Network
    voices: Voices

    def fit(self, data: Training) -> None:
        # The learning rate falls to nothing, so no epoch needs choosing, and every voice is worth having.
        rows = data.train.join(data.validation) if len(data.validation) else data.train
        real, seed = list(zip(rows.inputs["frames"], rows.y, strict=True)), data.seed
        remixed, raised = ([*map(split_labels, rows.inputs[name])] for name in ("remixed", "raised"))
        checkpoint = data.scratch / "frames.pt" if data.scratch else None
        for name, speaker in (("child", CHILD), ("adult", ADULT)):
            if not any((labels[:, speaker] == 1).any() for _, labels in real):
                raise UserError(f"The segmenter's training recordings have no '{name}' label. Add some.")
        torch.manual_seed(seed)
        sequences = [*real, *remixed, *raised]
        every = sum(int((labels[:, CHILD] != UNKNOWN).sum()) for _, labels in sequences) // SCALING_FRAMES + 1
        sample = [
            features[np.flatnonzero(labels[:, CHILD] != UNKNOWN)[::every]] for features, labels in sequences
        ]
        scaler = Scaler.fit(np.concatenate(sample))
        self.network = Network(len(scaler.mean), self.settings["width"])
        self.network.mean.copy_(torch.tensor(scaler.mean))
        self.network.scale.copy_(torch.tensor(1 / scaler.spread))
        self.network.to(device())
        train(
            self.network, sequences, self.settings["epochs"], self.settings["learning_rate"], seed, checkpoint
        )
        self.voices = Voices.fit(real)
        if self.voices.count >= len(scaler.mean):
            # Without these, a mother who talks in a high voice passes for the child.
            self.voices = replace(self.voices, age=Voices.fit([*real, *raised]).age)
        else:
            # So few minutes cannot say how a voice varies, and whatever is new would pass for an overlap.
            self.voices = Voices.fit(sequences)
            self.network.doubt_overlaps(SCARCE_OVERLAP_ODDS)

    def predict(self, rows: Rows) -> np.ndarray:
        """For each recording, the probabilities [frame, (child, adult, nonverbal)]."""
        return ragged([self._predict_recording(features) for features in rows.inputs["frames"]])

    def listen(self, recording: Recording) -> np.ndarray:
        """The same for its sound. Each core holds one block of the features at a time."""
        with LOADING:
            frames = reader(self.settings["encoder"], self.settings["depth"])
        gain = usual_gain(recording)
        parts = on_own_threads(
            lambda block: self.predict_block(frames.between(recording, *block, gain=gain)),
            blocks(frame_count(recording.duration)),
        )
        return np.concatenate([np.empty((0, 3), np.float32), *parts])

    def predict_block(self, features: np.ndarray) -> np.ndarray:
        return decode(features, self.network.read(features), self.voices)

    def _predict_recording(self, features: np.ndarray) -> np.ndarray:
        parts = [self.predict_block(features[first:stop]) for first, stop in blocks(len(features))]
        return np.concatenate([np.empty((0, 3), np.float32), *parts])

    def state(self) -> tuple[Arrays, dict[str, Any]]:
        return prefixed("network", weights_of(self.network)) | prefixed("voices", vars(self.voices)), {}

    def restore(self, arrays: Arrays, facts: dict[str, Any]) -> None:
        self.network = Network(len(arrays["network.mean"]), self.settings["width"])
        load_weights(self.network, under("network", arrays))
        self.voices = Voices(**under("voices", arrays))
