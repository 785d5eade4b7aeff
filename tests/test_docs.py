"""Every command and snippet in the docs runs, and what the docs repeat from the code agrees with it."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import publisher
import pytest
from footage import textured
from stand_ins import narrow_siamfc

from aerotrack.io.renders.encoder import VideoWriter
from aerotrack.networks.weights.catalogue import MOBILENET
from aerotrack.networks.weights.store import cache_folder
from testbed import generated_docs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
INSTALLING = re.compile(r"^.*(pip install|bin/activate).*$", re.MULTILINE)  # .ci/run and .ci/readers do these.
ENDLESS = re.compile(r"aerotrack studio|rtsp://")
BOX = (412, 230, 48, 26)


@pytest.fixture
def desk(tmp_path, clip_set, shared, usable):
    """A folder with each file that the docs name, and a model cache of its own."""
    import torch

    writer = VideoWriter(tmp_path / "flight.mp4", 1)
    for number in range(14):
        writer.write(cv2.rectangle(textured(640, 360) // 4 + number, BOX, (0, 0, 255), cv2.FILLED), number)
    writer.close()
    shutil.copy(tmp_path / "flight.mp4", tmp_path / "thermal.mp4")
    cv2.imwrite(tmp_path / "overlay.png", np.zeros((360, 640), np.uint8))
    for name in ("det.txt", "gt.txt"):
        (tmp_path / name).write_text("".join(f"{n},1,{400 + n},230,48,26,1,1,1\n" for n in range(1, 15)))
    for name in ("targets.csv", "manifest.csv"):
        (tmp_path / name).write_text("source,frame,x,y,w,h\nflight.mp4,3,412,230,48,26\n")
    for name in ("clips", "UAV123"):
        shutil.copytree(clip_set / "clip0", tmp_path / name / "clip0")
    (tmp_path / "published/AutoTrack").mkdir(parents=True)
    shutil.copy(clip_set / "clip0/groundtruth.txt", tmp_path / "published/AutoTrack/clip0.txt")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "downloads").symlink_to(shared / "models/nanotrack-v3")
    torch.save(narrow_siamfc(), tmp_path / "siamfc_alexnet_e50.pth")
    models = tmp_path / "cache/aerotrack/models"
    for name in ("nanotrack-v3", "lightfc"):
        shutil.copytree(shared / "models" / name, models / name)
    shutil.copytree(cache_folder(MOBILENET), models / usable(MOBILENET.name))
    return tmp_path


@pytest.mark.parametrize(
    "page", [page for page in PAGES if FENCE.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_every_example_runs(page, desk, monkeypatch, free_port, elsewhere):
    monkeypatch.chdir(desk)
    monkeypatch.setenv("XDG_CACHE_HOME", str(desk / "cache"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    blocks = FENCE.findall(page.read_text("utf-8"))
    for language, code in blocks:  # The files that the reader is told to save.
        if language == "python" and (name := {"class Still": "mine.py", "import json": "steer.py"}.get(code[:11])):
            stand_in = "class gimbal:\n    set_rates = staticmethod(lambda **rates: print(rates, flush=True))\n"
            Path(name).write_text(stand_in + code)
    for language, code in blocks:
        if language == "sh":
            for line in filter(None, INSTALLING.sub("", code).splitlines()):
                run_line(line, free_port)
        elif not code.startswith("import json"):
            frame = textured(640, 360)
            names = dict(zip("xywh", BOX, strict=True)) | {
                "frame": frame,
                "next_frame": frame,
                "box": BOX,
                "box_from_a_detector": BOX,
            }
            exec(code, names)


def run_line(line, free_port):
    line = line.replace("python examples/", f"{ROOT}/.venv-readers/bin/python examples/").replace(
        "'pyproject", f"'{ROOT}/pyproject"
    )
    if not ENDLESS.search(line):
        done = subprocess.run(line, shell=True, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, (line, done.stderr)
        return
    address = f"udp://127.0.0.1:{free_port(socket.SOCK_DGRAM)}"
    with socket.socket(type=socket.SOCK_DGRAM) as station, publisher.publishing(address, "mpegts"):
        station.bind(("127.0.0.1", 0))
        station.settimeout(120)
        line = re.sub(r"rtsp://\S+", address, line).replace("14550", str(station.getsockname()[1]))
        with subprocess.Popen(line, shell=True, stdout=subprocess.PIPE, start_new_session=True) as process:
            try:
                assert station.recv(999) if "mavlink" in line else process.stdout.readline(), line
            finally:
                os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("leaves", [False, True])
def test_the_gimbal_recipe_runs_on_a_file(tmp_path, leaves):
    writer = VideoWriter(tmp_path / "flight.mp4", 30)
    for number in range(8):
        image = cv2.rectangle(textured(640, 360) // 4, (145 + 2 * number, 80, 30, 20), (0, 0, 255), cv2.FILLED)
        writer.write(image * (not leaves or number < 3), number / 30)
    writer.close()
    section = (ROOT / "docs/recipes.md").read_text("utf-8").partition("## Drive a gimbal")[2]
    (_, line), (_, code) = FENCE.findall(section)[:2]
    stand_in = "class gimbal:\n    set_rates = staticmethod(lambda yaw, pitch: print(yaw, pitch))\n"
    (tmp_path / "steer.py").write_text(stand_in + code)
    line = re.sub(r"rtsp://\S+", "flight.mp4", line)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(line, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    rates = np.loadtxt(done.stdout.splitlines())
    assert len(rates) == 8
    assert rates[0] == pytest.approx([2 * -23.1, 2 * 12.5], abs=1)
    assert rates[-1] == pytest.approx([0, 0] if leaves else [2 * -21.3, 2 * 12.6], abs=1)


def test_the_generated_pages_are_current():
    assert (ROOT / "docs/commands.md").read_text("utf-8") == generated_docs.commands_page()
    assert generated_docs.tracker_tables() in (ROOT / "docs/trackers.md").read_text("utf-8")
    assert generated_docs.headline_table() in (ROOT / "README.md").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
