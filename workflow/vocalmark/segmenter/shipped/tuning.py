"""Tuning the shipped networks on a lab's annotations and answers."""

import copy
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from vocalmark.models.base import Training
from vocalmark.models.spec import Settings
from vocalmark.models.training import Trainer, tensor
from vocalmark.segmenter.grid import ADULT, CHILD, FRAME_RATE, UNKNOWN
from vocalmark.segmenter.shipped.network import Network, states_loss

STRETCH, BATCH, BATCHES = 3 * FRAME_RATE, 12, 20  # frames of an example; examples; batches of an epoch
COLOURING = 0.5  # natural log of power, between an example's bands
KEEPING = 3.0  # weight of keeping the voice prints, which the naming has learned to compare


def tune(
    networks: Sequence[Network], data: Training, settings: Settings, validate: Callable[[], float]
) -> None:
    """In place. The weights of the epoch with the least error are kept, and the first changes nothing."""
    together, before = nn.ModuleList(networks), copy.deepcopy(networks)
    known = [np.flatnonzero(labels[:, CHILD] != UNKNOWN) for labels in data.train.y]
    shares = np.sqrt([len(frames) for frames in known])  # so that a few answers count beside an hour's labels

    def example(row: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        spectra, labels = data.train.inputs["spectra"][row], data.train.y[row]
        first = np.clip(rng.choice(known[row]) - STRETCH // 2, 0, max(len(labels) - STRETCH, 0))
        frames = (first + np.arange(STRETCH)) % len(labels)  # a short clip is repeated
        colour = np.interp(np.linspace(0, 7, spectra.shape[1]), np.arange(8), rng.normal(0, COLOURING, 8))
        return spectra[frames] + colour, labels[frames]

    def batches(rng: np.random.Generator) -> Iterator[list[torch.Tensor]]:
        together.eval()  # a lab's few places must not reset the batch norms
        for rows in rng.choice(len(known), (BATCHES * bool(trainer.errors), BATCH), p=shares / shares.sum()):
            yield [tensor(np.stack(own)) for own in zip(*(example(row, rng) for row in rows), strict=True)]

    trainer = Trainer(
        together,
        torch.optim.Adam(together.parameters(), settings["learning_rate"]),
        batches,
        lambda batch, epoch: torch.stack(
            [_loss(*pair, *batch) for pair in zip(networks, before, strict=True)]
        ).sum(),
        settings["epochs"] + 1,
        data.seed,
        validate,
        patience=3,
        clip_norm=1.0,
        mixed_precision=False,  # powers span more than 16 bits can
        checkpoint=data.scratch / "shipped.pt" if data.scratch else None,
    )
    trainer.run()


def error(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """The frames that are wrong about a speaker, of those that a person labelled."""
    pairs = product(zip(probabilities, labels, strict=True), (CHILD, ADULT))
    return sum(int((truth[:, who] == (found[:, who] <= 0.5)).sum()) for (found, truth), who in pairs)


def _loss(network: Network, before: Network, spectra: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    heard = network(spectra)
    with torch.no_grad():
        old = before(spectra)
    alone = (labels[:, ::2, [CHILD, ADULT]] == 1) & (labels[:, ::2, [ADULT, CHILD]] == 0)
    weights = alone * heard.weight[..., None]
    odds = (weights * heard.traits[..., :1]).sum(dim=1) / (weights.sum(dim=1) + 1e-6)
    wrong = functional.softplus(odds * odds.new_tensor([-1.0, 1.0])) * alone.sum(dim=1)
    moved = (heard.traits - old.traits)[..., 2:].square().mean() / old.traits[..., 2:].square().mean()
    return 2 * states_loss(heard.states, labels) + wrong.sum() / alone.sum().clamp(min=1) + KEEPING * moved
