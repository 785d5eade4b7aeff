"""Real clips, edited to hold the trouble that they lack. Each edit strikes from second 3 to second 5."""

from typing import NamedTuple

import cv2
import numpy as np

from aerotrack.io.sources.opening import open_source

# Seconds.
START = 3.0
END = 5.0
LENGTH = 9.0

ABSENT = np.full(4, np.nan)


class Shot(NamedTuple):
    """A frame and its true box, which is `ABSENT` where the target cannot be seen."""

    time: float
    image: np.ndarray
    box: np.ndarray


def _struck(shot):
    return START <= shot.time < END


def occluder(shots):
    """A piece of the first frame's corner covers the target's whole path."""
    boxes = np.array([shot.box for shot in shots if _struck(shot)])
    low = np.maximum(np.nanmin(boxes[:, :2], axis=0) - 4, 0).astype(int)
    high = (np.nanmax(boxes[:, :2] + boxes[:, 2:], axis=0) + 4).astype(int)
    for shot in shots:
        if _struck(shot):
            shot = Shot(shot.time, shot.image.copy(), ABSENT)
            covered = shot.image[low[1] : high[1], low[0] : high[0]]
            covered[:] = cv2.resize(shots[0].image[-120:, :120], covered.shape[1::-1])
        yield shot


def leaving(shots):
    """A half-size view follows the target, swings away until it is gone, and swings back."""
    height, width = (side // 2 for side in shots[0].image.shape[:2])
    centre = np.zeros(2)
    way = 1 if shots[0].box[0] < width else -1
    for shot in shots:
        if np.isfinite(shot.box).all():
            centre = shot.box[:2] + shot.box[2:] / 2
        away = np.interp(shot.time, [START - 0.5, START + 0.5, END - 0.5, END + 0.5], [0, 1, 1, 0])
        corner = centre + np.array([way * away * 0.8 * width - width / 2, -height / 2])
        left, top = np.clip(corner, 0, (width, height)).astype(int)
        box = shot.box - (left, top, 0, 0)
        inside = -box[2] < box[0] < width and -box[3] < box[1] < height
        yield Shot(shot.time, shot.image[top : top + height, left : left + width], box if inside else ABSENT)


def dropped(shots):
    """One frame in six arrives."""
    return (shot for number, shot in enumerate(shots) if not _struck(shot) or number % 6 == 0)


def shake(shots):
    """Each frame is thrown by up to 40 pixels."""
    random = np.random.default_rng(0)
    for shot in shots:
        x, y = random.uniform(-40, 40, 2)  # Drawn for every frame, so a frame's throw depends only on its number.
        if not _struck(shot):
            yield shot
            continue
        size = shot.image.shape[1::-1]
        placement = np.array([[1, 0, x], [0, 1, y]])
        image = cv2.warpAffine(shot.image, placement, size, borderMode=cv2.BORDER_REPLICATE)
        yield Shot(shot.time, image, shot.box + np.array([x, y, 0, 0]))


def black(shots):
    """The picture goes black."""
    return (Shot(shot.time, np.zeros_like(shot.image), ABSENT) if _struck(shot) else shot for shot in shots)


def cut(shots):
    """A cut to the part of the scene furthest from the target, enlarged and mirrored, and back."""
    for shot in shots:
        if _struck(shot):
            third = shot.image.shape[1] // 3
            strip = shot.image[:, -third:] if shot.box[0] < 1.5 * third else shot.image[:, :third]
            mirrored_corner = strip[-len(strip) // 3 :, ::-1]
            shot = Shot(shot.time, cv2.resize(mirrored_corner, shot.image.shape[1::-1]), ABSENT)
        yield shot


EDITS = {edit.__name__: edit for edit in (occluder, leaving, dropped, shake, black, cut)}


def edited(folder, edit):
    """The first seconds of the clip in this folder, with the named edit."""
    shots = []
    boxes = np.loadtxt(folder / "groundtruth.txt", delimiter=",")
    for frame, box in zip(open_source(folder / "video.mp4"), boxes, strict=True):
        if frame.time >= LENGTH:
            break
        shots.append(Shot(frame.time, frame.image, box))
    return list(EDITS[edit](shots))
