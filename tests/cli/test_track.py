import csv
import io
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import aerotrack
from aerotrack.core.boxes import overlap
from aerotrack.io.sources.opening import open_source

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def read_rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8"))))


def boxes(rows):
    return np.array([[float(row[key]) for key in "xywh"] for row in rows])


def test_track_writes_every_output(command, video, scene, tmp_path):
    outputs = ["-o", "t.csv", "--render", "t.mp4", "--diagnostics", "t.png"]
    done = command("track", video, "--box", scene.box(0), "--label", "car", *outputs)
    assert (done.returncode, done.stdout) == (0, "")
    assert "30 frames" in done.stderr
    rows = read_rows(tmp_path / "t.csv")
    assert ",".join(rows[0]) == "frame,time,id,label,x,y,w,h,confidence,state"
    assert [(row["frame"], row["label"]) for row in rows] == [(str(n), "car") for n in range(30)]
    assert float(rows[15]["time"]) == 0.5
    assert overlap(boxes(rows), [scene.box(n) for n in range(30)]).min() > 0.7
    rendered = list(open_source(tmp_path / "t.mp4"))
    x, y, w, h = np.round(boxes(rows)[-1]).astype(int)
    blue, green, red = rendered[-1].image[y + h, x : x + w].mean(axis=0)
    assert len(rendered) == 30
    assert green > max(blue, red) + 30
    assert cv2.imread(str(tmp_path / "t.png")).std() > 5


def test_the_command_and_python_agree(command, video):
    done = command("track", video, "--box", "(350, 190; 42 22)", "--tracker", "dartcf", "--set", "temporal=off")
    steps = aerotrack.track(video, (350, 190, 42, 22), "dartcf", temporal="off")
    printed = boxes(csv.DictReader(io.StringIO(done.stdout)))
    np.testing.assert_allclose(printed, [step.result.box for step in steps], atol=0.006)


def test_a_label_stays_text(command, video, tmp_path):
    command("track", video, "--box", "9,9,30,30", "--label", '=HYPERLINK("a",1) é', "-o", "t.csv")
    assert read_rows(tmp_path / "t.csv")[0]["label"] == '\'=HYPERLINK("a",1) é'


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--box", "1,2,3"], "four numbers"), (["--box", "900,0,5,5"], "640x360"), (["--tracker", "x"], "no tracker"),
     (["--set", "padding"], "KEY=VALUE"), (["--set", "padding=0"], "padding"), (["--render", "a.gif"], ".mp4"),
     (["-o", "a.MP4"], "--render"), (["--tracker", "csrt"], "opencv-csrt?"), (["--box", ".4,.4,.1,.1"], "shares"),
     (["--render", "no/a.mp4"], "does not exist"), (["--diagnostics", "kept.csv"], "same name")],
)  # fmt: skip
def test_bad_arguments_are_named_and_cost_no_file(command, video, tmp_path, arguments, message):
    (tmp_path / "kept.csv").write_text("precious")
    done = command("track", video, "--box", "9,9,30,30", "-o", "kept.csv", "--overwrite", *arguments)
    assert done.returncode == 1
    assert message in done.stderr
    assert (tmp_path / "kept.csv").read_text() == "precious"


@pytest.mark.parametrize(("option", "name"), [("-o", "a.csv"), ("--render", "a.mp4"), ("--diagnostics", "a.png")])
def test_outputs_are_replaced_only_when_asked(command, video, tmp_path, option, name):
    (tmp_path / name).write_bytes(b"precious")
    arguments = ["track", video, "--box", "9,9,30,30", option, name]
    assert "--overwrite" in command(*arguments).stderr
    assert (tmp_path / name).read_bytes() == b"precious"
    assert command(*arguments, "--overwrite").returncode == 0
    assert (tmp_path / name).read_bytes() != b"precious"


def test_the_input_is_never_replaced(command, video, tmp_path):
    shutil.copy(video, tmp_path / "in.mp4")
    os.link(tmp_path / "in.mp4", tmp_path / "alias.mp4")
    done = command("track", "in.mp4", "--box", "9,9,30,30", "--render", "alias.mp4", "--overwrite")
    assert "is an input" in done.stderr
    assert (tmp_path / "in.mp4").read_bytes() == video.read_bytes()


def test_a_video_cut_short_keeps_its_rows(command, video, tmp_path):
    (tmp_path / "cut.mp4").write_bytes(video.read_bytes()[: video.stat().st_size * 3 // 4])
    done = command("track", "cut.mp4", "--box", "9,9,30,30", "-o", "t.csv", "--render", "t.mp4")
    assert done.returncode == 1
    assert "cut.mp4" in done.stderr
    assert 5 < len(read_rows(tmp_path / "t.csv")) == len(list(open_source(tmp_path / "t.mp4"))) < 30


@posix
def test_a_full_disk_leaves_whole_rows(command, video, tmp_path):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (700, 700))

    done = command("track", video, "--box", "9,9,30,30", "-o", "t.csv", preexec_fn=limit)
    assert done.returncode == 1
    assert "Cannot write t.csv" in done.stderr
    assert read_rows(tmp_path / "t.csv")[-1]["state"] in ("tracking", "uncertain", "lost")


@posix
def test_ctrl_c_leaves_valid_files(images, tmp_path):
    cv2.imwrite(str(tmp_path / "0.jpg"), images[0])
    for number in range(1, 3000):
        (tmp_path / f"{number}.jpg").symlink_to("0.jpg")
    line = [sys.executable, "-m", "aerotrack", "track", ".", "--box", "9,9,30,30", "--render", "t.mp4"]
    with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        for _ in range(10):
            process.stdout.readline()
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "Interrupted" in errors
    assert 8 <= len(list(open_source(tmp_path / "t.mp4"))) < 3000


def test_demo_scores_well_and_keeps_an_earlier_video(command, tmp_path):
    (tmp_path / "aerotrack-demo.mp4").write_text("precious")
    assert float(command("demo").stdout.split()[2].rstrip(",")) > 0.7
    assert open_source(tmp_path / "aerotrack-demo-2.mp4").length == 240
    assert (tmp_path / "aerotrack-demo.mp4").read_text() == "precious"


def test_list_shows_trackers_and_settings(command):
    assert "dartcf" in command("list").stdout
    assert "0.0229" in command("list", "dartcf").stdout


def test_a_mistake_in_the_arguments_needs_no_kernels(command, video):
    done = command("track", video, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Say what to track" in done.stderr
    assert "numba" not in done.stderr


def test_importing_and_help_load_nothing_heavy():
    code = "import aerotrack.cli.app, sys; print({'numba', 'cv2', 'av', 'matplotlib', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("writable_home", [True, False])
def test_a_read_only_install_compiles_once_where_it_can_and_says_so(command, video, tmp_path, writable_home):
    package = tmp_path / "site/aerotrack"
    shutil.copytree(Path(aerotrack.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()  # A file in the folder's place stops even root.
    home = tmp_path / "home"
    home.mkdir() if writable_home else home.touch()
    places = {
        "PYTHONPATH": package.parent,
        "HOME": home,
        "XDG_CACHE_HOME": home / "cache",
        "NUMBA_CACHE_DIR": "",
    }
    environment = os.environ | {name: str(value) for name, value in places.items()}
    arguments = ["track", video, "--box", "9,9,30,30", "--tracker", "dartcf"]
    first = command(*arguments, env=environment)
    assert first.returncode == 0
    assert first.stderr.count("Compiling") == 1
    if writable_home:
        assert "Compiling" not in command(*arguments, env=environment).stderr
