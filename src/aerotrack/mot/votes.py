"""A track's class: the one that its detections have given most often, weighed by their scores."""

from collections.abc import Iterable

from aerotrack.detectors.detections import Detections

# A detection's vote weighs its score, and at least this, since some detectors' scores can be 0 or less.
_LEAST_WEIGHT = 0.01

Ballot = dict[str, float]
"""The votes for each label."""


class ClassVotes:
    """Each track holds its own ballot. The detector's numbers for the classes are kept here."""

    def __init__(self) -> None:
        self._class_ids: dict[str, float] = {}

    def cast(self, ballots: Iterable[Ballot], found: Detections) -> None:
        """Add each detection's class to its track's ballot."""
        if found.labels is None:
            return
        labels = found.labels.tolist()
        for ballot, label, score in zip(ballots, labels, found.scores.tolist(), strict=True):
            if label:
                ballot[label] = ballot.get(label, 0.0) + max(score, _LEAST_WEIGHT)
        if found.class_ids is not None:
            numbered = zip(labels, found.class_ids.tolist(), strict=True)
            self._class_ids |= {label: number for label, number in numbered if number >= 0}

    def winner(self, ballot: Ballot) -> tuple[str, dict[str, float]]:
        """The label, and the result's `extras`: the detector's number for that class, if it gave one."""
        if not ballot:
            return "", {}
        label = max(ballot, key=ballot.__getitem__)
        return label, {"class_id": self._class_ids[label]} if label in self._class_ids else {}
