"""LaSOT (Fan et al., CVPR 2019). Its download holds 1,400 sequences, of which 280 are the benchmark."""

from functools import partial
from importlib.resources import files
from pathlib import Path

from aerotrack.core.errors import InputError
from aerotrack.datasets.general import read_boxes_with_absences
from aerotrack.datasets.model import Dataset, Footage, Sequence, entries, entry, subfolders
from aerotrack.io.text import read_text

_LIST_NAME = "testing_set.txt"
# The classes of the journal paper's extension, a benchmark of its own with no training sequences.
_EXTENSION_CLASSES = {
    *("atv", "badminton", "cosplay", "dancingshoe", "footbag", "frisbee", "jianzi", "lantern"),
    *("misc", "opossum", "paddle", "raccoon", "rhino", "skatingshoe", "wingsuit"),
}


def lasot(root: Path) -> Dataset | None:
    """Sequences by class or, as in the test-set download, all in one folder. None for another layout."""
    parents = root, *subfolders(root)
    folders = [path for parent in parents for path in entries(parent, r".+-\d+") if path.is_dir()]
    if not any((folder / "out_of_view.txt").exists() for folder in folders):
        return None
    reader = partial(read_boxes_with_absences, flag_files=("full_occlusion.txt", "out_of_view.txt"))
    sequences = [
        Sequence(folder.name, entry(folder, "groundtruth.txt"), Footage(folder / "img"), reader=reader)
        for folder in folders
    ]
    if all(_class_of(sequence.name) in _EXTENSION_CLASSES for sequence in sequences):
        return Dataset("LaSOT-ext", sequences, origin=1)

    names = [sequence.name for sequence in sequences]
    test_names = {name.casefold(): name for name in _test_names([folders[0].parent, root, root.parent], names)}
    tested = [sequence for sequence in sequences if sequence.name.casefold() in test_names]
    others = [sequence for sequence in sequences if sequence.name.casefold() not in test_names]
    if not tested:
        return Dataset("LaSOT-train", others, origin=1)
    present = {name.casefold() for name in names}
    missing = tuple(name for key, name in test_names.items() if key not in present)
    return Dataset("LaSOT", tested, origin=1, left_out=missing, outside=tuple(others))


def _test_names(places: list[Path], present: list[str]) -> list[str]:
    """By the user's list or, since that is a download of its own, by the published split."""
    for folder in places:
        path = entry(folder, _LIST_NAME)
        if path.is_file():
            listed = [Path(line.strip()).name for line in read_text(path).splitlines() if line.strip()]
            if not listed:
                raise InputError(f"{path} names no sequences.")
            return listed
    published = _published_test_names()
    known_classes = set(map(_class_of, published)) | _EXTENSION_CLASSES
    return published + [name for name in present if _class_of(name) not in known_classes]


def _published_test_names() -> list[str]:
    """Each row of the table has a class, and the numbers of its four test sequences."""
    table = files(__package__).joinpath("lasot_split.csv").read_text("utf-8")
    rows = [line.split(",") for line in table.split()]
    return [f"{name}-{number}" for name, *numbers in rows for number in numbers]


def _class_of(name: str) -> str:
    return name.rpartition("-")[0].casefold()
