"""The loop of `scan` over a source's frames."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any

from aerotrack.core.arrays import Image
from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.core.steps import Step
from aerotrack.core.threads import ahead
from aerotrack.detectors.detections import DetectionFile
from aerotrack.io.outputs import PathLike
from aerotrack.io.sources.live import LiveSource
from aerotrack.io.sources.moments import When, parse_moment
from aerotrack.io.sources.opening import open_source
from aerotrack.io.sources.source import Recording
from aerotrack.io.sources.timeouts import GIVE_UP_SECONDS, TIMEOUT_SECONDS
from aerotrack.mot.scanner import Scanner
from aerotrack.pipeline.deblurring import deblurred

Given = PathLike | Callable[[Image], Any] | Iterable[Any] | None
"""A user's detections: a file, a function of each image, or an item for each frame that is scanned."""


def scan(
    source: PathLike | int,
    detector: str = "auto",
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
    """Find and follow every small target in a source. Options are as on the command line."""
    return scan_steps(
        open_source(source, fps, timeout, give_up),
        Scanner(detector, ignore, **settings),
        detections,
        deblur,
        start,
        end,
    )


def scan_steps(
    source: Recording | LiveSource,
    scanner: Scanner,
    detections: Given,
    deblur: bool,
    start: When | None,
    end: When | None,
) -> Iterator[Step]:
    if detections is not None and scanner.detector != "auto":
        raise InputError("Give a detector or detections, not both.")
    first, last = parse_moment(start or 0), None if end is None else parse_moment(end)
    live = isinstance(source, LiveSource)
    frames: Iterable[Frame] = (
        dropwhile(first.is_after, source)
        if isinstance(source, LiveSource)
        else source.forwards(first.number_in(source))
    )
    frames = takewhile(lambda frame: not (last and last.is_before(frame)), frames)
    frames = deblurred(frames) if deblur else frames
    detect = _provider(detections, source, scanner)

    def steps() -> Iterator[Step]:
        before = None
        for frame in frames if live else ahead(frames):
            try:
                targets = scanner.update(frame.image, detect(frame), (before and frame.time - before.time) or None)
            except InputError as error:
                raise InputError(f"Frame {frame.number}: {error}") from None
            yield Step(
                frame,
                targets,
                frame.number - before.number - 1 if before else 0,
            )
            before = frame
        if before is None:
            raise InputError(f"There is no frame from {first} to {last or 'the end'}.")

    return steps()


def _provider(detections: Given, source: Recording | LiveSource, scanner: Scanner) -> Callable[[Frame], Any]:
    if detections is None:
        return lambda _: None
    if isinstance(detections, str | os.PathLike):
        file = DetectionFile(Path(detections))
        if source.length and file.last_frame >= source.length:
            raise InputError(f"{file.path} goes on to frame {file.last_frame + 1}, and the source has {source.length}.")
        if (best := file.all.scores.max()) < scanner.settings.strong:
            raise InputError(
                f"The best score in {file.path} is {best:g}, so no track would start. Lower the setting strong."
            )
        return lambda frame: file[frame.number]
    items = None if callable(detections) else iter(detections)

    def provide(frame: Frame) -> Any:
        found = detections(frame.image) if callable(detections) else next(items or iter(()), provide)
        if found is provide:
            raise InputError("The detections end before the source does.")
        return [] if found is None else found

    return provide
