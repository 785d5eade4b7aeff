"""CVAT for video 1.1, which lists each track whole."""

from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from aerotrack.core.boxes import Box
from aerotrack.core.errors import InputError
from aerotrack.core.steps import Step
from aerotrack.io.exports.annotations import class_name, rounded
from aerotrack.io.exports.base import Context
from aerotrack.io.exports.spool import Spool


class CvatVideo:
    """CVAT carries a box on to the video's end, so a track that stops sooner is closed by one that is `outside`.

    It neither mirrors a video nor makes its pixels square, so the boxes are written in the stored pixels.
    """

    def __init__(self, path: Path, context: Context) -> None:
        self._recording = context.recording
        self._display = context.recording.display if context.recording else None
        self._spool = Spool(path)
        self._labels: dict[int, str] = {}
        self._open_tracks: dict[int, Box] = {}
        self._last_frame = -1
        self._size = 0, 0

    def add(self, step: Step) -> None:
        shown = {target.id: rounded(self._stored(target.result.box)) for target in step.visible}
        elements: dict[object, bytes] = {key: self._closing(key) for key in self._open_tracks if key not in shown}
        elements |= {key: _element(step.frame, box, outside=False) for key, box in shown.items()}
        self._spool.add(elements)
        self._labels |= {target.id: class_name(target) for target in step.visible}
        self._open_tracks = shown
        self._last_frame = step.frame
        self._size = self._display.stored_size if self._display else step.size

    def close(self) -> None:
        length = self._source_length()
        with self._spool.final_file() as file:
            file.write("".join(self._heading(length)).encode())
            for key, label in sorted(self._labels.items()):
                file.write(f'  <track id="{key}" label={quoteattr(label)} source="auto">\n'.encode())
                file.writelines(self._spool.parts(key))
                if key in self._open_tracks and self._last_frame + 1 < length:
                    file.write(self._closing(key))
                file.write(b"  </track>\n")
            file.write(b"</annotations>\n")

    def _stored(self, box: Box) -> Box:
        return self._display.stored_box(box) if self._display else box

    def _source_length(self) -> int:
        """Counted, for the number that a container states may be missing, or include frames that were trimmed off."""
        try:
            counted = len(self._recording.times()) if self._recording else 0
        except InputError:  # It can no longer be opened, and the boxes must still be written.
            counted = 0
        return max(counted, self._last_frame + 1)

    def _closing(self, key: int) -> bytes:
        return _element(self._last_frame + 1, self._open_tracks[key], outside=True)

    def _heading(self, length: int) -> Iterator[str]:
        yield '<?xml version="1.0" encoding="utf-8"?>\n'
        yield "<annotations>\n  <version>1.1</version>\n  <meta>\n    <task>\n"
        yield f"      <size>{length}</size>\n"
        yield "      <mode>interpolation</mode>\n"
        yield "      <start_frame>0</start_frame>\n"
        yield f"      <stop_frame>{length - 1}</stop_frame>\n"
        yield "      <labels>\n"
        for label in dict.fromkeys(self._labels.values()):
            yield f"        <label><name>{escape(label)}</name><type>rectangle</type><attributes/></label>\n"
        yield "      </labels>\n"
        width, height = self._size
        if width:
            yield f"      <original_size><width>{width}</width><height>{height}</height></original_size>\n"
        yield "    </task>\n  </meta>\n"


def _element(frame: int, box: Box, outside: bool) -> bytes:
    corners = f'xtl="{box.x:.2f}" ytl="{box.y:.2f}" xbr="{box.x + box.w:.2f}" ybr="{box.y + box.h:.2f}"'
    flags = f'keyframe="1" outside="{outside:d}" occluded="0"'
    return f'    <box frame="{frame}" {flags} {corners} z_order="0"/>\n'.encode()
