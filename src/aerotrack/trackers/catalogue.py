"""The built-in trackers, and what is known of each. `measured.csv` is written by benchmarks/figures.py."""

import csv
from importlib.resources import files
from typing import NamedTuple

# How a tracker was verified.
_AGAINST_RUN = "against its published run"
_MECHANISMS = "mechanism tests; no published run"
_UNTRAINED = "network verified; not run with trained weights"

# What it needs. "deep" is the extra that installs PyTorch, and a checkpoint is one that users fetch themselves.
_WEIGHTS_AND_DEEP = "weights, deep"
_CHECKPOINT_AND_DEEP = "checkpoint, deep"


class Entry(NamedTuple):
    """Where a tracker's code is, and what `aerotrack list` says of it."""

    location: str
    """Its `module:Class`, within `aerotrack.trackers`."""
    paper: str
    summary: str
    verified: str
    needs: str = "nothing"


RECOMMENDED = {
    "lightfc-lt": Entry(
        "siamese.lightfc_lt:LightfcLt",
        "ours, on LightFC and NanoTrack",
        "The most accurate; finds a lost target",
        verified="real clips",
        needs="weights",
    ),
    "nanotrack-lt": Entry(
        "siamese.nanotrack_lt:NanotrackLt",
        "ours, on NanoTrack",
        "The same with one network, and faster",
        verified="real clips",
        needs="weights",
    ),
    "dartcf-lt": Entry(
        "dcf.handcrafted.dartcf:Dartcf",
        "ours, on DARTCF",
        "The same without weights, and fastest",
        verified="real clips",
    ),
    "sam2": Entry(
        "sam2.tracker:Sam2",
        "ours, on SAM 2.1",
        "Slow, precise, gives masks",
        verified="real clips",
        needs="weights, deep",
    ),
}
HAND_CRAFTED = {
    "dartcf": Entry("dcf.handcrafted.dartcf:Dartcf", "Zhang, JSTARS 2023", "Dynamic regularisation", _MECHANISMS),
    "kcf": Entry("dcf.handcrafted.kcf:Kcf", "Henriques, TPAMI 2015", "Gaussian kernel", _AGAINST_RUN),
    "dsst": Entry("dcf.handcrafted.dsst:Dsst", "Danelljan, BMVC 2014", "Scale filter", _AGAINST_RUN),
    "fdsst": Entry("dcf.handcrafted.dsst:Fdsst", "Danelljan, TPAMI 2017", "Compressed DSST", _AGAINST_RUN),
    "samf": Entry("dcf.handcrafted.kcf:Samf", "Li, ECCVW 2014", "KCF with colour and scales", _AGAINST_RUN),
    "kcc": Entry("dcf.handcrafted.staple:Kcc", "Wang, AAAI 2018", "Kernel correlator for scale", _AGAINST_RUN),
    "staple-ca": Entry("dcf.handcrafted.staple:StapleCa", "Mueller, CVPR 2017", "Colour and context", _AGAINST_RUN),
    "srdcf": Entry("dcf.handcrafted.srdcf:Srdcf", "Danelljan, ICCV 2015", "Spatial penalty", _AGAINST_RUN),
    "bacf": Entry("dcf.handcrafted.bacf:Bacf", "Galoogahi, ICCV 2017", "Real background samples", _AGAINST_RUN),
    "strcf": Entry("dcf.handcrafted.strcf:Strcf", "Li, CVPR 2018", "Temporal penalty", _AGAINST_RUN),
    "csrdcf": Entry("dcf.handcrafted.csrdcf:Csrdcf", "Lukežič, CVPR 2017", "Reliability maps", _AGAINST_RUN),
    "eco-hc": Entry("dcf.handcrafted.eco:EcoHc", "Danelljan, CVPR 2017", "Factorised, sample mixture", _AGAINST_RUN),
    "arcf": Entry("dcf.handcrafted.bacf:Arcf", "Huang, ICCV 2019", "Aberrance repression", _AGAINST_RUN),
    "autotrack": Entry(
        "dcf.handcrafted.autotrack:Autotrack", "Li, CVPR 2020", "Self-tuned regularisation", _AGAINST_RUN
    ),
    "amcf": Entry("dcf.handcrafted.amcf:Amcf", "Li, IROS 2020", "Memory of views", _MECHANISMS),
    "dr2track": Entry("dcf.handcrafted.dr2track:Dr2track", "Fu, IROS 2020", "Distractor repression", _MECHANISMS),
    "meem": Entry("meem.tracker:Meem", "Zhang, ECCV 2014", "SVM with snapshots", _MECHANISMS),
    "muster": Entry("muster.tracker:Muster", "Hong, CVPR 2015", "Key-point memory", _MECHANISMS),
}
DEEP_FEATURES = {
    "deepstrcf": Entry(
        "dcf.deep.deepstrcf:Deepstrcf", "Li, CVPR 2018", "STRCF with a deep twin", _AGAINST_RUN, needs=_WEIGHTS_AND_DEEP
    ),
    "eco": Entry(
        "dcf.deep.ccot:Eco", "Danelljan, CVPR 2017", "Factorised, sample mixture", _AGAINST_RUN, needs=_WEIGHTS_AND_DEEP
    ),
    "ccot": Entry(
        "dcf.deep.ccot:Ccot", "Danelljan, ECCV 2016", "Continuous convolution", _AGAINST_RUN, needs=_WEIGHTS_AND_DEEP
    ),
    "mcct": Entry("dcf.deep.mcct:Mcct", "Wang, CVPR 2018", "Seven experts", _AGAINST_RUN, needs=_WEIGHTS_AND_DEEP),
    "asrcf": Entry(
        "dcf.deep.asrcf:Asrcf", "Dai, CVPR 2019", "Learnt spatial weight", _AGAINST_RUN, needs=_WEIGHTS_AND_DEEP
    ),
    "tadt": Entry("siamese.tadt:Tadt", "Li, CVPR 2019", "Target-aware channels", _AGAINST_RUN, needs=_WEIGHTS_AND_DEEP),
    "udt": Entry("dcf.deep.udt:Udt", "Wang, CVPR 2019", "Unsupervised features", _AGAINST_RUN, needs=_WEIGHTS_AND_DEEP),
}
NETWORKS = {
    "nanotrack": Entry(
        "siamese.nanotrack:Nanotrack", "Chu, version 3", "Small Siamese network", _AGAINST_RUN, needs="weights"
    ),
    "siamfc": Entry(
        "siamese.siamfc:Siamfc",
        "Bertinetto, ECCVW 2016",
        "Cross-correlation",
        _UNTRAINED,
        needs=_CHECKPOINT_AND_DEEP,
    ),
    "scsatt": Entry(
        "siamese.siamfc:Scsatt",
        "Rahman, Access 2020",
        "SiamFC with attention",
        _UNTRAINED,
        needs=_CHECKPOINT_AND_DEEP,
    ),
    "siamrpn": Entry(
        "siamese.siamrpn:Siamrpn", "Li, CVPR 2018", "Region proposals", _UNTRAINED, needs=_CHECKPOINT_AND_DEEP
    ),
    "dasiamrpn": Entry(
        "siamese.dasiamrpn:Dasiamrpn",
        "Zhu, ECCV 2018",
        "Distractor-aware",
        _UNTRAINED,
        needs=_CHECKPOINT_AND_DEEP,
    ),
    "dasiamrpn-otb": Entry(
        "siamese.dasiamrpn:DasiamrpnOtb",
        "Zhu, ECCV 2018",
        "Half as wide",
        _UNTRAINED,
        needs=_CHECKPOINT_AND_DEEP,
    ),
    "siamrpn++": Entry(
        "siamese.siamrpn:SiamrpnResnet",
        "Li, CVPR 2019",
        "ResNet-50 levels",
        _UNTRAINED,
        needs=_CHECKPOINT_AND_DEEP,
    ),
    "siamrpn++-mobile": Entry(
        "siamese.siamrpn:SiamrpnMobile",
        "Li, CVPR 2019",
        "On MobileNetV2",
        _UNTRAINED,
        needs=_CHECKPOINT_AND_DEEP,
    ),
    "siamban": Entry(
        "siamese.siamrpn:Siamban", "Chen, CVPR 2020", "No anchors", _UNTRAINED, needs=_CHECKPOINT_AND_DEEP
    ),
    "rt-mdnet": Entry(
        "rt_mdnet:RtMdnet",
        "Jung, ECCV 2018",
        "Classifier trained online",
        _UNTRAINED,
        needs=_CHECKPOINT_AND_DEEP,
    ),
}
PEERS = {
    "opencv-csrt": Entry("opencv:Csrt", "OpenCV", "CSRT", verified="", needs="the contrib wheel"),
    "opencv-kcf": Entry("opencv:Kcf", "OpenCV", "KCF", verified="", needs="the contrib wheel"),
    "opencv-nano": Entry("opencv:Nano", "OpenCV", "TrackerNano", verified="", needs="weights"),
}

