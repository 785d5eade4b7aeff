"""`aerotrack models`."""

from pathlib import Path
from typing import Annotated

import typer

from aerotrack.cli.console import progress_bar, say, show_table

app = typer.Typer(no_args_is_help=True, help="Show and install trained weights.")
Name = Annotated[str, typer.Argument(help="A model, or a tracker that uses it.")]


@app.command("list")
def list_models() -> None:
    """Show each model, and where it is."""
    from aerotrack.core.errors import ModelError
    from aerotrack.networks.weights.catalogue import CHECKPOINTS, MODELS
    from aerotrack.networks.weights.store import find, remedy, verified_folder

    rows = []
    for model in MODELS:
        try:
            status = f"installed in {verified_folder(model)}" if find(model) else f"not installed. {remedy(model)}"
        except ModelError as error:
            status = str(error)
        rows.append(
            (model.name, f"{sum(file.size for file in model.files) / 1e6:.1f}", ", ".join(model.used_by), status)
        )
    for each in CHECKPOINTS:
        rows.append(
            (
                each.name,
                "",
                each.used_by[0],
                f"installed in {find(each)}" if find(each) else f"not installed. {remedy(each)}",
            )
        )
    show_table(["Model", "MB", "Used by", "Status"], rows)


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
    from aerotrack.networks.extra import needing_the_extra
    from aerotrack.networks.weights import store
    from aerotrack.networks.weights.catalogue import Model, model_named

    model = model_named(name)
    if isinstance(model, Model):
        folder = store.add(model, path)
    else:
        with needing_the_extra("Importing a checkpoint"):
            from aerotrack.networks.weights.converting import import_checkpoint
        folder = import_checkpoint(model, path)
    say(f"{model.name} is in {folder}")


@app.command()
def export(name: Name) -> None:
    """Write an imported Siamese network as ONNX, so that its tracker runs without PyTorch."""
    from aerotrack.core.errors import InputError
    from aerotrack.networks.extra import needing_the_extra
    from aerotrack.networks.weights.catalogue import EXPORTED, Model, model_named

    model = model_named(name)
    if isinstance(model, Model):
        raise InputError(f"Only the imported Siamese networks can be exported, and {model.name} is not one.")
    with needing_the_extra("Exporting"):
        from aerotrack.networks.weights import converting

        folder = converting.export(model)
    say(f"Wrote {' and '.join(EXPORTED)} in {folder}")
