"""UAV123, UAV123@10fps and UAV20L (Mueller, Smith and Ghanem), whose sequences are parts of longer folders."""

import re
from pathlib import Path
from typing import NamedTuple

from aerotrack.datasets.model import Dataset, Footage, Sequence, entries

_ATTRIBUTES = (
    "Scale variation",
    "Aspect ratio change",
    "Low resolution",
    "Fast motion",
    "Full occlusion",
    "Partial occlusion",
    "Out of view",
    "Background clutter",
    "Illumination variation",
    "Viewpoint change",
    "Camera motion",
    "Similar object",
)
# For each of the three sets, the folder in `data_seq` that holds its images.
_IMAGE_FOLDERS = {"UAV123": "UAV123", "UAV123_10fps": "UAV123_10fps", "UAV20L": "UAV123"}


class _FirstImage(NamedTuple):
    """The number of the image at which a sequence starts."""

    at_30_fps: int
    at_10_fps: int


_START_OF_FOLDER = _FirstImage(at_30_fps=1, at_10_fps=1)
# The sequences that start later.
_FIRST_IMAGES = {
    "bird1_2": _FirstImage(at_30_fps=775, at_10_fps=259),
    "bird1_3": _FirstImage(at_30_fps=1573, at_10_fps=525),
    "car1_2": _FirstImage(at_30_fps=751, at_10_fps=251),
    "car1_3": _FirstImage(at_30_fps=1627, at_10_fps=543),
    "car6_2": _FirstImage(at_30_fps=487, at_10_fps=163),
    "car6_3": _FirstImage(at_30_fps=1807, at_10_fps=603),
    "car6_4": _FirstImage(at_30_fps=2953, at_10_fps=985),
    "car6_5": _FirstImage(at_30_fps=3925, at_10_fps=1309),
    "car8_2": _FirstImage(at_30_fps=1357, at_10_fps=453),
    "car16_2": _FirstImage(at_30_fps=415, at_10_fps=139),
    "group1_2": _FirstImage(at_30_fps=1333, at_10_fps=445),
    "group1_3": _FirstImage(at_30_fps=2515, at_10_fps=839),
    "group1_4": _FirstImage(at_30_fps=3925, at_10_fps=1309),
    "group2_2": _FirstImage(at_30_fps=907, at_10_fps=303),
    "group2_3": _FirstImage(at_30_fps=1771, at_10_fps=591),
    "group3_2": _FirstImage(at_30_fps=1567, at_10_fps=523),
    "group3_3": _FirstImage(at_30_fps=2827, at_10_fps=943),
    "group3_4": _FirstImage(at_30_fps=4369, at_10_fps=1457),
    "person2_2": _FirstImage(at_30_fps=1189, at_10_fps=397),
    "person4_2": _FirstImage(at_30_fps=1501, at_10_fps=501),
    "person5_2": _FirstImage(at_30_fps=877, at_10_fps=293),
    "person7_2": _FirstImage(at_30_fps=1249, at_10_fps=417),
    "person8_2": _FirstImage(at_30_fps=1075, at_10_fps=359),
    "person12_2": _FirstImage(at_30_fps=601, at_10_fps=201),
    "person14_2": _FirstImage(at_30_fps=847, at_10_fps=283),
    "person14_3": _FirstImage(at_30_fps=1813, at_10_fps=605),
    "person17_2": _FirstImage(at_30_fps=1501, at_10_fps=501),
    "person19_2": _FirstImage(at_30_fps=1243, at_10_fps=415),
    "person19_3": _FirstImage(at_30_fps=2791, at_10_fps=931),
    "truck4_2": _FirstImage(at_30_fps=577, at_10_fps=193),
    "uav1_2": _FirstImage(at_30_fps=1555, at_10_fps=519),
    "uav1_3": _FirstImage(at_30_fps=2473, at_10_fps=825),
}


def uav123(root: Path) -> Dataset | None:
    """The download's folder or, to choose between UAV123 and UAV20L, one of the folders in its `anno`."""
    if root.name in _IMAGE_FOLDERS and root.parent.name == "anno":
        return _dataset(root.parent.parent, root.name)
    for part in ("anno", "data_seq"):
        for name in _IMAGE_FOLDERS:
            if (root / part / name).is_dir():
                return _dataset(root, name)
    return None


def _dataset(root: Path, name: str) -> Dataset:
    annotations = root / "anno" / name
    images = root / "data_seq" / _IMAGE_FOLDERS[name]
    sequences = []
    for path in entries(annotations, r".+\.txt"):
        folder = images / re.sub(r"_\d$", "", path.stem)  # The images of car1_2 are in car1.
        first = _FIRST_IMAGES.get(path.stem, _START_OF_FOLDER)
        if name == "UAV123_10fps":
            footage = Footage(folder, fps=10, first=first.at_10_fps)
        else:
            footage = Footage(folder, fps=30, first=first.at_30_fps)
        sequences.append(Sequence(path.stem, path, footage, attribute_file=annotations / "att" / path.name))
    return Dataset(name, sequences, origin=1, attribute_names=_ATTRIBUTES)
