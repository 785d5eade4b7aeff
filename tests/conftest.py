import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from aerotrack.io.renders.encoder import VideoWriter
from aerotrack.io.sources.scene import Scene
from aerotrack.networks.weights.catalogue import MODELS
from aerotrack.networks.weights.store import find, remedy
from testbed.studio_client import Studio

settings.register_profile(
    "quick",
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

# A shell ignores Ctrl-C in its background jobs, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ.setdefault("OMP_NUM_THREADS", "1")  # The tests run side by side.
# Commands and workers import toy_trackers.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]))
SHARED = Path(os.environ.get("AEROTRACK_SHARED", Path(__file__).parents[2] / "shared"))


os.environ["AEROTRACK_MODELS"] = str(SHARED / "models")


def lacking(reason):
    pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


@pytest.fixture(scope="session")
def usable():
    """Returns a tracker's name, once its weights are known to be there."""

    def check(name):
        for model in MODELS:
            if name in (model.name, *model.used_by) and not find(model):
                lacking(f"{name} has no weights. {remedy(model)}")
        return name

    return check


@pytest.fixture
def own_models(monkeypatch, tmp_path):
    """An empty cache of models, and no other."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("AEROTRACK_MODELS", raising=False)
    yield
    shutil.rmtree(tmp_path / "cache", ignore_errors=True)


@pytest.fixture(scope="session")
def shared():
    """The folder of real clips, annotations, published results and weights."""
    if not (SHARED / "clips").is_dir():
        lacking(f"the shared data is not at {SHARED}; set AEROTRACK_SHARED")
    return SHARED


@pytest.fixture(scope="session")
def elsewhere():
    """Runs code in the environment of other packages' readers, and returns the JSON on its last line."""
    python = Path(__file__).parents[1] / ".venv-readers/bin/python"
    if not python.exists():
        lacking("the readers' environment is missing; run .ci/readers")

    def run(code, *arguments, cwd):
        line = [python, "-c", textwrap.dedent(code), *map(str, arguments)]
        done = subprocess.run(line, cwd=cwd, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    return run


@pytest.fixture
def free_port():
    def pick(kind=socket.SOCK_STREAM):
        with socket.socket(type=kind) as probe:
            probe.bind(("127.0.0.1", 0))
            return probe.getsockname()[1]

    return pick


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def scene():
    return Scene(length=30)


@pytest.fixture(scope="session")
def images(scene):
    return [frame.image for frame in scene]


@pytest.fixture(scope="session")
def video(scene, tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video") / "scene.mp4", scene)


def write_video(path, scene):
    writer = VideoWriter(path, scene.fps)
    for frame in scene:
        writer.write(frame.image, frame.time)
    writer.close()
    return path


@pytest.fixture
def command(tmp_path):
    """Runs the real command in a scratch folder. No run may end in a traceback."""

    def run(*arguments, **options):
        line = [sys.executable, "-m", "aerotrack", *map(str, arguments)]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=300, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def clip_set(tmp_path_factory):
    """Six short generated clips, laid out as a user's own."""
    root = tmp_path_factory.mktemp("sets") / "clips"
    for seed in range(6):
        scene, folder = Scene(length=15 + seed, size=(320, 180), car_length=30, seed=seed), root / f"clip{seed}"
        folder.mkdir(parents=True)
        write_video(folder / "video.mp4", scene)
        np.savetxt(folder / "groundtruth.txt", [scene.box(n) for n in range(scene.length)], "%.2f", delimiter=",")
    return root


@pytest.fixture
def cluster(tmp_path, free_port):
    """A scheduler and two workers on loopback, started as users start them."""
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    lines = [["scheduler", "--port", str(port)], *[["worker", address, "--nthreads", "1", "--no-nanny"]] * 2]
    processes = [subprocess.Popen([sys.executable, "-m", "dask", *line, *local], cwd=tmp_path) for line in lines]
    yield address, processes[1:]
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def studio(tmp_path):
    started = []
    yield lambda *arguments: started.append(Studio(tmp_path, *arguments)) or started[-1]
    for each in started:
        assert each.process.returncode is not None or "Traceback" not in (errors := each.kill()), errors


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or lacking("chromium is not on the PATH")
        )
        page, faults = browser.new_page(viewport={"width": 1366, "height": 768}), []
        page.on("pageerror", lambda error: faults.append(error))
        yield page
        browser.close()
    assert not faults
