import numpy as np
import pytest
from footage import textured

import aerotrack
from aerotrack.core.boxes import Box

BOX = Box(180, 130, 40, 40)


@pytest.mark.parametrize("experts", [4, 1])
def test_meem_goes_back_to_a_snapshot_when_it_is_corrupted(experts):
    ground = textured(400, 300)
    tracker = aerotrack.create("meem", experts=experts)
    tracker.init(ground, BOX)
    stranger = aerotrack.create("meem")
    stranger.init(textured(400, 300, seed=2), BOX)
    tracker._target_tracker._inner._live = stranger._target_tracker._inner._live
    result = tracker.update(np.roll(ground, 30, axis=1))
    assert result.diagnostics["restored"] == (result.box.centre == pytest.approx((230, 150))) == (experts > 1)
