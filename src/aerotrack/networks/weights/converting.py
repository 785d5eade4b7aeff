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
from aerotrack.networks.weights.catalogue import EXPORTED, IMPORTED, Checkpoint
from aerotrack.networks.weights.checkpoints import read_checkpoint
from aerotrack.networks.weights.store import cache_folder, checkpoint_folder


def import_checkpoint(checkpoint: Checkpoint, path: Path) -> Path:
    """Keep the tensors that the network uses, once it has run on them."""
    tensors = read_checkpoint(path)
    layers = Layers(tensors)
    try:
        outputs = _trial(checkpoint, layers)
    except (KeyError, RuntimeError, IndexError, ValueError, ZeroDivisionError) as error:
        fault = f"it lacks the tensor {error}" if isinstance(error, KeyError) else "its tensors have other shapes"
        raise ModelError(f"{path} is not a checkpoint of {checkpoint.name}: {fault}. Nothing was added.") from None
    if outputs[0].shape[1] != checkpoint.channels or not all(each.isfinite().all() for each in outputs):
        raise ModelError(f"{path} does not give the outputs of {checkpoint.name}. Nothing was added.")
    folder = cache_folder(checkpoint)
    with replacing(folder / IMPORTED) as scratch:
        scratch.write_bytes(save({name: tensors[name].detach().clone().contiguous() for name in layers.used}))
        for name in EXPORTED:  # They hold the earlier weights.
            (folder / name).unlink(missing_ok=True)
    return folder


@torch.no_grad()  # type: ignore[untyped-decorator]
def _trial(checkpoint: Checkpoint, layers: Layers) -> list[Tensor]:
    template, search = _blank(checkpoint.template_pixels), _blank(255)
    if checkpoint.name not in ARCHITECTURES:
        features = mdnet.convolve(layers, template)[..., :3, :3].flatten(1)
        return [mdnet.classify(features, mdnet.classifier_weights(layers, torch.Generator()))]
    architecture = ARCHITECTURES[checkpoint.name]
    return architecture.match(layers, search, architecture.embed(layers, template))


@torch.no_grad()  # type: ignore[untyped-decorator]
def export(checkpoint: Checkpoint) -> Path:
    """Write the two halves beside the imported weights. The search image may have any size."""
    if checkpoint.name not in ARCHITECTURES:
        raise InputError(f"{checkpoint.name} trains while it tracks, so it cannot be exported.")
    folder, architecture = checkpoint_folder(checkpoint), ARCHITECTURES[checkpoint.name]
    layers, template = Layers.from_file(folder / IMPORTED, "cpu"), _blank(checkpoint.template_pixels)
    _trial(checkpoint, layers)  # Folds the normalisations, which cannot be done while exporting.
    kernels = [kernel.contiguous() for kernel in architecture.embed(layers, template)]
    any_size = dict.fromkeys((2, 3), torch.export.Dim.AUTO)
    halves = [
        _as_onnx(lambda image: architecture.embed(layers, image), [template], {}),
        _as_onnx(lambda image, *rest: architecture.match(layers, image, rest), [_blank(255), *kernels], any_size),
    ]
    with ExitStack() as stack:
        for name, content in zip(EXPORTED, halves, strict=True):
            stack.enter_context(replacing(folder / name)).write_bytes(content)
    return folder


def _as_onnx(function: Callable[..., list[Tensor]], inputs: list[Tensor], free_axes: dict[int, object]) -> bytes:
    class Wrapper(torch.nn.Module):  # type: ignore[misc]
        def forward(self, tensors: list[Tensor]) -> list[Tensor]:
            return function(*tensors)

    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    axes = [free_axes, *[{}] * (len(inputs) - 1)]
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(Wrapper().eval(), (inputs,), dynamic_shapes=(axes,), verbose=False)
    return program.model_proto.SerializeToString()


def _blank(pixels: int) -> Tensor:
    return torch.zeros(1, 3, pixels, pixels)
