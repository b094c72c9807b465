"""Training the naming on visits by speakers whom the network that heard them was not trained on."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.linalg import eigh
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from vocalmark.features.encoders.hardware import device
from vocalmark.models.training import Trainer, shuffled_batches, tensor
from vocalmark.segmenter.grid import ADULT, CHILD
from vocalmark.segmenter.shipped.naming import COLOURS, Naming
from vocalmark.segmenter.shipped.pieces import Pieces
from vocalmark.segmenter.shipped.spectra import BANDS

EPOCHS, BATCH, LEARNING_RATE = 30, 16, 0.005
AGE_KNOWN, AGE_ERROR = 0.5, 0.35  # share of visits; log spread of the age that a body's size suggests
CHILD_WEIGHT = (
    2.5  # children have a fifth of these visits' speech, and their measures are what labs are after
)
RIDGE = 0.1
DRIFT, BLUR = 0.5, 0.7  # a new place's shift of the log-odds; the most noise that is added to voice prints


class Lesson(NamedTuple):
    pieces: Pieces
    labels: np.ndarray  # [frame, (child, adult, nonverbal)]
    age_months: float


def train_naming(lessons: Sequence[Lesson], seed: int) -> Naming:
    torch.manual_seed(seed)
    naming, usable = Naming().to(device()), [lesson for lesson in lessons if len(lesson.pieces.spans)]
    heard = [_frames(lesson) for lesson in usable]
    naming.colouring.copy_(torch.tensor(_colouring([lesson.pieces.colours for lesson in usable], heard)))

    def batches(rng: np.random.Generator) -> Iterator[list[torch.Tensor]]:
        for rows in shuffled_batches(len(usable), BATCH, rng):
            varied = zip(*(_varied(usable[row].pieces, heard[row], rng) for row in rows), strict=True)
            ages = np.array([usable[row].age_months for row in rows]) * rng.lognormal(0, AGE_ERROR, len(rows))
            ages[rng.random(len(rows)) > AGE_KNOWN] = np.nan
            yield [*(pad_sequence([*map(tensor, own)], batch_first=True) for own in varied), tensor(ages)]

    def loss(batch: list[torch.Tensor], epoch: int) -> torch.Tensor:
        *pieces, frames, ages = batch
        odds = naming(*pieces, ages)
        wrong = (
            frames.new_tensor([CHILD_WEIGHT, 1, 1, 1])
            * frames
            * functional.softplus(torch.stack([-odds, odds], dim=3).flatten(2))
        )
        return (wrong.sum(dim=(1, 2)) / (frames[..., 2:].sum(dim=(1, 2)) + 100)).mean()

    def rate(epoch: int) -> float:
        return (1 + math.cos(math.pi * epoch / EPOCHS)) / 2

    optimizer = torch.optim.AdamW(naming.parameters(), LEARNING_RATE, weight_decay=0.02)
    Trainer(
        naming, optimizer, batches, loss, EPOCHS, seed, rate=rate, clip_norm=1.0, mixed_precision=False
    ).run()
    return naming


def _frames(lesson: Lesson) -> np.ndarray:
    """[piece, (of a child, of an adult, of a voice, of none)]"""
    child, adult = (lesson.labels[:, [CHILD, ADULT]] == 1).T
    return lesson.pieces.sums(np.column_stack([child, adult, child | adult, ~(child | adult)]))


def _colouring(colours: Sequence[np.ndarray], frames: Sequence[np.ndarray]) -> np.ndarray:
    """Linear discriminants: where two speakers' spectra differ in a visit, and one speaker's do not."""
    within, between = np.zeros((2, BANDS, BANDS))
    for own, counts in zip(colours, frames, strict=True):
        sides = [own[(counts[:, who] > 15) & (counts[:, 1 - who] == 0)] for who in (CHILD, ADULT)]
        if min(map(len, sides)) > 2:
            gap = sides[0].mean(axis=0) - sides[1].mean(axis=0)
            within, between = (
                within + np.cov(sides[0].T) + np.cov(sides[1].T),
                between + np.outer(gap, gap) / 2,
            )
    gains, axes = eigh(between, within + np.diag(RIDGE * np.diag(within) + 1e-6))
    return (axes * np.sqrt(len(colours) * gains.clip(0) / (1 + gains)))[:, -COLOURS:]


def _varied(pieces: Pieces, frames: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Perhaps an excerpt, as of a short file, and with voices less distinct, as real ones are."""
    count = len(frames) if rng.random() < 0.75 else math.ceil(len(frames) ** rng.random())
    kept = slice(first := rng.integers(len(frames) - count + 1), first + count)
    spans, signs, prints, colours = pieces.take(kept)
    prints = prints + rng.normal(0, rng.uniform(0, BLUR) / math.sqrt(prints.shape[1]), prints.shape)
    signs = signs + rng.normal(0, DRIFT) * np.array([1, 0.25, 0, 0, 0, 0, 0])
    return spans, signs, prints / np.linalg.norm(prints, axis=1, keepdims=True), colours, frames[kept]
