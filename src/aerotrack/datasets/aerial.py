"""The layouts of UAVDT, VisDrone-SOT and DTB70. Each function gives None for a folder that is laid out otherwise."""

import re
from pathlib import Path

from aerotrack.datasets.model import Dataset, Footage, Sequence, entries, entry, subfolder_or_self, subfolders

_UAVDT_ATTRIBUTES = (
    "Background clutter",
    "Camera motion",
    "Object motion",
    "Small object",
    "Illumination variation",
    "Object blur",
    "Scale variation",
    "Long-term",
    "Large occlusion",
)
_VISDRONE_ATTRIBUTES = (
    "Aspect ratio change",
    "Background clutter",
    "Camera motion",
    "Fast motion",
    "Full occlusion",
    "Illumination variation",
    "Low resolution",
    "Out of view",
    "Partial occlusion",
    "Similar object",
    "Scale variation",
    "Viewpoint change",
)
# The benchmark is the test split. The others have the same layout, in folders such as VisDrone2019-SOT-val.
_VISDRONE_OTHER_SPLIT = re.compile(r"(?:^|[-_ ])(train|val)(?:$|[-_ ])", re.IGNORECASE)
_DTB70_ATTRIBUTES = (
    "Scale variation",
    "Aspect ratio change",
    "Occlusion",
    "Deformation",
    "Fast camera motion",
    "In-plane rotation",
    "Out-of-plane rotation",
    "Out of view",
    "Background clutter",
    "Similar object",
    "Motion blur",
)
# DTB70 is laid out as OTB is, so its names tell them apart.
_DTB70_NAME = re.compile(
    r"(Animal|BMX|Car|ChasingDrones|Girl|Gull|Horse|Kiting|ManRunning|Motor|MountainBike|Paragliding|RaceCar|RcCar"
    r"|SUP|Sheep|SkateBoarding|Skiing|SnowBoarding|Soccer|SpeedCar|StreetBasketball|Surfing|Vaulting|Wakeboarding"
    r"|Yacht)\d+|ChasingDrones|Kiting|RaceCar|Vaulting|Zebra"
)


def uavdt(root: Path) -> Dataset | None:
    """A folder of images for each sequence, named like S0101, and boxes in `anno`. Either may be missing."""
    images = subfolder_or_self(root, "UAV-benchmark-S", "sequences")
    # A folder with its own ground truth is a user's clip, whatever its name.
    names = {path.name for path in entries(images, r"S\d{4}") if not entries(path, r"groundtruth.*")}
    names |= {path.name.partition("_")[0] for path in entries(root / "anno", r"S\d{4}_gt\.txt")}
    if not names:
        return None
    sequences = [
        Sequence(
            name,
            annotation=entry(root / "anno", f"{name}_gt.txt"),
            footage=Footage(images / name),
            attribute_file=root / f"anno/att/{name}_att.txt",
        )
        for name in sorted(names)
    ]
    return Dataset("UAVDT", sequences, origin=1, attribute_names=_UAVDT_ATTRIBUTES)


def visdrone(root: Path) -> Dataset | None:
    """One split, with the folders `annotations`, `sequences` and `attributes`."""
    names = {path.stem for path in entries(root / "annotations", r".+\.txt")}
    names |= {path.name for path in entries(root / "sequences", r"uav\d+_\d+_s")}
    if not names:
        return None
    sequences = [
        Sequence(
            name,
            annotation=entry(root / "annotations", f"{name}.txt"),
            footage=Footage(root / "sequences" / name),
            attribute_file=root / "attributes" / f"{name}_attr.txt",
        )
        for name in sorted(names)
    ]
    split = _VISDRONE_OTHER_SPLIT.search(root.name)
    name = f"VisDrone-{split[1].lower()}" if split else "VisDrone"
    return Dataset(name, sequences, origin=1, attribute_names=_VISDRONE_ATTRIBUTES)


def dtb70(root: Path) -> Dataset | None:
    """OTB's layout, where more than half of the sequences have DTB70's names."""
    annotations = _dtb70_annotations(root)
    known_names = [name for name in annotations if _DTB70_NAME.fullmatch(name)]
    if len(known_names) <= len(annotations) / 2:
        return None
    sequences = [
        Sequence(
            name,
            annotation=path,
            footage=Footage(root / name / "img"),
            attribute_file=root / f"anno/att/{name}.txt",
        )
        for name, path in sorted(annotations.items())
    ]
    return Dataset("DTB70", sequences, origin=1, attribute_names=_DTB70_ATTRIBUTES)


def _dtb70_annotations(root: Path) -> dict[str, Path]:
    """By sequence. Boxes beside the images, as in the download, come before the toolkit's copy in `anno`."""
    annotations = {path.stem: path for path in entries(root / "anno", r".+\.txt")}
    for folder in subfolders(root):
        beside_images = entry(folder, "groundtruth_rect.txt")
        if beside_images.exists():
            annotations[folder.name] = beside_images
        elif (folder / "img").is_dir():  # It is listed all the same, so that its boxes are reported as missing.
            annotations.setdefault(folder.name, beside_images)
    return annotations
