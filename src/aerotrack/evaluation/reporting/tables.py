"""Scores as tables, and tables as CSV, Markdown and LaTeX."""

import csv
import io
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from tabulate import tabulate

from aerotrack.core.arrays import Pair
from aerotrack.evaluation.protocols import Curves
from aerotrack.evaluation.scoring import Score, leader
from aerotrack.io.outputs import as_spreadsheet_text


class Table(NamedTuple):
    """The header and the first column may hold users' text. The other cells are ours."""

    key: str
    subject: str
    protocol: str
    header: list[str]
    rows: list[list[str]]

    @property
    def title(self) -> str:
        return f"{self.subject} ({self.protocol} protocol)"

    def as_csv(self) -> str:
        text = io.StringIO()
        header, rows = self._escaped(as_spreadsheet_text)
        csv.writer(text).writerows([[*header, "Protocol"], *([*row, self.protocol] for row in rows)])
        return text.getvalue()

    def as_markdown(self) -> str:
        header, rows = self._escaped(_markdown_text)
        return f"{_markdown_text(self.title)}\n\n{tabulate(rows, header, 'github', disable_numparse=True)}\n"

    def as_latex(self) -> str:
        # A row that began with [ or * would be read as an argument of the \\ before it.
        header, rows = self._escaped(_one_line)
        body = tabulate(rows, header, "latex_booktabs", disable_numparse=True)
        return f"% {_one_line(self.title)}\n" + re.sub(r"(?m)^ *([\[*])", r" {\1}", body) + "\n"

    def _escaped(self, escape: Callable[[str], str]) -> tuple[list[str], list[list[str]]]:
        return [escape(name) for name in self.header], [[escape(name), *cells] for name, *cells in self.rows]


def overall(scores: list[Score]) -> Table:
    best, rows = leader(scores), []
    for score in ranked(scores):
        lead = ["", ""] if score is best else [f"{score.auc - best.auc:+.3f}", _interval(score.lead_over(best), "+")]
        curves = score.curves
        others = (f"{value:.3f}" for value in (curves.precision, curves.normalised_precision, curves.success))
        fps = f"{score.speed.fps:.0f}" if score.speed else ""
        rows.append([score.tracker, f"{score.auc:.3f}", _interval(score.auc_interval), *lead, *others, fps])
    header = [
        "Tracker",
        "AUC",
        "95% interval",
        "Against best",
        "Paired 95%",
        "Precision",
        "Normalised",
        "Success",
        "fps",
    ]
    return Table("overall", *_heading("Overall", best), header, rows)


def by_attribute(scores: list[Score]) -> list[Table]:
    return _breakdown("attribute", scores, lambda score: score.by_attribute) if scores[0].by_attribute else []


def by_sequence(scores: list[Score]) -> list[Table]:
    return _breakdown("sequence", scores, lambda score: score.by_sequence)


def long_term(scores: list[Score]) -> list[Table]:
    rows = [
        [score.tracker, *("" if value is None else f"{value:.3f}" for value in score.long_term)]
        for score in ranked(scores)
        if score.long_term
    ]
    header = ["Tracker", "Precision", "Recall", "F-score", "Threshold", "Absent called lost", "Tracked called lost"]
    return [Table("long-term", *_heading("Long-term measures", scores[0], "VOT-LT"), header, rows)] if rows else []


def latency(scores: list[Score]) -> list[Table]:
    rows = [
        [score.tracker, f"{score.speed.fps:.0f}", *(f"{value:.2f}" for value in score.speed.latency_ms.values())]
        for score in ranked(scores)
        if score.speed and score.speed.latency_ms
    ]
    header = ["Tracker", "fps", "Median ms", "90th percentile ms", "99th percentile ms"]
    return [Table("speed", *_heading("Speed of update", scores[0]), header, rows)] if rows else []


def ranked(scores: list[Score]) -> list[Score]:
    return sorted(scores, key=lambda score: -score.auc)


def _heading(subject: str, score: Score, protocol: str | None = None) -> tuple[str, str]:
    return f"{subject} on {score.dataset.name}", protocol or score.protocol


def _breakdown(kind: str, scores: list[Score], groups: Callable[[Score], Mapping[str, Curves]]) -> list[Table]:
    scores = ranked(scores)
    return [
        Table(
            f"{measure}-by-{kind}",
            *_heading(f"{title} by {kind}", scores[0]),
            [kind.capitalize(), *(score.tracker for score in scores)],
            [[name, *(f"{getattr(groups(s)[name], measure):.3f}" for s in scores)] for name in groups(scores[0])],
        )
        for measure, title in (("auc", "AUC"), ("precision", "Precision"))
    ]


def _interval(bounds: Pair | None, sign: str = "") -> str:
    return f"[{bounds[0]:{sign}.3f}, {bounds[1]:{sign}.3f}]" if bounds else ""


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w))", r"\\\1", _one_line(text))
