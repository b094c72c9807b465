"""Saying how far long work has come, without flooding the log of short work."""

import logging
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

EVERY = 20.0  # s
Item = TypeVar("Item")
log = logging.getLogger(__name__)


def progress(items: Collection[Item], what: str) -> Iterator[Item]:
    told = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - told > EVERY:
            log.info("%d of %d %s done", done, len(items), what)
            told = time.monotonic()
