"""One recording in the studio: edits, their tracking, and what the page shows."""

import threading
from pathlib import Path
from typing import Any

import msgspec

from aerotrack.core.errors import InputError
from aerotrack.io.outputs import check_outputs
from aerotrack.io.sources.source import Recording
from aerotrack.studio.choices import Choice, Choices
from aerotrack.studio.exporting.coverage import Coverage
from aerotrack.studio.exporting.downloads import Download, Downloads
from aerotrack.studio.exporting.kinds import commands, shown_kinds
from aerotrack.studio.exporting.marks_file import MarksFile
from aerotrack.studio.ledger import Ledger
from aerotrack.studio.pictures import Viewer
from aerotrack.studio.project import Keyframe, Project
from aerotrack.studio.requests import Command
from aerotrack.studio.runner import Runner
from aerotrack.studio.saved.fingerprints import default_path, fingerprint_of
from aerotrack.studio.saved.first_format import FirstFormat
from aerotrack.studio.saved.store import Store
from aerotrack.studio.shown import described, shown_target
from aerotrack.studio.timeline import ABSENT, PENDING, Timeline

# A source's name is cut to this many letters, so that the files named after it can be made.
_LONGEST_STEM = 100


class Session:
    """`path` is the saved work's. `tracker` and `settings` are for new work. Saved work only has them on offer."""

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

        fingerprint = fingerprint_of(source.files, len(self._times), self._size, fps)
        first_format = FirstFormat(source, location, fps)
        stem = location.resolve().stem[:_LONGEST_STEM]
        if path is None:
            path = default_path(stem, fingerprint)
            if not path.exists():
                path = first_format.saved_path(stem) or path
        marks_path = path.absolute().with_name(f"{path.name}.csv")
        check_outputs([path, marks_path], source.files, overwrite=True)
        is_saved = path.exists() and path.stat().st_size > 0
        named = None if is_saved and not tracker else Choice.checked(tracker, settings)
        self.store = Store(path, fingerprint, Project(*named) if named else None, first_format.convert)
        self._choices = Choices(named)
        self._choices.tell_if_unused(self.store.current(), settings)

        self._timeline = Timeline(self.store, self._times)
        self._runner = Runner(source, self._timeline, self.store, self._choices.may_run)
        self._ledger = Ledger(*self.store.counts())
        self._editing = threading.Lock()
        self._downloads = Downloads(source, self._size, f"{stem}-tracks")
        self._marks_file = MarksFile(marks_path, self.store.projects)
        self._marks_file.write(self._timeline.project)

    def pulse(self) -> dict[str, Any]:
        """The part of the state that shows whether the rest has changed."""
        running = self._runner.running  # Before the results, so that a finished run is shown whole.
        with self._runner.lock:
            return {
                "revision": self._ledger.revision,
                "running": running,
                "pending": self._timeline.pending(),
                "fault": self._runner.fault or self._marks_file.fault,
            }

    def state(self) -> dict[str, Any]:
        """Everything that the page shows, but for the picture."""
        with self._runner.lock:
            project = self._timeline.project
            history = self.store.history()
            return {
                **self.pulse(),
                **self._choices.shown(project),
                **self._export_dialog(),
                "name": self._name,
                "live": False,
                "size": self._size,
                "length": self._timeline.length,
                "fps": self._source.fps,
                "targets": [self._lane(target) for target in project.labels],
                "speed": self._runner.fps,
                "undo": history.undo,
                "redo": history.redo,
                "saved": str(self.store.path),
            }

    def picture(self, number: int | None, selected: int | None, tab: str = "") -> tuple[bytes, dict[str, Any]]:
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
            if selected not in project.labels:
                return jpeg, described(number, self._times[number], list(shown.values()), {}, b"", None)
            signals, response = self.store.insight(selected, number)
            status = {ABSENT: "absent", PENDING: "pending"}.get(self._timeline.code(selected, number))
            return jpeg, described(number, self._times[number], list(shown.values()), signals, response, status)

    def doubt(self, frame: int, selected: int | None, backwards: bool) -> tuple[int, int] | None:
        """The next frame in which a track falters, and its target."""
        with self._runner.lock:
            return self._timeline.doubt(frame, selected, backwards)

    def obey(self, command: Command) -> int:
        """Carry it out, and return its target's id."""
        with self._editing:
            command = self._ledger.addressed(command)
            if self._ledger.is_done(command):
                return command.id
            self._ledger.check(command)
            edited = self._edited(command)
            if command.verb == "label":  # It comes with each letter, and no result depends on it.
                self._commit(command, edited)
            else:
                self._commit_between_runs(command, edited)
            return command.id

    def export(self, kind: str) -> Download:
        """Write what is tracked at this moment. Tracking and editing go on meanwhile."""
        with self._runner.lock:
            snapshot = self._timeline.snapshot()
        return self._downloads.prepare(kind, snapshot)

    def download(self, key: str | None) -> Download | None:
        """An export that was written. Without a key, the last."""
        return self._downloads.find(key)

    def close(self) -> None:
        """Stop tracking, and let go of the saved work."""
        with self._editing:
            self._runner.stop()
            self.store.close()
        self._downloads.close()

    def _lane(self, target: int) -> dict[str, Any]:
        project = self._timeline.project
        keys = [key for key in project.keys if key.id == target]
        return {"id": target, "label": project.labels[target], "keys": keys, **self._timeline.overview(target)}

    def _export_dialog(self) -> dict[str, Any]:
        project = self._timeline.project
        coverage = Coverage(self._timeline)
        lines = {}
        if project.keys and not self._marks_file.fault:
            lines = commands(project, self._location, self._fps, self._marks_file.path)
        return {
            "formats": shown_kinds(lines),
            "command": lines.get("csv", ""),
            "unfinished": coverage.unfinished(),
            "training": f"A training set {coverage.summary(for_training=True)}" if coverage.left_out() else "",
        }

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
            case "tracker":
                return self._choices.applied(project, command.text)
            case "back":
                return msgspec.structs.replace(project, both_ways=True)
        return project

    def _commit_between_runs(self, command: Command, edited: Project) -> None:
        """Tracking goes on after an edit, and begins by itself after a correction. A new target waits to be told."""
        goes_on = self._runner.running
        self._runner.stop()
        pending_before = self._timeline.pending()
        same_targets = len(edited.labels) == len(self._timeline.project.labels)
        try:
            forgot_results = self._commit(command, edited)
            is_correction = forgot_results or (same_targets and self._timeline.pending() > pending_before)
            goes_on = goes_on or is_correction or command.verb in ("track", "back")
        finally:
            self._runner.review()
            if goes_on and command.verb != "stop":
                self._runner.start(backwards_first=command.verb == "back")

    def _commit(self, command: Command, edited: Project) -> bool:
        """Change the store's project, and the timeline with it. True if any results had to be forgotten."""
        with self._runner.lock:
            before = self._timeline.project
            try:
                with self.store.transaction():
                    self._change_history(command, edited)
                    after = self.store.current()
                    if after != before:
                        self.store.count_edit(max(after.labels, default=0))
                    forgot_results = self._timeline.adopt(after)
            except BaseException:
                self._timeline.load()
                raise
            self._ledger.note(command, before, after)
            self._marks_file.write(after)
            return forgot_results

    def _change_history(self, command: Command, edited: Project) -> None:
        if command.verb == "undo":
            self.store.undo()
        elif command.verb == "redo":
            self.store.redo()
        elif edited != self._timeline.project:
            if self._ledger.amends_the_last(command):
                self.store.undo()
            self.store.push(edited)

    def _checked(self, number: int) -> int:
        if not 0 <= number < len(self._times):
            raise InputError(f"The source has no frame {number}.")
        return number
