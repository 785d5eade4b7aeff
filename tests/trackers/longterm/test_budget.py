import numpy as np
import pytest
from footage import textured

import aerotrack
from aerotrack.core.boxes import overlap
from aerotrack.trackers.dcf.long_term import DcfLocalTracker


@pytest.mark.parametrize("budget", [1, 2, 3, 4, 6])
def test_any_budget_above_one_finds_a_target_that_has_jumped(monkeypatch, budget):
    views = []
    propose = DcfLocalTracker.propose
    monkeypatch.setattr(DcfLocalTracker, "propose", lambda *given: views.append(1) or propose(*given))
    ground = textured(640, 360, seed=3) // 4 + 90
    tracker = aerotrack.create("dartcf-lt", search_budget=budget)
    most_views = 0
    for number in range(70):
        left = 100 + number if number < 15 else 400 + number
        image = ground.copy()
        image[150:190, left : left + 40] = textured(40, 40)
        views.clear()
        result = tracker.update(image, 0.1) if number else tracker.init(image, (left, 150, 40, 40))
        most_views = np.maximum(most_views, len(views) if number else 0)
    assert most_views == budget
    assert (overlap(result.box, (left, 150, 40, 40)) > 0.5) == (budget > 1)
