"""Trackers' settings: frozen, typed and range-checked, whether they come as values or as text."""

from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from typing import Any, ClassVar, TypeVar, cast, get_args

import msgspec
import numpy as np

from aerotrack.core.errors import InputError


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
    changed = [known[name] for name in defaults]
    fields = [(f.name, f.type, defaults.get(f.name, f.default)) for f in (*changed, *msgspec.structs.fields(more))]
    kind = msgspec.defstruct(base.__name__, fields, bases=(base,), frozen=True, kw_only=True)
    return cast(type[S], kind)


def with_defaults(base: type[S], **defaults: Any) -> type[S]:
    return extended(base, Settings, **defaults)


def build_settings(kind: type[S], values: Mapping[str, Any]) -> S:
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
    close = [each for each in known if each.endswith(f"-{name.lower()}")] or get_close_matches(name.lower(), known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known) or 'none'}."


def _offered(kind: type[Settings]) -> list[msgspec.structs.FieldInfo]:
    return [field for field in msgspec.structs.fields(kind) if field.name not in kind.unused]


def _parsed(text: str, kind: Any) -> Any:
    word = text.strip().lower()
    if kind is bool:
        return {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}.get(word, word)
    try:
        return kind(word) if kind in (int, float) else word
    except ValueError:
        return word


def _allowed(annotation: Any) -> str:
    kind, limits = get_args(annotation)
    if kind is bool:
        return "true or false"
    if kind in (int, float):
        return f"{'a whole number' if kind is int else 'a number'} from {limits.ge:g} to {limits.le:g}"
    return " or ".join(get_args(kind))
