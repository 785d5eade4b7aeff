"""`--deblur` on real clips, with camera shake and its blur added.

python -m benchmarks.deblur AERIAL THERMAL
"""

import sys
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

import aerotrack
from aerotrack.evaluation.protocols import PROTOCOLS
from aerotrack.io.sources.opening import open_source
from aerotrack.pipeline.deblurring import deblurred
from aerotrack.pipeline.tracking import follow
from testbed.thermal import NEAR, true_centres

CLIPS, FRAMES, EXPOSURE, NOISE = ("boat4", "building5", "car16_1", "group2_2", "truck4_2", "S1606"), 60, 0.7, 2


def shaken(frames, speed):
    """The view circles at `speed` pixels a frame. Yields each frame with its shift."""
    random = np.random.default_rng(0)
    for frame in islice(frames, FRAMES):
        heading = np.exp(0.3j * frame.number)
        shift, smear, kernel = (
            speed * (heading - 1) / 0.3j,
            np.linspace(-0.5, 0.5, 200) * heading * speed * EXPOSURE,
            np.zeros((41, 41)),
        )
        np.add.at(kernel, (20 + np.round(smear.imag).astype(int), 20 + np.round(smear.real).astype(int)), 1 / 200)
        moved = cv2.warpAffine(
            frame.image,
            np.array([[1, 0, shift.real], [0, 1, shift.imag]]),
            frame.image.shape[1::-1],
            borderMode=cv2.BORDER_REFLECT,
        )
        noise = NOISE * random.standard_normal((*moved.shape[:2], 1), np.float32)
        blurred = cv2.filter2D(moved, -1, kernel) if frame.number else moved
        yield frame._replace(image=cv2.convertScaleAbs(blurred + noise)), np.array([shift.real, shift.imag])


def main(aerial, thermal):
    cv2.setNumThreads(1)
    print("| Blur | Measure | As it is | With `--deblur` |\n| --- | --- | --- | --- |")
    for speed in (0, 20):
        scores = {"`dartcf`, AUC": [], "`nanotrack-lt`, AUC": [], "`scan`, frames on the drone": []}
        for clip in CLIPS:
            frames, shifts = zip(*shaken(open_source(aerial / clip / "video.mp4"), speed), strict=True)
            truth = np.loadtxt(aerial / clip / "groundtruth.txt", delimiter=",")[:FRAMES] + np.pad(
                shifts, [(0, 0), (0, 2)]
            )
            versions = frames, list(deblurred(frames))
            for measure in list(scores)[:2]:
                runs = (follow(each, truth[0], aerotrack.create(measure.split("`")[1])) for each in versions)
                scores[measure].append(
                    [PROTOCOLS["official"].curves([s.result.box for s in run], truth).auc for run in runs]
                )
        for video in sorted(thermal.glob("*/video.*")):
            frames, shifts = zip(*shaken(open_source(video), speed), strict=True)
            shares, centres = [], true_centres(video)[:FRAMES] + shifts
            for version in frames, deblurred(frames):
                scanner = aerotrack.Scanner("rlcm", polarity="bright")
                steps = zip((scanner.update(frame.image, elapsed=0.04) for frame in version), centres, strict=True)
                shares.append(
                    np.mean([any(np.hypot(*(t.result.box.centre - at)) <= NEAR for t in step) for step, at in steps])
                )
            scores["`scan`, frames on the drone"].append(shares)
        for measure, rows in scores.items():
            print(
                f"| {speed * EXPOSURE:.0f} px | {measure} | "
                + " | ".join(f"{x:.3f}" for x in np.mean(rows, axis=0))
                + " |",
                flush=True,
            )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
