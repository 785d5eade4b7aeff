"""A live source on the page."""

import signal
import socket
import threading
from contextlib import contextmanager
from itertools import count

import av
import numpy as np
import publisher
import pytest
from playwright.sync_api import expect

from aerotrack.core.boxes import overlap
from tests.studio.driving import (
    begin_drag,
    drag,
    expect_ids,
    label_field,
    remove_button,
    scripted,
    until,
    visit,
)

SIZE = 320, 180
BOX = 100, 60, 30, 30
WIDE_BOX = 180, 60, 80, 30


@pytest.fixture
def address(free_port):
    return f"udp://127.0.0.1:{free_port(socket.SOCK_DGRAM)}"


@contextmanager
def sending(address, size=SIZE, grey=60):
    """A plain picture, at about 30 frames a second."""
    width, height = size
    stop = threading.Event()

    def send():
        with av.open(address, "w", "mpegts") as container:
            stream = container.add_stream("libx264", 30, {"tune": "zerolatency", "g": "8"}, width=width, height=height)
            for number in count():
                frame = av.VideoFrame.from_ndarray(np.full((height, width, 3), grey, np.uint8), format="bgr24")
                frame.pts = number
                container.mux(stream.encode(frame))
                if stop.wait(1 / 30):
                    return

    thread = threading.Thread(target=send)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def expect_live(page):
    expect(page.locator("#progress")).to_have_text("Live")
    expect(page.locator("#verdict")).to_have_text("tracking")
    expect(page.locator("#notice")).to_be_hidden()


def expect_frozen(page, words):
    expect(page.locator("#notice")).to_contain_text(words)
    expect(page.locator("#progress")).not_to_have_text("Live")
    expect(page.locator("#verdict")).to_be_empty()
    expect(page.locator("#view")).to_have_class("frozen")


def expect_grey(page, grey):
    page.wait_for_function(
        """(grey) => {
          const view = document.getElementById("view");
          const [red] = view.getContext("2d").getImageData(view.width / 2, view.height * 0.75, 1, 1).data;
          return Math.abs(red - grey) < 10;
        }""",
        arg=grey,
    )


def test_a_drag_starts_a_track_on_a_live_stream(page, studio, address):
    with publisher.publishing(address, "mpegts"):
        server = studio(address, "--tracker", "dartcf")
        drag(visit(page, server), publisher.SCENE.box(1), SIZE)
        expect(page.locator("#verdict")).to_have_text("tracking")
        expect(page.locator("footer")).to_be_hidden()
        assert overlap(server.picture("latest")[0]["targets"][0]["box"], publisher.SCENE.box(1)) > 0.3


def test_a_stream_that_stops_is_not_live_and_returns_at_any_size(page, studio, address, at_startup):
    at_startup("""
        from aerotrack.io.sources import timeouts
        timeouts.GIVE_UP_SECONDS = 0.5  # The wait after which other commands give up.
    """)
    with sending(address):
        server = studio(address, *scripted("Steady"), "--timeout", 1)
        drag(visit(page, server), BOX, SIZE)
        expect_live(page)
    expect_frozen(page, "The stream has stopped")
    page.reload()
    expect_frozen(page, "The stream has stopped")
    with sending(address, (480, 360), grey=200):
        expect_live(page)
        expect_grey(page, 200)
        server.kill()
        expect_frozen(page, "does not answer")


def test_a_server_or_a_picture_that_hangs_is_not_live(page, studio, address):
    with sending(address):
        server = studio(address, *scripted("Steady"))
        drag(visit(page, server), BOX, SIZE)
        expect_live(page)
        server.process.send_signal(signal.SIGSTOP)
        expect_frozen(page, "does not answer")
        server.process.send_signal(signal.SIGCONT)
        expect_live(page)
        page.route("**/picture/**", lambda route: None)
        expect_frozen(page, "This picture is not live")


def test_it_gives_up_only_when_told_to(page, studio, address):
    with sending(address):
        visit(page, studio(address, *scripted("Steady"), "--give-up", 4))
    expect_frozen(page, "gave no frame for 4 s")


def test_errors_on_the_live_thread_are_shown_and_stop_no_more_than_they_must(
    page, studio, address, at_startup, tmp_path
):
    at_startup("""
        from pathlib import Path
        from aerotrack.io.sources.live import LiveSource

        sound = LiveSource.__iter__
        def sabotaged(source):
            for frame in sound(source):
                if Path("broken").exists():
                    raise KeyError("in the feed")
                yield frame
        LiveSource.__iter__ = sabotaged
    """)
    with sending(address):
        server = studio(address, *scripted("Crashes"))
        drag(visit(page, server), BOX, SIZE)
        page.click("#add")
        drag(page, WIDE_BOX, SIZE)
        expect(page.locator("#notice")).to_contain_text("Target 2 failed")
        expect(page.locator("#verdict")).to_have_text("stopped")
        assert [target["id"] for target in server.picture("latest")[0]["targets"]] == [1]
        remove_button(page, 2).click()
        label_field(page, 1).click()
        expect_live(page)

        (tmp_path / "broken").touch()
        expect_frozen(page, "KeyError: 'in the feed'")
        (tmp_path / "broken").unlink()
        expect_live(page)
    terminal = server.kill()
    assert "in go_wrong" in terminal
    assert "in sabotaged" in terminal


def test_a_slow_drag_outlasts_another_tab_and_a_lost_target_is_not_taken_up(page, other_tab, studio, address):
    with sending(address):
        server = studio(address, *scripted("Falters"))
        visit(other_tab, server)
        begin_drag(visit(page, server), BOX, SIZE)
        held = int(page.get_attribute("body", "data-frame"))
        other_tab.wait_for_function("(held) => document.body.dataset.frame > held + 40", arg=held)
        page.mouse.up()
        expect_ids(other_tab, 1, "+")
        expect(page.locator("#verdict")).to_have_text("lost")
        page.select_option("#tracker", "kcf")
        expect(page.locator("#notice")).to_contain_text("Target 1 was lost when the tracker changed")
        until(lambda: server.picture("latest")[0]["targets"] == [])
