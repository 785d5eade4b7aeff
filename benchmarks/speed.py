"""Time `update` against a peer: one core, decoded frames, the trackers taking turns on each clip.

python benchmarks/speed.py CLIPS dartcf --peer opencv-csrt
"""

import argparse
from pathlib import Path

import numpy as np
from timing import time_updates, use_one_core

import aerotrack
from aerotrack.media.opening import open_source


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="a folder of NAME/video.* with NAME/groundtruth.txt")
    parser.add_argument("trackers", nargs="+")
    parser.add_argument("--peer", default="opencv-csrt")
    arguments = parser.parse_args()
    use_one_core()
    trackers = {name: aerotrack.create(name) for name in [arguments.peer, *arguments.trackers]}
    seconds = {name: [] for name in trackers}
    for video in sorted(arguments.clips.glob("*/video.*")):
        source = open_source(video)
        images = [frame.image for frame in source]
        first_row = video.with_name("groundtruth.txt").read_text().splitlines()[0]
        box = [float(value) for value in first_row.replace(",", " ").split()]
        for name, tracker in trackers.items():
            seconds[name].append(time_updates(tracker, images, box, 1 / source.fps))
    peer_total = np.concatenate(seconds[arguments.peer]).sum()
    print(f"| Tracker | fps | × {arguments.peer} | Median ms | 99th percentile ms |\n|---|---|---|---|---|")
    for name, clips in seconds.items():
        times = np.concatenate(clips)
        median, slow = np.percentile(times, [50, 99]) * 1e3
        print(f"| {name} | {1 / times.mean():.0f} | {peer_total / times.sum():.1f} | {median:.2f} | {slow:.2f} |")


if __name__ == "__main__":
    main()
