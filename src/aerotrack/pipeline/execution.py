"""Running independent jobs in local processes, or on a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import dataclass
from functools import partial
from typing import Any

from aerotrack.core.errors import InputError

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
_MOST_PROCESSES = 1024
# A worker looks this often whether its parent is still there.
_WATCH_SECONDS = 0.5
# Where the system does not show that, as on Windows, a worker ends after this long without a job.
_IDLE_SECONDS = 20
_CONNECTING_SECONDS = 10

Executor = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[tuple[Any, Any]]]
"""Takes a function and its jobs. Yields each job with its result, or with a `Crash`, as it finishes."""


@dataclass(frozen=True)
class Crash:
    """The process that ran a job died."""

    def __str__(self) -> str:
        return "its process crashed or was killed"


def executor_for(processes: int | None, scheduler: str | None) -> Executor:
    """By the options --jobs and --scheduler. Without either, a process for each core."""
    if scheduler is not None:
        if processes is not None:
            raise InputError("With --scheduler, the cluster's workers set the number of jobs. Leave out --jobs.")
        return partial(_on_cluster, scheduler)
    if processes is not None and not 1 <= processes <= _MOST_PROCESSES:
        raise InputError(f"The number of jobs must be from 1 to {_MOST_PROCESSES}, not {processes}.")
    return partial(_locally, processes)


def _locally(processes: int | None, function: Callable[[Any], Any], jobs: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    """A pool for each process, because a crash breaks its whole pool."""
    import loky

    def new_pool() -> Any:
        return loky.ProcessPoolExecutor(
            1, env=_ONE_THREAD, timeout=_IDLE_SECONDS, initializer=_start_worker, initargs=(os.getpid(),)
        )

    waiting = list(reversed(jobs))
    running: dict[Any, tuple[Any, Any]] = {}
    idle = [new_pool() for _ in range(min(processes or loky.cpu_count(), len(jobs)))]
    try:
        while waiting or running:
            while waiting and idle:
                job = waiting.pop()
                pool = idle.pop()
                running[pool.submit(function, job)] = job, pool
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, pool = running.pop(future)
                crashed = isinstance(future.exception(), loky.BrokenProcessPool)
                idle.append(new_pool() if crashed else pool)
                yield job, Crash() if crashed else future.result()
    finally:
        for pool in idle + [pool for _, pool in running.values()]:
            pool.shutdown(kill_workers=True)


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _on_cluster(address: str, function: Callable[[Any], Any], jobs: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    """Dask gives a dead worker's jobs to another, and gives up on a job that keeps killing workers."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError('--scheduler needs Dask. In aerotrack\'s folder, run: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        futures = {client.submit(function, job, pure=False, priority=-rank): job for rank, job in enumerate(jobs)}
        for future in as_completed(futures, loop=client.loop):
            if future.cancelled():
                raise InputError(f"The Dask scheduler at {address} went away. Run the command again to resume.")
            yield futures[future], Crash() if isinstance(future.exception(), KilledWorker) else future.result()
