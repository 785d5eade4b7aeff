"""Which tab changed what, so that no tab undoes, removes or replaces something that it has not seen."""

from typing import NamedTuple

import msgspec

from aerotrack.core.errors import InputError
from aerotrack.studio.project import Project
from aerotrack.studio.requests import Command


class _Change(NamedTuple):
    """What one command did."""

    revision: int
    command: Command
    labels: set[int]
    """The targets that were labelled, made or removed."""
    marks: set[tuple[int, int]]
    """Each a target and a frame."""
    removed: set[int]

    def clashes_with(self, command: Command) -> bool:
        match command.verb:
            case "undo" | "redo" | "tracker":
                return True
            case "remove" | "unmark":
                return command.id in self.labels or any(target == command.id for target, _ in self.marks)
            case "label":
                return command.id in self.labels
            case "mark":
                return command.id in self.removed or (command.id, command.frame) in self.marks
        return False


class Ledger:
    """Call it from one thread at a time. `revision` counts the edits, and `last_id` is the highest id ever used."""

    def __init__(self, revision: int = 0, last_id: int = 0) -> None:
        self.revision = revision
        self.last_id = last_id
        self._changes: list[_Change] = []
        self._ids_of_drafts: dict[str, int] = {}
        self._last_serials: dict[str, int] = {}

    def addressed(self, command: Command) -> Command:
        """With the id of its draft. A new one gets an id that no target has had, so none is mistaken for another."""
        if not command.draft:
            return command
        return msgspec.structs.replace(command, id=self._ids_of_drafts.get(command.draft, self.last_id + 1))

    def is_done(self, command: Command) -> bool:
        """A tab that got no answer sends its command again."""
        return 0 < command.serial <= self._last_serials.get(command.tab, 0)

    def check(self, command: Command) -> None:
        """Refuse a command that clashes with what another tab did after the revision that this one showed."""
        if command.seen is None:
            return
        for change in reversed(self._changes):
            if change.revision <= command.seen:
                return
            if change.command.tab != command.tab and change.clashes_with(command):
                raise InputError("That was not done, because another tab had just changed the work. Look again.")

    def amends_the_last(self, command: Command) -> bool:
        """Whether it goes on typing the label that was the last edit. The two are then undone as one."""
        if not (command.typing and self._changes):
            return False
        last = self._changes[-1].command
        return (last.verb, last.typing, last.id) == (command.verb, command.typing, command.id)

    def note(self, command: Command, before: Project, after: Project) -> None:
        """Record a command that was carried out."""
        self._last_serials[command.tab] = command.serial
        if command.draft and command.id in after.labels:
            self._ids_of_drafts[command.draft] = command.id
        if before == after:
            return
        self.revision += 1
        self.last_id = max([self.last_id, *after.labels])
        labels = {target for target, _ in before.labels.items() ^ after.labels.items()}
        marks = {(key.id, key.frame) for key in set(before.keys) ^ set(after.keys)}
        self._changes.append(_Change(self.revision, command, labels, marks, before.labels.keys() - after.labels.keys()))
