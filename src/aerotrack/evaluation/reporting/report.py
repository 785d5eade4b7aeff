"""One self-contained HTML page for a run, with its figures and tables as files beside it."""

import base64
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2

from aerotrack.core.errors import InputError
from aerotrack.evaluation.reporting import figures, tables
from aerotrack.evaluation.reporting.strips import strips
from aerotrack.evaluation.stored_run import Standings, score_run
from aerotrack.io.outputs import PathLike, check_output_folder, file_name, write_atomically, writing


def report(
    run: PathLike,
    others: Iterable[PathLike] = (),
    *,
    output: PathLike | None = None,
    protocol: str = "official",
    overwrite: bool = False,
) -> Path:
    """Write the report into `output` (by default RUN/report), and return the page's path.

    `others` are results folders to show beside the run's own.
    """
    folder = Path(output) if output else Path(run, "report")
    everything = score_run(Path(run), protocol, [Path(other) for other in others])
    if not any(standings.scores for standings in everything):
        causes = (cause for standings in everything for cause in standings.unscored)
        raise InputError("\n".join([f"No tracker in {run} has complete results.", *causes]))
    check_output_folder(folder, overwrite)
    with figures.style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # A name may use letters that the font lacks.
        sections = [_section(standings, folder) for standings in everything]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("aerotrack.evaluation.reporting", "."), autoescape=True
    )
    page = environment.get_template("report.html").render(name=Path(run).resolve().name, sections=sections)
    write_atomically(folder / "index.html", page)
    return folder / "index.html"


def _section(standings: Standings, folder: Path) -> dict[str, Any]:
    section: dict[str, Any] = {"standings": standings}
    if scores := standings.scores:
        folder = folder / file_name(standings.dataset.name)
        summaries = [tables.overall(scores), *tables.long_term(scores), *tables.latency(scores)]
        details = [*tables.by_attribute(scores), *tables.by_sequence(scores)]
        for table in summaries + details:
            for suffix, text in (("csv", table.as_csv()), ("md", table.as_markdown()), ("tex", table.as_latex())):
                write_atomically(folder / f"{table.key}.{suffix}", text)
        section |= {"summaries": summaries, "details": details}
        section["plots"] = [_saved(plot, folder) for plot in figures.plots(standings)]
        section["strips"] = [_saved(plot, folder) for plot in strips(standings)]
    return section


def _saved(plot: figures.Plot, folder: Path) -> dict[str, Any]:
    name = file_name(plot.key.replace(" ", "-").lower())
    with writing(folder / name):
        plot.figure.savefig(folder / f"{name}.png", dpi=130)
        plot.figure.set_layout_engine("none")  # The layout is settled.
        plot.figure.savefig(folder / f"{name}.pdf")
    data = base64.b64encode((folder / f"{name}.png").read_bytes()).decode()
    return {"name": plot.key, "data": data, "wide": plot.figure.get_figwidth() > 8}
