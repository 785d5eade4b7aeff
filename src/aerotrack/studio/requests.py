"""What the page may ask for, checked as it is decoded."""

from typing import Annotated, Literal

import msgspec

from aerotrack.core.arrays import Pair
from aerotrack.core.boxes import Box, checked_box
from aerotrack.core.frames import Frame
from aerotrack.imaging.picture import Picture
from aerotrack.io.exports.annotations import rounded

Count = Annotated[int, msgspec.Meta(ge=0, le=10**9)]
Verb = Literal["mark", "unmark", "remove", "label", "tracker", "undo", "redo", "track", "back", "stop"]


class Command(msgspec.Struct, frozen=True):
    verb: Verb
    id: Count = 1
    frame: Count = 0
    box: Box | None = None
    point: Pair | None = None
    text: str = ""

    def box_in(self, frame: Frame) -> Box | None:
        """The box that was drawn, or that of the object which was clicked."""
        from aerotrack.imaging.click import box_at

        picture = Picture(frame.image)
        box = box_at(picture, self.point) if self.point else self.box
        return box and checked_box(rounded(checked_box(box, picture.size)), picture.size)
