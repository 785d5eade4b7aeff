"""A live source in the studio: the newest frame, and a track that a drag starts or moves."""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from aerotrack.core.boxes import Box
from aerotrack.core.errors import AerotrackError, InputError
from aerotrack.core.frames import Frame
from aerotrack.core.results import Result, State
from aerotrack.core.steps import Target
from aerotrack.imaging.picture import Picture
from aerotrack.io.sources.live import LiveSource
from aerotrack.pipeline.loop import run
from aerotrack.studio.choices import Choice, Choices
from aerotrack.studio.faults import reported
from aerotrack.studio.ledger import Ledger
from aerotrack.studio.live.stream import Stream
from aerotrack.studio.passes import Pass
from aerotrack.studio.pictures import as_jpeg
from aerotrack.studio.project import Keyframe, Project
from aerotrack.studio.requests import Command
from aerotrack.studio.shown import described, shown_target

# A box can be drawn on any of the last this many frames that its tab was sent,
_KEPT_FRAMES = 6
# in any of the this many tabs that asked last. A frame takes much memory.
_KEPT_TABS = 4
_CLOSING_SECONDS = 2


class LiveSession:
    """A box starts its tracker on the very frame that it was drawn on. Nothing is saved.

    It is also the `MultiTracker` that its own thread runs. `reopen` gives a source in place of one that has failed.
    """

    def __init__(
        self,
        source: LiveSource,
        tracker: str | None,
        settings: dict[str, str],
        reopen: Callable[[], LiveSource] | None = None,
    ) -> None:
        first = Choice.checked(tracker, settings)
        self._name = source.name
        self._choices = Choices(first)
        self._project = Project(*first)
        self._ledger = Ledger()
        self._lock = threading.Lock()
        self._passes: dict[int, Pass] = {}
        self._stopped: dict[int, str] = {}
        """For each target that is no longer followed: why not."""
        self._shown: OrderedDict[str, deque[Frame]] = OrderedDict()
        self._stream = Stream(source, reopen)
        self._latest = self._stream.first
        self._found: dict[int, tuple[Result, bytes]] = {}
        """In the latest frame: each target's result and response map."""
        self._failure = ""
        self._closing = False
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def pulse(self) -> dict[str, Any]:
        """The part of the state that shows whether the rest has changed. It waits for no tracker."""
        standstill = self._failure or self._stream.fault
        reasons = list(self._stopped.values())
        fault = standstill or (f"{reasons[-1]} Draw its box to follow it again." if reasons else "")
        return {"revision": self._ledger.revision, "running": not standstill, "fault": fault}

    def state(self) -> dict[str, Any]:
        """Everything that the page shows, but for the picture."""
        pulse = self.pulse()  # First, so that the revision is never newer than what is shown.
        project = self._project
        return {
            **pulse,
            **self._choices.shown(project),
            "name": self._name,
            "live": True,
            "size": self._latest.size,
            "targets": [{"id": target, "label": label, "keys": []} for target, label in project.labels.items()],
        }

    def picture(self, number: int | None, selected: int | None, tab: str = "") -> tuple[bytes, dict[str, Any]]:
        """The latest frame's JPEG, whichever is asked for, and its boxes."""
        with self._lock:
            frame = self._latest
            found = dict(self._found)
            status = "stopped" if selected in self._stopped else None
            self._keep_for(tab, frame)
        targets = [shown_target(target, result) for target, (result, _) in found.items()]
        signals: Mapping[str, float] = {}
        response = b""
        if selected in found:
            result, response = found[selected]
            signals = result.diagnostics
        return as_jpeg(frame.image), described(frame.number, frame.time, targets, signals, response, status)

    def obey(self, command: Command) -> int:
        """Carry out one of the commands that make sense on a live source, and return its target's id."""
        with self._lock:
            command = self._ledger.addressed(command)
            if not self._ledger.is_done(command):
                self._ledger.check(command)
                before = self._project
                self._carry_out(command)
                self._ledger.note(command, before, self._project)
            return command.id

    def doubt(self, frame: int, selected: int | None, backwards: bool) -> None:
        """There are no other frames to go to."""

    def export(self, kind: str) -> NoReturn:
        """Always refused."""
        raise InputError("A live source has no exports here. Use aerotrack track.")

    def download(self, key: str | None) -> None:
        """There is never one."""

    def close(self) -> None:
        """Stop tracking. A source that is quiet is not waited for."""
        self._closing = True
        self._thread.join(_CLOSING_SECONDS)

    def update(self, frame: Frame, picture: Picture) -> list[Target]:
        """Move every pass on, and make this the frame that the page gets. One that fails stops no other."""
        with self._lock:
            self._latest = frame
            for target, each in list(self._passes.items()):
                try:
                    self._found[target] = each.update(frame)
                except AerotrackError as error:
                    self._stop(target, str(error))
            return [Target(target, "", result) for target, (result, _) in sorted(self._found.items())]

    def _carry_out(self, command: Command) -> None:
        match command.verb:
            case "label":
                self._project = self._project.labelled(command.id, command.text)
            case "remove":
                self._project = self._project.without(command.id)
                self._forget(command.id)
            case "tracker":
                self._hand_over(self._choices.applied(self._project, command.text))
            case "mark" if (frame := self._shown_frame(command)) and (box := command.box_in(frame)):
                self._start(command.id, frame, box)
            case _:
                raise InputError("That cannot be done on a live source, or its frame has passed.")

    def _hand_over(self, project: Project) -> None:
        """Start the project's tracker on each target. A lost one's box is a guess, which it would take for true."""
        if project == self._project:
            return
        self._project = project
        for target, (result, _) in list(self._found.items()):
            if result.state == State.LOST:
                self._stop(target, f"Target {target} was lost when the tracker changed.")
                continue
            try:
                self._start(target, self._latest, result.box)
            except AerotrackError as error:
                self._stop(target, str(error))

    def _start(self, target: int, frame: Frame, box: Box) -> None:
        project = self._project.marked(Keyframe(target, 0, box))
        begun = Pass(project, target, box)
        found = begun.update(frame)
        self._forget(target)
        self._project = project
        self._passes[target] = begun
        if frame is self._latest:
            self._found[target] = found

    def _stop(self, target: int, reason: str) -> None:
        self._forget(target)
        self._stopped[target] = reason

    def _forget(self, target: int) -> None:
        self._passes.pop(target, None)
        self._found.pop(target, None)
        self._stopped.pop(target, None)

    def _keep_for(self, tab: str, frame: Frame) -> None:
        """Each tab has its own, since one holds its frame still for a drag while another goes on."""
        self._shown.setdefault(tab, deque(maxlen=_KEPT_FRAMES)).append(frame)
        self._shown.move_to_end(tab)
        if len(self._shown) > _KEPT_TABS:
            self._shown.popitem(last=False)

    def _shown_frame(self, command: Command) -> Frame | None:
        return next((frame for frame in self._shown.get(command.tab, ()) if frame.number == command.frame), None)

    def _follow(self) -> None:
        try:
            for _ in run(self._stream, self):
                if self._closing:
                    return
        except Exception as error:
            self._failure = f"The picture has stopped. {reported(error)} Start the studio again to go on."
