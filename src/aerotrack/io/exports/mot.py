"""MOTChallenge text. Frames count from 1, and a lost target has no row."""

from aerotrack.core.steps import Step
from aerotrack.io.exports.annotations import rounded
from aerotrack.io.exports.lines import LineFile


class MotText(LineFile):
    def add(self, step: Step) -> None:
        rows = [
            (step.frame + 1, key, *rounded(result.box), round(result.confidence, 3)) for key, _, result in step.visible
        ]
        self.write("".join(",".join(map(str, row)) + ",-1,-1,-1\n" for row in rows))
