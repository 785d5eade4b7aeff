"""`aerotrack models`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aerotrack.cli.console import progress_bar, say, show_table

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
        megabytes = sum(file.size for file in model.files) / 1e6
        rows.append((model.name, f"{megabytes:.1f}", ", ".join(model.used_by), _status(model)))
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
def pull(name: Name) -> None:
    """Download a model from its authors into your cache, and check it."""
    from aerotrack.networks.weights import download
    from aerotrack.networks.weights.catalogue import model_named

    model = model_named(name)
    with progress_bar("Downloading") as advance:
        folder = download.pull(model, advance)
    say(f"{model.name} is in {folder}")


@app.command()
def add(
    name: Name,
    path: Annotated[Path, typer.Argument(help="An author's checkpoint, or a folder with the model's files.")],
) -> None:
    """Check a model that you already have, and copy it into your cache."""
    from aerotrack.networks.extra import requiring_deep_extra
    from aerotrack.networks.weights import store
    from aerotrack.networks.weights.catalogue import Model, model_named

    model = model_named(name)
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
