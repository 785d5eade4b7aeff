"""Long-term behaviour on real clips edited in code: a row for each tracker and edit.

python -m benchmarks.edited_clips CLIPS nanotrack-lt nanotrack-lt,sketches=off
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, product
from pathlib import Path

import numpy as np

import aerotrack
from aerotrack.cli.options import parse_assignments
from aerotrack.core.boxes import Box, overlap
from aerotrack.evaluation.starts import jittered
from benchmarks.timing import print_row
from testbed.edits import EDITS, edited

CLIPS = ["boat9", "car14", "car16_2", "group1_3", "group1_4", "group2_2", "truck4_2", "wakeboard5"]
STARTS = 1, 2, 3


def outcome(tracker, shots, box):
    """Whether it ends on the target, and its flags on the absent and the well-tracked frames."""
    tracker.init(shots[0].image, box)
    gaps = np.diff([shot.time for shot in shots])
    results = [tracker.update(shot.image, gap) for shot, gap in zip(shots[1:], gaps, strict=True)]
    overlaps = overlap([result.box for result in results], [shot.box for shot in shots[1:]])
    lost = np.array([result.state == "lost" for result in results])
    return [np.median(overlaps[-10:]) > 0.3], lost[np.isnan(overlaps)], lost[overlaps > 0.5]


def outcomes(clips, specifications, edit, clip):
    """For each tracker, from each start."""
    shots, found = edited(clips / clip, edit), []
    boxes = [jittered(Box(*shots[0].box), clip, start) for start in STARTS]
    for name, *settings in (specification.split(",") for specification in specifications):
        tracker = aerotrack.create(name, **parse_assignments(settings))
        found.append([outcome(tracker, shots, box) for box in boxes])
    return found


def shares(runs):
    columns = map(np.concatenate, zip(*runs, strict=True))
    return [f"{flags.mean():.1%}" if len(flags) else "" for flags in columns]


def main(clips, *specifications):
    cases = list(product(EDITS, CLIPS))
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(partial(outcomes, Path(clips), specifications), *zip(*cases, strict=True)))
    print_row("Tracker", "Edit", "Ends on the target", "Absent called lost", "Well-tracked called lost", header=True)
    for place, name in enumerate(specifications):
        for wanted in ["all"] if "," in name else [*EDITS, "all"]:
            chosen = (found[place] for (edit, _), found in zip(cases, results, strict=True) if wanted in (edit, "all"))
            print_row(f"`{name}`", wanted, *shares(chain.from_iterable(chosen)))


if __name__ == "__main__":
    main(*sys.argv[1:])
