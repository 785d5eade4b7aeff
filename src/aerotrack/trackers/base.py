"""What every tracker shares: its interface and its checks."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, ClassVar

from aerotrack.core.arrays import Image
from aerotrack.core.boxes import Box, checked_box
from aerotrack.core.errors import InputError
from aerotrack.core.results import Result, State
from aerotrack.core.settings import Settings, build_settings
from aerotrack.imaging.picture import Picture
from aerotrack.trackers.guard import Guarded
from aerotrack.trackers.target_tracker import TargetTracker


class Tracker(ABC):
    """Follows one target, a frame at a time. Get one from `aerotrack.create`, and use it from one thread at a time.

    Parameters
    ----------
    **settings
        By the names that ``aerotrack list NAME`` shows.

    Attributes
    ----------
    name : str
        As `aerotrack.create` takes it.
    settings
        Every setting's value. They cannot be changed.
    explaining : bool
        Set it to have each result carry its `insight`.

    Examples
    --------
    >>> tracker = aerotrack.create("dartcf-lt")
    >>> first = tracker.init(frame, (412, 230, 48, 26))
    >>> result = tracker.update(next_frame, elapsed=1 / 30)
    """

    name: str
    settings_class: ClassVar[type[Settings]]
    foreign: ClassVar[bool] = False
    """Whether it runs code from elsewhere, which might change the frames that it is given."""
    guarded: ClassVar[bool] = True
    """Whether tiny boxes and repeated frames are kept from it. Other people's trackers are measured as they are."""
    explaining = False

    def __init__(self, **settings: Any) -> None:
        self.settings: Any = build_settings(self.settings_class, settings)
        self._target_tracker: TargetTracker | None = None

    def init(self, frame: Image | Picture, box: Iterable[float]) -> Result:
        """Start afresh on a target.

        Parameters
        ----------
        frame : (height, width) or (height, width, channels) ndarray of integers or floats
            Grey, BGR or BGRA, as OpenCV gives it. It is never changed, and the array may be reused.
        box : (x, y, w, h)
            The target's top-left corner, width and height, in pixels from 0.

        Returns
        -------
        Result
            The box as it was given, with a confidence of 1.

        Raises
        ------
        AerotrackError
            If the frame is not such an image, or the box has no area or lies outside it.
        """
        picture = frame if isinstance(frame, Picture) else Picture(frame)
        first = checked_box(box, picture.size)
        picture.expose_for(first)
        if self.guarded:
            self._target_tracker = Guarded(picture, first, self._start)
        else:
            self._target_tracker = self._start(picture, first)
        self._box = first
        self._frame_size = picture.size
        return Result(first, 1.0, State.TRACKING)

    def update(self, frame: Image | Picture, elapsed: float | None = None) -> Result:
        """Find the target in the next frame.

        Parameters
        ----------
        frame : ndarray
            As for `init`, and of the same size.
        elapsed : float, optional
            Seconds since the last frame. Without it, 1/15 is assumed.

        Returns
        -------
        Result
            Keep calling `update` while its state is ``"lost"``: a long-term tracker is searching.

        Raises
        ------
        AerotrackError
            If `init` was not called, or the frame or the time is not usable. The tracker is then as it was.
        """
        if self._target_tracker is None:
            raise InputError("Call init(frame, box) before update(frame).")
        picture = self._next_picture(frame, elapsed)
        picture.expose_for(self._box)
        result = self._target_tracker.update(picture)
        self._box = result.box
        if result.insight is None or self.explaining:
            return result
        return replace(result, insight=None)

    def correct(self, frame: Image | Picture, box: Iterable[float]) -> Result:
        """Take a box from a person or a detector, and keep what was learnt. Call it after `update`, or in its place.

        Parameters
        ----------
        frame : ndarray
            As for `update`.
        box : (x, y, w, h)
            Where the target is known to be, in pixels from 0.

        Returns
        -------
        Result
            The box as it was given, with a confidence of 1.

        Raises
        ------
        AerotrackError
            If the frame or the box is not usable.
        """
        if self._target_tracker is None:
            return self.init(frame, box)
        picture = self._next_picture(frame, None)
        self._box = checked_box(box, picture.size)
        picture.expose_for(self._box)
        self._target_tracker.correct(picture, self._box)
        return Result(self._box, 1.0, State.TRACKING)

    def _next_picture(self, frame: Image | Picture, elapsed: float | None) -> Picture:
        picture = frame if isinstance(frame, Picture) else Picture(frame, elapsed)
        if picture.size != self._frame_size:
            before = "{}x{}".format(*self._frame_size)
            now = "{}x{}".format(*picture.size)
            raise InputError(f"The frame size changed from {before} to {now}. Start again at the new size.")
        return picture

    @abstractmethod
    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        """Begin to follow the target in this box."""
