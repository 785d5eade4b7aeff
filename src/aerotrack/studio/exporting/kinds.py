"""What the export dialog offers, and the `aerotrack track` command for each."""

import shlex
from pathlib import Path

from aerotrack.io.exports.formats import FORMATS, RENDER, Format
from aerotrack.studio.project import Project

KINDS = FORMATS | {"render": RENDER}


def takes_images(kind: Format) -> bool:
    """A training set that is a folder is downloaded with its images."""
    return kind.is_folder and kind.for_training


def commands(project: Project, source: Path, fps: float | None, marks: Path) -> dict[str, str]:
    """For each kind: the command that gives its export as it will be when every target is tracked."""
    words = ["aerotrack", "track", str(source.absolute())]
    if fps:
        words += ["--fps", repr(fps)]
    words += ["--targets", str(marks), "--independent", "--tracker", project.tracker]
    for name, value in project.settings.items():
        words += ["--set", f"{name}={value}"]
    if project.both_ways:
        words.append("--both-ways")
    return {name: shlex.join([*words, *_output_options(name)]) for name in KINDS}


def shown_kinds(lines: dict[str, str]) -> list[dict[str, str]]:
    """The dialog's buttons, each with its command if there is one."""
    return [
        {"kind": name, "title": kind.title or name, "description": kind.description, "command": lines.get(name, "")}
        for name, kind in KINDS.items()
    ]


def _output_options(name: str) -> list[str]:
    kind = KINDS[name]
    path = "tracks" if kind.is_folder else f"tracks{kind.suffixes[0]}"
    if kind is RENDER:
        return [*_output_options("csv"), "--render", path]  # Without a file, the track would fill the terminal.
    options = [] if name == "csv" else ["--format", name]
    if takes_images(kind):
        options.append("--images")
    return [*options, "-o", path]
