"""What can be said of the `deep` extra without loading it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

from aerotrack.core.errors import ModelError
from aerotrack.core.settings import about

Device = Annotated[Literal["cpu", "cuda", "mps"], about("Where PyTorch runs the network")]
BackboneName = Annotated[
    Literal["timm/mobilenetv3_small_100.lamb_in1k", "timm/resnet18.a1_in1k", "timm/vgg16.tv_in1k"],
    about("The ImageNet network, by its name on the Hugging Face hub"),
]


@contextmanager
def requiring_deep_extra(user: str) -> Iterator[None]:
    """Turn a failed import in the block into an error that names its `user` and says what to install."""
    try:
        yield
    except ImportError as error:
        remedy = 'In aerotrack\'s folder, run: pip install ".[deep]"'
        raise ModelError(f"{user} needs PyTorch and the rest of the deep extra ({error}). {remedy}") from None
