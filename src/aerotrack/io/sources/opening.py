"""Choosing the reader for a path, an address or a camera."""

import math
import re
from functools import partial
from pathlib import Path

from aerotrack.core.errors import InputError
from aerotrack.io.outputs import PathLike
from aerotrack.io.sources.feeds import SCHEMES, camera_feed, public_name, stream_feed
from aerotrack.io.sources.folder import FrameFiles, list_frames
from aerotrack.io.sources.live import LiveSource
from aerotrack.io.sources.source import DEFAULT_FPS, Recording
from aerotrack.io.sources.timeouts import GIVE_UP_SECONDS, TIMEOUT_SECONDS
from aerotrack.io.sources.video import VideoFile


def open_source(
    location: PathLike | int,
    fps: float | None = None,
    timeout: float = TIMEOUT_SECONDS,
    give_up: float = GIVE_UP_SECONDS,
) -> Recording | LiveSource:
    """A live source reconnects after `timeout` quiet seconds, and fails after `give_up` without a frame."""
    text = str(location)
    camera = isinstance(location, int) or (text.isdecimal() and not Path(text).exists())
    if not (camera or "://" in text or text.lower().endswith(".sdp") or text.startswith(("/dev/video", "/dev/v4l/"))):
        return open_recording(text, fps)
    if fps is not None:
        raise InputError("A frame rate is for a folder of frames only. A live source has its own times.")
    if not (0.1 <= timeout <= 3600 and give_up > 0):
        raise InputError("The time-out must be from 0.1 to 3600 s, and the time to give up above 0.")
    if "://" in text:
        scheme = text.partition("://")[0]
        if scheme.lower() not in SCHEMES:
            raise InputError(f"A stream's address starts with one of {', '.join(SCHEMES)}, and then ://.")
        address = re.sub(r"^\w+", scheme.lower(), text)
        return LiveSource(public_name(address), partial(stream_feed, address, public_name(address), timeout), give_up)
    if text.lower().endswith(".sdp"):
        return LiveSource(text, partial(stream_feed, text, text, timeout), give_up, [Path(text)])
    return LiveSource(f"camera {text}", partial(camera_feed, int(text[:9]) if camera else text), give_up)


def open_recording(location: PathLike, fps: float | None = None, threads: int | None = None) -> Recording:
    """A video, or a folder of frames. `fps` is a folder's rate; a video has its own times."""
    path = Path(location)
    if fps is not None and not (math.isfinite(fps) and 0.01 <= fps <= 10_000):
        raise InputError(f"The frame rate must be from 0.01 to 10000, not {fps:g}.")
    if "://" in str(location):  # Not echoed: an address may hold a password.
        raise InputError("This needs a video file or a folder of frames, not an address.")
    if path.is_dir():
        return FrameFiles(list_frames(path), fps or DEFAULT_FPS)
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if fps is not None:
        raise InputError("A frame rate is for a folder of frames only. A video has its own times.")
    return VideoFile(path, threads)
