"""The rules of docs/architecture.md that import-linter does not check."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src/aerotrack"
MOST_MODULES = 15


def imported_by(folder):
    found = set()
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                found |= {alias.name.partition(".")[0] for alias in node.names}
            if isinstance(node, ast.ImportFrom):
                found.add(node.module.partition(".")[0])
    return found


def test_no_folder_is_a_drawer():
    sizes = {path.parent: len(list(path.parent.glob("[!_]*.py"))) for path in PACKAGE.rglob("__init__.py")}
    assert sizes[PACKAGE] == 0
    assert [folder for folder, size in sizes.items() if size > MOST_MODULES] == []


@pytest.mark.parametrize(
    ("folder", "others"), [("tests", ["benchmarks"]), ("benchmarks", ["tests"]), ("testbed", ["tests", "benchmarks"])]
)
def test_tests_and_benchmarks_share_only_the_testbed(folder, others):
    forbidden = {*others, *(path.stem for other in others for path in (ROOT / other).glob("*.py"))}
    assert not imported_by(folder) & forbidden


def test_importing_changes_neither_the_environment_nor_the_warnings():
    code = """if True:
        import os, pkgutil, warnings, importlib
        import av, cv2, numba, onnx, scipy.sparse, scipy.spatial, scipy.special, aerotrack
        before = dict(os.environ), list(warnings.filters)
        for package in ("io", "pipeline", "mot", "detectors"):
            for module in pkgutil.walk_packages([f"{aerotrack.__path__[0]}/{package}"], f"aerotrack.{package}."):
                importlib.import_module(module.name)
        importlib.import_module("aerotrack.networks.architectures.nanotrack")
        assert (dict(os.environ), list(warnings.filters)) == before
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_architecture_page_names_every_package_and_only_files_that_exist():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    assert [path.parent.name for path in PACKAGE.glob("*/__init__.py") if f"`{path.parent.name}/`" not in page] == []
    paths = re.findall(r"`([\w/]+(?:\.py|/))`", page)
    assert [path for path in paths if not ((PACKAGE / path).exists() or (ROOT / path).exists())] == []
