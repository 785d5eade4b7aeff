"""The outputs that there are. This module loads quickly, and a sink's own only when it is used."""

from typing import NamedTuple


class Format(NamedTuple):
    """One kind of output."""

    sink: str
    """Its class, as `module:Class` under `aerotrack.io`."""
    suffixes: tuple[str, ...]
    """The first is its usual one."""
    streamed: bool = False
    """It is whole after every step, so it can go to standard output."""
    is_folder: bool = False
    needs_size: bool = False
    needs_pixels: bool = False
    for_training: bool = False
    """It claims to hold every target in each of its frames, so frames with a doubtful one are left out."""
    is_video: bool = False
    """It shows the frames that a saved track has no row for, too."""


FORMATS = {
    "csv": Format("exports.csv_track:CsvTrack", (".csv", ".txt"), streamed=True),
    "jsonl": Format("exports.jsonl:JsonLines", (".jsonl", ".ndjson"), streamed=True),
    "mot": Format("exports.mot:MotText", (".txt",), streamed=True),
    "cvat": Format("exports.cvat:CvatVideo", (".xml",)),
    "yolo": Format("exports.yolo:YoloFolder", (), is_folder=True, needs_size=True, for_training=True),
    "coco": Format("exports.coco:CocoFile", (".json",), needs_size=True, for_training=True),
}
"""What `--format` takes. A suffix stands for the first format that lists it."""

# These have options of their own.
_VIDEO_SUFFIXES = ".mp4", ".m4v", ".mov", ".mkv"
RENDER = Format("renders.overlay:Overlay", _VIDEO_SUFFIXES, needs_pixels=True, is_video=True)
CLOSE_UP = Format("renders.close_up:CloseUp", _VIDEO_SUFFIXES, needs_pixels=True, is_video=True)
DIAGNOSTICS = Format("exports.diagnostics:DiagnosticsPlot", (".png", ".pdf", ".svg"))
COCO_IMAGES = Format("exports.images:FrameImages", (), is_folder=True, needs_pixels=True, for_training=True)
