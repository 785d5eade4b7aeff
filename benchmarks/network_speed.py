"""Time the trackers that need their authors' checkpoints, on two cores, with the parity fixtures' synthetic weights.

python -m benchmarks.network_speed SHARED
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch

import aerotrack
from aerotrack.io.sources.scene import Scene
from aerotrack.networks.weights import converting
from aerotrack.networks.weights.catalogue import RT_MDNET
from benchmarks.timing import print_row, time_updates
from testbed.parity import FIXTURES, weights


def main(shared):
    scene = Scene(length=12)
    images = [frame.image for frame in scene]

    def fps(name):
        # Synthetic weights score at random, and a tracker that thinks itself lost does other work.
        tracker = aerotrack.create(name, **{"lost_below": 0, "distractor_score": 1} if name.startswith("da") else {})
        return f"{1 / np.median(time_updates(tracker, images, scene.box(0))):.1f}"

    print_row("Tracker", "fps with PyTorch", "fps as ONNX", header=True)
    for fixture, checkpoint in (FIXTURES | {"rt_mdnet": RT_MDNET}).items():
        with tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
            path = Path(os.environ["XDG_CACHE_HOME"], "model.pth")
            torch.save(weights(json.loads((shared / "models/parity" / fixture / "layout.json").read_text())), path)
            converting.import_checkpoint(checkpoint, path)
            name = checkpoint.used_by[0]
            print_row(
                f"`{name}`", fps(name), "" if checkpoint is RT_MDNET else converting.export(checkpoint) and fps(name)
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
