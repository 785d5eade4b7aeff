"""The weights that trackers use, each pinned by its SHA-256."""

from typing import NamedTuple

from aerotrack.errors import InputError


class ModelFile(NamedTuple):
    name: str
    size: int
    sha256: str


class Model(NamedTuple):
    name: str
    used_by: tuple[str, ...]
    address: str | None
    """The folder on the web that holds the files, where a pinned one is known."""
    files: tuple[ModelFile, ...]


_SIAM_TRACKERS = "https://raw.githubusercontent.com/HonglinChu/SiamTrackers/248663fde6bf7c40190cf10ee396d5662919ecd3"

NANOTRACK = Model(
    "nanotrack-v3",
    ("nanotrack-lt", "nanotrack"),
    f"{_SIAM_TRACKERS}/NanoTrack/models/nanotrackv3",
    (
        ModelFile(
            "nanotrack_backbone.onnx", 1431635, "50be1320abf9384fd3479ea829f95e244cf3f3838190c5ab60c750fb8c1ce828"
        ),
        ModelFile("nanotrack_head.onnx", 1183740, "75357903be3f4817c965af16cb5a11fd32b1467f597a408405a98635ac63f61d"),
    ),
)
SAM2 = Model(
    "sam2.1-hiera-tiny",
    ("sam2",),
    "https://huggingface.co/facebook/sam2.1-hiera-tiny/resolve/de431c4043854a71d8101e17995dfe596bf101a5",
    (
        ModelFile("config.json", 5695, "860aff9751b139d83a4ad7df1e5535416fded533e0ead02625edbefcb9953cce"),
        ModelFile("model.safetensors", 155908064, "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7"),
    ),
)
NANOTRACK_V2 = Model(
    "nanotrack-v2",
    ("opencv-nano",),
    None,
    (
        ModelFile(
            "nanotrack_backbone_sim.onnx", 1056849, "530bdd0cd00f19afab79a863e71ba71e3312395a5dc9151af675082bdaaa2fc4"
        ),
        ModelFile(
            "nanotrack_head_sim.onnx", 726198, "0d8c0637be849f092cc7236cae02e55c8b9455ebe37ba50601d6115db4247cd9"
        ),
    ),
)
MODELS = (NANOTRACK, SAM2, NANOTRACK_V2)


def model_named(name: str) -> Model:
    """By its own name, or by that of a tracker that uses it."""
    for model in MODELS:
        if name.lower() in (model.name, *model.used_by):
            return model
    raise InputError(f"There is no model {name!r}. Choose from: {', '.join(model.name for model in MODELS)}.")
