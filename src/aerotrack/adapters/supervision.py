"""Results as supervision's `Detections`."""

import numpy as np
import supervision

from aerotrack.core.results import Result, State
from aerotrack.core.steps import Step, Target
from aerotrack.io.exports.annotations import class_name


def to_detections(found: Step | Result) -> supervision.Detections:
    """A row for each target that is not lost. Masks come too, for a step whose tracker gives them."""
    targets = found.visible if isinstance(found, Step) else [Target(1, "", found)] * (found.state != State.LOST)
    if not targets:
        return supervision.Detections.empty()
    boxes, masks = np.array([target.result.box for target in targets]), [target.result.mask for target in targets]
    labels = list(dict.fromkeys(map(class_name, found.targets if isinstance(found, Step) else targets)))
    whole = [mask.in_frame(found.image.shape) for mask in masks if mask] if isinstance(found, Step) else []
    return supervision.Detections(
        xyxy=np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]),
        mask=np.array(whole) if len(whole) == len(targets) else None,
        confidence=np.array([target.result.confidence for target in targets]),
        class_id=np.array([labels.index(class_name(target)) for target in targets]),
        tracker_id=np.array([target.id for target in targets]),
        data={"class_name": np.array([class_name(target) for target in targets])},
    )
