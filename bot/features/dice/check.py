"""The `Check` for any input of `/roll`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import override

from bot.commands import check_parser
from bot.core import access, roll_service
from bot.core.checks import (
    Check,
    CheckPurpose,
    CheckRequest,
    CheckSource,
    JobRunner,
    OddsView,
    PreparedRoll,
    register_check,
)
from bot.core.context import Context
from bot.core.game import ParsedCheck
from bot.core.macros import ALL_SCOPES, MacroScope
from bot.features.dice import resolver, weapon_lookup
from bot.features.dice.models import DiceResult, RecordedPool, RecordedRepeat, RecordedRoll
from bot.features.dice.notation_context import NotationContext
from bot.features.dice.odds import build_odds_view
from bot.model.character import Character
from bot.model.entity_ref import EntityRef
from bot.model.visibility import PUBLIC_VIEWER, VisibleRoll
from bot.store import rolls
from rules import text_parsing
from rules.dice import Source
from rules.dice.pool import Pool
from rules.dice.probability.calculator import OddsCalculator
from rules.dice.probability.summary import summarize_odds
from rules.dice.roller import RepeatResult, roll_request
from rules.dice.syntax_tree import Request
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type

# The longest estimated time for which an odds calculation may block the event loop.
_MAX_INLINE_ODDS_SECONDS = 0.005


@value_type
class DiceOptions:
    """Another user's macros by name, and a minimum total to compute the chance of."""

    borrowed_macros: Mapping[str, str] = field(default_factory=dict)
    at_least: int | None = None


@dataclass(kw_only=True, slots=True)
class PreparedTotalRoll(PreparedRoll):
    """A prepared roll whose odds can include the chance of a total of `at_least`."""

    at_least: int | None = None


@dataclass(kw_only=True, slots=True)
class PreparedDiceRoll(PreparedTotalRoll):
    """Dice notation as `text` and as a parsed `request`, with the macros that it used."""

    text: str
    request: Request
    macros: dict[str, str]

    @override
    def roll_dice(self, dice: Source) -> DiceResult:
        request = self.request
        repeats = iter(roll_request(request, dice).repeat_results)
        recorded_rolls = [
            RecordedRoll(
                roll_spec.layout,
                [
                    _record_repeat(roll_spec, repeat)
                    for repeat in islice(repeats, roll_spec.repeats)
                ],
                roll_spec.comment if request.subrequests else None,
            )
            for roll_spec in request.rolls
        ]
        return DiceResult(self.text, recorded_rolls, self.macros)

    @override
    async def compute_odds(self, run_job: JobRunner) -> OddsView:
        with check_parser.prompt_on_ambiguity(self.text):
            self.request.check_one_roll()
        is_quick = OddsCalculator(self.request).seconds <= _MAX_INLINE_ODDS_SECONDS
        summary = await run_job(partial(summarize_odds, self.request, self.at_least), is_quick)
        return build_odds_view(self.request, self.at_least, summary)


class AnyRollCheck(Check):
    """Accepts any `/roll` input. Dice belong to a character only if they use its values."""

    @override
    def needs_sheet(self, request: CheckRequest) -> bool:
        return False

    @override
    def attach_request[P: PreparedRoll](self, prepared_roll: P, request: CheckRequest) -> P:
        """Keep the `source` that `build_roll` set, which may be another check's."""
        prepared_roll.check_request = prepared_roll.check_request or request
        return prepared_roll

    @override
    def build_roll(
        self, ctx: Context, character: Character | None, request: CheckRequest
    ) -> PreparedRoll:
        dice_options = request.get_options(DiceOptions)
        text = check_parser.get_chosen_interpretation(ctx, request.name)
        # A GM's request must resolve identically for everyone, so personal macros are excluded.
        is_request = request.purpose is CheckPurpose.REQUEST
        notation_context = NotationContext(
            ctx,
            character,
            dice_options.borrowed_macros,
            [MacroScope.CAMPAIGN] if is_request else ALL_SCOPES,
            allows_attacks=not is_request,
        )
        if request.options:
            request = request._replace(
                options=tuple(option for option in request.options if option is not dice_options)
            )
        resolved = resolver.resolve_roll_text(notation_context, text, request)
        if isinstance(resolved, ParsedCheck):
            if notation_context.is_attack:
                resolved = weapon_lookup.require_targets(ctx, resolved)
            prepared_roll = resolved.check.prepare_roll(ctx, resolved.character, resolved.request)
            prepared_roll.is_attack = notation_context.is_attack
            if isinstance(prepared_roll, PreparedTotalRoll):
                prepared_roll.at_least = dice_options.at_least
            elif dice_options.at_least is not None:
                raise build_no_total_error(resolved.check.accepts_numeric_difficulty)
            prepared_roll.comment = resolved.comment
            return prepared_roll
        if request.difficulty or request.modifier.total:
            text = _append_modifier_and_difficulty(resolved, request)
            resolved = replace(notation_context.parse_notation(text), comment=resolved.comment)
        # Other dice are rebuilt from their result, so that a plain roll stores no request.
        is_requested = request.purpose is CheckPurpose.REQUEST
        return PreparedDiceRoll(
            source=CheckSource(self.key, request._replace(options=())) if is_requested else None,
            character=notation_context.character,
            comment=resolved.comment,
            text=text,
            request=resolved,
            macros=notation_context.macros_used,
            at_least=dice_options.at_least,
        )


