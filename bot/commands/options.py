"""Command options, derived from a cog method's signature, and their validation."""

import inspect
import types
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import is_dataclass, replace
from enum import StrEnum
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from bot.core import autocomplete_labels
from bot.core.autocomplete import AutocompleteCallback
from bot.core.game import Game
from bot.core.game_registry import GameRegistry
from rules import limits, modifiers, names, text_parsing
from rules.refusal import Refusal
from rules.value_type import value_type

_EXAMPLE_NUMBER = 2


@value_type(slots=False)
class OptionInfo:
    """An option's help text and bounds, declared as `Annotated[type, OptionInfo(...)]`."""

    help: str
    autocomplete: AutocompleteCallback | None = None
    max_length: int = limits.MAX_NAME_LENGTH
    multiline: bool = False
    min_value: int = -limits.MAX_NUMBER
    max_value: int = limits.MAX_NUMBER


@value_type(slots=False)
class GameOptions:
    """Marks a parameter that collects the options contributed by each game.

    The options are the fields of the dataclass that `get_options_type` returns. The parameter
    receives the supplied ones as a dictionary.
    """

    get_options_type: Callable[[Game], type | None]


class Option(NamedTuple):
    """One option of a command."""

    name: str
    value_type: type
    required: bool
    info: OptionInfo

    @property
    def choices(self) -> list[StrEnum]:
        return list(self.value_type) if issubclass(self.value_type, StrEnum) else []

    def with_autocomplete(self, callback: AutocompleteCallback | None) -> Option:
        """Return a copy that uses `callback`, or this option if `callback` is None."""
        return self._replace(info=replace(self.info, autocomplete=callback)) if callback else self

    def parse_value(self, value: Any, separator: str = ":") -> Any:
        """Validate `value` and convert it to the option's type. Empty text becomes None.

        `separator` is what the user typed between the option's name and its value. The example in
        an error message uses it too.
        """
        if isinstance(value, str):
            value = autocomplete_labels.extract_value(value)
            value = (
                text_parsing.strip_control_characters(value)
                if self.info.multiline
                else text_parsing.collapse_whitespace(value)
            )
            if not value:
                return None
            if self.value_type is str:
                return limits.check_length(value, self.info.max_length, f"`{self.name}`")
        try:
            return self._check_range(self._parse_text(value) if isinstance(value, str) else value)
        except Refusal as refusal:
            example = f"{self.name}{separator}{self._get_example_value()}"
            raise Refusal(f"{refusal} Example: `{example}`") from None

    def _parse_text(self, text: str) -> Any:
        parsers: dict[type, Callable[[str], Any]] = {
            int: text_parsing.parse_int,
            Fraction: text_parsing.parse_fraction,
            bool: text_parsing.parse_bool,
            modifiers.Modifier: modifiers.parse_modifier,
        }
        try:
            if self.value_type in parsers:
                return parsers[self.value_type](text)
            return names.parse_choice(text, self.choices, "choice")
        except Refusal as refusal:
            raise Refusal(f"Invalid `{self.name}`: {refusal}") from None

    def _check_range(self, value: Any) -> Any:
        if self.value_type not in (int, Fraction):
            return value
        min_value, max_value = self.info.min_value, self.info.max_value
        if min_value <= value <= max_value:
            return value if self.value_type is int else round(Fraction(value), 6)
        valid_range = (
            f"at least {min_value:,}"
            if max_value == limits.MAX_NUMBER and value < min_value
            else f"from {min_value:,} to {max_value:,}"
        )
        raise Refusal(f"`{self.name}` must be {valid_range}, not {float(value):,.15g}.")

    def _get_example_value(self) -> str:
        if self.choices:
            return self.choices[0]
        number = max(self.info.min_value, min(_EXAMPLE_NUMBER, self.info.max_value))
        examples: dict[type, str] = {bool: "true", modifiers.Modifier: f"{number:+}"}
        return examples.get(self.value_type, str(number))


class Parameters:
    """The options in a signature. A dataclass parameter expands to one option per field."""

    def __init__(
        self, factory: Callable[..., Any], parts: Mapping[str, Option | Parameters]
    ) -> None:
        self._factory = factory
        self._parts = parts

    def iter_options(self) -> Iterator[Option]:
        for part in self._parts.values():
            yield from [part] if isinstance(part, Option) else part.iter_options()

    def build_arguments(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return the keyword arguments for the option `values`, building nested dataclasses."""
        arguments = {}
        for name, part in self._parts.items():
            if isinstance(part, Parameters):
                arguments[name] = part._factory(**part.build_arguments(values))
            elif part.name in values:
                arguments[name] = values[part.name]
        return arguments


def get_signature(function: Callable[..., Any]) -> inspect.Signature:
    """Return the signature of `function`, cached for all instances if it is a method."""
    is_method = inspect.ismethod(function)
    return _compute_signature(getattr(function, "__func__", function), skip_count=int(is_method))


@cache
def _compute_signature(function: Callable[..., Any], skip_count: int) -> inspect.Signature:
    return inspect.Signature([*inspect.signature(function).parameters.values()][skip_count:])


def parse_signature(
    function: Callable[..., Any], games: GameRegistry, skip_count: int = 0
) -> Parameters:
    """Return the options of `function`, ignoring its first `skip_count` parameters."""
    parameters = list(get_signature(function).parameters.values())[skip_count:]
    return Parameters(
        function, {parameter.name: _parse_parameter(parameter, games) for parameter in parameters}
    )


def _parse_parameter(parameter: inspect.Parameter, games: GameRegistry) -> Option | Parameters:
    if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
        return parse_signature(parameter.annotation, games)
    value_type, info = typing.get_args(parameter.annotation)
    if isinstance(info, GameOptions):
        option_types = filter(None, map(info.get_options_type, games))
        options = [
            option
            for option_type in option_types
            for option in parse_signature(option_type, games).iter_options()
        ]
        return Parameters(dict, index_options(options))
    if isinstance(value_type, types.UnionType):
        value_type = typing.get_args(value_type)[0]
    # A trailing underscore lets an option be named with a keyword, such as `with`.
    name = parameter.name.removesuffix("_")
    return Option(name, value_type, parameter.default is inspect.Parameter.empty, info)


def index_options(options: Iterable[Option]) -> dict[str, Option]:
    """Return `options` by name, or raise `TypeError` if a name is repeated."""
    options_by_name: dict[str, Option] = {}
    for option in options:
        if options_by_name.setdefault(option.name, option) is not option:
            raise TypeError(f"duplicate option name {option.name!r}")
    return options_by_name
