"""The track command end to end, on two minutes of H.264 made by looping a video's first 90 frames. Linux only.

python -m benchmarks.pipeline VIDEO X,Y,W,H
"""

import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import av
import cv2

from aerotrack.core.boxes import Box
from aerotrack.io.sources.opening import open_source
from benchmarks.footprint import run_command
from benchmarks.timing import print_row

FRAMES, CSRT_FRAMES = 3600, 600


def write_loop(path, images, frames, key_interval=250):
    """Forwards and back, encoded once and repeated, with B-frames as drones and editors write."""
    images, (height, width) = images + images[::-1], images[0].shape[:2]
    with av.open(path.with_stem("once"), "w") as once:
        stream = once.add_stream(
            "libx264", 30, {"preset": "veryfast", "crf": "20", "g": str(key_interval)}, width=width, height=height
        )
        for image in [*images, None]:
            once.mux(stream.encode(None if image is None else av.VideoFrame.from_ndarray(image, format="bgr24")))
    with av.open(path, "w") as looped:
        for lap in range(-(-frames // len(images))):
            with av.open(path.with_stem("once")) as once:
                stream = looped.streams.video[0] if lap else looped.add_stream_from_template(once.streams.video[0])
                for packet in filter(lambda packet: packet.size, once.demux()):
                    shift = round(lap * len(images) / 30 / packet.time_base)
                    packet.stream, packet.pts, packet.dts = stream, packet.pts + shift, packet.dts + shift
                    looped.mux(packet)


def opencv_frames(path):
    capture = cv2.VideoCapture(str(path))
    while (image := capture.read()[1]) is not None:
        yield image


def csrt_loop(path, box):
    images, tracker = opencv_frames(path), cv2.TrackerCSRT.create()
    tracker.init(next(images), tuple(map(round, box)))
    return map(tracker.update, islice(images, CSRT_FRAMES))


def rate(items):
    started = time.perf_counter()
    return sum(1 for _ in items) / (time.perf_counter() - started)


def main(video, box):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "loop.mp4")
        write_loop(path, [frame.image for frame in islice(open_source(video), 90)], FRAMES)
        more = [word for n in range(1, 10) for word in ("--box", str(box._replace(x=170.0 * n, y=100.0 * n)))]
        print_row("Run", "fps", "Peak MB", header=True)
        print_row("Decoding alone, with aerotrack's reader", f"{rate(open_source(path)):.0f}", "")
        print_row("Decoding alone, with OpenCV's VideoCapture", f"{rate(opencv_frames(path)):.0f}", "")
        print_row("VideoCapture and CSRT", f"{rate(csrt_loop(path, box)):.0f}", "")
        for title, options in (
            ("`track --tracker dartcf`, from launch to exit", []),
            ("The same, with `--render`", ["--render", Path(folder, "out.mp4")]),
            ("The same, with ten targets", more),
        ):
            _, seconds, peak = run_command("dartcf", path, box, *options)
            print_row(title, f"{FRAMES / seconds:.0f}", f"{peak:.0f}")


if __name__ == "__main__":
    main(sys.argv[1], Box(*map(float, sys.argv[2].split(","))))
