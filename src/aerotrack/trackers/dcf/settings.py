"""The settings of every correlation filter. Each tracker changes the defaults to its authors'."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from aerotrack.core.errors import InputError
from aerotrack.core.settings import Settings, about, defaults_of

Scaling = Literal["none", "search", "climb", "filter", "fine", "kernel"]
_ABOUT_SCALING = (
    "How size is followed: not at all; by trying every scale; by trying them while the peak rises; by DSST's filter;"
    " by that filter, between its levels; by KCC's correlator"
)

SEARCHES = "search", "climb"
"""The ways of scaling that run a filter at several scales."""
SCALE_FILTER_VALUES = {"scales": 33, "scale_step": 1.03, "scale_penalty": 1.0, "scale_rate": 0.025, "scale_width": 0.5}
"""What suits a scale filter. On the few, close levels of a search, it would never change the size."""
# The settings that each way of scaling has no use for.
_IDLE_BY_SCALING = {
    "none": ("scales", "scale_step", "scale_penalty", "scale_rate", "scale_width"),
    "search": ("scale_rate", "scale_width"),
    "climb": ("scale_rate", "scale_width"),
    "kernel": ("scale_width",),
}


class FilterSettings(Settings, frozen=True, kw_only=True):
    """The window, the label and the estimation of scale. The defaults are ARCF's."""

    padding: Annotated[float, about("The window's size over the target's", 1.5, 10)] = 5.0
    cell: Annotated[float, about("A cell's side in the frame's pixels, within the resolutions", 1, 16)] = 4.0
    min_resolution: Annotated[int, about("The window's least side, at four pixels a cell", 32, 512)] = 150
    max_resolution: Annotated[int, about("Its greatest side", 32, 512)] = 200
    label_width: Annotated[float, about("The label's σ over the root of the target's area", 0.01, 1)] = 1 / 16
    between_cells: Annotated[bool, about("Place the peak to a fraction of a cell")] = True
    momentum: Annotated[float, about("The share of the last step by which the window moves ahead", 0, 1)] = 0.0
    scaling: Annotated[Scaling, about(_ABOUT_SCALING)] = "filter"
    scales: Annotated[int, about("Levels of scale, an odd number", 1, 99)] = 33
    scale_step: Annotated[float, about("Ratio between levels", 1.001, 1.2)] = 1.03
    scale_penalty: Annotated[float, about("What multiplies the peak at another scale", 0, 2)] = 1.0
    scale_rate: Annotated[float, about("The scale filter's learning rate", 0, 1)] = 0.025
    scale_width: Annotated[float, about("Its label's σ over the root of the number of levels", 0.05, 2)] = 0.5

    def __post_init__(self) -> None:
        if self.scales % 2 == 0:
            raise InputError(f"The setting scales must be odd, not {self.scales}.")
        if self.min_resolution > self.max_resolution:
            raise InputError("The setting min_resolution must not exceed max_resolution.")

    @classmethod
    def implied_by(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        if defaults_of(cls)["scaling"] not in SEARCHES:
            return {}
        if given.get("scaling") in ("filter", "fine"):
            return dict(SCALE_FILTER_VALUES)
        if given.get("scaling") == "kernel":  # Its peak is so flat that a search's penalty would hold the size.
            return {"scale_penalty": 1.0}
        return {}

    def switched_off(self) -> dict[str, str]:
        switches = dict.fromkeys(_IDLE_BY_SCALING.get(self.scaling, ()), "scaling")
        if self.min_resolution == self.max_resolution:
            switches["cell"] = "min_resolution"
        return switches


# Settings that many filters have, each with a default of its own.
LearningRate = Annotated[float, about("The appearance model's learning rate", 0, 1)]
Regularisation = Annotated[float, about("λ, the weight of the filter's norm", 1e-9, 1e6)]
Iterations = Annotated[int, about("The solver's iterations a frame", 1, 100)]
