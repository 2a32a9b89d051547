"""Rendering of an attack's odds."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from bot.core.checks import JobRunner, OddsView
from bot.core.odds import format_chance, serialize_fraction
from bot.games.torg.odds import format_disconnection_chance
from bot.games.torg.schema import load_edition_schema
from bot.ui.markdown import format_bold, format_subtext, join_with_dots
from bot.ui.number_format import format_percent
from rules.torg.action import Action
from rules.torg.attack import Attack
from rules.torg.attack_odds import (
    AttackOdds,
    HitChances,
    calculate_attack_odds,
    get_attack_die_total_cap,
)

# The highest cost calculated on the event loop: die total cap times initial and bonus dice.
_MAX_INLINE_COST = 160
_DIRECT_DAMAGE_CAP = 40
_HEADINGS = ("Hits", "Wounds", "Drops")


async def build_attack_odds_view(
    attack: Attack,
    action: Action | None,
    heading: str,
    target_names: Sequence[str],
    run_job: JobRunner,
) -> OddsView:
    """Calculate and render the odds. `action` must include the attack's modifiers.

    It is None for direct damage. `heading` is Markdown, and `target_names` are plain text.
    """
    die_total_cap = get_attack_die_total_cap(attack, action) if action else _DIRECT_DAMAGE_CAP
    d20_count = len(action.die_options.create_initial_state().pending_dice) if action else 0
    is_inline = die_total_cap * (d20_count + attack.bonus_dice) <= _MAX_INLINE_COST
    schema = load_edition_schema(attack.edition)
    odds = await run_job(partial(calculate_attack_odds, schema, attack, action), is_inline)
    # An interaction attack never wounds, and drops a target only through fatigue.
    column_indices = [
        index
        for index, chance in enumerate(odds.any_target)
        if chance or not index or attack.damage is not None
    ]
    means = odds.mean_damages or (None,) * len(target_names)
    lines = [
        *(
            _format_single_target(odds.any_target, means[0], column_indices)
            if len(target_names) == 1
            else _format_multiple_targets(odds, means, target_names, column_indices)
        ),
        format_disconnection_chance(action) if action else None,
        format_subtext(
            "Before Possibilities, cards or a soak",
            "The mean is the damage above Toughness, and counts a miss as 0"
            if odds.mean_damages
            else None,
            "Drops: the target ends up unconscious, defeated or dead"
            if len(column_indices) > 1
            else None,
        ),
    ]
    return OddsView(
        heading,
        lines,
        _to_result_fields(odds.any_target, means[0] if len(means) == 1 else None)
        | {"targets": [*map(_to_result_fields, odds.per_target, means, strict=True)]},
    )


def _format_single_target(
    chances: HitChances, mean: Fraction | None, column_indices: Sequence[int]
) -> list[str]:
    lines = [f"{_HEADINGS[index]}: {format_chance(chances[index])}" for index in column_indices]
    if mean is not None:
        lines.insert(1, f"Mean damage: **{float(mean):,.1f}**")
    return lines


def _format_multiple_targets(
    odds: AttackOdds,
    means: Sequence[Fraction | None],
    target_names: Sequence[str],
    column_indices: Sequence[int],
) -> list[str]:
    rows = [
        *zip(map(format_bold, target_names), odds.per_target, means, strict=True),
        ("At least one", odds.any_target, None),
        ("All", odds.all_targets, None),
    ]
    return [
        f"{name}: "
        + join_with_dots(
            *(
                f"{_HEADINGS[index].lower()} {format_percent(chances[index])}"
                for index in column_indices
            ),
            None if mean is None else f"mean {float(mean):,.1f}",
        )
        for name, chances, mean in rows
    ]


def _to_result_fields(chances: HitChances, mean: Fraction | None) -> dict[str, object]:
    return {
        "chance": serialize_fraction(chances.hit),
        "mean": serialize_fraction(mean),
        "wound": serialize_fraction(chances.wound),
        "drop": serialize_fraction(chances.drop),
    }
