"""The classifier (0.31 M parameters on eGeMAPS), and the autoencoder that can go before it."""

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from vocalmark.models.batching import Frames
from vocalmark.models.neural import Network, Standardise

CELLS = 128
HIDDEN, BOTTLENECK = 70, 54


class FrameNorm(nn.BatchNorm1d):
    """Batch norm over real frames. A batch of one frame has no spread, so it uses the running one."""

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        if len(values) > 1:
            return super().forward(values)
        return functional.batch_norm(values, self.running_mean, self.running_var, self.weight, self.bias)


class Scaled(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.standardise, self.width = Standardise([width]), width

    def forward(self, frames: Frames) -> Frames:
        return frames._replace(values=self.standardise(frames.values))


class Autoencoder(nn.Module):
    """Passes on its bottleneck."""

    def __init__(self, features: int, outputs: int) -> None:
        super().__init__()
        self.standardise, self.width = Standardise([features]), BOTTLENECK
        self.encoder = nn.Sequential(nn.Linear(features, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, BOTTLENECK))
        self.decoder = nn.Sequential(nn.Linear(BOTTLENECK, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, features))
        self.side = nn.Linear(BOTTLENECK, outputs)

    def forward(self, frames: Frames) -> Frames:
        return frames._replace(values=self.encoder(self.standardise(frames.values)))

    def reconstruction_errors(self, frames: Frames) -> torch.Tensor:
        """[sequence, 1]"""
        values = self.standardise(frames.values)
        return frames.packing.mean(
            (self.decoder(self.encoder(values)) - values).square().mean(1, keepdim=True)
        )

    def side_outputs(self, frames: Frames) -> torch.Tensor:
        return frames.packing.mean(self.side(self(frames).values))


class Blstm(Network):
    """`front` turns a model's input into frames of `width` values."""

    def __init__(self, front: nn.Module, width: int, outputs: int) -> None:
        super().__init__()
        self.front, self.inner = front, nn.Linear(width, CELLS)
        self.recurrent = nn.LSTM(CELLS, CELLS, batch_first=True, bidirectional=True)
        self.per_frame = nn.Sequential(
            *(nn.Linear(2 * CELLS, 128), FrameNorm(128), nn.ReLU()),
            *(nn.Linear(128, 64), FrameNorm(64), nn.ReLU()),
            nn.Linear(64, outputs),
        )
        self.head = nn.Identity()

    def pool(self, frames: Frames) -> torch.Tensor:
        values, packing = self.front(frames)
        hidden = packing.padded(self.inner(values))
        if packing.even:
            hidden = self.recurrent(hidden)[0]
        else:
            steps = pack_padded_sequence(hidden, packing.lengths, batch_first=True, enforce_sorted=False)
            hidden = pad_packed_sequence(self.recurrent(steps)[0], batch_first=True)[0]
        outputs = self.per_frame(packing.packed(hidden)).float()
        if outputs.shape[1] == 1:
            return packing.mean(outputs)
        if self.training:
            return packing.padded(outputs, -torch.inf).amax(1)
        # A class's median probability is over a half just where over half of the frames choose it.
        return packing.padded(outputs.log_softmax(1), torch.nan).nanmedian(1).values
