"""Time and memory over 100,000 frames with four outputs, and over 1,000 trackers made and dropped. Linux only.

python -m benchmarks.soak nanotrack-lt
"""

import sys
import tempfile
import time
from pathlib import Path

import aerotrack
from aerotrack.io.exports.recording import record
from aerotrack.io.exports.request import Request, export_for
from aerotrack.io.sources.scene import Scene
from benchmarks.pipeline import write_loop


def watched(items, what, every):
    last = time.perf_counter()
    for count, item in enumerate(items, start=1):
        yield item
        if count % every == 0:
            resident = next(line for line in Path("/proc/self/status").read_text().splitlines() if "VmRSS" in line)
            each, last = (time.perf_counter() - last) / every * 1e3, time.perf_counter()
            print(f"{count:,} {what}: {each:.2f} ms each, {int(resident.split()[1]) / 1024:.0f} MB", flush=True)


def main(name):
    scene = Scene(length=90, size=(480, 270), car_length=30)
    images = [frame.image for frame in scene]
    with tempfile.TemporaryDirectory() as folder:
        write_loop(Path(folder, "loop.mp4"), images, 100_000)
        request = Request([export_for(Path(folder, kind), kind) for kind in ("csv", "jsonl", "cvat", "coco")])
        steps = aerotrack.track(Path(folder, "loop.mp4"), scene.box(0), name)
        record(watched(steps, "frames", 50_000), request)
    for _ in watched(range(1000), "trackers", 500):
        aerotrack.create(name).init(images[0], scene.box(0))


if __name__ == "__main__":
    main(sys.argv[1])
