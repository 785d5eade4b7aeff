"""What goes wrong on the server is said on the page."""

import pytest
from playwright.sync_api import expect

from tests.studio.driving import (
    BOXES,
    SAVED,
    WIDE_BOX,
    drag,
    expect_ids,
    go_to,
    scripted,
    visit,
    with_targets,
)


@pytest.mark.parametrize(("name", "words"), [("Crashes", "no luck"), ("Exits", "gone")])
def test_a_crash_in_a_users_tracker_is_shown_until_it_is_dealt_with(page, studio, video, name, words):
    server = studio(video, *scripted(name))
    drag(visit(page, server), WIDE_BOX)
    page.click("#track")
    expect(page.locator("#notice")).to_contain_text("Frame 18: Target 1 failed")
    page.reload()
    expect(page.locator("#notice")).to_contain_text(words)
    expect(page.locator("#progress")).to_have_text("12 frames to track")
    go_to(page, 17)
    drag(page, BOXES[1])
    expect(page.locator("#progress")).to_have_text(SAVED)
    expect(page.locator("#notice")).to_be_hidden()
    terminal = server.kill()
    assert "Traceback" in terminal
    assert "in go_wrong" in terminal


def test_unexpected_errors_on_the_thread_and_in_handlers_are_shown(page, studio, video, at_startup, tmp_path):
    at_startup("""
        from pathlib import Path
        from aerotrack.studio.timeline import Timeline

        def sabotage(name):
            sound = getattr(Timeline, name)
            def method(*arguments):
                if Path(name).exists():
                    raise KeyError(f"in {name}")
                return sound(*arguments)
            setattr(Timeline, name, method)

        for name in "add", "adopt", "doubt", "steps", "overview":
            sabotage(name)
    """)
    server = with_targets(studio(video, *scripted("Steady")), 1, tracked=True)
    visit(page, server)

    def export():
        page.wait_for_selector("body[data-frame]")  # The page has started by itself, now that it can.
        page.click("#track")
        expect(page.locator("#progress")).to_have_text(SAVED)
        page.click("#exporting")
        page.click("[data-kind=csv]")

    for name, act, place in (
        ("doubt", lambda: page.click("#doubt"), "#message"),
        ("adopt", lambda: drag(page, BOXES[2]), "#message"),
        ("add", lambda: drag(page, BOXES[2]), "#notice"),
        ("overview", page.reload, "#notice"),
        ("steps", export, "#outcome"),
    ):
        (tmp_path / name).touch()
        act()
        expect(page.locator(place)).to_contain_text(f"KeyError: 'in {name}'")
        (tmp_path / name).unlink()
    assert server.kill().count("Traceback (most recent call last)") >= 5


def test_a_stopped_server_is_noticed(page, studio, video, free_port):
    line = video, *scripted("Steady"), "--port", free_port()
    server = with_targets(studio(*line), 1, tracked=True)
    visit(page, server)
    server.kill()
    expect(page.locator("#notice")).to_contain_text("does not answer")
    expect(page.locator("#progress")).to_have_text("No connection")
    page.click("#doubt")
    expect(page.locator("#message")).to_contain_text("does not answer")
    studio(*line)
    expect(page.locator("#notice")).to_contain_text("Open the address that aerotrack studio printed")


def test_the_page_runs_whatever_types_the_system_gives_its_files(page, studio, video, at_startup):
    at_startup("""
        import mimetypes
        for suffix in ".js", ".css", ".html":
            mimetypes.add_type("text/plain", suffix)
    """)
    visit(page, studio(video, *scripted("Steady")))
    expect_ids(page, "+")
    expect(page.locator("body")).to_have_css("display", "grid")
