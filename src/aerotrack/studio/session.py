"""One recording in the studio: edits, their tracking, and what the page shows."""

import hashlib
import shlex
import tempfile
import threading
from pathlib import Path
from typing import Any

import msgspec

from aerotrack.core.errors import InputError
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
from aerotrack.trackers.registry import create, resolved


class Session:
    """`tracker` and `settings` replace the saved ones, if they are given."""

    def __init__(
        self,
        source: Recording,
        location: Path,
        path: Path | None,
        tracker: str | None,
        settings: dict[str, str],
        fps: float | None,
    ) -> None:
        self._source, self._viewer, self._times = source, Viewer(source), source.times()
        self._invocation = ["aerotrack", "track", str(location.absolute()), *(["--fps", repr(fps)] if fps else [])]
        image = self._viewer.frame(0).image
        self._size, self._name = image.shape[1::-1], location.resolve().name
        fingerprint = hashlib.sha256(repr((len(self._times), fps, self._size, _heads(source))).encode()).hexdigest()
        path = path or Path(f"{location.resolve().stem[:100]}-{fingerprint[:6]}.aerotrack")
        self._targets_file = path.absolute().with_name(f"{path.name}.csv")
        check_outputs([path, self._targets_file], source.files, overwrite=path.exists())
        first = Project(resolved(tracker or "auto"), settings)
        create(first.tracker, **settings)
        self.store = Store(path, fingerprint, first)
        self._tracks = Timeline(self.store, len(self._times))
        self._runner = Runner(source, self._tracks, self.store, trusted=first.tracker)
        self._editing, self._downloads = threading.Lock(), tempfile.TemporaryDirectory(prefix="aerotrack-")
        if tracker or settings:
            project = self._tracks.project
            self._commit(
                msgspec.structs.replace(
                    project, tracker=first.tracker if tracker else project.tracker, settings=settings
                )
            )

    def state(self) -> dict[str, Any]:
        running = self._runner.running  # Before the results, so that a finished run is shown whole.
        with self._runner.lock:
            project, tracks, (undo, redo) = self._tracks.project, self._tracks, self.store.steps()
            targets = [
                {
                    "id": target,
                    "label": label,
                    "keys": [key for key in project.keys if key.id == target],
                    **tracks.timeline(target),
                }
                for target, label in project.labels.items()
            ]
            return {
                "name": self._name, "live": False, "size": self._size, "length": tracks.length, "fps": self._source.fps,
                "tracker": project.tracker, "trackers": tracker_choices(project.tracker), "targets": targets,
                "running": running, "speed": self._runner.fps, "pending": tracks.pending(), "fault": self._runner.fault,
                "undo": undo, "redo": redo, "command": self._command(), "saved": str(self.store.path),
            }  # fmt: skip

    def picture(self, number: int | None, selected: int) -> tuple[bytes, dict[str, Any]]:
        """A frame, and the boxes in that frame. Without a number, the frame last tracked."""
        if number is None:
            latest = self._runner.latest or self._viewer.frame(0)
            number, jpeg = latest.number, self._viewer.keep(latest)
        else:
            jpeg = self._viewer.jpeg(self._checked(number))
        with self._runner.lock:
            tracks, project = self._tracks, self._tracks.project
            present = [target for target in tracks.targets(number) if tracks.code(target.id, number) != ABSENT]
            shown = {target.id: shown_target(target.id, target.result) for target in present}
            for key in project.keys:
                if key.frame == number and key.box:
                    shown[key.id] = {"id": key.id, "box": key.box, "state": "marked"}
            about = described(number, self._times[number], list(shown.values()), *self.store.insight(selected, number))
            code = tracks.code(selected, number) if selected in project.labels else NOTHING
            return jpeg, about | {"status": {ABSENT: "absent", PENDING: "pending"}.get(code)}

    def doubt(self, frame: int, backwards: bool) -> tuple[int, int] | None:
        with self._runner.lock:
            return self._tracks.doubt(frame, backwards)

    def obey(self, command: Command) -> None:
        """Tracking goes on after an edit, and begins by itself after a correction. A new target waits to be told."""
        with self._editing:
            verb, was_running, project = command.verb, self._runner.running, self._edited(command)
            self._runner.stop()
            waiting, targets = self._tracks.pending(), len(self._tracks.project.labels)
            outdated = self._commit(project, verb if verb in ("undo", "redo") else None)
            reopened = self._tracks.pending() > waiting and len(project.labels) == targets
            if verb in ("track", "back") or (verb != "stop" and (was_running or outdated or reopened)):
                self._runner.start(backwards_first=verb == "back")

    def download(self, kind: str) -> str:
        """Write an export of the frames that are finished, and return its name."""
        with self._editing:
            self._runner.stop()
            span = self._tracks.finished_span()
            if not span:
                raise InputError("Nothing is tracked yet. Draw a box, then press Track.")
            for earlier in Path(self._downloads.name).iterdir():
                earlier.unlink()
            stem = Path(self._downloads.name, f"{Path(self._name).stem[:100]}-tracks")
            return prepare(
                kind, stem, self._source, self._size, ((n, self._times[n], list(self._tracks.targets(n))) for n in span)
            ).name

    def downloaded(self) -> Path | None:
        return next(Path(self._downloads.name).iterdir(), None)

    def close(self) -> None:
        self._runner.stop()
        self.store.close()
        self._downloads.cleanup()

    def _edited(self, command: Command) -> Project:
        project = self._tracks.project
        match command.verb:
            case "mark":
                box = command.box_in(self._viewer.frame(self._checked(command.frame)))
                return project.marked(Keyframe(command.id, command.frame, box))
            case "unmark" | "remove":
                return project.unmarked(command.id, command.frame if command.verb == "unmark" else None)
            case "label":
                return project.labelled(command.id, command.text)
            case "tracker" if command.text != project.tracker:
                if command.text not in tracker_choices(project.tracker):  # A page may not name code to import.
                    raise InputError(f"There is no tracker {command.text!r}.")
                return msgspec.structs.replace(project, tracker=create(command.text).name, settings={})
            case "back":
                return msgspec.structs.replace(project, both_ways=True)
        return project

    def _commit(self, project: Project, travel: str | None = None) -> bool:
        with self._runner.lock:
            try:
                with self.store.transaction():
                    if travel:
                        self.store.travel(back=travel == "undo")
                    elif project != self._tracks.project:
                        self.store.push(project)
                    outdated = self._tracks.adopt(self.store.current())
            except BaseException:
                self._tracks.load()
                raise
            finally:
                self._runner.review()
            write_atomically(self._targets_file, self._tracks.project.as_csv())
            return outdated

    def _checked(self, number: int) -> int:
        if not 0 <= number < len(self._times):
            raise InputError(f"The source has no frame {number}.")
        return number

    def _command(self) -> str:
        project, span = self._tracks.project, self._tracks.finished_span()
        words = [*self._invocation, "--targets", str(self._targets_file), "--independent", "--tracker", project.tracker]
        words += [word for item in project.settings.items() for word in ("--set", "=".join(item))]
        words += ["--both-ways", *["--start", str(span.start)] * bool(span and span.start)] * project.both_ways
        words += ["--end", str(span.stop - 1)] * bool(span and span.stop < len(self._times))
        return shlex.join([*words, "-o", "tracks.csv"]) if project.keys else ""


def _heads(source: Recording) -> list[tuple[int, bytes]]:
    """Enough of the source to know it again, wherever it has been moved."""
    heads = []
    for path in source.files[0], source.files[-1]:
        with path.open("rb") as file:
            heads.append((path.stat().st_size, file.read(2**16)))
    return heads
