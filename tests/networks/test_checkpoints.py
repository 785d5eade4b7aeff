import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
from stand_ins import narrow_mdnet, narrow_siamfc

import aerotrack
from aerotrack.core.errors import InputError, ModelError
from aerotrack.networks.weights.catalogue import CHECKPOINTS, RT_MDNET, SIAMFC
from aerotrack.networks.weights.checkpoints import read_checkpoint
from aerotrack.networks.weights.converting import import_checkpoint
from aerotrack.networks.weights.store import find


def test_udts_python_2_pickle_is_read(shared):
    found, expected = (
        read_checkpoint(shared / "models/udt/checkpoint.pth.tar"),
        np.load(shared / "models/udt/tensors.npz"),
    )
    assert {f"module.{name}": value.tolist() for name, value in found.items()} == {
        k: v.tolist() for k, v in expected.items()
    }


@pytest.mark.parametrize("form", ["zip", "old", "bare"])
def test_code_in_a_checkpoint_is_not_run(tmp_path, form):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    content, path = {"weight": torch.ones(1), "more": Trap()}, tmp_path / "trap.pth"
    torch.save(content, path, _use_new_zipfile_serialization=form == "zip")
    if form == "bare":
        path.write_bytes(pickle.dumps(Trap(), 2))
    with pytest.raises(ModelError, match="Nothing in it was run"):
        read_checkpoint(path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("zipped", [True, False])
def test_numpy_numbers_beside_the_weights_do_no_harm(tmp_path, zipped):
    content = {"state_dict": {"weight": torch.ones(1)}, "loss": np.float64(0.5)}
    torch.save(content, tmp_path / "a.pth", _use_new_zipfile_serialization=zipped)
    assert read_checkpoint(tmp_path / "a.pth") == {"weight": torch.ones(1)}


@pytest.mark.parametrize("checkpoint", CHECKPOINTS, ids=lambda each: each.name)
def test_without_weights_the_link_and_the_command_are_given(own_models, checkpoint):
    with pytest.raises(ModelError) as caught:
        aerotrack.create(checkpoint.used_by[0])
    assert f"{checkpoint.link} and run: aerotrack models add {checkpoint.name} FILE" in str(caught.value)


@pytest.mark.parametrize(
    ("change", "cause"),
    [(lambda x: narrow_mdnet(), "lacks the tensor"), (lambda x: x | {"backbone.conv2.1.bias": torch.ones(5)}, "shapes"),
     (lambda x: {name: value * np.nan for name, value in x.items()}, "outputs"), (lambda x: [1], "Cannot read")],
)  # fmt: skip
def test_a_wrong_checkpoint_adds_nothing(own_models, tmp_path, change, cause):
    torch.save(change(narrow_siamfc()), tmp_path / "a.pth")
    with pytest.raises(ModelError, match=cause):
        import_checkpoint(SIAMFC, tmp_path / "a.pth")
    assert find(SIAMFC) is None


def test_an_export_tracks_without_pytorch_until_new_weights_come(own_models, command, tmp_path):
    torch.save(narrow_siamfc(), tmp_path / "a.pth")
    assert (
        command("models", "add", "siamfc", "a.pth").returncode == command("models", "export", "siamfc").returncode == 0
    )
    code = """import sys; sys.modules["torch"] = None
import aerotrack, numpy as np
frames, tracker = np.random.randint(0, 255, (2, 99, 99), np.uint8), aerotrack.create("siamfc")
print(tracker.init(frames[0], (9, 9, 30, 30)), tracker.update(frames[1]))"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
    import_checkpoint(SIAMFC, tmp_path / "a.pth")
    assert (
        'pip install ".[deep]"' in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_a_missing_device_is_named(own_models, tmp_path):
    torch.save(narrow_mdnet(), tmp_path / "a.pth")
    import_checkpoint(RT_MDNET, tmp_path / "a.pth")
    with pytest.raises(InputError, match="no cuda device"):
        aerotrack.create("rt-mdnet", device="cuda")
