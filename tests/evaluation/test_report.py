import csv
import re

import pytest

import aerotrack
from aerotrack.core.errors import OutputError

NASTY = r"=<b>$\x$_&|"
EXPERIMENT = f"""
['{NASTY}']
tracker = "dartcf"
[drift]
tracker = "toy_trackers:Still"
shift = [0, 9]
[broken]
tracker = "toy_trackers:Raises"
"""


@pytest.fixture(scope="module")
def run(clip_set, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "e.toml").write_text(EXPERIMENT)
    aerotrack.bench(clip_set, output=folder / "run", experiment=folder / "e.toml", sequences=["clip0", "clip1"])
    aerotrack.report(folder / "run")
    return folder / "run"


def test_the_page_is_whole_and_self_contained(run):
    page = (run / "report/index.html").read_text(encoding="utf-8")
    figures = {
        "calibration",
        "success",
        "precision",
        "normalised-precision",
        "speed",
        "sweep-drift",
        "failure-clip0",
        "failure-clip1",
    }
    for suffix in ("png", "pdf"):
        assert {path.stem for path in run.glob(f"report/clips/*.{suffix}")} == figures
    assert re.findall(r'(?:src|href)="([^,"]*)', page) == ["data:image/png;base64"] * len(figures)
    assert "official protocol" in page
    assert "broken is not scored" in page


def test_names_stay_text_in_every_format(run):
    tables = {suffix: (run / f"report/clips/overall.{suffix}").read_text() for suffix in ("csv", "md", "tex")}
    assert "<b>" not in (run / "report/index.html").read_text(encoding="utf-8")
    best = next(csv.DictReader(tables["csv"].splitlines()))
    assert (best["Tracker"], best["Protocol"], float(best["AUC"]) > 0.75) == ("'" + NASTY, "official", True)
    assert r"=\<b\>\$\\x\$\_\&\|" in tables["md"]
    assert r"\$\textbackslash{}x\$\_\&" in tables["tex"]


def test_a_report_is_not_replaced_unasked(run):
    with pytest.raises(OutputError, match="--overwrite"):
        aerotrack.report(run)


def test_published_results_join_a_run_with_attributes(shared, command, tmp_path):
    dataset = shared / "benchmarks/UAV123_10fps"
    aerotrack.bench(dataset, output=tmp_path / "run", trackers=["dartcf"], sequences=["wakeboard7"])
    others = sorted((shared / "published/full/UAV123_10fps").iterdir())
    assert command("report", "run", "--with", *others).returncode == 0
    table = (tmp_path / "run/report/UAV123_10fps/auc-by-attribute.md").read_text()
    assert all(name in table for name in ("dartcf", "ARCF-HC", "AutoTrack", "Viewpoint change"))
    assert (tmp_path / "run/report/UAV123_10fps/success-by-attribute.pdf").exists()
