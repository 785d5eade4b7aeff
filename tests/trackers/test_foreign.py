"""Users' own trackers: their settings, and their crashes."""

import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import aerotrack
from aerotrack.cli.options import parse_assignments

METHODS = """
    def init(self, frame, box):
        self.box = box

    def update(self, frame):
        return self.box
"""
FRAME = np.zeros((60, 80, 3), np.uint8)
BOX = 9, 9, 20, 20


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """Saves mine.py where both this process and the command find it."""
    monkeypatch.syspath_prepend(tmp_path)

    def save(code, folder=tmp_path):
        folder.mkdir(exist_ok=True)
        monkeypatch.syspath_prepend(folder)
        (folder / "mine.py").write_text(textwrap.dedent(code))
        return folder / "mine.py"

    yield save
    sys.modules.pop("mine", None)


def taking(parameters, head=""):
    imports = "import enum\nfrom typing import Annotated, Literal, Optional\n"
    mode = "Mode = enum.Enum('Mode', {'FAST': 'quick'}, type=str)\n"
    return f"{head}\n{imports}{mode}class T:\n    def __init__(self, {parameters}): pass\n{METHODS}"


def given(*assignments, name="mine:T"):
    return aerotrack.create(name, **parse_assignments(list(assignments))).settings


@pytest.mark.parametrize("head", ["", "from __future__ import annotations"])
@pytest.mark.parametrize(
    ("parameter", "text", "value"),
    [
        ("pad: int", "60", 60),
        ("pad: float = 1", "60", 60.0),
        ("pad: 'int' = 0.5", " -60", -60),
        ("pad: Optional[int] = None", "60", 60),
        ("pad: 'float | None' = 2", "none", None),
        ("pad: int = None", "None", None),
        ("pad: str | int = ''", "60", 60),
        ("pad: Annotated[int, 'pixels'] = None", "60", 60),
        ("pad: 'torch.Unknown' = 2, other: 'Missing' = 0", "60", 60),
        ("pad: 'Path | None' = None", "Runs/A.pt", Path("Runs/A.pt")),
        ("pad=10", "60", 60),
        ("pad=10", "0.5", 0.5),
        ("*, pad=1.0", "1e-3", 0.001),
        ("pad=True", "False", False),
        ("pad: bool = False", "yes", True),
        ("pad: bool | None = None", "0", False),
        ("pad='x'", " Weights/Best=1.PT", " Weights/Best=1.PT"),
        ("pad: str = 5", "007", "007"),
        ("pad: str | None = None", "none", "none"),
        ("pad: Literal['Fast', 'none'] | None = None", "fast", "Fast"),
        ("pad: tuple[int, float] = None", "(3, 4)", (3, 4.0)),
        ("pad: list[str] = None", "Car,Bus", ["Car", "Bus"]),
        ("pad=(1, 2)", "3,4.5", (3, 4.5)),
        ("pad=None", "Sixty", "Sixty"),
        ("**more", "60", "60"),
    ],
)
def test_text_is_typed_as_the_signature_says(mine, head, parameter, text, value):
    mine(taking(parameter, head))
    assert repr(given(f"pad={text}")) == repr({"pad": value})


def test_a_dataclass_an_heir_and_a_function_have_signatures_too(mine):
    mine(
        taking("mode: 'Mode' = None, pad: 'int' = None")
        + "class Heir(T):\n    def __init__(self, rate=0.5, **more): super().__init__(**more)\n"
        + "import dataclasses\n@dataclasses.dataclass\nclass Data(T):\n    pad: 'int' = None\n"
        + "def make(pad: 'int' = None): return T()\n"
    )
    for name in ("Heir", "Data", "make"):
        assert given("pad=60", name=f"mine:{name}") == {"pad": 60}
    assert given("mode=fast")["mode"] is given("mode=quick")["mode"] is sys.modules["mine"].Mode.FAST


def test_names_keep_their_capitals(mine):
    mine(taking("K=1, k=1, maxAge=1, top_n=1, **more"))
    wanted = {"K": 2, "k": 3, "maxAge": 4, "top_n": 5, "Other": "X"}
    assert given("K=2", "k=3", "maxage=4", "top-n=5", "Other=X") == wanted
    assert given("Learning-Rate=0.5", name="kcf").learning_rate == 0.5


def test_values_from_python_pass_unchanged(mine):
    mine(taking("pad: int = 1"))
    assert aerotrack.create("mine:T", pad=[0.5]).settings == {"pad": [0.5]}


