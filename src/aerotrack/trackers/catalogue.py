"""The built-in trackers, and what is known of each. `measured.csv` is written by benchmarks/figures.py."""

import csv
from importlib.resources import files
from typing import NamedTuple

RUN, NO_RUN = "against its published run", "mechanism tests; no published run"


class Entry(NamedTuple):
    location: str
    paper: str
    summary: str
    checked: str = RUN
    needs: str = "nothing"


RECOMMENDED = {
    "nanotrack-lt": Entry(
        "siamese.nanotrack_lt:NanotrackLt",
        "ours, on NanoTrack",
        "Accurate, fast, finds a lost target",
        "real clips",
        "weights",
    ),
    "dartcf-lt": Entry(
        "dcf.handcrafted.dartcf:Dartcf", "ours, on DARTCF", "The same without weights, and faster", "real clips"
    ),
    "sam2": Entry("sam2.tracker:Sam2", "ours, on SAM 2.1", "Slow, precise, gives masks", "real clips", "weights, deep"),
}
HAND_CRAFTED = {
    "dartcf": Entry("dcf.handcrafted.dartcf:Dartcf", "Zhang, JSTARS 2023", "Dynamic regularisation", NO_RUN),
    "kcf": Entry("dcf.handcrafted.kcf:Kcf", "Henriques, TPAMI 2015", "Gaussian kernel"),
    "dsst": Entry("dcf.handcrafted.dsst:Dsst", "Danelljan, BMVC 2014", "Scale filter"),
    "fdsst": Entry("dcf.handcrafted.dsst:Fdsst", "Danelljan, TPAMI 2017", "Compressed DSST"),
    "samf": Entry("dcf.handcrafted.kcf:Samf", "Li, ECCVW 2014", "KCF with colour and scales"),
    "kcc": Entry("dcf.handcrafted.staple:Kcc", "Wang, AAAI 2018", "Kernel correlator for scale"),
    "staple-ca": Entry("dcf.handcrafted.staple:StapleCa", "Mueller, CVPR 2017", "Colour and context"),
    "srdcf": Entry("dcf.handcrafted.srdcf:Srdcf", "Danelljan, ICCV 2015", "Spatial penalty"),
    "bacf": Entry("dcf.handcrafted.bacf:Bacf", "Galoogahi, ICCV 2017", "Real background samples"),
    "strcf": Entry("dcf.handcrafted.strcf:Strcf", "Li, CVPR 2018", "Temporal penalty"),
    "csrdcf": Entry("dcf.handcrafted.csrdcf:Csrdcf", "Lukežič, CVPR 2017", "Reliability maps"),
    "eco-hc": Entry("dcf.handcrafted.eco:EcoHc", "Danelljan, CVPR 2017", "Factorised, sample mixture"),
    "arcf": Entry("dcf.handcrafted.bacf:Arcf", "Huang, ICCV 2019", "Aberrance repression"),
    "autotrack": Entry("dcf.handcrafted.autotrack:Autotrack", "Li, CVPR 2020", "Self-tuned regularisation"),
    "amcf": Entry("dcf.handcrafted.amcf:Amcf", "Li, IROS 2020", "Memory of views", NO_RUN),
    "dr2track": Entry("dcf.handcrafted.dr2track:Dr2track", "Fu, IROS 2020", "Distractor repression", NO_RUN),
    "meem": Entry("meem.tracker:Meem", "Zhang, ECCV 2014", "SVM with snapshots", NO_RUN),
    "muster": Entry("muster.tracker:Muster", "Hong, CVPR 2015", "Key-point memory", NO_RUN),
}
_DEEP, _OWN = "weights, deep", "checkpoint, deep"
_UNTRAINED = "network verified; not run with trained weights"
DEEP_FEATURES = {
    "deepstrcf": Entry("dcf.deep.deepstrcf:Deepstrcf", "Li, CVPR 2018", "STRCF with a deep twin", RUN, _DEEP),
    "eco": Entry("dcf.deep.ccot:Eco", "Danelljan, CVPR 2017", "Factorised, sample mixture", RUN, _DEEP),
    "ccot": Entry("dcf.deep.ccot:Ccot", "Danelljan, ECCV 2016", "Continuous convolution", RUN, _DEEP),
    "mcct": Entry("dcf.deep.mcct:Mcct", "Wang, CVPR 2018", "Seven experts", RUN, _DEEP),
    "asrcf": Entry("dcf.deep.asrcf:Asrcf", "Dai, CVPR 2019", "Learnt spatial weight", RUN, _DEEP),
    "tadt": Entry("siamese.tadt:Tadt", "Li, CVPR 2019", "Target-aware channels", RUN, _DEEP),
    "udt": Entry("dcf.deep.udt:Udt", "Wang, CVPR 2019", "Unsupervised features", RUN, _DEEP),
}
NETWORKS = {
    "nanotrack": Entry("siamese.nanotrack:Nanotrack", "Chu, version 3", "Small Siamese network", RUN, "weights"),
    "siamfc": Entry("siamese.siamfc:Siamfc", "Bertinetto, ECCVW 2016", "Cross-correlation", _UNTRAINED, _OWN),
    "scsatt": Entry("siamese.siamfc:Scsatt", "Rahman, Access 2020", "SiamFC with attention", _UNTRAINED, _OWN),
    "siamrpn": Entry("siamese.siamrpn:Siamrpn", "Li, CVPR 2018", "Region proposals", _UNTRAINED, _OWN),
    "dasiamrpn": Entry("siamese.dasiamrpn:Dasiamrpn", "Zhu, ECCV 2018", "Distractor-aware", _UNTRAINED, _OWN),
    "dasiamrpn-otb": Entry("siamese.dasiamrpn:DasiamrpnOtb", "Zhu, ECCV 2018", "Half as wide", _UNTRAINED, _OWN),
    "siamrpn++": Entry("siamese.siamrpn:SiamrpnResnet", "Li, CVPR 2019", "ResNet-50 levels", _UNTRAINED, _OWN),
    "siamrpn++-mobile": Entry("siamese.siamrpn:SiamrpnMobile", "Li, CVPR 2019", "On MobileNetV2", _UNTRAINED, _OWN),
    "siamban": Entry("siamese.siamrpn:Siamban", "Chen, CVPR 2020", "No anchors", _UNTRAINED, _OWN),
    "rt-mdnet": Entry("rt_mdnet:RtMdnet", "Jung, ECCV 2018", "Classifier trained online", _UNTRAINED, _OWN),
}
PEERS = {
    "opencv-csrt": Entry("opencv:Csrt", "OpenCV", "CSRT", "", "the contrib wheel"),
    "opencv-kcf": Entry("opencv:Kcf", "OpenCV", "KCF", "", "the contrib wheel"),
    "opencv-nano": Entry("opencv:Nano", "OpenCV", "TrackerNano", "", "weights"),
}
TRACKERS = RECOMMENDED | HAND_CRAFTED | DEEP_FEATURES | NETWORKS
FILTERS = [name for name, entry in TRACKERS.items() if entry.location.startswith("dcf.") and name not in RECOMMENDED]
GROUPS = {
    "Start with one of these": RECOMMENDED,
    "As published: hand-crafted features": HAND_CRAFTED,
    "As published: deep features": DEEP_FEATURES,
    "As published: networks": NETWORKS,
    "For comparison": PEERS,
}
HEADER = "Tracker", "Idea", "Paper", "Needs", "AUC", "× CSRT", "Verified"


def measured() -> dict[str, dict[str, str]]:
    rows = csv.DictReader(files(__package__).joinpath("measured.csv").read_text("utf-8").splitlines())
    return {row["tracker"]: row for row in rows}


def table(entries: dict[str, Entry]) -> list[tuple[str, ...]]:
    """Rows under `HEADER`."""
    figures = measured()
    return [
        (
            name,
            e.summary,
            e.paper,
            e.needs,
            *(figures.get(name, {}).get(key, "") for key in ("auc", "speed")),
            e.checked,
        )
        for name, e in entries.items()
    ]
