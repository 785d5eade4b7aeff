"""Typing, and small slips of the hand, change no track."""

from playwright.sync_api import expect

from tests.studio.driving import (
    BOXES,
    SAVED,
    SIZE,
    Held,
    begin_drag,
    drag,
    expect_frame,
    expect_ids,
    go_to,
    label_field,
    labels,
    marks,
    on_screen,
    remove_button,
    scripted,
    until,
    until_saved,
    visit,
    with_targets,
)


def test_labels_are_typed_one_after_another(page, studio, video):
    server = with_targets(studio(video, *scripted("Steady")), 1, 2, 3, tracked=True)
    before = marks(server)
    visit(page, server, "#5,1")
    label_field(page, 1).click()
    page.keyboard.type("car")
    label_field(page, 2).click()
    page.keyboard.type("dog ", delay=80)
    until_saved(page)  # The server has trimmed the space, and the field must keep it.
    page.keyboard.type("bob2x")
    page.keyboard.press("Backspace")
    page.keyboard.press("Tab")
    page.keyboard.type("old bus")
    page.reload()  # From inside the field.
    expect(label_field(page, 3)).to_have_value("old bus")
    assert labels(server) == {1: "car", 2: "dog bob2", 3: "old bus"}
    assert marks(server) == before
    assert "--both-ways" not in server.state()["command"]

    label_field(page, 1).fill("van")
    page.keyboard.press("Enter")
    for undone in {1: "car", 2: "dog bob2", 3: "old bus"}, {1: "car", 2: "dog bob2", 3: ""}, {1: "car", 2: "", 3: ""}:
        page.keyboard.press("Control+z")
        until_saved(page)
        assert labels(server) == undone


def test_keys_in_a_dialog_the_frame_field_or_a_new_row_are_no_shortcuts(page, studio, video):
    server = with_targets(studio(video, *scripted("Steady")), 1, tracked=True)
    server.send("mark", frame=6, box=BOXES[2])
    before = server.settled()
    visit(page, server, "#6,1")

    def type_shortcuts():
        page.keyboard.press("Backspace")
        page.keyboard.press("Delete")
        page.keyboard.type("ob")

    held = Held(page, "**/export/*")
    page.click("#exporting")
    page.click("[data-kind=csv]")  # The button is disabled, and loses the focus.
    expect(page.locator("#outcome")).to_have_text("Preparing…")
    page.wait_for_function("() => document.activeElement === document.body")
    type_shortcuts()
    held.first().abort()
    expect(page.locator("#outcome")).to_contain_text("does not answer")
    type_shortcuts()
    page.keyboard.press("Escape")

    go_to(page, 5)
    page.focus("#frame")
    page.keyboard.press("ArrowUp")
    expect_frame(page, 6)
    type_shortcuts()
    page.keyboard.press("Enter")
    expect(page.locator("#frame")).to_have_value("6")  # An empty field is no wish for frame 0.

    label_field(page, 1).focus()
    page.keyboard.down("Backspace")
    label_field(page, 1).blur()
    page.keyboard.down("Backspace")  # It is still held.
    page.keyboard.up("Backspace")

    page.click("#add")
    page.locator("#targets li").last.click()
    page.keyboard.type("bus 1 or dog")
    until_saved(page)
    assert server.state() == before


def test_a_new_target_stays_new_on_the_way_to_its_frame(page, studio, video):
    server = with_targets(studio(video, *scripted("Steady")), 1)
    visit(page, server)
    page.click("#add")
    lanes = page.locator("#timeline")
    lanes.click(position={"x": 28 + (lanes.bounding_box()["width"] - 36) * 15.5 / 30, "y": 33})
    expect_frame(page, 15)
    page.reload()
    expect_frame(page, 15)
    expect_ids(page, 1, "+")
    drag(page, BOXES[2])
    expect_ids(page, 1, 2)
    assert marks(server) == {1: {0: 100}, 2: {15: 300}}

    held = Held(page, "**/command")  # The server has yet to give an id when the next boxes are drawn.
    page.keyboard.press("n")
    drag(page, BOXES[1])
    drag(page, BOXES[3])
    page.keyboard.press("n")
    drag(page, (200, 200, 40, 30))
    held.release()
    expect_ids(page, 1, 2, 3, 4)
    assert marks(server) == {1: {0: 100}, 2: {15: 300}, 3: {15: 500}, 4: {15: 200}}


def test_clicks_that_were_meant_for_something_else_move_no_target(page, studio, video):
    server = with_targets(studio(video, *scripted("Steady")), 1, tracked=True)
    before = marks(server)
    visit(page, server, "#5,1")
    ground = on_screen(page, SIZE, 400, 250)

    label_field(page, 1).fill("car")
    page.mouse.click(*ground)
    page.fill("#frame", "9")
    page.mouse.click(*ground)
    expect_frame(page, 9)

    begin_drag(page, BOXES[2])
    page.keyboard.press("Escape")
    page.mouse.up()

    page.click("#help")
    page.locator("#shortcuts [type=submit]").dblclick()  # The second click lands on the picture.
    until_saved(page)
    assert marks(server) == before
    assert labels(server) == {1: "car"}

    page.keyboard.press("Control+a")
    drag(page, BOXES[2])
    until_saved(page)
    assert marks(server) == {1: {0: 100, 9: 300}}


def test_a_double_click_removes_one_target(page, studio, video):
    server = with_targets(studio(video, *scripted("Steady")), 1, 2, 3)
    visit(page, server)

    def double_click_slowly(target, *left):
        remove_button(page, target).hover()
        page.mouse.down()
        page.mouse.up()
        expect_ids(page, *left)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        until_saved(page)

    double_click_slowly(2, 1, 3)
    assert list(marks(server)) == [1, 3]
    double_click_slowly(3, 1)  # "Delete mark" moves up to the pointer.
    assert marks(server) == {1: {0: 100}}

    page.keyboard.press("Control+Delete")
    expect_ids(page, "+")
    page.keyboard.press("Control+z")
    expect_ids(page, 1)  # It is selected again.


def test_keys_in_the_tracker_menu_drop_no_track_unasked(page, studio, video):
    server = with_targets(studio(video, *scripted("Steady")), 1, tracked=True)
    before = server.state()
    visit(page, server, "#5,1")
    page.focus("#tracker")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#proposal")).to_be_visible()
    page.click("#keep")
    page.click("#tracker")
    page.wait_for_selector("#tracker:open")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Escape")
    expect(page.locator("#proposal")).to_be_visible()
    expect(page.locator("#tracker")).to_have_value(before["tracker"])
    until_saved(page)
    assert server.state() == before

    page.focus("#tracker")
    page.keyboard.type("kcf")
    page.keyboard.press("Enter")
    until(lambda: server.state()["tracker"] == "kcf")
    expect(page.locator("#progress")).to_have_text(SAVED)
    assert server.state()["undo"] == before["undo"] + 1

    page.focus("#tracker")
    page.keyboard.press("Home")
    page.click("#change")
    until(lambda: server.state()["tracker"] == before["tracker"])


def test_keys_act_on_the_frame_asked_for_while_its_picture_is_late(page, studio, video):
    server = with_targets(studio(video, *scripted("Steady")), 1)
    for frame in 5, 6:
        server.send("mark", frame=frame, box=BOXES[2])
    visit(page, server, "#5,1")
    Held(page, "**/picture/**")
    for key in "ArrowRight", "Delete", "v", "o":
        page.keyboard.press(key)
    until_saved(page)
    expect_frame(page, 5)
    assert marks(server) == {1: {0: 100, 5: 300, 16: None}}
