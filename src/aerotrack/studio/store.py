"""The saved work: an SQLite file, in which every change is a transaction."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from aerotrack.core.errors import InputError, OutputError
from aerotrack.core.results import Result
from aerotrack.studio.project import Project

VERSION, _APPLICATION = 1, int.from_bytes(b"aero")
_UNDO_STEPS = 200
_SCHEMA = f"""BEGIN;
CREATE TABLE source (fingerprint TEXT);
CREATE TABLE history (step INTEGER PRIMARY KEY, undone INTEGER, work TEXT);
CREATE TABLE results (id INTEGER, frame INTEGER, x REAL, y REAL, w REAL, h REAL, confidence REAL, state TEXT,
                      signals TEXT, response BLOB, PRIMARY KEY (id, frame));
PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {VERSION};"""


class Store:
    """Call it from one thread at a time."""

    def __init__(self, path: Path, fingerprint: str, first: Project) -> None:
        self.path = path
        try:
            self._db = sqlite3.connect(path, timeout=0, check_same_thread=False)
            self._db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
            if not self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
                self._db.executescript(_SCHEMA)
                self._db.execute("INSERT INTO source VALUES (?)", (fingerprint,))
                self.push(first)
                self._db.commit()
            self._check(fingerprint)
        except (sqlite3.Error, msgspec.DecodeError) as error:
            cause = "another studio has it open" if "locked" in str(error) else error
            raise InputError(f"Cannot keep the work in {path}: {cause}. Name another file with --work.") from error

    def _check(self, fingerprint: str) -> None:
        application, version = (self._one(f"PRAGMA {name}") for name in ("application_id", "user_version"))
        if application != _APPLICATION:
            raise sqlite3.DatabaseError("it is another program's file")
        if version > VERSION:
            raise sqlite3.DatabaseError("a later aerotrack saved it")
        if self._one("SELECT fingerprint FROM source") != fingerprint:
            raise sqlite3.DatabaseError("it holds the work on another source")
        self.current()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            with self._db:
                yield
        except sqlite3.Error as error:
            raise OutputError(f"Cannot write {self.path}: {error}.") from error

    def current(self) -> Project:
        return msgspec.json.decode(
            self._one("SELECT work FROM history WHERE NOT undone ORDER BY step DESC"), type=Project
        )

    def push(self, project: Project) -> None:
        self._db.execute(
            "DELETE FROM history WHERE undone OR step < (SELECT MAX(step) FROM history WHERE NOT undone) - ?",
            (_UNDO_STEPS,),
        )
        self._db.execute("INSERT INTO history VALUES (NULL, 0, ?)", (msgspec.json.encode(project).decode(),))

    def steps(self) -> tuple[int, int]:
        """How many can be undone, and redone."""
        return self._db.execute("SELECT SUM(NOT undone) - 1, SUM(undone) FROM history").fetchone()

    def travel(self, back: bool) -> None:
        if self.steps()[not back]:
            step = "MAX(step) FROM history WHERE NOT undone" if back else "MIN(step) FROM history WHERE undone"
            self._db.execute(f"UPDATE history SET undone = NOT undone WHERE step = (SELECT {step})")

    def add(self, target: int, frame: int, result: Result, response: bytes) -> None:
        signals = msgspec.json.encode({name: float(value) for name, value in result.diagnostics.items()}).decode()
        values = target, frame, *result.box, result.confidence, str(result.state), signals, response
        self._db.execute("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)

    def drop(self, target: int, first: int, last: int) -> None:
        self._db.execute("DELETE FROM results WHERE id = ? AND frame BETWEEN ? AND ?", (target, first, last))

    def rows(self) -> Iterator[tuple[Any, ...]]:
        return self._db.execute("SELECT id, frame, x, y, w, h, confidence, state FROM results")

    def insight(self, target: int, frame: int) -> tuple[dict[str, float], bytes]:
        row = self._db.execute(
            "SELECT signals, response FROM results WHERE id = ? AND frame = ?", (target, frame)
        ).fetchone()
        return (msgspec.json.decode(row[0]), row[1]) if row else ({}, b"")

    def close(self) -> None:
        self._db.close()

    def _one(self, query: str) -> Any:
        return self._db.execute(query).fetchone()[0]
