"""Sends a looping generated scene in real time through FFmpeg: python publisher.py ADDRESS FORMAT"""

import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count

import av

from aerotrack.io.sources.scene import Scene

SCENE = Scene(length=4, size=(320, 180), car_length=36)


@contextmanager
def running(*line, **options):
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def publishing(address, kind):
    with running(sys.executable, __file__, address, kind) as process:
        assert process.stdout.readline() == "sending\n"
        yield process


if __name__ == "__main__":
    address, kind = sys.argv[1:]
    images = [frame.image for frame in SCENE]
    images += images[::-1]
    options = {"rtsp_transport": "tcp"} if kind == "rtsp" else {}
    with av.open(address, "w", kind, container_options=options) as container:
        stream = container.add_stream("libx264", 30, {"tune": "zerolatency", "g": "24"}, width=320, height=180)
        started = time.monotonic()
        for number in count():
            frame = av.VideoFrame.from_ndarray(images[number % len(images)], format="bgr24")
            frame.pts = number
            time.sleep(max(started + number / 30 - time.monotonic(), 0))
            container.mux(stream.encode(frame))
            if number == 5:
                print("sending", flush=True)
