"""Add or update a power: immediately, as a preview, or with the GM's approval."""

from dataclasses import replace
from fractions import Fraction
from typing import override

from bot.core import access, approvals, purchase_render
from bot.core.approvals import Proposal, SheetRequest
from bot.core.context import Context
from bot.core.purchases import Offer, Purchase, buy_offer
from bot.core.weapons import WEAPONS
from bot.games.zenith import power_form, power_kinds, power_render
from bot.games.zenith.house_rules import ZenithRules
from bot.games.zenith.power_service import PowerView
from bot.games.zenith.purchase_service import CURRENCY
from bot.games.zenith.sections import POWERS, build_power_sheet, format_skill_change
from bot.model.campaign import GeneralRules, SheetPolicy
from bot.model.change import ChangeKind
from bot.model.character import Character
from bot.model.serialization import register_stored
from bot.ui.markdown import escape_outside_code
from bot.ui.number_format import format_count, format_decimal
from bot.ui.reply import Reply
from rules import limits, names, text_parsing
from rules.refusal import Refusal
from rules.value_type import value_type
from rules.zenith import power_editor
from rules.zenith.kinds import apply_kind_defaults, list_changed_kinds
from rules.zenith.power import Power
from rules.zenith.power_editor import PowerDesign
from rules.zenith.skill_calculation import describe_missing_input


@register_stored("zenith power change", version=2)
@value_type
class PowerChange(SheetRequest):
    """A request to update a power, or to add one if `new` is set."""

    power: str
    design: PowerDesign
    new: bool = False
    rename: str | None = None
    correction: bool = False

    def resolve_defaults(self, ctx: Context, character: Character) -> PowerChange:
        """Return this change with the power's full name and its kind's defaults filled in."""
        if not self.new and not self.design.get_specified_fields() and not self.rename:
            raise Refusal("Give something to change, such as `points:` or `rename:`.")
        sheet = build_power_sheet(ctx, character)
        power = Power(self.power) if self.new else sheet.powers[sheet.resolve_key(self.power)]
        design = apply_kind_defaults(power_kinds.load_kinds(ctx), power, self.design)
        return replace(self, power=power.name, design=design)

    def apply_to_character(self, ctx: Context, character: Character) -> PowerView:
        """Return the character's powers with this change applied, without storing them."""
        before, key = build_power_sheet(ctx, character), names.normalize_name(self.power)
        if self.new:
            sheet = power_editor.add_power(before, self.power, self.design)
        else:
            sheet = power_editor.update_power(before, key, self.design, self.correction)
        lost_points = (
            power_form.count_lost_points(before.powers, sheet.powers)
            if self.design.bought is None
            else 0
        )
        if self.rename:
            sheet = power_editor.rename_power(sheet, key, self.rename)
            weapons = WEAPONS.rename_references(
                character.sheet[WEAPONS], character.sheet.values, key, self.rename
            )
            character = character.with_entries(WEAPONS, weapons)
            key = names.normalize_name(self.rename)
        changed = character.with_entries(POWERS, sheet.powers)
        ctx.games.validate_change(character.sheet, changed.sheet)
        return PowerView(changed, sheet, key, lost_points)

    @override
    def is_applicable(self, character: Character) -> bool:
        return self.new or names.normalize_name(self.power) in character.sheet[POWERS]

    @override
    def build_character_offer(
        self, ctx: Context, character: Character, reason: str | None
    ) -> Offer:
        changed, sheet, key, lost_points = self.apply_to_character(ctx, character)
        assert key
        breakdown = sheet.get_breakdown(key)
        skill = format_skill_change(
            build_power_sheet(ctx, character), names.normalize_name(self.power), sheet, key
        )
        options = self.design.get_specified_fields() | {
            "rename": self.rename,
            "correction": self.correction or None,
        }
        descriptions = [
            _format_option(name, value) for name, value in options.items() if value is not None
        ]
        descriptions += [f"{format_count(lost_points, 'bought point')} lost"] if lost_points else []
        verb = "add" if self.new else "correct" if self.correction else "set"
        return Offer(
            f"{'new power ' if self.new else ''}{self.power} {skill} ({', '.join(descriptions)})",
            changed,
            0,
            CURRENCY,
            details=[
                escape_outside_code(describe_missing_input(gap)) for gap in breakdown.missing_inputs
            ]
            if breakdown
            else (),
            fields=power_render.build_result_fields(sheet.powers[key], breakdown),
            log_reason=f"{verb} power",
        )

    @override
    def grant_request(self, ctx: Context, proposal: Proposal) -> Purchase:
        return _store_offer(
            ctx,
            access.get_character_by_number(ctx, proposal.character),
            self.build_offer(ctx, proposal),
        )

    @override
    def validate(self) -> None:
        design = self.design
        text_parsing.check_lines(self.power, self.rename)
        texts = (
            value for value in design.get_specified_fields().values() if isinstance(value, str)
        )
        text_parsing.check_lines(*texts, max_length=limits.MAX_COMMENT_LENGTH)
        limits.check_range(design.bought)


def _format_option(option: str, value: object) -> str:
    if isinstance(value, bool):
        value = "yes" if value else "no"
    return (
        f"{option.replace('_', ' ')} "
        f"{format_decimal(value) if isinstance(value, Fraction) else value}"
    )


def _store_offer(ctx: Context, before: Character, offer: Offer) -> Purchase:
    power_kinds.save_kinds(
        ctx, [(before, list_changed_kinds(before.sheet[POWERS], offer.character.sheet[POWERS]))]
    )
    return buy_offer(ctx, before, offer, ChangeKind.EDIT)


def edit_power(
    ctx: Context, change: PowerChange, preview: bool, character_name: str | None
) -> Reply:
    """Preview or store `change`, or request approval if a player's sheet is locked."""
    character = access.get_editable_character(ctx, character_name)
    change = change.resolve_defaults(ctx, character)
    powers = change.apply_to_character(ctx, character)
    if preview:
        return power_render.render_power_preview(powers, ctx.campaign.rules[ZenithRules].offset)
    if ctx.campaign.rules[GeneralRules].sheets is SheetPolicy.LOCKED and not ctx.is_gm:
        return purchase_render.render_approval_request(
            approvals.request_approval(ctx, change, None, character_name)
        )
    _store_offer(ctx, character, change.build_character_offer(ctx, character, None))
    return power_render.render_power_stored(powers)
