"""What each stored result came from, so that a resumed run reuses only what is still true."""

import hashlib
import inspect
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import packages_distributions, version
from pathlib import Path

import msgspec

from aerotrack.core.errors import InputError
from aerotrack.evaluation.results_folder import Track, track_files, write_track
from aerotrack.io.outputs import write_atomically

_LIBRARIES = ("numpy", "numba", "cv2", "av", "onnxruntime")


class Receipt(msgspec.Struct, frozen=True):
    """Digests of the tracker's code and settings, of its input, and of the files that it wrote."""

    tracker: str
    data: str
    files: str


def digest(parts: Iterable[object]) -> str:
    state = hashlib.sha256()
    for part in parts:
        state.update(hashlib.sha256(part if isinstance(part, bytes) else repr(part).encode()).digest())
    return state.hexdigest()[:24]


def code_digest(tracker_class: object) -> str:
    """Covers aerotrack, the libraries that decide its boxes, and the module or package of a user's class."""
    owner = inspect.getmodule(tracker_class)
    packages = sorted({"aerotrack", owner.__name__.partition(".")[0] if owner else "aerotrack"})
    return digest([_library_versions(), *(path.read_bytes() for name in packages for path in _source_files(name))])


def data_digest(first_box: object, frames: int, files: Iterable[Path]) -> str:
    return digest([first_box, frames, *((path.name, (s := path.stat()).st_size, s.st_mtime_ns) for path in files)])


def store(folder: Path, name: str, track: Track, tracker: str, data: str) -> None:
    write_track(folder, name, track)
    receipt = Receipt(tracker, data, _files_digest(folder, name))
    write_atomically(_path(folder, name), msgspec.json.encode(receipt).decode())


def is_current(folder: Path, name: str, tracker: str, data: str) -> bool:
    return _read(folder, name) == Receipt(tracker, data, _files_digest(folder, name))


def check_one_configuration(folders: list[Path], names: list[str], expected: str | None = None) -> None:
    """A rerun that was stopped, or ran on a subset, leaves results of two configurations side by side."""
    for folder in folders:
        for name in names if (folder / "receipts").is_dir() else ():
            if (receipt := _read(folder, name)) is None:
                continue
            expected = expected or receipt.tracker
            if receipt.tracker != expected:
                raise InputError(f"{name} in {folder} comes from other settings or code. Run bench again to redo it.")


def _path(folder: Path, name: str) -> Path:
    return folder / "receipts" / f"{name}.json"


def _read(folder: Path, name: str) -> Receipt | None:
    try:
        return msgspec.json.decode(_path(folder, name).read_bytes(), type=Receipt)
    except (OSError, msgspec.DecodeError):
        return None


def _files_digest(folder: Path, name: str) -> str:
    return digest(path.read_bytes() if path.exists() else None for path in track_files(folder, name))


def _source_files(name: str) -> list[Path]:
    module = sys.modules[name]
    if hasattr(module, "__path__"):
        return sorted(path for root in module.__path__ for path in Path(root).rglob("*.py"))
    return [Path(file)] if (file := getattr(module, "__file__", None)) else []


@cache
def _library_versions() -> list[str]:
    owners = packages_distributions()
    return sorted(version(owner) for library in _LIBRARIES for owner in owners.get(library, []))