def build_no_total_error(has_numeric_difficulty: bool) -> Refusal:
    """Return the refusal for `at_least` on a check that has no total."""
    hint = ", and give a difficulty, as in `vs 12`" if has_numeric_difficulty else ""
    return Refusal(f"That check has no total, so `at_least` does not apply. Leave it out{hint}.")


def validate_accepts_difficulty(request: Request, difficulty: str | None) -> None:
    """Refuse notation to which a modifier and `difficulty` cannot be appended."""
    if request.subrequests:
        raise Refusal(
            "Several rolls cannot share a `difficulty` or `modifier`. Write them into each roll, "
            "as in `1d20+2>=15; 1d8+3`."
        )
    if request.repeats > 1 or request.compare:
        raise Refusal(
            "Dice that repeat or compare take no `difficulty` or `modifier`. Write them into the "
            "roll, as in `2x 1d20+2>=15`."
        )
    if difficulty and not text_parsing.is_number(difficulty):
        raise Refusal(
            "For plain dice, the `difficulty` is a number, such as `15`, not "
            f"{quote_user_text(difficulty)}."
        )


def _append_modifier_and_difficulty(request: Request, check_request: CheckRequest) -> str:
    validate_accepts_difficulty(request, check_request.difficulty)
    modifier = f"{check_request.modifier.total:+}" if check_request.modifier.total else ""
    comparison = (
        f">={text_parsing.parse_int(check_request.difficulty)}" if check_request.difficulty else ""
    )
    return f"({request.notation}){modifier}{comparison}"


ANY_ROLL = register_check("dice", AnyRollCheck())


def repeat_logged_roll(ctx: Context, campaign_id: int, ref: EntityRef) -> VisibleRoll:
    """Roll a logged roll again, for the Again button.

    In a group DM each user has their own campaign, so `campaign_id` may be another user's.
    """
    is_same_campaign = campaign_id == ctx.campaign.id
    viewer = ctx.viewer if is_same_campaign else PUBLIC_VIEWER
    for original in rolls.load_rolls(ctx.tx, campaign_id, viewer, [ref.number]):
        was_shown = original.stamp == ref.nonce and (
            is_same_campaign or original.channel_id == ctx.caller.channel_id
        )
        if is_same_campaign and was_shown and original.asked and original.asked.repeatable:
            return roll_service.repeat_roll(ctx, original, original.asked)
        if (
            isinstance(original.result, DiceResult)
            and was_shown
            and viewer.can_view_breakdown(original)
        ):
            # Rolled as the caller's own, a redacted roll would disclose an NPC's values.
            keeps_character = (
                original.roller.id == ctx.caller.user.id or original.redaction is not None
            )
            character_number = original.character if is_same_campaign and keeps_character else None
            character = (
                access.require_playable(ctx, access.get_character_by_number(ctx, character_number))
                if character_number
                else None
            )
            check_request = CheckRequest(
                original.result.request, options=(DiceOptions(original.result.macros),)
            )
            prepared_roll = ANY_ROLL.prepare_roll(ctx, character, check_request)
            return roll_service.execute_roll(
                ctx, prepared_roll, None if original.is_public else original.secret, None
            )
    raise Refusal("That roll cannot be rolled again from here.")


def _record_repeat(request: Request, repeat: RepeatResult) -> RecordedRepeat:
    orders = dict(request.sort_orders)
    pools = [_record_pool(pool, orders.get(index, 0)) for index, pool in enumerate(repeat.pools)]
    natural = None if request.d20 is None else _get_natural_face(repeat.pools[request.d20])
    return RecordedRepeat(repeat.total, repeat.passed, pools, natural)


def _get_natural_face(d20: Pool) -> int | None:
    """Return the kept die's face, before any bound, if it is a 20 or a 1."""
    index = d20.active_indices[0]
    face = d20.original_faces[index][0] if index in d20.original_faces else d20.values[index]
    return face if face in (1, 20) else None


def _record_pool(pool: Pool, order: int) -> RecordedPool:
    values, score = pool.values, pool.score
    kept_indices = pool.active_indices if score else ()
    return RecordedPool(
        [value if type(value) is int else str(value) for value in values],
        tuple(sorted(pool.dropped_indices)) if pool.dropped_indices else (),
        tuple(sorted(set(pool.exploded))) if pool.exploded else (),
        tuple(index for index in kept_indices if values[index] in score.success) if score else (),
        tuple(index for index in kept_indices if values[index] in score.failure) if score else (),
        tuple(sorted(pool.original_faces.items())) if pool.original_faces else (),
        order,
    )
