"""The attack stored on a roll, and its rendering."""

from dataclasses import replace
from typing import Self, override

from bot.core.context import Context
from bot.core.pending_effect import APPLY
from bot.core.results import RollView, format_modifier_line
from bot.games.torg import active_defence
from bot.games.torg import render as torg_render
from bot.games.torg.fight.pending_damage import PendingDamage
from bot.games.torg.fight.target_state import COUNTER, SOAK, TargetState
from bot.games.torg.models import TorgResult
from bot.model.roll import VOID, Roll
from bot.model.serialization import register_stored
from bot.model.visibility import VisibleRoll
from bot.ui.markdown import escape_markdown, format_bold, format_subtext, join_with_dots
from rules import limits, text_parsing
from rules.dice import Source
from rules.torg.action import RolledAction
from rules.torg.attack import Attack, Hit
from rules.torg.charts import Edition
from rules.torg.damage_result import MISS, Blow
from rules.torg.interaction import get_attacker_choices
from rules.torg.targets import Target
from rules.value_type import value_type


@register_stored("torg attack", version=2)
@value_type(kw_only=True)
class AttackEffect(PendingDamage):
    """An `attack` and its `hits`. `weapon` is None for an interaction or direct damage.

    `dns` and `toughness` are each target's values at the time of the roll.
    """

    attack: Attack
    weapon: str | None = None
    hits: tuple[Hit, ...] = ()
    dns: tuple[int, ...] = ()
    toughness: tuple[int, ...] = ()

    @override
    def has_target(self, character_number: int) -> bool:
        return any(target_state.character == character_number for target_state in self.struck)

    @override
    def has_missed(self, character_number: int) -> bool:
        return any(
            target_state.character == character_number and not hit.is_hit
            for target_state, hit in zip(self.struck, self.hits, strict=True)
        )

    @override
    def recalculate_for_roll(self, rolled_action: RolledAction, dice: Source) -> Self:
        attack = self.attack.roll_bonus_dice(rolled_action, dice)
        return self.with_hits(attack, attack.resolve_hits(rolled_action))

    def with_hits(self, attack: Attack, hits: tuple[Hit, ...]) -> Self:
        """Return the effect in which `attack` made `hits`, with each target's responses."""
        target_states = (
            replace(
                target_state,
                blow=hit.blow,
                answers=self._list_allowed_responses(target_state, target, hit.blow),
            )
            for target_state, target, hit in zip(self.struck, attack.targets, hits, strict=True)
        )
        return replace(
            self,
            attack=attack,
            hits=hits,
            dns=attack.dns,
            toughness=tuple(map(attack.get_toughness, attack.targets)),
            struck=tuple(target_states),
            draft=self.draft + 1,
        )

    def _list_allowed_responses(
        self, target_state: TargetState, target: Target, blow: Blow | None
    ) -> tuple[str, ...]:
        if not blow:
            return ()
        if choices := get_attacker_choices(blow):
            return tuple(choices)
        # The buttons must not reveal whether an NPC is an ord.
        may_be_possibility_rated = target_state.npc or not target.health.is_ord
        availability = {
            APPLY: True,
            SOAK: may_be_possibility_rated and blow.is_soakable,
            COUNTER: may_be_possibility_rated and self.edition is Edition.CLASSIC,
        }
        return tuple(response for response, is_available in availability.items() if is_available)

    @override
    def apply_effects(self, ctx: Context, roll: Roll) -> None:
        active_defence.record_attack(ctx, roll, is_active=True)
        active_defence.record_defended_attack(
            ctx, roll, [target_state.character for target_state in self.struck]
        )
        PendingDamage.apply_effects(self, ctx, roll)

    @override
    def revert_effects(self, ctx: Context, roll: Roll) -> None:
        active_defence.record_attack(ctx, roll, is_active=False)
        PendingDamage.revert_effects(self, ctx, roll)

    @override
    def extend_view(
        self, view: RollView, result: TorgResult, visible_roll: VisibleRoll, show_details: bool
    ) -> RollView:
        roll = visible_roll.roll
        if len(self.struck) > 1:
            view = _remove_dn_from_view(view, result, show_details)
        # Players see their own modifiers even when the DN is hidden.
        modifier_text = (
            format_modifier_line(roll.asked.modifier) if roll.asked and not show_details else None
        )
        return self.add_targets(
            view._replace(
                title=join_with_dots(self.weapon and escape_markdown(self.weapon), view.title),
                lines=[modifier_text, *view.lines],
            ),
            visible_roll,
            show_details,
        )

    def add_targets(
        self, view: RollView, visible_roll: VisibleRoll, show_details: bool
    ) -> RollView:
        """Return `view` with each target's lines, result fields and buttons."""
        roll, indices = visible_roll.roll, range(len(self.struck))
        fields = {
            "hits": [hit.is_hit for hit in self.hits],
            "damage": [hit.damage for hit in self.hits] if show_details else None,
            "blows": [
                MISS if target_state.blow is None else str(target_state.blow)
                for target_state in self.struck
            ],
        }
        is_void = roll.find_event(VOID) is not None
        # Players do not see the title of an NPC's roll, which names the weapon.
        needs_summary = roll.is_outcome_only and not (show_details or self.attack.is_direct)
        summary = self._format_summary() if needs_summary else None
        return view._replace(
            fields=view.fields | fields,
            outcome_fields=(*view.outcome_fields, "hits", "blows"),
            public_lines=[
                summary,
                *(
                    line
                    for index in indices
                    for line in self._render_target_lines(index, show_details, is_void)
                ),
            ],
            public_buttons=self.build_buttons(visible_roll.campaign_id, roll),
        )

    def _format_summary(self) -> str:
        target_names = ", ".join(format_bold(target.get_display_name()) for target in self.struck)
        return f"Attacks {target_names} with {escape_markdown(self.weapon or self.attack.skill)}"

    def _render_target_lines(
        self, index: int, show_details: bool, is_void: bool
    ) -> list[str | None]:
        target_state = self.struck[index]
        hit = self.hits[index]
        has_multiple_dns = len(self.struck) > 1 and not self.attack.is_direct
        name, dn = format_bold(target_state.get_display_name(show_details)), f"DN {self.dns[index]}"
        if not hit.is_hit:
            return [
                join_with_dots(f"Misses {name}", dn if show_details and has_multiple_dns else None)
            ]
        level = f" ({escape_markdown(hit.level)})" if has_multiple_dns else ""
        is_soaked = target_state.blow != hit.blow and self.attack.damage is not None
        blow = (
            f"~~{hit.blow}~~ soaked to **{target_state.blow}**"
            if is_soaked
            else f"**{target_state.blow}**"
        )
        line = join_with_dots(
            f"Hits {name}{level}: {blow}",
            None if is_void else target_state.format_status(show_details),
        )
        return [
            line,
            format_subtext(dn if has_multiple_dns else None, *self._format_damage_breakdown(index))
            if show_details
            else None,
        ]

    def _format_damage_breakdown(self, index: int) -> list[str | None]:
        attack, hit = self.attack, self.hits[index]
        group = f"{hit.attackers} of {attack.count} hit" if attack.count > 1 else None
        if attack.damage is None:
            return [group]
        dice = "".join(f" + [{', '.join(map(str, die))}]" for die in hit.bonus_dice)
        bonus_text = dice or (
            f" {hit.damage - attack.damage:+}" if hit.damage != attack.damage else ""
        )
        damage = f"{attack.damage}{bonus_text} = {hit.damage}" if bonus_text else hit.damage
        return [group, f"damage {damage} against Toughness {self.toughness[index]}"]

    @override
    def validate_fields(self) -> None:
        PendingDamage.validate_fields(self)
        per_target_fields = (self.struck, self.hits, self.dns, self.toughness, self.attack.targets)
        has_equal_lengths = len({*map(len, per_target_fields)}) == 1
        limits.require_condition(has_equal_lengths, "An attack's hits do not match its targets.")
        text_parsing.check_lines(self.weapon, self.attack.skill, *(hit.level for hit in self.hits))


def _remove_dn_from_view(view: RollView, result: TorgResult, show_details: bool) -> RollView:
    """Remove the action's DN and margin, which apply only to the easiest target."""
    verdict = torg_render.format_verdict(result, show_details)
    result_without_margin = replace(result, margin=None)
    return view._replace(
        title=torg_render.format_heading(result, result.skill, show_details=False),
        lines=[
            torg_render.format_verdict(result_without_margin, show_details)
            if line == verdict
            else line
            for line in view.lines
        ],
        fields=view.fields | {"margin": None},
        notes=[note for note in view.notes if note != torg_render.format_spend_forecast(result)],
    )
