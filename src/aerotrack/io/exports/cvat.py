"""CVAT for video 1.1. It lists each track whole, so boxes wait in a temporary database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from aerotrack.core.boxes import Box
from aerotrack.core.errors import OutputError
from aerotrack.core.steps import Step
from aerotrack.io.exports.annotations import class_name, rounded
from aerotrack.io.outputs import replacing


class CvatVideo:
    def __init__(self, path: Path, length: int | None) -> None:
        """`length` is the source's. CVAT carries an open track to its end, so one that stops sooner is closed."""
        self._path, self._length = path, length
        self._spool = sqlite3.connect("")
        self._spool.execute("CREATE TABLE boxes (id, element)")
        self._labels: dict[int, str] = {}
        self._open: dict[int, Box] = {}
        self._frame, self._size = -1, (0, 0)

    def add(self, step: Step) -> None:
        shown = {target.id: rounded(target.result.box) for target in step.visible}
        self._labels |= {target.id: class_name(target) for target in step.visible}
        self._close_tracks([key for key in self._open if key not in shown])
        self._frame, self._size, self._open = step.frame, step.size, shown
        for key, box in shown.items():
            self._keep(key, step.frame, box, outside=False)

    def close(self) -> None:
        if self._frame + 1 < (self._length or 0):
            self._close_tracks(list(self._open))
        with closing(self._spool), replacing(self._path) as scratch, scratch.open("w", encoding="utf-8") as file:
            file.writelines(self._lines())

    def _close_tracks(self, keys: list[int]) -> None:
        for key in keys:
            self._keep(key, self._frame + 1, self._open[key], outside=True)

    def _keep(self, key: int, frame: int, box: Box, outside: bool) -> None:
        corners = f'xtl="{box.x:.2f}" ytl="{box.y:.2f}" xbr="{box.x + box.w:.2f}" ybr="{box.y + box.h:.2f}"'
        element = f'    <box frame="{frame}" keyframe="1" outside="{outside:d}" occluded="0" {corners} z_order="0"/>\n'
        try:
            self._spool.execute("INSERT INTO boxes VALUES (?, ?)", (key, element))
        except sqlite3.OperationalError as error:
            raise OutputError(f"Cannot write {self._path}: {error}.") from error

    def _lines(self) -> Iterator[str]:
        length, (width, height) = self._length or self._frame + 1, self._size
        yield '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n  <version>1.1</version>\n  <meta>\n    <task>\n'
        yield f"      <size>{length}</size>\n      <mode>interpolation</mode>\n"
        yield f"      <start_frame>0</start_frame>\n      <stop_frame>{length - 1}</stop_frame>\n      <labels>\n"
        for label in dict.fromkeys(self._labels.values()):
            yield f"        <label><name>{escape(label)}</name><type>rectangle</type><attributes/></label>\n"
        yield "      </labels>\n"
        if width:
            yield f"      <original_size><width>{width}</width><height>{height}</height></original_size>\n"
        yield "    </task>\n  </meta>\n"
        self._spool.execute("CREATE INDEX by_id ON boxes (id)")
        for key, label in sorted(self._labels.items()):
            yield f'  <track id="{key}" label={quoteattr(label)} source="auto">\n'
            yield from (
                row[0] for row in self._spool.execute("SELECT element FROM boxes WHERE id = ? ORDER BY rowid", (key,))
            )
            yield "  </track>\n"
        yield "</annotations>\n"
