"""The time to the first box, and peak memory, on a generated 1080p scene. Linux only.

python -m benchmarks.footprint dartcf
"""

import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import aerotrack
from aerotrack.io.renders.encoder import VideoWriter
from aerotrack.io.sources.scene import Scene
from benchmarks.timing import print_row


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


def main(*names):
    scene = Scene(length=50, size=(1920, 1080), car_length=60)
    print_row("Tracker", "Seconds to the first box", "MB, 300 frames", "rendered", "3,000 frames", header=True)
    with tempfile.TemporaryDirectory() as folder:
        short, long, rendered = (Path(folder, f"{stem}.mp4") for stem in ("short", "long", "rendered"))
        write_video(short, scene, 300)
        write_video(long, scene, 3000)
        for name in names:
            aerotrack.create(name)  # Warms the cache.
            cases = [short], [short, "--render", rendered, "--overwrite"], [long]
            runs = [run_command(name, video, scene.box(0), *options) for video, *options in cases]
            print_row(f"`{name}`", f"{runs[0][0]:.1f}", *(f"{peak:.0f}" for *_, peak in runs))


if __name__ == "__main__":
    main(*sys.argv[1:])
