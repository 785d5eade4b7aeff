"""SAM 2.1, a step at a time. The caller keeps the memories, so nothing grows with the video."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from transformers import Sam2VideoConfig, Sam2VideoModel
from transformers.models.sam2_video.modeling_sam2_video import get_1d_sine_pe
from transformers.utils import logging

from aerotrack.core.arrays import Floats, Image
from aerotrack.networks.architectures import imagenet
from aerotrack.networks.layers import Tensor

STRIDE = 16
"""Pixels between two cells of the coarsest features."""
_LEVEL_STRIDES = 4, 8, STRIDE

# The prompt encoder's labels for points: a box's top-left and bottom-right corners,
_CORNER_LABELS = [2, 3]
# and a point that only fills the place of a prompt.
_NO_POINT_LABELS = [-1]


class Encoding(NamedTuple):
    """A crop's features, finest first, and the positions of the coarsest; each shaped (cell, 1, channel)."""

    levels: list[Tensor]
    positions: Tensor


class Masks(NamedTuple):
    """The decoder's alternative masks of the target in one crop."""

    logits: Floats
    """Shaped (masks, rows, columns), at a quarter of the crop's resolution."""
    quality: Floats
    """The overlap that the network expects of each."""
    presence: float
    """The chance that the target is in the crop at all."""
    tokens: Tensor
    """The decoder's output token for each, from which an object pointer is made."""


class Memory(NamedTuple):
    """What is kept of one frame. The features and their positions are shaped (cell, 1, channel)."""

    features: Tensor
    positions: Tensor
    pointer: Tensor
    """The object pointer: one vector that sums the target up."""


