"""The weights that trackers use. Those that can be downloaded are pinned by their SHA-256."""

from typing import NamedTuple

from aerotrack.core.errors import InputError


class ModelFile(NamedTuple):
    """One file of a model, with what it is checked against."""

    name: str
    size: int
    """In bytes."""
    sha256: str


class Model(NamedTuple):
    """Weights whose files are known exactly, and are used as they were published."""

    name: str
    used_by: tuple[str, ...]
    """The trackers that use it by default."""
    address: str
    """The folder on the web that holds the files, at a pinned commit."""
    files: tuple[ModelFile, ...]

    @property
    def megabytes(self) -> float:
        """The size of its download."""
        return sum(file.size for file in self.files) / 1e6


class Checkpoint(NamedTuple):
    """Weights that users fetch from their authors. No hash is known, so importing checks them against the network."""

    name: str
    used_by: tuple[str, ...]
    link: str
    channels: int
    """Of the network's first output: 1 for a response map, or else 2 class logits for each anchor."""
    template_pixels: int = 127
    """The side of the target's crop."""
    file_in_folder: str | None = None
    """Its name, where the link is to a folder."""


IMPORTED_FILE = "weights.safetensors"
"""The file in which an imported checkpoint is kept."""
EXPORTED_FILES = "embed.onnx", "match.onnx"
"""The files of a Siamese network's two halves, once it is exported."""

_SIAM_TRACKERS = "https://raw.githubusercontent.com/HonglinChu/SiamTrackers/248663fde6bf7c40190cf10ee396d5662919ecd3"
_LIGHTFC_DEPLOY = "https://raw.githubusercontent.com/EDOGing/LightFC_Deploy/f57c00f848deed145c27c44af8cb668766b5739e"

NANOTRACK = Model(
    name="nanotrack-v3",
    used_by=("lightfc-lt", "nanotrack-lt", "nanotrack"),
    address=f"{_SIAM_TRACKERS}/NanoTrack/models/nanotrackv3",
    files=(
        ModelFile(
            name="nanotrack_backbone.onnx",
            size=1431635,
            sha256="50be1320abf9384fd3479ea829f95e244cf3f3838190c5ab60c750fb8c1ce828",
        ),
        ModelFile(
            name="nanotrack_head.onnx",
            size=1183740,
            sha256="75357903be3f4817c965af16cb5a11fd32b1467f597a408405a98635ac63f61d",
        ),
    ),
)
# Its authors publish on Google Drive. This is a third party's 8-bit export, which could not be compared with theirs.
LIGHTFC = Model(
    name="lightfc",
    used_by=("lightfc-lt",),
    address=f"{_LIGHTFC_DEPLOY}/LightFC_web/quantized",
    files=(
        ModelFile(
            name="lightfc_w8a8_tracking_opset12.onnx",
            size=3396344,
            sha256="52eb198f1bed52644bb6efda8396a646bfcc321ccfa86e949e50f0317e9e209c",
        ),
    ),
)
SAM2 = Model(
    name="sam2.1-hiera-tiny",
    used_by=("sam2",),
    address="https://huggingface.co/facebook/sam2.1-hiera-tiny/resolve/de431c4043854a71d8101e17995dfe596bf101a5",
    files=(
        ModelFile(
            name="config.json",
            size=5695,
            sha256="860aff9751b139d83a4ad7df1e5535416fded533e0ead02625edbefcb9953cce",
        ),
        ModelFile(
            name="model.safetensors",
            size=155908064,
            sha256="48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
        ),
    ),
)
NANOTRACK_V2 = Model(
    name="nanotrack-v2",
    used_by=("opencv-nano",),
    address=f"{_SIAM_TRACKERS}/NanoTrack/models/nanotrackv2",
    files=(
        ModelFile(
            name="nanotrack_backbone_sim.onnx",
            size=1056849,
            sha256="530bdd0cd00f19afab79a863e71ba71e3312395a5dc9151af675082bdaaa2fc4",
        ),
        ModelFile(
            name="nanotrack_head_sim.onnx",
            size=726198,
            sha256="0d8c0637be849f092cc7236cae02e55c8b9455ebe37ba50601d6115db4247cd9",
        ),
    ),
)
UDT = Model(
    name="udt",
    used_by=("udt",),
    address="https://raw.githubusercontent.com/594422814/UDT_pytorch/81195d66335ab240dbe81c02b6f4c937660ed85f/train/work",
    files=(
        ModelFile(
            name="checkpoint.pth.tar",
            size=82981,
            sha256="a2e4fda41559569770f0456dde2ecf74c0c2cfae8f4f4bcaa4219b207c122d85",
        ),
    ),
)


def _from_the_hub(name: str, used_by: tuple[str, ...], commit: str, size: int, sha256: str) -> Model:
    address = f"https://huggingface.co/{name}/resolve/{commit}"
    return Model(name, used_by, address, files=(ModelFile("model.safetensors", size, sha256),))


