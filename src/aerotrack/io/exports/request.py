"""The outputs that a user asks for: checked before any work, and opened only when there is a step for them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from aerotrack.core.errors import InputError
from aerotrack.io.exports import coco, yolo
from aerotrack.io.exports.csv_file import TrackTable
from aerotrack.io.exports.cvat import CvatVideo
from aerotrack.io.exports.diagnostics import DiagnosticsPlot, check_plot_name
from aerotrack.io.exports.images import FrameImages, check_frame_folder
from aerotrack.io.exports.jsonl import FieldOfView, JsonLines
from aerotrack.io.exports.mot import MotText
from aerotrack.io.exports.sinks import InBackground, Sink, WithoutFillers
from aerotrack.io.outputs import check_distinct, check_outputs
from aerotrack.io.renders.encoder import check_video_name
from aerotrack.io.renders.overlay import Rendering

FORMATS = "csv", "jsonl", "mot", "cvat", "yolo", "coco"
_STREAMED = "csv", "jsonl", "mot"
_VIDEOS = ".mp4", ".m4v", ".mov", ".mkv", ".avi", ".webm"
_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".xml": "cvat", ".json": "coco"}

Export = tuple[str, Path | None]
"""A format, and its file or folder. None is standard output."""


def export_for(path: Path | None, name: str | None) -> Export:
    """Without a format's name, the path's suffix decides."""
    suffix = path.suffix.lower() if path else ""
    if not name and suffix in _VIDEOS:
        raise InputError(f"-o writes the track as text, and {path} names a video. For a video, use --render.")
    chosen = name.strip().lower() if name else _BY_SUFFIX.get(suffix, "csv")
    if chosen not in FORMATS:
        raise InputError(f"There is no format {name!r}. Choose from: {', '.join(FORMATS)}.")
    if path is None and chosen not in _STREAMED:
        raise InputError(f"The {chosen} format needs a path to write to.")
    return chosen, path


@dataclass(frozen=True)
class Request:
    exports: Sequence[Export]
    render: Path | None = None
    close_up: Path | None = None
    diagnostics: Path | None = None
    images: bool = False
    fov: FieldOfView | None = None

    @property
    def paths(self) -> list[Path]:
        return [
            path for path in (*(path for _, path in self.exports), self.render, self.close_up, self.diagnostics) if path
        ]

    @property
    def needs_pixels(self) -> bool:
        return bool(self.images or self.render or self.close_up)

    @property
    def needs_size(self) -> bool:
        return bool(self.fov or self._paths_of("yolo") or self._paths_of("coco"))

    def check(self, inputs: Sequence[Path], overwrite: bool) -> None:
        folders = self._paths_of("yolo")
        if self.images and not self._image_folders():
            raise InputError("--images goes with the yolo and coco formats.")
        if self.fov and all(name != "jsonl" for name, _ in self.exports):
            raise InputError("--fov adds angles to JSON Lines. Add --format jsonl.")
        check_distinct(self.paths)
        check_outputs([path for path in self.paths if path not in folders], inputs, overwrite)
        for folder in folders + self._image_folders():
            check_frame_folder(folder, inputs, overwrite)
        for video in filter(None, (self.render, self.close_up)):
            check_video_name(video)
        if self.diagnostics:
            check_plot_name(self.diagnostics)

    def openers(self, fps: float, length: int | None) -> list[Callable[[], Sink]]:
        kinds: dict[str, Callable[..., Sink]] = {
            "csv": TrackTable,
            "jsonl": partial(JsonLines, fov=self.fov),
            "mot": MotText,
            "cvat": partial(CvatVideo, length=length),
            "yolo": yolo.YoloFolder,
            "coco": coco.CocoFile,
        }
        annotations: list[Callable[[], Sink]] = [partial(kinds[name], path) for name, path in self.exports]
        annotations += [partial(InBackground, partial(FrameImages, folder)) for folder in self._image_folders()]
        if self.diagnostics:
            annotations.append(partial(DiagnosticsPlot, self.diagnostics))
        videos: list[Callable[[], Sink]] = [partial(Rendering, self.render, fps)] if self.render else []
        if self.close_up:
            from aerotrack.io.renders.close_up import CloseUp

            videos.append(partial(CloseUp, self.close_up, fps))
        return [*(partial(WithoutFillers, each) for each in annotations), *(partial(InBackground, v) for v in videos)]

    def _paths_of(self, wanted: str) -> list[Path]:
        return [path for name, path in self.exports if path and name == wanted]

    def _image_folders(self) -> list[Path]:
        folders = [
            *(path / yolo.IMAGES for path in self._paths_of("yolo")),
            *map(coco.images_folder, self._paths_of("coco")),
        ]
        return folders if self.images else []
