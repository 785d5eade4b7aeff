"""Trackers' scores on the aerial clips, beside their published runs.

python -m benchmarks.accuracy SHARED STARTS NAME...
"""

import csv
import sys
import tempfile
from pathlib import Path

import numpy as np

import aerotrack
from aerotrack.core.boxes import overlap
from aerotrack.core.results import STATES, State
from aerotrack.evaluation.long_term import ON_TARGET
from aerotrack.trackers import catalogue
from benchmarks.timing import print_row

WELL_TRACKED = 0.5  # The overlap with the true box.
STATE_TITLES = "Absent called lost", "Well-tracked called lost", "Called tracking", "Of those, off the target"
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


def state_shares(score):
    """Return the cells under `STATE_TITLES`. The first frame, which is given, does not count."""
    pairs = [pair for results in score.starts for pair in zip(results, score.dataset.sequences, strict=True)]
    overlaps = np.concatenate([overlap(result.boxes, sequence.truth)[1:] for result, sequence in pairs])
    states = np.concatenate([result.tracks["state"][1:] for result, _ in pairs])
    lost = states == STATES.index(State.LOST)
    tracking = states == STATES.index(State.TRACKING)
    return (
        f"{lost[np.isnan(overlaps)].mean():.0%}",
        f"{lost[overlaps > WELL_TRACKED].mean():.1%}",
        f"{tracking.mean():.0%}",
        f"{1 - (overlaps[tracking] > ON_TARGET).mean():.1%}",
    )


def with_thermal_and_states(shared, names, starts):
    print_row("Tracker", "AUC", "95% interval", "Precision", "Thermal AUC", *STATE_TITLES, header=True)
    sets = [scored(shared / "clips" / kind, names, starts) for kind in ("aerial", "thermal")]
    for name, aerial, thermal in zip(names, *sets, strict=True):
        print_row(
            f"`{name}`",
            f"{aerial.auc:.3f}",
            "{:.3f} to {:.3f}".format(*aerial.auc_interval),
            f"{aerial.precision:.3f}",
            f"{thermal.auc:.3f}",
            *state_shares(aerial),
        )


if __name__ == "__main__":
    shared, starts, *names = sys.argv[1:]
    table = with_thermal_and_states if names[0] in catalogue.RECOMMENDED else against_published
    table(Path(shared), names, int(starts))
