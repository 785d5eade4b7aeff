"""What the page may ask for, checked as it is decoded."""

from typing import Annotated, Literal

import msgspec

from aerotrack.core.arrays import Pair
from aerotrack.core.boxes import Box, checked_box
from aerotrack.core.frames import Frame
from aerotrack.imaging.click import box_at
from aerotrack.imaging.picture import Picture
from aerotrack.io.exports.annotations import rounded

Count = Annotated[int, msgspec.Meta(ge=0, le=10**9)]
Verb = Literal["mark", "unmark", "remove", "label", "tracker", "undo", "redo", "track", "back", "stop"]


class Command(msgspec.Struct, frozen=True):
    """One action on the page. Each verb reads only the fields that it needs."""

    verb: Verb
    id: Count = 1
    frame: Count = 0
    box: Box | None = None
    point: Pair | None = None
    text: str = ""
    draft: str = ""
    """In place of `id`: the page's own name for a new target, to which the server gives an id."""
    tab: str = ""
    """The name that the page made up for itself."""
    serial: Count = 0
    """The command's number among its tab's, from 1."""
    seen: Count | None = None
    """The revision that the tab showed when the person acted."""
    typing: str = ""
    """The same for all the labels that are sent during one visit to a field."""

    def box_in(self, frame: Frame) -> Box | None:
        """The box that was drawn, or that of the object which was clicked. With neither, the target is absent."""
        box = box_at(Picture(frame.image), self.point) if self.point else self.box
        if box is None:
            return None
        # It is rounded as the file of targets will have it, which could move it out of the frame.
        return checked_box(rounded(checked_box(box, frame.size)), frame.size)
