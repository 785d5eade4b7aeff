import shutil
import subprocess
import sys
import time

import psutil
import pytest

import aerotrack


@pytest.fixture
def manifest(clip_set, tmp_path):
    shutil.copytree(clip_set, tmp_path / "clips")
    rows = [
        f"clips/clip{n}/video.mp4,{(clip_set / f'clip{n}/groundtruth.txt').read_text().split()[0]}" for n in range(3)
    ]
    (tmp_path / "all.csv").write_text("\n".join(["source,x,y,w,h", *rows, "clips/clip0/video.mp4,20,20,30,30"]))
    return tmp_path / "all.csv"


def tracks(folder):
    return {path.name: path.read_text() for path in folder.glob("*.csv")}


def test_a_batch_equals_track_and_redoes_only_what_changed(command, manifest, tmp_path):
    def run(*more):
        return command("batch", manifest, "-o", "out", "--tracker", "dartcf", "--jobs", 1, *more)

    assert "3 tracked" in run().stderr
    made, box = tracks(tmp_path / "out"), manifest.read_text().splitlines()[2].partition(",")[2]
    assert (
        made["clip1-video.csv"] == command("track", "clips/clip1/video.mp4", "--box", box, "--tracker", "dartcf").stdout
    )
    assert made["clip0-video.csv"].count("\n") == 1 + 2 * 15
    manifest.write_text(manifest.read_text().replace("20,20,30,30", "25,20,30,30") + "\ngone.mp4,1,1,5,5")
    (tmp_path / "out/clip2-video.csv").write_text("corrected by hand")
    done = run()
    assert (done.returncode, done.stderr.count("Failed")) == (1, 2)
    assert "1 tracked, 1 reused" in done.stderr
    assert tracks(tmp_path / "out")["clip2-video.csv"] == "corrected by hand"
    assert "1 tracked, 2 reused" in run("--overwrite").stderr
    assert tracks(tmp_path / "out")["clip2-video.csv"] == made["clip2-video.csv"]


def test_a_cluster_gives_the_same_tracks(manifest, cluster, tmp_path):
    aerotrack.batch(manifest, tmp_path / "here", "dartcf")
    assert len(aerotrack.batch(manifest, tmp_path / "there", "dartcf", scheduler=cluster[0]).computed) == 3
    assert tracks(tmp_path / "there") == tracks(tmp_path / "here")


def test_a_damaged_video_keeps_its_rows_and_is_tried_again(manifest, tmp_path):
    video = tmp_path / "clips/clip1/video.mp4"
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 9 // 10])
    outcomes = [aerotrack.batch(manifest, tmp_path / "out", "dartcf", jobs=1) for _ in range(2)]
    assert [list(outcome.failures) for outcome in outcomes] == [[video]] * 2
    assert tracks(tmp_path / "out")["clip1-video.csv"].count("\n") > 3


def flight(folder, clip, name="DJI_0001.MP4"):
    """A folder with one video and its manifest."""
    folder.mkdir(parents=True)
    shutil.copy(clip / "video.mp4", folder / name)
    (folder / "all.csv").write_text(f"source,x,y,w,h\n{name},{(clip / 'groundtruth.txt').read_text().split()[0]}\n")
    return folder / "all.csv"


def test_videos_of_one_name_in_other_manifests_keep_a_track_each(clip_set, tmp_path):
    places = [("monday/100MEDIA", "DJI_0001.MP4"), ("tuesday/100MEDIA", "DJI_0001.MP4"), ("x/100MEDIA", "dji_0001.mov")]
    manifests = [flight(tmp_path / folder, clip_set / f"clip{n}", name) for n, (folder, name) in enumerate(places)]
    made = [aerotrack.batch(each, tmp_path / "out", "kcf", jobs=1).computed[0] for each in manifests]
    assert [path.read_text().count("\n") for path in made] == [16, 17, 18]
    assert len({path.name.casefold() for path in made}) == 3
    assert [aerotrack.batch(each, tmp_path / "out", "kcf").reused for each in manifests] == [[path] for path in made]


def test_a_track_keeps_its_name_when_the_project_is_moved_and_a_box_corrected(clip_set, tmp_path):
    manifest = flight(tmp_path / "here/flight", clip_set / "clip0")
    aerotrack.batch(manifest, tmp_path / "here/out", "kcf", jobs=1)
    moved = (tmp_path / "here").rename(tmp_path / "there")
    (moved / "flight/all.csv").write_text("source,x,y,w,h\nDJI_0001.MP4,20,20,30,30\n")
    aerotrack.batch(moved / "flight/all.csv", moved / "out", "kcf", jobs=1)
    assert list(tracks(moved / "out")) == ["DJI_0001.csv"]
    assert ",20.00,20.00,30.00,30.00," in tracks(moved / "out")["DJI_0001.csv"]


def test_a_track_that_gives_way_to_an_earlier_one_is_named(clip_set, tmp_path, caplog):
    for number, day in enumerate(["monday", "tuesday"]):
        aerotrack.batch(flight(tmp_path / day, clip_set / f"clip{number}"), tmp_path / "out", "kcf", jobs=1)
    assert caplog.text.count("DJI_0001.csv is the track of another source") == 1
    assert "goes in tuesday-DJI_0001.csv" in caplog.text


def test_a_failed_rerun_keeps_the_finished_track(clip_set, tmp_path):
    manifest = flight(tmp_path / "flight", clip_set / "clip5")
    (track,) = aerotrack.batch(manifest, tmp_path / "out", "kcf").computed
    finished = track.read_text()
    assert aerotrack.batch(manifest, tmp_path / "out", "toy_trackers:Raises").failures
    assert track.read_text() == finished
    assert aerotrack.batch(manifest, tmp_path / "out", "kcf").reused == [track]


def test_the_workers_end_with_a_killed_batch(manifest, tmp_path):
    slow = "--tracker", "toy_trackers:Still", "--set", "pause=600"
    line = [sys.executable, "-m", "aerotrack", "batch", manifest, "-o", "out", "--jobs", "2", *slow]
    with subprocess.Popen(line, cwd=tmp_path) as process:
        parent = psutil.Process(process.pid)
        while len(workers := [each for each in parent.children() if "popen_loky" in str(each.cmdline())]) < 2:
            assert process.poll() is None
            time.sleep(0.1)
        while not all(each.num_threads() > 1 and each.cpu_percent(0.3) == 0 for each in workers):  # In their jobs.
            pass
        children = parent.children()
        process.kill()
    _, left = psutil.wait_procs(children, timeout=60)
    assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []
