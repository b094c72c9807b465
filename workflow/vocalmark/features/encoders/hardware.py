"""What this machine computes on. Ask only inside a job: a process that has met a GPU cannot fork."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch
from threadpoolctl import threadpool_limits

MOST_AT_ONCE = 6  # each takes memory, and their Python parts wait for each other
OWN = "own_thread"  # how the names of those threads begin
Item = TypeVar("Item")
Result = TypeVar("Result")


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fastest_type() -> torch.dtype:
    """16-bit products are two to four times as fast where the hardware has them, and crawl elsewhere."""
    if device().type == "cuda":
        return torch.float16
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def on_own_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Each item on a single thread, and as many at once as torch would have used.

    Threads that share small operations mostly wait for each other, and on a busy machine they crawl.
    Work that is already on such a thread stays there.
    """
    if threading.current_thread().name.startswith(OWN):
        return list(map(work, items))
    with one_thread() as threads:
        together = min(threads, MOST_AT_ONCE) if device().type == "cpu" else 1
        pool = ThreadPoolExecutor(together, OWN, initializer=torch.set_num_threads, initargs=(1,))
        try:
            return list(pool.map(work, items))
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def one_thread() -> Iterator[int]:
    """Holds torch and NumPy to one thread, as in a job. Yields the number that torch had."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1, "blas"):
            yield threads
    finally:
        torch.set_num_threads(threads)
