"""The `Check` implementation for a Torg action."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Annotated, Any, ClassVar, override

from bot.commands.options import OptionInfo
from bot.core.checks import (
    Check,
    CheckPurpose,
    CheckRequest,
    JobRunner,
    OddsView,
    PreparedRoll,
    register_check,
)
from bot.core.conditions import ORD
from bot.core.context import Context
from bot.core.results import RollResult
from bot.features.decks import card_service
from bot.games.torg import active_defence, health
from bot.games.torg.drama.decks import get_hand_deck_name
from bot.games.torg.drama.models import is_action_approved
from bot.games.torg.house_rules import TorgRules, get_edition
from bot.games.torg.models import UP, TorgResult
from bot.games.torg.odds import build_odds_view
from bot.games.torg.reconnection import (
    ReconnectionEffect,
    ReconnectionOptions,
    create_reconnection_effect,
    is_reconnection,
)
from bot.games.torg.roll_effect import RollEffect
from bot.games.torg.trait_section import TRAITS
from bot.model.character import Character
from bot.model.roll import Roll, RollEvent
from bot.model.serialization import register_stored
from bot.ui.markdown import join_with_dots
from rules import text_parsing
from rules.dice import Source
from rules.refusal import Refusal, quote_user_text
from rules.torg import odds
from rules.torg.action import BACKLASH_SHOCK, Action
from rules.torg.charts import Edition, parse_dn
from rules.torg.damage_result import InteractionEffect
from rules.torg.die import CONTRADICTIONS, DieOptions
from rules.torg.health import DISCONNECTED, WOUNDS
from rules.torg.reconnection import ETERNITY_RECONNECTION_DN, REALITY, ZONE_MODIFIERS, Zone
from rules.torg.skills import POSSIBILITIES, Skill, find_skill, needs_training
from rules.torg.traits import get_knack_level
from rules.value_type import value_type

# The highest die total cap for which full odds are calculated on the event loop.
_MAX_INLINE_ODDS_CAP = 80
# The same limit for a single success chance, which is much cheaper.
_MAX_INLINE_CHANCE_CAP = 160
# The approved action on a Drama card that corresponds to each skill.
_APPROVED_ACTION_BY_SKILL = {"intimidation": "intimidate", "test of will": "test"} | {
    name: name for name in ("maneuver", "taunt", "trick")
}

BacklashOption = Annotated[
    bool | None, OptionInfo(f"Eternity: a failure costs {BACKLASH_SHOCK} shock")
]
ContradictionOption = Annotated[
    int | None,
    OptionInfo(
        "1 or 4: a first d20 at or under it disconnects (0 for none)",
        min_value=0,
        max_value=max(CONTRADICTIONS),
    ),
]


@register_stored("torg terms", version=2)
@value_type
class TorgOptions:
    """Options of a Torg roll. For one that is None, the sheet's or the weapon's value is used."""

    knack: Annotated[
        int | None,
        OptionInfo("Knack level (default: the level on the sheet)", min_value=0, max_value=3),
    ] = None
    unskilled: Annotated[bool | None, OptionInfo("Roll as unskilled: a 20 does not roll again")] = (
        None
    )
    ord: Annotated[
        bool, OptionInfo("Roll as an ord: a 20 does not roll again, and nothing can be spent")
    ] = False
    up: Annotated[bool, OptionInfo("Up: one extra roll")] = False
    stymied: Annotated[bool, OptionInfo("Stymied: lose the next die, or -2 in Eternity")] = False
    defence: Annotated[bool, OptionInfo("Active defence: the bonus number is at least +1")] = False
    backlash: BacklashOption = None
    contradiction: ContradictionOption = None


@dataclass(kw_only=True, slots=True)
class PreparedTorgRoll(PreparedRoll):
    """A prepared action. `skill` and `possibilities` are None if no sheet is used."""

    action: Action
    skill: str | None
    possibilities: int | None
    stake: RollEffect | None = None
    uses_up: bool = False
    approved: bool = False
    favored: bool = False
    dealt: bool = False

    @property
    @override
    def can_change_sheet(self) -> bool:
        action = self.action
        has_risk = bool(self.skill and (action.backlash or action.die_options.contradiction))
        return has_risk or self.stake is not None or (self.approved and action.dn is not None)

    @override
    def roll_dice(self, dice: Source) -> TorgResult:
        return TorgResult.from_rolled_action(
            self.action.roll_dice(dice),
            dice,
            self.stake,
            skill=self.skill,
            possibilities=self.possibilities,
            uses_up=self.uses_up,
            approved=self.approved,
            favored=self.favored,
            dealt=self.dealt,
        )

    @override
    def inherit_state(self, original: Roll) -> None:
        PreparedRoll.inherit_state(self, original)
        if isinstance(result := original.result, TorgResult) and not self.is_reassigned:
            self.approved, self.possibilities = result.approved, result.possibilities
            # A public roll has consumed Up already, and that change carries over.
            self.uses_up &= not original.is_public
            if result.stake and result.stake.survives_amendment:
                self.stake = result.stake

    @override
    def replay_event(self, result: RollResult, event: RollEvent, dice: Source) -> RollResult | None:
        assert isinstance(result, TorgResult)
        replayed = result.replay_spend(event, dice)
        return (
            replace(replayed, possibilities=self.possibilities)
            if replayed and self.is_reassigned
            else replayed
        )

    @override
    def compute_success_chance(self) -> Fraction | None:
        with suppress(Refusal):
            if (
                self.action.dn is not None
                and odds.get_die_total_cap(self.action) <= _MAX_INLINE_CHANCE_CAP
            ):
                return odds.calculate_success_chance(self.action, self.action.dn)
        return None

    @override
    async def compute_odds(self, run_job: JobRunner) -> OddsView:
        is_inline = odds.get_die_total_cap(self.action) <= _MAX_INLINE_ODDS_CAP
        view = build_odds_view(
            self.action,
            self.skill,
            await run_job(partial(odds.calculate_odds, self.action), is_inline),
        )
        title = self.stake.title if isinstance(self.stake, ReconnectionEffect) else None
        return view._replace(attempt=join_with_dots(title, view.attempt))


class TorgCheck(Check):
    """A roll of a skill, an attribute or a number against a DN."""

    result_type: ClassVar[type[TorgResult] | None] = TorgResult
    option_types: ClassVar[tuple[type[Any], ...]] = (TorgOptions,)

    @override
    def prepare_roll(
        self, ctx: Context, character: Character | None, request: CheckRequest
    ) -> PreparedRoll:
        """Give an Eternity reconnection its own DN, which has priority over the scene's."""
        if is_reconnection(character, request) and get_edition(ctx) is Edition.ETERNITY:
            request = request._replace(
                difficulty=request.difficulty or str(ETERNITY_RECONNECTION_DN)
            )
        return super().prepare_roll(ctx, character, request)

    @override
    def build_roll(
        self,
        ctx: Context,
        character: Character | None,
        request: CheckRequest,
        is_weapon_attack: bool = False,
    ) -> PreparedTorgRoll:
        """Prepare the action. `is_weapon_attack` selects the approved action `attack`."""
        rules, torg_options = ctx.campaign.rules[TorgRules], request.get_options(TorgOptions)
        # A numeric skill does not use the character's sheet.
        sheet_character = None if text_parsing.is_number(request.name) else character
        if reconnection := create_reconnection_effect(ctx, sheet_character, request):
            if torg_options.defence:
                raise Refusal("A reconnection cannot use `defence:true`.")
            request = request._replace(name=REALITY)
        if sheet_character and torg_options.contradiction:
            health.require_connected(ctx, sheet_character, "use anything contradictory")
        skill = (
            _resolve_skill(ctx, sheet_character, request)
            if sheet_character
            else Skill("", text_parsing.parse_int(request.name), None)
        )
        knack = get_knack_level(sheet_character.sheet[TRAITS], skill.name) if sheet_character else 0
        if sheet_character and request.purpose is CheckPurpose.ROLL:
            if torg_options.knack not in (None, knack):
                ctx.require_unlocked("override a stored Knack")
            if skill.is_unskilled and torg_options.unskilled is False:
                ctx.require_unlocked("roll a skill with no adds as skilled")
        condition_names = (
            {*map(str.casefold, health.list_condition_names(ctx, sheet_character))}
            if sheet_character
            else ()
        )
        unskilled = skill.is_unskilled if torg_options.unskilled is None else torg_options.unskilled
        die_options = DieOptions(
            edition=rules.edition,
            botch=rules.botch,
            knack=knack if torg_options.knack is None else torg_options.knack,
            unskilled=unskilled or InteractionEffect.UNSKILLED in condition_names,
            ord=torg_options.ord or (ORD in condition_names and rules.edition is Edition.CLASSIC),
            up=torg_options.up or UP in condition_names,
            stymied=torg_options.stymied
            or InteractionEffect.STYMIED in condition_names
            or InteractionEffect.VERY_STYMIED in condition_names,
            safe=torg_options.defence,
            contradiction=torg_options.contradiction or 0,
        )
        zone = request.get_options(ReconnectionOptions).zone or Zone.MIXED
        action = Action(
            skill.value,
            die_options,
            request.parse_difficulty("This Torg edition", partial(parse_dn, rules.edition)),
            request.modifier.total + ZONE_MODIFIERS[zone],
            torg_options.defence,
            very_stymied=InteractionEffect.VERY_STYMIED in condition_names,
            wounds=max(0, sheet_character.get_balance(WOUNDS)) if sheet_character else 0,
            backlash=bool(torg_options.backlash),
            disconnected=DISCONNECTED in condition_names,
        )
        if not sheet_character:
            return PreparedTorgRoll(
                character=character, action=action, skill=None, possibilities=None
            )
        return PreparedTorgRoll(
            character=sheet_character,
            action=action,
            skill=skill.name,
            possibilities=sheet_character.get_balance(POSSIBILITIES),
            stake=active_defence.create_defence_effect(ctx, sheet_character)
            if torg_options.defence
            else reconnection,
            uses_up=UP in condition_names,
            approved=is_action_approved(
                ctx,
                sheet_character,
                "attack" if is_weapon_attack else _get_action_name(skill, torg_options),
            ),
            favored=skill.favored and rules.edition is Edition.ETERNITY,
            dealt=card_service.has_been_dealt(ctx, get_hand_deck_name(ctx), sheet_character),
        )