@pytest.mark.parametrize(
    ("parameter", "assignment", "cause"),
    [
        ("pad: int = 1", "pad=1.5", "pad must be a whole number, not '1.5'"),
        ("pad=1", "pad=wide", "pad must be a number, not 'wide'"),
        ("pad=False", "pad=maybe", "pad must be true or false, not 'maybe'"),
        ("pad: int | None = None", "pad=", "a whole number or None, not ''"),
        ("pad: tuple[int, int] = ()", "pad=1,2,3", "pad must be a list"),
        ("pad: Mode = None", "pad=slow", "pad must be FAST"),
        ("pad=1", "padd=2", "no setting 'padd'. Did you mean pad?"),
        ("weights, pad=1", "pad=2", "weights"),
    ],
)
def test_a_bad_setting_is_named(mine, parameter, assignment, cause):
    mine(taking(parameter))
    with pytest.raises(aerotrack.AerotrackError, match=cause):
        given(assignment)


CRASHING = """\
import json, sys
import numpy as np
def crash(stage):
    if stage == {stage!r}:
        {statement}
crash("import")
class T:
    def __init__(self): crash("creation")
    def init(self, frame, box): crash("init")
    def update(self, frame): crash("update")
"""


def track_with(name):
    tracker = aerotrack.create(name)
    tracker.init(FRAME, BOX)
    tracker.update(FRAME)


@pytest.mark.parametrize("folder", ["work", "site-packages"])
@pytest.mark.parametrize("stage", ["import", "creation", "init", "update"])
@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        ("1 + ''", TypeError),
        ("json.loads('')", ValueError),
        ("np.stack([])", ValueError),
        ("import not_installed", ImportError),
        ("open('/no/such/weights')", OSError),
        ("sys.exit(0)", SystemExit),
    ],
)
def test_a_crash_has_the_users_own_line_and_its_cause(mine, tmp_path, folder, stage, statement, kind):
    path = mine(CRASHING.format(stage=stage, statement=statement), tmp_path / folder)
    with pytest.raises(aerotrack.AerotrackError) as caught:
        track_with("mine:T")
    assert f"{path}, line 5: " in str(caught.value)
    assert isinstance(caught.value.__cause__, kind)


def test_a_syntax_error_has_its_line(mine):
    path = mine("import os\nclass T(:\n")
    with pytest.raises(aerotrack.AerotrackError, match=f"{path}, line 2: SyntaxError"):
        aerotrack.create("mine:T")


def test_a_crash_in_an_heir_of_ours_has_its_line(mine):
    path = mine(
        """\
        from aerotrack.trackers.dcf.handcrafted.kcf import Kcf
        class T(Kcf):
            def _start(self, picture, box): return {}[1]
        """
    )
    with pytest.raises(aerotrack.AerotrackError, match=f"{path}, line 3: KeyError"):
        track_with("mine:T")
    with pytest.raises(aerotrack.AerotrackError, match=r"^Call init"):
        aerotrack.create("mine:T").update(FRAME)


def test_the_cause_outlasts_a_whole_run(video):
    with pytest.raises(aerotrack.AerotrackError) as caught:
        list(aerotrack.track(video, BOX, "toy_trackers:Raises"))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize("way", ["track", "batch", "bench"])
def test_each_command_types_the_settings_and_shows_the_line(mine, command, clip_set, tmp_path, way):
    code = taking("Pad: int = 0, Path=''").replace("pass", "self.given = Pad, Path")
    path = mine(code.replace("return self.box", "raise KeyError(self.given)"))
    video = clip_set / "clip0/video.mp4"
    (tmp_path / "list.csv").write_text(f"source,x,y,w,h\n{video},9,9,20,20\n")
    arguments = {
        "track": [video, "--box", "9,9,20,20"],
        "batch": ["list.csv", "-o", "out", "--jobs", 1],
        "bench": [clip_set, "--sequences", "clip0", "-o", "out", "--jobs", 1],
    }
    done = command(way, *arguments[way], "--tracker", "mine:T", "--set", "Pad=60", "--set", "Path=A.PT")
    assert done.returncode == 1
    assert f"{path}, line 12: KeyError: (60, 'A.PT')" in done.stderr


def test_list_shows_its_settings(command):
    assert command("list", "toy_trackers:Padded").stdout.split()[-5:] == ["padWidth", "0", "a", "whole", "number"]


def test_the_studio_types_the_settings_and_shows_the_line(mine, studio, video):
    code = taking("Pad: int = 0").replace("pass", "self.pad = Pad")
    path = mine(code.replace("return self.box", "raise KeyError(self.pad)"))
    server = studio(video, "--tracker", "mine:T", "--set", "Pad=60")
    server.send("mark", id=1, frame=0, box=BOX)
    server.send("track")
    assert f"{path}, line 12: KeyError: 60." in server.settled()["fault"]
    assert "raise KeyError(self.pad)" in server.kill()
