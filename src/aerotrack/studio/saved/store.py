"""The saved work: an SQLite file, in which every change is a transaction."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from aerotrack.core.boxes import Box
from aerotrack.core.errors import InputError, OutputError
from aerotrack.core.results import Mask, Result, State
from aerotrack.studio.project import Project

VERSION = 2
_APPLICATION = int.from_bytes(b"aero")
_UNDO_STEPS = 200

# A new file is made in format 1, and then takes the same steps as an old one.
_FIRST_FORMAT = (
    "CREATE TABLE source (fingerprint TEXT)",
    "CREATE TABLE history (step INTEGER PRIMARY KEY, undone INTEGER, work TEXT)",
    "CREATE TABLE results (id INTEGER, frame INTEGER, x REAL, y REAL, w REAL, h REAL, confidence REAL, state TEXT,"
    " signals TEXT, response BLOB, PRIMARY KEY (id, frame))",
    f"PRAGMA application_id = {_APPLICATION}",
    "PRAGMA user_version = 1",
)
_MIGRATIONS = {
    2: (
        "ALTER TABLE results ADD COLUMN mask BLOB",
        "ALTER TABLE results ADD COLUMN extras TEXT",
        "CREATE TABLE counts (revision INTEGER, last_id INTEGER)",
        "INSERT INTO counts SELECT 0, IFNULL(MAX(CAST(key AS INTEGER)), 0) FROM history, json_each(work, '$.labels')",
    ),
}
"""For each format: the statements that lead to it from the one before."""


class History(NamedTuple):
    """How many edits can be undone, and how many redone."""

    undo: int
    redo: int


class Store:
    """Call it from one thread at a time. It keeps the file locked until it is closed. A new one holds `first`.

    `convert` is `FirstFormat.convert`, for the same source as the fingerprint.
    """

    def __init__(
        self,
        path: Path,
        fingerprint: str,
        first: Project | None,
        convert: Callable[[sqlite3.Connection, str], bool],
    ) -> None:
        self.path = path
        try:
            self._db = sqlite3.connect(path, timeout=0, check_same_thread=False)
            self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
            with self._db:
                self._db.execute("BEGIN EXCLUSIVE")
                if first and not self._one("SELECT COUNT(*) FROM sqlite_master"):
                    self._create(fingerprint, first)
                else:
                    self._check_format()
                    self._check_source(fingerprint, convert)
                self._migrate()
                self.current()
        except (sqlite3.Error, msgspec.DecodeError) as error:
            cause = "another studio has it open" if "locked" in str(error) else error
            raise InputError(f"Cannot keep the work in {path}: {cause}. Name another file with --work.") from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the changes inside are saved, or none."""
        if not self.path.exists():  # SQLite would go on writing to a file that nobody can open again.
            raise OutputError(f"Cannot write {self.path}: it was moved or deleted.")
        try:
            with self._db:
                yield
        except sqlite3.Error as error:
            raise OutputError(f"Cannot write {self.path}: {error}.") from error

    def current(self) -> Project:
        """After the last edit that is not undone."""
        text = self._one("SELECT work FROM history WHERE NOT undone ORDER BY step DESC")
        return msgspec.json.decode(text, type=Project)

    def projects(self) -> Iterator[Project]:
        """All that undo and redo can reach, the latest first."""
        for (text,) in self._db.execute("SELECT work FROM history ORDER BY step DESC").fetchall():
            yield msgspec.json.decode(text, type=Project)

    def counts(self) -> tuple[int, int]:
        """The number of edits so far, and the highest id that a target has had. Undo lowers neither."""
        return self._db.execute("SELECT revision, last_id FROM counts").fetchone()

    def count_edit(self, highest_id: int) -> None:
        """Add to `counts` an edit after which this is the highest id."""
        self._db.execute("UPDATE counts SET revision = revision + 1, last_id = MAX(last_id, ?)", (highest_id,))

    def push(self, project: Project) -> None:
        """Record an edit. Those that were undone, and the oldest, are forgotten."""
        self._db.execute("DELETE FROM history WHERE undone")
        self._db.execute("DELETE FROM history WHERE step < (SELECT MAX(step) FROM history) - ?", (_UNDO_STEPS,))
        self._db.execute("INSERT INTO history VALUES (NULL, 0, ?)", (msgspec.json.encode(project).decode(),))

    def history(self) -> History:
        """The first entry is the empty project, and not an edit."""
        return History(*self._db.execute("SELECT SUM(NOT undone) - 1, SUM(undone) FROM history").fetchone())

    def undo(self) -> None:
        """Where there is nothing to undo, nothing happens."""
        if self.history().undo:
            self._db.execute(
                "UPDATE history SET undone = 1 WHERE step = (SELECT MAX(step) FROM history WHERE NOT undone)"
            )

    def redo(self) -> None:
        """Where there is nothing to redo, nothing happens."""
        self._db.execute("UPDATE history SET undone = 0 WHERE step = (SELECT MIN(step) FROM history WHERE undone)")

    def add(self, target: int, frame: int, result: Result, response: bytes) -> None:
        """Save a result with its response map, in place of any earlier one."""
        signals = msgspec.json.encode({name: float(value) for name, value in result.diagnostics.items()}).decode()
        mask = result.mask.packed() if result.mask else None
        extras = msgspec.json.encode(result.extras).decode() if result.extras else None
        values = target, frame, *result.box, result.confidence, str(result.state), signals, response, mask, extras
        self._db.execute("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)

    def drop(self, target: int, first: int, last: int) -> None:
        """Delete a target's results in these frames, both included."""
        self._db.execute("DELETE FROM results WHERE id = ? AND frame BETWEEN ? AND ?", (target, first, last))

    def results(self) -> Iterator[tuple[int, int, Result]]:
        """Each with its target and frame. The signals stay here until `insight` is asked for them."""
        rows = self._db.execute("SELECT id, frame, x, y, w, h, confidence, state, mask, extras FROM results")
        for target, frame, x, y, w, h, confidence, state, packed, text in rows:
            mask = Mask.unpacked(packed) if packed else None
            extras = msgspec.json.decode(text) if text else {}
            yield target, frame, Result(Box(x, y, w, h), confidence, State(state), mask=mask, extras=extras)

    def insight(self, target: int, frame: int) -> tuple[dict[str, float], bytes]:
        """A result's signals and response map. Both are empty where there is no result."""
        query = "SELECT signals, response FROM results WHERE id = ? AND frame = ?"
        row = self._db.execute(query, (target, frame)).fetchone()
        return (msgspec.json.decode(row[0]), row[1]) if row else ({}, b"")

    def close(self) -> None:
        """Let go of the file."""
        self._db.close()

    def _create(self, fingerprint: str, first: Project) -> None:
        for statement in _FIRST_FORMAT:
            self._db.execute(statement)
        self._db.execute("INSERT INTO source VALUES (?)", (fingerprint,))
        self.push(first)

    def _check_format(self) -> None:
        if self._one("PRAGMA application_id") != _APPLICATION:
            raise sqlite3.DatabaseError("it is another program's file")
        if self._one("PRAGMA user_version") > VERSION:
            raise sqlite3.DatabaseError("a later aerotrack saved it")

    def _check_source(self, fingerprint: str, convert: Callable[[sqlite3.Connection, str], bool]) -> None:
        saved = self._one("SELECT fingerprint FROM source")
        if self._one("PRAGMA user_version") == 1 and convert(self._db, saved):
            self._db.execute("UPDATE source SET fingerprint = ?", (fingerprint,))
        elif saved != fingerprint:
            raise sqlite3.DatabaseError("it holds the work on another source")

    def _migrate(self) -> None:
        for version in range(self._one("PRAGMA user_version") + 1, VERSION + 1):
            for statement in _MIGRATIONS[version]:
                self._db.execute(statement)
            self._db.execute(f"PRAGMA user_version = {version}")

    def _one(self, query: str) -> Any:
        return self._db.execute(query).fetchone()[0]
