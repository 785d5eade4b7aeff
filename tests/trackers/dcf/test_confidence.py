import math

import pytest

from aerotrack.numerics.peak import Peak
from aerotrack.trackers.dcf.confidence import PeakConfidence, PeakWeights

WEIGHTS = PeakWeights(bias=-2.0, sharpness=1.5, fall=2.5)


def peak(height, apce=40.0):
    return Peak((0.0, 0.0), height, apce)


def test_the_confidence_is_the_logistic_model_of_the_inputs():
    model = PeakConfidence(peak(0.8), WEIGHTS)
    for height, apce in [(0.9, 50), (0.4, 12), (0.7, 30), (0.001, 3)]:
        confidence = model.assess(peak(height, apce))
        log_odds = WEIGHTS.bias + WEIGHTS.sharpness * model.inputs.sharpness + WEIGHTS.fall * model.inputs.fall
        assert confidence == pytest.approx(1 / (1 + math.exp(-log_odds)))


def test_a_fall_counts_at_once_and_is_forgiven_slowly():
    model = PeakConfidence(peak(0.8), WEIGHTS)
    model.assess(peak(0.4))
    assert model.inputs.fall == pytest.approx(math.log(0.5))
    model.assess(peak(0.8))
    assert model.inputs.fall == pytest.approx(0.98 * math.log(0.5))


def test_a_flat_response_has_no_confidence():
    model = PeakConfidence(peak(0.8), WEIGHTS)
    assert model.assess(peak(0.0, apce=0.0)) == 0
    assert model.inputs.sharpness == -math.inf
