"""Layers called by their names in a checkpoint. A network is a function of these and its input."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError, safe_open
from torch.nn import functional

from aerotrack.core.arrays import Floats
from aerotrack.core.errors import InputError, ModelError

Tensor = Any

NORM_EPSILON = 1e-5
"""What PyTorch's batch normalisation adds to the variance by default."""


class Layers:
    """A checkpoint's tensors on a device. Each layer takes its width from its tensors."""

    def __init__(self, tensors: Mapping[str, Tensor], device: str = "cpu") -> None:
        if device != "cpu" and not getattr(torch, device).is_available():
            raise InputError(f"PyTorch finds no {device} device here. Use device=cpu, or install a build for it.")
        self.device = device
        self.used = set[str]()
        """The names of the tensors that have been read so far."""
        self._tensors = tensors
        self._convolutions: dict[str, tuple[Tensor, Tensor]] = {}

    @classmethod
    def from_file(cls, path: Path, device: str) -> Self:
        """Read a safetensors file."""
        try:
            with safe_open(path, "pt") as file:
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except (SafetensorError, OSError) as error:
            raise ModelError(f"{path} is damaged ({error}). Add it again.") from None
        return cls(tensors, device)

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def __getitem__(self, name: str) -> Tensor:
        self.used.add(name)
        return self._tensors[name].to(self.device, torch.float32)

    def input(self, values: Floats) -> Tensor:
        """Return an array as a tensor on the device."""
        return torch.from_numpy(values).to(self.device)

    def image(self, pixels: Floats) -> Tensor:
        """Return a (rows, columns, channels) array as a (1, channels, rows, columns) tensor on the device."""
        return self.input(pixels)[None].permute(0, 3, 1, 2)

    def conv(self, x: Tensor, name: str, norm: str = "", epsilon: float = NORM_EPSILON, **geometry: int) -> Tensor:
        """Apply the convolution `name`, and then the batch normalisation `norm` if one is named.

        `x` is shaped (batch, channels, rows, columns). The geometry is `stride`, `padding` and `dilation`.
        """
        if name not in self._convolutions:
            self._convolutions[name] = self._folded(name, norm, epsilon)
        weight, bias = self._convolutions[name]
        groups = x.shape[1] // weight.shape[1]
        return functional.conv2d(x, weight, bias, groups=groups, **geometry)

    def _folded(self, name: str, norm: str, epsilon: float) -> tuple[Tensor, Tensor]:
        """The weight and bias of one convolution that does the normalisation's work too."""
        weight = self[f"{name}.weight"]
        bias = self[f"{name}.bias"] if f"{name}.bias" in self else weight.new_zeros(len(weight))
        if norm:
            gain = self[f"{norm}.weight"] * (self[f"{norm}.running_var"] + epsilon).rsqrt()
            weight = weight * gain[:, None, None, None]
            bias = (bias - self[f"{norm}.running_mean"]) * gain + self[f"{norm}.bias"]
        return weight.contiguous(memory_format=torch.channels_last), bias


def max_pool(x: Tensor, padding: int = 0) -> Tensor:
    """The overlapping pooling of AlexNet and ResNet."""
    return functional.max_pool2d(x, kernel_size=3, stride=2, padding=padding)


def normalise_response(x: Tensor, energy: Tensor) -> Tensor:
    """Divide `x` by `energy` to the power 3/4, as local response normalisation does. Both are overwritten."""
    inverse_root = energy.rsqrt_()
    x.mul_(inverse_root)
    return x.mul_(inverse_root.sqrt_())
