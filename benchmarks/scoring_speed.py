"""Time loading and scoring UAV123's text results, against got10k's own functions.

python -m benchmarks.scoring_speed UAV123 RESULTS
"""

import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
from got10k.experiments import ExperimentUAV123

import aerotrack
from benchmarks.timing import use_one_core


def with_got10k(annotations, results):
    experiment = ExperimentUAV123.__new__(ExperimentUAV123)  # Its constructor needs the images.
    experiment.nbins_iou, experiment.nbins_ce = 21, 51
    curves = []
    for path in annotations:
        truth, boxes = np.loadtxt(path, delimiter=","), np.loadtxt(results / path.name, delimiter=",")
        boxes[0] = truth[0]
        curves.append(experiment._calc_curves(*experiment._calc_metrics(boxes, truth))[0])
    return np.mean(curves)


def main(dataset, results):
    use_one_core()
    [score] = aerotrack.score(dataset, results)
    annotations = [sequence.annotation for sequence in score.dataset.sequences]
    with tempfile.TemporaryDirectory() as name:
        text = Path(name)
        for path, track in zip(annotations, score.starts[0], strict=True):
            np.savetxt(text / path.name, track.boxes, fmt="%.3f", delimiter=",")
        ways = {
            "got10k": lambda: with_got10k(annotations, text),
            "aerotrack": lambda: aerotrack.score(dataset, text, protocol="got10k")[0].auc,
        }
        for who, way in ways.items():
            print(f"{who}: AUC {way():.6f} in {np.median(timeit.repeat(way, number=1, repeat=15)) * 1e3:.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
