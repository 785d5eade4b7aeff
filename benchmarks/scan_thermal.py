"""`scan` on thermal clips of one drone each, and its detector's recall against false alarms beside a top-hat's.

python benchmarks/scan_thermal.py CLIPS [--plot FILE] [KEY=VALUE ...]
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

import aerotrack
from aerotrack.core.similarity import Similarity
from aerotrack.detectors.contrast import ContrastDetector
from aerotrack.io.sources.opening import open_source
from aerotrack.mot.settings import ScanSettings

NEAR = 10


def burnt_in():
    """The text and the reticle of the Anti-UAV camera."""
    mask = np.zeros((512, 640), np.uint8)
    mask[:40, :540] = mask[56:90, :335] = mask[:3] = 255
    lines = [((320, 24), (320, 103)), ((320, 408), (320, 487)), ((30, 256), (129, 256)), ((510, 256), (609, 256))]
    for x, across in (128, 97), (512, -97):
        for y, down in (102, 78), (409, -78):
            lines += [((x, y), (x + across, y)), ((x, y), (x, y + down))]
    for ends in lines:
        for shift in (0, 0), (-9, 4):  # The reticle has one of two places.
            cv2.line(mask, *np.add(ends, shift).tolist(), 255, 7)
    return mask


def true_centres(video):
    truth = np.loadtxt(video.with_name("groundtruth.txt"))
    return truth[:, :2] + truth[:, 2:] / 2


def track_figures(video, **settings):
    """The share of frames with a track on the drone, its changes of id, and the median number of other tracks."""
    ids, others, centres = [], [], true_centres(video)
    for step, centre in zip(aerotrack.scan(video, "rlcm", ignore=burnt_in(), **settings), centres, strict=True):
        gaps = {target.id: np.hypot(*(target.result.box.centre - centre)) for target in step.visible}
        near = sorted((key for key in gaps if gaps[key] <= NEAR), key=gaps.get)
        ids += ids[-1:] if ids and ids[-1] in near else near[:1]
        others.append(len(gaps) - bool(near))
    return len(ids) / len(centres), np.count_nonzero(np.diff(ids)), np.median(others)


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
            found = detector.detect(grey, Similarity(), 0)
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
