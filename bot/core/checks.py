"""The interface of a check in any game: its request, prepared roll and odds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from enum import Enum, auto
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple, Protocol

from bot.core import scene_difficulty
from bot.core.context import Context
from bot.core.results import RollResult
from bot.model.character import Character
from bot.model.registry import Registry
from bot.model.roll import Redaction, Roll, RollEvent
from bot.model.serialization import register_stored
from bot.model.visibility import VisibleRoll
from bot.ui.reply import File
from rules import names, text_parsing
from rules.dice import Source
from rules.modifiers import Modifier
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type
lazy from bot.core.game import Game

# The value in a difficulty menu that selects no difficulty.
NO_DIFFICULTY = "none"


class CheckPurpose(Enum):
    """Why a check is prepared: to roll it, to compute its odds, or for a GM's request."""

    ROLL = auto()
    ODDS = auto()
    REQUEST = auto()


@register_stored("named game")
@value_type
class GameOverride:
    """A request option that selects a game other than the character's."""

    key: str = ""


@register_stored("bare name")
@value_type
class BaseName:
    """A request option that holds the check's name without its numbers and choices.

    `name` is empty if a number was entered in place of a name on the sheet.
    """

    name: str | None = None


@register_stored("amended difficulty")
@value_type
class AmendedDifficulty:
    """A request option for a `difficulty` that replaces any difficulty written in the name."""

    is_amended: bool = False


class CheckRequest(NamedTuple):
    """A game-independent request for a check. `options` are game-specific dataclasses."""

    name: str
    difficulty: str | None = None
    modifier: Modifier = Modifier()
    targets: tuple[Character, ...] = ()
    options: tuple[object, ...] = ()
    purpose: CheckPurpose = CheckPurpose.ROLL

    def get_options[T](self, options_type: type[T]) -> T:
        """Return the options of `options_type`, or else its defaults."""
        for options in self.options:
            if isinstance(options, options_type):
                return options
        return options_type()

    def with_options(self, options_type: type[Any], **values: object) -> CheckRequest:
        """Return a copy in which the options of `options_type` have the field `values`."""
        others = (options for options in self.options if type(options) is not options_type)
        return self._replace(options=(*others, replace(self.get_options(options_type), **values)))

    def parse_difficulty[T](self, game_title: str, parse: Callable[[str], T]) -> T | None:
        """Return the difficulty converted by `parse`, or None if the request has none."""
        try:
            return parse(self.difficulty) if self.difficulty else None
        except ValueError as error:
            if self.purpose is not CheckPurpose.REQUEST:
                unknown_error = Refusal(
                    f"{game_title} has no difficulty {quote_user_text(self.difficulty or '')}."
                )
                raise (error if isinstance(error, Refusal) else unknown_error) from None
            # The original message would quote a difficulty that may be hidden from the players.
            raise Refusal(
                f"{game_title} does not have this request's difficulty. Tell the GM."
            ) from None


class CheckSource(NamedTuple):
    """What rebuilds a prepared roll: its `request`, and the `key` of its check, if it has one."""

    key: str | None
    request: CheckRequest


class OddsView(NamedTuple):
    """Odds as Markdown, with the exact values as machine-readable `fields`."""

    attempt: str
    lines: Sequence[str | None]
    fields: dict[str, Any]
    files: Sequence[File] = ()


class JobRunner(Protocol):
    """Runs `job` inline if `quick`, or else in a worker, for which it must be picklable."""

    async def __call__[T](self, job: Callable[[], T], quick: bool) -> T: ...


@dataclass(kw_only=True, slots=True)
class PreparedRoll(ABC):
    """A roll with every input resolved except its dice. Its odds use the same inputs."""

    check_request: CheckRequest | None = None
    source: CheckSource | None = None
    character: Character | None
    redaction: Redaction | None = None
    comment: str | None = None
    # Whether it amends another character's roll, whose remaining balances must not be shown.
    is_reassigned: bool = False
    # Whether it keeps the saves of the roll that it amends, whose faces must not be used again.
    has_inherited_saves: bool = False
    is_attack: bool = False
    # Whether it is rolled in a post.
    is_inline: bool = False

    @property
    def targets_npc(self) -> bool:
        return self.check_request is not None and any(
            target.npc for target in self.check_request.targets
        )

    @property
    def can_change_sheet(self) -> bool:
        """Whether any outcome changes the character's values, defences or hand."""
        return False

    @property
    def is_allowed_while_unconscious(self) -> bool:
        """Whether being unconscious calls for this roll, as it does for a death save."""
        return False

    @abstractmethod
    def roll_dice(self, dice: Source) -> RollResult:
        """Roll with faces from `dice`, and return the result without storing it."""

    def pay_costs(self, ctx: Context, visible_roll: VisibleRoll) -> VisibleRoll:
        """Pay the immediate costs of `visible_roll`, even if secret, and return it updated."""
        return visible_roll

    def inherit_state(self, original: Roll) -> None:
        """Copy what depended on the time of `original`, which this roll amends."""
        self.is_reassigned = original.character != (self.character and self.character.number)

    def replay_event(self, result: RollResult, event: RollEvent, dice: Source) -> RollResult | None:
        """Return `result` after `event` of the amended roll, or None unless that is a spend.

        The spend is already paid for, so this stores nothing.
        """
        return None

    def compute_success_chance(self) -> Fraction | None:
        """Return the exact chance of success, or None if it is undefined or slow to compute."""
        return None

    @abstractmethod
    async def compute_odds(self, run_job: JobRunner) -> OddsView:
        """Compute the odds, passing any expensive calculation to `run_job`."""


