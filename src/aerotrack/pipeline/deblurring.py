"""Undoing the blur that the camera's own motion causes."""

from collections.abc import Iterable, Iterator

from aerotrack.core.frames import Frame
from aerotrack.imaging.blur import measured_blur, restored
from aerotrack.imaging.camera import camera_motion_from
from aerotrack.imaging.picture import Picture


def deblurred(frames: Iterable[Frame]) -> Iterator[Frame]:
    """They may come forwards or backwards. A frame that shows no blur passes unchanged."""
    camera = None
    for frame in frames:
        picture = Picture(frame.image, pose=frame.pose)
        if camera is None:
            camera = camera_motion_from(picture)
            yield frame
            continue
        centre = complex(*picture.size) / 2
        smear = camera.measure(picture).move(centre) - centre
        blur = measured_blur(picture.grey(), smear)
        yield frame._replace(image=restored(frame.image, blur)) if blur else frame
