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

_TIMEOUT_SECONDS = 60


def pull(model: Model | Checkpoint, progress: Callable[[int, int], None] = lambda done, total: None) -> Path:
    """Fetch what the cache lacks. Files take their place only when all of them have passed their check."""
    if isinstance(model, Checkpoint) or model.address is None:
        raise ModelError(f"{model.name} cannot be downloaded by this command. {remedy(model)}")
    folder = cache_folder(model)
    wanted = [file for file in model.files if fault_in(folder / file.name, file)]
    done, total = 0, sum(file.size for file in wanted)
    with ExitStack() as stack:
        for file in wanted:
            address, scratch = f"{model.address}/{file.name}", stack.enter_context(replacing(folder / file.name))
            with scratch.open("wb") as out:
                for chunk in _chunks(address, file.size + 1, model):
                    done += out.write(chunk)
                    progress(done, total)
            if fault := fault_in(scratch, file):
                raise ModelError(f"The download of {address} {fault}. Nothing was kept; try again.")
    return folder


def _chunks(address: str, limit: int, model: Model) -> Iterator[bytes]:
    try:
        with urlopen(address, timeout=_TIMEOUT_SECONDS) as reply:
            while chunk := reply.read(min(limit, 2**18)):
                limit -= len(chunk)
                yield chunk
    except (OSError, HTTPException) as error:
        by_hand = f"Try again, or fetch the files elsewhere and run: aerotrack models add {model.name} FOLDER"
        raise ModelError(f"Cannot download {address}: {getattr(error, 'reason', error)}. {by_hand}") from error
