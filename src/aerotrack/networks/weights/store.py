"""Finding weights on disk. Nothing here uses the network."""

import hashlib
import os
import shutil
from functools import lru_cache
from pathlib import Path

from platformdirs import user_cache_path

from aerotrack.core.errors import InputError, ModelError
from aerotrack.io.outputs import replacing
from aerotrack.networks.weights.catalogue import EXPORTED_FILES, IMPORTED_FILE, Checkpoint, Model, ModelFile


def cache_folder(model: Model | Checkpoint) -> Path:
    """Where the model goes when it is downloaded or added."""
    return _cache() / model.name


def declined_marker() -> Path:
    """The file that says that the user was offered the recommended weights, and did not want them."""
    return _cache() / "declined.txt"


def _cache() -> Path:
    return user_cache_path("aerotrack", appauthor=False) / "models"


def find(model: Model | Checkpoint) -> Path | None:
    """The first folder that holds any of the model's files: under AEROTRACK_MODELS, then in the user's cache."""
    folders = [cache_folder(model)]
    if own_models := os.environ.get("AEROTRACK_MODELS"):
        folders.insert(0, Path(own_models).expanduser() / model.name)
    names = [file.name for file in model.files] if isinstance(model, Model) else [IMPORTED_FILE, *EXPORTED_FILES]
    for folder in folders:
        if any((folder / name).exists() for name in names):
            return folder
    return None


def checkpoint_folder(checkpoint: Checkpoint) -> Path:
    """Where the imported checkpoint is. If it is nowhere, the error says how to get it."""
    if folder := find(checkpoint):
        return folder
    raise ModelError(f"The weights {checkpoint.name} are not installed. {remedy(checkpoint)}")


def verified_folder(model: Model) -> Path:
    """Where the model is, once every file has been checked."""
    folder = find(model)
    if folder is None:
        names = " and ".join(file.name for file in model.files)
        raise ModelError(f"The weights {model.name} ({names}) are not installed. {remedy(model)}")
    for file in model.files:
        if fault := fault_in(folder / file.name, file):
            advice = remedy(model)
            if folder != cache_folder(model):  # It would hide a good copy in the cache.
                advice = f"Remove {folder} or unset AEROTRACK_MODELS. {advice}"
            raise ModelError(f"{folder / file.name} {fault}. {advice}")
    return folder


def remedy(model: Model | Checkpoint) -> str:
    """Tell a user how to install the model."""
    if isinstance(model, Checkpoint):
        wanted = model.file_in_folder or "them"
        return f"Download {wanted} from {model.link} and run: aerotrack models add {model.name} FILE"
    return f"Run: aerotrack models pull {model.name}"


def fault_in(path: Path, file: ModelFile) -> str | None:
    """How the path differs from the expected file, in words that follow its name. None if it is that file."""
    if not path.is_file():
        return "is missing"
    status = path.stat()
    if status.st_size != file.size:
        return f"is cut short or of another version ({status.st_size} bytes, not {file.size})"
    if _digest(path, status.st_ino, status.st_ctime_ns) != file.sha256:
        return "is damaged or of another version (its SHA-256 differs)"
    return None


@lru_cache
def _digest(path: Path, *_version: int) -> str:
    """The file's SHA-256. The version is part of the cache's key, so a file that changes is read again."""
    with path.open("rb") as data:
        return hashlib.file_digest(data, "sha256").hexdigest()


def add(model: Model, source: Path) -> Path:
    """Copy the model into the cache from a folder, or from one of its files and those beside it."""
    if not source.exists():
        raise InputError(f"There is no file or folder {source}.")
    folder = source if source.is_dir() else source.parent
    if (folder / model.name).is_dir():
        folder = folder / model.name
    for file in model.files:
        if fault := fault_in(folder / file.name, file):
            raise ModelError(f"{folder / file.name} {fault}. Nothing was added.")
    for file in model.files:
        with replacing(cache_folder(model) / file.name) as scratch:
            shutil.copyfile(folder / file.name, scratch)
    return cache_folder(model)
