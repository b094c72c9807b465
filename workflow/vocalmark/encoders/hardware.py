"""What this machine computes on. Ask only inside a job: a process that has met a GPU cannot fork."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch
from threadpoolctl import threadpool_limits

MOST_AT_ONCE = 4  # each takes memory, and their Python parts wait for each other
Item = TypeVar("Item")
Result = TypeVar("Result")


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fastest_type() -> torch.dtype:
    """16-bit products are two to four times as fast where the hardware has them, and crawl elsewhere."""
    if device().type == "cuda":
        return torch.float16
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def on_all_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Shares torch's threads out among the items, which keeps them busier than sharing each operation."""
    threads = torch.get_num_threads()
    together = max(min(threads, len(items), MOST_AT_ONCE), 1) if device().type == "cpu" else 1
    pool = ThreadPoolExecutor(together, initializer=torch.set_num_threads, initargs=(threads // together,))
    try:
        with threadpool_limits(1, "blas"):  # NumPy's threads would spin on the same cores
            return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
