"""Store one of each kind of file with the installed aerotrack, for `test_stored_files.py` to open in later ones.

    python -m tests.stored.store EARLIER_FOLDER FOLDER

The generated footage, `clips` and `odd`, is taken from an earlier release's folder. Run it once for each release,
with a new FOLDER named after that release's commit, and never change what it wrote.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from subprocess import check_output

from testbed.studio_client import Studio

VIDEO = "clips/clip0/video.mp4"
MARKS = """frame,id,label,x,y,w,h
4,1,car,{first}
10,1,,,,,
14,1,,{second}
6,7,"=pré, ""field""\",40,20,30,24
"""


def aerotrack(line, folder):
    return check_output([sys.executable, "-m", "aerotrack", *line.split()], cwd=folder, text=True)


def store_a_track(folder, truth):
    (folder / "marks.csv").write_text(MARKS.format(first=truth[4], second=truth[14]), "utf-8")
    aerotrack(f"track {VIDEO} --targets marks.csv --both-ways --tracker dartcf-lt -o track.csv", folder)
    exports = "jsonl=track.jsonl", "mot=track.txt", "cvat=track.xml", "coco=track.json"
    aerotrack(f"export track.csv --source {VIDEO} --export " + " --export ".join(exports), folder)


def store_a_run(folder):
    aerotrack("bench clips --tracker dartcf-lt --tracker kcf -o run", folder)
    aerotrack("bench clips --tracker dartcf --starts 2 -o run", folder)
    (folder / "scores.json").write_text(aerotrack("score clips run --json", folder))
    manifest = folder / "run/run.json"
    manifest.write_text(manifest.read_text().replace(f"{folder}/", ""))  # So that it opens from any place.


def store_a_batch(folder, truth):
    (folder / "manifest.csv").write_text(f"source,x,y,w,h\n{VIDEO},{truth[0]}\n")
    aerotrack("batch manifest.csv --tracker dartcf -o batch", folder)


def store_studio_work(folder, truth):
    studio = Studio(folder, VIDEO, "--work", "work.aerotrack", "--tracker", "dartcf", "--set", "iterations=2")
    for target, frame, box in (1, 4, truth[4]), (1, 10, None), (1, 14, truth[14]), (2, 6, "40,20,30,24"):
        studio.send("mark", id=target, frame=frame, box=box and json.loads(f"[{box}]"))
    studio.send("label", id=2, text="pré")
    studio.send("back")
    studio.settled()
    studio.send("label", id=1, text="undone")
    state = studio.send("undo")
    shown = {name: state[name] for name in ("tracker", "targets", "pending", "undo", "redo")}
    (folder / "work.json").write_text(json.dumps({"state": shown, "frame 8": studio.picture(8)[0]}))
    (folder / "work-export.csv").write_bytes(studio.export("csv"))
    studio.process.terminate()
    studio.process.wait()


def store_work_on_odd_sources(folder):
    """Under the default names. Each source's frames show their own number."""
    for source in sorted((folder / "odd").iterdir()):
        studio = Studio(folder, f"odd/{source.name}", "--tracker", "kcf")
        studio.send("mark", id=1, frame=0, box=[8, 18, 16, 12])
        studio.send("mark", id=2, frame=13, box=[40, 10, 24, 20])
        studio.send("mark", id=2, frame=16, box=None)
        studio.send("track")
        studio.settled()
        studio.send("mark", id=3, frame=studio.state()["length"] - 8, box=[4, 4, 10, 10])
        studio.send("undo")
        (folder / f"{source.stem}-export.csv").write_bytes(studio.export("csv"))
        studio.process.terminate()
        studio.process.wait()


def main(earlier, destination):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        for name in "clips", "odd":
            shutil.copytree(Path(earlier, name), folder / name)
        truth = (folder / "clips/clip0/groundtruth.txt").read_text().split()
        store_a_track(folder, truth)
        store_a_run(folder)
        store_a_batch(folder, truth)
        store_studio_work(folder, truth)
        store_work_on_odd_sources(folder)
        shutil.copytree(folder, destination, ignore=shutil.ignore_patterns(".lock", "*-journal"))


if __name__ == "__main__":
    main(*sys.argv[1:])
