"""One recording in the studio: edits, their tracking, and what the page shows."""

import hashlib
import shlex
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from aerotrack.core.errors import InputError
from aerotrack.core.frames import blank_image
from aerotrack.io.outputs import check_outputs, write_atomically
from aerotrack.io.sources.source import Recording
from aerotrack.studio.downloads import prepare
from aerotrack.studio.pictures import Viewer
from aerotrack.studio.project import Keyframe, Project
from aerotrack.studio.requests import Command
from aerotrack.studio.runner import Runner
from aerotrack.studio.shown import described, shown_target, tracker_choices
from aerotrack.studio.store import Store
from aerotrack.studio.timeline import ABSENT, NOTHING, PENDING, Timeline
from aerotrack.trackers.registry import DEFAULT, create, resolved

# A source's name is cut to this many letters, so that the files named after it can be made.
_LONGEST_STEM = 100
# This many bytes from the start of a file, with its size, are enough to know it again.
_HEAD_BYTES = 2**16


class Session:
    """`path` is the saved work's. `tracker` and `settings` replace the saved ones, if they are given."""

    def __init__(
        self,
        source: Recording,
        location: Path,
        path: Path | None,
        tracker: str | None,
        settings: dict[str, str],
        fps: float | None,
    ) -> None:
        self._source = source
        self._location = location
        self._fps = fps
        self._name = location.resolve().name
        self._viewer = Viewer(source)
        self._times = source.times()
        self._size = self._viewer.frame(0).size

        fingerprint = self._fingerprint()
        path = path or Path(f"{location.resolve().stem[:_LONGEST_STEM]}-{fingerprint[:6]}.aerotrack")
        self._targets_file = path.absolute().with_name(f"{path.name}.csv")
        check_outputs([path, self._targets_file], source.files, overwrite=path.exists())
        first = Project(resolved(tracker or DEFAULT), settings)
        create(first.tracker, **settings)  # Refuses a bad name or setting before the file is made.
        self.store = Store(path, fingerprint, first)

        self._timeline = Timeline(self.store, self._times)
        self._runner = Runner(source, self._timeline, self.store, trusted=first.tracker)
        self._editing = threading.Lock()
        self._downloads = tempfile.TemporaryDirectory(prefix="aerotrack-")
        if tracker or settings:
            saved = self._timeline.project
            chosen = msgspec.structs.replace(
                saved, tracker=first.tracker if tracker else saved.tracker, settings=settings
            )
            self._commit(lambda: self._push(chosen))

    def state(self) -> dict[str, Any]:
        """Everything that the page shows, but for the picture."""
        running = self._runner.running  # Before the results, so that a finished run is shown whole.
        with self._runner.lock:
            project = self._timeline.project
            history = self.store.history()
            return {
                "name": self._name,
                "live": False,
                "size": self._size,
                "length": self._timeline.length,
                "fps": self._source.fps,
                "tracker": project.tracker,
                "trackers": tracker_choices(project.tracker),
                "targets": [self._lane(target) for target in project.labels],
                "running": running,
                "speed": self._runner.fps,
                "pending": self._timeline.pending(),
                "fault": self._runner.fault,
                "undo": history.undo,
                "redo": history.redo,
                "command": self._command_line(),
                "saved": str(self.store.path),
            }

    def picture(self, number: int | None, selected: int) -> tuple[bytes, dict[str, Any]]:
        """A frame's JPEG, and the boxes in that frame. Without a number, the frame last tracked."""
        if number is None:
            latest = self._runner.latest or self._viewer.frame(0)
            number = latest.number
            jpeg = self._viewer.keep(latest)
        else:
            jpeg = self._viewer.jpeg(self._checked(number))
        with self._runner.lock:
            project = self._timeline.project
            targets = self._timeline.targets(number)
            shown = {key: shown_target(key, result) for key, _, result in targets if not result.absent}
            for key in project.keys:
                if key.frame == number and key.box:
                    shown[key.id] = {"id": key.id, "box": key.box, "state": "marked"}
            about = described(number, self._times[number], list(shown.values()), *self.store.insight(selected, number))
            code = self._timeline.code(selected, number) if selected in project.labels else NOTHING
            return jpeg, about | {"status": {ABSENT: "absent", PENDING: "pending"}.get(code)}

    def doubt(self, frame: int, backwards: bool) -> tuple[int, int] | None:
        """The next frame in which a track falters, and its target."""
        with self._runner.lock:
            return self._timeline.doubt(frame, backwards)

    def obey(self, command: Command) -> None:
        """Tracking goes on after an edit, and begins by itself after a correction. A new target waits to be told."""
        with self._editing:
            was_running = self._runner.running
            edited = self._edited(command)
            self._runner.stop()
            pending_before = self._timeline.pending()
            same_targets = len(edited.labels) == len(self._timeline.project.labels)
            travels = {"undo": self.store.undo, "redo": self.store.redo}
            forgot_results = self._commit(travels.get(command.verb, lambda: self._push(edited)))
            is_correction = forgot_results or (same_targets and self._timeline.pending() > pending_before)
            if command.verb == "stop":
                return
            if command.verb in ("track", "back") or was_running or is_correction:
                self._runner.start(backwards_first=command.verb == "back")

    def download(self, kind: str) -> str:
        """Write an export of the frames that are finished, and return its name."""
        with self._editing:
            self._runner.stop()
            span = self._timeline.finished_span()
            if not span:
                raise InputError("Nothing is tracked yet. Draw a box, then press Track.")
            for earlier in Path(self._downloads.name).iterdir():
                earlier.unlink()
            stem = Path(self._downloads.name, f"{Path(self._name).stem[:_LONGEST_STEM]}-tracks")
            return prepare(kind, stem, self._source, self._timeline.steps(span, blank_image(self._size))).name

    def downloaded(self) -> Path | None:
        """The last export."""
        return next(Path(self._downloads.name).iterdir(), None)

    def close(self) -> None:
        """Stop tracking, and let go of the saved work."""
        self._runner.stop()
        self.store.close()
        self._downloads.cleanup()

    def _lane(self, target: int) -> dict[str, Any]:
        project = self._timeline.project
        keys = [key for key in project.keys if key.id == target]
        return {"id": target, "label": project.labels[target], "keys": keys, **self._timeline.overview(target)}

    def _edited(self, command: Command) -> Project:
        project = self._timeline.project
        match command.verb:
            case "mark":
                box = command.box_in(self._viewer.frame(self._checked(command.frame)))
                return project.marked(Keyframe(command.id, command.frame, box))
            case "unmark":
                return project.unmarked(command.id, command.frame)
            case "remove":
                return project.without(command.id)
            case "label":
                return project.labelled(command.id, command.text)
            case "tracker" if command.text != project.tracker:
                if command.text not in tracker_choices(project.tracker):  # A page may not name code to import.
                    raise InputError(f"There is no tracker {command.text!r}.")
                return msgspec.structs.replace(project, tracker=create(command.text).name, settings={})
            case "back":
                return msgspec.structs.replace(project, both_ways=True)
        return project

    def _push(self, project: Project) -> None:
        if project != self._timeline.project:
            self.store.push(project)

    def _commit(self, change: Callable[[], None]) -> bool:
        """Change the store's project, and the timeline with it. True if any results had to be forgotten."""
        with self._runner.lock:
            try:
                with self.store.transaction():
                    change()
                    forgot_results = self._timeline.adopt(self.store.current())
            except BaseException:
                self._timeline.load()
                raise
            finally:
                self._runner.review()
            write_atomically(self._targets_file, self._timeline.project.as_csv())
            return forgot_results

    def _checked(self, number: int) -> int:
        if not 0 <= number < len(self._times):
            raise InputError(f"The source has no frame {number}.")
        return number

    def _command_line(self) -> str:
        """The `aerotrack track` command that gives the same tracks."""
        project = self._timeline.project
        if not project.keys:
            return ""
        words = ["aerotrack", "track", str(self._location.absolute())]
        if self._fps:
            words += ["--fps", repr(self._fps)]
        words += ["--targets", str(self._targets_file), "--independent", "--tracker", project.tracker]
        for name, value in project.settings.items():
            words += ["--set", f"{name}={value}"]
        span = self._timeline.finished_span()
        if project.both_ways:
            words.append("--both-ways")
        if project.both_ways and span and span.start:
            words += ["--start", str(span.start)]
        if span and span.stop < len(self._times):
            words += ["--end", str(span.stop - 1)]
        return shlex.join([*words, "-o", "tracks.csv"])

    def _fingerprint(self) -> str:
        """Enough of the source to know it again, wherever it has been moved. Saved work holds this."""
        heads = []
        for path in self._source.files[0], self._source.files[-1]:
            with path.open("rb") as file:
                heads.append((path.stat().st_size, file.read(_HEAD_BYTES)))
        return hashlib.sha256(repr((len(self._times), self._fps, self._size, heads)).encode()).hexdigest()
