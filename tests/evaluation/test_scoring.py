import csv
import json
import re

import numpy as np
import pytest
from got10k.experiments import ExperimentUAV123
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

import aerotrack
from aerotrack.core.errors import InputError
from aerotrack.core.tracks import Tracks
from aerotrack.evaluation.long_term import FrameOutcomes, calibration, judge, long_term
from aerotrack.evaluation.protocols import PROTOCOLS
from aerotrack.evaluation.scoring import interval_of_the_mean

BOX, ABSENT = [10, 10, 20, 20], [np.nan] * 4


def got10k_curves(boxes, truth):
    experiment = ExperimentUAV123.__new__(ExperimentUAV123)  # Its constructor needs the images.
    experiment.nbins_iou, experiment.nbins_ce = 21, 51
    return experiment._calc_curves(*experiment._calc_metrics(np.vstack([truth[0], boxes[1:]]), truth))


def save(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, rows, "%g", delimiter=",")


@pytest.fixture
def clips(tmp_path):
    for name in ("car1", "car1_s", "van"):
        save(tmp_path / "clips" / name / "groundtruth.txt", [BOX] * 4)
    return tmp_path / "clips"


def test_every_published_score_is_reproduced(shared):
    rows = list(csv.DictReader((shared / "published/expected.csv").read_text().splitlines()))
    assert len(rows) >= 15
    for row in rows:
        dataset = shared / "benchmarks" / row["benchmark"]
        annotations = None if row["ground_truth"] == "anno" else dataset / row["ground_truth"]
        results = shared / "published/full" / row["benchmark"] / row["tracker"]
        [score] = aerotrack.score(dataset, results, protocol=row["protocol"], annotations=annotations)
        assert (f"{score.precision:.3f}", f"{score.auc:.3f}") == (row["precision"], row["auc"]), row
        assert score.dataset.name == row["benchmark"]


def test_the_got10k_rule_equals_that_package_on_published_runs(shared):
    for name in ("UAV123_10fps", "DTB70"):
        folders = shared / "benchmarks" / name, shared / "published/full" / name / "AutoTrack"
        [score] = aerotrack.score(*folders, protocol="got10k")
        for sequence, track in zip(score.dataset.sequences, score.starts[0], strict=True):
            curves = score.by_sequence[sequence.name]
            success, precision = got10k_curves(track.boxes, sequence.truth)
            assert np.array_equal(curves.by_overlap, success)
            assert np.array_equal(curves.by_distance, precision)


@given(st.integers(0, 10**6))
def test_the_got10k_rule_equals_that_package_on_ties_and_gaps(seed):
    random = np.random.default_rng(seed)
    boxes, truth = random.integers(0, 6, (2, 60, 4)) * 5.0
    boxes[random.integers(1, 60, 4)] = truth[random.integers(1, 60, 4)] = np.nan
    curves, (success, precision) = PROTOCOLS["got10k"].curves(boxes, truth), got10k_curves(boxes, truth)
    assert np.array_equal(curves.by_overlap, success)
    assert np.array_equal(curves.by_distance, precision)


def test_attribute_totals_match_the_benchmark(shared):
    [score] = aerotrack.score(shared / "benchmarks/UAV123", shared / "published/full/UAV123/AutoTrack")
    totals = [len(carriers) for carriers in score.dataset.attributes.values()]
    assert totals == [109, 68, 48, 28, 33, 73, 30, 21, 31, 60, 70, 39]
    aucs = [curves.auc for curves in score.by_sequence.values()]
    carriers = score.dataset.attributes["Out of view"]
    assert score.by_attribute["Out of view"].auc == pytest.approx(np.mean(np.take(aucs, carriers)))


def test_the_official_rule_repairs_boxes_and_keeps_absent_frames():
    curves = PROTOCOLS["official"].curves([BOX, ABSENT, [0, 0, 0, 0], BOX], [BOX, BOX, BOX, ABSENT])
    assert (curves.precision, curves.success, curves.auc) == (1, 0.75, pytest.approx(0.75 * 20 / 21))


def test_normalised_precision_scales_with_the_target():
    truth = [[10, 10, 100, 10]] * 3
    curves = PROTOCOLS["official"].curves([truth[0], [25, 10, 100, 10], [10, 13, 100, 10]], truth)
    assert curves.normalised_precision == pytest.approx(2 / 3)


