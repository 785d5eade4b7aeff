"""Compare this checkout with another: are the results the same, and how long does each take on one core?

git archive 154f143 --prefix=release/ | tar -x
python -m benchmarks.against_release release CLIP ... --trackers dartcf nanotrack-lt scan

A clip is a folder with video.* and groundtruth.txt. The two checkouts take turns, and each one's best time counts.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.timing import print_row, use_one_core


def measure(name, clip, frames):
    """Digests of the boxes and of the confidences and states, and the processor seconds, decoding included."""
    import aerotrack

    (video,) = Path(clip).glob("video.*")
    first_row = Path(clip, "groundtruth.txt").read_text().splitlines()[0]
    box = [float(value) for value in first_row.replace(",", " ").split()]
    end = frames and frames - 1
    if name.startswith("scan"):
        steps = aerotrack.scan(video, name.partition("-")[2] or "auto", end=end)
    else:
        steps = aerotrack.track(video, box, name, end=end)
    started = time.process_time()
    targets = [step.targets for step in steps]
    seconds = time.process_time() - started
    boxes = [[(key, *result.box) for key, _, result in each] for each in targets]
    verdicts = [[(result.confidence, result.state) for _, _, result in each] for each in targets]
    return digest(boxes), digest(verdicts), seconds


def digest(rows):
    return hashlib.sha256(json.dumps(rows).encode()).hexdigest()


def serve():
    use_one_core()
    for line in sys.stdin:
        print(json.dumps(measure(*json.loads(line))), flush=True)


class Checkout:
    """A process that has imported aerotrack from one source tree."""

    def __init__(self, root):
        environment = os.environ | {"PYTHONPATH": str(root / "src"), "OMP_NUM_THREADS": "1"}
        line = [sys.executable, "-m", "benchmarks.against_release", "--serve"]
        self._process = subprocess.Popen(line, env=environment, stdin=-1, stdout=-1, text=True)

    def measure(self, *job):
        print(json.dumps(job), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the other checkout")
    parser.add_argument("clips", nargs="+")
    parser.add_argument("--trackers", nargs="+", required=True, help="names, scan, scan-rlcm or scan-motion")
    parser.add_argument("--frames", type=int, help="only the first of each clip")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    ours, theirs = Checkout(Path(__file__).parents[1]), Checkout(arguments.other)
    print_row("Tracker", "Clips with the same boxes", "confidences", "Time here, over the other's", header=True)
    for name in arguments.trackers:
        same_boxes = same_verdicts = our_seconds = their_seconds = 0
        for clip in arguments.clips:
            job = name, clip, arguments.frames
            runs = [checkout.measure(*job) for _ in range(arguments.rounds) for checkout in (ours, theirs)]
            boxes, verdicts, seconds = zip(*runs, strict=True)
            same_boxes += len(set(boxes)) == 1
            same_verdicts += len(set(verdicts)) == 1
            our_seconds += min(seconds[0::2])
            their_seconds += min(seconds[1::2])
        print_row(f"`{name}`", same_boxes, same_verdicts, f"{our_seconds / their_seconds:.3f}")


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["--serve"] else main()
