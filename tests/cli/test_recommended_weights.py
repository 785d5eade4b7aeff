"""Getting the recommended weights. Downloads are stood in for by copies."""

import sys

import pytest
import typer

import aerotrack
from aerotrack.cli import models
from aerotrack.core.errors import ModelError
from aerotrack.networks.weights import download, store

pytestmark = pytest.mark.usefixtures("own_models")


@pytest.fixture
def pulled(monkeypatch, shared):
    """The names of the models that were fetched."""
    names = []

    def copy(model, progress):
        names.append(model.name)
        return store.add(model, shared / "models")

    monkeypatch.setattr(download, "pull", copy)
    return names


@pytest.fixture
def offer(monkeypatch):
    """Makes the offer to a person who gives this answer, and returns the questions that were asked."""

    def make(answer, piped=None):
        questions = []
        monkeypatch.setattr(models, "is_terminal", lambda stream: not piped or stream is not getattr(sys, piped))
        monkeypatch.setattr(typer, "confirm", lambda text, default, err: questions.append((text, default)) or answer)
        models.offer_recommended_weights()
        return questions

    return make


@pytest.mark.parametrize("name", [None, "lightfc-lt"])
def test_one_pull_gets_all_that_the_best_tracker_needs(pulled, name):
    models.pull(name)
    assert pulled == ["nanotrack-v3", "lightfc"]
    assert aerotrack.create().name == "lightfc-lt"


def test_a_yes_downloads_what_is_missing(pulled, offer):
    models.pull("nanotrack-v3")
    assert aerotrack.create().name == "nanotrack-lt"
    ((question, default),) = offer(True)
    assert ("3.4 MB" in question, default) == (True, False)
    assert pulled == ["nanotrack-v3", "lightfc"]
    assert offer(True) == []


def test_a_no_downloads_nothing_and_is_not_asked_again(pulled, offer):
    assert "6.0 MB" in offer(False)[0][0]
    assert offer(True) == []
    assert pulled == []


@pytest.mark.parametrize("piped", ["stdin", "stdout", "stderr"])
def test_a_script_is_never_asked(pulled, offer, piped):
    assert offer(True, piped) == []
    assert pulled == []


def test_a_failed_download_is_named_and_stops_nothing(monkeypatch, offer, capsys):
    def fail(model, progress):
        raise ModelError("Cannot download it.")

    monkeypatch.setattr(download, "pull", fail)
    offer(True)
    assert "Cannot download it." in capsys.readouterr().err


def test_a_folder_of_models_is_added_in_one_step(command, shared):
    assert command("models", "add", "lightfc-lt", shared / "models").returncode == 0
    assert aerotrack.create().name == "lightfc-lt"
