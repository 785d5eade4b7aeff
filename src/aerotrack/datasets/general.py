"""The layouts of OTB, TC128, LaSOT, GOT-10k, VOT and NfS, and of a user's own clips."""

from functools import partial
from pathlib import Path

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.errors import InputError
from aerotrack.datasets.model import Dataset, Footage, Sequence, entries, entry, subfolders
from aerotrack.io.tables.boxes import read_boxes
from aerotrack.io.tables.table import Table
from aerotrack.io.text import read_text

_OTB_FIRST_IMAGES = {"David": 300, "Football1": 1, "Freeman3": 1, "Freeman4": 1, "Diving": 1}
_VIDEO = r".+\.(mp4|avi|mov|mkv|m4v|webm|ts|mts|mpg|wmv)"


def otb(root: Path) -> Dataset | None:
    if not any(entries(folder, r"groundtruth_rect(\.\d)?\.txt") for folder in subfolders(root)):
        return None
    sequences = []
    for folder in subfolders(root):
        footage = Footage(folder / "img", first=_OTB_FIRST_IMAGES.get(folder.name))
        numbered = [path for path in entries(folder, r"groundtruth_rect\.\d\.txt") if read_text(path).strip()]
        for path in numbered:
            name = f"{folder.name}.{path.stem[-1]}" if len(numbered) > 1 else folder.name
            sequences.append(Sequence(name, path, footage, aliases=(f"{folder.name}-{path.stem[-1]}",)))
        boxes = entry(folder, "groundtruth_rect.txt")
        if not numbered and (boxes.exists() or footage.path.is_dir()):
            sequences.append(Sequence(folder.name, boxes, footage))
    return Dataset("OTB", sequences, 1)


def tc128(root: Path) -> Dataset | None:
    if not any(entries(folder, r".+_frames\.txt") for folder in subfolders(root)):
        return None
    sequences = []
    for folder in subfolders(root):
        boxes = entry(folder, f"{folder.name}_gt.txt")
        if boxes.exists() or (folder / "img").is_dir():
            first = np.nan_to_num(Table(entry(folder, f"{folder.name}_frames.txt")).by_position().flat[0])
            sequences.append(Sequence(folder.name, boxes, Footage(folder / "img", first=int(first))))
    return Dataset("TC128", sequences, 1)


def lasot(root: Path) -> Dataset | None:
    """Sequences by class or, as in the test-set download, all in one folder."""
    folders = [path for parent in (root, *subfolders(root)) for path in entries(parent, r".+-\d+") if path.is_dir()]
    if not any((folder / "out_of_view.txt").exists() for folder in folders):
        return None
    reader = partial(_without_absent, flag_files=("full_occlusion.txt", "out_of_view.txt"))
    sequences = [Sequence(f.name, entry(f, "groundtruth.txt"), Footage(f / "img"), reader=reader) for f in folders]
    return Dataset("LaSOT", sequences, 1)


def listed(root: Path) -> Dataset | None:
    """One split of GOT-10k, or one year of VOT: both name their sequences in list.txt."""
    if not (root / "list.txt").is_file():
        return None
    folders = [root / name for name in read_text(root / "list.txt").split()]
    if any((f / "absence.label").exists() or (f.name.startswith("GOT-10k")) for f in folders):
        name, reader = "GOT-10k", partial(_without_absent, flag_files=("absence.label",))
    else:
        name, reader = "VOT", partial(read_boxes, corners=True)
    sequences = [
        Sequence(
            f.name, entry(f, "groundtruth.txt"), Footage(f / "color" if (f / "color").is_dir() else f), None, reader
        )
        for f in folders
    ]
    return Dataset(name, sequences, 0)


def nfs(root: Path) -> Dataset | None:
    """The 30 fps version where it is present, else the 240 fps one."""
    for fps in (30, 240):
        folders = [folder for folder in subfolders(root) if (folder / str(fps)).is_dir()]
        if any((folder / f"{fps}/{folder.name}.txt").exists() for folder in folders):
            return Dataset(f"NfS{fps}", [_nfs_sequence(folder / str(fps), fps) for folder in folders], 0)
    return None


def clips(root: Path) -> Dataset | None:
    """A folder for each clip, with groundtruth.txt and a video or images. Its numbers are passed unchanged."""
    folders = [root] if entry(root, "groundtruth.txt").exists() else subfolders(root)
    if not any(entry(folder, "groundtruth.txt").exists() for folder in folders):
        return None
    sequences = []
    for folder in folders:
        boxes, videos = entry(folder, "groundtruth.txt"), entries(folder, _VIDEO)
        videos = [path for path in videos if path.stem.lower() == "video"] or videos
        if len(videos) > 1:
            raise InputError(f"{folder} holds several videos. Name the annotated one video{videos[0].suffix}.")
        images = folder / "img" if (folder / "img").is_dir() else folder
        if boxes.exists() or videos:
            sequences.append(Sequence(folder.name, boxes, Footage(videos[0] if videos else images)))
    return Dataset(root.name, sequences, 0)


def _without_absent(path: Path, flag_files: tuple[str, ...]) -> Floats:
    boxes = read_boxes(path).copy()
    for flags_path in (path.with_name(name) for name in flag_files):
        if flags_path.exists():
            flags = Table(flags_path).by_position().ravel()
            if len(flags) != len(boxes):
                raise InputError(f"{flags_path} holds {len(flags)} flags for {len(boxes)} boxes.")
            boxes[1:][flags[1:] == 1] = np.nan
    return boxes


def _nfs_sequence(folder: Path, fps: int) -> Sequence:
    name = folder.parent.name
    reader = partial(_nfs_boxes, images=folder / name, thinned=fps == 30)
    return Sequence(name, folder / f"{name}.txt", Footage(folder / name, fps), reader=reader)


def _nfs_boxes(path: Path, images: Path, thinned: bool) -> Floats:
    rows = [line.replace(",", " ").split()[1:5] for line in read_text(path).splitlines() if line.strip()]
    try:
        corners = np.array(rows, float).reshape(len(rows), 4)
    except ValueError:
        raise InputError(f"{path} must hold a box's corners in columns 2 to 5 of every row.") from None
    frames, fast_copy = len(entries(images, r".+\.jpg")), path.parent.with_name("240") / path.name
    # Most 30 fps files hold the 240 fps rows. The images show it or, without them, the other file does.
    if thinned and (
        len(rows) > 4 * frames if frames else fast_copy.exists() and read_text(fast_copy) == read_text(path)
    ):
        corners = corners[::8]
        corners = corners[:frames] if len(corners) == frames + 1 and frames else corners
    return np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
