"""Work on a second thread."""

import threading

from aerotrack.core.threads import ahead


def test_reading_ahead_can_be_closed_by_its_own_thread():
    """As the garbage collector does, if it runs there."""
    taken = threading.Event()
    closed = threading.Event()

    def items():
        yield 1
        taken.wait()
        reader.close()
        closed.set()

    reader = ahead(items())
    assert next(reader) == 1
    taken.set()
    assert closed.wait(10)
