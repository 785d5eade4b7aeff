"""All that decides a tracker's boxes, as digests and stamps: a result is reused only while they stay the same."""

import hashlib
import inspect
import os
import sys
import sysconfig
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from pathlib import Path
from typing import Any

from aerotrack.io.receipts import digest, file_stamp
from aerotrack.networks.weights.catalogue import CHECKPOINTS
from aerotrack.networks.weights.store import find
from aerotrack.trackers.catalogue import PEERS, TRACKERS
from aerotrack.trackers.registry import LONG_TERM, tracker_class

_LIBRARIES = "numpy", "numba", "cv2", "av", "onnxruntime"
# Libraries such as ONNX Runtime open their files where Python does not see it, so weights near the code count too.
_WEIGHTS = {".onnx", ".pt", ".pth", ".npz", ".npy", ".safetensors", ".bin", ".engine", ".tflite", ".h5", ".caffemodel"}
# A smaller file is known by its content, since an edit may keep its size and fall within one tick of the clock.
_HASHED_BYTES = 2**20
_PACKAGE = "package "
_SYSTEM_FOLDERS = "/proc", "/sys", "/dev", "/etc"


def configuration_digest(name: str, tracker: Any) -> str:
    """Of a tracker's settings, its code, the libraries under it, and any checkpoint that the user imported for it."""
    owner = inspect.getmodule(tracker_class(name))
    packages = sorted({"aerotrack", owner.__name__.partition(".")[0] if owner else "aerotrack"})
    code = [path.read_bytes() for package in packages for path in _source_files(package)]
    return digest([tracker.name, tracker.settings, _library_versions(), *code, *_checkpoint_stamps(tracker.name)])


def are_current(dependencies: Mapping[str, str]) -> bool:
    """Whether everything that `dependencies_of` listed is as it was."""
    return all(_stamp(name) == stamp for name, stamp in dependencies.items())


class _Dependencies:
    """What users' trackers have used in this process. Nothing but running one can show that.

    A module loads its weights only the first time that it is imported, so the record is never cleared.
    """

    def __init__(self) -> None:
        self._opened: set[str] = set()
        self._modules: set[str] = set()
        self._watching = threading.local()
        sys.addaudithook(self._note)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Note the files that this thread reads, and the modules that it imports."""
        self._watching.on = True
        try:
            yield
        finally:
            self._watching.on = False

    def stamps(self, name: str, settings: Mapping[str, object]) -> dict[str, str]:
        files = {*self._opened, *_users_modules(), *_weights_beside(tracker_class(name))}
        files |= {str(Path(value).absolute()) for value in settings.values() if isinstance(value, str | Path)}
        names = [file for file in files if os.path.isfile(file) and _is_the_users(file)]  # noqa: PTH113 (any text)
        owners = _owners_of_packages()
        names += {_PACKAGE + owner for module in self._modules for owner in owners.get(module, [])}
        return {each: _stamp(each) for each in sorted(names)}

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "import") or not getattr(self._watching, "on", False):
            return
        if event == "import":
            self._modules.add(arguments[0].partition(".")[0])
            return
        path, _, flags = arguments
        if isinstance(path, str | Path) and not flags & (os.O_WRONLY | os.O_RDWR):
            self._opened.add(str(Path(path).absolute()))


def watching(name: str) -> AbstractContextManager[None]:
    """Note what this tracker uses meanwhile, if it is a user's. It is for workers: Python cannot remove the hook."""
    return nullcontext() if _is_built_in(name) else _dependencies().watching()


def dependencies_of(name: str, settings: Mapping[str, object]) -> dict[str, str]:
    """For a user's tracker that was watched: its modules, packages, files and weights, each with its stamp."""
    return {} if _is_built_in(name) else _dependencies().stamps(name, settings)


def _is_built_in(name: str) -> bool:
    return name.lower() in TRACKERS | PEERS or name.lower().removesuffix(LONG_TERM) in TRACKERS


@cache
def _dependencies() -> _Dependencies:
    return _Dependencies()


def _stamp(name: str) -> str:
    try:
        if name.startswith(_PACKAGE):
            return version(name.removeprefix(_PACKAGE))
        path = Path(name)
        if path.stat().st_size > _HASHED_BYTES:
            return digest(file_stamp(path))
        return hashlib.sha256(path.read_bytes()).hexdigest()[:24]
    except (OSError, PackageNotFoundError):
        return "missing"


def _is_the_users(file: str) -> bool:
    """Not Python's, an installed package's, the system's or our own."""
    ours = str(Path(__file__).parents[1])
    installed = [sysconfig.get_path(kind) for kind in ("stdlib", "platstdlib", "purelib", "platlib", "scripts")]
    folders = tuple(folder + os.sep for folder in (ours, *installed, *_SYSTEM_FOLDERS))
    return not file.startswith(folders) and "__pycache__" not in file


def _users_modules() -> list[str]:
    files = (inspect.getattr_static(module, "__file__", None) for module in list(sys.modules.values()))
    return [file for file in files if isinstance(file, str)]


def _weights_beside(kind: Any) -> list[str]:
    file = getattr(inspect.getmodule(kind), "__file__", None)
    if not file or not _is_the_users(file):
        return []
    folder = Path(file).parent
    return [str(path) for path in (*folder.glob("*.*"), *folder.glob("*/*.*")) if path.suffix.lower() in _WEIGHTS]


def _checkpoint_stamps(tracker: str) -> list[object]:
    """Weights that we download are pinned by their hash in the code. Imported ones are not."""
    folders = [find(checkpoint) for checkpoint in CHECKPOINTS if tracker in checkpoint.used_by]
    return [file_stamp(path) for folder in folders if folder for path in sorted(folder.iterdir())]


def _source_files(package: str) -> list[Path]:
    module = sys.modules[package]
    if hasattr(module, "__path__"):
        return sorted(path for root in module.__path__ for path in Path(root).rglob("*.py"))
    file = getattr(module, "__file__", None)
    return [Path(file)] if file else []


@cache
def _owners_of_packages() -> Mapping[str, list[str]]:
    return packages_distributions()


@cache
def _library_versions() -> list[str]:
    owners = _owners_of_packages()
    return sorted(version(owner) for library in _LIBRARIES for owner in owners.get(library, []))
