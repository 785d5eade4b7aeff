"""Trackers' settings: frozen, typed and range-checked, whether they come as values or as text."""

from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from typing import Any, ClassVar, TypeVar, cast, get_args

import msgspec
import numpy as np

from aerotrack.core.errors import InputError

_TRUTH_WORDS = {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """The base of every settings class. Annotate each field with `about`."""

    unused: ClassVar[Collection[str]] = ()
    """Inherited fields that would do nothing here, and so are neither shown nor taken."""


S = TypeVar("S", bound=Settings)


def about(meaning: str, low: float | None = None, high: float | None = None) -> msgspec.Meta:
    """A setting's meaning and, for a number, its range."""
    return msgspec.Meta(description=meaning, ge=low, le=high)


def extended(base: type[S], more: type[Settings], **defaults: Any) -> type[S]:
    """The settings of both classes, with some defaults changed."""
    known = {field.name: field for field in msgspec.structs.fields(base)}
    changed = [(name, known[name].type, default) for name, default in defaults.items()]
    added = [(field.name, field.type, field.default) for field in msgspec.structs.fields(more)]
    kind = msgspec.defstruct(base.__name__, changed + added, bases=(base,), frozen=True, kw_only=True)
    return cast(type[S], kind)


def with_defaults(base: type[S], **defaults: Any) -> type[S]:
    """The same settings, with some defaults changed."""
    return extended(base, Settings, **defaults)


def build_settings(kind: type[S], values: Mapping[str, Any]) -> S:
    """Check a user's values, which may be text, against the settings' names, types and ranges."""
    fields = {field.name: field.type for field in _offered(kind)}
    checked = {}
    for name, value in values.items():
        if name not in fields:
            raise InputError(f"There is no setting {name!r}. {suggestion(name, list(fields))}")
        plain = value.item() if isinstance(value, np.generic) else value
        if isinstance(plain, str):
            plain = _parsed(plain, get_args(fields[name])[0])
        try:
            checked[name] = msgspec.convert(plain, fields[name])
        except msgspec.ValidationError:
            raise InputError(f"The setting {name} must be {_allowed(fields[name])}, not {value!r}.") from None
    return kind(**checked)


def describe_settings(kind: type[Settings]) -> Iterator[tuple[str, Any, str, str]]:
    """Each setting's name, default, allowed values and meaning."""
    for field in _offered(kind):
        yield field.name, field.default, _allowed(field.type), get_args(field.type)[1].description


def suggestion(name: str, known: list[str]) -> str:
    """A sentence that leads from a name which does not exist to those that do."""
    without_its_prefix = [each for each in known if each.endswith(f"-{name.lower()}")]
    close = without_its_prefix or get_close_matches(name.lower(), known, n=1)
    if close:
        return f"Did you mean {close[0]}?"
    return f"Choose from: {', '.join(known) or 'none'}."


def _offered(kind: type[Settings]) -> list[msgspec.structs.FieldInfo]:
    return [field for field in msgspec.structs.fields(kind) if field.name not in kind.unused]


def _parsed(text: str, kind: Any) -> Any:
    """The value that the text stands for. Text that stands for none comes back, to be refused with the rest."""
    word = text.strip().lower()
    if kind is bool:
        return _TRUTH_WORDS.get(word, word)
    try:
        return kind(word) if kind in (int, float) else word
    except ValueError:
        return word


def _allowed(annotation: Any) -> str:
    """The values that a setting takes, in words."""
    kind, limits = get_args(annotation)
    if kind is bool:
        return "true or false"
    if kind in (int, float):
        noun = "a whole number" if kind is int else "a number"
        return f"{noun} from {limits.ge:g} to {limits.le:g}"
    return " or ".join(get_args(kind))
