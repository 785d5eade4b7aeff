"""Choosing the reader for a path, an address or a camera."""

import re
from functools import partial
from pathlib import Path

from aerotrack.core.errors import InputError
from aerotrack.io.outputs import PathLike
from aerotrack.io.sources.feeds import SCHEMES, camera_feed, public_name, stream_feed
from aerotrack.io.sources.folder import is_tiff, open_folder, open_tiff
from aerotrack.io.sources.live import LiveSource
from aerotrack.io.sources.source import DEFAULT_FPS, Recording
from aerotrack.io.sources.timeouts import GIVE_UP_SECONDS, TIMEOUT_SECONDS
from aerotrack.io.sources.video import VideoFile

# The time-outs that a user may ask for, in seconds.
_SHORTEST_TIMEOUT = 0.1
_LONGEST_TIMEOUT = 3600
# The rates that a user may give frames that have no times, in frames a second.
_LOWEST_FPS = 0.01
_HIGHEST_FPS = 10_000

_CAMERA_PATHS = ("/dev/video", "/dev/v4l/")
# OpenCV takes a camera's number as a 32-bit integer, which holds any number of this many digits.
_CAMERA_DIGITS = 9


def open_source(
    location: PathLike | int,
    fps: float | None = None,
    timeout: float = TIMEOUT_SECONDS,
    give_up: float = GIVE_UP_SECONDS,
) -> Recording | LiveSource:
    """Open a video, a folder of frames, a stream's address or SDP file, or a camera's number or device.

    `fps` is the rate of frames that have no times. A live source reconnects after `timeout` quiet seconds, and fails
    after `give_up` seconds without a frame.
    """
    text = str(location)
    is_address = "://" in text
    is_sdp_file = text.lower().endswith(".sdp")
    is_camera_number = isinstance(location, int) or (text.isdecimal() and not Path(text).exists())
    is_camera_path = text.startswith(_CAMERA_PATHS)
    if not (is_address or is_sdp_file or is_camera_number or is_camera_path):
        return open_recording(text, fps)

    _check_live_options(fps, timeout, give_up)
    if is_address:
        address = _checked_address(text)
        name = public_name(address)
        return LiveSource(name, partial(stream_feed, address, name, timeout), give_up)
    if is_sdp_file:
        return LiveSource(text, partial(stream_feed, text, text, timeout), give_up, files=[Path(text)])
    device = int(text[:_CAMERA_DIGITS]) if is_camera_number else text
    return LiveSource(f"camera {text}", partial(camera_feed, device), give_up)


def open_recording(location: PathLike, fps: float | None = None, threads: int | None = None) -> Recording:
    """Open a video, a folder or a TIFF. `fps` is the rate of frames without times, and `threads` decode a video."""
    path = Path(location)
    if fps is not None and not _LOWEST_FPS <= fps <= _HIGHEST_FPS:
        raise InputError(f"The frame rate must be from {_LOWEST_FPS} to {_HIGHEST_FPS}, not {fps:g}.")
    if "://" in str(location):  # Not echoed: an address may hold a password.
        raise InputError("This needs a video file or a folder of frames, not an address.")
    if path.is_dir():
        return open_folder(path, fps or DEFAULT_FPS)
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if is_tiff(path):
        return open_tiff(path, fps or DEFAULT_FPS)
    return VideoFile(path, threads, fps)


def _check_live_options(fps: float | None, timeout: float, give_up: float) -> None:
    if fps is not None:
        raise InputError("A frame rate is for images and raw streams in files. A live source has its own times.")
    if not (_SHORTEST_TIMEOUT <= timeout <= _LONGEST_TIMEOUT and give_up > 0):
        raise InputError(
            f"The time-out must be from {_SHORTEST_TIMEOUT} to {_LONGEST_TIMEOUT} s, and the time to give up above 0."
        )


def _checked_address(text: str) -> str:
    """Return the address with its scheme in lower case, or refuse a scheme that is not a stream's."""
    scheme = text.partition("://")[0].lower()
    if scheme not in SCHEMES:
        raise InputError(f"A stream's address starts with one of {', '.join(SCHEMES)}, and then ://.")
    return re.sub(r"^\w+", scheme, text)
