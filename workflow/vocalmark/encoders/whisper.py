"""Whisper's encoder, only as deep as asked and on inputs of their own length."""

import torch
from torch import nn

from vocalmark.audio.wav import RATE
from vocalmark.encoders.loading import load_frozen

WINDOW = 400  # samples of one spectrum
HOP = 160  # samples between spectra; two spectra make one frame of the encoder
DYNAMIC_RANGE = 8.0  # powers of ten of power


class Whisper(nn.Module):
    """The convolutions and the first `depth` blocks (default: all), frozen, on the CPU until moved."""

    def __init__(self, pinned: str, depth: int | None = None) -> None:
        from transformers.audio_utils import mel_filter_bank
        from transformers.models.whisper.modeling_whisper import WhisperEncoder

        super().__init__()
        self.encoder = load_frozen(
            WhisperEncoder, pinned, "encoder_layers", depth, key_mapping={r"^(model\.)?encoder\.": ""}
        )
        config = self.encoder.config
        self.width: int = config.d_model
        self.max_frames: int = config.max_source_positions
        bank = mel_filter_bank(WINDOW // 2 + 1, config.num_mel_bins, 0, RATE / 2, RATE, "slaney", "slaney")
        self.bank = nn.Buffer(torch.tensor(bank.T, dtype=torch.float32))
        self.window = nn.Buffer(torch.hann_window(WINDOW))

    def log_mel(self, samples: torch.Tensor, top: float | None = None) -> torch.Tensor:
        """Whisper's input [batch, band, spectrum] for samples [batch, time] of more than 200 samples.

        Each row is floored at DYNAMIC_RANGE below `top`, which by default is its own strongest bin.
        """
        spectra = torch.stft(samples, WINDOW, HOP, window=self.window, return_complex=True)[..., :-1]
        bands = (self.bank @ (spectra.real.square() + spectra.imag.square())).clamp(min=1e-10).log10()
        strongest = bands.amax(dim=(1, 2), keepdim=True) if top is None else top
        return (bands.clamp(min=strongest - DYNAMIC_RANGE) + 4) / 4

    def positions(self, frames: int) -> torch.Tensor:
        """What the encoder adds to each frame to tell its place."""
        return self.encoder.embed_positions.weight[:frames]

    def forward(self, log_mel: torch.Tensor, frames: torch.Tensor | None = None) -> list[torch.Tensor]:
        """The states [batch, frame, width] before the first block and after each, with no final norm.

        An input has at most `max_frames` frames. In a batch that is padded with zeros, `frames` counts
        each row's own, from an even number of spectra; padding then changes none of them.
        """
        encoder, mask = self.encoder, None
        hidden = nn.functional.gelu(encoder.conv1(log_mel))
        hidden = nn.functional.gelu(encoder.conv2(hidden)).transpose(1, 2)
        if frames is not None:
            padding = torch.arange(hidden.shape[1], device=hidden.device) >= frames[:, None]
            mask = hidden.new_zeros(padding.shape).masked_fill(padding, -torch.inf)[:, None, None]
        states = [(hidden + self.positions(hidden.shape[1])).contiguous()]
        for block in encoder.layers:
            states.append(block(states[-1], mask))
        return states
