"""Running the networks over a recording, a block at a time."""

from collections.abc import Callable, Sequence

import numpy as np
import torch

from vocalmark.features.encoders.hardware import on_own_threads
from vocalmark.models.training import tensor
from vocalmark.segmenter.grid import FRAME_RATE, blocks
from vocalmark.segmenter.shipped.network import PRINT, Network
from vocalmark.segmenter.shipped.pieces import Pieces

READ, CONTEXT = 30 * FRAME_RATE, 2 * FRAME_RATE  # frames that are judged together, and seen on each side
Spectra = Callable[[int, int], np.ndarray]  # from one frame up to another


def hear(networks: Sequence[Network], spectra: Spectra, count: int) -> tuple[np.ndarray, Pieces]:
    """The chances [frame, 4] of the network's states, and the pieces of voice."""

    def block(span: tuple[int, int]) -> tuple[np.ndarray, Pieces]:
        before = min(span[0], CONTEXT)
        seen = spectra(span[0] - before, min(span[1] + CONTEXT, count))
        states, weights, traits = _read(networks, seen, before, before + span[1] - span[0])
        pieces = Pieces.cut(states, weights, traits)
        return states, pieces._replace(spans=pieces.spans + span[0])

    if not count:
        states = np.empty((0, 4), np.float32)
        return states, Pieces.cut(
            states, np.empty((len(networks), 0)), np.empty((len(networks), 0, 2 + PRINT))
        )
    states, pieces = zip(*on_own_threads(block, blocks(count)), strict=True)
    return np.concatenate(states), Pieces.join(pieces)


def hear_all(networks: Sequence[Network], spectra: np.ndarray) -> tuple[np.ndarray, Pieces]:
    return hear(networks, lambda first, stop: spectra[first:stop], len(spectra))


@torch.inference_mode()
def _read(networks: Sequence[Network], spectra: np.ndarray, first: int, stop: int) -> list[np.ndarray]:
    parts = []
    for start in range(first, stop, READ):
        before = min(start, CONTEXT)
        own = slice(before, before + min(READ, stop - start))
        seen = tensor(spectra[None, start - before : start + READ + CONTEXT])
        states, *by_step = map(torch.cat, zip(*(network(seen) for network in networks), strict=True))
        weights, traits = (values.repeat_interleave(2, dim=1)[:, own] for values in by_step)
        parts.append((states[:, own].mean(dim=0, keepdim=True).sigmoid(), weights, traits))
    joined = [torch.cat(own, dim=1).cpu().numpy() for own in zip(*parts, strict=True)]
    return [joined[0][0], *joined[1:]]
