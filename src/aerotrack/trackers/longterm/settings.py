"""The long-term layer's settings."""

from typing import Annotated

from aerotrack.core.settings import Settings, about


class LongTermSettings(Settings, frozen=True, kw_only=True):
    """`alibi` switches the `BackgroundCheck`, `sketches` the `CoarseTemplates`, and `rivals` the `Distractors`."""

    search_budget: Annotated[int, about("Most views of a frame while searching; 1 never searches", 1, 64)] = 6
    camera_motion: Annotated[bool, about("Move the prediction with the camera")] = True
    velocity: Annotated[bool, about("Move the prediction at the target's own speed")] = True
    identity_check: Annotated[bool, about("Check candidates against stored examples")] = True
    alibi: Annotated[bool, about("Rule out what was there while the target was elsewhere")] = True
    sketches: Annotated[bool, about("Search the whole frame, led by tiny pictures of the target")] = True
    rivals: Annotated[bool, about("Follow look-alikes, so that none is swapped in")] = True
