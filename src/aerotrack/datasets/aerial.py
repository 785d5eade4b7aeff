"""The layouts of UAVDT, VisDrone-SOT and DTB70."""

import re
from pathlib import Path

from aerotrack.datasets.model import Dataset, Footage, Sequence, entries, entry, subfolders

_UAVDT_ATTRIBUTES = (
    "Background clutter", "Camera motion", "Object motion", "Small object", "Illumination variation", "Object blur",
    "Scale variation", "Long-term", "Large occlusion",
)  # fmt: skip
_VISDRONE_ATTRIBUTES = (
    "Aspect ratio change", "Background clutter", "Camera motion", "Fast motion", "Full occlusion",
    "Illumination variation", "Low resolution", "Out of view", "Partial occlusion", "Similar object",
    "Scale variation", "Viewpoint change",
)  # fmt: skip
_DTB70_ATTRIBUTES = (
    "Scale variation", "Aspect ratio change", "Occlusion", "Deformation", "Fast camera motion", "In-plane rotation",
    "Out-of-plane rotation", "Out of view", "Background clutter", "Similar object", "Motion blur",
)  # fmt: skip
# DTB70 is laid out as OTB is, so its names tell them apart.
_DTB70_NAME = re.compile(
    r"(Animal|BMX|Car|ChasingDrones|Girl|Gull|Horse|Kiting|ManRunning|Motor|MountainBike|Paragliding|RaceCar|RcCar"
    r"|SUP|Sheep|SkateBoarding|Skiing|SnowBoarding|Soccer|SpeedCar|StreetBasketball|Surfing|Vaulting|Wakeboarding"
    r"|Yacht)\d+|ChasingDrones|Kiting|RaceCar|Vaulting|Zebra"
)


def uavdt(root: Path) -> Dataset | None:
    images = next((root / name for name in ("UAV-benchmark-S", "sequences") if (root / name).is_dir()), root)
    names = {path.name for path in entries(images, r"S\d{4}") if not entries(path, r"groundtruth.*")}
    names |= {path.name[:5] for path in entries(root / "anno", r"S\d{4}_gt\.txt")}
    sequences = [
        Sequence(
            name, entry(root / "anno", f"{name}_gt.txt"), Footage(images / name), root / f"anno/att/{name}_att.txt"
        )
        for name in sorted(names)
    ]
    return Dataset("UAVDT", sequences, 1, _UAVDT_ATTRIBUTES) if sequences else None


def visdrone(root: Path) -> Dataset | None:
    names = {path.stem for path in entries(root / "annotations", r".+\.txt")}
    names |= {path.name for path in entries(root / "sequences", r"uav\d+_\d+_s")}
    sequences = [
        Sequence(
            name,
            entry(root / "annotations", f"{name}.txt"),
            Footage(root / "sequences" / name),
            root / "attributes" / f"{name}_attr.txt",
        )
        for name in sorted(names)
    ]
    return Dataset("VisDrone", sequences, 1, _VISDRONE_ATTRIBUTES) if sequences else None


def dtb70(root: Path) -> Dataset | None:
    """Boxes beside the images, as in the download, come before the toolkit's copy in `anno`."""
    downloaded = {folder.name: entry(folder, "groundtruth_rect.txt") for folder in subfolders(root)}
    files = {path.stem: path for path in entries(root / "anno", r".+\.txt")}
    for name, path in downloaded.items():
        if path.exists() or (name not in files and (root / name / "img").is_dir()):
            files[name] = path
    if 2 * sum(bool(_DTB70_NAME.fullmatch(name)) for name in files) <= len(files):
        return None
    sequences = [
        Sequence(name, path, Footage(root / name / "img"), root / f"anno/att/{name}.txt")
        for name, path in sorted(files.items())
    ]
    return Dataset("DTB70", sequences, 1, _DTB70_ATTRIBUTES)
