"""UAV123, UAV123@10fps and UAV20L (Mueller, Smith and Ghanem), whose sequences are stretches of longer folders."""

import re
from pathlib import Path

from aerotrack.datasets.model import Dataset, Footage, Sequence, entries

_ATTRIBUTES = (
    "Scale variation", "Aspect ratio change", "Low resolution", "Fast motion", "Full occlusion", "Partial occlusion",
    "Out of view", "Background clutter", "Illumination variation", "Viewpoint change", "Camera motion",
    "Similar object",
)  # fmt: skip
_IMAGE_FOLDERS = {"UAV123": "UAV123", "UAV123_10fps": "UAV123_10fps", "UAV20L": "UAV123"}
# The first image at 30 and at 10 frames a second, where it is not the folder's first.
_FIRST_IMAGES = {
    "bird1_2": (775, 259), "bird1_3": (1573, 525), "car1_2": (751, 251), "car1_3": (1627, 543),
    "car6_2": (487, 163), "car6_3": (1807, 603), "car6_4": (2953, 985), "car6_5": (3925, 1309),
    "car8_2": (1357, 453), "car16_2": (415, 139), "group1_2": (1333, 445), "group1_3": (2515, 839),
    "group1_4": (3925, 1309), "group2_2": (907, 303), "group2_3": (1771, 591), "group3_2": (1567, 523),
    "group3_3": (2827, 943), "group3_4": (4369, 1457), "person2_2": (1189, 397), "person4_2": (1501, 501),
    "person5_2": (877, 293), "person7_2": (1249, 417), "person8_2": (1075, 359), "person12_2": (601, 201),
    "person14_2": (847, 283), "person14_3": (1813, 605), "person17_2": (1501, 501), "person19_2": (1243, 415),
    "person19_3": (2791, 931), "truck4_2": (577, 193), "uav1_2": (1555, 519), "uav1_3": (2473, 825),
}  # fmt: skip


def uav123(root: Path) -> Dataset | None:
    """The download's folder or, to choose between UAV123 and UAV20L, one of the folders in its `anno`."""
    if root.name in _IMAGE_FOLDERS and root.parent.name == "anno":
        name, root = root.name, root.parent.parent
    else:
        present = (name for kind in ("anno", "data_seq") for name in _IMAGE_FOLDERS if (root / kind / name).is_dir())
        name = next(present, "")
    if not name:
        return None
    slow, boxes, images = name == "UAV123_10fps", root / "anno" / name, root / "data_seq" / _IMAGE_FOLDERS[name]
    sequences = []
    for path in entries(boxes, r".+\.txt"):
        stem = path.stem
        first = _FIRST_IMAGES.get(stem, (1, 1))[slow]
        footage = Footage(images / re.sub(r"_\d$", "", stem), 10 if slow else 30, first)
        sequences.append(Sequence(stem, path, footage, boxes / "att" / path.name))
    return Dataset(name, sequences, 1, _ATTRIBUTES)
