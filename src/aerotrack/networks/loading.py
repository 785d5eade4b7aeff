"""A Siamese network from the user's models: its ONNX export where there is one, and otherwise through PyTorch."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from aerotrack.core.arrays import Floats
from aerotrack.core.errors import ModelError
from aerotrack.networks.extra import requiring_deep_extra
from aerotrack.networks.weights.catalogue import EXPORTED_FILES, IMPORTED_FILE, Checkpoint
from aerotrack.networks.weights.store import checkpoint_folder


class Siamese(Protocol):
    """A Siamese network in two halves: one runs once on the template, and the other on each search image."""

    def embed(self, template: Floats) -> list[Floats]:
        """Turn a crop of the target into the kernels that `match` correlates with.

        Parameters
        ----------
        template : (1, 3, side, side) ndarray of float32
            Values from 0 to 255, in the order of colours that the network was trained on. The side is the
            checkpoint's `template_pixels`.

        Returns
        -------
        list of ndarray
            The kernels. Their number and shapes depend on the architecture.
        """

    def match(self, search: Floats, kernels: Sequence[Floats]) -> list[Floats]:
        """Compare every place in a search image with the template.

        Parameters
        ----------
        search : (1, 3, side, side) ndarray of float32
            As the template, but of any larger side.
        kernels : sequence of ndarray
            From `embed`.

        Returns
        -------
        list of (1, channels, rows, columns) ndarray
            Maps whose cells are 8 pixels apart. The first is the response or the class logits. The second, if the
            network has one, holds the boxes: offsets from anchors, or distances to the four sides.
        """


class OnnxSiamese:
    """A `Siamese` network from the folder of its ONNX export. It needs no PyTorch."""

    def __init__(self, folder: Path) -> None:
        from aerotrack.networks.runtime import session

        embed_file, match_file = EXPORTED_FILES
        try:
            self._embed = session(folder / embed_file, threads=0)
            self._match = session(folder / match_file, threads=0)
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise ModelError(f"The ONNX files in {folder} are missing or damaged. Export them again.") from error

    def embed(self, template: Floats) -> list[Floats]:
        """See `Siamese.embed`."""
        return _run(self._embed, template)

    def match(self, search: Floats, kernels: Sequence[Floats]) -> list[Floats]:
        """See `Siamese.match`."""
        return _run(self._match, search, *kernels)


def _run(session: Any, *inputs: Floats) -> list[Floats]:
    by_name = {slot.name: value for slot, value in zip(session.get_inputs(), inputs, strict=True)}
    return session.run(None, by_name)


def load_siamese(checkpoint: Checkpoint, device: str) -> Siamese:
    """Return the installed network. Trackers share it until an import or an export changes its folder."""
    folder = checkpoint_folder(checkpoint)
    return _load(checkpoint.name, folder, device, folder.stat().st_mtime_ns)


@cache
def _load(name: str, folder: Path, device: str, _version: int) -> Siamese:
    if device == "cpu" and (folder / EXPORTED_FILES[0]).exists():
        return OnnxSiamese(folder)
    with requiring_deep_extra(name):
        from aerotrack.networks.architectures.siamese import TorchSiamese
        from aerotrack.networks.layers import Layers
    return TorchSiamese(name, Layers.from_file(folder / IMPORTED_FILE, device))
