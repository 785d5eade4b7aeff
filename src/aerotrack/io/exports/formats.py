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
    title: str = ""
    """On its button in the studio. Without one, the button shows its name."""
    description: str = ""
    """A few words under the title."""


FORMATS = {
    "csv": Format(
        "exports.sinks.csv_track:CsvTrack",
        (".csv", ".txt"),
        streamed=True,
        title="CSV",
        description="every box and state",
    ),
    "jsonl": Format(
        "exports.sinks.jsonl:JsonLines",
        (".jsonl", ".ndjson"),
        streamed=True,
        title="JSON Lines",
        description="a record a frame",
    ),
    "mot": Format("exports.sinks.mot:MotText", (".txt",), streamed=True, title="MOTChallenge", description="text"),
    "cvat": Format("exports.sinks.cvat:CvatVideo", (".xml",), title="CVAT", description="for video 1.1"),
    "yolo": Format(
        "exports.sinks.yolo:YoloFolder",
        (),
        is_folder=True,
        needs_size=True,
        for_training=True,
        title="YOLO",
        description="a training set with images",
    ),
    "coco": Format(
        "exports.sinks.coco:CocoFile",
        (".json",),
        needs_size=True,
        for_training=True,
        title="COCO",
        description="a training set as JSON",
    ),
}
"""What `--format` takes. A suffix stands for the first format that lists it."""

# These have options of their own.
_VIDEO_SUFFIXES = ".mp4", ".m4v", ".mov", ".mkv"
RENDER = Format(
    "renders.overlay:Overlay",
    _VIDEO_SUFFIXES,
    needs_pixels=True,
    is_video=True,
    title="Video",
    description="with the tracks drawn in",
)
CLOSE_UP = Format("renders.close_up:CloseUp", _VIDEO_SUFFIXES, needs_pixels=True, is_video=True)
DIAGNOSTICS = Format("exports.sinks.diagnostics:DiagnosticsPlot", (".png", ".pdf", ".svg"))
COCO_IMAGES = Format("exports.sinks.images:FrameImages", (), is_folder=True, needs_pixels=True, for_training=True)
