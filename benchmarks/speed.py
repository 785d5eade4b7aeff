"""Time `update` against a peer: one core, decoded frames, the trackers taking turns on each clip.

python -m benchmarks.speed CLIPS dartcf --peer opencv-csrt
"""

import argparse
import os
from itertools import islice
from pathlib import Path

import numpy as np

import aerotrack
from aerotrack.io.sources.opening import open_source
from benchmarks.timing import print_row, time_updates, use_one_core


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="a folder of NAME/video.* with NAME/groundtruth.txt")
    parser.add_argument("trackers", nargs="+")
    parser.add_argument("--peer", default="opencv-csrt")
    parser.add_argument("--frames", type=int, help="only the first of each clip")
    parser.add_argument("--every", type=int, default=1, help="only every so many clips")
    parser.add_argument("--while-tracking", action="store_true", help="only until the peer first reports a loss")
    parser.add_argument("--two-cores", action="store_true", help="for the networks")
    arguments = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "2" if arguments.two_cores else "1"
    if not arguments.two_cores:
        use_one_core()
    trackers = {name: aerotrack.create(name) for name in [arguments.peer, *arguments.trackers]}
    seconds = {name: [] for name in trackers}
    for video in sorted(arguments.clips.glob("*/video.*"))[:: arguments.every]:
        source = open_source(video)
        images = [frame.image for frame in islice(source, arguments.frames)]
        first_row = video.with_name("groundtruth.txt").read_text().splitlines()[0]
        box = [float(value) for value in first_row.replace(",", " ").split()]
        if arguments.while_tracking:
            peer = trackers[arguments.peer]
            peer.init(images[0], box)
            images = images[: next((n for n in range(1, len(images)) if peer.update(images[n]).state == "lost"), None)]
        for name, tracker in trackers.items():
            seconds[name].append(time_updates(tracker, images, box, 1 / source.fps))
    peer_total = np.concatenate(seconds[arguments.peer]).sum()
    print_row("Tracker", "fps", f"× `{arguments.peer}`", "Median ms", "99th percentile ms", header=True)
    for name, clips in seconds.items():
        times = np.concatenate(clips)
        median, slow = np.percentile(times, [50, 99]) * 1e3
        ratio = peer_total / times.sum()
        print_row(
            f"`{name}`", f"{1 / times.mean():.0f}", f"{ratio:.{1 + (ratio < 1)}f}", f"{median:.2f}", f"{slow:.2f}"
        )


if __name__ == "__main__":
    main()
