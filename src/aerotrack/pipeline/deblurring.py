"""Undoing the blur that the camera's own motion causes."""

from collections.abc import Iterable, Iterator

from aerotrack.core.frames import Frame
from aerotrack.imaging.picture import Picture


def deblurred(frames: Iterable[Frame]) -> Iterator[Frame]:
    """They may come forwards or backwards. A frame that shows no blur passes unchanged."""
    from aerotrack.imaging.blur import measured_blur, restored
    from aerotrack.imaging.camera import GridFlow

    camera, size = None, None
    for frame in frames:
        picture = Picture(frame.image)
        if camera is None or picture.size != size:
            camera, size = GridFlow(picture), picture.size
            yield frame
            continue
        centre = complex(*picture.size) / 2
        blur = measured_blur(picture.grey(), camera.measure(picture).move(centre) - centre)
        yield frame._replace(image=restored(frame.image, blur)) if blur else frame
