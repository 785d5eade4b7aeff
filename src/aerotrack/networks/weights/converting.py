"""Importing an author's checkpoint, and exporting it as ONNX."""

import logging
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import torch
from safetensors.torch import save

from aerotrack.core.errors import InputError, ModelError
from aerotrack.io.outputs import replacing
from aerotrack.networks.architectures import mdnet
from aerotrack.networks.architectures.siamese import ARCHITECTURES
from aerotrack.networks.layers import Layers, Tensor
from aerotrack.networks.weights.catalogue import EXPORTED_FILES, IMPORTED_FILE, Checkpoint
from aerotrack.networks.weights.checkpoints import read_checkpoint
from aerotrack.networks.weights.store import cache_folder, checkpoint_folder

# The side of the blank search image on which a network is tried and exported.
_SEARCH_PIXELS = 255


def import_checkpoint(checkpoint: Checkpoint, path: Path) -> Path:
    """Keep the tensors that the network uses, once it has run on them."""
    tensors = read_checkpoint(path)
    layers = Layers(tensors)
    try:
        outputs = _trial(checkpoint, layers)
    except (KeyError, RuntimeError, IndexError, ValueError, ZeroDivisionError) as error:
        fault = f"it lacks the tensor {error}" if isinstance(error, KeyError) else "its tensors have other shapes"
        raise ModelError(f"{path} is not a checkpoint of {checkpoint.name}: {fault}. Nothing was added.") from None
    all_finite = all(output.isfinite().all() for output in outputs)
    if outputs[0].shape[1] != checkpoint.channels or not all_finite:
        raise ModelError(f"{path} does not give the outputs of {checkpoint.name}. Nothing was added.")
    used = {name: tensors[name].detach().clone().contiguous() for name in layers.used}
    folder = cache_folder(checkpoint)
    with replacing(folder / IMPORTED_FILE) as scratch:
        scratch.write_bytes(save(used))
        for name in EXPORTED_FILES:  # They hold the earlier weights.
            (folder / name).unlink(missing_ok=True)
    return folder


@torch.no_grad()  # type: ignore[untyped-decorator]
def _trial(checkpoint: Checkpoint, layers: Layers) -> list[Tensor]:
    """Run the whole network on blank images, and return its outputs."""
    template = _blank(checkpoint.template_pixels)
    if checkpoint.name not in ARCHITECTURES:  # RT-MDNet is the only one that is not Siamese.
        features = mdnet.convolve(layers, template)
        region = features[..., : mdnet.REGION_CELLS, : mdnet.REGION_CELLS]
        weights = mdnet.classifier_weights(layers, torch.Generator())
        return [mdnet.classify(region.flatten(1), weights)]
    architecture = ARCHITECTURES[checkpoint.name]
    kernels = architecture.embed(layers, template)
    return architecture.match(layers, _blank(_SEARCH_PIXELS), kernels)


@torch.no_grad()  # type: ignore[untyped-decorator]
def export(checkpoint: Checkpoint) -> Path:
    """Write the two halves beside the imported weights. The search image may have any size."""
    if checkpoint.name not in ARCHITECTURES:
        raise InputError(f"{checkpoint.name} trains while it tracks, so it cannot be exported.")
    folder = checkpoint_folder(checkpoint)
    architecture = ARCHITECTURES[checkpoint.name]
    layers = Layers.from_file(folder / IMPORTED_FILE, "cpu")
    _trial(checkpoint, layers)  # Folds the normalisations, which cannot be done while exporting.
    template = _blank(checkpoint.template_pixels)
    kernels = [kernel.contiguous() for kernel in architecture.embed(layers, template)]

    def embed(image: Tensor) -> list[Tensor]:
        return architecture.embed(layers, image)

    def match(image: Tensor, *kernels: Tensor) -> list[Tensor]:
        return architecture.match(layers, image, kernels)

    halves = [
        _as_onnx(embed, [template]),
        _as_onnx(match, [_blank(_SEARCH_PIXELS), *kernels], free_axes=(2, 3)),
    ]
    with ExitStack() as stack:  # Neither file takes its place until both are written.
        for name, content in zip(EXPORTED_FILES, halves, strict=True):
            scratch = stack.enter_context(replacing(folder / name))
            scratch.write_bytes(content)
    return folder


def _as_onnx(function: Callable[..., list[Tensor]], inputs: list[Tensor], free_axes: tuple[int, ...] = ()) -> bytes:
    """Trace a function on example inputs. Along its `free_axes`, the first input may later have any length."""

    class Wrapper(torch.nn.Module):  # type: ignore[misc]
        """The exporter takes only a module."""

        def forward(self, tensors: list[Tensor]) -> list[Tensor]:
            return function(*tensors)

    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    shapes: list[dict[int, object]] = [{} for _ in inputs]
    shapes[0] = dict.fromkeys(free_axes, torch.export.Dim.AUTO)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(Wrapper().eval(), (inputs,), dynamic_shapes=(shapes,), verbose=False)
    return program.model_proto.SerializeToString()


def _blank(pixels: int) -> Tensor:
    return torch.zeros(1, 3, pixels, pixels)
