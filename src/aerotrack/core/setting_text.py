"""The value that a setting's text stands for, by the setting's type."""

from collections.abc import Sequence
from contextlib import suppress
from enum import Enum
from pathlib import PurePath
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np

_TRUE_WORDS = "true", "on", "yes", "1"
_FALSE_WORDS = "false", "off", "no", "0"
_NONE_WORDS = "none", "null"
_WHOLE_NUMBERS = int, np.integer
_FRACTIONS = float, np.floating
_LISTS = list, tuple, Sequence


def value_of(text: str, kind: Any) -> Any:
    """Raises ValueError if the text stands for no value of this type. A type that text cannot spell keeps the text."""
    options = _options(kind)
    if NoneType in options and text == "None":
        return None
    for option in sorted(options, key=_leniency):
        with suppress(ValueError, OverflowError):
            return _value_of_one(text, option)
    raise ValueError(text)


def in_words(kind: Any) -> str:
    """The values of a type, for a message."""
    options = _options(kind)
    if float in options and int in options:
        options.remove(int)
    return " or ".join(dict.fromkeys(map(_one_in_words, options)))


def can_be_spelt(kind: Any) -> bool:
    """Whether `value_of` knows this type, or one in this union."""
    return any(option is str or _is_strict(option) or _is_a(option, PurePath) for option in _options(kind))


def _options(kind: Any) -> list[Any]:
    """The members of a union, or else the type alone."""
    origin = get_origin(kind)
    if origin is Annotated:
        return _options(get_args(kind)[0])
    if origin in (Union, UnionType):
        return [option for member in get_args(kind) for option in _options(member)]
    return [kind]


def _leniency(kind: Any) -> int:
    """A union's members are tried from the least lenient, so that one which takes any text hides no other."""
    if kind is NoneType:  # Last, since "none" may be a word of the setting's own.
        return 3
    if _is_a(kind, bool):  # It takes 0 and 1.
        return 1
    return 0 if _is_strict(kind) else 2


def _is_strict(kind: Any) -> bool:
    """Whether only some texts spell it."""
    return bool(_choices(kind)) or _is_a(kind, (*_WHOLE_NUMBERS, *_FRACTIONS)) or _is_list(kind)


def _value_of_one(text: str, kind: Any) -> Any:
    word = text.strip()
    if choices := _choices(kind):
        return _chosen(word, choices)
    if kind is NoneType:
        return _chosen(word, dict.fromkeys(_NONE_WORDS))
    if _is_a(kind, (*_WHOLE_NUMBERS, *_FRACTIONS)):
        return kind(word)
    if _is_a(kind, PurePath):
        return kind(text)
    if _is_list(kind):
        return _list_of(word, kind)
    return text


def _choices(kind: Any) -> dict[str, Any]:
    """For a type with few values: each by its spellings."""
    if kind is bool:
        return dict.fromkeys(_TRUE_WORDS, True) | dict.fromkeys(_FALSE_WORDS, False)
    if get_origin(kind) is Literal:
        return {str(value): value for value in get_args(kind)}
    if _is_a(kind, Enum):
        return {str(member.value): member for member in kind} | dict(kind.__members__)
    return {}


def _chosen(word: str, choices: dict[str, Any]) -> Any:
    """The word may be in another letter case."""
    if word in choices:
        return choices[word]
    for spelling, value in choices.items():
        if spelling.casefold() == word.casefold():
            return value
    raise ValueError(word)


def _list_of(word: str, kind: Any) -> Any:
    """From items with commas between them, perhaps in brackets."""
    items = [item.strip() for item in word.strip("()[]").split(",") if item.strip()]
    item_kinds = list(get_args(kind)) or [int | float | str]
    is_tuple = (get_origin(kind) or kind) is tuple
    has_fixed_length = is_tuple and get_args(kind) and Ellipsis not in item_kinds
    if not has_fixed_length:
        item_kinds = item_kinds[:1] * len(items)
    values = [value_of(item, item_kind) for item, item_kind in zip(items, item_kinds, strict=True)]
    return tuple(values) if is_tuple else values


def _one_in_words(kind: Any) -> str:
    if kind is bool:
        return "true or false"
    if kind is NoneType:
        return "None"
    if choices := _choices(kind):
        return " or ".join(kind.__members__ if _is_a(kind, Enum) else choices)
    if _is_a(kind, _WHOLE_NUMBERS):
        return "a whole number"
    if _is_a(kind, _FRACTIONS):
        return "a number"
    if _is_list(kind):
        items = ["..." if item is Ellipsis else in_words(item) for item in get_args(kind)]
        return f"a list with commas ({', '.join(items) or 'any values'})"
    return "a path" if _is_a(kind, PurePath) else "text"


def _is_list(kind: Any) -> bool:
    return (get_origin(kind) or kind) in _LISTS


def _is_a(kind: Any, classes: type | tuple[type, ...]) -> bool:
    return isinstance(kind, type) and issubclass(kind, classes)
