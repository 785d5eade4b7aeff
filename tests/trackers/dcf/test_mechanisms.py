"""What defines each hand-crafted filter. Most tests run it with that mechanism and without."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from footage import textured

import aerotrack
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.settings import _warn_once
from aerotrack.imaging.features.maps import HandCrafted
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.peak import find_peak, response_map
from aerotrack.trackers.catalogue import FILTERS
from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.handcrafted.csrdcf_reliability import ReliabilityMap
from aerotrack.trackers.dcf.handcrafted.dsst import RidgeFilter
from testbed import naive

BOX = Box(180, 130, 40, 40)
GROUND = textured(400, 300)
OTHER = textured(400, 300, seed=2)


class FilterRig:
    """A tracker's correlation filter, trained by hand on images that have the target at BOX."""

    def __init__(self, name, image=GROUND, **settings):
        tracker = aerotrack.create(name, **settings)
        self.settings = tracker.settings
        self.first = tracker.spec.first_sample(Picture(image), BOX, tracker.settings)
        self.correlation_filter = tracker.spec.correlation_filter(tracker.settings, self.first)

    def sample(self, image, box=BOX):
        return self.first.window.sample(Picture(image), box)

    def cells(self, image, box=BOX):
        return response_map(self.correlation_filter.respond(self.sample(image, box)))

    def trained_on(self, *images):
        for sample in map(self.sample, images):
            response = self.correlation_filter.respond(sample)
            centred_peak = replace(find_peak(response), offset=(0.0, 0.0))
            self.correlation_filter.learn(TrainingSample(sample, response, centred_peak, BOX))
        return self


def pasted(ground, patch, x, y):
    image = ground.copy()
    image[y : y + len(patch), x : x + patch.shape[1]] = patch
    return image


def run(name, frames, box=BOX, **settings):
    tracker = aerotrack.create(name, **settings)
    return [tracker.init(frames[0], box), *map(tracker.update, frames[1:])]


def share_on_the_target(spectrum, window):
    energy = (naive.idft(naive.as_complex(spectrum)) ** 2).sum(axis=2)
    middle = window.grid[0] // 2
    reach = window.support[0] // 2 + 1
    return energy[middle - reach : middle + reach + 1, middle - reach : middle + reach + 1].sum() / energy.sum()


def test_kcf_is_not_linear():
    rig = FilterRig("kcf")
    doubled = rig.first._replace(spectra=[2 * rig.first.spectrum])
    once, twice = (find_peak(rig.correlation_filter.respond(sample)).height for sample in (rig.first, doubled))
    assert once == pytest.approx(1, abs=0.02)
    assert twice < 1.95 * once


@pytest.mark.parametrize("name", [name for name in FILTERS if name != "kcf"])
@pytest.mark.parametrize("zoom", [1.008, 0.992])
def test_each_way_of_scaling_follows_a_zoom(usable, name, zoom):
    motions = [cv2.getRotationMatrix2D((199.5, 149.5), 0, zoom**step) for step in range(22)]
    frames = [cv2.warpAffine(GROUND, motion, (400, 300), borderMode=cv2.BORDER_REFLECT) for motion in motions]
    assert run(usable(name), frames)[-1].box.w == pytest.approx(40 * zoom**21, rel=0.07)


@pytest.fixture(scope="module")
def zooming():
    motions = [cv2.getRotationMatrix2D((199.5, 149.5), 0, 1.02**step) for step in range(9)]
    return [cv2.warpAffine(GROUND, motion, (400, 300), borderMode=cv2.BORDER_REFLECT) for motion in motions]


@pytest.mark.parametrize("name", ["asrcf", "bacf", "udt", "kcf"])
@pytest.mark.parametrize("scaling", ["search", "climb", "filter", "fine", "kernel"])
def test_any_way_of_scaling_can_be_chosen_and_penalised(usable, zooming, name, scaling):
    assert run(usable(name), zooming, scaling=scaling)[-1].box.w == pytest.approx(40 * 1.02**8, rel=0.05)
    assert run(name, zooming[:4], scaling=scaling, scale_penalty=0)[-1].box.w == pytest.approx(40)


def test_asrcfs_scale_search_learns_at_the_scale_rate(usable, zooming):
    fading = [cv2.addWeighted(frame, 1 - step / 8, OTHER, step / 8, 0) for step, frame in enumerate(zooming)]
    slow, fast = ([result.box.w for result in run(usable("asrcf"), fading, scale_rate=rate)] for rate in (0, 1))
    assert slow != fast


