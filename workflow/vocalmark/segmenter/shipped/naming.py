"""Whether each piece is a voice, and a child's, judged beside the recording's other pieces.

A second of a mother's voice often passes for a child's. So each piece listens to those whose voice is like
its own, to those whose voice is unlike it, and to its neighbours in time. Nothing counts the voices, or
asks that one be a child's.
"""

import math

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from vocalmark.models.training import tensor
from vocalmark.segmenter.grid import FRAME_RATE
from vocalmark.segmenter.shipped.pieces import SIGNS, Pieces
from vocalmark.segmenter.shipped.spectra import BANDS

WIDTH, ROUNDS, COLOURS = 16, 3, 40
# For each way of listening, as training starts: the weights of a like voice, of one that differs from the
# recording's usual voice in the same way, and of being adjacent.
WAYS = [[10.0, 0.0, 0.0], [2.0, 4.0, 0.0], [0.0, 0.0, 0.0], [0.0, -4.0, 0.0], [2.0, 1.0, 5.0]]
ADJACENT = 0.3  # s of pause over which that weight falls off
TOGETHER = 1200  # pieces that are compared, at most
MOST_SUPPORT = 3.0  # log of the like pieces that still count as more; training visits have no more


class Naming(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.ways = nn.Parameter(torch.tensor([WAYS] * ROUNDS) / 5)
        self.colouring = nn.Buffer(torch.zeros(BANDS, COLOURS))  # to the colours in which two voices differ
        self.enter, self.leave = _layers(SIGNS + 2, WIDTH), nn.Linear(WIDTH, 2)
        self.rounds = nn.ModuleList(
            _layers(2 * WIDTH + len(WAYS) * (WIDTH + 2), WIDTH) for _ in range(ROUNDS)
        )

    def forward(
        self,
        spans: torch.Tensor,
        signs: torch.Tensor,
        prints: torch.Tensor,
        colours: torch.Tensor,
        ages: torch.Tensor,
    ) -> torch.Tensor:
        """Log-odds [batch, piece, (child, voice)]. An empty span is padding, and a NaN age is unknown."""
        first, stop = (spans / FRAME_RATE).unbind(dim=2)
        pause = torch.maximum(first[:, None] - stop[..., None], first[..., None] - stop[:, None]).clamp(min=0)
        alike, adjacent = prints @ prints.mT, (-pause / ADJACENT).exp()
        weight = torch.where(stop > first, signs[..., 2] - math.log(FRAME_RATE / 2), -99.0)
        share = weight.softmax(dim=1)[:, None]
        apart = [
            functional.normalize(own - share @ own, dim=2, eps=0.1)
            for own in (prints, colours @ self.colouring)
        ]
        along = (
            (apart[0] @ apart[0].mT + apart[1] @ apart[1].mT)
            / 2
            * (1 - torch.eye(spans.shape[1], device=spans.device))
        )
        age = torch.stack([ages.isfinite(), (ages.clamp(9, 132) / 60).log().nan_to_num()], dim=1)
        scaled = signs * signs.new_tensor([0.3, 1.0, 0.5, 3.0, 1.0, 1.0, 0.1])
        hidden = self.enter(torch.cat([scaled, age[:, None].expand(-1, spans.shape[1], -1)], dim=2))
        for ways, layers in zip(5 * self.ways, self.rounds, strict=True):
            # The second is how the voices differ in the direction in which this one stands out.
            heard = [hidden, 5 * (along * share) @ (hidden - share @ hidden)]
            for of_alike, of_along, of_adjacent in ways:
                scores = (
                    of_alike * (alike - 1)
                    + of_along * (along - 0.5)
                    + of_adjacent * adjacent
                    + weight[:, None]
                )
                shares = scores.softmax(dim=2)
                support = scores.logsumexp(dim=2).clamp(-4, MOST_SUPPORT) / 2
                heard += [shares @ hidden, support[..., None], (shares * alike).sum(dim=2, keepdim=True)]
            hidden = hidden + layers(torch.cat(heard, dim=2))
        return self.leave(hidden) + torch.stack([signs[..., 0] / 2, 8 * signs[..., 3] - 4], dim=2)

    @torch.inference_mode()
    def odds(self, pieces: Pieces, age_months: float | None) -> np.ndarray:
        """The log-odds [piece, (that it is a child's, that it is a voice)]."""
        age, count = tensor(np.array([np.nan if age_months is None else age_months])), len(pieces.spans)
        parts = np.array_split(np.arange(count), math.ceil(count / TOGETHER)) if count else []
        found = [
            self(*(tensor(own[None]) for own in pieces.take(part)), age)[0].cpu().numpy() for part in parts
        ]
        return np.concatenate([np.empty((0, 2)), *found])


def _layers(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 2 * outputs), nn.GELU(), nn.Linear(2 * outputs, outputs))
