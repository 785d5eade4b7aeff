"""The layouts of OTB, TC128, GOT-10k, VOT and NfS, and of a user's own clips.

Each layout's function gives None for a folder that is laid out otherwise.
"""

from functools import partial
from pathlib import Path

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.errors import InputError
from aerotrack.datasets.model import Dataset, Footage, Sequence, entries, entry, subfolder_or_self, subfolders
from aerotrack.io.tables.boxes import read_boxes
from aerotrack.io.tables.table import Table
from aerotrack.io.text import read_text

# The number of the first annotated image, for sequences whose folder holds more images than there are boxes.
_OTB_FIRST_IMAGES = {"David": 300, "Football1": 1, "Freeman3": 1, "Freeman4": 1, "Diving": 1}
_VIDEO_NAME = r".+\.(mp4|avi|mov|mkv|m4v|webm|ts|mts|mpg|wmv)"

# NfS was filmed at the full rate. Its other version keeps every eighth frame.
_NFS_FULL_FPS = 240
_NFS_THINNED_FPS = 30
_NFS_THINNING = _NFS_FULL_FPS // _NFS_THINNED_FPS
# A file with more rows for each image than this has the full rate's rows. It lies between 1 and 8.
_NFS_MOST_ROWS_PER_IMAGE = 4


def otb(root: Path) -> Dataset | None:
    """A folder for each video, with `img` and groundtruth_rect.txt."""
    folders = subfolders(root)
    if not any(entries(folder, r"groundtruth_rect(\.\d)?\.txt") for folder in folders):
        return None
    sequences = [sequence for folder in folders for sequence in _otb_sequences(folder)]
    return Dataset("OTB", sequences, origin=1)


def _otb_sequences(folder: Path) -> list[Sequence]:
    """One for each target. A video with several numbers its annotation files, and some of those are empty."""
    footage = Footage(folder / "img", first=_OTB_FIRST_IMAGES.get(folder.name))
    numbered = [path for path in entries(folder, r"groundtruth_rect\.\d\.txt") if read_text(path).strip()]
    if not numbered:
        annotation = entry(folder, "groundtruth_rect.txt")
        if annotation.exists() or footage.path.is_dir():
            return [Sequence(folder.name, annotation, footage)]
        return []
    sequences = []
    for annotation in numbered:
        number = annotation.stem[-1]
        name = f"{folder.name}.{number}" if len(numbered) > 1 else folder.name
        sequences.append(Sequence(name, annotation, footage, aliases=(f"{folder.name}-{number}",)))
    return sequences


def tc128(root: Path) -> Dataset | None:
    """A folder for each sequence, with `img`, NAME_gt.txt, and the range of its images in NAME_frames.txt."""
    folders = subfolders(root)
    if not any(entries(folder, r".+_frames\.txt") for folder in folders):
        return None
    sequences = []
    for folder in folders:
        annotation = entry(folder, f"{folder.name}_gt.txt")
        if annotation.exists() or (folder / "img").is_dir():
            image_range = Table(entry(folder, f"{folder.name}_frames.txt")).by_position()
            first = int(np.nan_to_num(image_range.flat[0]))
            sequences.append(Sequence(folder.name, annotation, Footage(folder / "img", first=first)))
    return Dataset("TC128", sequences, origin=1)


def got10k_or_vot(root: Path) -> Dataset | None:
    """One split of GOT-10k, or one year of VOT: both name their sequences in list.txt."""
    if not (root / "list.txt").is_file():
        return None
    folders = [root / name for name in read_text(root / "list.txt").split()]
    if any((folder / "absence.label").exists() or folder.name.startswith("GOT-10k") for folder in folders):
        is_training = any(folder.name.startswith("GOT-10k_Train") for folder in folders) or root.name == "train"
        name = "GOT-10k-train" if is_training else "GOT-10k"
        reader = partial(read_boxes_with_absences, flag_files=("absence.label",))
    else:
        name = "VOT"
        reader = partial(read_boxes, corners=True)
    sequences = []
    for folder in folders:
        footage = Footage(subfolder_or_self(folder, "color"))
        sequences.append(Sequence(folder.name, entry(folder, "groundtruth.txt"), footage, reader=reader))
    return Dataset(name, sequences, origin=0)


