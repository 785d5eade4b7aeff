"""Several tabs on one piece of work."""

from playwright.sync_api import expect

from tests.studio.driving import (
    BOXES,
    SAVED,
    drag,
    expect_ids,
    label_field,
    labels,
    make_stale,
    marks,
    remove_button,
    scripted,
    until_saved,
    visit,
    with_targets,
)


def test_the_server_gives_ids_and_tabs_follow_each_other(page, other_tab, studio, video):
    server = with_targets(studio(video, *scripted("Steady")), 1)
    for tab in page, other_tab:
        visit(tab, server).click("#add")
    drag(page, BOXES[2])
    expect_ids(other_tab, 1, 2, "+")
    drag(other_tab, BOXES[3])
    expect_ids(page, 1, 2, 3)
    assert marks(server) == {1: {0: 100}, 2: {0: 300}, 3: {0: 500}}

    label_field(page, 1).click()
    label_field(other_tab, 1).fill("car")
    expect(label_field(page, 1)).to_have_value("car")  # Though the field has the focus.
    other_tab.click("#track")
    expect(page.locator("#progress")).to_have_text(SAVED)

    remove_button(other_tab, 1).click()
    expect(label_field(page, 1)).to_have_attribute("placeholder", "Removed in another tab")
    page.keyboard.type("2fob")
    page.keyboard.press("Enter")
    expect_ids(page, 2, 3, "+")
    until_saved(page)
    assert marks(server) == {2: {0: 300}, 3: {0: 500}}


def test_a_stale_tab_overwrites_nothing_that_it_has_not_seen(page, other_tab, studio, video):
    server = with_targets(studio(video, *scripted("Steady")), 1, 2)
    make_stale(visit(page, server))
    visit(other_tab, server)
    drag(other_tab, BOXES[3])
    label_field(other_tab, 1).fill("car")
    remove_button(other_tab, 2).click()
    expect_ids(other_tab, 1)
    before = server.settled()

    def draw_on_the_removed_target():
        page.keyboard.press("2")
        drag(page, (200, 200, 40, 30))

    for act in (
        lambda: page.keyboard.press("Control+z"),
        lambda: page.keyboard.press("Delete"),
        lambda: drag(page, (200, 200, 40, 30)),
        lambda: page.select_option("#tracker", "kcf"),
        lambda: label_field(page, 1).fill("dog"),
        lambda: remove_button(page, 1).click(),
        draw_on_the_removed_target,
    ):
        page.evaluate("document.getElementById('message').textContent = ''")
        act()
        expect(page.locator("#message")).to_contain_text("another tab")
        assert server.state() == before

    page.click("#add")  # This clashes with nothing.
    drag(page, (200, 200, 40, 30))
    expect_ids(page, 1, 3)
    assert marks(server) == {1: {0: 500}, 3: {0: 200}}
    assert labels(server) == {1: "car", 3: ""}


def test_no_id_is_given_twice_even_after_a_restart(page, studio, video):
    server = with_targets(studio(video, *scripted("Steady")), 1, 2)
    server.send("undo")
    server.send("label", id=1, text="so that no redo holds target 2")
    server.kill()
    server = studio(video, *scripted("Steady"))
    visit(page, server, "#0,2")  # The address of the target that is gone.
    drag(page, BOXES[3])
    expect_ids(page, 1, 3)
    remove_button(page, 3).click()
    expect_ids(page, 1, "+")
    drag(page, BOXES[3])
    expect_ids(page, 1, 4)
    assert list(marks(with_targets(server, 2))) == [1, 2, 4]  # A script may still name its own.
