"""The guard that keeps outputs from destroying anything."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from aerotrack.core.errors import OutputError

PathLike = str | os.PathLike[str]


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path] = (), overwrite: bool = False) -> None:
    """Refuse, before any work is done, outputs that clash with an input, a file or each other."""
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
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise OutputError("Two outputs have the same name.")


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Name the file when writing it fails, as on a full disk."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}.") from error


def as_spreadsheet_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def check_output_folder(folder: Path, overwrite: bool) -> None:
    if folder.is_file():
        raise OutputError(f"The output {folder} is a file. Name a folder.")
    if folder.exists() and any(folder.iterdir()) and not overwrite:
        raise OutputError(f"{folder} is not empty. Choose another folder, or pass --overwrite to write into it.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch file that takes the path's place on success, so no reader meets half a file."""
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Made if need be, and refused while another run writes to it."""
    from filelock import FileLock, Timeout

    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            yield
    except Timeout:
        raise OutputError(f"Another run is writing to {folder}.") from None


def write_atomically(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace", newline="")
