"""Fits the confidence of plain `nanotrack` on real clips, and judges the one in use.

python -m benchmarks.fit_nanotrack_confidence CLIPS

The clips have few frames without their target, so each is also run with it hidden, and with it out of view. The script
changes nothing: to adopt a fit, copy it into trackers/siamese/nanotrack.py.
"""

import sys
from pathlib import Path

import numpy as np

import aerotrack
from aerotrack.core.boxes import overlap
from aerotrack.evaluation.long_term import ON_TARGET
from aerotrack.io.sources.opening import open_source
from benchmarks.logistic import fit
from benchmarks.timing import print_row
from testbed.edits import END, Shot, edited

EDITS = "occluder", "leaving"
WELL_TRACKED_OVERLAP = 0.5


def versions(folder):
    """Yield the clip's shots as they are, and then with each edit that it is long enough for."""
    truth = np.loadtxt(folder / "groundtruth.txt", delimiter=",")
    source = open_source(folder / "video.mp4")
    yield (Shot(frame.time, frame.image, truth[frame.number]) for frame in source)
    if source.times()[-1] > END:
        yield from (edited(folder, edit) for edit in EDITS)


def examples(shots):
    """Yield the likeness, the overlap, whether the target is absent, and the state, for each frame that is rated."""
    tracker = aerotrack.create("nanotrack")
    shots = iter(shots)
    first = next(shots)
    tracker.init(first.image, first.box)
    for shot in shots:
        result = tracker.update(shot.image)
        if result.diagnostics:
            shared = np.nan_to_num(overlap(result.box, shot.box))
            yield result.diagnostics["likeness"], shared, np.isnan(shot.box[0]), result.state


def main(clips):
    rows = [row for folder in sorted(clips.iterdir()) for shots in versions(folder) for row in examples(shots)]
    likeness, overlaps, absent, states = map(np.array, zip(*rows, strict=True))
    bias, weight = fit(likeness[:, None], overlaps > ON_TARGET)
    print(f"Fitted: a bias of {bias:.1f}, and a weight of {weight:.1f}.\n")
    print_row("Frames", "Number", *aerotrack.State, header=True)
    for name, chosen in ("Absent", absent), ("Well tracked", overlaps > WELL_TRACKED_OVERLAP):
        print_row(name, chosen.sum(), *(f"{np.mean(states[chosen] == state):.0%}" for state in aerotrack.State))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
