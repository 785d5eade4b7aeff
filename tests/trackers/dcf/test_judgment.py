import pytest

from aerotrack.numerics.peak import Peak
from aerotrack.trackers.dcf.handcrafted.dartcf_judgment import ResponseJudge, UpdateGate


def variations(*heights_and_apces):
    judge = ResponseJudge(reference_height=1.0)
    return [judge.variation(Peak((0, 0), *values)) for values in heights_and_apces]


def test_variation_is_the_score_over_its_past_mean():
    # The scores of eq. 14 are 1/10, 3/10 and 1/5.
    assert variations((0.5, 10), (0.25, 10), (0.5, 5)) == pytest.approx([1, 3, 1])


def test_a_frozen_start_is_ordinary():
    assert variations((1, 50), (1, 50), (0.5, 10)) == [1, 1, 1]


def test_a_flat_response_is_abnormal_and_leaves_no_trace():
    _, flat, after = variations((0.5, 10), (0, 0), (0.25, 10))
    assert flat > 20
    assert after == pytest.approx(3)


def test_the_gate_opens_after_eleven_calm_frames_in_a_row():
    gate = UpdateGate(shut_above=20, open_below=1.5)
    allowed = [gate.allows(value) for value in [20, 21, *[1] * 10, 1.5, *[1] * 11, 19]]
    assert allowed == [True, *[False] * 22, True, True]
