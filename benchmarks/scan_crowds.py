"""`scan`'s tracker against ByteTrack, on the same detections and camera motion, and its time for many targets.

Each is tuned on 27 settings over the same seeds, and scored by TrackEval on others. Needs the packages `trackers` and
`trackeval`, so run it in the environment that .ci/readers makes.

.venv-readers/bin/python -m benchmarks.scan_crowds
"""

import time
from itertools import product

import numpy as np
import supervision
from trackers import ByteTrackTracker
from trackeval.metrics import CLEAR, HOTA, Identity

from aerotrack.core.boxes import overlap
from aerotrack.core.similarity import Similarity
from aerotrack.detectors.detections import as_detections
from aerotrack.imaging.camera import CornerFlow
from aerotrack.imaging.picture import Picture
from aerotrack.mot.phd import PhdTracker
from aerotrack.mot.settings import ScanSettings
from benchmarks.timing import use_one_core
from testbed.crowds import FPS, Crowd

TUNING, HELD_OUT = range(2), range(100, 106)


def measured(crowd):
    images = crowd.images()
    camera = CornerFlow(Picture(next(images)), np.zeros(crowd.size[::-1], bool))
    return crowd, [Similarity(), *(camera.measure(Picture(image)) for image in images)]


def phd(crowd, motions, **settings):
    tracker = PhdTracker(ScanSettings(**settings))
    for rows, motion in zip(crowd.detections, motions, strict=True):
        targets = tracker.update(as_detections(rows), motion, 1 / FPS, crowd.size)
        yield np.array([(*t.result.box, t.id) for t in targets if t.result.state != "lost"]).reshape(-1, 5)


def bytetrack(crowd, motions, threshold, least_overlap, frames):
    """It tracks in the first frame's coordinates."""
    tracker = ByteTrackTracker(
        lost_track_buffer=45, frame_rate=FPS, track_activation_threshold=threshold, high_conf_det_threshold=threshold,
        minimum_iou_threshold=least_overlap, minimum_consecutive_frames=frames,
    )  # fmt: skip
    camera = Similarity()
    for rows, motion in zip(crowd.detections, motions, strict=True):
        camera = motion.after(camera)
        centres, halves = camera.undo((rows[:, :2] + rows[:, 2:4] / 2) @ (1, 1j)), rows[:, 2:4] / 2 / abs(camera.factor)
        centres = np.column_stack([centres.real, centres.imag])
        given = supervision.Detections(
            np.hstack([centres - halves, centres + halves]), confidence=rows[:, 4], data={"box": rows[:, :4]}
        )
        found = tracker.update(given)
        yield np.column_stack([found.data["box"], found.tracker_id])[found.tracker_id >= 0]


def scores(run, scenes, settings):
    results = []
    for crowd, motions in scenes:
        sides = {"gt": crowd.truth, "tracker": list(run(crowd, motions, **settings))}
        data = {
            "num_timesteps": len(crowd.truth),
            "similarity_scores": [overlap(a[:, None, :4], b[:, :4]) for a, b in zip(*sides.values(), strict=True)],
        }
        for name, frames in sides.items():
            ids = np.unique(np.concatenate(frames)[:, 4])
            data |= {f"{name}_ids": [np.searchsorted(ids, rows[:, 4]) for rows in frames], f"num_{name}_ids": len(ids)}
            data[f"num_{name}_dets"] = sum(map(len, frames))
        quiet = {"PRINT_CONFIG": False}
        found = HOTA().eval_sequence(data) | CLEAR(quiet).eval_sequence(data) | Identity(quiet).eval_sequence(data)
        results.append([np.mean(found[name]) for name in ("HOTA", "MOTA", "IDF1")])
    return np.mean(results, axis=0)


def main():
    use_one_core()
    tuning, held_out = ([measured(Crowd(seed)) for seed in seeds] for seeds in (TUNING, HELD_OUT))
    grids = {
        phd: {"strong": (0.4, 0.5, 0.6), "agility": (1.0, 2.0, 4.0), "confirmations": (1, 2, 3)},
        bytetrack: {"threshold": (0.4, 0.5, 0.6), "least_overlap": (0.01, 0.1, 0.2), "frames": (1, 2, 3)},
    }
    print("| Tracker | HOTA | MOTA | IDF1 |\n| --- | --- | --- | --- |")
    rows = [("phd, default settings", phd, {})]
    for run, grid in grids.items():
        choices = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
        best = max(choices, key=lambda settings, run=run: scores(run, tuning, settings)[0])
        rows.append((f"{run.__name__}, tuned: {best}", run, best))
    for name, run, settings in rows:
        print(
            f"| {name} | " + " | ".join(f"{value:.3f}" for value in scores(run, held_out, settings)) + " |", flush=True
        )
    print()
    for count in (50, 125, 250, 500):
        crowd, motions = measured(Crowd(200, count, 60))
        started = time.process_time()
        list(phd(crowd, motions))
        print(f"{count} targets: {(time.process_time() - started) / 60 * 1e3:.1f} ms a frame")


if __name__ == "__main__":
    main()
