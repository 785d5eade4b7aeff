"""The export dialog."""

import io
import json
import shlex
import zipfile
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

from playwright.sync_api import expect

from aerotrack.io.exports.formats import FORMATS
from aerotrack.io.sources.opening import open_source
from tests.studio.driving import (
    BOXES,
    SAVED,
    WIDE_BOX,
    Held,
    download,
    frames_by_id,
    label_field,
    scripted,
    until,
    visit,
    with_targets,
)


def test_an_export_holds_every_tracked_frame_and_says_what_is_unfinished(page, studio, video, command, tmp_path):
    server = with_targets(studio(video, *scripted("Halts")), 1, tracked=True)
    server.send("mark", id=2, box=WIDE_BOX)
    visit(page, server).click("#exporting")
    expect(page.locator("#partial")).to_contain_text("target 2 has 30 frames to track")
    assert frames_by_id(download(page, "csv")) == {1: list(range(30))}
    page.click("[data-kind=coco]")
    expect(page.locator("#outcome")).to_contain_text("No frame is fit for a training set")

    server.send("track")
    expect(page.locator("#partial")).to_contain_text("target 2 has 12 frames to track")
    assert frames_by_id(download(page, "csv")) == {1: list(range(30)), 2: list(range(18))}
    expect(page.locator("#outcome")).to_contain_text("target 2 has 12 frames to track")
    (tmp_path / "drawn.mp4").write_bytes(download(page, "render"))
    assert len(list(open_source(tmp_path / "drawn.mp4"))) == 30

    fit = [*range(10), *range(13, 18)]
    left_out = "12 frames in which a target is not tracked yet, and 3 frames in which a target is uncertain or lost"
    expect(page.locator("#partial")).to_contain_text(left_out)
    assert [image["id"] - 1 for image in json.loads(download(page, "coco"))["images"]] == fit
    names = zipfile.ZipFile(io.BytesIO(download(page, "yolo"))).namelist()
    for suffix in ".txt", ".jpg":
        assert sorted(int(name[-10:-4]) for name in names if name.endswith(suffix)) == fit
    expect(page.locator("#outcome")).to_have_text(f"scene-tracks.zip holds 15 frames. It leaves out {left_out}.")

    download(page, "mot")
    expect(page.locator("#command-title")).to_contain_text("also tracks what is not finished")
    (tmp_path / "go").touch()
    assert command(*shlex.split(page.text_content("#command"))[1:]).returncode == 0
    server.send("track")
    expect(page.locator("#command-title")).to_have_text("The same from the command line")
    assert download(page, "mot") == (tmp_path / "tracks.txt").read_bytes()


def test_frames_that_are_not_tracked_are_no_part_of_a_cvat_track(page, studio, video):
    server = studio(video, *scripted("Halts"))
    server.send("mark", frame=25, box=BOXES[1])
    server.send("track")
    server.settled()
    server.send("mark", frame=2, box=WIDE_BOX)
    server.settled()
    visit(page, server).click("#exporting")
    assert frames_by_id(download(page, "csv")) == {1: [*range(2, 20), *range(25, 30)]}
    boxes = ElementTree.fromstring(download(page, "cvat")).iter("box")
    assert [int(box.get("frame")) for box in boxes if box.get("outside") == "1"] == [20]


def test_tracking_goes_on_through_an_export_and_a_label(page, studio, video, tmp_path):
    server = with_targets(studio(video, *scripted("Waits")), 1, tracked=True)
    server.send("mark", id=2, box=WIDE_BOX)
    visit(page, server).click("#track")
    until(lambda: server.state()["pending"] < 30)
    held = Held(page, "**/command")
    label_field(page, 1).fill("car")
    page.click("#exporting")
    with page.expect_download() as started:
        page.click("[data-kind=csv]")
        held.release()
    exported = started.value.path().read_bytes()
    assert frames_by_id(exported)[1] == list(range(30))
    assert exported.count(b",car,") == 30
    assert server.state()["running"]
    (tmp_path / "go").touch()
    expect(page.locator("#progress")).to_have_text(SAVED)


def test_two_exports_at_once_give_two_files(page, other_tab, studio, video):
    server = with_targets(studio(video, *scripted("Steady")), 1, tracked=True)
    held = Held(visit(page, server), "**/export/*")
    page.click("#exporting")
    page.click("[data-kind=csv]")
    expect(page.locator("#outcome")).to_have_text("Preparing…")
    visit(other_tab, server).click("#exporting")
    reply = held.first().fetch()  # The first is written, and its tab hears of that only after the second.
    assert download(other_tab, "cvat").startswith(b"<?xml")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda kind: server.fetch(f"export/{kind}", b""), [*FORMATS, *FORMATS]))
    with page.expect_download() as started:
        held.first().fulfill(response=reply)
    assert started.value.suggested_filename == "scene-tracks.csv"
    assert frames_by_id(started.value.path().read_bytes()) == {1: list(range(30))}


def test_a_new_format_appears_in_the_dialog(page, studio, video, at_startup):
    at_startup("""
        from aerotrack.io.exports.formats import FORMATS, Format
        FORMATS["novel"] = Format("exports.sinks.mot:MotText", (".novel",))
    """)
    server = with_targets(studio(video, *scripted("Steady")), 1, tracked=True)
    visit(page, server).click("#exporting")
    expect(page.locator("#formats button")).to_have_count(len(FORMATS) + 2)
    assert len(download(page, "novel").splitlines()) == 30
    expect(page.locator("#command")).to_contain_text("--format novel -o tracks.novel")
