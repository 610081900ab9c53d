"""Spread work over processes. Threads would wait for the interpreter's lock."""

import gc
import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def map_in_processes(function: Callable[[T], R], items: Sequence[T], processes: int) -> Iterator[R]:
    processes = min(processes, len(items))
    if processes <= 1:
        yield from map(function, items)
        return
    # Forked, because a spawned worker would run the entry script again.
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(processes, context, _end_with_parent) as pool:
        # A worker must not free our garbage: FFmpeg's would wait for threads that only we have.
        gc.freeze()
        results = pool.map(function, items, chunksize=min(8, 1 + len(items) // (8 * processes)))
        gc.unfreeze()
        yield from results


def _end_with_parent() -> None:
    """A worker that outlived `kill -9` would wait for work for ever, holding its job's lock."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
