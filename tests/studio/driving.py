"""What a person does on the page, and what the server then holds."""

import csv
import io
import time

from playwright.sync_api import expect

expect.set_options(timeout=60_000)

SIZE = 640, 360
"""Of the `video` fixture."""
BOXES = {1: (100, 100, 40, 30), 2: (300, 100, 40, 30), 3: (500, 100, 40, 30)}
WIDE_BOX = 300, 220, 80, 30
"""A scripted tracker goes wrong on this one."""
SAVED = "All tracked and saved"


def scripted(name):
    return "--tracker", f"studio.scripted:{name}"


def with_targets(server, *ids, tracked=False):
    for target in ids:
        server.send("mark", id=target, box=BOXES[target])
    if tracked:
        server.send("track")
        server.settled()
    return server


def visit(page, server, place=""):
    page.goto(server.address + place)
    page.wait_for_selector("body[data-frame]")
    return page


def on_screen(page, size, x, y):
    view = page.locator("#view").bounding_box()
    scale = min(view["width"] / size[0], view["height"] / size[1])
    left = view["x"] + view["width"] / 2 + (x - size[0] / 2) * scale
    top = view["y"] + view["height"] / 2 + (y - size[1] / 2) * scale
    return left, top


def begin_drag(page, box, size=SIZE):
    x, y, w, h = box
    page.mouse.move(*on_screen(page, size, x, y))
    page.mouse.down()
    page.mouse.move(*on_screen(page, size, x + w, y + h), steps=3)


def drag(page, box, size=SIZE):
    begin_drag(page, box, size)
    page.mouse.up()


def expect_frame(page, frame):
    expect(page.locator("body")).to_have_attribute("data-frame", str(frame))


def go_to(page, frame):
    page.fill("#frame", str(frame))
    page.press("#frame", "Enter")
    expect_frame(page, frame)


def label_field(page, target):
    return page.get_by_label(f"Label of target {target}", exact=True)


def remove_button(page, target):
    return page.get_by_label(f"Remove target {target}", exact=True)


def expect_ids(page, *ids):
    """The rows in the list of targets. A new target's is "+"."""
    expect(page.locator("#targets b")).to_have_text([str(target) for target in ids])


def until_saved(page):
    """Wait until the server has answered all that the page has sent."""
    expect(page.locator("#progress")).not_to_have_text("Saving…")


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def make_stale(page):
    """Keep a tab from hearing of changes, as when the browser has put it to sleep."""
    page.route("**/pulse", lambda route: route.fulfill(json={}))
    for _ in range(2):  # The first may have left before the route was set.
        page.wait_for_event("request", lambda request: request.url.endswith("/pulse"))


class Held:
    """Keeps the requests to some addresses from the server."""

    def __init__(self, page, pattern):
        self._page = page
        self._routes = []
        self._released = False
        page.route(pattern, lambda route: route.continue_() if self._released else self._routes.append(route))

    def first(self):
        until(lambda: self._page.wait_for_timeout(1) or self._routes)  # Playwright hears of requests while it waits.
        return self._routes[0]

    def release(self):
        self._released = True
        for route in self._routes:
            route.continue_()


def marks(server):
    """For each target: the left side of each box, or None for an absence, by frame."""
    return {
        target["id"]: {key["frame"]: key["box"] and round(key["box"][0], -1) for key in target["keys"]}
        for target in server.state()["targets"]
    }


def labels(server):
    return {target["id"]: target["label"] for target in server.state()["targets"]}


def download(page, kind):
    """From the dialog, which must be open."""
    with page.expect_download() as started:
        page.click(f"[data-kind={kind}]")
    return started.value.path().read_bytes()


def frames_by_id(exported):
    found = {}
    for row in csv.DictReader(io.StringIO(exported.decode())):
        found.setdefault(int(row["id"]), []).append(int(row["frame"]))
    return found
