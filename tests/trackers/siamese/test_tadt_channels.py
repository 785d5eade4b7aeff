import numpy as np

from aerotrack.trackers.siamese.tadt_channels import chosen_channels


def test_tadt_chooses_the_channels_that_fire_on_the_target(rng):
    values = rng.normal(size=(21, 21, 64)).astype(np.float32)
    useful = rng.permutation(64)[:16]
    values[8:13, 8:13, useful] += 3
    assert set(chosen_channels(values - values.mean(axis=(0, 1)), (5, 5), 64, 0.25, for_scale=False)) == set(useful)
