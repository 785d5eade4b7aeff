"""Overlapping work with a second thread, a few items deep."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")

# Items in flight. Two keep both threads busy, and each may be a large frame.
_DEPTH = 2


def ahead(items: Iterable[Item]) -> Generator[Item]:
    """The same items and errors in the same order, made while the earlier ones are in use."""
    source = iter(items)
    pool = ThreadPoolExecutor(1)
    maker = pool.submit(threading.get_ident).result()
    try:
        coming = deque(pool.submit(next, source, None) for _ in range(_DEPTH))
        while (item := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, source, None))
            yield item
    finally:
        # The garbage collector may close this on any thread, and none can wait for itself.
        pool.shutdown(wait=threading.get_ident() != maker, cancel_futures=True)


class Behind:
    """Runs calls in order while the caller goes on. An error surfaces at a later `call`, or at `finish`."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1)
        self._pending: deque[Future[None]] = deque()

    def call(self, function: Callable[..., None], *arguments: Any) -> None:
        """Queue a call, and wait only if the queue is full."""
        self._pending.append(self._pool.submit(function, *arguments))
        if len(self._pending) >= _DEPTH:
            self._pending.popleft().result()

    def finish(self) -> None:
        """Wait for every call."""
        self._pool.shutdown()
        while self._pending:
            self._pending.popleft().result()
