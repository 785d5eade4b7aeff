"""Fits each correlation filter's `PeakWeights` on real clips, and compares them with those in use.

python -m benchmarks.fit_peak_confidence CLIPS [NAME...]

Without names it fits every tracker that has such weights. The deep ones need their networks' weights. It changes
nothing: to adopt a fit, copy it into the tracker's `DcfSpec`. The fitted loss is measured on the frames that were
fitted, so it flatters the fit. The fit has no bounds, and may give the sharpness a negative weight. None in use is
below 0.5.
"""

import argparse
import sys

import numpy as np

from aerotrack.core.boxes import overlap
from aerotrack.core.errors import AerotrackError
from aerotrack.datasets.opening import open_dataset
from aerotrack.evaluation.footage import open_footage
from aerotrack.trackers.catalogue import FILTERS
from aerotrack.trackers.muster.tracker import MusterLoop
from aerotrack.trackers.registry import tracker_class
from benchmarks.logistic import fit, log_loss
from benchmarks.timing import print_row

TRACKERS = [*FILTERS, "muster"]

# A box is on the target if it overlaps the true one by more than this. Where the target is absent, no box is.
ON_TARGET_OVERLAP = 0.2

# The frames off the target weigh, in all, at most this share of those on it. A tracker that loses its target early
# stays off it for the rest of the clip, and those frames would swamp the others.
MOST_OFF_TARGET_SHARE = 0.5


def observed_tracker(name):
    """Make a tracker with its default settings, whose `PeakConfidence` can be read."""

    class Observed(tracker_class(name)):
        """Keeps hold of the loop that it starts."""

        def _start(self, picture, box):
            self._loop = super()._start(picture, box)
            return self._loop

        @property
        def peak_confidence(self):
            if isinstance(self._loop, MusterLoop):
                return self._loop.short_term.confidence
            return self._loop.confidence

    return Observed()


def examples(tracker, sequence, origin):
    """Track one clip. Yield the model's inputs, and whether the box is on the target, for each frame that it rates."""
    truth = sequence.truth - (origin, origin, 0, 0)
    frames = iter(open_footage(sequence))
    previous = next(frames)
    tracker.init(previous.image, truth[0])
    for frame, true_box in zip(frames, truth[1:], strict=False):
        result = tracker.update(frame.image, max(frame.time - previous.time, 0))
        previous = frame
        # The weights have no say over a flat picture, a flat response, or a box from MUSTer's key points.
        if result.diagnostics.get("apce", 0) > 0:
            yield tracker.peak_confidence.inputs, overlap(result.box, true_box) > ON_TARGET_OVERLAP


def frame_weights(on_target):
    """Return 1 for each frame on the target, and at most 1 for each frame off it."""
    allowed = MOST_OFF_TARGET_SHARE * np.count_nonzero(on_target)
    off_target_weight = min(allowed / np.count_nonzero(~on_target), 1)
    return np.where(on_target, 1.0, off_target_weight)


def comparison(name, dataset):
    """Return one tracker's cells of the table."""
    tracker = observed_tracker(name)
    rows = [row for sequence in dataset.sequences for row in examples(tracker, sequence, dataset.origin)]
    inputs = np.array([peak_inputs for peak_inputs, _ in rows])
    on_target = np.array([outcome for _, outcome in rows], bool)
    in_use = tracker.peak_confidence.weights

    known = [f"`{name}`", len(on_target), np.count_nonzero(~on_target), shown(in_use)]
    if on_target.all() or not on_target.any():
        return [*known, "needs frames both on and off the target", "", ""]
    weights = frame_weights(on_target)
    fitted = fit(inputs, on_target, weights)
    losses = [f"{log_loss(model, inputs, on_target, weights):.3f}" for model in (in_use, fitted)]
    return [*known, shown(fitted), *losses]


def shown(coefficients):
    return ", ".join(f"{value:.2f}" for value in coefficients)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clips", help="a folder of annotated clips")
    parser.add_argument("names", nargs="*", default=TRACKERS, help=f"any of: {', '.join(TRACKERS)}")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in TRACKERS:
            parser.error(f"{name} has no PeakWeights. Choose from: {', '.join(TRACKERS)}.")

    dataset = open_dataset(arguments.clips)
    print_row(
        "Tracker",
        "Frames",
        "Off target",
        "In use: bias, sharpness, fall",
        "Fitted",
        "Log loss: in use",
        "fitted",
        header=True,
    )
    for name in arguments.names:
        print_row(*comparison(name, dataset))


if __name__ == "__main__":
    try:
        main()
    except AerotrackError as error:
        sys.exit(str(error))
