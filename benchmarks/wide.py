"""Time every command and public call, on generated inputs from small to large.

python -m benchmarks.wide [calls] [commands]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

import aerotrack
from aerotrack.core.boxes import Box
from aerotrack.io.sources.scene import Scene
from benchmarks.footprint import write_video
from benchmarks.timing import print_row, time_updates, use_one_core

CASES = [((640, 360), 4, "BGR"), ((1280, 720), 40, "BGR"), ((1280, 720), 40, "grey"), ((1280, 720), 40, "16 bit"),
         ((3840, 2160), 40, "BGR"), ((3840, 2160), 800, "BGR"), ((3840, 2160), 800, "16 bit")]  # fmt: skip
TRACKERS = "dartcf", "dartcf-lt", "nanotrack-lt"


def stored(image, kind):
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    return {"BGR": image, "grey": grey, "16 bit": grey.astype(np.uint16) * 9 + 7000}[kind]


def calls():
    use_one_core()
    print_row("Frame", "Target", *(f"`{name}` init, update" for name in TRACKERS), "`scan` rlcm, motion", header=True)
    for size, side, kind in CASES:
        scene, cells = Scene(length=20, size=size, car_length=max(side, 8)), []
        images, box = (
            [stored(frame.image, kind) for frame in scene],
            Box.around(scene.box(0).centre, (side, side * 0.6)),
        )
        for tracker in map(aerotrack.create, TRACKERS):
            update, started = np.median(time_updates(tracker, images, box)), time.perf_counter()
            tracker.init(images[0], box)
            cells.append(f"{(time.perf_counter() - started) * 1e3:.0f}, {update * 1e3:.1f}")
        scans = []
        for scanner in map(aerotrack.Scanner, ("rlcm", "motion")):
            scanner.update(images[0])
            started = time.perf_counter()
            for image in images[1:9]:
                scanner.update(image)
            scans.append(f"{(time.perf_counter() - started) / 8 * 1e3:.0f}")
        print_row(f"{size[1]}p {kind}", f"{side} px", *cells, ", ".join(scans))


def commands():
    print_row("Command", "Seconds", header=True)
    with tempfile.TemporaryDirectory() as folder:

        def timed(title, line, **environment):
            started = time.perf_counter()
            subprocess.run(
                [sys.executable, "-m", "aerotrack", *line.split()],
                cwd=folder,
                env=os.environ | environment,
                check=True,
                capture_output=True,
            )
            print_row(title, f"{time.perf_counter() - started:.1f}")

        scene = Scene(length=50, size=(1280, 720))
        Path(folder, "set/clip").mkdir(parents=True)
        for name, length in ("set/clip/video", 300), ("long", 3000):
            write_video(Path(folder, f"{name}.mp4"), scene, length)
        boxes = [scene.box(n) for n in range(50)]
        np.savetxt(Path(folder, "set/clip/groundtruth.txt"), (boxes + boxes[::-1]) * 3, "%.2f", ",")
        rows = (
            f"{n},{n / 30:.4f},{key},car,{n % 999}.25,{key * 9}.50,30.00,20.00,0.900,tracking\n"
            for n in range(3000)
            for key in range(50)
        )
        Path(folder, "many.csv").write_text("frame,time,id,label,x,y,w,h,confidence,state\n" + "".join(rows))
        np.savetxt(
            Path(folder, "found.txt"),
            [(n + 1, -1, 20 + 24 * key, 50 + n / 5, 12, 12, 0.9) for n in range(3000) for key in range(50)],
            "%g",
            " ",
        )
        short, box = "set/clip/video.mp4", f"--box {scene.box(0)} --tracker dartcf"
        fifty = " ".join(f"--box {100 + 110 * (n % 10)},{100 + 110 * (n // 10)},40,30" for n in range(50))
        timed("`--help`", "--help")
        timed("`list`", "list")
        timed("`models list`", "models list")
        timed(
            "`track`, one frame, the first time ever",
            f"track {short} {box}-lt --end 0",
            NUMBA_CACHE_DIR=f"{folder}/cache",
        )
        timed("`track`, one frame", f"track {short} {box}-lt --end 0")
        timed("`track`, 300 frames of 720p", f"track {short} {box} -o a.csv")
        timed("the same, 3,000 frames", f"track long.mp4 {box}")
        timed("the same, 300 frames, backwards", f"track {short} {box} --start 299 --both-ways")
        timed("the same, with `--deblur`", f"track {short} {box} --deblur")
        timed("the same, with `--render`", f"track {short} {box} --render a.mp4")
        timed("the same, 50 targets, 60 frames", f"track {short} {fifty} --tracker dartcf --end 59")
        timed("`scan`, 300 frames of 720p", f"scan {short}")
        timed("`scan --detections`, 50 targets, 3,000 frames", "scan long.mp4 --detections found.txt")
        for kind in ("mot", "jsonl", "cvat", "coco", "yolo"):
            timed(
                f"`export` of 150,000 boxes as {kind}", f"export many.csv --size 1280x720 --format {kind} -o out.{kind}"
            )
        timed(
            "`export` of 300 frames as yolo, with images",
            f"export a.csv --source {short} --format yolo --images -o images",
        )
        timed("`bench`, 300 frames", "bench set --tracker dartcf -o run")
        timed("`score`", "score set run/set/dartcf")
        timed("`report`", "report run")
        timed("`demo`", "demo --tracker dartcf-lt")


if __name__ == "__main__":
    for part in sys.argv[1:]:
        {"calls": calls, "commands": commands}[part]()
