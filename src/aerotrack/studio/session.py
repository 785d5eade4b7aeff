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
from aerotrack.studio.project import Key, Work
from aerotrack.studio.requests import Command
from aerotrack.studio.runner import Runner
from aerotrack.studio.shown import described, shown_target, tracker_choices
from aerotrack.studio.store import Store
from aerotrack.studio.timeline import ABSENT, NOTHING, PENDING, Tracks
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
        first = Work(resolved(tracker or "auto"), settings)
        create(first.tracker, **settings)
        self.store = Store(path, fingerprint, first)
        self._tracks = Tracks(self.store, len(self._times))
        self._runner = Runner(source, self._tracks, self.store, trusted=first.tracker)
        self._editing, self._downloads = threading.Lock(), tempfile.TemporaryDirectory(prefix="aerotrack-")
        if tracker or settings:
            work = self._tracks.work
            self._commit(
                msgspec.structs.replace(work, tracker=first.tracker if tracker else work.tracker, settings=settings)
            )

    def state(self) -> dict[str, Any]:
        running = self._runner.running  # Before the results, so that a finished run is shown whole.
        with self._runner.lock:
            work, tracks, (undo, redo) = self._tracks.work, self._tracks, self.store.steps()
            targets = [
                {
                    "id": target,
                    "label": label,
                    "keys": [key for key in work.keys if key.id == target],
                    **tracks.timeline(target),
                }
                for target, label in work.labels.items()
            ]
            return {
                "name": self._name, "live": False, "size": self._size, "length": tracks.length, "fps": self._source.fps,
                "tracker": work.tracker, "trackers": tracker_choices(work.tracker), "targets": targets,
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
            tracks, work = self._tracks, self._tracks.work
            present = [target for target in tracks.targets(number) if tracks.code(target.id, number) != ABSENT]
            shown = {target.id: shown_target(target.id, target.result) for target in present}
            for key in work.keys:
                if key.frame == number and key.box:
                    shown[key.id] = {"id": key.id, "box": key.box, "state": "marked"}
            about = described(number, self._times[number], list(shown.values()), *self.store.insight(selected, number))
            code = tracks.code(selected, number) if selected in work.labels else NOTHING
            return jpeg, about | {"status": {ABSENT: "absent", PENDING: "pending"}.get(code)}

    def doubt(self, frame: int, backwards: bool) -> tuple[int, int] | None:
        with self._runner.lock:
            return self._tracks.doubt(frame, backwards)

    def obey(self, command: Command) -> None:
        """Tracking goes on after an edit, and begins by itself after a correction. A new target waits to be told."""
        with self._editing:
            verb, was_running, work = command.verb, self._runner.running, self._edited(command)
            self._runner.stop()
            waiting, targets = self._tracks.pending(), len(self._tracks.work.labels)
            outdated = self._commit(work, verb if verb in ("undo", "redo") else None)
            reopened = self._tracks.pending() > waiting and len(work.labels) == targets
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

    def _edited(self, command: Command) -> Work:
        work = self._tracks.work
        match command.verb:
            case "mark":
                box = command.box_in(self._viewer.frame(self._checked(command.frame)))
                return work.marked(Key(command.id, command.frame, box))
            case "unmark" | "remove":
                return work.unmarked(command.id, command.frame if command.verb == "unmark" else None)
            case "label":
                return work.labelled(command.id, command.text)
            case "tracker" if command.text != work.tracker:
                if command.text not in tracker_choices(work.tracker):  # A page may not name code to import.
                    raise InputError(f"There is no tracker {command.text!r}.")
                return msgspec.structs.replace(work, tracker=create(command.text).name, settings={})
            case "back":
                return msgspec.structs.replace(work, both_ways=True)
        return work

    def _commit(self, work: Work, travel: str | None = None) -> bool:
        with self._runner.lock:
            try:
                with self.store.transaction():
                    if travel:
                        self.store.travel(back=travel == "undo")
                    elif work != self._tracks.work:
                        self.store.push(work)
                    outdated = self._tracks.adopt(self.store.current())
            except BaseException:
                self._tracks.load()
                raise
            finally:
                self._runner.review()
            write_atomically(self._targets_file, self._tracks.work.as_csv())
            return outdated

    def _checked(self, number: int) -> int:
        if not 0 <= number < len(self._times):
            raise InputError(f"The source has no frame {number}.")
        return number

    def _command(self) -> str:
        work, span = self._tracks.work, self._tracks.finished_span()
        words = [*self._invocation, "--targets", str(self._targets_file), "--independent", "--tracker", work.tracker]
        words += [word for item in work.settings.items() for word in ("--set", "=".join(item))]
        words += ["--both-ways", *["--start", str(span.start)] * bool(span and span.start)] * work.both_ways
        words += ["--end", str(span.stop - 1)] * bool(span and span.stop < len(self._times))
        return shlex.join([*words, "-o", "tracks.csv"]) if work.keys else ""


def _heads(source: Recording) -> list[tuple[int, bytes]]:
    """Enough of the source to know it again, wherever it has been moved."""
    heads = []
    for path in source.files[0], source.files[-1]:
        with path.open("rb") as file:
            heads.append((path.stat().st_size, file.read(2**16)))
    return heads
