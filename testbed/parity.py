"""The parity fixtures' synthetic weights."""

import zlib

import numpy as np
import torch

from aerotrack.networks.weights import catalogue

FIXTURES = {
    "siamfc": catalogue.SIAMFC,
    "scsatt": catalogue.SCSATT,
    "dasiamrpn_big": catalogue.DASIAMRPN_BIG,
    "dasiamrpn_otb": catalogue.DASIAMRPN_OTB,
    "siamrpn_alex_dwxcorr": catalogue.SIAMRPN,
    "siamrpn_r50_l234_dwxcorr": catalogue.SIAMRPN_RESNET,
    "siamrpn_mobilev2_l234_dwxcorr": catalogue.SIAMRPN_MOBILE,
    "siamban_r50_l234": catalogue.SIAMBAN,
}


def uniform(name, shape):
    return np.random.RandomState(zlib.crc32(name.encode())).random_sample(shape)


def filled(key, shape, stem_gain):
    u = 2 * uniform(key, shape) - 1
    if key.endswith("num_batches_tracked"):
        return torch.tensor(0)
    if len(shape) > 1:
        value = u * np.sqrt((9 if shape[1] == 1 else 3) / np.prod(shape[1:])) * (stem_gain if shape[1] == 3 else 1)
    else:
        rules = {"running_var": (1 + u / 4) / 1024, "weight": (1 + u / 4) / 32, "bias": u / 8, "running_mean": u / 8}
        value = rules.get(key.split(".")[-1], 1 + u / 2)
    return torch.from_numpy(value.astype(np.float32))


def weights(layout):
    return {key: filled(key, x["shape"], layout["fixture"]["stem_gain"]) for key, x in layout["tensors"].items()}
