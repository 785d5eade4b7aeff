import csv
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import supervision
from hypothesis import given
from hypothesis import strategies as st

import aerotrack
from aerotrack.core.boxes import overlap
from aerotrack.core.errors import InputError
from aerotrack.detectors.detection_files import DetectionFile
from aerotrack.mot.association import best_pairs
from testbed.crowds import Crowd

BLANK = np.zeros((200, 400), np.uint8)


def tracked(frames, **settings):
    scanner = aerotrack.Scanner(**settings)
    return [scanner.update(BLANK, rows) for rows in frames]


def mover(scores, y=50):
    return [[(20 + 3 * step, y, 10, 10, score)] * (score > 0) for step, score in enumerate(scores)]


@given(st.integers(0, 999))
def test_pairing_equals_a_search_of_all_pairings(seed):
    gains = np.random.default_rng(seed).normal(size=(3, 4))
    rows, columns = best_pairs(np.tile(np.arange(4), (3, 1)), gains, 4)
    best = max(np.maximum(gains[range(3), order], 0).sum() for order in permutations(range(4), 3))
    assert gains[rows, columns].sum() == pytest.approx(best)


def test_weak_detections_continue_a_track_and_start_none():
    assert not any(tracked(mover([0.3] * 30)))
    assert [[t.id for t in step] for step in tracked(mover([0.9] * 10 + [0.3] * 20))[2:]] == [[1]] * 28


def test_a_track_coasts_is_lost_and_returns_under_its_id():
    steps = tracked(mover([0.9] * 15 + [0] * 8 + [0.9] * 2))
    states = [[t.result.state for t in step] for step in steps[14:]]
    assert states == [["tracking"], *[["uncertain"]] * 3, ["lost"], *[[]] * 4, *[["tracking"]] * 2]
    assert steps[-1][0].id == 1
    assert steps[17][0].result.box.x == pytest.approx(20 + 3 * 17, abs=2)


def test_crossing_targets_keep_their_ids():
    steps = tracked([[(20 + 4 * t, 50, 10, 10), (180 - 4 * t, 53, 10, 10)] for t in range(40)])
    assert [(t.id, round(t.result.box.x / 4)) for t in steps[-1]] == [(1, 44), (2, 6)]


def test_the_seed_decides():
    runs = [tracked(mover([0.9] * 9), seed=seed) for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


def test_a_crowd_is_tracked_only_with_the_cameras_motion_taken_out():
    def found(seed, **settings):
        crowd, scanner = Crowd(seed, length=40), aerotrack.Scanner(**settings)
        targets = [scanner.update(*given) for given in zip(crowd.images(), crowd.detections, strict=True)][-1]
        return np.mean(overlap(crowd.truth[-1][:, None, :4], [t.result.box for t in targets]).max(axis=1) > 0.5)

    with_it, without = (np.mean([found(seed, camera_motion=on) for seed in (6, 7, 8)]) for on in (True, False))
    assert with_it > 0.85 > without


def test_supervisions_detections_keep_their_class():
    given = supervision.Detections(
        np.array([[5.0, 6, 25, 16]]), confidence=np.array([0.8]), data={"class_name": np.array(["van"])}
    )
    (target,) = tracked([given, supervision.Detections.empty(), given, given])[-1]
    assert (target.label, target.result.box) == ("van", pytest.approx((5, 6, 20, 10), abs=1))


@pytest.mark.parametrize("rows", ["boxes", [(1, 2, 3)], [(1, 2, np.nan, 4)], [(1, 2, -3, 4)], 7])
def test_bad_detections_are_named(rows):
    with pytest.raises(InputError, match="Detections are"):
        tracked([rows])


@pytest.mark.parametrize(
    "text",
    [
        "2,-1,5.5,6,7,8,0.9,-1,-1,-1\n1,-1,1,2,3,4,0.5,-1,-1,-1\n",
        "1,-1,1,2,3,4,0.5,4,-1,-1\r\n\r\n2,-1,5.5,6,7,8,0.9,1,-1,-1",
        "My run\nFrame;ID;bb_left;bb_top;bb_width;bb_height;Conf\n1;-1;1;2;3;4;0,5\n2;-1;5,5;6;7;8;0,9\n",
        "score\tx\ty\tw\th\tframe\tclass\n0.5\t1\t2\t3\t4\t1\tcar\n0.9\t5.5\t6\t7\t8\t2\tvan\n",
        "1 -1 1 2 3 4 .5\n2 -1 5.5 6 7 8 .9",
    ],
)
def test_a_file_of_detections_however_it_was_saved(tmp_path, text):
    (tmp_path / "det.txt").write_text(text)
    file = DetectionFile(tmp_path / "det.txt")
    assert [(file[n].boxes.tolist(), file[n].scores.tolist()) for n in range(3)] == [
        ([[1, 2, 3, 4]], [0.5]),
        ([[5.5, 6, 7, 8]], [0.9]),
        ([], []),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,-1,1,2,3,4,1", "from 1"),
        ("1,2,3,4", "columns"),
        ("1,-1,1,2,-3,4,1", "negative"),
        ("1,-1,nan,2,3,4,1", "finite"),
        ("99,-1,1,2,3,4,1", "goes on to frame 99"),
        ("1,-1,1,2,3,4,0.2", "no track would start"),
        ("", "no numbers"),
    ],
)
def test_a_bad_file_of_detections_is_named(tmp_path, video, text, cause):
    (tmp_path / "det.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        aerotrack.scan(video, detections=tmp_path / "det.txt")


def test_the_command_tracks_given_detections_and_trackeval_scores_them(command, tmp_path, video, scene, elsewhere):
    rows = [[n + 1, 1, *scene.box(n), 1, 1, 1] for n in range(scene.length)]
    np.savetxt(tmp_path / "gt.txt", rows, "%g", ",")
    done = command(
        "scan", video, "--detections", "gt.txt", "-o", "t.csv", "--export", "mot=t.txt", "--render", "t.mp4", "--deblur"
    )
    assert done.returncode == 0
    assert {row["id"] for row in csv.DictReader((tmp_path / "t.csv").read_text().splitlines())} == {"1"}
    assert command("export", "t.csv", "--format", "mot").stdout == (tmp_path / "t.txt").read_text()
    recipe = Path(__file__).parents[2] / "examples/score_mot.py"
    code = "import json, runpy, sys; print(json.dumps(runpy.run_path(sys.argv[1])['score']('gt.txt', 't.txt')))"
    scores = elsewhere(code, recipe, cwd=tmp_path)
    assert scores["MOTA"] == pytest.approx(28 / 30)
    assert scores["HOTA"] > 0.75


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--detector", "rlmc"], "Did you mean rlcm"),
        (["--set", "weak=0.9"], "must not exceed"),
        (["--set", "ignore=1"], "no setting"),
        (["--ignore", "none.png"], "Cannot read"),
        (["--start", "99"], "no frame from"),
    ],
)
def test_the_command_names_bad_options(command, tmp_path, video, options, cause):
    assert cause in command("scan", video, "-o", "t.csv", *options).stderr
    assert not (tmp_path / "t.csv").exists()
