"""A result is reused only while everything that a user's tracker read is unchanged."""

import numpy as np
import pytest

TRACKER = """
import numpy as np
import helper

AT_IMPORT = float(open("at_import.cfg").read())


class Mine:
    def __init__(self, table="none"):
        self.shift = helper.SHIFT + AT_IMPORT + np.load("weights/first.npy")

    def init(self, frame, box):
        self.box = box

    def update(self, frame):
        import lazy

        return self.box[0] + self.shift + lazy.SHIFT, *self.box[1:]
"""
TEXTS = {"helper.py": "SHIFT = 0", "lazy.py": "SHIFT = 0", "at_import.cfg": "0", "net.onnx": "0", "table.dat": "0"}


@pytest.fixture
def desk(tmp_path):
    (tmp_path / "mine.py").write_text(TRACKER)
    (tmp_path / "weights").mkdir()
    np.save(tmp_path / "weights/first.npy", 0.0)
    for name, text in TEXTS.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_bench_runs_again_after_any_change_and_only_then(command, clip_set, desk):
    def computed():
        mine = "--tracker", "mine:Mine", "--set", "table=table.dat"
        done = command("bench", clip_set, "--sequences", "clip0", *mine, "-o", "run")
        assert done.returncode == 0, done.stderr
        return "1 results computed" in done.stderr

    assert computed()
    (desk / "notes.txt").write_text("unrelated")
    assert not computed()
    for name, text in TEXTS.items():
        (desk / name).write_text(text + ".5")
        assert computed(), name
    np.save(desk / "weights/first.npy", 9.0)
    assert computed()
    assert not computed()


def test_batch_does_too(command, clip_set, desk):
    (desk / "all.csv").write_text(f"source,x,y,w,h\n{clip_set}/clip0/video.mp4,20,20,30,30\n")
    line = "batch", "all.csv", "--tracker", "mine:Mine", "-o", "out"
    assert ["1 tracked" in command(*line).stderr for _ in range(2)] == [True, False]
    (desk / "helper.py").write_text("SHIFT = 25")
    assert "1 tracked" in command(*line).stderr


def test_results_from_before_and_after_a_change_are_not_scored_together(command, clip_set, desk):
    command("bench", clip_set, "--tracker", "mine:Mine", "-o", "run", "--jobs", 1)
    (desk / "helper.py").write_text("SHIFT = 25")
    command("bench", clip_set, "--sequences", "clip0", "--tracker", "mine:Mine", "-o", "run")
    assert "Run bench again" in command("score", clip_set, "run").stderr


def test_an_imported_checkpoint_is_part_of_the_configuration(monkeypatch, tmp_path):
    from safetensors.torch import save_file
    from stand_ins import narrow_mdnet

    import aerotrack
    from aerotrack.pipeline.provenance import configuration_digest

    monkeypatch.setenv("AEROTRACK_MODELS", str(tmp_path))
    (tmp_path / "rt-mdnet").mkdir()
    digests = set()
    for gain in (1, 2):
        save_file(
            {name: gain * each for name, each in narrow_mdnet().items()}, tmp_path / "rt-mdnet/weights.safetensors"
        )
        digests.add(configuration_digest("rt-mdnet", aerotrack.create("rt-mdnet")))
    assert len(digests) == 2
