"""The settings of a user's own tracker: the parameters of its class, typed as their signature says."""

import inspect
import sys
import typing
from collections.abc import Callable, Iterator, Mapping
from inspect import Parameter
from pathlib import Path
from types import NoneType, SimpleNamespace
from typing import Any, NamedTuple, get_type_hints

from aerotrack.core.errors import InputError
from aerotrack.core.setting_text import can_be_spelt, in_words, value_of
from aerotrack.core.settings import suggestion, with_known_names

_BY_NAME = Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY
# Annotations often use these, where their module imports them for a type checker only.
_USUAL_NAMES = {**vars(typing), "Path": Path}


class _Setting(NamedTuple):
    kind: Any
    default: Any
    """`Parameter.empty` if it has none."""


class TrackerSignature:
    """What a class or a function takes by name. A class that takes `**kwargs` is taken to pass them to its base."""

    def __init__(self, factory: Callable[..., Any]) -> None:
        self._settings: dict[str, _Setting] = {}
        self._takes_any_name = True
        for maker in _makers(factory):
            try:
                parameters = list(inspect.signature(maker).parameters.values())
            except ValueError:  # A compiled one may have no signature.
                return
            for parameter in parameters:
                if parameter.kind in _BY_NAME:
                    self._settings.setdefault(parameter.name, _Setting(_kind_of(parameter, maker), parameter.default))
            if not any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters):
                # A subclass may take other names out of its `**kwargs`.
                self._takes_any_name = maker is not factory
                return

    def arguments(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The keyword arguments for these values. Only text is converted."""
        named = with_known_names(values, self._settings)
        return {name: self._argument(name, value) for name, value in named.items()}

    def described(self) -> Iterator[tuple[str, Any, str]]:
        """Each setting's name, default and allowed values."""
        for name, (kind, default) in self._settings.items():
            yield name, "" if default is Parameter.empty else default, in_words(kind)

    def _argument(self, name: str, value: Any) -> Any:
        if name not in self._settings:
            if self._takes_any_name:
                return value
            raise InputError(f"There is no setting {name!r}. {suggestion(name, list(self._settings))}")
        kind = self._settings[name].kind
        try:
            return value_of(value, kind) if isinstance(value, str) else value
        except ValueError:
            raise InputError(f"The setting {name} must be {in_words(kind)}, not {value!r}.") from None


def _makers(factory: Callable[..., Any]) -> list[Callable[..., Any]]:
    """The factory and, for a class, the bases that have an `__init__` of their own."""
    bases = factory.__mro__[1:-1] if isinstance(factory, type) else ()
    return [factory, *(base for base in bases if "__init__" in vars(base))]


def _kind_of(parameter: Parameter, maker: Callable[..., Any]) -> Any:
    """By its annotation, or else by its default. Where neither says, it is text."""
    kind = _annotation_of(parameter, maker)
    if not can_be_spelt(kind):
        kind = _kind_like(parameter.default)
    return kind | NoneType if parameter.default is None else kind


def _annotation_of(parameter: Parameter, maker: Callable[..., Any]) -> Any:
    """Each is evaluated alone, since another may name what only a type checker imports."""
    # A class may have its `__init__` from a base in another module.
    writer = maker.__init__ if isinstance(maker, type) else maker  # type: ignore[misc]
    module = sys.modules.get(getattr(writer, "__module__", ""))
    holder = SimpleNamespace(__annotations__={"kind": parameter.annotation})
    try:
        return get_type_hints(holder, _USUAL_NAMES | getattr(module, "__dict__", {}))["kind"]
    except (NameError, AttributeError, SyntaxError, TypeError):
        return Any


def _kind_like(default: Any) -> Any:
    if type(default) is int:  # People write `rate=0` and mean any number.
        return int | float
    return type(default) if can_be_spelt(type(default)) else str