class ReconnectionCheck(TorgCheck):
    """The check for `/roll reconnect`, which also takes `zone`. `TorgCheck` repeats its rolls."""

    result_type = None
    option_types = (TorgOptions, ReconnectionOptions)
    needs_difficulty = True

    @override
    def list_difficulties(self, ctx: Context) -> Sequence[str]:
        return super().list_difficulties(ctx) if get_edition(ctx) is Edition.CLASSIC else ()


def _get_action_name(skill: Skill, torg_options: TorgOptions) -> str:
    return (
        "defend"
        if torg_options.defence
        else _APPROVED_ACTION_BY_SKILL.get(skill.name.casefold(), "")
    )


def _resolve_skill(ctx: Context, character: Character, request: CheckRequest) -> Skill:
    edition = get_edition(ctx)
    skill = find_skill(character.sheet.values, edition, request.name)
    is_gm_roll = ctx.is_gm or request.purpose is CheckPurpose.REQUEST
    is_allowed = request.get_options(TorgOptions).unskilled is not None and is_gm_roll
    if needs_training(edition, skill) and not is_allowed:
        raise Refusal(
            f"In Eternity, {quote_user_text(skill.name)} cannot be used without adds. A GM can "
            "allow it with `unskilled:true`."
        )
    return skill


ACTION_CHECK = TorgCheck()
RECONNECTION_CHECK = register_check("torg reconnection", ReconnectionCheck())
