"""The studio in Chromium, on ten minutes of H.264 looped from a video's first 90 frames. Linux only.

python -m benchmarks.studio_speed VIDEO X,Y,W,H
"""

import re
import shutil
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from aerotrack.core.boxes import Box
from aerotrack.io.sources.opening import open_source
from benchmarks.footprint import run_command
from benchmarks.pipeline import write_loop
from benchmarks.timing import print_row
from testbed.studio_client import Studio

FRAMES, TRACKED = 18000, 1500
SEEK = """(frame) => new Promise((resolve) => {
  const started = performance.now(), field = document.getElementById("frame");
  new MutationObserver(() => document.body.dataset.frame == frame && resolve(performance.now() - started))
    .observe(document.body, { attributes: true });
  field.value = frame;
  field.dispatchEvent(new Event("change"));
})"""


def main(video, box):
    images = [frame.image for frame in islice(open_source(video), 90)]
    print_row(
        "Key frame every",
        "Seek, median ms",
        "One frame on",
        "One back",
        "Tracking, against the command",
        "Peak MB",
        header=True,
    )
    for interval in (30, 180):
        with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
            path = Path(folder, "loop.mp4")
            write_loop(path, images, FRAMES, interval)
            first, whole, _ = run_command("nanotrack-lt", path, box, "--end", str(TRACKED - 1))
            server = Studio(folder, path, "--tracker", "nanotrack-lt")
            server.send("mark", box=box)
            server.send("mark", frame=TRACKED)
            server.send("stop")
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
                viewport={"width": 1366, "height": 768}
            )
            page.goto(server.address)
            page.wait_for_selector("body[data-frame]")
            jumps = np.random.default_rng(0).integers(1, FRAMES, 60).tolist(), range(9001, 9030), range(5029, 5000, -1)
            medians = [f"{np.median([page.evaluate(SEEK, frame) for frame in frames]):.0f}" for frames in jumps]
            started = time.perf_counter()
            page.click("#track")
            page.get_by_text("All tracked and saved").wait_for(timeout=600_000)
            share = (whole - first) / (time.perf_counter() - started)
            peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) / 1024
            server.kill()
            print_row(f"{interval} frames", *medians, f"{share:.0%}", f"{peak:.0f}")


if __name__ == "__main__":
    main(sys.argv[1], Box(*map(float, sys.argv[2].split(","))))
