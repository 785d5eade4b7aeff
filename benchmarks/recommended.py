"""The recommended trackers by day, with hindsight and at night, from jittered starts on plain and mirrored clips.

python -m benchmarks.recommended CLIPS
"""

import sys
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

import aerotrack
from aerotrack.core.boxes import Box
from aerotrack.core.tracks import Tracks
from aerotrack.datasets.opening import open_dataset
from aerotrack.evaluation.footage import open_footage
from aerotrack.evaluation.protocols import PROTOCOLS, mean_curves
from aerotrack.evaluation.reporting import figures
from aerotrack.evaluation.result_files import SequenceResult
from aerotrack.evaluation.scoring import Score
from aerotrack.evaluation.starts import jittered
from aerotrack.evaluation.stored_run import DatasetScores
from aerotrack.pipeline.execution import executor_for
from aerotrack.pipeline.plans import plan
from aerotrack.pipeline.tracking import carry_out
from benchmarks.accuracy import STATE_TITLES, state_shares
from benchmarks.timing import print_row
from testbed.night import darkened

STARTS = 1, 2, 3
HELD_OUT = "S1606", "boat9", "car16_1", "car16_2", "truck4_1", "truck4_2", "wakeboard7"
"""Nothing that is particular to lightfc-lt or to hindsight was chosen by these clips."""


class Row(NamedTuple):
    tracker: str
    hindsight: bool = False
    night: bool = False

    @property
    def title(self):
        return f"`{self.tracker}`" + " with hindsight" * self.hindsight + " at night" * self.night


BEST = Row("lightfc-lt")
ROWS = [
    BEST,
    BEST._replace(hindsight=True),
    BEST._replace(night=True),
    *map(Row, ("nanotrack-lt", "nanotrack", "dartcf-lt", "dartcf")),
]


class InMemory:
    """As much of a `Recording` as tracking needs."""

    def __init__(self, frames):
        self._frames = frames

    def forwards(self, first):
        return iter(self._frames[first:])

    def backwards(self, first, last):
        return reversed(self._frames[first : last + 1])


def mirror(boxes, width):
    boxes = np.array(boxes)
    boxes[..., 0] = width - boxes[..., 0] - boxes[..., 2]
    return boxes


def track_clip(job):
    """Return the results, and the seconds that they took, by row and start."""
    sequence, origin, mirrored, rows = job
    by_day = [frame._replace(image=cv2.flip(frame.image, 1)) if mirrored else frame for frame in open_footage(sequence)]
    width, _ = by_day[0].size
    results = {}
    for row in rows:
        source = InMemory(list(map(darkened, by_day)) if row.night else by_day)
        for start in STARTS:
            box = jittered(Box(*(sequence.truth[0] - (origin, origin, 0, 0)).tolist()), sequence.name, start)
            planned = plan(source, mirror(box, width) if mirrored else box, hindsight=row.hindsight)
            tracks = Tracks()
            began = time.process_time()
            for step in carry_out(planned, partial(aerotrack.create, row.tracker)):
                tracks.add(step)
            if mirrored:
                tracks["box"][:] = mirror(tracks["box"], width)
            tracks["box"][:, :2] += origin
            results[row, start] = SequenceResult(tracks), time.process_time() - began
    return results


def scores_on(folder, rows):
    """Return each row's score, and its seconds in all."""
    dataset = open_dataset(folder)
    longest_first = sorted(dataset.sequences, key=lambda sequence: -len(sequence.truth))
    jobs = [(sequence, dataset.origin, mirrored, rows) for sequence in longest_first for mirrored in (False, True)]
    done = {(job[0].name, job[2]): results for job, results in executor_for(None, None)(track_clip, jobs)}
    scores = {}
    seconds = {}
    for row in rows:
        starts = [
            [done[sequence.name, mirrored][row, start][0] for sequence in dataset.sequences]
            for start in STARTS
            for mirrored in (False, True)
        ]
        curves = {
            sequence.name: mean_curves(PROTOCOLS["official"].curves(each.boxes, sequence.truth) for each in results)
            for sequence, *results in zip(dataset.sequences, *starts, strict=True)
        }
        scores[row] = Score(row.tracker, dataset, "official", starts, curves)
        seconds[row] = sum(results[row, start][1] for results in done.values() for start in STARTS)
    return scores, seconds


def setbacks(layered, core):
    gaps = {clip: (curves.auc, core.by_sequence[clip].auc) for clip, curves in layered.by_sequence.items()}
    clip, (ours, plain) = min(gaps.items(), key=lambda item: item[1][0] - item[1][1])
    return f"{clip}, with {ours:.2f} against {plain:.2f}"


def plot_calibration(scores):
    with figures.style():
        figure = dict(figures.plots(DatasetScores(scores[0].dataset, scores)))["calibration"]
        figure.savefig(Path(__file__).parents[1] / "docs/calibration.png", dpi=100)


def main(clips):
    aerial, seconds = scores_on(clips / "aerial", ROWS)
    plain_rows = [row for row in ROWS if not (row.hindsight or row.night)]
    thermal, _ = scores_on(clips / "thermal", plain_rows)
    print_row("Tracker", "AUC", "95% interval", "Held out", "Precision", "Thermal AUC", *STATE_TITLES, header=True)
    for row, score in aerial.items():
        print_row(
            row.title,
            f"{score.auc:.3f}",
            "{:.3f} to {:.3f}".format(*score.auc_interval),
            "" if row.night else f"{np.mean([score.by_sequence[clip].auc for clip in HELD_OUT]):.3f}",
            f"{score.precision:.3f}",
            f"{thermal[row].auc:.3f}" if row in thermal else "",
            *state_shares(score),
        )
    print()
    print(f"Hindsight takes {seconds[BEST._replace(hindsight=True)] / seconds[BEST]:.1f} times as long, decoding aside")
    for core in ("nanotrack", "dartcf"):
        print(f"`{core}-lt` does worst against `{core}` on {setbacks(aerial[Row(core + '-lt')], aerial[Row(core)])}")
    plot_calibration([aerial[row] for row in plain_rows if row.tracker.endswith("-lt")])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
