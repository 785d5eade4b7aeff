"""Exports as single files, written by the same code as the command line's."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from aerotrack.core.errors import InputError
from aerotrack.core.steps import Step
from aerotrack.io.exports.formats import FORMATS, RENDER
from aerotrack.io.exports.recording import record
from aerotrack.io.exports.request import Export, Request
from aerotrack.io.saved_tracks import with_frames
from aerotrack.io.sources.source import Recording

_KINDS = FORMATS | {"render": RENDER}


def prepare(name: str, stem: Path, source: Recording, steps: Iterable[Step]) -> Path:
    """Write the steps in the named format, to `stem` with its suffix. A folder gets its images, and is zipped."""
    if name not in _KINDS:
        raise InputError(f"There is no format {name!r}.")
    kind = _KINDS[name]
    if not kind.is_folder:
        path = stem.with_name(stem.name + kind.suffixes[0])
        _write(steps, Request([Export(kind, path)]), source)
        return path
    with tempfile.TemporaryDirectory() as folder:
        _write(steps, Request([Export(kind, Path(folder))], images=True), source)
        return Path(shutil.make_archive(str(stem), "zip", folder))


def _write(steps: Iterable[Step], request: Request, source: Recording) -> None:
    record(with_frames(steps, source) if request.needs_pixels else steps, request, source.fps, source)
