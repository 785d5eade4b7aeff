"""Finding weights on disk. Nothing here uses the network."""

import hashlib
import os
import shutil
from functools import lru_cache
from pathlib import Path

from platformdirs import user_cache_path

from aerotrack.core.errors import InputError, ModelError
from aerotrack.io.outputs import replacing
from aerotrack.networks.weights.catalogue import EXPORTED, IMPORTED, Checkpoint, Model, ModelFile


def cache_folder(model: Model | Checkpoint) -> Path:
    return user_cache_path("aerotrack", appauthor=False) / "models" / model.name


def find(model: Model | Checkpoint) -> Path | None:
    """The first folder that holds any of the model's files: under AEROTRACK_MODELS, then in the user's cache."""
    shelf = os.environ.get("AEROTRACK_MODELS")
    folders = [Path(shelf).expanduser() / model.name] if shelf else []
    names = [file.name for file in model.files] if isinstance(model, Model) else [IMPORTED, *EXPORTED]
    return next((f for f in [*folders, cache_folder(model)] if any((f / name).exists() for name in names)), None)


def checkpoint_folder(checkpoint: Checkpoint) -> Path:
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
            first = "" if folder == cache_folder(model) else f"Remove {folder} or unset AEROTRACK_MODELS. "
            raise ModelError(f"{folder / file.name} {fault}. {first}{remedy(model)}")
    return folder


def remedy(model: Model | Checkpoint) -> str:
    if isinstance(model, Checkpoint):
        return f"Download them from {model.link} and run: aerotrack models add {model.name} FILE"
    return (
        f"Run: aerotrack models pull {model.name}"
        if model.address
        else f"Run: aerotrack models add {model.name} FOLDER"
    )


def fault_in(path: Path, file: ModelFile) -> str | None:
    if not path.is_file():
        return "is missing"
    if (size := path.stat().st_size) != file.size:
        return f"is cut short or of another version ({size} bytes, not {file.size})"
    matches = _digest(path, path.stat().st_ino, path.stat().st_ctime_ns) == file.sha256
    return None if matches else "is damaged or of another version (its SHA-256 differs)"


@lru_cache
def _digest(path: Path, *_version: int) -> str:
    with path.open("rb") as data:
        return hashlib.file_digest(data, "sha256").hexdigest()


def add(model: Model, source: Path) -> Path:
    """Copy the model into the cache from a folder, or from one of its files and those beside it."""
    if not source.exists():
        raise InputError(f"There is no file or folder {source}.")
    folder = source if source.is_dir() else source.parent
    folder = folder / model.name if (folder / model.name).is_dir() else folder
    for file in model.files:
        if fault := fault_in(folder / file.name, file):
            raise ModelError(f"{folder / file.name} {fault}. Nothing was added.")
    for file in model.files:
        with replacing(cache_folder(model) / file.name) as scratch:
            shutil.copyfile(folder / file.name, scratch)
    return cache_folder(model)
