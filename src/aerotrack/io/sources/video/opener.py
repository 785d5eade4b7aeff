"""Opening a video file for each pass over it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from aerotrack.core.errors import InputError
from aerotrack.io.sources.decoding import TOLERATE_ANY_TAGS, main_stream


class VideoOpener:
    """Gives each pass a container of its own, so that several can read one file at once.

    Opening costs as much as decoding several frames. So a pass that sought, and was dropped before the end, leaves its
    container open for the next pass that seeks.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._spare: list[InputContainer] = []

    @contextmanager
    def open(self, seeking: bool = False) -> Iterator[tuple[InputContainer, VideoStream]]:
        """Lend a container and its main stream. It is at the start, unless the caller says that it will seek."""
        container = self._spare_or_new() if seeking else self._new()
        with ExitStack() as closing:
            closing.enter_context(container)
            try:
                yield container, main_stream(container, self.path)
            except GeneratorExit:  # The caller is a generator, and it was dropped.
                if seeking and not self._spare:
                    closing.pop_all()
                    self._spare.append(container)
                raise

    def _spare_or_new(self) -> InputContainer:
        try:
            return self._spare.pop()  # In one step, because two threads may want it.
        except IndexError:
            return self._new()

    def _new(self) -> InputContainer:
        try:
            # The prefix keeps FFmpeg from reading a protocol into a name with a colon.
            return av.open(f"file:{self.path}", **TOLERATE_ANY_TAGS)
        except av.FFmpegError as error:
            raise InputError(f"Cannot read {self.path} as a video: {error.strerror}.") from error
