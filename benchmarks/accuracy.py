"""Trackers' scores on the aerial clips, beside their published runs.

python -m benchmarks.accuracy SHARED STARTS NAME...
"""

import csv
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import aerotrack
from aerotrack.core.boxes import overlap
from aerotrack.core.results import STATES, State
from aerotrack.evaluation.reporting import figures
from aerotrack.evaluation.stored_run import DatasetScores
from aerotrack.trackers import catalogue
from benchmarks.timing import print_row

PUBLISHED_AS = {
    "arcf": "arcf-hc",
    "ccot": "c-cot",
    "csrdcf": "csr-dcf",
    "staple-ca": "staple_ca",
    "nanotrack": "nanotrack-v3",
}


def scored(folder, names, starts):
    with tempfile.TemporaryDirectory() as run:
        outcome = aerotrack.bench(folder, output=run, trackers=names, starts=starts)
        if outcome.failures:
            sys.exit(str(outcome.failures[0]))
        return aerotrack.score(folder, *(Path(run, folder.name, name + "-jittered" * bool(starts)) for name in names))


def against_published(shared, names, starts):
    with (shared / "published/clip_scores.csv").open() as file:
        published = {(row["tracker"].lower(), row["clip"]): float(row["auc"]) for row in csv.DictReader(file)}
    print_row("Tracker", "AUC", "95% interval", "Precision", "Less the published run: mean", "median", header=True)
    for name, score in zip(names, scored(shared / "clips/aerial", names, starts), strict=True):
        gaps = [
            c.auc - published.get((PUBLISHED_AS.get(name, name), clip), np.nan) for clip, c in score.by_sequence.items()
        ]
        shown = ["" if np.isnan(gap) else f"{gap:+.3f}" for gap in (np.mean(gaps), np.median(gaps))]
        print_row(
            f"`{name}`",
            f"{score.auc:.3f}",
            "{:.3f} to {:.3f}".format(*score.auc_interval),
            f"{score.precision:.3f}",
            *shown,
        )


def with_thermal_and_losses(shared, names, starts):
    print_row(
        "Tracker",
        "AUC",
        "95% interval",
        "Precision",
        "Thermal AUC",
        "Absent called lost",
        "Well-tracked called lost",
        header=True,
    )
    sets = [scored(shared / "clips" / kind, names, starts) for kind in ("aerial", "thermal")]
    for name, aerial, thermal in zip(names, *sets, strict=True):
        pairs = [
            p
            for score in (aerial, thermal)
            for tracks in score.starts
            for p in zip(tracks, score.dataset.sequences, strict=True)
        ]
        overlaps = np.concatenate([overlap(track.boxes, sequence.truth) for track, sequence in pairs])
        lost = np.concatenate([track.tracks["state"] == STATES.index(State.LOST) for track, _ in pairs])
        print_row(
            f"`{name}`",
            f"{aerial.auc:.3f}",
            "{:.3f} to {:.3f}".format(*aerial.auc_interval),
            f"{aerial.precision:.3f}",
            f"{thermal.auc:.3f}",
            f"{lost[np.isnan(overlaps)].mean():.0%}",
            f"{lost[overlaps > 0.5].mean():.1%}",
        )
    by_name = dict(zip(names, sets[0], strict=True))
    if layered := [name for name in names if name.removesuffix("-lt") in by_name.keys() - {name}]:
        print()
        for name in layered:
            print(f"`{name}` is 0.1 below its core on: {setbacks(by_name[name], by_name[name.removesuffix('-lt')])}")
        plot_calibration([replace(by_name[name], tracker=name) for name in layered])


def setbacks(layered, core):
    pairs = ((clip, curves.auc, core.by_sequence[clip].auc) for clip, curves in layered.by_sequence.items())
    worse = [f"{clip} ({ours:.2f} against {plain:.2f})" for clip, ours, plain in pairs if ours < plain - 0.1]
    return ", ".join(worse) or "no clip"


def plot_calibration(scores):
    with figures.style():
        figure = dict(figures.plots(DatasetScores(scores[0].dataset, scores)))["calibration"]
        figure.savefig(Path(__file__).parents[1] / "docs/calibration.png", dpi=100)


if __name__ == "__main__":
    shared, starts, *names = sys.argv[1:]
    table = with_thermal_and_losses if names[0] in catalogue.RECOMMENDED else against_published
    table(Path(shared), names, int(starts))
