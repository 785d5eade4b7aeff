"""RLCM at 640 × 512 on one core, against plain NumPy, and the whole of `scan` on a thermal clip.

python -m benchmarks.rlcm_speed VIDEO
"""

import sys
import time
import timeit
from itertools import islice

import aerotrack
from aerotrack.detectors.rlcm import rlcm
from aerotrack.io.sources.opening import open_source
from benchmarks.timing import print_row, use_one_core
from testbed import naive

if __name__ == "__main__":
    use_one_core()
    images = [frame.image for frame in islice(open_source(sys.argv[1]), 200)]
    grey = images[0][..., 1].copy()
    print_row("What", "fps", header=True)
    for name, measure, count in ("The measure, at three scales", rlcm, 50), ("The same in plain NumPy", naive.rlcm, 1):
        print_row(
            name, f"{count / min(timeit.repeat(lambda measure=measure: measure(grey), number=count, repeat=3)):.1f}"
        )
    for polarity in ("bright", "both"):
        scanner, started = aerotrack.Scanner("rlcm", polarity=polarity), time.perf_counter()
        for image in images:
            scanner.update(image)
        print_row(
            f"Camera motion, detection and tracking, `polarity={polarity}`",
            f"{len(images) / (time.perf_counter() - started):.0f}",
        )
