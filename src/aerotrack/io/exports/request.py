"""The outputs that a user asks for, checked before any work is done."""

import mimetypes
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from aerotrack.core.errors import InputError, OutputError
from aerotrack.io.exports.base import FieldOfView
from aerotrack.io.exports.formats import CLOSE_UP, COCO_IMAGES, DIAGNOSTICS, FORMATS, RENDER, Format
from aerotrack.io.outputs import Output, check_distinct

_VIDEO_SUFFIXES = {*RENDER.suffixes, ".avi", ".webm", ".ts", ".mpg", ".wmv", ".flv"}
# Formats that someone might hope for, beyond those that Python knows by their suffix.
_FOREIGN_SUFFIXES = (
    ".kml .kmz .geojson .gpx .shp .gpkg .gml .xlsx .xlsm .ods .parquet .feather .arrow .npy .npz .mat .hdf5 .pkl "
    ".pickle .yaml .yml .toml .db .sqlite .gz .bz2 .xz .7z .webp .docx .md .srt .ass .aerotrack"
)


class Export(NamedTuple):
    """A format, and its file or folder. Without a path, it goes to standard output."""

    format: Format
    path: Path | None


def export_for(path: Path | None, name: str | None) -> Export:
    """Without a format's name, the path's suffix decides."""
    chosen = name.strip().lower() if name else _named_by_suffix(path)
    if chosen not in FORMATS:
        raise InputError(f"There is no format {name!r}. Choose from: {', '.join(FORMATS)}.")
    if path is None and not FORMATS[chosen].streamed:
        raise InputError(f"The {chosen} format needs a path to write to.")
    return Export(FORMATS[chosen], path)


def checked_fov(angles: tuple[float, ...]) -> FieldOfView:
    """From one angle or two, in degrees."""
    if len(angles) not in (1, 2) or not all(0 < angle < 180 for angle in angles):
        raise InputError("The field of view is one or two angles, across and down, between 0 and 180 degrees.")
    return angles[0], angles[1] if len(angles) == 2 else None


@dataclass(frozen=True)
class Request:
    """All that a run is to write."""

    exports: Sequence[Export]
    render: Path | None = None
    close_up: Path | None = None
    diagnostics: Path | None = None
    images: bool = False
    fov: FieldOfView | None = None
    overwrite: bool = False
    inputs: Sequence[Path] = ()
    """These are never replaced."""

    @property
    def everything(self) -> list[Export]:
        """The exports, with COCO's images, the plot and the videos."""
        coco_files = [path for kind, path in self.exports if path and kind is FORMATS["coco"] and self.images]
        images = [Export(COCO_IMAGES, path.with_name(f"{path.stem}-images")) for path in coco_files]
        return [*self.exports, *images, *self._views]

    @property
    def paths(self) -> list[Path]:
        """Those that the user named."""
        return [path for _, path in (*self.exports, *self._views) if path]

    @property
    def needs_pixels(self) -> bool:
        """Whether the frames must be decoded."""
        return self.images or any(kind.needs_pixels for kind, _ in self.everything)

    @property
    def needs_size(self) -> bool:
        """Whether the frame's size must be known."""
        return bool(self.fov) or any(kind.needs_size for kind, _ in self.exports)

    def check(self) -> None:
        """Refuse options that do not go together, and paths that would destroy something."""
        kinds = [kind for kind, _ in self.exports]
        if self.images and not any(kind.for_training for kind in kinds):
            raise InputError("--images goes with the yolo and coco formats.")
        if self.fov and FORMATS["jsonl"] not in kinds:
            raise InputError("--fov adds angles to JSON Lines. Add --format jsonl.")
        if sum(1 for _, path in self.exports if path is None) > 1:
            raise InputError("Only one format can go to standard output.")
        check_distinct([path for _, path in self.everything if path])
        for kind, path in self.everything:
            if path:
                Output(path, kind.is_folder).check(self.inputs, self.overwrite)
        for kind, path in self._views:
            if path and path.suffix.lower() not in kind.suffixes:
                noun = "a video" if kind.is_video else "a plot"
                raise OutputError(f"Cannot write {noun} to {path}: end its name with {', '.join(kind.suffixes)}.")

    @property
    def _views(self) -> list[Export]:
        wanted = (RENDER, self.render), (CLOSE_UP, self.close_up), (DIAGNOSTICS, self.diagnostics)
        return [Export(kind, path) for kind, path in wanted if path]


def _named_by_suffix(path: Path | None) -> str:
    suffix = path.suffix.lower() if path else ""
    for name, kind in FORMATS.items():
        if suffix in kind.suffixes:
            return name
    if suffix[1:] in FORMATS:
        raise InputError(f"The suffix of {path} does not choose that format. Add --format {suffix[1:]}.")
    if suffix in _VIDEO_SUFFIXES:
        raise InputError(f"-o writes the track as text, and {path} names a video. For a video, use --render.")
    known_type = mimetypes.MimeTypes().types_map[True].get(suffix, "text/plain")
    if suffix in _FOREIGN_SUFFIXES.split() or known_type != "text/plain":
        raise InputError(
            f"{path} names a format that aerotrack does not write. Choose from: {', '.join(FORMATS)}. "
            "To write CSV under that name, add --format csv."
        )
    return "csv"
