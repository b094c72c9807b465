"""A head on all layers of a frozen encoder, which learns how much each layer counts."""

import numpy as np
import torch
from torch import nn

from vocalmark.encoders.dense import Dense
from vocalmark.models.base import Rows, Training
from vocalmark.models.batching import Frames
from vocalmark.models.neural import Network, NeuralModel, Standardise, crop

CHANNELS = 256
MOST_FRAMES = 500  # of one example in a step of training, which bounds a batch's memory


class LayerHead(Network):
    def __init__(self, layers: int, width: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.standardise = Standardise([layers, width])
        self.layer_weights = nn.Parameter(torch.zeros(layers))
        # A convolution of kernel 1 is a dense layer on each frame.
        self.per_frame = nn.Sequential()
        for inputs in (width, CHANNELS, CHANNELS):
            self.per_frame.extend([Dense(inputs, CHANNELS), nn.ReLU(), nn.Dropout(dropout)])
        self.head = nn.Sequential(nn.Linear(CHANNELS, CHANNELS), nn.ReLU(), nn.Linear(CHANNELS, outputs))

    def pool(self, frames: Frames) -> torch.Tensor:
        shares = self.layer_weights.softmax(0).expand(len(frames.values), 1, -1)
        return frames.packing.mean(self.per_frame(shares.bmm(self.standardise(frames.values))[:, 0]))


class Layers(NeuralModel):
    def build(self) -> LayerHead:
        layers, width = self.facts["shape"]
        return LayerHead(layers, width, self.target.outputs, self.settings["dropout"])

    def excerpt(self, sequence: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        step = self.settings["frame_step"]
        return crop(sequence[rng.integers(min(step, len(sequence))) :: step], MOST_FRAMES, rng)

    def fit(self, data: Training) -> None:
        self.begin(data)
        rate, decay = self.settings["learning_rate"], self.settings["weight_decay"]
        self.train(data, torch.optim.Adam(self.network.parameters(), rate, weight_decay=decay, fused=True))

    def embed(self, rows: Rows) -> np.ndarray:
        return self.apply(self.sequences(rows), self.network.pool)