TRACKERS = RECOMMENDED | HAND_CRAFTED | DEEP_FEATURES | NETWORKS
FILTERS = [name for name, entry in TRACKERS.items() if entry.location.startswith("dcf.") and name not in RECOMMENDED]
"""The correlation filters: each can also run under the long-term layer."""
GROUPS = {
    "Start with one of these": RECOMMENDED,
    "As published: hand-crafted features": HAND_CRAFTED,
    "As published: deep features": DEEP_FEATURES,
    "As published: networks": NETWORKS,
    "For comparison": PEERS,
}
HEADER = "Tracker", "Idea", "Paper", "Needs", "AUC", "× CSRT", "Verified"


def measured() -> dict[str, dict[str, str]]:
    """Return each tracker's row of `measured.csv`, by its name."""
    text = files(__package__).joinpath("measured.csv").read_text("utf-8")
    return {row["tracker"]: row for row in csv.DictReader(text.splitlines())}


def table(entries: dict[str, Entry]) -> list[tuple[str, ...]]:
    """Return a row under `HEADER` for each entry. A figure that was not measured is left blank."""
    all_figures = measured()
    rows: list[tuple[str, ...]] = []
    for name, entry in entries.items():
        figures = all_figures.get(name, {})
        auc = figures.get("auc", "")
        speed = figures.get("speed", "")
        rows.append((name, entry.summary, entry.paper, entry.needs, auc, speed, entry.verified))
    return rows
