import http.client
import io
import json
import shlex
import sqlite3
import urllib.error
import zipfile
from urllib.parse import urlsplit

import cv2
import footage
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aerotrack
from aerotrack.core.errors import InputError
from aerotrack.io.sources.opening import open_source
from aerotrack.studio.exporting.coverage import Coverage
from aerotrack.studio.requests import Command
from aerotrack.studio.session import Session


def test_strangers_and_other_paths_are_refused(studio, video):
    server = studio(video, "--tracker", "kcf")
    address = urlsplit(server.address)

    def status(path, method="GET", body=None, **headers):
        connection = http.client.HTTPConnection(address.hostname, address.port)
        connection.request(method, path, body, headers)
        return connection.getresponse().status

    own, order = address.path, json.dumps({"verb": "mark", "box": [1, 1, 20, 20]})
    assert address.hostname == "127.0.0.1"
    assert status(own) == status(f"{own}state", Host="localhost:1", Origin="http://localhost:1") == 200
    assert {status(path) for path in ("/", "/state", "/app.js", f"/x{own[2:]}state", f"{own[:-1]}x/state")} == {403}
    assert status(f"{own}state", Host="studio.example") == status(own, Host="127.0.0.1.example") == 403
    assert {
        status(f"{own}command", "POST", order, Origin=x)
        for x in ("http://studio.example", "null", "http://127.0.0.1:1")
    } == {403}
    assert {status(own + path) for path in ("../server.py", "%2e%2e/server.py", f"/{video}", "download/../../x")} == {
        404
    }
    assert status(f"{own}command", "POST", "x" * 20_000) == 413
    bad = [
        "{",
        '{"verb": "x"}',
        '{"verb": "tracker", "text": "os:getcwd"}',
        '{"verb": "mark", "box": [1, 1, 0, 0]}',
        '{"verb": "mark", "frame": 30, "box": [1, 1, 9, 9]}',
        '{"verb": "mark"}',
        '{"verb": "mark", "point": [-5, 1e9]}',
    ]
    assert {status(f"{own}command", "POST", body) for body in bad} == {status(f"{own}picture/1/30")} == {400}
    assert server.state()["targets"] == []


def test_work_survives_a_kill_and_every_export_equals_the_command_lines(studio, video, scene, command, tmp_path):
    server = studio(video, "--tracker", "dartcf-lt")
    with pytest.raises(urllib.error.HTTPError):
        server.export("csv")
    for key, frame, box in (1, 6, scene.box(6)), (2, 9, scene.box(9)), (1, 15, None), (1, 20, scene.box(20)):
        server.send("mark", id=key, frame=frame, box=box)
    server.send("label", id=2, text="=A1 <b>")
    server.send("back")
    before = server.settled()
    assert "another studio has it open" in command("studio", video).stderr
    server.kill()

    server = studio(video)
    assert server.state() == before | {"speed": 0}
    assert {"gamma", "mu", "variation"} <= set(server.picture(12)[0]["signals"])
    kinds = {"jsonl": "a.jsonl", "mot": "a.txt", "cvat": "a.xml", "coco": "a.json"}
    more = [word for kind, name in kinds.items() for word in ("--export", f"{kind}={name}")]
    assert (
        command(*shlex.split(before["command"])[1:], *more, "--export", "yolo=set", "--render", "a.mp4").returncode == 0
    )
    for kind, name in (kinds | {"csv": "tracks.csv"}).items():
        assert server.export(kind) == (tmp_path / name).read_bytes()
    archive, label = zipfile.ZipFile(io.BytesIO(server.export("yolo"))), "labels/train/frame_000021.txt"
    assert archive.read(label) == (tmp_path / "set" / label).read_bytes()
    (tmp_path / "b.mp4").write_bytes(server.export("render"))
    assert len(list(open_source(tmp_path / "b.mp4"))) == 30
    assert not server.send("undo")["pending"]
    assert server.picture(2)[0]["targets"] == []


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "libx264"), ("a.mkv", "libx265"), ("a.avi", "mpeg4"), ("a.ts", "libx264")]
)
def test_any_frame_is_the_one_asked_for(tmp_path, rng, name, codec):
    stamps = np.arange(90) * 40 if "avi" in name else np.cumsum(rng.integers(20, 90, 90))
    path = footage.encode(tmp_path / name, stamps.tolist(), codec, g="25", bf="2")
    session, times = (
        Session(open_source(path), path, tmp_path / "work", "kcf", {}, None),
        [f.time for f in open_source(path)],
    )
    for number in [*rng.integers(0, 90, 25).tolist(), *range(60, 40, -1), 89, 0]:
        jpeg, about = session.picture(number, 1)
        assert footage.number_of(cv2.imdecode(np.frombuffer(jpeg, np.uint8), 1)) == about["frame"] == number
        assert about["time"] == times[number]
    session.close()


