"""Measure the figures again, and rewrite docs/figures.md, the table of trackers and the plot.

python -m benchmarks.figures SHARED [SECTION ...]

All sections take about two hours on two cores. It needs the dev extra, OpenCV's contrib wheel, Chromium,
the weights, and the environment that .ci/readers makes. The section `none` only brings the other pages into step.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from matplotlib.figure import Figure

from aerotrack.trackers import catalogue
from testbed.generated_docs import headline_table, tracker_tables

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/figures.md"
HAND_CRAFTED = " ".join(name for name in catalogue.HAND_CRAFTED if name != "dartcf")
OURS = "lightfc-lt nanotrack-lt nanotrack dartcf-lt dartcf"
DEEP = " ".join(catalogue.DEEP_FEATURES)
JUNCTION = "{clips}/unlabelled/crossroads.mp4 1310,570,20,12"
SECTIONS = {
    "recommended": "recommended {clips}",
    "sam2": "accuracy {shared} 0 sam2",
    "peers": "accuracy {shared} 3 opencv-csrt opencv-kcf opencv-nano",
    "hand-crafted": f"accuracy {{shared}} 0 {HAND_CRAFTED}",
    "deep": f"accuracy {{shared}} 0 {DEEP}",
    "speed": f"speed {{clips}}/aerial {OURS} {HAND_CRAFTED} opencv-nano opencv-kcf --frames 65",
    "kcf-speed": "speed {clips}/aerial kcf --peer opencv-kcf --while-tracking",
    "deep-speed": f"speed {{clips}}/aerial {DEEP} sam2 --frames 65 --every 4",
    "two-cores": f"speed {{clips}}/aerial {DEEP} --frames 65 --every 4 --two-cores",
    "networks": "network_speed {shared}",
    "calls": "wide calls",
    "commands": "wide commands",
    "pipeline": f"pipeline {JUNCTION}",
    "footprint": "footprint dartcf nanotrack-lt",
    "soak": "soak dartcf-lt",
    "scoring": "scoring_speed {shared}/benchmarks/UAV123 {shared}/published/full/UAV123/AutoTrack",
    "studio": f"studio_speed {JUNCTION}",
    "edited": "edited_clips {clips}/aerial lightfc-lt nanotrack-lt dartcf-lt nanotrack-lt,sketches=off",
    "layer-ablation": "ablation {clips}/aerial examples/long-term-ablation.toml 2",
    "dartcf-ablation": "ablation {clips}/aerial examples/dartcf-ablation.toml 3",
    "sweeps": "ablation {clips}/aerial examples/dartcf-sweeps.toml 0",
    "clicks": "clicks {clips}/aerial",
    "thermal": "scan_thermal {clips}/thermal --plot docs/recall.png",
    "rlcm": "rlcm_speed {clips}/thermal/antiuav40/video.avi",
    "crowds": "scan_crowds",
    "deblur": "deblur {clips}/aerial {clips}/thermal",
}
"""For each table of the page, what follows `python -m benchmarks.` in the command that prints it."""


def block(name):
    return re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)


def replace(path, name, text):
    path.write_text(block(name).sub(lambda _: f"\n{text}\n\n", path.read_text("utf-8"), count=1), "utf-8")


def measure(name, shared):
    """Run one section's benchmark, and put what it prints on the page."""
    module, *words = (word.format(shared=shared, clips=shared / "clips") for word in SECTIONS[name].split())
    python = ROOT / ".venv-readers/bin/python" if name == "crowds" else sys.executable
    environment = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    line = [python, "-m", f"benchmarks.{module}", *words]
    text = subprocess.check_output(line, cwd=ROOT, env=environment, text=True)
    replace(PAGE, name, re.sub(r"(?m)^(?=[^|\n])", "- ", text.strip()))


def column(sections, place):
    """By tracker, from these sections' tables. The first to name it counts."""
    lines = [line for name in sections for line in block(name).search(PAGE.read_text("utf-8"))[0].splitlines()]
    return {line.split("`")[1]: line.split("|")[place].strip() for line in reversed(lines) if line.startswith("| `")}


def plot(figures):
    figure = Figure((7.5, 4.2), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="Speed on one core, against OpenCV's CSRT", ylabel="Success AUC")
    for (title, entries), colour in zip(
        catalogue.GROUPS.items(), ("#1f6feb", "#9aa4b2", "#b39ddb", "#26a69a", "#e5534b"), strict=True
    ):
        points = {
            name: (float(figures[name]["speed"]), float(figures[name]["auc"]))
            for name in entries
            if all(figures.get(name, {"": ""}).values())
        }
        axes.scatter([x for x, _ in points.values()], [y for _, y in points.values()], color=colour, label=title)
        for name, point in points.items():
            if not title.startswith("As published") or name in ("dartcf", "nanotrack", "kcf", "eco"):
                axes.annotate(
                    name,
                    point,
                    (-6, -8) if name == "nanotrack" else (5, -10 if name in ("opencv-csrt", "opencv-kcf") else 4),
                    textcoords="offset points",
                    fontsize=9,
                    ha="right" if name == "nanotrack" else "left",
                )
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.margins(0.1)
    axes.grid(alpha=0.25)
    axes.legend(fontsize=8, loc="lower left")
    figure.savefig(ROOT / "docs/accuracy-speed.png", dpi=110)


def main(shared, *names):
    for name in names or SECTIONS:
        if name != "none":
            measure(name, Path(shared).resolve())
    accuracy, speed = column(list(SECTIONS)[:5], 2), column(["speed", "deep-speed"], 3)
    rows = "".join(f"{name},{accuracy[name]},{speed.get(name, '')}\n" for name in sorted(accuracy))
    (ROOT / "src/aerotrack/trackers/measured.csv").write_text(f"tracker,auc,speed\n{rows}")
    replace(ROOT / "docs/trackers.md", "trackers", tracker_tables())
    replace(ROOT / "README.md", "headline", headline_table())
    plot(catalogue.measured())


if __name__ == "__main__":
    main(*sys.argv[1:])
