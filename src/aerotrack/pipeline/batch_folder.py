"""A batch's folder: a CSV for each source, and the receipts that say where each came from."""

import logging
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from aerotrack.core.errors import OutputError
from aerotrack.io.outputs import Output, file_name, write_atomically, writing
from aerotrack.io.receipts import Receipt, ReceiptFolder, digest
from aerotrack.pipeline.provenance import are_current

_log = logging.getLogger("aerotrack")


class BatchFolder:
    """Several manifests may share one. No source's track replaces another's, and no part of a track a whole one."""

    def __init__(self, folder: Path, sources: Iterable[Path]) -> None:
        self._folder = folder
        self._receipts = ReceiptFolder(folder / ".receipts")
        self._uses = Counter(name.casefold() for source in sources for name in _names_for(source)[:-1])
        self._taken = {path.stem.casefold(): path.stem for path in folder.glob("*.csv")}

    def track_of(self, source: Path, data: str) -> Path:
        """Its own name or, where another source has or shares that, with its folder's, or with a digest of its path."""
        names = _names_for(source)
        route = self.route_to(source)
        for name in names:
            for receipt in self._receipts.read(name):
                if receipt.source == str(source) or receipt.route == route or receipt.data == data:
                    return self._folder / f"{name}.csv"
        name = next((name for name in names if self._is_free(name)), names[-1])
        if name != names[0] and (earlier := self._taken.get(names[0].casefold())):
            _log.warning("%s.csv is the track of another source, so that of %s goes in %s.csv.", earlier, source, name)
        return self._folder / f"{name}.csv"

    def route_to(self, source: Path) -> str:
        """Its path from this folder or, on another Windows drive, its full path."""
        folder = self._folder.resolve()
        route = Path(os.path.relpath(source, folder)) if source.drive == folder.drive else source
        return route.as_posix()

    def is_current(self, track: Path, wanted: Receipt, overwrite: bool) -> bool:
        """Whether the track is there, from this configuration and data. One that was edited is refused."""
        if not track.is_file():
            return False
        receipt = self._receipt_of(track)
        if receipt is None:
            if not overwrite:
                raise OutputError(
                    f"{track} was edited, or is not from batch. Move it, or pass --overwrite to replace it."
                )
            return False
        return (receipt.tracker, receipt.data) == (wanted.tracker, wanted.data) and are_current(receipt.dependencies)

    def keep(self, track: Path, text: str, receipt: Receipt) -> None:
        """Store a track. Its receipt has no `data` if it was cut short."""
        earlier = self._receipt_of(track) if track.is_file() else None
        is_whole = bool(receipt.data)
        if track.is_file() and not is_whole and (earlier is None or earlier.data):
            output = Output(track)
            write_atomically(output.draft(), text)
            output.finish(whole=False)
            return
        if earlier and not earlier.source and earlier.files != receipt.files and earlier.data not in ("", receipt.data):
            self._set_aside(track)
        # The receipt goes first and joins the last one, so a run killed between the two writes knows either file.
        self._receipts.write(track.stem, *filter(None, [earlier]), receipt)
        write_atomically(track, text)

    def _is_free(self, name: str) -> bool:
        """Letter case is ignored, as it is by some file systems."""
        if self._uses[name.casefold()] > 1:
            return False
        existing = self._taken.get(name.casefold())
        return existing is None or not any(receipt.source for receipt in self._receipts.read(existing))

    def _receipt_of(self, track: Path) -> Receipt | None:
        content = digest([track.read_bytes()])
        return next((each for each in reversed(self._receipts.read(track.stem)) if each.files == content), None)

    def _set_aside(self, track: Path) -> None:
        """A receipt without a source cannot show that its track is of this video, so that track is kept."""
        kept = self._folder / "earlier" / track.name
        with writing(kept):
            kept.parent.mkdir(exist_ok=True)
            track.replace(Output(kept).draft())
        _log.warning("The earlier %s may be of another video, and is kept in %s.", track.name, kept.parent)


def _names_for(source: Path) -> list[str]:
    own = file_name(source.stem)
    return [own, file_name(f"{source.parent.name}-{source.stem}"), f"{own}-{digest([str(source)])[:6]}"]
