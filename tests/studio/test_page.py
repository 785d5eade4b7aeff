"""The page, in Chromium."""

import shlex
import socket

import numpy as np
import publisher
import pytest
from playwright.sync_api import expect

from aerotrack.core.boxes import overlap

expect.set_options(timeout=60_000)


def on_screen(page, size, x, y):
    view = page.locator("#view").bounding_box()
    scale = min(view["width"] / size[0], view["height"] / size[1])
    return view["x"] + view["width"] / 2 + (x - size[0] / 2) * scale, view["y"] + view["height"] / 2 + (
        y - size[1] / 2
    ) * scale


def drag(page, size, box):
    page.mouse.move(*on_screen(page, size, *box[:2]))
    page.mouse.down()
    page.mouse.move(*on_screen(page, size, box[0] + box[2], box[1] + box[3]), steps=3)
    page.mouse.up()


def go_to(page, frame):
    page.fill("#frame", str(frame))
    page.press("#frame", "Enter")
    expect(page.locator("body")).to_have_attribute("data-frame", str(frame))


def test_draw_track_correct_reload_and_export(page, studio, shared, command, tmp_path):
    folder = shared / "clips/aerial/wakeboard7"
    truth, server = (
        np.loadtxt(folder / "groundtruth.txt", delimiter=","),
        studio(folder / "video.mp4", "--tracker", "dartcf"),
    )
    size, markup = server.state()["size"], '<img src=x onerror="document.title=1">, =1+1'
    page.goto(server.address)
    go_to(page, 5)
    drag(page, size, truth[5])
    expect(page.locator("#verdict")).to_have_text("marked")
    page.fill("#targets input", markup)
    page.press("#targets input", "Enter")
    page.click("#back")
    expect(page.locator("#progress")).to_have_text("All tracked and saved")
    go_to(page, 40)
    expect(page.locator("#signals")).to_contain_text("γ (aberrance)")
    before = server.export("csv").splitlines()
    drag(page, size, truth[40])
    expect(page.locator("#verdict")).to_have_text("marked")
    for _ in range(2):
        page.keyboard.press("v")
    expect(page.locator("body")).to_have_attribute("data-frame", "60")
    page.keyboard.press("o")
    expect(page.locator("#verdict")).to_have_text("absent")
    expect(page.locator("#progress")).to_have_text("All tracked and saved")

    page.reload()
    expect(page.locator("#verdict")).to_have_text("absent")
    expect(page.locator("#targets input")).to_have_value(markup)
    assert page.locator("img").count() == 0
    assert overlap(server.state()["targets"][0]["keys"][1]["box"], truth[40]) > 0.95
    page.click("#exporting")
    with page.expect_download() as download:
        page.click("[data-kind=csv]")
    exported = download.value.path().read_bytes()
    assert exported.splitlines()[:41] == before[:41]
    assert exported.splitlines()[45] != before[45]
    assert command(*shlex.split(page.text_content("#command"))[1:]).returncode == 0
    assert exported == (tmp_path / "tracks.csv").read_bytes()


def test_zoomed_drawing_clicking_undo_and_the_next_doubt(page, studio, video, scene):
    server = studio(video, "--tracker", "dartcf")
    page.goto(server.address)
    go_to(page, 0)
    page.mouse.click(*on_screen(page, (640, 360), *scene.box(0).centre))
    expect(page.locator("#verdict")).to_have_text("marked")
    first = server.state()["targets"][0]["keys"][0]["box"]
    assert overlap(first, scene.box(0)) > 0.5
    page.keyboard.press("z")
    page.keyboard.press("n")
    drag(page, (640, 360), (300, 160, 40, 40))  # Round the middle of the view.
    expect(page.locator("#targets input:enabled")).to_have_count(2)
    x, y, w, h = server.state()["targets"][1]["keys"][0]["box"]
    assert (x + w / 2, y + h / 2) == pytest.approx((first[0] + first[2] / 2, first[1] + first[3] / 2), abs=0.6)
    assert w < 30
    page.keyboard.press("Control+z")
    expect(page.locator("#targets input:enabled")).to_have_count(1)
    page.keyboard.press("u")
    expect(page.locator("#message")).to_contain_text("no doubtful frame")


def test_a_drag_starts_a_track_on_a_live_stream(page, studio, free_port):
    address = f"udp://127.0.0.1:{free_port(socket.SOCK_DGRAM)}"
    with publisher.publishing(address, "mpegts"):
        server = studio(address, "--tracker", "dartcf")
        page.goto(server.address)
        page.wait_for_selector("body[data-frame]")
        drag(page, (320, 180), publisher.SCENE.box(1))
        expect(page.locator("#verdict")).to_have_text("tracking")
        expect(page.locator("footer")).to_be_hidden()
        assert overlap(server.picture("latest")[0]["targets"][0]["box"], publisher.SCENE.box(1)) > 0.3