@pytest.mark.parametrize(
    ("name", "setting", "value", "switch", "switched"),
    [
        ("kcf", "scales", 5, "scaling", "search"),
        ("bacf", "scale_rate", 0.1, "scaling", "filter"),
        ("kcc", "scale_width", 1, "scaling", "fine"),
        ("staple-ca", "cell", 2, "min_resolution", 64),
        ("strcf-lt", "penalty_growth", 2, "max_penalty", 100),
        ("dartcf-lt", "shut_threshold", 5, "update_gate", True),
        ("ccot", "warm_up", 5, "interval", 3),
    ],
)
def test_a_setting_that_a_default_switches_off_is_named(usable, caplog, name, setting, value, switch, switched):
    _warn_once.cache_clear()
    assert getattr(aerotrack.create(usable(name), **{setting: value, switch: switched}).settings, setting) == value
    assert "does nothing" not in caplog.text
    aerotrack.create(name, **{setting: value})
    assert f"{setting} does nothing while {switch} is" in caplog.text


def test_a_grid_may_cross_a_switch_with_what_it_switches_off():
    assert aerotrack.create("dartcf", scaling="none", scales=5).settings.scales == 5
    assert aerotrack.create("bacf-lt", scale_rate=0.1).settings.scale_rate == 0.1


def test_csrdcf_confines_its_mask_to_the_box_in_the_first_frame_only():
    image = pasted(GROUND, np.full((24, 90, 3), (0, 0, 255), np.uint8), 155, 138)
    image[130:170, 180:220] = 0, 0, 255
    reliability = ReliabilityMap(FilterRig("csrdcf").first.window)
    first, later = (reliability.mask(Picture(image), BOX, rate=1) for _ in range(2))
    assert later.sum() > first.sum()


@pytest.mark.parametrize("gradients", [0, 18, 27, 31])
def test_features_without_grey_have_none(gradients):
    with_grey, without = (
        HandCrafted(gradients, grey=grey).extract(Picture(GROUND), BOX.centre, (80, 80), (11, 11))[0]
        for grey in (True, False)
    )
    assert with_grey.values.any(axis=(0, 1)).sum() == with_grey.used
    assert without.values.any(axis=(0, 1)).sum() == without.used == with_grey.used - 1


def test_samf_sees_colour_where_kcf_sees_none():
    swapped = np.ascontiguousarray(GROUND[..., [1, 2, 0]])
    assert FilterRig("kcf").cells(swapped).max() > 0.97
    assert FilterRig("samf").cells(swapped).max() < 0.9


def test_fdsst_is_a_ridge_filter_on_fewer_dimensions():
    def gap(dimensions):
        rig = FilterRig("fdsst", dimensions=dimensions)
        whole = RidgeFilter(rig.settings, rig.first).respond(rig.sample(OTHER))
        return abs(rig.cells(OTHER) - response_map(whole)).max()

    assert gap(32) < 1e-4 < gap(18) < gap(2)


def test_kcc_corrects_a_size_in_one_step():
    smaller = cv2.warpAffine(GROUND, cv2.getRotationMatrix2D((199.5, 149.5), 0, 1.03**-3), (400, 300))
    assert run("kcc", [GROUND, smaller])[-1].box.w == pytest.approx(40 * 1.03**-3)


@pytest.mark.parametrize("name", ["staple-ca", "kcc", "amcf"])
def test_colour_finds_a_target_whose_shape_is_gone(name):
    grey = np.dstack([GROUND[..., 0]] * 3)
    red = GROUND[:40, :40] // 8 + np.array([0, 0, 220], np.uint8)
    frames = [pasted(grey, red, 180, 130), pasted(np.full_like(grey, 128), red[::-1, ::-1], 190, 130)]
    coloured, plain = (FilterRig(name, frames[0], colour_share=share).cells(frames[1]) for share in (1, 0))
    assert coloured.max() > 0.8 > plain.max()
    assert run(name, frames, colour_share=1)[-1].box.x == pytest.approx(190, abs=2)


def test_staple_ca_does_not_answer_its_context():
    beside = BOX._replace(x=BOX.x + BOX.w)
    answers = [FilterRig("staple-ca", colour_share=0, context_weight=w).cells(GROUND, beside).std() for w in (5, 1e-6)]
    assert answers[0] < answers[1] / 3


def test_amcf_remembers_a_view_that_it_has_left():
    def recall(weight):
        rig = FilterRig("amcf", colour_share=0, learning_rate=0.5, memory_weight=weight, novelty=0.3)
        rig.trained_on(*[OTHER] * 12)
        assert rig.correlation_filter.diagnostics["views"] == 2
        return rig.cells(GROUND)[0, 0]

    assert recall(0.5) > recall(0) + 0.1


@pytest.mark.parametrize("off", ["context_weight", "channel_rate"])
def test_amcf_uses_its_context_and_channel_weights(off):
    on, without = (FilterRig("amcf", **{off: value}).trained_on(GROUND).cells(GROUND)[0, 0] for value in (0.9, 0))
    assert on < without - 0.02 if off == "context_weight" else on > without + 0.02


