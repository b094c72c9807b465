"""The convolutional network that finds voices in spectra, and describes each."""

from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

from vocalmark.segmenter.grid import UNKNOWN
from vocalmark.segmenter.shipped.spectra import ABOVE_RUMBLE, BANDS

WIDTH, PRINT = 192, 64
LEVEL_FRAMES = 151  # over which the level is evened out, so that distance and gain do not matter
FLOOR = 2e-5  # of that level


class Heard(NamedTuple):
    states: torch.Tensor  # logits [batch, frame, (a voice, child and adult at once, a cry, the child's)]
    # The others are by step of two frames, and are averaged over a stretch of one speaker.
    weight: torch.Tensor  # [batch, step]: how much of a voice the step shows
    traits: torch.Tensor  # [batch, step, (log-odds of a child, smallness of the body, *voice print)]


class Residual(nn.Sequential):
    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return values + super().forward(values)


def _plane(
    inputs: int, outputs: int, stride: tuple[int, int] = (1, 1), bands: int = 3
) -> tuple[nn.Module, ...]:
    """A convolution over time and bands."""
    convolution = nn.Conv2d(inputs, outputs, (3, bands), stride, (1, bands // 2), bias=False)
    return convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)


def _line(inputs: int, outputs: int, size: int = 3, dilation: int = 1) -> tuple[nn.Module, ...]:
    """A convolution over time."""
    convolution = nn.Conv1d(inputs, outputs, size, 1, dilation * (size // 2), dilation, bias=False)
    return convolution, nn.BatchNorm1d(outputs), nn.ReLU(inplace=True)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.planes = nn.Sequential(
            *_plane(1, 24, (2, 1), bands=7),
            *_plane(24, 32, (1, 2)),
            Residual(*_plane(32, 32)),
            *_plane(32, 48, (1, 2)),
            Residual(*_plane(48, 48)),
            *_plane(48, 64, (1, 2)),
        )
        self.near = nn.Sequential(
            *_line(64 * BANDS // 8, WIDTH, 1),
            Residual(*_line(WIDTH, WIDTH)),
            Residual(*_line(WIDTH, WIDTH, dilation=2)),
        )
        self.traits = nn.Conv1d(WIDTH, 3 + PRINT, 1)
        self.states = nn.Sequential(
            *_line(WIDTH, 96),
            *(Residual(*_line(96, 96, dilation=dilation)) for dilation in (2, 4, 8)),
            nn.Conv1d(96, 2 * 4, 1),
        )

    def forward(self, spectra: torch.Tensor) -> Heard:
        """Of log powers [batch, frame, band]."""
        powers = spectra.exp()
        level = functional.avg_pool1d(
            powers[:, None, :, ABOVE_RUMBLE].mean(dim=3), LEVEL_FRAMES, 1, LEVEL_FRAMES // 2, False, False
        )
        evened = (powers / level.mT + FLOOR).log_().div_(3).add_(1)
        planes = self.planes(evened[:, None].contiguous(memory_format=torch.channels_last))
        near = self.near(planes.permute(0, 2, 3, 1).flatten(2).mT)
        traits, states = self.traits(near).mT, self.states(near).mT.reshape(len(spectra), -1, 4)
        return Heard(states[:, : spectra.shape[1]], traits[..., 0].sigmoid(), traits[..., 1:])


def states_loss(states: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Against labels [batch, frame, (child, adult, nonverbal)], some of which may be UNKNOWN."""
    child, adult, nonverbal = (labels == 1).unbind(dim=2)
    known, voice = labels[..., 0] != UNKNOWN, child | adult
    truth = torch.stack([voice, child & adult, nonverbal, child], dim=2).float()
    judged = torch.stack([known, voice, voice & (labels[..., 2] != UNKNOWN), child ^ adult], dim=2)
    losses = functional.binary_cross_entropy_with_logits(states, truth, reduction="none") * judged
    return losses.sum(dim=(0, 1)) @ states.new_tensor([1.0, 0.7, 0.4, 0.3]) / known.sum().clamp(min=1)
