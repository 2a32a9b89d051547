"""A check that is parsed now, and rolled after a GM or an opponent responds."""

from bot.commands import check_parser
from bot.core import access, roll_service
from bot.core import character_selector as characters_in_text
from bot.core.checks import BaseName, Check, CheckPurpose, CheckRequest, GameOverride, PreparedRoll
from bot.core.context import Context
from bot.core.game import Game, ParsedCheck
from bot.core.macros import MacroScope
from bot.features.dice import resolver
from bot.features.dice.check import ANY_ROLL
from bot.features.dice.notation_context import NotationContext
from bot.model.caller import ANONYMOUS_USER
from bot.model.character import Character
from bot.model.roll import Redaction, Secret
from bot.model.serialization import Versioned, register_stored
from bot.model.visibility import VisibleRoll
from rules import limits, modifiers, text_parsing
from rules.modifiers import Modifier
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type


@register_stored("deferred arguments")
@value_type
class DeferredArguments:
    """An option of a `DeferredCheck`: target numbers, and a summary of all arguments."""

    targets: tuple[int, ...] = ()
    summary: str = ""


@value_type(kw_only=True)
class DeferredCheck:
    """A check with no difficulty yet. `name` is its name or, if `dice`, its notation."""

    name: str
    dice: bool = False
    modifier: Modifier = Modifier()
    terms: tuple[Versioned[object], ...] = ()
    comment: str | None = None

    def prepare_roll(
        self, ctx: Context, character: Character, difficulty: str | None, hidden_modifier: Modifier
    ) -> PreparedRoll:
        """Prepare the roll. A `hidden_modifier` redacts the breakdown, which would disclose it."""
        modifier = modifiers.sum_modifier_parts(
            [
                *modifiers.get_modifier_parts(self.modifier),
                *modifiers.get_modifier_parts(hidden_modifier),
            ]
        )
        targets = tuple(
            characters_in_text.select_by_number(ctx, number) for number in self.arguments.targets
        )
        request = CheckRequest(
            self.name, difficulty, modifier, targets, self.terms, CheckPurpose.REQUEST
        )
        # The scene's default difficulty is bypassed here, because it must not apply to a contest.
        check = self.get_check(ctx, character)
        prepared_roll = check.attach_request(check.build_roll(ctx, character, request), request)
        prepared_roll.redaction = (
            Redaction.OPTIONS if any(target.npc for target in targets) else None
        )
        if modifiers.get_modifier_parts(hidden_modifier):
            prepared_roll.redaction = Redaction.BREAKDOWN
        prepared_roll.comment = self.comment
        return prepared_roll

    @property
    def arguments(self) -> DeferredArguments:
        return CheckRequest(self.name, options=self.terms).get_options(DeferredArguments)

    @property
    def base_name(self) -> str:
        """The name by which another character would roll this check, or "" if there is none."""
        return next(
            (option.name or "" for option in self.terms if isinstance(option, BaseName)), self.name
        )

    def get_game(self, ctx: Context, character: Character) -> Game:
        """Return the game that the check names, or else the game of `character`."""
        key = CheckRequest(self.name, options=self.terms).get_options(GameOverride).key
        return ctx.games.get_game(ctx, key or character.system)

    def copy_for_opponent(self, ctx: Context, character: Character) -> DeferredCheck:
        """Return the same named check, without the modifier and options of `character`."""
        options = self.get_check(ctx, character).get_shared_options(
            CheckRequest(self.name, options=self.terms)
        )
        return DeferredCheck(name=self.name, terms=options)

    def get_check(self, ctx: Context, character: Character) -> Check:
        """Return the `Check` that rolls this for `character`."""
        if self.dice:
            return ANY_ROLL
        return ctx.games.resolve_check(ctx, character, CheckRequest(self.name, options=self.terms))

    def validate_fields(self) -> None:
        """Raise `Refusal` if a stored field is invalid."""
        part_names = (part.name for part in self.modifier.parts)
        text_parsing.check_lines(
            self.name, *part_names, self.arguments.summary, max_length=limits.MAX_REQUEST_LENGTH
        )
        limits.check_range(*self.arguments.targets, min_value=1)
        text_parsing.check_lines(self.comment, max_length=limits.MAX_COMMENT_LENGTH)


def parse_deferred_check(
    ctx: Context, character: Character, text: str, modifier: Modifier
) -> DeferredCheck:
    """Parse `text` as `/roll` does, with campaign macros only. Refused unless rollable."""
    notation_context = NotationContext(ctx, character, macro_scopes=[MacroScope.CAMPAIGN])
    request = CheckRequest(text, modifier=modifier)
    resolved = resolver.resolve_roll_text(
        notation_context, check_parser.get_chosen_interpretation(ctx, text), request
    )
    if isinstance(resolved, ParsedCheck):
        request = resolved.request
        if request.difficulty:
            raise Refusal(
                f"Leave out the difficulty, {quote_user_text(request.difficulty)}. A GM sets it "
                "for an attempt, and a contest has none."
            )
        options = (*request.options, *_defer_arguments(ctx, character, resolved))
        deferred_check = DeferredCheck(
            name=request.name, modifier=request.modifier, terms=options, comment=resolved.comment
        )
    else:
        if resolved.subrequests or resolved.repeats > 1 or resolved.compare:
            raise Refusal("Give one roll, such as `1d20+@dex`, with no repeat and no comparison.")
        deferred_check = DeferredCheck(
            name=resolved.notation, dice=True, modifier=modifier, comment=resolved.comment
        )
    check = deferred_check.get_check(ctx, character)
    deferred_check.prepare_roll(
        ctx,
        character,
        check.list_difficulties(ctx)[0] if check.needs_difficulty else None,
        Modifier(),
    )
    return deferred_check


def _defer_arguments(
    ctx: Context, character: Character, parsed_check: ParsedCheck
) -> list[DeferredArguments]:
    """Return the option that stores the targets and options of `parsed_check`, if any.

    They are validated here as the caller's own roll, because `DeferredCheck.prepare_roll` treats
    them as a GM's.
    """
    targets = parsed_check.request.targets
    options = parsed_check.check.describe_options(parsed_check.request)
    if not (targets or options):
        return []
    tracked_numbers = {target.number for target in characters_in_text.list_tracked_hidden_npcs(ctx)}
    for target in targets:
        if target.number not in tracked_numbers and not access.is_known_in_channel(ctx, target):
            raise Refusal(
                f"{quote_user_text(target.name)} is hidden here, "
                f"and this command's options are public. "
                "Use `/roll`, or reveal the character first."
            )
    parsed_check.check.build_roll(ctx, character, parsed_check.request)
    on_targets = [f"on {', '.join(target.name for target in targets)}"] if targets else []
    numbers = tuple(target.number for target in targets)
    return [DeferredArguments(numbers, ", ".join([*on_targets, *options]))]


def roll_as_owner(
    ctx: Context, character: Character, prepared_roll: PreparedRoll, secret: Secret | None = None
) -> VisibleRoll:
    """Log the roll under the owner of `character`, whoever triggered it.

    An NPC's roll is never logged under a player, so no player can spend on it.
    """
    roller = character.owner or (ctx.caller.user if ctx.is_gm else ANONYMOUS_USER)
    return roll_service.execute_roll(ctx, prepared_roll, secret, None, roller)
