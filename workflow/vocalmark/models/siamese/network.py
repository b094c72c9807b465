"""The branch that anchor, positive and negative share."""

import math

import numpy as np
import torch
from scipy import fft
from torch import nn
from torch.nn import functional

HEARD = 0.75  # the share of the mel bands that is used: up to 3.6 kHz, which even a telephone keeps
ENVELOPE = 0.1  # the share of the coefficients that describe the spectrum's outline
MASKED = 1 / 6  # the share of the bands that training hides, at most


class SqueezeExcite(nn.Module):
    """Weighs each channel by what the whole window holds."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow = max(channels // 4, 1)
        self.gate = nn.Sequential(
            nn.Linear(channels, narrow), nn.ReLU(), nn.Linear(narrow, channels), nn.Sigmoid()
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x * self.gate(x.mean((2, 3)))[:, :, None, None]


def _layer(
    inputs: int, outputs: int, size: tuple[int, int], stride: tuple[int, int], dilation: tuple[int, int]
) -> nn.Sequential:
    """Each pair is (frames, bands)."""
    padding = (dilation[0] * (size[0] // 2), dilation[1] * (size[1] // 2))
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _to_bands(spread: np.ndarray) -> torch.Tensor:
    """[coefficient, band]: from standardised MFCCs to a spectrum whose harmonics stand out."""
    spread = np.where(np.isfinite(spread), spread, 1.0)
    weights = np.minimum(spread / spread[int(ENVELOPE * len(spread))], 1)
    return torch.tensor(fft.idct(np.diag(weights), norm="ortho")[:, : math.ceil(HEARD * len(spread))]).float()


class Network(nn.Module):
    """From standardised MFCCs [example, frame, coefficient] to [example, dimension], on the unit sphere.

    Neighbouring coefficients have little in common, so the convolutions run over mel bands, where a pattern
    of harmonics means the same at every height. On the coefficients they learn the training voices by heart.
    """

    def __init__(self, spread: np.ndarray, channels: int, dimensions: int) -> None:
        super().__init__()
        self.to_bands = nn.Buffer(_to_bands(spread))
        self.convolutions = nn.Sequential(
            _layer(1, channels, (3, 7), stride=(2, 2), dilation=(1, 1)),
            nn.MaxPool2d((1, 2), ceil_mode=True),
            _layer(channels, channels, (3, 3), stride=(1, 1), dilation=(1, 2)),
            nn.MaxPool2d(2, ceil_mode=True),
            _layer(channels, 2 * channels, (3, 3), stride=(1, 1), dilation=(2, 2)),
            _layer(2 * channels, 2 * channels, (3, 3), stride=(1, 2), dilation=(4, 3)),
            SqueezeExcite(2 * channels),
        )
        self.project = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * channels, dimensions))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = x @ self.to_bands
        if self.training:
            bands = torch.arange(x.shape[2], device=x.device)
            low, width = x.shape[2] * torch.rand(2, len(x), 1, 1, device=x.device)
            x = x * ((bands < low) | (bands > low + MASKED * width))
        return functional.normalize(self.project(self.convolutions(x[:, None]).mean((2, 3))))
