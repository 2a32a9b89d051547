"""Macro storage in each scope: a user, a campaign or a character's sheet."""

from enum import StrEnum
from typing import override

from bot.core import access, history
from bot.core.campaign_sections import CampaignSection
from bot.core.context import Context
from bot.model.action_record import PersonalMacroEdit
from bot.model.change import ChangeKind
from bot.model.character import Character
from bot.model.sheet import Section
from bot.store import macros as macro_store
from rules import limits, names, text_parsing
from rules.value_type import value_type


class MacroScope(StrEnum):
    """Where a macro applies, widest first. The narrowest wins a name conflict."""

    EVERYWHERE = "everywhere"
    CAMPAIGN = "campaign"
    CHARACTER = "character"


ALL_SCOPES = tuple(MacroScope)


@value_type
class Macro:
    """A roll saved under a name."""

    name: str
    dice: str


class _SheetMacros(Section[Macro]):
    """A character's macros, by each one's exact name."""

    @override
    def validate_entry(self, key: str, entry: Macro) -> None:
        text_parsing.check_lines(names.check_name(entry.name), entry.name)
        limits.check_length(entry.dice, limits.MAX_REQUEST_LENGTH, "A macro")
        limits.require_condition(
            key == names.canonicalize_name(entry.name), "A macro's key does not match its name."
        )


class _CampaignMacros(_SheetMacros, CampaignSection[Macro]):
    """The macros that a GM has saved for everyone."""


SHEET_MACROS = _SheetMacros(
    "macros", Macro, noun="macro", count_label="macros on a sheet", max_count=limits.MAX_MACROS
)
CAMPAIGN_MACROS = _CampaignMacros(
    "campaign macros",
    Macro,
    noun="macro",
    count_label="macros in a campaign",
    max_count=limits.MAX_MACROS,
)


def load_macros(ctx: Context, scope: MacroScope, character: Character | None) -> dict[str, str]:
    """Return the definitions in `scope`, by macro name."""
    if scope is MacroScope.EVERYWHERE:
        return macro_store.load_macros(ctx.tx, ctx.caller.user.id)
    if scope is MacroScope.CAMPAIGN:
        return {macro.name: macro.dice for macro in CAMPAIGN_MACROS.load_all(ctx).values()}
    return (
        {macro.name: macro.dice for macro in character.sheet[SHEET_MACROS].values()}
        if character
        else {}
    )


def merge_macros(*layers: dict[str, str]) -> dict[str, str]:
    """Merge `layers` by canonical name. A later layer overrides an earlier one."""
    return dict(
        {
            names.canonicalize_name(name): (name, dice)
            for layer in layers
            for name, dice in layer.items()
        }.values()
    )


def get_personal_macro(ctx: Context, name: str) -> str | None:
    """Return the notation of the caller's own macro `name`, or None."""
    key = names.canonicalize_name(name)
    definitions = macro_store.load_macros(ctx.tx, ctx.caller.user.id)
    return next(
        (dice for other, dice in definitions.items() if names.canonicalize_name(other) == key), None
    )


def store_macro(ctx: Context, scope: MacroScope, name: str, dice: str | None) -> None:
    """Store the macro `name` in `scope`, or delete it if `dice` is None."""
    if scope is MacroScope.EVERYWHERE:
        ctx.tx.lock_user(user_id := ctx.caller.user.id)
        previous = get_personal_macro(ctx, name)
        if ctx.tx.journal:
            ctx.tx.journal.macro = PersonalMacroEdit(name, previous, dice)
        macro_store.delete_macro(ctx.tx, user_id, name)
        if dice:
            limits.check_count(
                len(load_macros(ctx, scope, None)) + 1, limits.MAX_MACROS, "macros for a person"
            )
            macro_store.insert_macro(ctx.tx, user_id, name, dice)
        return
    ctx.ensure_writable_campaign()
    character = access.get_playable_character(ctx, None) if scope is MacroScope.CHARACTER else None
    definitions = merge_macros(load_macros(ctx, scope, character), {name: dice or ""}).items()
    entries = {
        names.canonicalize_name(name): Macro(name, dice) for name, dice in definitions if dice
    }
    if character:
        history.record_change(
            ctx, "macro", ChangeKind.PLAY, character, character.with_entries(SHEET_MACROS, entries)
        )
    else:
        ctx.require_gm("change the campaign's macros")
        history.record_section(ctx, "macro", CAMPAIGN_MACROS, entries)