def read_boxes_with_absences(path: Path, flag_files: tuple[str, ...]) -> Floats:
    """A box is NaN where one of these files beside it has a 1. The first is always kept, to start a tracker."""
    boxes = read_boxes(path).copy()
    for name in flag_files:
        flags_path = path.with_name(name)
        if not flags_path.exists():
            continue
        flags = Table(flags_path).by_position().ravel()
        if len(flags) != len(boxes):
            raise InputError(f"{flags_path} holds {len(flags)} flags for {len(boxes)} boxes.")
        boxes[1:][flags[1:] == 1] = np.nan
    return boxes


def nfs(root: Path) -> Dataset | None:
    """The 30 fps version where it is present, else the 240 fps one."""
    for fps in (_NFS_THINNED_FPS, _NFS_FULL_FPS):
        folders = [folder for folder in subfolders(root) if (folder / str(fps)).is_dir()]
        sequences = [_nfs_sequence(folder, fps) for folder in folders]
        if any(sequence.annotation.exists() for sequence in sequences):
            return Dataset(f"NfS{fps}", sequences, origin=0)
    return None


def _nfs_sequence(folder: Path, fps: int) -> Sequence:
    """Some have one image more than they have boxes, or one fewer. The spare one is left out, as got10k does."""
    annotation = folder / str(fps) / f"{folder.name}.txt"
    images = annotation.with_name(folder.name)
    stems = [path.stem for path in entries(images, r".+\.jpg")]
    numbers = [int(stem) for stem in stems if stem.isdecimal()]
    image_count = len(stems)
    thinned = fps == _NFS_THINNED_FPS
    first = None
    if numbers and annotation.is_file() and abs(len(_nfs_rows(annotation, image_count, thinned)) - image_count) == 1:
        first = min(numbers)  # The images are then taken by their numbers, so that a gap among them is named.
    reader = partial(_read_nfs_boxes, image_count=image_count, thinned=thinned)
    return Sequence(folder.name, annotation, Footage(images, fps, first), reader=reader)


def _read_nfs_boxes(path: Path, image_count: int, thinned: bool) -> Floats:
    rows = [line.replace(",", " ").split()[1:5] for line in _nfs_rows(path, image_count, thinned)]
    try:
        corners = np.array(rows, float).reshape(len(rows), 4)
    except ValueError:
        raise InputError(f"{path} must hold a box's corners in columns 2 to 5 of every row.") from None
    if image_count and len(corners) == image_count + 1:
        corners = corners[:image_count]
    top_left = corners[:, :2]
    return np.hstack([top_left, corners[:, 2:] - top_left])


def _nfs_rows(path: Path, image_count: int, thinned: bool) -> list[str]:
    """At the rate of the images."""
    rows = [line for line in read_text(path).splitlines() if line.strip()]
    if thinned and _has_full_rate_rows(path, len(rows), image_count):
        return rows[::_NFS_THINNING]
    return rows


def _has_full_rate_rows(path: Path, row_count: int, image_count: int) -> bool:
    """Most 30 fps files hold the 240 fps rows. The images show it or, without them, the 240 fps file does."""
    if image_count:
        return row_count > _NFS_MOST_ROWS_PER_IMAGE * image_count
    full_rate_file = path.parent.with_name(str(_NFS_FULL_FPS)) / path.name
    return full_rate_file.exists() and read_text(full_rate_file) == read_text(path)


def clips(root: Path) -> Dataset | None:
    """A folder for each clip, with groundtruth.txt and a video or images. Its numbers are passed unchanged."""
    folders = [root] if entry(root, "groundtruth.txt").exists() else subfolders(root)
    if not any(entry(folder, "groundtruth.txt").exists() for folder in folders):
        return None
    sequences = []
    for folder in folders:
        annotation = entry(folder, "groundtruth.txt")
        video = _clip_video(folder)
        if annotation.exists() or video:
            footage = Footage(video or subfolder_or_self(folder, "img"))
            sequences.append(Sequence(folder.name, annotation, footage))
    return Dataset(root.name, sequences, origin=0)


def _clip_video(folder: Path) -> Path | None:
    """The video that is called "video", or else the only one."""
    videos = entries(folder, _VIDEO_NAME)
    if called_video := [path for path in videos if path.stem.lower() == "video"]:
        videos = called_video
    if len(videos) > 1:
        raise InputError(f"{folder} holds several videos. Name the annotated one video{videos[0].suffix}.")
    return videos[0] if videos else None
