"""Fits each long-term tracker's `ConfidenceWeights` and `lost_below` on real clips, beside those in use.

python -m benchmarks.fit_long_term_confidence CLIPS [NAME...] [--starts 3]

It changes nothing: to adopt a fit, copy it into the local tracker's `Calibration`. The confidence never steers the
search or the learning, so one pass over the clips is enough. The fitted loss is measured on the frames that were
fitted, which flatters it. The held-out loss judges each clip by a fit to all the others.
"""

import argparse
import sys
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np
from scipy.special import expit

import aerotrack
from aerotrack.core.boxes import Box, overlap
from aerotrack.datasets.opening import open_dataset
from aerotrack.evaluation.footage import open_footage
from aerotrack.evaluation.long_term import ON_TARGET
from aerotrack.evaluation.starts import jittered
from aerotrack.trackers.longterm.local_tracker import ConfidenceWeights
from benchmarks.logistic import fit, log_loss
from benchmarks.timing import print_row

# Where each tracker's calibration is. They are imported only when asked for, because sam2's needs PyTorch.
LOCAL_TRACKERS = {
    "lightfc-lt": "aerotrack.trackers.siamese.lightfc_lt:LightfcLocalTracker",
    "nanotrack-lt": "aerotrack.trackers.siamese.nanotrack_lt:NanotrackLocalTracker",
    "dartcf-lt": "aerotrack.trackers.dcf.long_term:DcfLocalTracker",
    "sam2": "aerotrack.trackers.sam2.local_tracker:Sam2LocalTracker",
}
SIGNALS = [name for name in ConfidenceWeights._fields if name != "bias"]
# Signals overlap, so a free fit can reward a bad sign. That fits these clips, and no others.
SIGNS = [-1 if name in ("rivalry", "provisional", "missing", "plunge") else 1 for name in SIGNALS]

# A frame is well tracked if its box overlaps the true one by more than this.
WELL_TRACKED_OVERLAP = 0.5
# `lost_below` is the confidence under which this share of the well-tracked frames falls.
FALSE_ALARM_SHARE = 0.01


class Examples(NamedTuple):
    """A row for each frame of each run."""

    signals: np.ndarray
    overlaps: np.ndarray
    """With the true box. It is 0 where the target is absent."""
    clips: np.ndarray

    @property
    def on_target(self):
        return self.overlaps > ON_TARGET


def tracked_frames(tracker, sequence, origin, start):
    """Track one clip from a jittered start. Yield the signals and the overlap of each frame after the first."""
    truth = sequence.truth - (origin, origin, 0, 0)
    frames = iter(open_footage(sequence))
    previous = next(frames)
    tracker.init(previous.image, jittered(Box(*truth[0].tolist()), sequence.name, start))
    for frame, true_box in zip(frames, truth[1:], strict=False):
        result = tracker.update(frame.image, max(frame.time - previous.time, 0))
        previous = frame
        if result.diagnostics:  # A frame that repeats the first keeps its result, which has none.
            signals = [result.diagnostics.get(name, 0.0) for name in SIGNALS]
            yield signals, np.nan_to_num(overlap(result.box, true_box))


def gather(name, dataset, starts):
    """Run one tracker on every clip, from each start."""
    tracker = aerotrack.create(name)
    signals = []
    overlaps = []
    clips = []
    for sequence in dataset.sequences:
        for start in starts:
            for frame_signals, frame_overlap in tracked_frames(tracker, sequence, dataset.origin, start):
                signals.append(frame_signals)
                overlaps.append(frame_overlap)
                clips.append(sequence.name)
    return Examples(np.array(signals), np.array(overlaps), np.array(clips))


def well_tracked_confidences(coefficients, examples):
    bias, *weights = coefficients
    signals = examples.signals[examples.overlaps > WELL_TRACKED_OVERLAP]
    return expit(bias + signals @ weights)


def held_out_loss(examples):
    """Return the mean log loss when each clip is judged by a fit to the others."""
    on_target = examples.on_target
    total = 0.0
    for clip in np.unique(examples.clips):
        held_out = examples.clips == clip
        coefficients = fit(examples.signals[~held_out], on_target[~held_out], signs=SIGNS)
        loss = log_loss(coefficients, examples.signals[held_out], on_target[held_out])
        total += loss * np.count_nonzero(held_out)
    return total / len(on_target)


def print_model(title, coefficients, lost_below, examples, held_out=""):
    false_alarms = np.mean(well_tracked_confidences(coefficients, examples) < lost_below)
    loss = log_loss(coefficients, examples.signals, examples.on_target)
    values = [f"{value:.2f}" for value in (*coefficients, lost_below)]
    print_row(title, *values, f"{false_alarms:.1%}", f"{loss:.4f}", held_out)


def compare(name, examples):
    """Print a table of the model in use and the fitted one."""
    off_target = ~examples.on_target
    clips_with_failures = len(np.unique(examples.clips[off_target]))
    print(f"`{name}`: {len(off_target)} frames, {off_target.sum()} of them off the target", end="")
    print(f", in {clips_with_failures} of {len(np.unique(examples.clips))} clips.\n")
    # With fewer, holding one clip out would leave a fit that has never seen a failure.
    if clips_with_failures < 2 or not np.any(examples.overlaps > WELL_TRACKED_OVERLAP):
        print("A fit needs well-tracked frames, and frames off the target in at least two clips.\n")
        return

    in_use = resolve_name(LOCAL_TRACKERS[name]).calibration
    fitted = fit(examples.signals, examples.on_target, signs=SIGNS)
    fitted_lost_below = np.quantile(well_tracked_confidences(fitted, examples), FALSE_ALARM_SHARE)
    measures = ["lost_below", "Well tracked under it", "Log loss", "Held out"]
    print_row("Model", *ConfidenceWeights._fields, *measures, header=True)
    print_model("in use", in_use.confidence_weights, in_use.lost_below, examples)
    print_model("fitted", fitted, fitted_lost_below, examples, held_out=f"{held_out_loss(examples):.4f}")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clips", help="a folder of annotated clips")
    parser.add_argument("names", nargs="*", default=list(LOCAL_TRACKERS), help=f"any of: {', '.join(LOCAL_TRACKERS)}")
    parser.add_argument("--starts", type=int, default=3, help="jittered starts for each clip; 0 is the true box alone")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in LOCAL_TRACKERS:
            parser.error(f"{name} has no calibration of its own. Choose from: {', '.join(LOCAL_TRACKERS)}.")
    if arguments.starts < 0:
        parser.error("--starts cannot be negative.")

    starts = range(1, arguments.starts + 1) if arguments.starts > 0 else [0]
    dataset = open_dataset(arguments.clips)
    for name in arguments.names:
        compare(name, gather(name, dataset, starts))


if __name__ == "__main__":
    try:
        main()
    except aerotrack.AerotrackError as error:
        sys.exit(str(error))
