"""Edits outlast a restart, a closed tab, a broken link and a disk that cannot be written."""

import shutil
from pathlib import Path

from playwright.sync_api import expect

from tests.studio.driving import (
    BOXES,
    SAVED,
    Held,
    download,
    drag,
    expect_ids,
    frames_by_id,
    go_to,
    label_field,
    labels,
    marks,
    scripted,
    until,
    until_saved,
    visit,
    with_targets,
)


def saved_part(server):
    return {name: server.state()[name] for name in ("tracker", "targets", "pending", "undo", "redo", "command")}


def test_the_same_command_leaves_the_work_as_it_was_left(page, studio, video):
    line = video, *scripted("Steady"), "--set", "shift=7"
    server = with_targets(studio(*line), 1)
    visit(page, server).select_option("#tracker", "kcf")
    page.click("#track")
    expect(page.locator("#progress")).to_have_text(SAVED)
    before = saved_part(server)
    assert before["tracker"] == "kcf"
    assert "keeps its tracker" not in server.kill()

    server = studio(video, "--set", "shift=7")
    assert saved_part(server) == before
    assert "give --tracker with --set" in server.kill()

    server = studio(*line)
    assert saved_part(server) == before
    visit(page, server).select_option("#tracker", "studio.scripted:Steady")
    until_saved(page)
    expect(page.locator("#progress")).to_have_text(SAVED)
    assert server.picture(9)[0]["targets"][0]["box"][0] == 107
    before = saved_part(server)
    assert "keeps its tracker, kcf (default settings). To track it again with studio.scripted" in server.kill()

    server = studio(video, *scripted("Steady"), "--set", "shift=3")
    assert saved_part(server) == before
    visit(page, server).get_by_text("Use studio.scripted:Steady (shift=3)").click()
    expect(page.locator("#offer")).to_be_hidden()
    expect(page.locator("#progress")).to_have_text(SAVED)
    assert server.picture(9)[0]["targets"][0]["box"][0] == 103
    assert 'press "Use studio.scripted:Steady (shift=3)"' in server.kill()

    server = studio(video)  # The class is no longer named.
    drag(visit(page, server), BOXES[2])
    expect(page.locator("#notice")).to_contain_text("may not name code")


def test_edits_that_still_wait_are_sent_as_the_tab_is_left(page, other_tab, studio, video):
    server = with_targets(studio(video, *scripted("Steady")), 1)
    for tab, frame, leave in (page, 5, page.reload), (other_tab, 9, lambda: other_tab.goto("about:blank")):
        Held(visit(tab, server, f"#{frame},1"), "**/command")
        drag(tab, BOXES[2])
        label_field(tab, 1).fill("")
        tab.keyboard.type(f"car {frame}")
        leave()
        expect(label_field(page, 1)).to_have_value(f"car {frame}")
    assert marks(server) == {1: {0: 100, 5: 300, 9: 300}}


def test_edits_wait_for_a_broken_link_and_are_carried_out_once(page, studio, video):
    server = with_targets(studio(video, *scripted("Steady")), 1, 2, 3)
    visit(page, server, "#5,1")

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/command", lose_the_reply, times=1)
    page.keyboard.press("Control+z")
    expect_ids(page, 1, 2)
    expect(page.locator("#progress")).to_have_text("60 frames to track")
    assert list(marks(server)) == [1, 2]

    page.context.set_offline(True)
    expect(page.locator("#notice")).to_contain_text("does not answer")
    drag(page, BOXES[3])
    page.keyboard.press("Control+z")
    expect(page.locator("#message")).to_contain_text("not done")
    label_field(page, 2).click()
    page.keyboard.type("dog")
    expect(page.locator("#notice")).to_contain_text("2 edits are not saved")
    expect(page.locator("#progress")).to_have_text("No connection")
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    asked.value.dismiss()

    page.context.set_offline(False)
    expect(page.locator("#notice")).to_be_hidden()
    until_saved(page)
    assert marks(server) == {1: {0: 100, 5: 500}, 2: {0: 300}}
    assert labels(server) == {1: "", 2: "dog"}


def test_an_edit_that_cannot_be_saved_says_so_until_it_is(page, studio, video, tmp_path):
    server = with_targets(studio(video, *scripted("Steady"), "--work", "work"), 1, tracked=True)
    visit(page, server, "#5,1")
    (tmp_path / "work").rename(tmp_path / "moved")
    drag(page, BOXES[2])
    expect(page.locator("#notice")).to_contain_text("Cannot write work: it was moved or deleted")
    expect(page.locator("#progress")).to_have_text("Not saved")
    page.click("#exporting")
    assert frames_by_id(download(page, "csv")) == {1: list(range(30))}
    expect(page.locator("#outcome")).to_contain_text("lacks the edits that are not saved")
    (tmp_path / "moved").rename(tmp_path / "work")
    expect(page.locator("#progress")).to_have_text(SAVED)
    expect(page.locator("#notice")).to_be_hidden()
    assert marks(server) == {1: {0: 100, 5: 300}}


def test_the_file_of_marks_follows_the_work_and_replaces_nobodys_writing(page, studio, video, tmp_path):
    copy = tmp_path / "work.csv"
    copy.write_text("mine from before")
    line = video, *scripted("Steady"), "--work", "work"
    server = with_targets(studio(*line), 1, tracked=True)
    copy.write_text("mine from now")
    visit(page, server)
    label_field(page, 1).fill("car")
    until(lambda: labels(server) == {1: "car"})
    assert [path.read_text() for path in sorted(tmp_path.glob("work.edited-*"))] == [
        "mine from before",
        "mine from now",
    ]
    assert copy.read_text() == "frame,id,label,x,y,w,h\n0,1,car,100.0,100.0,40.0,30.0\n"

    copy.unlink()
    copy.mkdir()
    go_to(page, 5)
    drag(page, BOXES[2])
    expect(page.locator("#notice")).to_contain_text("The work is saved, but not its copy of the marks")
    expect(page.locator("#progress")).to_have_text(SAVED)
    assert server.state()["command"] == ""
    assert "is kept as" in server.kill()

    copy.rmdir()
    studio(*line)
    assert copy.read_text().endswith("\n5,1,car,300.0,100.0,40.0,30.0\n")


def test_work_of_format_1_takes_a_new_target(page, studio, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "stored/154f143", tmp_path, dirs_exist_ok=True)
    server = studio("clips/clip0/video.mp4", "--work", "work.aerotrack", "--tracker", "kcf")
    visit(page, server).click("#add")
    drag(page, (200, 100, 30, 30), server.state()["size"])
    expect_ids(page, 1, 2, 3)
    assert server.state()["tracker"] == "dartcf"
    assert server.state()["pending"] == 20
    assert not list(tmp_path.glob("*.edited-*"))
