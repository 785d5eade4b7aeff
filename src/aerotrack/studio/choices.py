"""Which trackers the page may choose. Only the command line can name code to import, or give settings."""

import logging
from typing import NamedTuple, Self

import msgspec

from aerotrack.core.errors import InputError
from aerotrack.studio.project import Project
from aerotrack.trackers.catalogue import GROUPS, PEERS
from aerotrack.trackers.registry import DEFAULT, create, resolved

_log = logging.getLogger("aerotrack")


class Choice(NamedTuple):
    """A tracker with its settings."""

    tracker: str
    settings: dict[str, str]

    @classmethod
    def checked(cls, tracker: str | None, settings: dict[str, str]) -> Self:
        """Refuse a bad name or setting, or a tracker whose weights are missing."""
        name = resolved(tracker or DEFAULT)
        create(name, **settings)
        return cls(name, settings)

    @classmethod
    def of(cls, project: Project) -> Self:
        """The one that it is tracked with."""
        return cls(project.tracker, project.settings)

    def __str__(self) -> str:
        listed = ", ".join(f"{name}={value}" for name, value in self.settings.items())
        return f"{self.tracker} ({listed or 'default settings'})"


class Choices:
    """The built-in trackers, and the one that the command line `named`, if it did."""

    def __init__(self, named: Choice | None) -> None:
        self._named = named

    def shown(self, project: Project) -> dict[str, object]:
        """The page's menu. It cannot choose other settings for the same tracker, so those are offered apart."""
        return {"tracker": project.tracker, "trackers": self._menu(project), "offer": self._offer(project)}

    def applied(self, project: Project, name: str) -> Project:
        """The project with the tracker of this name."""
        if self._named and name == self._named.tracker:
            choice = self._named
        elif name == project.tracker:
            return project
        elif name in self._menu(project):
            choice = Choice.checked(name, {})
        else:
            raise InputError(f"There is no tracker {name!r}.")
        return msgspec.structs.replace(project, tracker=choice.tracker, settings=choice.settings)

    def may_run(self, tracker: str) -> bool:
        """Saved work may come from anyone, so its own word is not enough for a module:Class."""
        return ":" not in tracker or (self._named is not None and tracker == self._named.tracker)

    def tell_if_unused(self, project: Project, settings: dict[str, str]) -> None:
        """Say on the terminal that --tracker, or these values of --set, are not what saved work goes on with."""
        kept = f"The saved work keeps its tracker, {Choice.of(project)}"
        if offer := self._offer(project):
            _log.warning('%s. To track it again with the settings given, press "Use %s" on the page.', kept, offer)
        elif self._named and self._named != Choice.of(project):
            _log.warning("%s. To track it again with %s, choose that under Tracker on the page.", kept, self._named)
        elif not self._named and settings and settings != project.settings:
            _log.warning("%s. To be offered other settings on the page, give --tracker with --set.", kept)

    def _menu(self, project: Project) -> dict[str, str]:
        """Each name, with the title of its group."""
        groups = {name: title for title, entries in GROUPS.items() for name in entries if name not in PEERS}
        in_use = [project.tracker, self._named.tracker] if self._named else [project.tracker]
        return {name: "Yours" for name in in_use if name not in groups} | groups

    def _offer(self, project: Project) -> str:
        if self._named and self._named.tracker == project.tracker and self._named.settings != project.settings:
            return str(self._named)
        return ""
