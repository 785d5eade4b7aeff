"""One self-contained HTML page for a run, with its figures and tables as files beside it."""

import base64
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2

from aerotrack.core.errors import InputError
from aerotrack.evaluation.reporting import figures, tables
from aerotrack.evaluation.reporting.strips import strips
from aerotrack.evaluation.stored_run import DatasetScores, score_run
from aerotrack.io.outputs import PathLike, check_output_folder, file_name, write_atomically, writing

_PNG_DOTS_PER_INCH = 130
# A wider figure takes a whole row of the page.
_WIDEST_NARROW_INCHES = 8


class _EmbeddedPlot(NamedTuple):
    """A figure, as the page shows it."""

    name: str
    data: str
    """The PNG file, in Base64."""
    wide: bool


class _Section(NamedTuple):
    """The part of the page for one data set."""

    standings: DatasetScores
    summaries: Sequence[tables.Table] = ()
    details: Sequence[tables.Table] = ()
    plots: Sequence[_EmbeddedPlot] = ()
    strips: Sequence[_EmbeddedPlot] = ()


def report(
    run: PathLike,
    others: Iterable[PathLike] = (),
    *,
    output: PathLike | None = None,
    protocol: str = "official",
    overwrite: bool = False,
) -> Path:
    """Write the report of a benchmark run, as ``aerotrack report`` does.

    The page has precision, success and calibration plots, tables and plots by attribute, accuracy against speed, and
    film strips of the worst failures. Beside it, a folder for each data set holds the figures as PDF and PNG, and the
    tables as CSV, Markdown and LaTeX.

    Parameters
    ----------
    run : path
        The `output` folder of `aerotrack.bench`. The data sets' annotations must still be where they were. Their
        images are needed only for the film strips.
    others : iterable of path, optional
        Folders of results from elsewhere, to show beside the run's own. Each joins the data sets that it is
        complete for.
    output : path, optional
        The folder to write into. By default it is ``report`` in the run's folder.
    protocol : {"official", "got10k", "pysot"}, optional
        Whose scoring rules to follow.
    overwrite : bool, optional
        Whether to write into a folder that already holds files.

    Returns
    -------
    Path
        The page, ``index.html``. A tracker whose results are incomplete is named there, and not scored.

    Raises
    ------
    AerotrackError
        If `run` is not a benchmark run, the protocol is unknown, no tracker has complete results, one of `others`
        is complete for no data set, or the output folder cannot be written, or holds files without `overwrite`.

    Examples
    --------
    >>> outcome = aerotrack.bench("UAV123/", trackers=["dartcf"], output="run")
    >>> page = aerotrack.report("run", others=["published/AutoTrack"])
    """
    folder = Path(output) if output else Path(run, "report")
    all_standings = score_run(Path(run), protocol, [Path(other) for other in others])
    if not any(standings.scores for standings in all_standings):
        causes = [cause for standings in all_standings for cause in standings.unscored]
        raise InputError("\n".join([f"No tracker in {run} has complete results.", *causes]))
    check_output_folder(folder, overwrite)
    with figures.style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # A name may use letters that the font lacks.
        sections = [_write_section(standings, folder) for standings in all_standings]
    page = folder / "index.html"
    write_atomically(page, _render_page(Path(run).resolve().name, sections))
    return page


def _render_page(run_name: str, sections: list[_Section]) -> str:
    loader = jinja2.PackageLoader("aerotrack.evaluation.reporting", ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.get_template("report.html").render(name=run_name, sections=sections)


def _write_section(standings: DatasetScores, report_folder: Path) -> _Section:
    """Write one data set's tables and figures as files, and return them for the page."""
    scores = standings.scores
    if not scores:
        return _Section(standings)
    folder = report_folder / file_name(standings.dataset.name)
    summaries = [tables.overall(scores), *tables.long_term(scores), *tables.latency(scores)]
    details = [*tables.by_attribute(scores), *tables.by_sequence(scores)]
    for table in summaries + details:
        _write_table(table, folder)
    return _Section(
        standings,
        summaries,
        details,
        plots=[_write_plot(plot, folder) for plot in figures.plots(standings)],
        strips=[_write_plot(plot, folder) for plot in strips(standings)],
    )


def _write_table(table: tables.Table, folder: Path) -> None:
    write_atomically(folder / f"{table.key}.csv", table.as_csv())
    write_atomically(folder / f"{table.key}.md", table.as_markdown())
    write_atomically(folder / f"{table.key}.tex", table.as_latex())


def _write_plot(plot: figures.Plot, folder: Path) -> _EmbeddedPlot:
    name = file_name(plot.key.replace(" ", "-").lower())
    png = folder / f"{name}.png"
    with writing(folder / name):
        plot.figure.savefig(png, dpi=_PNG_DOTS_PER_INCH)
        plot.figure.set_layout_engine("none")  # The layout is settled.
        plot.figure.savefig(folder / f"{name}.pdf")
    return _EmbeddedPlot(
        name=plot.key,
        data=base64.b64encode(png.read_bytes()).decode(),
        wide=plot.figure.get_figwidth() > _WIDEST_NARROW_INCHES,
    )
