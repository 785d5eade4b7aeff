"""Sends a looping generated scene in real time through FFmpeg: python publisher.py ADDRESS FORMAT"""

import sys
import time
from itertools import count

import av

from aerotrack.media.scene import Scene

SCENE = Scene(length=4, size=(320, 180), car_length=36)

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
