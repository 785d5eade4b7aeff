"""`aerotrack models`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aerotrack.cli.console import is_terminal, progress_bar, say, show_table

if TYPE_CHECKING:
    from aerotrack.networks.weights.catalogue import Checkpoint, Model

app = typer.Typer(no_args_is_help=True, help="Show and install trained weights.")
Name = Annotated[str, typer.Argument(help="A model, or a tracker that uses it.")]


@app.command("list")
def list_models() -> None:
    """Show each model, and where it is."""
    from aerotrack.networks.weights.catalogue import CHECKPOINTS, MODELS

    rows = []
    for model in MODELS:
        rows.append((model.name, f"{model.megabytes:.1f}", ", ".join(model.used_by), _status(model)))
    rows += [(checkpoint.name, "", checkpoint.used_by[0], _status(checkpoint)) for checkpoint in CHECKPOINTS]
    show_table(["Model", "MB", "Used by", "Status"], rows)


def _status(model: "Model | Checkpoint") -> str:
    from aerotrack.core.errors import ModelError
    from aerotrack.networks.weights.catalogue import Model
    from aerotrack.networks.weights.store import find, remedy, verified_folder

    folder = find(model)
    if folder is None:
        return f"not installed. {remedy(model)}"
    try:
        return f"installed in {verified_folder(model) if isinstance(model, Model) else folder}"
    except ModelError as error:
        return str(error)


@app.command()
def pull(
    name: Annotated[
        str | None, typer.Argument(help="A model, or a tracker that uses it. Without it, the recommended ones.")
    ] = None,
) -> None:
    """Download weights into your cache, and check them."""
    from aerotrack.networks.weights.catalogue import RECOMMENDED, models_named

    _download(RECOMMENDED if name is None else models_named(name))


def _download(models: "Iterable[Model | Checkpoint]") -> None:
    from aerotrack.networks.weights import download

    for model in models:
        with progress_bar(f"Downloading {model.name}") as advance:
            folder = download.pull(model, advance)
        say(f"{model.name} is in {folder}")


def offer_recommended_weights() -> None:
    """Ask a person at a terminal, once, whether to download those that are missing. Tracking goes on either way."""
    if not all(is_terminal(stream) for stream in (sys.stdin, sys.stdout, sys.stderr)):
        return
    from aerotrack.core.errors import AerotrackError
    from aerotrack.io.outputs import write_atomically
    from aerotrack.networks.weights.catalogue import RECOMMENDED
    from aerotrack.networks.weights.store import declined_marker, find

    missing = [model for model in RECOMMENDED if not find(model)]
    if not missing or declined_marker().exists():
        return
    megabytes = sum(model.megabytes for model in missing)
    question = f"The most accurate tracker needs {megabytes:.1f} MB of weights from GitHub. Download them now?"
    try:
        if typer.confirm(question, default=False, err=True):
            _download(missing)
        else:
            write_atomically(declined_marker(), "Delete this file, and `aerotrack track` offers the weights again.\n")
    except AerotrackError as error:
        say(str(error))


@app.command()
def add(
    name: Name,
    path: Annotated[Path, typer.Argument(help="An author's checkpoint, or a folder with the model's files.")],
) -> None:
    """Check a model that you already have, and copy it into your cache."""
    from aerotrack.networks.extra import requiring_deep_extra
    from aerotrack.networks.weights import store
    from aerotrack.networks.weights.catalogue import Model, models_named

    for model in models_named(name):
        if isinstance(model, Model):
            folder = store.add(model, path)
        else:
            with requiring_deep_extra("Importing a checkpoint"):
                from aerotrack.networks.weights.converting import import_checkpoint
            folder = import_checkpoint(model, path)
        say(f"{model.name} is in {folder}")


@app.command()
def export(name: Name) -> None:
    """Write an imported Siamese network as ONNX, so that its tracker runs without PyTorch."""
    from aerotrack.core.errors import InputError
    from aerotrack.networks.extra import requiring_deep_extra
    from aerotrack.networks.weights.catalogue import EXPORTED_FILES, Model, model_named

    model = model_named(name)
    if isinstance(model, Model):
        raise InputError(f"Only the imported Siamese networks can be exported, and {model.name} is not one.")
    with requiring_deep_extra("Exporting"):
        from aerotrack.networks.weights import converting

        folder = converting.export(model)
    say(f"Wrote {' and '.join(EXPORTED_FILES)} in {folder}")