def test_bacf_confines_its_filter_to_the_target():
    free, held = (FilterRig("bacf", iterations=count) for count in (1, 5))
    shares = [share_on_the_target(rig.correlation_filter._solver.spectrum, rig.first.window) for rig in (free, held)]
    assert shares[0] < 0.6 < 0.95 < shares[1]


def test_srdcf_draws_its_filter_to_the_target():
    flat, bowl = (FilterRig("srdcf", edge_weight=weight) for weight in (0.1, 3))
    shares = [share_on_the_target(rig.correlation_filter.filter, rig.first.window) for rig in (flat, bowl)]
    assert shares[0] < 0.6 < 0.9 < shares[1]


def test_strcf_keeps_its_filter_through_a_bad_frame():
    kept, lost = (FilterRig("strcf", temporal_weight=weight).trained_on(OTHER) for weight in (15, 0))
    assert kept.cells(GROUND)[0, 0] > kept.cells(OTHER)[0, 0]
    assert lost.cells(GROUND)[0, 0] < lost.cells(OTHER)[0, 0]


def test_arcf_holds_its_response_near_the_last():
    def change(weight):
        rig = FilterRig("arcf", aberrance_weight=weight, learning_rate=0, iterations=1)
        before = rig.cells(OTHER)
        return np.linalg.norm(rig.trained_on(OTHER, GROUND).cells(GROUND) - before)

    assert change(20) < 0.5 * change(0)


def test_autotrack_reacts_to_variation():
    steady, upset = (
        FilterRig("autotrack", global_gain=0.01).trained_on(GROUND, GROUND, x).correlation_filter
        for x in (GROUND, OTHER)
    )
    assert upset.diagnostics["mu"] < steady.diagnostics["mu"] < 13
    frozen = FilterRig("autotrack", aberrance_limit=1).trained_on(GROUND)
    assert np.array_equal(frozen.cells(GROUND), frozen.trained_on(OTHER).cells(GROUND))
    weighed, plain = (
        FilterRig("autotrack", local_gain=gain, aberrance_limit=1e12).trained_on(GROUND, OTHER).cells(OTHER)
        for gain in (1e4, 0)
    )
    assert weighed[0, 0] < 0.5 * plain[0, 0]


def test_dr2track_represses_a_look_alike():
    twins = pasted(GROUND, GROUND[130:170, 180:220], 228, 130)
    repressed, plain = (
        FilterRig("dr2track", repression=depth).trained_on(*[twins] * 12).cells(twins) for depth in (5, 0)
    )
    assert repressed[0, 12] / repressed[0, 0] < 0.7 * plain[0, 12] / plain[0, 0]


def test_csrdcf_masks_the_target_and_weighs_channels():
    image = cv2.line(GROUND // 4 + np.array([0, 120, 0], np.uint8), (183, 133), (217, 167), (0, 0, 255), 11)
    rig = FilterRig("csrdcf", image)
    mask = ReliabilityMap(rig.first.window).mask(Picture(image), BOX, 1)
    middle = len(mask) // 2
    assert mask[middle - 3, middle - 3] == mask[middle + 3, middle + 3] == 1
    assert mask[middle - 4, middle + 4] == mask[middle + 4, middle - 4] == 0
    assert abs(naive.idft(naive.as_complex(rig.correlation_filter.filter))[mask == 0]).max() < 1e-6
    assert rig.correlation_filter.channels.weights.max() > 1.2 / 29


def test_eco_learns_its_projection_merges_samples_and_trains_rarely():
    rig = FilterRig("eco-hc", samples=4)
    for matrix, dimensions in zip(rig.correlation_filter.projections, (3, 10), strict=True):
        assert np.linalg.matrix_rank(matrix) == dimensions
        assert not np.allclose((matrix.T @ matrix)[:dimensions, :dimensions], np.eye(dimensions), atol=0.02)
    assert rig.cells(GROUND)[0, 0] > 0.8
    trained = [rig.trained_on(OTHER).correlation_filter.diagnostics["learning"] for _ in range(20)]
    assert [frame for frame, flag in enumerate(trained, 2) if flag] == [*range(2, 10), 15, 21]
    assert np.sort(rig.correlation_filter.sample_space.weights)[-2] > 0.1  # Seventeen like samples have become one.


@pytest.mark.parametrize("name", FILTERS)
def test_any_filter_takes_the_long_term_layer(usable, name, images, scene):
    frames = [*images[:8], *[np.zeros_like(images[0])] * 4, *images[8:16]]
    results = run(f"{usable(name)}-lt", frames, scene.box(0))
    assert results[11].state == "lost"
    assert overlap(results[-1].box, scene.box(15)) > 0.5
