"""SAM 2.1, a step at a time. The caller keeps the memories, so nothing grows with the video."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import Sam2VideoConfig, Sam2VideoModel
from transformers.models.sam2_video.modeling_sam2_video import get_1d_sine_pe
from transformers.utils import logging

from aerotrack.core.arrays import Floats, Image

STRIDE = 16
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406], np.float32), np.array([0.229, 0.224, 0.225], np.float32)
_CORNER_LABELS, _NO_POINT = [2, 3], [-1]


class Encoding(NamedTuple):
    """A crop's features, finest first, and the positions of the coarsest; each shaped (cell, 1, channel)."""

    levels: list[Any]
    positions: Any


class Masks(NamedTuple):
    logits: Floats
    """Alternative masks, at a quarter of the crop's resolution."""
    quality: Floats
    """The overlap that the network expects of each."""
    presence: float
    tokens: Any


class Memory(NamedTuple):
    features: Any
    positions: Any
    pointer: Any


class Sam2Network:
    def __init__(self, folder: Path, pixels: int) -> None:
        self.pixels = pixels
        config = Sam2VideoConfig.from_pretrained(folder, local_files_only=True)
        config.image_size = config.prompt_encoder_config.image_size = pixels
        config.vision_config.backbone_feature_sizes = [[pixels // stride] * 2 for stride in (4, 8, STRIDE)]
        config.memory_attention_rope_feat_sizes = [pixels // STRIDE] * 2
        self._type = torch.bfloat16 if _has_bf16() else torch.float32
        self._model = Sam2VideoModel.from_pretrained(folder, config=config, dtype=self._type, local_files_only=True)
        self._model.eval().requires_grad_(False)  # So no call records gradients.
        self._grid_positions = self._model.get_image_wide_positional_embeddings()

    def encode(self, crop: Image) -> Encoding:
        normalised = (crop[..., ::-1] / np.float32(255) - _MEAN) / _DEVIATION
        found = self._model.get_image_features(torch.from_numpy(normalised).permute(2, 0, 1)[None].to(self._type))
        return Encoding(found.fpn_hidden_states, found.fpn_position_encoding[-1])

    def feature_map(self, encoding: Encoding) -> Floats:
        """The coarsest features, as rows by columns by channels."""
        cells = self.pixels // STRIDE
        return np.ascontiguousarray(encoding.levels[-1].float().numpy().reshape(cells, cells, -1))

    def segment_box(self, encoding: Encoding, corners: Floats) -> Masks:
        return self._decode(encoding, encoding.levels[-1] + self._model.no_memory_embedding, corners, _CORNER_LABELS)

    def segment_remembered(self, encoding: Encoding, given: Memory, recent: list[Memory], maps: int) -> Masks:
        """`given` is of a prompted frame. `recent` is newest first, and its first `maps` lend their features."""
        model = self._model
        ages = model.memory_temporal_positional_encoding
        spatial = [(given, ages[-1]), *zip(recent[:maps], ages, strict=False)]
        pointers = torch.cat([memory.pointer for memory in (given, *recent)]).reshape(-1, 1, model.mem_dim)
        span = model.config.max_object_pointers_in_encoder - 1
        offsets = torch.tensor([len(recent) + 1, *range(1, len(recent) + 1)]) / span
        timing = model.temporal_positional_encoding_projection_layer(
            get_1d_sine_pe(offsets, model.hidden_dim).to(self._type)
        )
        timing = timing.repeat_interleave(model.hidden_dim // model.mem_dim, dim=0)[:, None]
        attended = model.memory_attention(
            current_vision_features=encoding.levels[-1],
            current_vision_position_embeddings=encoding.positions,
            memory=torch.cat([*(memory.features for memory, _ in spatial), pointers]),
            memory_posision_embeddings=torch.cat([*(memory.positions + age for memory, age in spatial), timing]),
            num_object_pointer_tokens=len(pointers),
        )
        return self._decode(encoding, attended.reshape(-1, 1, model.hidden_dim), np.zeros((1, 2)), _NO_POINT)

    def memorise(self, encoding: Encoding, masks: Masks, index: int, mask: Floats) -> Memory:
        """`mask` holds values from 0 to 1 at the crop's resolution."""
        model, config = self._model, self._model.config
        scaled = mask * config.sigmoid_scale_for_mem_enc + config.sigmoid_bias_for_mem_enc
        maps = model.memory_encoder(_as_map(encoding.levels[-1]), torch.from_numpy(scaled)[None, None].to(self._type))
        features, positions = (tensor.flatten(2).permute(2, 0, 1).to(self._type) for tensor in maps)
        return Memory(features, positions, model.object_pointer_proj(masks.tokens[index][None]))

    def _decode(self, encoding: Encoding, coarse: Any, points: Floats, labels: list[int]) -> Masks:
        sparse, dense = self._model.prompt_encoder(
            input_points=torch.tensor(points, dtype=torch.float32)[None, None],
            input_labels=torch.tensor(labels, dtype=torch.int32)[None, None],
            input_boxes=None,
            input_masks=None,
        )
        logits, quality, tokens, presence = self._model.mask_decoder(
            image_embeddings=_as_map(coarse),
            image_positional_embeddings=self._grid_positions,
            sparse_prompt_embeddings=sparse.to(self._type),
            dense_prompt_embeddings=dense,
            multimask_output=True,
            high_resolution_features=[_as_map(level) for level in encoding.levels[:-1]],
        )
        return Masks(
            logits[0, 0].float().numpy(), quality[0, 0].float().numpy(), presence.sigmoid().item(), tokens[0, 0]
        )


@cache
def load_network(folder: Path, pixels: int) -> Sam2Network:
    with _quiet_transformers():
        return Sam2Network(folder, pixels)


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    """It would draw a progress bar, and warn about names in the published configuration."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def _as_map(cells: Any) -> Any:
    side = round(len(cells) ** 0.5)
    return cells.permute(1, 2, 0).reshape(1, -1, side, side)


def _has_bf16() -> bool:
    """Without hardware for it, bfloat16 is far slower than float32."""
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
