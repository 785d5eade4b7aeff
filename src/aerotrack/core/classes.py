"""Numbers for classes, as training sets and other libraries want them."""

from collections.abc import Mapping
from itertools import count

# A label of more digits than this is a name, such as a number plate. Data sets list every class up to their last.
_MOST_DIGITS = 3


class ClassNumbers:
    """Gives each label a number that it keeps: the one that a detector gave it, or else the first that is free."""

    def __init__(self, names: Mapping[int, str] | None = None, first: int = 0) -> None:
        self.names = dict(names or {})
        """By number."""
        self._numbers = {name: number for number, name in self.names.items()}
        self._first = first

    def number(self, label: str, given: float | None = None) -> int:
        """A label that is itself a small whole number, as in VisDrone's files, counts as given."""
        if label not in self._numbers:
            if given is None and label.isdecimal() and len(label) <= _MOST_DIGITS:
                given = int(label)
            if given is None or given < 0 or given in self.names:
                given = next(number for number in count(self._first) if number not in self.names)
            self._numbers[label] = int(given)
            self.names[int(given)] = label
        return self._numbers[label]
