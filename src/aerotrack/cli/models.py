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
    from aerotrack.errors import ModelError
    from aerotrack.models.catalogue import MODELS
    from aerotrack.models.store import find, remedy, verified_folder

    rows = []
    for model in MODELS:
        try:
            status = f"installed in {verified_folder(model)}" if find(model) else f"not installed. {remedy(model)}"
        except ModelError as error:
            status = str(error)
        rows.append(
            (model.name, f"{sum(file.size for file in model.files) / 1e6:.1f}", ", ".join(model.used_by), status)
        )
    show_table(["Model", "MB", "Used by", "Status"], rows)


@app.command()
def pull(name: Name) -> None:
    """Download a model from its authors into your cache, and check it."""
    from aerotrack.models import download
    from aerotrack.models.catalogue import model_named

    model = model_named(name)
    with progress_bar("Downloading") as advance:
        folder = download.pull(model, advance)
    say(f"{model.name} is in {folder}")


@app.command()
def add(
    name: Name, path: Annotated[Path, typer.Argument(help="A folder with the model's files, or one of them.")]
) -> None:
    """Check a model that you already have, and copy it into your cache."""
    from aerotrack.models import store
    from aerotrack.models.catalogue import model_named

    model = model_named(name)
    say(f"{model.name} is in {store.add(model, path)}")
