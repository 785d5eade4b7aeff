import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from aerotrack.media.encoder import VideoWriter
from aerotrack.media.scene import Scene
from aerotrack.models.catalogue import MODELS
from aerotrack.models.store import find, remedy

settings.register_profile(
    "quick",
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

os.environ["PYTHONPATH"] = str(Path(__file__).parent)  # Commands and workers import toy_trackers.
SHARED = Path(os.environ.get("AEROTRACK_SHARED", Path(__file__).parents[2] / "shared"))


os.environ["AEROTRACK_MODELS"] = str(SHARED / "models")


def lacking(reason):
    pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


@pytest.fixture(scope="session")
def usable():
    """Returns a tracker's name, once its weights are known to be there."""

    def check(name):
        for model in MODELS:
            if name in model.used_by and not find(model):
                lacking(f"{name} has no weights. {remedy(model)}")
        return name

    return check


@pytest.fixture(scope="session")
def shared():
    """The folder of real clips, annotations, published results and weights."""
    if not (SHARED / "clips").is_dir():
        lacking(f"the shared data is not at {SHARED}; set AEROTRACK_SHARED")
    return SHARED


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
