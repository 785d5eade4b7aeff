"""The settings of `scan`."""

from typing import Annotated

from aerotrack.core.settings import about
from aerotrack.detectors.settings import DetectorSettings


class ScanSettings(DetectorSettings, frozen=True, kw_only=True):
    """The detectors' settings, and those of the tracker that links their detections."""

    confirmations: Annotated[int, about("Detections before a track is reported", 1, 100)] = 3
    coast: Annotated[int, about("Frames for which an undetected track is still reported", 0, 1000)] = 3
    patience: Annotated[float, about("Seconds for which an undetected track keeps its id", 0, 600)] = 1.5
    weak_patience: Annotated[float, about("Most seconds for which weak detections alone keep a track", 0, 3600)] = 6.0
    jitter: Annotated[float, about("A detection's error in position, over its size", 0.01, 2)] = 0.12
    speed: Annotated[float, about("A new target's likely speed, in its sizes a second", 0.01, 1e3)] = 5.0
    agility: Annotated[float, about("How much that speed changes in a second", 0.01, 1e3)] = 2.0
    particles: Annotated[int, about("For each track", 20, 2000)] = 200
    seed: Annotated[int, about("Of the particles' random numbers", 0, 2**31)] = 0
    camera_motion: Annotated[bool, about("Take the camera's motion out")] = True
