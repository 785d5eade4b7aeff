"""The trackers to compare, from names or from a TOML file of variants and grids."""

import math
import tomllib
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

from aerotrack.core.errors import InputError
from aerotrack.io.text import read_text

MAX_VARIANTS = 1000


class Variant(msgspec.Struct, frozen=True):
    label: str
    tracker: str
    settings: dict[str, Any] = {}
    sweep: tuple[str, str] | None = None
    """For a point of a one-setting grid: the grid's name, and the setting."""


def read_experiment(path: Path) -> list[Variant]:
    """Each table is a variant: a `tracker` and its settings. Lists of values make a grid."""
    try:
        tables = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    variants: list[Variant] = []
    for name, table in tables.items():
        settings = {key.lower(): value for key, value in table.items()} if isinstance(table, dict) else {}
        tracker = settings.pop("tracker", None)
        if not isinstance(tracker, str):
            raise InputError(f'{path}: {name} must be a table such as ["{name}"], with tracker = "NAME" in it.')
        grid = {key: values for key, values in settings.items() if isinstance(values, list)}
        if not 0 < math.prod(map(len, grid.values())) <= MAX_VARIANTS - len(variants):
            raise InputError(f"{path}: the grid of {name} is empty, or passes the limit of {MAX_VARIANTS} variants.")
        for values in product(*grid.values()):
            point = dict(zip(grid, values, strict=True))
            label = " ".join([name, *(f"{key}={value}" for key, value in point.items())])
            variants.append(
                Variant(label, tracker, settings | point, (name, next(iter(grid))) if len(grid) == 1 else None)
            )
    if not variants:
        raise InputError(f"{path} names no variants.")
    return variants