def test_long_term_measures_reward_knowing_when_the_target_is_gone():
    truth, boxes = np.array([BOX, BOX, BOX, ABSENT, ABSENT]), np.array([BOX] * 5, float)
    aware = long_term([judge(Tracks(box=boxes, confidence=[1, 0.9, 0.8, 0.1, 0.2], state=[0, 0, 0, 2, 0]), truth)])
    blind = long_term([judge(Tracks(box=boxes, confidence=np.ones(5)), truth)])
    assert (aware.f_score, aware.absent_flagged, aware.tracked_flagged) == (1, 0.5, 0)
    assert (blind.precision, blind.recall, blind.f_score) == (0.5, 1, pytest.approx(2 / 3))


def test_a_paired_interval_sees_a_small_steady_lead(tmp_path):
    for number in range(12):
        save(tmp_path / f"clips/{number}/groundtruth.txt", [BOX] * 20)
        for name, hits in (("better", 5 + number), ("worse", 4 + number)):
            save(tmp_path / name / f"{number}.txt", [BOX] * hits + [[90, 90, 5, 5]] * (20 - hits))
    better, worse = aerotrack.score(tmp_path / "clips", tmp_path / "better", tmp_path / "worse")
    assert better.auc_interval[0] < worse.auc < better.auc
    assert better.lead_over(worse) == pytest.approx((1 / 21, 1 / 21))


def test_speed_is_frames_over_total_time(clips, tmp_path):
    save(tmp_path / "r/van.txt", [BOX] * 4)
    save(tmp_path / "r/times/van_time.txt", [5, 0.001, 0.001, 0.298])
    [score] = aerotrack.score(clips, tmp_path / "r", sequences=["van"])
    assert (score.speed.fps, score.speed.latency_ms["p50"]) == pytest.approx((10, 1))


def test_the_longest_name_claims_a_matlab_file(clips, tmp_path):
    for name, box in (("car1", BOX), ("car1_s", [90, 90, 5, 5])):
        savemat(tmp_path / f"{name}_My_Tracker.mat", {"results": np.array([{"res": np.uint16([box] * 4)}])})
    assert aerotrack.score(clips, tmp_path, sequences=["car1"])[0].curves.success == 1
    assert aerotrack.score(clips, tmp_path, sequences=["car1_s"])[0].curves.success == 0.25


def test_every_missing_short_or_damaged_result_is_named(clips, tmp_path):
    save(tmp_path / "car1.txt", [BOX] * 3)
    (tmp_path / "car1_s_x.mat").write_text("damaged")
    with pytest.raises(InputError) as caught:
        aerotrack.score(clips, tmp_path)
    for cause in ("no results for van", "car1.txt holds 3 boxes, but car1 has 4", "car1_s_x.mat is not"):
        assert cause in str(caught.value)


def test_the_score_command(shared, command):
    results = [shared / "published/full/UAVDT" / name for name in ("KCF", "AutoTrack")]
    kcf, autotrack = json.loads(command("score", shared / "benchmarks/UAVDT", *results, "--json").stdout)
    assert (kcf["tracker"], kcf["protocol"], round(kcf["precision"], 3)) == ("KCF", "official", 0.570)
    assert (round(autotrack["auc"], 3), len(autotrack["by_sequence"])) == (0.450, 50)
    assert kcf["lead"]["interval"][1] < 0
    table = command("score", shared / "benchmarks/UAVDT", *results, "--by-attribute", "--protocol", "got10k").stdout
    assert re.search(r"got10k protocol.*AutoTrack +0\.451.*Large occlusion", table, re.DOTALL)


def test_calibration_groups_frames_by_tenths_of_confidence():
    run = FrameOutcomes(np.array([0.9, 0.1, 0.0, 0.5]), np.ones(4, bool), np.array([1.0, 0.9, 0.02, 0.92]), None)
    stated, true, frames = calibration([run, run])
    assert (stated, true) == (pytest.approx([0.02, 0.94]), pytest.approx([0, 2 / 3]))
    assert frames.tolist() == [2, 6]


@pytest.mark.parametrize("clips", [3, 5, 10, 25])
@pytest.mark.parametrize("scatter", ["normal", "uniform", "AUCs"])
def test_a_true_lead_of_zero_is_called_real_in_one_trial_of_twenty(rng, clips, scatter):
    shape = 4000, clips
    leads = {
        "normal": lambda: rng.normal(0, 0.08, shape),
        "uniform": lambda: rng.uniform(-0.1, 0.1, shape) - rng.uniform(-0.1, 0.1, shape),
        "AUCs": lambda: rng.beta(4, 3, shape) - rng.beta(4, 3, shape),
    }[scatter]()
    intervals = np.array([interval_of_the_mean(each, -1, 1) for each in leads])
    assert 0.03 <= np.mean((intervals[:, 0] > 0) | (intervals[:, 1] < 0)) <= 0.07
