"""From the pixels that a source stores to the picture that a player shows."""

from typing import NamedTuple

import cv2

from aerotrack.core.arrays import Image
from aerotrack.core.boxes import Box

Size = tuple[int, int]
"""A width and a height, in pixels."""

OTHER_SIZE = "has another size at {}. The picture is scaled to the first frame's size."
"""The notice for frames that had to be fitted."""


class Display(NamedTuple):
    """What is done to a source's frames once they are rotated upright.

    Programs such as CVAT stop at the rotation. Their frames are here called stored, and a player's shown.
    """

    stored_size: Size
    shown_size: Size
    """It differs where the pixels are not square."""
    mirrored_across: bool = False
    """Left and right change places."""
    mirrored_down: bool = False
    """Top and bottom change places."""

    @property
    def is_plain(self) -> bool:
        """Whether the frames are shown as they are stored."""
        return self == Display(self.stored_size, self.stored_size)

    def shown_image(self, image: Image) -> Image:
        """Mirror and scale a stored image. One of another size gets the shown size too."""
        if self.mirrored_across:
            image = cv2.flip(image, 1)
        if self.mirrored_down:
            image = cv2.flip(image, 0)
        return resized(image, self.shown_size)

    def shown_box(self, stored: Box) -> Box:
        """Carry a box from the stored pixels to the shown ones."""
        return self._carried(stored, self.stored_size, self.shown_size)

    def stored_box(self, shown: Box) -> Box:
        """Carry a box from the shown pixels to the stored ones."""
        return self._carried(shown, self.shown_size, self.stored_size)

    def _carried(self, box: Box, before: Size, after: Size) -> Box:
        left = before[0] - box.x - box.w if self.mirrored_across else box.x
        top = before[1] - box.y - box.h if self.mirrored_down else box.y
        across = after[0] / before[0]
        down = after[1] / before[1]
        return Box(left * across, top * down, box.w * across, box.h * down)


def size_of(image: Image) -> Size:
    return image.shape[1], image.shape[0]


def resized(image: Image, size: Size) -> Image:
    """Stretch an image to this size. One that has it is returned as it is."""
    width, height = size_of(image)
    if (width, height) == size:
        return image
    shrinks = size[0] <= width and size[1] <= height
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
