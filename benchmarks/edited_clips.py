"""Long-term behaviour on real clips edited in code: a row for each tracker and edit.

python benchmarks/edited_clips.py CLIPS nanotrack-lt dartcf-lt
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from edits import EDITS, edited

import aerotrack
from aerotrack.boxes import Box, overlap
from aerotrack.evaluation.starts import jittered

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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("trackers", nargs="+")
    parser.add_argument("--off", help="a mechanism to switch off, such as sketches")
    arguments = parser.parse_args()
    settings = {arguments.off: False} if arguments.off else {}
    outcomes = defaultdict(list)
    for edit in EDITS:
        for clip in CLIPS:
            shots = edited(arguments.clips / clip, edit)
            for name in arguments.trackers:
                boxes = [jittered(Box(*shots[0].box), clip, start) for start in STARTS]
                outcomes[name, edit] += [outcome(aerotrack.create(name, **settings), shots, box) for box in boxes]
    print("| Tracker | Edit | Ends on the target | Absent flagged | Well-tracked flagged |\n|---|---|---|---|---|")
    for name in arguments.trackers:
        outcomes[name, "all"] = [each for edit in EDITS for each in outcomes[name, edit]]
        for edit in [*EDITS, "all"]:
            columns = map(np.concatenate, zip(*outcomes[name, edit], strict=True))
            print(
                f"| {name} | {edit} | {' | '.join(f'{flags.mean():.1%}' if len(flags) else '' for flags in columns)} |"
            )


if __name__ == "__main__":
    main()
