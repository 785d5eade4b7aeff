"""Trackers' settings: frozen, typed and range-checked, whether they come as values or as text."""

import logging
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any, ClassVar, TypeVar, cast, get_args

import msgspec
import numpy as np

from aerotrack.core.errors import InputError
from aerotrack.core.setting_text import in_words, value_of


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """The base of every settings class. Annotate each field with `about`."""

    unused: ClassVar[Collection[str]] = ()
    """Inherited fields that would do nothing here, and so are neither shown nor taken."""

    @classmethod
    def implied_by(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """Defaults that differ from the class's own, because of the values that a user gave."""
        return {}

    def switched_off(self) -> dict[str, str]:
        """The settings that do nothing at the present values, each with the name of the one that makes it so."""
        return {}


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


def defaults_of(kind: type[Settings]) -> dict[str, Any]:
    return {field.name: field.default for field in msgspec.structs.fields(kind)}


def build_settings(kind: type[S], values: Mapping[str, Any]) -> S:
    """Check a user's values, which may be text, against the settings' names, types and ranges."""
    fields = {field.name: field.type for field in _offered(kind)}
    checked = {}
    for name, value in with_known_names(values, fields).items():
        if name not in fields:
            raise InputError(f"There is no setting {name!r}. {suggestion(name, list(fields))}")
        plain = value.item() if isinstance(value, np.generic) else value
        try:
            typed = value_of(plain, fields[name]) if isinstance(plain, str) else plain
            checked[name] = msgspec.convert(typed, fields[name])
        except (ValueError, msgspec.ValidationError):
            raise InputError(f"The setting {name} must be {_allowed(fields[name])}, not {value!r}.") from None
    settings = kind(**(kind.implied_by(checked) | checked))
    _tell_of_idle(settings, checked)
    return settings


def with_known_names(values: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """The same values. A name that differs from just one known name, and only in letter case, becomes that one."""
    renamed = {}
    for name, value in values.items():
        alike = [each for each in known if each.casefold() == name.casefold()]
        is_other_spelling = len(alike) == 1 and alike[0] not in values
        renamed[alike[0] if is_other_spelling else name] = value
    return renamed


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


def _tell_of_idle(settings: Settings, given: Collection[str]) -> None:
    """Name a change that a default switches off. Someone who sets the switch too, as in a grid, knows of it."""
    defaults = defaults_of(type(settings))
    for name, switch in settings.switched_off().items():
        if getattr(settings, name) != defaults[name] and switch not in given:
            reason = f"{switch} is {str(getattr(settings, switch)).lower()}"
            _warn_once(f"The setting {name} does nothing while {reason}.")


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("aerotrack").warning("%s", message)


def _allowed(annotation: Any) -> str:
    """The values that a setting takes, in words."""
    words = in_words(annotation)
    for limits in getattr(annotation, "__metadata__", ()):
        if limits.ge is not None and limits.le is not None:
            return f"{words} from {limits.ge:g} to {limits.le:g}"
    return words
