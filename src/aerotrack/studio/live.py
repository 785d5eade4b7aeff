"""A live source in the studio: the newest frame, and a track that a drag starts or moves."""

import threading
from collections import OrderedDict
from pathlib import Path
from typing import Any

from aerotrack.core.boxes import Box
from aerotrack.core.errors import AerotrackError, InputError
from aerotrack.core.frames import Frame
from aerotrack.core.results import Result
from aerotrack.io.sources.live import LiveSource
from aerotrack.studio.pictures import as_jpeg
from aerotrack.studio.project import Keyframe, Project
from aerotrack.studio.requests import Command
from aerotrack.studio.runner import Pass
from aerotrack.studio.shown import described, shown_target, tracker_choices
from aerotrack.trackers.registry import create, resolved

_KEPT_FRAMES = 6


class LiveSession:
    """A box starts its tracker on the very frame that it was drawn on. Nothing is saved."""

    def __init__(self, source: LiveSource, tracker: str | None, settings: dict[str, str]) -> None:
        self._name, self._work = source.name, Project(resolved(tracker or "auto"), settings)
        create(self._work.tracker, **settings)
        self._frames, self._lock, self._closing = iter(source), threading.Lock(), False
        self._passes, self._shown = dict[int, Pass](), OrderedDict[int, Frame]()
        self._latest: tuple[Frame, dict[int, tuple[Result, bytes]]] = next(self._frames), {}
        self._fault, self._thread = "", threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def state(self) -> dict[str, Any]:
        project = self._work
        return {
            "name": self._name, "live": True, "size": self._latest[0].image.shape[1::-1],
            "running": self._thread.is_alive(), "tracker": project.tracker, "trackers": tracker_choices(project.tracker),
            "fault": self._fault,
            "targets": [{"id": target, "label": label, "keys": []} for target, label in project.labels.items()],
        }  # fmt: skip

    def picture(self, number: int | None, selected: int) -> tuple[bytes, dict[str, Any]]:
        with self._lock:
            frame, found = self._latest
            self._shown[frame.number] = frame
            if len(self._shown) > _KEPT_FRAMES:
                self._shown.popitem(last=False)
        targets = [shown_target(target, result) for target, (result, _) in found.items()]
        signals, response = (found[selected][0].diagnostics, found[selected][1]) if selected in found else ({}, b"")
        return as_jpeg(frame.image), described(frame.number, frame.time, targets, signals, response)

    def obey(self, command: Command) -> None:
        with self._lock:
            if command.verb == "label":
                self._work = self._work.labelled(command.id, command.text)
            elif command.verb == "remove":
                self._work = self._work.unmarked(command.id)
                self._passes.pop(command.id, None)
            elif command.verb == "tracker" and command.text in tracker_choices(self._work.tracker):
                self._work = Project(create(command.text).name, {}, self._work.keys, self._work.labels)
                for target, (result, _) in self._latest[1].items():
                    self._start(target, self._latest[0], result.box)
            elif (
                command.verb == "mark"
                and command.frame in self._shown
                and (box := command.box_in(self._shown[command.frame]))
            ):
                self._start(command.id, self._shown[command.frame], box)
            else:
                raise InputError("That cannot be done on a live source, or its frame has passed.")

    def doubt(self, frame: int, backwards: bool) -> None:
        return None

    def download(self, kind: str) -> str:
        raise InputError("A live source has no exports here. Use aerotrack track.")

    def downloaded(self) -> Path | None:
        return None

    def close(self) -> None:
        self._closing = True
        self._thread.join(2)

    def _start(self, target: int, frame: Frame, box: Box) -> None:
        project, begun = self._work.marked(Keyframe(target, 0, box)), Pass(self._work, target, frame.number, box)
        begun.step(frame)
        self._work, self._passes[target] = project, begun

    def _follow(self) -> None:
        try:
            for frame in self._frames:
                if self._closing:
                    return
                with self._lock:
                    if frame.image.shape != self._latest[0].image.shape:
                        self._passes.clear()
                    self._latest = frame, {target: each.step(frame) for target, each in self._passes.items()}
            self._fault = "The stream has ended."
        except AerotrackError as error:
            self._fault = str(error)
