"""The page, in Chromium."""

import shlex

import footage
import numpy as np
import pytest
from playwright.sync_api import expect

from aerotrack.core.boxes import overlap
from tests.studio.driving import drag, go_to, on_screen, scripted, visit


def test_draw_track_correct_reload_and_export(page, studio, shared, command, tmp_path):
    folder = shared / "clips/aerial/wakeboard7"
    truth, server = (
        np.loadtxt(folder / "groundtruth.txt", delimiter=","),
        studio(folder / "video.mp4", "--tracker", "dartcf"),
    )
    size, markup = server.state()["size"], '<img src=x onerror="document.title=1">, =1+1'
    page.goto(server.address)
    go_to(page, 5)
    drag(page, truth[5], size)
    expect(page.locator("#verdict")).to_have_text("marked")
    page.fill("#targets input", markup)
    page.press("#targets input", "Enter")
    page.click("#back")
    expect(page.locator("#progress")).to_have_text("All tracked and saved")
    go_to(page, 40)
    expect(page.locator("#signals")).to_contain_text("γ (aberrance)")
    before = server.export("csv").splitlines()
    drag(page, truth[40], size)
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
    drag(page, (300, 160, 40, 40))  # Round the middle of the view.
    expect(page.locator("#targets input:enabled")).to_have_count(2)
    x, y, w, h = server.state()["targets"][1]["keys"][0]["box"]
    assert (x + w / 2, y + h / 2) == pytest.approx((first[0] + first[2] / 2, first[1] + first[3] / 2), abs=0.6)
    assert w < 30
    page.keyboard.press("Control+z")
    expect(page.locator("#targets input:enabled")).to_have_count(1)
    page.keyboard.press("u")
    expect(page.locator("#message")).to_contain_text("no doubtful frame")


def test_the_clock_just_under_a_minute(page, studio, tmp_path):
    path = footage.encode(tmp_path / "slow.mkv", [0, 59_994, 59_997, 119_999], "libx264")
    visit(page, studio(path, *scripted("Steady")))
    for frame, clock in (1, "0:59.99"), (2, "1:00.00"), (3, "2:00.00"):
        go_to(page, frame)
        expect(page.locator("#clock")).to_have_text(f"of 3 · {clock}")
