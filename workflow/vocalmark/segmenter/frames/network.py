"""The network that reads frames, and its training on random stretches of labelled time."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from vocalmark.models.training import Trainer, tensor
from vocalmark.segmenter.grid import ADULT, CHILD, FRAME_RATE, NONVERBAL, UNKNOWN

Labelled = tuple[np.ndarray, np.ndarray]  # features [frame, width] and labels [frame, 3]

STRETCH = 3 * FRAME_RATE  # frames of one training example
BATCH = 16  # stretches
MOST_BATCHES = 50  # of an epoch
DROPOUT = 0.15  # share of the features that a stretch loses
READ, CONTEXT = 20 * FRAME_RATE, 2 * FRAME_RATE  # frames that are judged together, and seen on each side
NONVERBAL_WEIGHT = 2.0  # cries are rare, and a missed one costs a study more than a missed word
UNKNOWN_KIND_WEIGHT = 0.5  # such a sound counts as speech, as most are; else all would pass for cries


class Network(nn.Module):
    """Gives five logits a frame: nobody, child, adult, both; and that the child's sound is nonverbal."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.mean, self.scale = nn.Buffer(torch.zeros(inputs)), nn.Buffer(torch.ones(inputs))
        self.project = nn.Sequential(nn.Linear(inputs, width), nn.LayerNorm(width), nn.GELU())
        self.lstm = nn.LSTM(width, width // 2, num_layers=2, bidirectional=True, batch_first=True)
        self.classify = nn.Linear(width // 2 * 2, 5)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        scale: torch.Tensor = self.scale
        if self.training:
            kept = torch.rand(len(frames), 1, len(scale), device=scale.device) > DROPOUT
            scale = scale * kept / (1 - DROPOUT)
        return self.classify(self.lstm(self.project((frames - self.mean).mul_(scale)))[0])

    @torch.no_grad()
    def doubt_overlaps(self, factor: float) -> None:
        """Multiply the odds that both speak."""
        self.classify.bias[3] += math.log(factor)

    @torch.inference_mode()
    def read(self, frames: np.ndarray) -> np.ndarray:
        """The probabilities [frame, 5] of a sequence of any length."""
        parts = []
        for first in range(0, len(frames), READ):
            before = min(first, CONTEXT)
            seen = tensor(frames[None, first - before : first + READ + CONTEXT], torch.float16)
            parts.append(self(seen)[0, before : before + READ])
        logits = torch.cat(parts)
        return torch.cat([logits[:, :4].softmax(dim=1), logits[:, 4:].sigmoid()], dim=1).cpu().numpy()


def train(
    network: Network,
    sequences: Sequence[Labelled],
    epochs: int,
    learning_rate: float,
    seed: int,
    checkpoint: Path | None = None,
) -> None:
    known = [np.flatnonzero(labels[:, CHILD] != UNKNOWN) for _, labels in sequences]
    sizes = np.array([len(frames) for frames in known])
    steps = min(math.ceil(sizes.sum() / (BATCH * STRETCH)), MOST_BATCHES)

    def stretch(row: int, rng: np.random.Generator) -> Labelled:
        features, labels = sequences[row]
        first = np.clip(rng.choice(known[row]) - STRETCH // 2, 0, max(len(labels) - STRETCH, 0))
        if len(labels) < STRETCH:  # a short clip is repeated
            index = np.arange(STRETCH) % len(labels)
            return features[index], labels[index]
        return features[first : first + STRETCH], labels[first : first + STRETCH]

    def batches(rng: np.random.Generator) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        for rows in rng.choice(len(sizes), (steps, BATCH), p=sizes / sizes.sum()):
            features, labels = zip(*(stretch(row, rng) for row in rows), strict=True)
            yield tensor(np.stack(features), torch.float16), tensor(np.stack(labels), torch.long)

    Trainer(
        network,
        torch.optim.AdamW(network.parameters(), learning_rate, weight_decay=0.1, fused=True),
        batches,
        lambda batch, epoch: _loss(network(batch[0]).flatten(0, 1), batch[1].flatten(0, 1)),
        epochs,
        seed,
        rate=lambda epoch: min((epoch + 1) / 3, (1 + math.cos(math.pi * epoch / epochs)) / 2),
        clip_norm=1.0,
        checkpoint=checkpoint,
    ).run()


def _loss(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    child, adult, nonverbal = labels[:, CHILD], labels[:, ADULT], labels[:, NONVERBAL]
    who = nn.functional.cross_entropy(logits[:, :4], (child + 2 * adult).clamp(min=0), reduction="none")
    kind = nn.functional.binary_cross_entropy_with_logits(
        logits[:, 4], (nonverbal == 1).to(logits.dtype), reduction="none"
    )
    weight = torch.where(nonverbal == 1, NONVERBAL_WEIGHT, 1.0)
    kind_weight = torch.where(nonverbal == UNKNOWN, UNKNOWN_KIND_WEIGHT, 1.0)
    return ((who * weight + kind * kind_weight) * (child != UNKNOWN)).mean()
