"""The weights that trackers use. Those that can be downloaded are pinned by their SHA-256."""

from typing import NamedTuple

from aerotrack.core.errors import InputError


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


class Checkpoint(NamedTuple):
    """Weights that users fetch from their authors. No hash is known, so importing checks them against the network."""

    name: str
    used_by: tuple[str, ...]
    link: str
    channels: int
    """Of the network's first output."""
    template_pixels: int = 127


IMPORTED, EXPORTED = "weights.safetensors", ("embed.onnx", "match.onnx")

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
UDT = Model(
    "udt",
    ("udt",),
    "https://raw.githubusercontent.com/594422814/UDT_pytorch/81195d66335ab240dbe81c02b6f4c937660ed85f/train/work",
    (ModelFile("checkpoint.pth.tar", 82981, "a2e4fda41559569770f0456dde2ecf74c0c2cfae8f4f4bcaa4219b207c122d85"),),
)


def _from_the_hub(name: str, used_by: tuple[str, ...], commit: str, size: int, sha256: str) -> Model:
    return Model(
        name,
        used_by,
        f"https://huggingface.co/{name}/resolve/{commit}",
        (ModelFile("model.safetensors", size, sha256),),
    )


MOBILENET = _from_the_hub(
    "timm/mobilenetv3_small_100.lamb_in1k",
    ("deepstrcf", "eco", "ccot", "mcct", "asrcf", "tadt"),
    "76b303ec28c466e9df37f4745dfb7aef20ab87ae",
    10241912,
    "46d2c063b18125884c48937afa4c49e18128869e52e8db96df48bf0a4d7ff697",
)
RESNET = _from_the_hub(
    "timm/resnet18.a1_in1k",
    (),
    "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    46807446,
    "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
)
VGG = _from_the_hub(
    "timm/vgg16.tv_in1k",
    (),
    "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
    553432986,
    "57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8",
)
MODELS = (NANOTRACK, SAM2, UDT, MOBILENET, RESNET, VGG, NANOTRACK_V2)

_DRIVE = "https://drive.google.com/file/d/{}/view".format
SIAMFC = Checkpoint("siamfc", ("siamfc",), _DRIVE("1UdxuBQ1qtisoWYFZxLgMFJ9mJtGVw6n4"), 1)
SCSATT = Checkpoint("scsatt", ("scsatt",), _DRIVE("13p3FmNzBTkK4aREGBudvC-hdblsuYJTV"), 1, 135)
SIAMRPN = Checkpoint("siamrpn-alexnet", ("siamrpn",), _DRIVE("1t62x56Jl7baUzPTo0QrC4jJnwvPZm-2m"), 10)
DASIAMRPN_BIG = Checkpoint("dasiamrpn-big", ("dasiamrpn",), _DRIVE("1-vNVZxfbIplXHrqMHiJJYWXYWsOIvGsf"), 10)
DASIAMRPN_OTB = Checkpoint("dasiamrpn-otb", ("dasiamrpn-otb",), _DRIVE("1BtIkp5pB6aqePQGlMb2_Z7bfPy6XEj6H"), 10)
SIAMRPN_RESNET = Checkpoint("siamrpn++-resnet50", ("siamrpn++",), _DRIVE("1Q4-1563iPwV6wSf_lBHDj5CPFiGSlEPG"), 10)
SIAMRPN_MOBILE = Checkpoint(
    "siamrpn++-mobilenetv2", ("siamrpn++-mobile",), _DRIVE("1JB94pZTvB1ZByU-qSJn4ZAIfjLWE5EBJ"), 10
)
SIAMBAN = Checkpoint("siamban-resnet50", ("siamban",), _DRIVE("1SJwPUpTQm6xL44-8jLvDrSMhOzVsbLAZ"), 2)
RT_MDNET = Checkpoint("rt-mdnet", ("rt-mdnet",), "https://www.dropbox.com/s/lr8uft05zlo21an/rt-mdnet.pth?dl=0", 2, 107)
CHECKPOINTS = (SIAMFC, SCSATT, SIAMRPN, DASIAMRPN_BIG, DASIAMRPN_OTB, SIAMRPN_RESNET, SIAMRPN_MOBILE, SIAMBAN, RT_MDNET)


def model_named(name: str) -> Model | Checkpoint:
    """By its own name, or by that of a tracker that uses it."""
    known: list[Model | Checkpoint] = [*MODELS, *CHECKPOINTS]
    for model in known:
        if name.lower() in (model.name, *model.used_by):
            return model
    raise InputError(f"There is no model {name!r}. Choose from: {', '.join(model.name for model in known)}.")
