"""How files are written without destroying anything.

An output is claimed, so that no other run writes it. If something is there already, the new one is written beside it,
and takes its place only when it is whole. Nothing is ever deleted that the run did not write.
"""

import logging
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from aerotrack.core.errors import OutputError

PathLike = str | os.PathLike[str]

# Most file systems allow 255 bytes in a name, and a letter takes up to four.
_LONGEST_NAME = 120

_log = logging.getLogger("aerotrack")


class Output:
    """A file or a folder that a run writes over some time."""

    def __init__(self, path: Path, is_folder: bool = False) -> None:
        self.path = path
        self._is_folder = is_folder
        self._draft: Path | None = None

    def check(self, inputs: Iterable[Path], overwrite: bool) -> None:
        """Refuse a path that clashes with an input or, unless `overwrite` is set, with anything that is there."""
        if not self._is_folder:
            check_outputs([self.path], inputs, overwrite)
            return
        check_output_folder(self.path, overwrite)
        folder = self.path.resolve()
        if any(parent.resolve().is_relative_to(folder) for parent in {path.parent for path in inputs}):
            raise OutputError(f"The output {self.path} holds an input. Choose another folder.")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other runs from the path, or refuse if one has it."""
        if is_stream(self.path):
            yield
            return
        target = self.path.resolve()
        with writing(self.path):
            target.parent.mkdir(parents=True, exist_ok=True)
        lock = target.with_name(f".{target.name[:_LONGEST_NAME]}.lock")
        with _locked(lock, self.path):
            try:
                yield
            finally:
                with suppress(OSError):  # Windows cannot delete an open file, and there the lock does so itself.
                    lock.unlink()

    def draft(self, in_place: bool = False) -> Path:
        """Where to write: the path itself while it holds nothing, and otherwise a new name that says "partial"."""
        if in_place or not self._is_taken():
            return self.path
        target = self.path.resolve() if self.path.is_symlink() else self.path
        words = ("partial" if number == 1 else f"partial-{number}" for number in count(1))
        if self._is_folder:
            names = (target / word for word in words)
        else:
            names = (target.with_name(f"{target.stem}.{word}{target.suffix}") for word in words)
        self._draft = next(name for name in names if not name.exists())
        return self._draft

    def finish(self, whole: bool) -> None:
        """Move a whole draft into place. One that was cut short stays where it is, and the user is told."""
        if self._draft is None or not self._draft.exists():
            return
        if not whole:
            _log.warning("%s is as it was. What this run wrote is in %s.", self.path, self._draft)
            return
        with writing(self.path):
            if self._is_folder:
                self._merge(self._draft)
            else:
                _move_over(self._draft, self.path.resolve())

    def _is_taken(self) -> bool:
        if self._is_folder:
            return self.path.is_dir() and any(self.path.iterdir())
        return self.path.is_file()

    def _merge(self, draft: Path) -> None:
        """Files of the same name are replaced, and all others stay."""
        earlier = 0
        for folder, _, names in os.walk(draft, topdown=False):
            destination = self.path / Path(folder).relative_to(draft)
            destination.mkdir(parents=True, exist_ok=True)
            earlier += sum(1 for path in destination.glob("frame_*") if not Path(folder, path.name).exists())
            for name in names:
                shutil.move(Path(folder, name), destination / name)
            Path(folder).rmdir()
        if earlier:
            _log.warning(
                "%s also holds %d files of an earlier export, which this run did not write.", self.path, earlier
            )


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, such as /dev/null, which can only be written as it is."""
    return path.exists() and not (path.is_file() or path.is_dir())


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path] = (), overwrite: bool = False) -> None:
    """Refuse, before any work is done, files that clash with an input, with a file that exists, or with each other."""
    outputs = list(outputs)
    existing = [path for path in outputs if path.is_file()]
    for source in inputs if existing else ():
        for path in existing:
            if path.samefile(source):
                raise OutputError(f"The output {path} is an input. Choose another name.")
    check_distinct(outputs)
    for path in outputs:
        if path.is_dir():
            raise OutputError(f"The output {path} is a folder. Name a file.")
        if not path.parent.is_dir():
            raise OutputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if existing and not overwrite:
        raise OutputError(f"{existing[0]} exists. Choose another name, or pass --overwrite to replace it.")


def check_distinct(outputs: list[Path]) -> None:
    """Refuse two outputs of one name."""
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise OutputError("Two outputs have the same name.")


def check_output_folder(folder: Path, overwrite: bool) -> None:
    """Refuse a folder that holds anything, unless `overwrite` is set."""
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"The output {folder} is a file. Name a folder.")
    if folder.exists() and any(folder.iterdir()) and not overwrite:
        raise OutputError(f"{folder} is not empty. Choose another folder, or pass --overwrite to write into it.")


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Name the file when writing it fails, as on a full disk."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """For a file that is written in one go: yield a scratch file that takes its place on success."""
    with writing(path):
        if is_stream(path):
            yield path
            return
        target = path.resolve() if path.is_symlink() else path
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = target.with_name(f".{uuid.uuid4().hex}.part")
        try:
            yield scratch
            _move_over(scratch, target)
        finally:
            scratch.unlink(missing_ok=True)


def write_atomically(path: Path, text: str) -> None:
    """Write UTF-8 so that no reader meets half a file."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace", newline="")


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Claim a folder that runs resume, and make it if need be."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder / ".lock", folder):
        yield


def file_name(label: str) -> str:
    """A name that is safe on every file system and cannot leave its folder."""
    return re.sub(r"[^\w.+=@-]+", "_", label).strip("._")[:_LONGEST_NAME] or "unnamed"


def as_spreadsheet_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


@contextmanager
def _locked(lock_file: Path, output: Path) -> Iterator[None]:
    """The system lets go of the lock when the process ends, however it ends."""
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file, timeout=0)
    with writing(output):
        try:
            lock.acquire()
        except Timeout:
            raise OutputError(f"Another run is writing to {output}.") from None
    try:
        yield
    finally:
        lock.release()


def _move_over(new: Path, old: Path) -> None:
    if old.is_file():
        with suppress(OSError):  # Some file systems keep no permissions.
            shutil.copymode(old, new)
    new.replace(old)
