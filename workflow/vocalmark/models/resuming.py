"""Keeping the finished parts of a long fit, so that a killed job does not start again."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from vocalmark.files import atomic, remove

log = logging.getLogger(__name__)


def remembered(
    scratch: Path | None, work: Callable[..., dict[str, np.ndarray]], *args: Any
) -> dict[str, np.ndarray]:
    """The arrays that `work(*args)` returns, from an earlier attempt if it got that far.

    `scratch` is the folder for the work's own checkpoints, which are dropped once it is done.
    """
    if scratch is None:
        return work(*args)
    saved = scratch.with_name(f"{scratch.name}.npz")
    if saved.exists():
        log.info("resuming after %s", scratch.name)
        with np.load(saved) as arrays:
            return dict(arrays)
    result: dict[str, Any] = work(*args)
    with atomic(saved) as partial:
        np.savez(partial, **result)
    remove(scratch)
    return result
