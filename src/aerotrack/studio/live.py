"""A live source in the studio: the newest frame, and a track that a drag starts or moves."""

import threading
from collections import OrderedDict
from pathlib import Path
from typing import Any

from aerotrack.core.boxes import Box
from aerotrack.core.errors import AerotrackError, InputError
from aerotrack.core.frames import Frame
from aerotrack.core.results import Result
from aerotrack.core.steps import Target
from aerotrack.imaging.picture import Picture
from aerotrack.io.sources.live import LiveSource
from aerotrack.pipeline.loop import run
from aerotrack.studio.passes import Pass, explained
from aerotrack.studio.pictures import as_jpeg
from aerotrack.studio.project import Keyframe, Project
from aerotrack.studio.requests import Command
from aerotrack.studio.shown import described, shown_target, tracker_choices
from aerotrack.trackers.registry import DEFAULT, create, resolved

# A box can be drawn on any of the last this many frames that the page was sent.
_KEPT_FRAMES = 6
_CLOSING_SECONDS = 2


class LiveSession:
    """A box starts its tracker on the very frame that it was drawn on. Nothing is saved.

    It is also the `MultiTracker` that its own thread runs.
    """

    def __init__(self, source: LiveSource, tracker: str | None, settings: dict[str, str]) -> None:
        self._name = source.name
        self._project = Project(resolved(tracker or DEFAULT), settings)
        create(self._project.tracker, **settings)  # Refuses a bad name or setting before the source is opened.
        self._lock = threading.Lock()
        self._passes: dict[int, Pass] = {}
        self._shown: OrderedDict[int, Frame] = OrderedDict()
        self._frames = iter(source)
        self._latest = next(self._frames)
        self._found: dict[int, tuple[Result, bytes]] = {}
        """In the latest frame: each target's result and response map."""
        self._fault = ""
        self._closing = False
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def state(self) -> dict[str, Any]:
        """Everything that the page shows, but for the picture."""
        project = self._project
        return {
            "name": self._name,
            "live": True,
            "size": self._latest.size,
            "running": self._thread.is_alive(),
            "tracker": project.tracker,
            "trackers": tracker_choices(project.tracker),
            "fault": self._fault,
            "targets": [{"id": target, "label": label, "keys": []} for target, label in project.labels.items()],
        }

    def picture(self, number: int | None, selected: int) -> tuple[bytes, dict[str, Any]]:
        """The latest frame's JPEG, whichever is asked for, and its boxes."""
        with self._lock:
            frame = self._latest
            found = self._found
            self._shown[frame.number] = frame
            if len(self._shown) > _KEPT_FRAMES:
                self._shown.popitem(last=False)
        targets = [shown_target(target, result) for target, (result, _) in found.items()]
        result, response = found.get(selected, (None, b""))
        signals = result.diagnostics if result else {}
        return as_jpeg(frame.image), described(frame.number, frame.time, targets, signals, response)

    def obey(self, command: Command) -> None:
        """Carry out one of the commands that make sense on a live source."""
        with self._lock:
            match command.verb:
                case "label":
                    self._project = self._project.labelled(command.id, command.text)
                case "remove":
                    self._project = self._project.without(command.id)
                    self._passes.pop(command.id, None)
                case "tracker" if command.text in tracker_choices(self._project.tracker):
                    self._project = Project(create(command.text).name, {}, self._project.keys, self._project.labels)
                    for target, (result, _) in self._found.items():
                        self._start(target, self._latest, result.box)
                case "mark" if command.frame in self._shown and (box := command.box_in(self._shown[command.frame])):
                    self._start(command.id, self._shown[command.frame], box)
                case _:
                    raise InputError("That cannot be done on a live source, or its frame has passed.")

    def doubt(self, frame: int, backwards: bool) -> None:
        """There are no other frames to go to."""

    def download(self, kind: str) -> str:
        """Always refused."""
        raise InputError("A live source has no exports here. Use aerotrack track.")

    def downloaded(self) -> Path | None:
        """There is never one."""
        return None

    def close(self) -> None:
        """Stop tracking. A source that is quiet is not waited for."""
        self._closing = True
        self._thread.join(_CLOSING_SECONDS)

    def update(self, frame: Frame, picture: Picture) -> list[Target]:
        """Move every pass on, and make this the frame that the page gets."""
        with self._lock:
            targets = [each.update(frame) for _, each in sorted(self._passes.items())]
            self._latest = frame
            self._found = {key: explained(result) for key, _, result in targets}
        return targets

    def _start(self, target: int, frame: Frame, box: Box) -> None:
        project = self._project.marked(Keyframe(target, 0, box))
        begun = Pass(project, target, box)
        begun.update(frame)
        self._project = project
        self._passes[target] = begun

    def _follow(self) -> None:
        try:
            for _ in run(self._frames, self):
                if self._closing:
                    return
            self._fault = "The stream has ended."
        except AerotrackError as error:
            self._fault = str(error)
