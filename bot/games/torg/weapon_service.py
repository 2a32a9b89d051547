"""The options of `/torg weapon`, which extends `/character weapon`."""

from typing import Annotated

from bot.commands.options import OptionInfo
from bot.core import access
from bot.core.autocomplete import AutocompleteInput, Suggestion, filter_suggestions
from bot.core.context import Context
from bot.features.characters import weapon_service
from bot.games.torg import KEY, autocomplete
from bot.games.torg.check import BacklashOption, ContradictionOption
from bot.games.torg.house_rules import get_edition
from bot.ui.markdown import format_subtext
from bot.ui.reply import Reply
from rules.refusal import Refusal, quote_user_text
from rules.torg.charts import Edition
from rules.torg.weapons import COMMON_WEAPON_SKILLS, MAX_DAMAGE
from rules.value_type import value_type


def _autocomplete_weapon_skills(ctx: Context, query: AutocompleteInput) -> list[Suggestion]:
    return filter_suggestions(
        query,
        COMMON_WEAPON_SKILLS,
        (suggestion.value for suggestion in autocomplete.autocomplete_skills(ctx, query)),
    )


@value_type(kw_only=True)
class WeaponOptions:
    """The options of `/torg weapon`. An omitted option keeps its current value."""

    name: weapon_service.WeaponNameOption
    skill: Annotated[
        str | None,
        OptionInfo("The skill to attack with, such as fire combat", _autocomplete_weapon_skills),
    ] = None
    damage: Annotated[str | None, OptionInfo("Its damage value, such as 15, STR+6 or 14+1BD")] = (
        None
    )
    ap: Annotated[
        int | None, OptionInfo("Eternity: armour piercing", min_value=0, max_value=MAX_DAMAGE)
    ] = None
    backlash: BacklashOption = None
    contradiction: ContradictionOption = None
    remove: weapon_service.RemoveWeaponOption = False


def edit_weapon(ctx: Context, options: WeaponOptions, character_name: str | None) -> Reply:
    """Add, change or remove the weapon that `options` names, on a Torg sheet."""
    character = access.get_editable_character(ctx, character_name)
    if character.system != KEY:
        raise Refusal(
            f"{quote_user_text(character.name)} is not a Torg character. Use `/character weapon`."
        )
    common_options = weapon_service.WeaponOptions(
        name=options.name, skill=options.skill, damage=options.damage, remove=options.remove
    )
    reply = weapon_service.edit_weapon(
        ctx,
        common_options,
        character_name,
        ap=options.ap,
        backlash=options.backlash,
        contradiction=options.contradiction,
    )
    if not options.ap or get_edition(ctx) is not Edition.CLASSIC:
        return reply
    (message,) = reply.messages
    note = format_subtext("Armour piercing counts only in Eternity")
    return reply._replace(messages=[message._replace(text=f"{message.text}\n{note}")])
