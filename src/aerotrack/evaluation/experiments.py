"""The trackers to compare, from names or from a TOML file of variants and grids."""

import math
import tomllib
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

from aerotrack.core.errors import InputError
from aerotrack.core.settings import with_known_names
from aerotrack.io.text import read_text

MAX_VARIANTS = 1000
"""In one file. A grid multiplies, so a few long lists would ask for more runs than could ever finish."""


class Variant(msgspec.Struct, frozen=True):
    """A tracker with some settings changed."""

    label: str
    """Its name in results and reports."""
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
        settings = {}
        if isinstance(table, dict):
            settings = with_known_names(table, ["tracker"])
        tracker = settings.pop("tracker", None)
        if not isinstance(tracker, str):
            raise InputError(f'{path}: {name} must be a table such as ["{name}"], with tracker = "NAME" in it.')
        grid = {key: values for key, values in settings.items() if isinstance(values, list)}
        point_count = math.prod(len(values) for values in grid.values())
        if point_count == 0 or len(variants) + point_count > MAX_VARIANTS:
            raise InputError(f"{path}: the grid of {name} is empty, or passes the limit of {MAX_VARIANTS} variants.")
        variants += _grid_variants(name, tracker, settings, grid)
    if not variants:
        raise InputError(f"{path} names no variants.")
    return variants


def _grid_variants(name: str, tracker: str, settings: dict[str, Any], grid: dict[str, list[Any]]) -> list[Variant]:
    """A variant for each combination of the grid's values. A grid of no settings has one."""
    sweep = None
    if len(grid) == 1:
        (setting,) = grid
        sweep = name, setting
    variants = []
    for values in product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        assignments = [f"{key}={value}" for key, value in point.items()]
        label = " ".join([name, *assignments])
        variants.append(Variant(label, tracker, settings | point, sweep))
    return variants
