"""The table keeps all that a result holds, and a new column needs nothing but its name."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aerotrack
from aerotrack import Box, Result, State, Step
from aerotrack.core import tracks as table
from aerotrack.core.classes import ClassNumbers
from aerotrack.core.frames import Frame, blank_image
from aerotrack.core.results import Mask, absent_from
from aerotrack.core.steps import Target
from aerotrack.core.tracks import OptionalColumn, Tracks
from aerotrack.io.exports.recording import record
from aerotrack.io.exports.request import Request, export_for
from aerotrack.io.saved_tracks import read_tracks
from aerotrack.pipeline import loop
from aerotrack.studio.project import Project
from aerotrack.studio.saved.store import Store

BOX = Box(1.5, 2, 3, 4)
IMAGE = blank_image((64, 48))
NUMBERS = st.floats(-1e6, 1e6)
RESULTS = st.just(absent_from(BOX)) | st.builds(
    Result,
    st.builds(Box, NUMBERS, NUMBERS, NUMBERS, NUMBERS),
    st.floats(0, 1),
    st.sampled_from(State),
    st.dictionaries(st.sampled_from(["peak", "frame", "angle"]), NUMBERS),
    extras=st.dictionaries(st.sampled_from(["angle", "latitude"]), NUMBERS),
)


@given(st.dictionaries(st.tuples(st.integers(0, 9), st.integers(0, 9)), st.tuples(st.text(), RESULTS), max_size=60))
def test_rows_come_back_as_they_went_in_by_frame_and_id(rows):
    tracks = Tracks()
    for (frame, key), (label, result) in rows.items():
        tracks.append(frame, frame / 10, Target(key, label, result))
    steps = pickle.loads(pickle.dumps(tracks)).steps(IMAGE)
    found = [(step.frame, step.time, *target) for step in steps for target in step.targets]
    assert found == [(frame, frame / 10, key, *rows[frame, key]) for frame, key in sorted(rows)]


@pytest.mark.parametrize("shape", [(1, 1), (3, 5), (16, 8)])
def test_a_mask_is_kept(rng, shape):
    mask = Mask(7, 9, rng.random(shape) > 0.5)
    tracks = Tracks()
    for frame, kept in enumerate([None, mask, None]):
        tracks.append(frame, 0, Target(1, "", Result(BOX, 1, State.TRACKING, mask=kept)))
    before, found, after = (step.result.mask for step in tracks.steps(IMAGE))
    assert (before, after) == (None, None)
    assert np.array_equal(found.in_frame((48, 64)), mask.in_frame((48, 64)))


def test_a_frame_is_not_split_where_rows_are_converted_in_chunks():
    count = 3 * table._CHUNK_ROWS
    tracks = Tracks(frame=np.arange(count) // 3, id=np.arange(count) % 3, box=np.ones((count, 4)))
    assert {len(step.targets) for step in tracks.steps(IMAGE)} == {3}


def test_a_new_column_is_kept_saved_read_and_exported_by_its_name_alone(monkeypatch, tmp_path):
    monkeypatch.setitem(table.OPTIONAL_COLUMNS, "speed", OptionalColumn("Metres a second", decimals=1))
    target = Target(1, "car", Result(BOX, 1.0, State.TRACKING))
    speeds = [None, 12.34]
    steps = [Step(Frame(n, n, IMAGE), [target]).with_column("speed", [speed]) for n, speed in enumerate(speeds)]

    tracks = Tracks()
    record(tracks.keeping(steps), Request([export_for(tmp_path / "run.csv", None)]))
    assert [line.split(",")[-1] for line in (tmp_path / "run.csv").read_text().splitlines()] == ["speed", "", "12.3"]
    assert tracks["speed"][1] == 12.34

    record(read_tracks(tmp_path / "run.csv").steps(IMAGE), Request([export_for(tmp_path / "again.jsonl", None)]))
    records = map(json.loads, (tmp_path / "again.jsonl").read_text().splitlines())
    assert [each["targets"][0]["speed"] for each in records] == [None, 12.3]

    store = Store(tmp_path / "work", "", Project("kcf"), convert=None)
    store.add(1, 1, steps[1].result, b"")
    assert [result.extras for _, _, result in store.results()] == [{"speed": 12.34}]
    store.close()


@pytest.mark.parametrize("how", ["track", "both ways", "scan"])
def test_a_column_that_the_loop_fills_reaches_the_csv(monkeypatch, tmp_path, video, scene, how):
    def filled(frame, targets, *others, **named):
        return Step(frame, targets, *others, **named).with_column("angle", [frame.number] * len(targets))

    monkeypatch.setattr(loop, "Step", filled)
    if how == "scan":
        steps = aerotrack.scan(video, detections=lambda image: [BOX], end=6)
    else:
        steps = aerotrack.track(video, scene.box(3), "kcf", at=3, end=6, both_ways=how == "both ways")
    record(steps, Request([export_for(tmp_path / "run.csv", None)]))
    saved = read_tracks(tmp_path / "run.csv")
    assert len(saved) >= 4
    assert saved["angle"].tolist() == saved["frame"].tolist()


def test_a_class_keeps_its_number():
    classes = ClassNumbers()
    numbers = [classes.number(*given) for given in [("van", 5), ("4",), ("car",), ("0",), ("van",), ("bus", 5)]]
    assert numbers == [5, 4, 0, 1, 5, 2]
