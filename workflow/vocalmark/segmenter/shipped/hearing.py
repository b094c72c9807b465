"""Running the networks over a recording, a block at a time."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy.special import expit

from vocalmark.features.encoders.hardware import on_own_threads
from vocalmark.models.training import tensor
from vocalmark.segmenter.grid import FRAME_RATE, blocks
from vocalmark.segmenter.shipped.loudness import voiced
from vocalmark.segmenter.shipped.network import PRINT, Network
from vocalmark.segmenter.shipped.pieces import VOICE, Pieces
from vocalmark.segmenter.shipped.spectra import BANDS

READ, CONTEXT = 30 * FRAME_RATE, 2 * FRAME_RATE  # frames that are judged together, and seen on each side
Spectra = Callable[[int, int], np.ndarray]  # from one frame up to another


def hear(networks: Sequence[Network], spectra: Spectra, count: int) -> tuple[np.ndarray, Pieces]:
    """The chances [frame, 4] of the network's states, and the pieces of voice."""

    def block(span: tuple[int, int]) -> tuple[np.ndarray, Pieces]:
        before = min(span[0], CONTEXT)
        seen = spectra(span[0] - before, min(span[1] + CONTEXT, count))
        own = slice(before, before + span[1] - span[0])
        odds, traits = _read(networks, seen, own.start, own.stop)
        states, pieces = cut(odds, traits, seen[own])
        return states, pieces._replace(spans=pieces.spans + span[0])

    if not count:
        return cut(np.empty((0, 4)), np.empty((0, len(networks), 3 + PRINT)), np.empty((0, BANDS)))
    states, pieces = zip(*on_own_threads(block, blocks(count)), strict=True)
    return np.concatenate(states), Pieces.join(pieces)


def hear_all(networks: Sequence[Network], spectra: np.ndarray) -> tuple[np.ndarray, Pieces]:
    return hear(networks, lambda first, stop: spectra[first:stop], len(spectra))


def cut(odds: np.ndarray, traits: np.ndarray, spectra: np.ndarray) -> tuple[np.ndarray, Pieces]:
    states = expit(odds)
    states[:, VOICE], level = voiced(odds[:, VOICE], spectra)
    return states, Pieces.cut(states, level, spectra, traits)


@torch.inference_mode()
def _read(networks: Sequence[Network], spectra: np.ndarray, first: int, stop: int) -> list[np.ndarray]:
    """The states' mean log-odds [frame, 4], and [frame, network, (weight, *traits)]."""
    parts = []
    for start in range(first, stop, READ):
        before = min(start, CONTEXT)
        own = slice(before, before + min(READ, stop - start))
        seen = tensor(spectra[None, start - before : start + READ + CONTEXT])
        states, weights, traits = map(torch.cat, zip(*(network(seen) for network in networks), strict=True))
        traits = torch.cat([weights[..., None], traits], dim=2).repeat_interleave(2, dim=1)
        parts.append((states[:, own].mean(dim=0), traits[:, own].transpose(0, 1)))
    return [torch.cat(own).cpu().numpy() for own in zip(*parts, strict=True)]
