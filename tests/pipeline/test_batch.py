import shutil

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
