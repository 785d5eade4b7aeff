import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import toy_trackers

import aerotrack
from aerotrack.core.errors import AerotrackError, InputError
from aerotrack.evaluation.experiments import Variant, read_experiment
from aerotrack.io.sources.video import VideoFile

STILL = "toy_trackers:Still"
SLOW_PAIR = ["dartcf", Variant("slow", STILL, {"pause": 0.03})]
EXAMPLES = Path(__file__).parents[2] / "examples"


def boxes_in(run, tracker="dartcf"):
    return {path.name: path.read_text() for path in run.glob(f"*/{tracker}/*.txt")}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def reference(clip_set, tmp_path_factory):
    run = tmp_path_factory.mktemp("reference")
    assert aerotrack.bench(clip_set, output=run, trackers=["dartcf"], jobs=2).computed == 6
    return run


def test_results_are_plain_text_equal_to_tracking_directly(reference, clip_set):
    truth = np.loadtxt(clip_set / "clip2/groundtruth.txt", delimiter=",")
    direct = [step.result.box for step in aerotrack.track(clip_set / "clip2/video.mp4", truth[0], "dartcf")]
    np.testing.assert_allclose(np.loadtxt(reference / "clips/dartcf/clip2.txt", delimiter=","), direct, atol=6e-4)
    assert len(np.loadtxt(reference / "clips/dartcf/times/clip2_time.txt")) == len(truth)
    [score] = aerotrack.score(clip_set, reference / "clips/dartcf")
    assert min(score.auc, score.long_term.f_score) > 0.75
    assert {each.tracker: each.auc for each in aerotrack.score(clip_set, reference)}["dartcf"] == score.auc


def test_real_images_are_tracked_from_zero_and_stored_from_one(shared, command, tmp_path):
    dataset = shared / "benchmarks/UAV123_10fps"
    done = command("bench", dataset, "--sequences", "wakeboard7", "--tracker", "dartcf", "-o", "run")
    assert (done.returncode, "official protocol" in done.stdout) == (0, True)
    stored = np.loadtxt(tmp_path / "run/UAV123_10fps/dartcf/wakeboard7.txt", delimiter=",")
    steps = aerotrack.track(dataset / "data_seq/UAV123_10fps/wakeboard7", stored[0] - [1, 1, 0, 0], "dartcf")
    np.testing.assert_allclose(stored - [1, 1, 0, 0], [step.result.box for step in steps], atol=6e-4)
    assert aerotrack.score(dataset, tmp_path / "run/UAV123_10fps/dartcf", sequences=["wakeboard7"])[0].auc > 0.5


def test_both_clip_sets_run_in_one_call(shared, tmp_path):
    sets = shared / "clips/aerial", shared / "clips/thermal"
    outcome = aerotrack.bench(*sets, output=tmp_path, trackers=["dartcf"], sequences=["S0601", "antiuav18"])
    assert (outcome.computed, outcome.failures) == (2, [])


def test_only_what_changed_is_redone(clip_set, tmp_path):
    clips, run = shutil.copytree(clip_set, tmp_path / "clips"), tmp_path / "run"

    def computed(shift=0, **options):
        return aerotrack.bench(clips, output=run, trackers=[Variant("a", STILL, {"shift": shift})], **options).computed

    assert [computed(), computed()] == [6, 0]
    shutil.copy(clips / "clip1/video.mp4", tmp_path / "copy.mp4")
    shutil.copy(tmp_path / "copy.mp4", clips / "clip1/video.mp4")
    truth = clips / "clip2/groundtruth.txt"
    truth.write_text("9,9,20,20\n" + truth.read_text().split("\n", 1)[1])
    (run / "clips/a/clip3.txt").write_text("1,2,3,4\n")
    assert computed() == 3
    assert computed(shift=1, sequences=["clip0"]) == 1
    with pytest.raises(InputError, match="other settings"):
        aerotrack.score(clips, run / "clips/a")
    assert computed(shift=1) == 5


def test_an_edited_tracker_is_run_again(clip_set, command, tmp_path):
    source = shutil.copy(Path(__file__).parents[1] / "toy_trackers.py", tmp_path / "mine.py")
    arguments = ["bench", clip_set, "--sequences", "clip0", "--tracker", "mine:Still", "-o", "run"]
    assert "1 results computed" in command(*arguments).stderr
    assert "1 reused" in command(*arguments).stderr
    assert command("track", clip_set / "clip0/video.mp4", "--box", "9,9,9,9", "--tracker", "mine.py:Still").stdout
    source.write_text(source.read_text() + "\n# Edited.\n")
    assert "1 results computed" in command(*arguments).stderr


def test_a_plugin_is_found_by_its_entry_point(clip_set, command, tmp_path):
    (tmp_path / "toy-1.dist-info").mkdir()
    (tmp_path / "toy-1.dist-info/METADATA").write_text("Name: toy\nVersion: 1\n")
    (tmp_path / "toy-1.dist-info/entry_points.txt").write_text(f"[aerotrack.trackers]\nstill = {STILL}\n")
    assert STILL in command("list").stdout
    assert command("bench", clip_set, "--tracker", "still", "-o", "run").returncode == 0