def _format_option(name: str, value: object) -> str:
    if isinstance(value, bool):
        return name if value else f"{name} false"
    return f"{name} {text_parsing.format_fraction(value) if isinstance(value, Fraction) else value}"


class Check(ABC):
    """One kind of roll.

    If `result_type` is set, its rolls get an **Again** button, so its options must be stored types.
    The fields of the dataclasses in `option_types` can be entered after its name as `NAME VALUE`,
    and up to `max_targets` characters as `on NAME`.
    A roll can be amended if its check has a `result_type`, or a `key` from `register_check`.
    Unless `is_reassignable`, an amendment cannot change its character.
    """

    result_type: ClassVar[type[RollResult] | None] = None
    option_types: ClassVar[tuple[type[Any], ...]] = ()
    max_targets: ClassVar[int] = 0
    key: str | None = None
    is_reassignable: ClassVar[bool] = True
    accepts_numeric_difficulty: bool = True
    needs_difficulty: bool = False

    def prepare_roll(
        self, ctx: Context, character: Character | None, request: CheckRequest
    ) -> PreparedRoll:
        """Check access to the targets, apply the scene's difficulty, and call `build_roll`."""
        if request.purpose is CheckPurpose.ODDS and not all(
            map(ctx.viewer.can_view_sheet, request.targets)
        ):
            raise Refusal("Only a GM can see the odds against an NPC.")
        prepared_roll = self.build_roll(
            ctx, character, scene_difficulty.apply_default_difficulty(ctx, self, request)
        )
        return self.attach_request(prepared_roll, request)

    def attach_request[P: PreparedRoll](self, prepared_roll: P, request: CheckRequest) -> P:
        """Record on `prepared_roll` that `build_roll` built it from `request`, and return it."""
        prepared_roll.check_request = prepared_roll.check_request or request
        prepared_roll.source = (
            CheckSource(self.key, request if self.key else prepared_roll.check_request)
            if self.key or self.result_type
            else None
        )
        return prepared_roll

    def _find_game(self, ctx: Context) -> Game | None:
        return next((game for game in ctx.games if self in game.checks), None)

    def list_difficulties(self, ctx: Context) -> Sequence[str]:
        """Return the named difficulties, easiest first."""
        game = self._find_game(ctx)
        return game.list_difficulties(ctx) if game else ()

    def uses_scene_difficulty(self, ctx: Context) -> bool:
        return self._find_game(ctx) is not None

    def accepts_difficulty(self, ctx: Context, difficulty: str) -> bool:
        if text_parsing.is_number(difficulty):
            return self.accepts_numeric_difficulty
        return names.normalize_name(difficulty) in names.index_by_key(self.list_difficulties(ctx))

    def list_option_values(
        self, character: Character, request: CheckRequest
    ) -> Mapping[str, Collection[str]]:
        """Return the names on the sheet that each text option takes, by the option's name."""
        return {}

    def apply_options(self, request: CheckRequest, values: Mapping[str, Any]) -> CheckRequest:
        """Return `request` with the option `values`, grouped by their `option_types`."""
        for option_type in self.option_types:
            if field_values := {
                field.name: values[field.name]
                for field in fields(option_type)
                if field.name in values
            }:
                request = request.with_options(option_type, **field_values)
        return request

    def describe_options(self, request: CheckRequest) -> list[str]:
        """Return the options that `request` sets, in plain text, as they would be typed."""
        return [
            _format_option(field.name, value)
            for option_type in self.option_types
            for field in fields(option_type)
            if (value := getattr(request.get_options(option_type), field.name)) != field.default
        ]

    def get_shared_options(self, request: CheckRequest) -> tuple[object, ...]:
        """Return the options that identify the check, and so apply to an opponent too."""
        return ()

    def needs_sheet(self, request: CheckRequest) -> bool:
        """Return whether `request` can be resolved only against a character's sheet."""
        return not text_parsing.is_number(request.name)

    @abstractmethod
    def build_roll(
        self, ctx: Context, character: Character | None, request: CheckRequest
    ) -> PreparedRoll:
        """Resolve `request` against the sheet and the house rules, or raise `Refusal`.

        It draws no dice and stores nothing. Callers use `prepare_roll`.
        """


CHECKS_BY_KEY: Registry[Check] = Registry("check key")


def register_check[C: Check](key: str, check: C) -> C:
    """Register `check`, whose options must be stored types. Rolls store `key`, so it is final."""
    CHECKS_BY_KEY.register_value(key, check)
    check.key = key
    return check