MOBILENET = _from_the_hub(
    name="timm/mobilenetv3_small_100.lamb_in1k",
    used_by=("deepstrcf", "eco", "ccot", "mcct", "asrcf", "tadt"),
    commit="76b303ec28c466e9df37f4745dfb7aef20ab87ae",
    size=10241912,
    sha256="46d2c063b18125884c48937afa4c49e18128869e52e8db96df48bf0a4d7ff697",
)
RESNET = _from_the_hub(
    name="timm/resnet18.a1_in1k",
    used_by=(),
    commit="491b427b45c94c7fb0e78b5474cc919aff584bbf",
    size=46807446,
    sha256="80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
)
VGG = _from_the_hub(
    name="timm/vgg16.tv_in1k",
    used_by=(),
    commit="b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
    size=553432986,
    sha256="57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8",
)
MODELS = (NANOTRACK, LIGHTFC, SAM2, UDT, MOBILENET, RESNET, VGG, NANOTRACK_V2)
RECOMMENDED = (NANOTRACK, LIGHTFC)
"""What the recommended tracker needs. Only permissively licensed weights belong here: these are Apache-2.0 and MIT."""

_DRIVE = "https://drive.google.com/file/d/{}/view".format
_DRIVE_FOLDER = "https://drive.google.com/open?id={}".format
SIAMFC = Checkpoint(
    name="siamfc",
    used_by=("siamfc",),
    link=_DRIVE("1UdxuBQ1qtisoWYFZxLgMFJ9mJtGVw6n4"),
    channels=1,
)
SCSATT = Checkpoint(
    name="scsatt",
    used_by=("scsatt",),
    link=_DRIVE("13p3FmNzBTkK4aREGBudvC-hdblsuYJTV"),
    channels=1,
    template_pixels=135,
)
SIAMRPN = Checkpoint(
    name="siamrpn-alexnet",
    used_by=("siamrpn",),
    link=_DRIVE_FOLDER("1t62x56Jl7baUzPTo0QrC4jJnwvPZm-2m"),
    file_in_folder="model.pth",
    channels=10,
)
DASIAMRPN_BIG = Checkpoint(
    name="dasiamrpn-big",
    used_by=("dasiamrpn",),
    link=_DRIVE("1-vNVZxfbIplXHrqMHiJJYWXYWsOIvGsf"),
    channels=10,
)
DASIAMRPN_OTB = Checkpoint(
    name="dasiamrpn-otb",
    used_by=("dasiamrpn-otb",),
    link=_DRIVE_FOLDER("1BtIkp5pB6aqePQGlMb2_Z7bfPy6XEj6H"),
    file_in_folder="SiamRPNOTB.model",
    channels=10,
)
SIAMRPN_RESNET = Checkpoint(
    name="siamrpn++-resnet50",
    used_by=("siamrpn++",),
    link=_DRIVE_FOLDER("1Q4-1563iPwV6wSf_lBHDj5CPFiGSlEPG"),
    file_in_folder="model.pth",
    channels=10,
)
SIAMRPN_MOBILE = Checkpoint(
    name="siamrpn++-mobilenetv2",
    used_by=("siamrpn++-mobile",),
    link=_DRIVE_FOLDER("1JB94pZTvB1ZByU-qSJn4ZAIfjLWE5EBJ"),
    file_in_folder="model.pth",
    channels=10,
)
SIAMBAN = Checkpoint(
    name="siamban-resnet50",
    used_by=("siamban",),
    link=_DRIVE("1SJwPUpTQm6xL44-8jLvDrSMhOzVsbLAZ"),
    channels=2,
)
RT_MDNET = Checkpoint(
    name="rt-mdnet",
    used_by=("rt-mdnet",),
    link="https://www.dropbox.com/s/lr8uft05zlo21an/rt-mdnet.pth?dl=0",
    channels=2,
    template_pixels=107,
)
CHECKPOINTS = (SIAMFC, SCSATT, SIAMRPN, DASIAMRPN_BIG, DASIAMRPN_OTB, SIAMRPN_RESNET, SIAMRPN_MOBILE, SIAMBAN, RT_MDNET)


def model_named(name: str) -> Model | Checkpoint:
    """Find a model by its own name, or the first of those that a tracker of this name uses."""
    return models_named(name)[0]


def models_named(name: str) -> list[Model | Checkpoint]:
    """Find a model by its own name, or all that a tracker of this name uses."""
    known: list[Model | Checkpoint] = [*MODELS, *CHECKPOINTS]
    if found := [model for model in known if name.lower() in (model.name, *model.used_by)]:
        return found
    choices = ", ".join(model.name for model in known)
    raise InputError(f"There is no model {name!r}. Choose from: {choices}.")
