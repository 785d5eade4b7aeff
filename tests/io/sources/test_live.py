"""Real streams on loopback. Each loops a few frames of a scene, so one box fits any first frame."""

import json
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from itertools import chain, islice, repeat

import av
import cv2
import numpy as np
import publisher
import pytest
from av.bitstream import BitStreamFilterContext
from conftest import lacking
from footage import counting, film, grainy, number_of
from publisher import publishing, running

import aerotrack
from aerotrack.core.boxes import overlap
from aerotrack.core.errors import InputError
from aerotrack.io.sources.feeds import public_name, stream_feed
from aerotrack.io.sources.opening import open_source
from aerotrack.pipeline.plans import plan
from aerotrack.pipeline.tracking import carry_out

BOX = publisher.SCENE.box(0)
PATH = [publisher.SCENE.box(number) for number in range(publisher.SCENE.length)]


@pytest.fixture
def rtsp(tmp_path, free_port):
    """The address, and a function that starts its server with a stream, and returns both processes."""
    if not shutil.which("mediamtx"):
        lacking("mediamtx is not on the PATH")
    port, switches = free_port(), dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False)
    user = {"user": "pilot", "pass": "hunter2", "permissions": [{"action": "publish"}, {"action": "read"}]}
    options = {"rtspAddress": f"127.0.0.1:{port}", "rtspTransports": ["tcp"], "authInternalUsers": [user]}
    (tmp_path / "server.yml").write_text(json.dumps(switches | options | {"paths": {"all_others": {}}}))
    address = f"rtsp://pilot:hunter2@127.0.0.1:{port}/drone"

    def start():
        server = stack.enter_context(running("mediamtx", "server.yml", cwd=tmp_path))
        assert any("[RTSP]" in line for line in server.stdout)
        return server, stack.enter_context(publishing(address, "rtsp"))

    with ExitStack() as stack:
        yield address, start


def test_the_track_outlives_a_stalled_and_a_restarted_server(rtsp, tmp_path):
    address, start = rtsp
    server, feeder = start()
    arguments = ["track", address, "--box", str(BOX), "--timeout", "1", "--fov", "90", "-o", "t.csv"]
    with running(sys.executable, "-m", "aerotrack", *arguments, cwd=tmp_path, stderr=subprocess.PIPE) as tracker:
        records = map(json.loads, tracker.stdout)

        def after_a_gap(last):
            next(record for record in records if record["time"] > last["time"] + 2.5)
            return list(islice(records, 30))[-1]

        before = list(islice(records, 10))[-1]
        server.send_signal(signal.SIGSTOP)
        time.sleep(3)
        server.send_signal(signal.SIGCONT)
        stalled = after_a_gap(before)
        server.kill(), feeder.kill()
        time.sleep(2)
        start()
        restarted = after_a_gap(stalled)
        tracker.send_signal(signal.SIGINT)
        printed, said = tracker.communicate(timeout=30)
    for record in (before, stalled, restarted):
        [target] = record["targets"]
        assert target["state"] == "tracking"
        assert overlap(target["box"], PATH).max() > 0.5
        assert record["age"] >= 0
    assert (said.count("Reconnecting"), said.count("is back"), tracker.returncode) == (2, 2, 130)
    assert "hunter2" not in said + printed + (tmp_path / "t.csv").read_text()


def test_a_slow_tracker_gets_the_newest_frame_and_is_told_of_the_drops(rtsp):
    address, start = rtsp
    start()
    source, tracker, behind, gaps = open_source(address), aerotrack.create("dartcf"), [], []
    update = tracker.update

    def slow_update(picture):
        behind.append(source.received - 1)
        gaps.append(picture.elapsed)
        time.sleep(0.2)
        return update(picture)

    tracker.update = slow_update
    steps = list(islice(carry_out(plan(source, BOX), lambda: tracker), 12))
    assert max(newest - step.frame for newest, step in zip(behind, steps[1:], strict=True)) <= 2
    assert sum(step.dropped for step in steps) == steps[-1].frame - steps[0].frame - 11 > 30
    assert gaps[2:] == pytest.approx([(step.dropped + 1) / 30 for step in steps[3:]], abs=0.01)


def test_a_refusal_is_named_without_the_password(rtsp, command):
    address, start = rtsp
    start()
    done = command("track", address.replace("hunter2", "wrong-secret"), "--box", BOX, "--tracker", "dartcf")
    assert done.returncode == 1
    assert "Unauthorized" in done.stderr
    assert "secret" not in done.stderr


@pytest.mark.parametrize("kind", ["udp", "rtp", "sdp"])
def test_a_stream_joined_between_key_frames_starts_with_a_whole_picture(kind, free_port, tmp_path):
    port = free_port(socket.SOCK_DGRAM)
    address = f"{'udp' if kind == 'udp' else 'rtp'}://127.0.0.1:{port}"
    lines = "v=0", "c=IN IP4 127.0.0.1", f"m=video {port} RTP/AVP 96", "a=rtpmap:96 H264/90000", ""
    (tmp_path / "drone.sdp").write_text("\n".join(lines))
    with publishing(f"{address}?pkt_size=1316", {"udp": "mpegts", "rtp": "rtp_mpegts", "sdp": "rtp"}[kind]):
        frame = next(iter(open_source(tmp_path / "drone.sdp" if kind == "sdp" else address, give_up=30)))
    assert min(np.abs(frame.image - own.image.astype(int)).mean() for own in publisher.SCENE) < 6


