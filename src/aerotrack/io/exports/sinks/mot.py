"""MOTChallenge text. Frames count from 1, and a lost target has no row."""

from aerotrack.core.steps import Step
from aerotrack.io.exports.annotations import rounded, rounded_confidence
from aerotrack.io.exports.lines import LineFile

_NO_PLACE_IN_THE_WORLD = -1, -1, -1


class MotText(LineFile):
    """A row is frame, id, x, y, w, h and confidence, and then three columns that are not used."""

    def add(self, step: Step) -> None:
        rows = [
            (step.frame + 1, key, *rounded(result.box), rounded_confidence(result), *_NO_PLACE_IN_THE_WORLD)
            for key, _, result in step.visible
        ]
        self.write("".join(",".join(map(str, row)) + "\n" for row in rows))
