"""Which of a folder's images are its frames, and in what order."""

import logging
import re
from collections import Counter
from itertools import groupby, pairwise
from pathlib import Path

from aerotrack.core.errors import InputError
from aerotrack.io.sources.damage import briefly

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}

# This many names that begin alike are a series of frames, and not strays.
_SHORTEST_SERIES = 3
# Strays are few: two at most, or up to this share of the images. More odd names mean that the frames' names vary.
_FEW_STRAYS = 2
_STRAY_SHARE = 0.1
# A counter of this many digits does not continue a series by chance, as the 1 of cover1.jpg might.
_COUNTER_DIGITS = 3

# Seconds since 1970 with a fraction, in which .25 comes before .5. The fraction is padded to this many digits.
_UNIX_TIME = re.compile(r"(?<=\d{9}\.)\d+")
_FRACTION_DIGITS = 9

_log = logging.getLogger("aerotrack")


def list_frames(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return a folder's frames in natural order, and the images that are skipped, which a warning names."""
    images = sorted((path for path in folder.iterdir() if _is_visible_image(path)), key=natural_order)
    files = [path for path in images if path.is_file()]
    if not files:
        raise InputError(f"The folder {folder} holds no images ({', '.join(sorted(IMAGE_SUFFIXES))}).")
    numbered = [path for path in files if _numbers(path)]
    frames = _without_strays(numbered) if numbered else files
    for _, same_place in groupby(frames, key=natural_order):
        names = sorted(path.name for path in same_place)
        if len(names) > 1:
            raise InputError(f"{names[0]} and {names[1]} in {folder} are the same frame. Keep one of them.")
    skipped = sorted(set(images) - set(frames))
    if skipped:
        _log.warning("%s: skipped as no part of the sequence: %s.", folder, briefly(path.name for path in skipped))
    return frames, skipped


def natural_order(path: Path) -> list[tuple[str, int]]:
    """Return a key that sorts frame2 before frame10: the name in pieces, each some text and then a number."""
    name = _UNIX_TIME.sub(lambda fraction: fraction[0].ljust(_FRACTION_DIGITS, "0"), path.stem.casefold())
    pieces = re.findall(r"(\D*)(\d*)", name)
    return [(text, int(digits) if digits else -1) for text, digits in pieces]


def _is_visible_image(path: Path) -> bool:
    is_hidden = path.name.startswith(".")
    return path.suffix.lower() in IMAGE_SUFFIXES and not is_hidden and not path.is_dir()


def _without_strays(images: list[Path]) -> list[Path]:
    """A stray is named unlike the rest, and has no place among their numbers. Where that is in doubt, all are kept."""
    patterns = {path: re.sub(r"\d+", "#", path.stem.casefold()) for path in images}
    counts = Counter(patterns.values())
    series = [path for path in images if counts[patterns[path]] >= _SHORTEST_SERIES]
    odd = [path for path in images if counts[patterns[path]] < _SHORTEST_SERIES]
    if not series or not odd:
        return images
    sequence = _Sequence(series)
    strays = {path for path in odd if not sequence.has_a_place_for(path)}
    if len(strays) > max(_FEW_STRAYS, _STRAY_SHARE * len(images)):
        return images
    return [path for path in images if path not in strays]


class _Sequence:
    """The names that are surely frames."""

    def __init__(self, series: list[Path]) -> None:
        self._openings = {_opening(path) for path in series}
        self._layouts = {_layout(path) for path in series}
        counters = sorted({int(_numbers(path)[0]) for path in series})
        widest_step = max((after - before for before, after in pairwise(counters)), default=1)
        self._reach = range(counters[0] - _SHORTEST_SERIES * widest_step, counters[-1] + _SHORTEST_SERIES * widest_step)
        self._neighbours = counters[0] - widest_step, counters[-1] + widest_step

    def has_a_place_for(self, path: Path) -> bool:
        numbers = _numbers(path)
        if len(numbers) > 1 and _layout(path) in self._layouts:  # As with a date whose month has changed.
            return True
        if _opening(path) in self._openings:  # As with DJI_0007_Z among DJI_0001_W and the like.
            return int(numbers[0]) in self._reach
        return len(numbers[0]) >= _COUNTER_DIGITS and int(numbers[0]) in self._neighbours


def _numbers(path: Path) -> list[str]:
    return re.findall(r"\d+", path.stem)


def _opening(path: Path) -> str:
    """The text before the first number."""
    return re.split(r"\d", path.stem.casefold(), maxsplit=1)[0]


def _layout(path: Path) -> str:
    """The name with every letter alike, and every digit."""
    return re.sub(r"\d", "0", re.sub(r"[^\W\d_]", "a", path.stem))