class Sam2Network:
    """The published model, set up for square crops of this many pixels a side."""

    def __init__(self, folder: Path, pixels: int) -> None:
        self.pixels = pixels
        self._dtype = torch.bfloat16 if _has_bf16() else torch.float32
        config = _config_for(folder, pixels)
        self._model = Sam2VideoModel.from_pretrained(folder, config=config, dtype=self._dtype, local_files_only=True)
        self._model.eval().requires_grad_(False)  # So no call records gradients.
        self._grid_positions = self._model.get_image_wide_positional_embeddings()

    def encode(self, crop: Image) -> Encoding:
        """Run the image encoder on a BGR crop."""
        normalised = (crop[..., ::-1] / np.float32(255) - imagenet.MEAN) / imagenet.DEVIATION
        pixels = torch.from_numpy(normalised).permute(2, 0, 1)[None].to(self._dtype)
        found = self._model.get_image_features(pixels)
        return Encoding(found.fpn_hidden_states, found.fpn_position_encoding[-1])

    def feature_map(self, encoding: Encoding) -> Floats:
        """The coarsest features, as rows by columns by channels."""
        cells = self.pixels // STRIDE
        coarsest = encoding.levels[-1].float().numpy()
        return np.ascontiguousarray(coarsest.reshape(cells, cells, -1))

    def segment_box(self, encoding: Encoding, corners: Floats) -> Masks:
        """Segment what a box holds. `corners` is [[left, top], [right, bottom]], in the crop's pixels."""
        coarsest = encoding.levels[-1] + self._model.no_memory_embedding
        return self._decode(encoding, coarsest, corners, _CORNER_LABELS)

    def segment_remembered(self, encoding: Encoding, given: Memory, recent: list[Memory], maps: int) -> Masks:
        """Segment the target that the memories show.

        `given` is of a prompted frame. `recent` is newest first: all lend their object pointer, and the first `maps`
        their features too.
        """
        model = self._model
        # There is an encoding for each age, and the last is for a prompted frame.
        age_encodings = model.memory_temporal_positional_encoding
        features = [given.features]
        positions = [given.positions + age_encodings[-1]]
        for memory, age_encoding in zip(recent[:maps], age_encodings, strict=False):
            features.append(memory.features)
            positions.append(memory.positions + age_encoding)

        pointers, pointer_positions = self._pointer_tokens(given, recent)
        attended = model.memory_attention(
            current_vision_features=encoding.levels[-1],
            current_vision_position_embeddings=encoding.positions,
            memory=torch.cat([*features, pointers]),
            memory_posision_embeddings=torch.cat([*positions, pointer_positions]),
            num_object_pointer_tokens=len(pointers),
        )
        coarsest = attended.reshape(-1, 1, model.hidden_dim)
        return self._decode(encoding, coarsest, np.zeros((1, 2)), _NO_POINT_LABELS)

    def memorise(self, encoding: Encoding, masks: Masks, index: int, mask: Floats) -> Memory:
        """Make a memory of the mask at `index`. `mask` holds its values, from 0 to 1, at the crop's resolution."""
        model = self._model
        scaled = mask * model.config.sigmoid_scale_for_mem_enc + model.config.sigmoid_bias_for_mem_enc
        mask_input = torch.from_numpy(scaled)[None, None].to(self._dtype)
        features, positions = model.memory_encoder(_as_map(encoding.levels[-1]), mask_input)
        return Memory(
            features=_as_cells(features).to(self._dtype),
            positions=_as_cells(positions).to(self._dtype),
            pointer=model.object_pointer_proj(masks.tokens[index][None]),
        )

    def _pointer_tokens(self, given: Memory, recent: list[Memory]) -> tuple[Tensor, Tensor]:
        """The object pointers, cut into tokens as wide as a memory's features, and the encoding of each one's age."""
        model = self._model
        pointers = torch.cat([memory.pointer for memory in (given, *recent)])
        tokens = pointers.reshape(-1, 1, model.mem_dim)

        given_age = len(recent) + 1  # It counts as older than all the others.
        ages = torch.tensor([given_age, *range(1, given_age)])
        greatest_age = model.config.max_object_pointers_in_encoder - 1
        sines = get_1d_sine_pe(ages / greatest_age, model.hidden_dim).to(self._dtype)
        age_encodings = model.temporal_positional_encoding_projection_layer(sines)
        tokens_per_pointer = model.hidden_dim // model.mem_dim
        return tokens, age_encodings.repeat_interleave(tokens_per_pointer, dim=0)[:, None]

    def _decode(self, encoding: Encoding, coarsest: Tensor, points: Floats, labels: list[int]) -> Masks:
        """Run the mask decoder on prompts, with `coarsest` in place of the encoding's last level."""
        sparse, dense = self._model.prompt_encoder(
            input_points=torch.tensor(points, dtype=torch.float32)[None, None],
            input_labels=torch.tensor(labels, dtype=torch.int32)[None, None],
            input_boxes=None,
            input_masks=None,
        )
        logits, quality, tokens, presence = self._model.mask_decoder(
            image_embeddings=_as_map(coarsest),
            image_positional_embeddings=self._grid_positions,
            sparse_prompt_embeddings=sparse.to(self._dtype),
            dense_prompt_embeddings=dense,
            multimask_output=True,
            high_resolution_features=[_as_map(level) for level in encoding.levels[:-1]],
        )
        # The first two axes count images and objects, and there is one of each.
        return Masks(
            logits=logits[0, 0].float().numpy(),
            quality=quality[0, 0].float().numpy(),
            presence=presence.sigmoid().item(),
            tokens=tokens[0, 0],
        )


@cache
def load_network(folder: Path, pixels: int) -> Sam2Network:
    """Load the network once, for all targets."""
    with _quiet_transformers():
        return Sam2Network(folder, pixels)


def _config_for(folder: Path, pixels: int) -> Sam2VideoConfig:
    """The published configuration, with every size that follows from the image's changed."""
    config = Sam2VideoConfig.from_pretrained(folder, local_files_only=True)
    config.image_size = pixels
    config.prompt_encoder_config.image_size = pixels
    config.vision_config.backbone_feature_sizes = [[pixels // stride] * 2 for stride in _LEVEL_STRIDES]
    config.memory_attention_rope_feat_sizes = [pixels // STRIDE] * 2
    return config


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    """It would draw a progress bar, and warn about names in the published configuration."""
    verbosity = logging.get_verbosity()
    had_progress_bar = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_progress_bar:
            logging.enable_progress_bar()


def _as_cells(feature_map: Tensor) -> Tensor:
    """From (1, channel, row, column) to (cell, 1, channel)."""
    return feature_map.flatten(2).permute(2, 0, 1)


def _as_map(cells: Tensor) -> Tensor:
    """From (cell, 1, channel) to a square (1, channel, row, column)."""
    side = round(len(cells) ** 0.5)
    return cells.permute(1, 2, 0).reshape(1, -1, side, side)


def _has_bf16() -> bool:
    """Without hardware for it, bfloat16 is far slower than float32."""
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
