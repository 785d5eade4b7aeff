"""Exports as single files, written by the same code as the command line's."""

import shutil
import tempfile
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from aerotrack.core.errors import InputError
from aerotrack.core.frames import blank_image
from aerotrack.core.steps import Step
from aerotrack.io.exports.formats import Format
from aerotrack.io.exports.recording import record
from aerotrack.io.exports.request import Export, Request
from aerotrack.io.outputs import writing
from aerotrack.io.saved_tracks import with_frames
from aerotrack.io.sources.source import Recording
from aerotrack.studio.exporting.coverage import Coverage
from aerotrack.studio.exporting.kinds import KINDS, takes_images
from aerotrack.studio.timeline import Timeline

# A browser asks for its file at once. One that is older than this, in seconds, is deleted at the next export.
_KEPT_SECONDS = 600


class Download(NamedTuple):
    """An export that is ready."""

    key: str
    path: Path
    summary: str
    """What it holds and what it lacks, in words."""
    made: float
    """By `time.monotonic`."""


class Downloads:
    """Each has a folder of its own, so several can be made at once. Their names begin with `stem`."""

    def __init__(self, source: Recording, size: tuple[int, int], stem: str) -> None:
        self._source = source
        self._size = size
        self._stem = stem
        self._root = tempfile.TemporaryDirectory(prefix="aerotrack-", ignore_cleanup_errors=True)
        self._lock = threading.Lock()
        self._ready: dict[str, Download] = {}

    def prepare(self, name: str, timeline: Timeline) -> Download:
        """Write all that is tracked, in the named format. The timeline must not change meanwhile."""
        if name not in KINDS:
            raise InputError(f"There is no format {name!r}.")
        kind = KINDS[name]
        coverage = Coverage(timeline)
        if not coverage.span:
            raise InputError("Nothing is tracked yet. Draw a box, then press Track.")
        if kind.for_training and not coverage.usable:
            raise InputError(f"No frame is fit for a training set. {coverage.left_out()}")
        self._delete_old()
        steps = timeline.steps(
            coverage.complete.tolist() if kind.for_training else coverage.span, blank_image(self._size)
        )
        with writing("the export"):
            folder = Path(tempfile.mkdtemp(dir=self._root.name))
            try:
                path = self._write(kind, steps, folder / self._stem)
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
        download = Download(folder.name, path, coverage.summary(kind.for_training), time.monotonic())
        with self._lock:
            self._ready[download.key] = download
        return download

    def find(self, key: str | None) -> Download | None:
        """Without a key, the last one that was made."""
        with self._lock:
            return self._ready.get(key) if key else next(reversed(self._ready.values()), None)

    def close(self) -> None:
        """Delete them all."""
        self._root.cleanup()

    def _write(self, kind: Format, steps: Iterable[Step], stem: Path) -> Path:
        """To `stem` with the format's suffix. A folder is zipped."""
        path = stem if kind.is_folder else stem.with_name(stem.name + kind.suffixes[0])
        request = Request([Export(kind, path)], images=takes_images(kind))
        if request.needs_pixels:
            steps = with_frames(steps, self._source)
        record(steps, request, self._source.fps, self._source)
        if not kind.is_folder:
            return path
        archive = shutil.make_archive(str(stem), "zip", path)
        shutil.rmtree(path)
        return Path(archive)

    def _delete_old(self) -> None:
        with self._lock:
            for download in list(self._ready.values()):
                if time.monotonic() - download.made > _KEPT_SECONDS:
                    del self._ready[download.key]
                    shutil.rmtree(download.path.parent, ignore_errors=True)
