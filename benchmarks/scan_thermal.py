"""`scan` on thermal clips of one drone each, and its detector's recall against false alarms beside a top-hat's.

python -m benchmarks.scan_thermal CLIPS [--plot FILE] [KEY=VALUE ...]
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from aerotrack.core.similarity import Similarity
from aerotrack.detectors.contrast import ContrastDetector
from aerotrack.imaging.picture import Picture
from aerotrack.io.sources.opening import open_source
from aerotrack.mot.settings import ScanSettings
from testbed.thermal import NEAR, burnt_in, track_figures, true_centres


def top_hat(grey, ignored):
    """Local maxima of what an opening removes, as rows of x, y and height."""
    values = cv2.morphologyEx(cv2.GaussianBlur(grey, (3, 3), 0), cv2.MORPH_TOPHAT, np.ones((15, 15), np.uint8))
    values = cv2.GaussianBlur(values.astype(np.float32), (3, 3), 0) * ~ignored
    y, x = np.nonzero((values == cv2.dilate(values, np.ones((17, 17), np.uint8))) & (values > 3))
    return np.column_stack([x, y, values[y, x]])


def curves(videos):
    """For each detector: false alarms a frame, and recall, as its threshold falls. Every fifth frame is used."""
    ignored = burnt_in() > 0
    detector = ContrastDetector(ScanSettings(polarity="bright", weak=0.05), ignored)
    hits, alarms = {"rlcm": [], "top-hat": []}, {"rlcm": [], "top-hat": []}
    for video in videos:
        for frame, centre in list(zip(open_source(video), true_centres(video), strict=True))[::5]:
            grey = cv2.cvtColor(frame.image, cv2.COLOR_BGR2GRAY)
            found = detector.detect(Picture(grey), Similarity())
            for name, rows in (
                ("rlcm", np.column_stack([found.centres, found.scores])),
                ("top-hat", top_hat(grey, ignored)),
            ):
                near = np.hypot(*(rows[:, :2] - centre).T) <= NEAR
                hits[name].append(rows[near, 2].max(initial=-1))
                alarms[name] += rows[~near, 2].tolist()
    for name in hits:
        thresholds = np.sort(alarms[name])[::-1]
        recall = 1 - np.searchsorted(np.sort(hits[name]), thresholds, "right") / len(hits[name])
        yield name, np.arange(1, len(thresholds) + 1) / len(hits[name]), recall


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("settings", nargs="*")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    videos = sorted(arguments.clips.glob("*/video.*"))
    print(
        "| Clip | Frames with a track on the drone | Changes of id | Other tracks, median |\n| --- | --- | --- | --- |"
    )
    for video in videos:
        share, changes, others = track_figures(video, **dict(text.split("=") for text in arguments.settings))
        print(f"| {video.parent.name} | {share:.1%} | {changes} | {others:g} |", flush=True)
    if arguments.plot:
        from matplotlib.figure import Figure

        figure = Figure((5, 3.2), layout="constrained")
        axes = figure.add_subplot(
            xscale="log", xlim=(0.01, 50), ylim=(0, 1.02), xlabel="False alarms a frame", ylabel="Recall"
        )
        for name, rates, recall in curves([video for video in videos if video.parent.name != "antiuav4"]):
            axes.plot(rates, recall, label=name)
        axes.grid(alpha=0.3)
        axes.legend()
        figure.savefig(arguments.plot, dpi=110)


if __name__ == "__main__":
    main()
