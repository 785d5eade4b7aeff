"""The studio on the generated demo scene, at laptop and tablet sizes.

python -m benchmarks.screenshots FOLDER
"""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from aerotrack.io.renders.encoder import VideoWriter
from aerotrack.io.sources.scene import Scene
from testbed.studio_client import Studio


def main(out):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        scene = Scene(size=(1280, 720), car_length=70)
        writer = VideoWriter(Path(folder, "demo.mp4"), scene.fps)
        for frame in scene:
            writer.write(frame.image, frame.time)
        writer.close()
        server = Studio(folder, "demo.mp4", "--tracker", "dartcf-lt")
        server.send("mark", box=scene.box(0))
        server.send("label", text="car")
        server.send("track")
        server.settled()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, width, height in ("studio", 1366, 768), ("studio-tablet", 820, 1180):
            page = browser.new_page(viewport={"width": width, "height": height}, has_touch=width < 1000)
            page.goto(f"{server.address}#{scene.length // 3},1")
            page.wait_for_selector("body[data-frame]")
            page.screenshot(path=out / f"{name}.jpg", quality=88)
        page.click("#exporting")
        page.screenshot(path=out / "studio-export.jpg")
        server.kill()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
