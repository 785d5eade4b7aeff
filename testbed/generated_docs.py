"""The parts of the docs that repeat the code. Benchmarks write them, and a test checks that they are current."""

import typer

from aerotrack.cli.app import app
from aerotrack.trackers import catalogue

HEADLINE_NEEDS = {
    "lightfc-lt": "6 MB of weights",
    "nanotrack-lt": "2.6 MB of weights",
    "dartcf-lt": "nothing",
    "dartcf": "nothing",
    "sam2": "PyTorch, 156 MB of weights",
    "opencv-nano": "1.8 MB of weights",
    "opencv-csrt": "OpenCV's contrib wheel",
}
"""The trackers that the README compares, and what each needs."""


def headline_table():
    """The README's comparison of trackers."""
    figures = catalogue.measured()
    rows = []
    for name, needs in HEADLINE_NEEDS.items():
        auc = float(figures[name]["auc"])
        speed = figures[name]["speed"]
        rows.append([f"`{name}`", f"{auc:.2f}", f"{speed}×", needs])
    return _table(["Tracker", "Success AUC", "Speed, against CSRT", "Needs"], rows)


def tracker_tables():
    """The tables of docs/trackers.md, one for each group of the catalogue."""
    sections = []
    for title, entries in catalogue.GROUPS.items():
        rows = [[f"`{name}`", *cells] for name, *cells in catalogue.table(entries)]
        sections.append(f"### {title}\n\n{_table(catalogue.HEADER, rows)}")
    return "\n\n".join(sections)


def commands_page():
    """The whole of docs/commands.md, from the commands' own help."""
    blocks = ["# Commands", "This page is written from `--help` by `python -m benchmarks.reference`."]
    for title, command in _commands(typer.main.get_command(app), "aerotrack"):
        arguments = [parameter.name.upper() for parameter in command.params if _is_argument(parameter)]
        usage = " ".join([title, *arguments])
        blocks += [f"## `{usage}`", command.help]
        if command.params:
            blocks.append(_table(["Argument", "Meaning"], map(_parameter_row, command.params)))
    return "\n\n".join(blocks) + "\n"


def _commands(group, prefix):
    """Each command under a group, however deep, with the words that call it."""
    for name, command in group.commands.items():
        title = f"{prefix} {name}"
        if hasattr(command, "commands"):
            yield from _commands(command, title)
        else:
            yield title, command


def _is_argument(parameter):
    return parameter.param_type_name == "argument"


def _parameter_row(parameter):
    meaning = parameter.help or ""
    if _is_argument(parameter):
        usage = parameter.name.upper()
    else:
        usage = ", ".join(parameter.opts + parameter.secondary_opts)
        if parameter.default:
            meaning += f" Default: {parameter.default}."
    if parameter.metavar:
        usage += f" {parameter.metavar}"
    return f"`{usage}`", meaning


def _table(header, rows):
    """In Markdown."""
    lines = []
    for row in header, ["---"] * len(header), *rows:
        cells = [cell.replace("|", "\\|") for cell in row]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
