"""Video files, read through PyAV."""

from collections.abc import Iterator
from pathlib import Path

import av
import cv2
from av.container import InputContainer
from av.stream import Disposition
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from aerotrack.arrays import Image
from aerotrack.errors import InputError
from aerotrack.media.source import DEFAULT_FPS, Frame

_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}


class VideoFile:
    """Yields every frame of the main video stream, upright, with its stored time."""

    def __init__(self, path: Path, threads: int = 2) -> None:
        """Each thread holds frames, so their number does not follow the number of cores."""
        self._path, self._threads = path, threads
        self.files = [path]
        with self._open() as container:
            stream = self._main_stream(container)
            self.fps = float(stream.average_rate or stream.guessed_rate or DEFAULT_FPS)
            self.length = stream.frames or None

    def __iter__(self) -> Iterator[Frame]:
        converter = VideoReformatter()
        number, time, start = 0, -1 / self.fps, None
        with self._open() as container:
            stream = self._main_stream(container)
            stream.codec_context.thread_count = self._threads
            packets = 0
            try:
                for packet in container.demux(stream):
                    packets += packet.size > 0
                    for frame in packet.decode():
                        if frame.is_corrupt:
                            raise InputError(f"{self._path} is damaged at frame {number}.")
                        start = frame.time if start is None else start
                        time = time + 1 / self.fps if frame.time is None else frame.time - start
                        yield Frame(number, time, _upright_image(frame, converter, self._threads))
                        number += 1
            except av.FFmpegError as error:
                raise InputError(f"{self._path} is damaged or cut short at frame {number}.") from error
            if packets < (self.length or 0) and container.format.name != "avi":  # AVI counts dropped frames too.
                raise InputError(f"{self._path} is cut short: it holds {packets} of its {self.length} frames.")
        if number == 0:
            raise InputError(f"{self._path} holds no frames.")

    def _open(self) -> InputContainer:
        try:
            # The prefix keeps FFmpeg from reading a protocol into a name with a colon.
            return av.open(f"file:{self._path}", metadata_errors="replace")
        except av.FFmpegError as error:
            raise InputError(f"Cannot read {self._path} as a video: {error.strerror}.") from error

    def _main_stream(self, container: InputContainer) -> VideoStream:
        streams = [s for s in container.streams.video if Disposition.attached_pic not in s.disposition]
        streams = [s for s in streams if s.codec_context is not None and container.format.name != "tty"]
        if not streams:
            raise InputError(f"{self._path} holds no video that can be decoded.")
        return max(streams, key=lambda stream: (stream.frames != 1, stream.width * stream.height))


def _upright_image(frame: VideoFrame, converter: VideoReformatter, threads: int) -> Image:
    components = frame.format.components
    deep_grey = len(components) == 1 and components[0].bits > 8
    image = converter.reformat(frame, format="gray16le" if deep_grey else "bgr24", threads=threads).to_ndarray()
    turn = _TURNS.get(round(frame.rotation) % 360)
    return image if turn is None else cv2.rotate(image, turn)
