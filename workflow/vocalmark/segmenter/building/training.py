"""Training one network on short scenes, each of them new."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from vocalmark.features.encoders.hardware import device
from vocalmark.intervals import as_spans
from vocalmark.models.training import Trainer, tensor
from vocalmark.segmenter.building.muon import Muon
from vocalmark.segmenter.building.people import Person, between
from vocalmark.segmenter.building.places import Place
from vocalmark.segmenter.building.pool import Pool
from vocalmark.segmenter.building.scenes import Scene, Stage, Talk
from vocalmark.segmenter.grid import FRAME_RATE, label_frames
from vocalmark.segmenter.shipped.network import Network, states_loss
from vocalmark.segmenter.shipped.spectra import spectra

FRAMES = 150  # of a scene
FAMILIES = 6  # of a batch. Each has two scenes, so that a voice is heard again
EMPTY, PLACES = 3, 4  # a batch's further scenes, with no voice; its places
TALK = Talk([1, 1], lengths=(0.45, 2.0), pause=0.35, overlaps=0.15)
BATCHES = 25  # of an epoch
EASY, PLAIN = 110, 0.25  # epochs before the harder places come; share of families that are plain after that
LEAST_STEPS = 5  # of a turn's own, for its voice to be judged
LEARNING_RATE, DECAY = 0.003, 0.05
SHARPNESS = 10.0  # log-odds of being the same person, for each unit of cosine
SMALLNESS_SCALE = 6.0


class Batch(NamedTuple):
    spectra: torch.Tensor  # [scene, frame, band]
    labels: torch.Tensor  # [scene, frame, (child, adult, nonverbal)]
    turns: torch.Tensor  # [turn, each scene's steps]: where its person alone is heard
    truth: torch.Tensor  # [turn, (child, smallness, number of the person)]


def train(pool: Pool, steps: int, seed: int, checkpoint: Path | None = None) -> Network:
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)  # which a processor is slow to compute with
    stage, network = Stage(pool, seed), Network().to(device())
    epochs = math.ceil(steps / BATCHES)
    trainer: Trainer = Trainer(
        network,
        Muon(network, [each for each in network.parameters() if each.ndim > 1][1:-1], LEARNING_RATE, DECAY),
        lambda rng: (
            _batch(list(_scenes(stage, rng, len(trainer.errors) >= EASY))) for _ in range(min(steps, BATCHES))
        ),
        lambda batch, epoch: _loss(network, batch),
        epochs,
        seed,
        rate=lambda epoch: min((epoch + 1) / 5, 1, 2 * (epochs - epoch) / epochs),
        clip_norm=3.0,
        mixed_precision=False,  # powers span more than 16 bits can
        checkpoint=checkpoint,
    )
    trainer.run()
    return network


def _scenes(stage: Stage, rng: np.random.Generator, hard: bool) -> Iterator[Scene]:
    seconds = FRAMES / FRAME_RATE

    def place() -> Place:
        return stage.places.harder(stage.places.draw(rng), rng) if hard else stage.places.draw(rng)

    # Families share places, or the sound of a place would tell them apart.
    places = [place() for _ in range(PLACES)]
    for _ in range(FAMILIES):
        ages = [[True, False], [False, False], [True, True]][rng.choice(3, p=[0.76, 0.17, 0.07])]
        people = [stage.people.draw(child, rng) for child in ages]
        if hard and rng.random() < PLAIN:
            people = [stage.people.plain("child" if child else "adult", rng) for child in ages]
            people = [replace(each, scale=between(rng, 0.97, 1.03), lively=0.1) for each in people]
        yield from (stage.play(people, TALK, places[n], seconds, rng) for n in rng.integers(PLACES, size=2))
    yield from (stage.play([], TALK, place(), seconds, rng) for _ in range(EMPTY))


def _batch(scenes: list[Scene]) -> Batch:
    times = (np.arange(FRAMES // 2) + 0.5) * 2 / FRAME_RATE
    numbers: dict[Person, int] = {}
    turns, truth = [], []
    for row, scene in enumerate(scenes):
        during = np.array([(times >= turn.start) & (times < turn.end) for turn in scene.turns])
        for (_, _, person), alone in zip(scene.turns, during * (during.sum(axis=0) == 1), strict=True):
            if alone.sum() >= LEAST_STEPS:
                turns.append(np.outer(np.arange(len(scenes)) == row, alone).ravel())
                truth.append([person.child, person.smallness, numbers.setdefault(person, len(numbers))])
    labels = [label_frames(scene.segments, as_spans([0, math.inf]), FRAMES) for scene in scenes]
    return Batch(
        *(tensor(np.array(own)) for own in ([spectra(s.samples) for s in scenes], labels, turns, truth))
    )


def _loss(network: Network, batch: Batch) -> torch.Tensor:
    heard = network(batch.spectra)
    weights = batch.turns * heard.weight.flatten() + 1e-9
    traits = weights @ heard.traits.flatten(0, 1) / weights.sum(dim=1, keepdim=True)
    child, smallness, person = batch.truth.T
    prints, own = functional.normalize(traits[:, 2:], dim=1), torch.eye(len(person), device=person.device)
    alike = (SHARPNESS * prints @ prints.T - 99 * own).log_softmax(dim=1)
    same = (person[:, None] == person) * (1 - own)
    return (
        2 * states_loss(heard.states, batch.labels)
        + 0.8 * functional.binary_cross_entropy_with_logits(traits[:, 0], child)
        + functional.smooth_l1_loss(traits[:, 1], SMALLNESS_SCALE * (smallness - 0.1), beta=0.5)
        - 0.7 * ((alike * same).sum(dim=1) / same.sum(dim=1).clamp(min=1)).mean()
    )