EDITS = st.tuples(
    st.sampled_from(["mark", "mark", "absent", "unmark", "remove", "undo", "redo", "track", "back", "stop"]),
    st.integers(1, 2),
    st.sampled_from([0, 4, 5, 17, 29]),
)


@settings(max_examples=25)
@given(st.lists(EDITS, min_size=3, max_size=10))
def test_after_any_edits_the_tracks_are_those_of_the_marks(video, scene, tmp_path_factory, edits):
    path = tmp_path_factory.mktemp("work") / "work"
    session = Session(open_source(video), video, path, "kcf", {}, None)
    for count, (verb, key, frame) in enumerate([*edits, ("mark", 1, 9), ("track", 1, 0)]):
        box = scene.box(frame)._replace(w=40 + count) if verb == "mark" else None
        try:
            session.obey(Command("mark" if verb == "absent" else verb, key, frame, box))
        except InputError:
            assert verb == "absent"
        if count % 2:
            session._runner._thread and session._runner._thread.join()
    session._runner._thread.join()
    both_ways = "--both-ways" in session.state()["command"]
    steps = list(aerotrack.track(video, tracker="kcf", targets=f"{path}.csv", independent=True, both_ways=both_ways))
    assert [step.frame for step in steps] == list(Coverage(session._timeline).span)
    for step in steps:
        shown = list(session._timeline.targets(step.frame))
        assert [(t.id, t.result.box, t.result.state) for t in shown] == [
            (t.id, t.result.box, t.result.state) for t in step.targets
        ]
    session.close()


def test_another_file_is_not_taken_for_saved_work(command, video, tmp_path):
    (tmp_path / "notes").write_text("mine " * 100)
    sqlite3.connect(tmp_path / "other").execute("CREATE TABLE mine (x)").connection.close()
    Session(open_source(video), video, tmp_path / "later", "kcf", {}, None).close()
    sqlite3.connect(tmp_path / "later").execute("PRAGMA user_version = 99").connection.close()
    for name, cause in (
        ("notes", "not a database"),
        ("other", "another program"),
        ("later", "later aerotrack"),
        (video, "an input"),
    ):
        before = (tmp_path / name).read_bytes()
        assert cause in command("studio", video, "--work", name, "--tracker", "kcf").stderr
        assert (tmp_path / name).read_bytes() == before


def test_saved_work_cannot_name_code_to_run(video, tmp_path):
    Session(open_source(video), video, tmp_path / "work", "kcf", {}, None).close()
    work = {"tracker": "os:mkdir", "settings": {"path": str(tmp_path / "ran")}}
    with sqlite3.connect(tmp_path / "work") as saved:
        saved.execute("UPDATE history SET work = ?", (json.dumps(work),))
    saved.close()
    session = Session(open_source(video), video, tmp_path / "work", None, {}, None)
    session.obey(Command("mark", box=aerotrack.Box(9, 9, 30, 30)))
    session.obey(Command("track"))
    session._runner._thread.join()
    assert "may not name code" in session.state()["fault"]
    assert not (tmp_path / "ran").exists()
    session.close()
