"""Stopping on a signal in such a way that outputs are closed."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

# Ctrl-C, `kill`, a dropped terminal, and Ctrl-Break. Each system has only some of them.
_STOPPING = "SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"
# A dropped link or `timeout` sends two signals at once. This many mean that a person insists, as when closing hangs.
_INSISTING = 4


@dataclass
class _Signals:
    received: int = 0
    deferring: bool = False


_signals = _Signals()


def stop_on_signals() -> None:
    """Have the first signal raise KeyboardInterrupt. One that is ignored, as under `nohup`, stays so."""
    for name in _STOPPING:
        if hasattr(signal, name) and signal.getsignal(signal.Signals[name]) != signal.SIG_IGN:
            signal.signal(signal.Signals[name], _interrupt)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Let this work end before a signal takes effect."""
    received_before = _signals.received
    _signals.deferring = True
    try:
        yield
    finally:
        _signals.deferring = False
    if _signals.received and not received_before:
        raise KeyboardInterrupt


def _interrupt(*_: object) -> None:
    _signals.received += 1
    is_first = _signals.received == 1
    if (is_first and not _signals.deferring) or _signals.received >= _INSISTING:
        raise KeyboardInterrupt
