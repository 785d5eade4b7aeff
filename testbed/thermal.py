"""The thermal clips of Anti-UAV, which show one drone each, and how well `scan` holds that drone."""

import cv2
import numpy as np

import aerotrack

NEAR = 10
"""Pixels. A track or a detection this close to the drone's centre is on it."""

_RETICLE_SHIFTS = (0, 0), (-9, 4)
"""Pixels. The camera draws its reticle in one of two places."""


def burnt_in():
    """A mask of the text and the reticle that the camera draws on every frame."""
    mask = np.zeros((512, 640), np.uint8)
    mask[:3] = 255
    mask[:40, :540] = 255
    mask[56:90, :335] = 255
    for ends in _reticle_lines():
        for shift in _RETICLE_SHIFTS:
            start, end = np.add(ends, shift).tolist()
            cv2.line(mask, start, end, color=255, thickness=7)
    return mask


def _reticle_lines():
    """The two ends of each line: the arms of a cross, and a bracket in each corner."""
    lines = [((320, 24), (320, 103)), ((320, 408), (320, 487)), ((30, 256), (129, 256)), ((510, 256), (609, 256))]
    for x, across in (128, 97), (512, -97):
        for y, down in (102, 78), (409, -78):
            lines.append(((x, y), (x + across, y)))
            lines.append(((x, y), (x, y + down)))
    return lines


def true_centres(video):
    """The drone's centre in each frame, as rows of x and y."""
    truth = np.loadtxt(video.with_name("groundtruth.txt"))
    return truth[:, :2] + truth[:, 2:] / 2


def track_figures(video, **settings):
    """The share of frames with a track on the drone, its changes of id, and the median number of other tracks."""
    centres = true_centres(video)
    steps = aerotrack.scan(video, "rlcm", ignore=burnt_in(), **settings)
    drone_ids = []
    other_counts = []
    for step, centre in zip(steps, centres, strict=True):
        distances = {target.id: np.hypot(*(target.result.box.centre - centre)) for target in step.visible}
        near_ids = [key for key, distance in distances.items() if distance <= NEAR]
        if not near_ids:
            other_counts.append(len(distances))
            continue
        other_counts.append(len(distances) - 1)
        if drone_ids and drone_ids[-1] in near_ids:  # A nearer track is no change while the last one holds on.
            drone_ids.append(drone_ids[-1])
        else:
            drone_ids.append(min(near_ids, key=distances.get))
    changes = np.count_nonzero(np.diff(drone_ids))
    return len(drone_ids) / len(centres), changes, np.median(other_counts)
