"""How well a click finds the annotated box, in nine frames of each clip.

python -m benchmarks.clicks CLIPS
"""

import sys

import numpy as np

from aerotrack.core.boxes import overlap
from aerotrack.core.errors import InputError
from aerotrack.datasets.opening import open_dataset
from aerotrack.evaluation.footage import open_footage
from aerotrack.imaging.click import box_at
from aerotrack.imaging.picture import Picture

ERRORS = 0, 0.15


def overlap_of_click(picture, point, box):
    try:
        return overlap(box_at(picture, tuple(point)), box)
    except InputError:  # Nothing stands out there.
        return 0.0


def main(clips):
    random, overlaps = np.random.default_rng(0), []
    for sequence in open_dataset(clips).sequences:
        footage, present = open_footage(sequence), np.flatnonzero(np.isfinite(sequence.truth[:, 0]))
        for number in present[np.linspace(0, len(present) - 1, 9, dtype=int)].tolist():
            picture, box = Picture(next(footage.forwards(number)).image), sequence.truth[number]
            points = (box[:2] + box[2:] * (0.5 + random.uniform(-error, error, 2)) for error in ERRORS)
            overlaps.append([overlap_of_click(picture, point, box) for point in points])
    for error, median in zip(ERRORS, np.median(overlaps, axis=0), strict=True):
        print(f"Within {error:.0%} of the target's size from its centre: a median overlap of {median:.2f}")


if __name__ == "__main__":
    main(sys.argv[1])
