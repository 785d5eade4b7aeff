"""Cost by frame and target size, time to the first box, and peak memory, on generated scenes. Linux only.

python benchmarks/footprint.py dartcf
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import numpy as np
from timing import time_updates, use_one_core

import aerotrack
from aerotrack.boxes import Box
from aerotrack.media.encoder import VideoWriter
from aerotrack.media.scene import Scene

SIZES = [((1280, 720), 40), ((3840, 2160), 40), ((3840, 2160), 400), ((3840, 2160), 800), ((640, 360), 8)]


def cost_by_size(name):
    for size, car_length in SIZES:
        scene = Scene(length=60, size=size, car_length=car_length)
        images = [frame.image for frame in scene]
        box = Box.around(scene.box(0).centre, (car_length, car_length))
        times = np.concatenate([time_updates(aerotrack.create(name), images, box) for _ in range(5)])
        print(f"{car_length} px target in {size[0]}x{size[1]}: {np.median(times) * 1e3:.2f} ms an update")


def write_video(path, scene, length):
    images = [frame.image for frame in scene]
    writer = VideoWriter(path, scene.fps)
    for number, image in zip(range(length), cycle(images + images[::-1])):
        writer.write(image, number / scene.fps)
    writer.close()


def run_command(name, video, box, *options):
    """Seconds from launch to the first tracked row and to the end, and the peak resident megabytes."""
    line = [sys.executable, "-m", "aerotrack", "track", video, "--box", str(box), "--tracker", name, *options]
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        for number, _ in enumerate(process.stdout):
            if number == 2:
                first = time.perf_counter() - started
            if number % 50:  # Looking takes time from the command.
                continue
            for entry in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                peak = int(entry.split()[1]) / 1024 if entry.startswith("VmHWM") else peak
    return first, time.perf_counter() - started, peak


def main(name):
    aerotrack.create(name)  # Warms the cache.
    scene = Scene(length=50, size=(1920, 1080), car_length=60)
    with tempfile.TemporaryDirectory() as folder:
        for length in (300, 3000):
            video, rendered = (os.fspath(Path(folder, f"{stem}{length}.mp4")) for stem in ("in", "out"))
            write_video(Path(video), scene, length)
            for options in ([], ["--render", rendered]):
                first, whole, peak = run_command(name, video, scene.box(0), *options)
                speed = f"first box after {first:.2f} s, then {length / (whole - first):.0f} fps"
                print(f"{length} frames of 1080p{', rendered' if options else ''}: {speed}, {peak:.0f} MB")
    use_one_core()
    cost_by_size(name)


if __name__ == "__main__":
    main(sys.argv[1])
