"""The marks as a CSV file beside the saved work, for `aerotrack track --targets`."""

import logging
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path

from aerotrack.core.errors import OutputError
from aerotrack.io.outputs import write_atomically, writing
from aerotrack.studio.project import Project

_log = logging.getLogger("aerotrack")


class MarksFile:
    """It only copies the saved work, so a failure to write it stops nothing. `history` gives the earlier projects."""

    def __init__(self, path: Path, history: Callable[[], Iterable[Project]]) -> None:
        self.path = path
        self.fault = ""
        """Why the file is out of date, if it is."""
        self._history = history
        self._written = b""

    def write(self, project: Project) -> None:
        """Bring it up to date. A file that holds someone else's writing is moved aside first."""
        text = project.as_csv()
        try:
            with writing(self.path):
                found = self.path.read_bytes() if self.path.exists() else b""
                if found and not self._is_ours(found):
                    self._move_aside()
            if found or project.keys:
                write_atomically(self.path, text)
        except OutputError as error:
            self.fault = f"The work is saved, but not its copy of the marks. {error}"
        else:
            self.fault = ""
            self._written = text.encode()

    def _is_ours(self, found: bytes) -> bool:
        return found == self._written or any(found == project.as_csv().encode() for project in self._history())

    def _move_aside(self) -> None:
        names = (self.path.with_suffix(f".edited-{number}.csv") for number in count(1))
        kept = self.path.rename(next(name for name in names if not name.exists()))
        _log.warning("%s was changed outside the studio, which does not read it. It is kept as %s.", self.path, kept)
