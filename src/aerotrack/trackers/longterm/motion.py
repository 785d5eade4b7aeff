"""Where the target is expected: one prediction to go by, and two to fall back on."""

from dataclasses import replace

from aerotrack.core.boxes import Box
from aerotrack.core.similarity import Similarity
from aerotrack.numerics.motion_model import MotionModel

# An anchor older than this says less about where a lost target went than the track itself does.
_ROLLBACK_SECONDS = 1.5
# In spans. A track that is further than this from a recent anchor has left the target's course.
_VEERING_SPANS = 0.4
# The track becomes the anchor only if the target is beyond doubt again this much later.
_ANCHOR_DELAY_SECONDS = 0.09


class TargetMotion:
    """Three motion models of one target. Places and velocities are complex numbers, x + iy, in pixels."""

    def __init__(self, box: Box, velocity: complex) -> None:
        self.track = replace(MotionModel.at(box), velocity=velocity)
        """Follows every accepted candidate, and moves with the camera. It gives the prediction."""
        self.without_camera = MotionModel.at(box)
        """Follows the same candidates as if the camera stood still, in case its motion was misjudged."""
        self.anchor = replace(self.track)
        """The track as it was when the target was last beyond doubt, carried forward since. Searches start here."""
        self._next_anchor = replace(self.track)

    @property
    def disagreement(self) -> complex:
        """From the prediction with the camera's motion to the one without."""
        return self.without_camera.position - self.track.position

    def predict(self, camera: Similarity, seconds: float) -> None:
        """Move on to the next frame."""
        self.track.predict(camera, seconds)
        self.anchor.predict(camera, seconds)
        self._next_anchor.predict(camera, seconds)
        self.without_camera.predict(Similarity(), seconds)

    def update(self, box: Box) -> None:
        """Take in the box that was accepted in this frame."""
        self.track.update(box)
        self.without_camera.update(self.track.box)

    def forget_velocity(self) -> None:
        """Predict no motion of the target's own, until more is seen."""
        self.track.velocity = 0j
        self.without_camera.velocity = 0j

    def overrule_camera(self) -> None:
        """Go by the prediction without the camera's motion, and put the difference down to the target's velocity."""
        velocity = self.track.velocity + self.disagreement / self.track.unseen
        self.track = replace(self.without_camera, velocity=velocity)

    def renew_anchor(self) -> None:
        """Note that the target is beyond doubt. The first frames of cover pass for that, so the anchor lags."""
        if self._next_anchor.unseen >= _ANCHOR_DELAY_SECONDS:
            self.anchor = self._next_anchor
            self._next_anchor = replace(self.track)

    def has_veered(self, box: Box, span: float, frame_seconds: float) -> bool:
        """Whether the box has left the course on which the target was, when it was last in clear view."""
        usual_age = 2 * (_ANCHOR_DELAY_SECONDS + frame_seconds)  # Of the anchor, while the target is in clear view.
        if not usual_age < self.anchor.unseen < _ROLLBACK_SECONDS:
            return False
        return abs(complex(*box.centre) - self.anchor.position) > _VEERING_SPANS * span

    def roll_back(self) -> None:
        """Go on from the anchor, as if the frames since had shown nothing."""
        self.track = replace(self.anchor, unseen=self.track.unseen)

    def start_coasting(self, provisional: bool, span: float) -> None:
        """Choose whether the track or the anchor stands for a target that has just gone missing.

        The last frames before a loss are often spoilt by the occluder, so a recent anchor nearby is the better guess.
        A provisional track may never have been on the target at all.
        """
        nearby = abs(self.anchor.position - self.track.position) < span
        recent = self.anchor.unseen < _ROLLBACK_SECONDS
        if provisional or (nearby and recent):
            self.roll_back()
        else:
            self.anchor = replace(self.track)
            self._next_anchor = replace(self.track)
