"""Results as supervision's `Detections`."""

import numpy as np
import supervision

from aerotrack.core.classes import ClassNumbers
from aerotrack.core.results import Result, State
from aerotrack.core.steps import Step, Target
from aerotrack.io.exports.annotations import class_name, class_number


def to_detections(found: Step | Result) -> supervision.Detections:
    """Convert a step, or one tracker's result, for supervision's annotators and tools.

    Parameters
    ----------
    found : Step or Result
        From `aerotrack.track` or `aerotrack.scan`, or from `Tracker.update`.

    Returns
    -------
    supervision.Detections
        A row for each target that is not lost, with its ``tracker_id``, ``confidence``, ``class_id`` and
        ``class_name``. A class has the number that your detector gave it, or else one that it keeps for the whole run.
        A step whose tracker segments its targets gives masks too.

    Examples
    --------
    >>> for step in aerotrack.track("flight.mp4", (412, 230, 48, 26)):
    ...     annotated = supervision.BoxAnnotator().annotate(step.image.copy(), to_detections(step))
    """
    everything = found.targets if isinstance(found, Step) else [Target(1, "", found)]
    classes = found.classes if isinstance(found, Step) else ClassNumbers()
    class_numbers = {target.id: class_number(target, classes) for target in everything}
    targets = [target for target in everything if target.result.state != State.LOST]
    if not targets:
        return supervision.Detections.empty()
    boxes = np.array([target.result.box for target in targets])
    masks = [target.result.mask for target in targets]
    whole_masks = None
    if isinstance(found, Step) and all(masks):
        whole_masks = np.array([mask.in_frame(found.image.shape) for mask in masks if mask])
    return supervision.Detections(
        xyxy=np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]),
        mask=whole_masks,
        confidence=np.array([target.result.confidence for target in targets]),
        class_id=np.array([class_numbers[target.id] for target in targets]),
        tracker_id=np.array([target.id for target in targets]),
        data={"class_name": np.array([class_name(target) for target in targets])},
    )