def test_a_source_that_stays_quiet_is_given_up(free_port):
    with pytest.raises(InputError, match="no frame for 1 s"):
        next(iter(open_source(f"udp://127.0.0.1:{free_port(socket.SOCK_DGRAM)}", timeout=0.3, give_up=1)))


def test_a_camera_is_read_and_reopened(monkeypatch, images):
    class Capture:
        def __init__(self, device):
            self.left, self.isOpened, self.release = list(images[:3]), lambda: device == 0, lambda: None

        def read(self):
            time.sleep(0.02)
            return (True, self.left.pop()) if self.left else (False, None)

    monkeypatch.setattr("cv2.VideoCapture", Capture)
    assert list(aerotrack.track(0, (9, 9, 30, 30), "dartcf", end=7))[-1].frame > 3
    with pytest.raises(InputError, match="camera 3"):
        list(aerotrack.track("3", (9, 9, 30, 30), "dartcf"))


@pytest.mark.parametrize(
    "address",
    ["rtsp://me:secret@cam:554/a", "rtsp://me:se/cr@et?secret@cam/a", "rtsp://cam/user=me&password=secret",
     "srt://cam:9?passphrase=a@secret", "rtsp://me:secret", "rtsp://me:secret?x=1@cam/"],
)  # fmt: skip
def test_the_public_name_holds_no_secret(address):
    assert "secret" not in public_name(address)


@contextmanager
def serving(*payloads):
    """A TCP address that sends each of these to one caller, and hangs up."""

    def serve():
        for payload in payloads:
            with server.accept()[0] as connection:
                connection.sendall(payload)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        yield f"tcp://127.0.0.1:{server.getsockname()[1]}"


def test_a_stream_is_shown_with_square_pixels_and_mirrored(tmp_path):
    image = np.zeros((48, 96, 3), np.uint8)
    image[8:20, 12:36] = 255
    path = film(tmp_path / "a.ts", [image] * 9, **{"x264-params": "sar=4/3:bframes=0"})
    with av.open(path) as plain, av.open(tmp_path / "b.ts", "w") as mirrored:
        stream = mirrored.add_stream_from_template(plain.streams.video[0])
        marker = BitStreamFilterContext("h264_metadata=display_orientation=insert:flip=horizontal", plain.streams[0])
        for packet in (marked for each in plain.demux() if each.size for marked in marker.filter(each)):
            packet.stream = stream
            mirrored.mux(packet)
    with serving((tmp_path / "b.ts").read_bytes()) as address:
        frames = [next(iter(open_source(address))), *open_source(tmp_path / "b.ts")]
    assert {cv2.boundingRect(np.uint8(frame.image[..., 1] > 128)) for frame in frames} == {(80, 8, 32, 12)}


@pytest.mark.parametrize("reconnects", [False, True])
def test_a_stream_whose_size_changes_keeps_its_first(tmp_path, caplog, reconnects):
    small = counting(tmp_path / "a.ts", range(30), bf="0").read_bytes()
    large = film(tmp_path / "b.ts", [grainy(99, 320, 240)] * 30, bf="0").read_bytes()
    seen = threading.Event()

    def serve():
        connection = server.accept()[0]
        connection.sendall(small)
        seen.wait(60)
        if reconnects:
            connection.close()
            connection = server.accept()[0]
        connection.sendall(large)
        connection.close()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        for step in aerotrack.track(f"tcp://127.0.0.1:{server.getsockname()[1]}", (9, 9, 30, 30), "kcf", timeout=60):
            seen.set()
            assert step.size == (128, 48)
            if number_of(step.image) == 99:
                break
    assert "now sends 320x240" in caplog.text


def test_a_camera_that_returns_at_another_size_keeps_its_first(monkeypatch):
    sizes = chain([(128, 48)], repeat((64, 24)))
    seen = threading.Event()

    class Capture:
        def __init__(self, device):
            self.left, self.isOpened, self.release = [grainy(7, *next(sizes))], lambda: True, lambda: None

        def read(self):
            return (True, self.left.pop()) if self.left else (not seen.wait(60), None)

    monkeypatch.setattr("cv2.VideoCapture", Capture)
    for frame in islice(open_source(0), 2):
        seen.set()
        assert (frame.size, number_of(frame.image)) == ((128, 48), 7)


def test_a_raw_stream_is_timed_by_its_arrival_and_not_at_25_a_second(tmp_path):
    with serving(counting(tmp_path / "a.mjpeg", codec="mjpeg", pixels="yuvj420p").read_bytes()) as address:
        assert [arrival.stamp for arrival in islice(stream_feed(address, "it", 60), 3)] == [None] * 3


def test_a_protocol_that_ffmpeg_lacks_is_named_with_a_remedy(monkeypatch, free_port):
    def lacking_srt(*_, **__):
        raise av.ProtocolNotFoundError(0, "Protocol not found")

    monkeypatch.setattr("av.open", lacking_srt)
    with pytest.raises(InputError, match=r"without srt://\. Relay") as raised:
        next(iter(open_source(f"srt://127.0.0.1:{free_port(socket.SOCK_DGRAM)}?passphrase=secret")))
    assert "secret" not in str(raised.value)
