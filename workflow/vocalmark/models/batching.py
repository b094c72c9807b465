"""Batches of sequences: of like length, read from the cache one at a time, and ready in advance."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np
import torch

from vocalmark.encoders.packing import Packing
from vocalmark.models.training import device, shuffled_batches, tensor

T = TypeVar("T")
SORTED_TOGETHER = 8  # batches; sorting a whole epoch would give the same batches every time


class Frames(NamedTuple):
    """Sequences back to back, on the device."""

    values: torch.Tensor  # [frame, ...]
    packing: Packing


def frames_of(sequences: Sequence[np.ndarray]) -> Frames:
    values = np.concatenate(sequences)
    moved = tensor(values, torch.float16 if values.dtype == np.float16 else torch.float32)
    return Frames(moved.float(), Packing([len(sequence) for sequence in sequences], device()))


def batches_by_length(lengths: np.ndarray, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Row numbers in shuffled batches of nearly equal size."""
    random, batches = shuffled_batches(len(lengths), size, rng), []
    for start in range(0, len(random), SORTED_TOGETHER):
        group = random[start : start + SORTED_TOGETHER]
        rows = np.concatenate(group)
        batches += np.array_split(rows[np.argsort(lengths[rows], kind="stable")], len(group))
    return [batches[number] for number in rng.permutation(len(batches))]


def prefetched(items: Iterator[T]) -> Iterator[T]:
    """The same items, each made in a thread while the one before is in use."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item