def test_bad_trackers_are_reported_and_harm_no_other(reference, clip_set, tmp_path):
    trackers = [f"toy_trackers:{name}" for name in ("Scribbles", "Raises", "Dies", "GivesUp")]
    outcome = aerotrack.bench(clip_set, output=tmp_path, trackers=[*trackers, "dartcf"], sequences=["clip0"])
    place = f"{toy_trackers.__file__}, line {toy_trackers.Raises.update.__code__.co_firstlineno + 1}"
    assert {failure.tracker: failure.cause for failure in outcome.failures} == {
        "toy_trackers:Raises": f"frame 1: toy_trackers:Raises failed in update at {place}: ZeroDivisionError: no luck",
        "toy_trackers:Dies": "its process crashed or was killed",
    }
    assert boxes_in(tmp_path)["clip0.txt"] == boxes_in(reference)["clip0.txt"]
    assert (tmp_path / "clips/toy_trackers_GivesUp/confidence/clip0.txt").read_text().split()[:2] == ["1,0", "0,1"]


def test_a_sequence_of_the_wrong_length_is_named_and_stops_no_other(clip_set, command, tmp_path):
    shutil.copytree(clip_set, tmp_path / "clips")
    shutil.copy(tmp_path / "clips/clip1/video.mp4", tmp_path / "clips/clip0")
    done = command("bench", "clips", "--tracker", STILL, "-o", "run")
    assert (done.returncode, done.stdout) == (1, "")
    assert "has 16 frames for 15 boxes" in done.stderr
    assert "5 results computed" in done.stderr


def test_a_job_decodes_its_sequence_once(clip_set, tmp_path, monkeypatch):
    passes, decode = [], VideoFile.__iter__
    monkeypatch.setattr(VideoFile, "__iter__", lambda self: passes.append(self) or decode(self))
    monkeypatch.setattr("aerotrack.evaluation.bench.executor_for", lambda *_: lambda f, jobs: ((j, f(j)) for j in jobs))
    assert aerotrack.bench(clip_set, output=tmp_path, trackers=["dartcf", STILL], starts=2).computed == 24
    assert len(passes) == 6


def test_jittered_starts_differ_a_little_and_are_averaged(clip_set, tmp_path):
    aerotrack.bench(clip_set, output=tmp_path, trackers=[Variant("a", STILL)], starts=3)
    [score] = aerotrack.score(clip_set, tmp_path / "clips/a-jittered")
    firsts = np.array([tracks[0].boxes[0] for tracks in score.starts])
    assert len(np.unique(firsts[:, 0])) == 3
    assert abs(firsts - score.dataset.sequences[0].truth[0]).max() < 1.5
    each = aerotrack.score(clip_set, *(tmp_path / "clips/a-jittered").iterdir())
    assert score.auc == pytest.approx(np.mean([start.auc for start in each]))


def test_a_strangers_folder_is_refused(clip_set, tmp_path):
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(AerotrackError, match="not a benchmark run"):
        aerotrack.bench(clip_set, output=tmp_path, trackers=["dartcf"])
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_run_of_a_newer_format_is_refused(clip_set, tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        aerotrack.bench(clip_set, output=tmp_path, trackers=["dartcf"])


def start_bench(clip_set, run, scheduler=None):
    call = f"aerotrack.bench({str(clip_set)!r}, output={str(run)!r}, trackers={SLOW_PAIR}, scheduler={scheduler!r})"
    code = f"import aerotrack; from aerotrack.evaluation.experiments import Variant; assert not {call}.failures"
    return subprocess.Popen([sys.executable, "-c", code], start_new_session=True)


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_a_killed_run_resumes_to_the_same_boxes(reference, clip_set, tmp_path):
    with start_bench(clip_set, tmp_path) as process:
        wait_until(lambda: list(tmp_path.glob("*/*/receipts/*.json")))
        os.killpg(process.pid, signal.SIGKILL)
    outcome = aerotrack.bench(clip_set, output=tmp_path, trackers=SLOW_PAIR)
    assert 0 < outcome.reused == 12 - outcome.computed
    assert boxes_in(tmp_path) == boxes_in(reference)


def test_a_dask_cluster_gives_the_same_boxes_though_a_worker_is_killed(reference, clip_set, cluster, tmp_path):
    from distributed import Client

    address, workers = cluster
    with Client(address, timeout=60) as client:
        client.wait_for_workers(2, timeout=60)
        with start_bench(clip_set, tmp_path / "run", address) as process:
            wait_until(lambda: boxes_in(tmp_path / "run") and all(client.processing().values()))
            workers[0].kill()
            assert process.wait(120) == 0
    assert boxes_in(tmp_path / "run") == boxes_in(reference)


def test_the_example_experiments_are_valid():
    ablation, sweeps = (read_experiment(EXAMPLES / f"dartcf-{name}.toml") for name in ("ablation", "sweeps"))
    assert len({aerotrack.create(each.tracker, **each.settings).settings for each in ablation}) == 7
    assert {each.sweep for each in sweeps} == {("gamma_ref", "aberrance_weight"), ("mu_ref", "temporal_weight")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[a", "not valid TOML"), ("", "no variants"), ("starts = 3", "must be a table"),
     ('[a]\ntracker = "dartcf"\npading = 3', "a: .*Did you mean padding"),
     ('[a]\ntracker = "dartcf"\n' + "".join(f"s{n} = [1, 2]\n" for n in range(40)), "limit")],
)  # fmt: skip
def test_a_bad_experiment_is_named_before_any_work(clip_set, tmp_path, text, cause):
    (tmp_path / "e.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        aerotrack.bench(clip_set, output=tmp_path / "run", experiment=tmp_path / "e.toml")
    assert not (tmp_path / "run").exists()
