"""`scan`: following everything that a detector finds."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from aerotrack.core.arrays import Image
from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.core.steps import Step
from aerotrack.detectors.detection_files import DetectionFile
from aerotrack.detectors.registry import AUTO
from aerotrack.io.outputs import PathLike
from aerotrack.io.sources.live import LiveSource
from aerotrack.io.sources.moments import When, parse_moment
from aerotrack.io.sources.opening import open_source
from aerotrack.io.sources.source import Recording
from aerotrack.io.sources.timeouts import GIVE_UP_SECONDS, TIMEOUT_SECONDS
from aerotrack.mot.detected import DetectedTargets
from aerotrack.mot.scanner import Scanner
from aerotrack.pipeline.loop import run
from aerotrack.pipeline.spans import Span, no_frames

Given = PathLike | Callable[[Image], Any] | Iterable[Any] | None
"""A user's detections: a file, a function of each image, or an item for each frame that is scanned."""


def scan(
    source: PathLike | int,
    detector: str = AUTO,
    *,
    detections: Given = None,
    ignore: PathLike | Image | None = None,
    deblur: bool = False,
    start: When | None = None,
    end: When | None = None,
    fps: float | None = None,
    timeout: float = TIMEOUT_SECONDS,
    give_up: float = GIVE_UP_SECONDS,
    **settings: Any,
) -> Iterator[Step]:
    """Find and follow every small target in a source, with no first box.

    Parameters
    ----------
    source : path, str or int
        A video file, a folder of images, a stream's address, or a camera's number.
    detector : str
        ``"rlcm"``, ``"motion"`` or ``"auto"``, as for `Scanner`.
    detections : path, callable or iterable, optional
        Your own, in place of a detector: a file, a function of each image, or an item for each frame. The function's
        results and the items are what `Scanner.update` takes.
    ignore : path or (height, width) ndarray, optional
        An image of the frame's size that is bright where nothing is to be detected.
    deblur : bool
        Undo the blur of the camera's own motion first.
    start, end : int or str, optional
        The first and the last frame, each as a number or as a time such as ``"12.5s"`` or ``"1:02.5"``.
    fps, timeout, give_up : float, optional
        As for `aerotrack.track`.
    **settings
        By the names that ``aerotrack list scan`` shows.

    Returns
    -------
    iterator of Step
        One for each frame, in order. The work is done as they are taken.

    Raises
    ------
    AerotrackError
        At once for an option or a file that is not usable, and while iterating for a fault in a frame.

    Examples
    --------
    >>> for step in aerotrack.scan("thermal.mp4", "rlcm", polarity="bright"):
    ...     print(step.frame, [target.id for target in step.visible])
    """
    frames = open_source(source, fps, timeout, give_up)
    return scan_steps(frames, Scanner(detector, ignore, **settings), detections, deblur, start, end)


def scan_steps(
    source: Recording | LiveSource,
    scanner: Scanner,
    detections: Given,
    deblur: bool,
    start: When | None,
    end: When | None,
) -> Iterator[Step]:
    """Check the options at once, and return the steps of a source that is open."""
    if detections is not None and scanner.detector != AUTO:
        raise InputError("Give a detector or detections, not both.")
    first = parse_moment(0 if start is None else start)
    last = None if end is None else parse_moment(end)
    columns: tuple[str, ...] = ()
    if isinstance(detections, str | os.PathLike):
        file = _checked_file(Path(detections), source, scanner)
        tracker = DetectedTargets(scanner, lambda frame: file[frame.number])
        columns = () if file.all.class_ids is None else ("class_id",)
    else:
        tracker = DetectedTargets(scanner, None if detections is None else _for_each_frame(detections))

    def steps() -> Iterator[Step]:
        step = None
        for step in run(Span(source, first, last, deblur).frames(), tracker):
            yield replace(step, columns=(*columns, *step.columns))
        if step is None:
            raise no_frames(first, last)

    return steps()


def _checked_file(path: Path, source: Recording | LiveSource, scanner: Scanner) -> DetectionFile:
    file = DetectionFile(path)
    if source.length and file.frames[-1] >= source.length:
        raise InputError(f"{path} goes on to frame {file.frames[-1] + 1:.0f}, and the source has {source.length}.")
    best = file.all.scores.max()
    if best < scanner.settings.strong:
        raise InputError(f"The best score in {path} is {best:g}, so no track would start. Lower the setting strong.")
    return file


def _for_each_frame(detections: Callable[[Image], Any] | Iterable[Any]) -> Callable[[Frame], Any]:
    items = iter(()) if callable(detections) else iter(detections)

    def detections_in(frame: Frame) -> Any:
        if callable(detections):
            found = detections(frame.image)
        else:
            try:
                found = next(items)
            except StopIteration:
                raise InputError("The detections end before the source does.") from None
        return [] if found is None else found

    return detections_in
