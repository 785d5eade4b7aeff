"""The only code in aerotrack that downloads."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from aerotrack.core.errors import ModelError
from aerotrack.io.outputs import replacing
from aerotrack.networks.weights.catalogue import Checkpoint, Model
from aerotrack.networks.weights.store import cache_folder, fault_in, remedy

_TIMEOUT_SECONDS = 60  # For a server that stops answering, not for the whole download.
_CHUNK_BYTES = 2**18  # Progress is reported after each chunk.


def pull(model: Model | Checkpoint, progress: Callable[[int, int], None] = lambda done, total: None) -> Path:
    """Fetch what the cache lacks. Files take their place only when all of them have passed their check.

    `progress` is given the bytes done and the bytes in all.
    """
    if isinstance(model, Checkpoint):
        raise ModelError(f"{model.name} cannot be downloaded by this command. {remedy(model)}")
    folder = cache_folder(model)
    wanted = [file for file in model.files if fault_in(folder / file.name, file)]
    total = sum(file.size for file in wanted)
    done = 0
    with ExitStack() as stack:
        for file in wanted:
            address = f"{model.address}/{file.name}"
            scratch = stack.enter_context(replacing(folder / file.name))
            limit = file.size + 1  # One byte more shows that a reply is too long.
            with scratch.open("wb") as out:
                for chunk in _chunks(address, limit, model):
                    done += out.write(chunk)
                    progress(done, total)
            if fault := fault_in(scratch, file):
                raise ModelError(f"The download of {address} {fault}. Nothing was kept; try again.")
    return folder


def _chunks(address: str, limit: int, model: Model) -> Iterator[bytes]:
    """Yield the reply in pieces, up to `limit` bytes in all."""
    try:
        with urlopen(address, timeout=_TIMEOUT_SECONDS) as reply:
            while chunk := reply.read(min(limit, _CHUNK_BYTES)):
                limit -= len(chunk)
                yield chunk
    except (OSError, HTTPException) as error:
        reason = getattr(error, "reason", error)
        by_hand = f"Try again, or fetch the files elsewhere and run: aerotrack models add {model.name} FOLDER"
        raise ModelError(f"Cannot download {address}: {reason}. {by_hand}") from error
