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
    """Rows of text. The header and the first column may hold users' text, so each format escapes them."""

    key: str
    """The stem of its files' names."""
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
        writer = csv.writer(text)
        writer.writerow([*header, "Protocol"])
        writer.writerows([*row, self.protocol] for row in rows)
        return text.getvalue()

    def as_markdown(self) -> str:
        header, rows = self._escaped(_markdown_text)
        body = tabulate(rows, header, "github", disable_numparse=True)
        return f"{_markdown_text(self.title)}\n\n{body}\n"

    def as_latex(self) -> str:
        header, rows = self._escaped(_one_line)  # tabulate escapes LaTeX's special characters.
        body = tabulate(rows, header, "latex_booktabs", disable_numparse=True)
        # A row that began with [ or * would be read as an argument of the \\ before it.
        body = re.sub(r"(?m)^ *([\[*])", r" {\1}", body)
        return f"% {_one_line(self.title)}\n{body}\n"

    def _escaped(self, escape: Callable[[str], str]) -> tuple[list[str], list[list[str]]]:
        header = [escape(name) for name in self.header]
        rows = [[escape(name), *cells] for name, *cells in self.rows]
        return header, rows


def overall(scores: list[Score]) -> Table:
    """A row for each tracker, best first, with its gap to the best."""
    best = leader(scores)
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
    rows = [_overall_row(score, best) for score in ranked(scores)]
    return Table("overall", f"Overall on {best.dataset.name}", best.protocol, header, rows)


def _overall_row(score: Score, best: Score) -> list[str]:
    gap = ""
    gap_interval = ""
    if score is not best:
        gap = f"{score.auc - best.auc:+.3f}"
        gap_interval = _interval(score.lead_over(best), sign="+")
    return [
        score.tracker,
        _measure(score.auc),
        _interval(score.auc_interval),
        gap,
        gap_interval,
        _measure(score.curves.precision),
        _measure(score.curves.normalised_precision),
        _measure(score.curves.success),
        f"{score.speed.fps:.0f}" if score.speed else "",
    ]


def by_attribute(scores: list[Score]) -> list[Table]:
    """AUC and precision for each attribute. There are no tables if the data set has no attributes."""
    if not scores[0].by_attribute:
        return []
    return _breakdown("attribute", scores, lambda score: score.by_attribute)


def by_sequence(scores: list[Score]) -> list[Table]:
    """AUC and precision for each sequence."""
    return _breakdown("sequence", scores, lambda score: score.by_sequence)


def long_term(scores: list[Score]) -> list[Table]:
    """One table of the trackers that give a confidence, or none if no tracker does."""
    rows = [[score.tracker, *map(_measure, score.long_term)] for score in ranked(scores) if score.long_term]
    if not rows:
        return []
    header = ["Tracker", "Precision", "Recall", "F-score", "Threshold", "Absent called lost", "Tracked called lost"]
    return [Table("long-term", f"Long-term measures on {scores[0].dataset.name}", "VOT-LT", header, rows)]


def latency(scores: list[Score]) -> list[Table]:
    """One table of the trackers that have a time for each frame, or none if no tracker has."""
    rows = []
    for score in ranked(scores):
        if score.speed and score.speed.latency_ms:
            percentiles = [f"{milliseconds:.2f}" for milliseconds in score.speed.latency_ms.values()]
            rows.append([score.tracker, f"{score.speed.fps:.0f}", *percentiles])
    if not rows:
        return []
    header = ["Tracker", "fps", "Median ms", "90th percentile ms", "99th percentile ms"]
    return [Table("speed", f"Speed of update on {scores[0].dataset.name}", scores[0].protocol, header, rows)]


def ranked(scores: list[Score]) -> list[Score]:
    """By AUC, best first."""
    return sorted(scores, key=lambda score: -score.auc)


def _breakdown(kind: str, scores: list[Score], groups_of: Callable[[Score], Mapping[str, Curves]]) -> list[Table]:
    """A table of AUC and one of precision, each with a column for a tracker and a row for a group of this kind."""
    scores = ranked(scores)
    best = scores[0]
    header = [kind.capitalize(), *(score.tracker for score in scores)]
    tables = []
    for measure, title in (("auc", "AUC"), ("precision", "Precision")):
        rows = []
        for group in groups_of(best):
            values = [getattr(groups_of(score)[group], measure) for score in scores]
            rows.append([group, *map(_measure, values)])
        subject = f"{title} by {kind} on {best.dataset.name}"
        tables.append(Table(f"{measure}-by-{kind}", subject, best.protocol, header, rows))
    return tables


def _measure(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _interval(bounds: Pair | None, sign: str = "") -> str:
    if bounds is None:
        return ""
    low, high = bounds
    return f"[{low:{sign}.3f}, {high:{sign}.3f}]"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _markdown_text(text: str) -> str:
    """Escape what Markdown would read as markup. An underscore within a word is not."""
    return re.sub(r"([\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w))", r"\\\1", _one_line(text))
