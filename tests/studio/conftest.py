import os
import textwrap

import pytest


@pytest.fixture
def other_tab(page):
    tab = page.context.browser.new_page(viewport=page.viewport_size)
    faults = []
    tab.on("pageerror", lambda error: faults.append(error))
    yield tab
    assert not faults


@pytest.fixture
def at_startup(tmp_path, monkeypatch):
    """Has each Python that is started from now on run this code first."""

    def arrange(code):
        folder = tmp_path / "startup"
        folder.mkdir()
        (folder / "sitecustomize.py").write_text(textwrap.dedent(code))
        monkeypatch.setenv("PYTHONPATH", f"{folder}{os.pathsep}{os.environ['PYTHONPATH']}")

    return arrange
