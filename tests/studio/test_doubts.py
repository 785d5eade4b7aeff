"""Finding the places where a track falters."""

from playwright.sync_api import expect

from tests.studio.driving import BOXES, go_to, scripted, visit, with_targets


def expect_place(page, frame, target):
    page.wait_for_url(f"**/#{frame},{target}")


def test_every_doubt_is_reached_from_anywhere(page, studio, video):
    server = with_targets(studio(video, *scripted("Falters")), 1, 2, tracked=True)
    visit(page, server)
    for place in (10, 1), (10, 2), (20, 1), (20, 2), (10, 1):
        page.click("#doubt")
        expect_place(page, *place)
    expect(page.locator("#message")).to_contain_text("this is the first")
    for place in (20, 2), (20, 1), (10, 2):
        page.keyboard.press("Shift+U")
        expect_place(page, *place)
    for frame in 25, 29:  # Inside the last lost stretch, and at the end.
        go_to(page, frame)
        page.keyboard.press("u")
        expect_place(page, 10, 1)
    page.keyboard.type("uuu")  # Faster than the server answers.
    expect_place(page, 20, 2)


def test_a_lone_doubt_is_reached_and_untracked_frames_are_not_vouched_for(page, studio, video):
    server = studio(video, *scripted("Falters"))
    server.send("mark", frame=19, box=BOXES[1])
    visit(page, server).click("#doubt")
    expect(page.locator("#message")).to_have_text("There is no doubtful frame among those that are tracked so far.")
    server.send("track")
    server.settled()
    page.click("#doubt")
    expect_place(page, 29, 1)
    page.click("#doubt")
    expect(page.locator("#message")).to_have_text("This is the only doubt.")
