"""What defines each filter on a backbone's features."""

import numpy as np
import pytest
from footage import textured

import aerotrack
from aerotrack.core.boxes import Box
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.peak import find_peak
from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.deep.mcct import robustness

BOX = Box(180, 130, 40, 40)
GROUND = textured(400, 300)


@pytest.mark.parametrize("name", ["deepstrcf", "eco", "ccot", "mcct", "asrcf"])
def test_the_deep_maps_alone_find_the_target(usable, name):
    tracker = aerotrack.create(usable(name))
    first = tracker.spec.first_sample(Picture(GROUND), BOX, tracker.settings)
    correlation_filter = tracker.spec.correlation_filter(tracker.settings, first)
    moved = first.window.sample(Picture(np.roll(GROUND, 16, axis=1)), BOX)
    moved.spectrum[:] = 0
    moved.maps[0].values[:] = 0
    offset = np.multiply(find_peak(correlation_filter.respond(moved)).offset, first.window.cell_size(BOX.size))
    assert offset == pytest.approx((16, 0), abs=4)


def test_mcct_prefers_a_steady_expert():
    history = np.tile([50.0, 50, 20, 20], (6, 7, 1))
    history[::2, 2, 0] += 15
    assert robustness(history).argmin() == 2


def test_asrcf_lowers_its_weight_where_the_filter_is_strong(usable):
    tracker = aerotrack.create(usable("asrcf"), reference_weight=0.01)
    sample = tracker.spec.first_sample(Picture(GROUND), BOX, tracker.settings)
    correlation_filter = tracker.spec.correlation_filter(tracker.settings, sample)
    before = correlation_filter.spatial_weights
    energy = np.square(correlation_filter._crop.taps).sum(axis=2)
    response = correlation_filter.respond(sample)
    correlation_filter.learn(TrainingSample(sample, response, find_peak(response), BOX))
    shares = correlation_filter.spatial_weights / before
    assert shares.argmin() == energy.argmax()
    assert shares.min() < 0.8 * shares.max()
