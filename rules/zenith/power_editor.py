"""Add, update, rename and remove powers."""

import math
from collections.abc import Collection
from dataclasses import fields, replace
from fractions import Fraction
from functools import lru_cache
from itertools import chain, count
from typing import Any

from rules import limits, names, text_parsing
from rules.damage import hero
from rules.refusal import Refusal, format_inline_code, quote_user_text
from rules.value_type import value_type
from rules.values import get_names_by_key
from rules.zenith import cost
from rules.zenith.basis import rename_references
from rules.zenith.groups import join_group, leave_group, with_lead
from rules.zenith.power import PendingCost, Power, PowerEditError
from rules.zenith.skill_calculation import (
    PowerSheet,
    evaluate_basis,
    is_expression,
    resolve_percentage_key,
)
from rules.zenith.tables import MAX_IMPROVEMENT
from rules.zenith.training import (
    deduct_lost_points,
    require_breakdown,
    require_no_reduction_or_expert,
    update_training,
    validate_bought_improvement,
)

NO_GROUP = "none"
MAX_MODIFIERS_LENGTH = 200
# The fields of `PowerDesign` that describe a power's use. They do not affect its skill.
_USAGE_FIELDS = ("default_use", "damage", "end")


@value_type
class PowerDesign:
    """The options entered for a power. None leaves a field unchanged, and `none` clears it."""

    skill: int | None = None
    points: Fraction | None = None
    base_cost: Fraction | None = None
    basis: str | None = None
    code: str | None = None
    modifiers: str | None = None
    focus: bool | None = None
    default_use: str | None = None
    bought: int | None = None
    congruent: str | None = None
    kind: str | None = None
    damage: str | None = None
    end: str | None = None

    def get_specified_fields(self) -> dict[str, Any]:
        """Return the fields that are not None, by name."""
        return {
            name: value for name in _DESIGN_FIELDS if (value := getattr(self, name)) is not None
        }


_DESIGN_FIELDS = tuple(option.name for option in fields(PowerDesign))


def add_power(sheet: PowerSheet, name: str, design: PowerDesign) -> PowerSheet:
    name = validate_power_name(name)
    validate_new_power(sheet, name)
    power = apply_design(Power(name), _normalize_basis(sheet, design))
    return _store_power(sheet, names.normalize_name(name), power, design, is_correction=False)


def validate_new_power(sheet: PowerSheet, name: str) -> None:
    """Raise `Refusal` if `name` is in use, or `sheet` has the maximum number of powers."""
    _require_unused_name(sheet, name)
    limits.check_count(len(sheet.powers) + 1, limits.MAX_ENTRIES, "powers on a sheet")


def update_power(
    sheet: PowerSheet, key: str, design: PowerDesign, is_correction: bool = False
) -> PowerSheet:
    """Apply `design` to the power `key`. With `is_correction`, no bought points are lost."""
    if design.skill is not None and sheet.powers[key].points is not None:
        sheet = leave_group(sheet, key)
    power = apply_design(sheet.powers[key], _normalize_basis(sheet, design))
    return _store_power(sheet, key, power, design, is_correction)


def rename_power(sheet: PowerSheet, key: str, name: str) -> PowerSheet:
    name, power = validate_power_name(name), sheet.powers[key]
    new_key = names.normalize_name(name)
    if new_key != key:
        _require_unused_name(sheet, name)
    # Without a kind, the listed learning code depends on the name. Store it so that the rename does
    # not change it.
    listed_code = (
        cost.find_learning_code(power.name) if power.points is not None and not power.kind else None
    )
    powers = with_lead(sheet, sheet.get_follower_keys(key), new_key)
    del powers[key]
    powers[new_key] = replace(power, name=name, code=power.code or listed_code)
    return replace(sheet, powers=powers)


def remove_power(sheet: PowerSheet, key: str) -> PowerSheet:
    require_no_reduction_or_expert(sheet.powers[key], "be removed", reject_expert=False)
    ungrouped = leave_group(sheet, key, transfer_training=True)
    return replace(
        ungrouped,
        powers={
            other_key: power for other_key, power in ungrouped.powers.items() if other_key != key
        },
    )


def rename_conflicting_value(
    sheet: PowerSheet, key: str, reserved_keys: Collection[str]
) -> tuple[PowerSheet, str]:
    """Rename the value `key`, which has a power's name, and update references to it.

    Returns the updated sheet and the new name, whose key is not in `reserved_keys`.
    """
    value, used_keys = sheet.values[key], {*sheet.values, *sheet.powers, *reserved_keys}
    stem = value.name[: limits.MAX_NAME_LENGTH - len(" value 000")]
    candidates = chain([f"{stem} value"], (f"{stem} value {number}" for number in count(2)))
    name = next(
        candidate for candidate in candidates if names.normalize_name(candidate) not in used_keys
    )
    values = {
        other_key: other_value
        for other_key, other_value in sheet.values.items()
        if other_key != key
    }
    values[names.normalize_name(name)] = replace(value, name=name)
    powers = rename_references(sheet.powers, sheet.values, key, name)
    return replace(sheet, values=values, powers=powers), name


def validate_power_name(name: str) -> str:
    if names.normalize_name(name) == "characteristics":
        raise PowerEditError(
            "Characteristics has no power skill. Store it with `/character set`.",
            "Characteristics has no power skill. List it with the sheet's values instead.",
        )
    return names.check_name(name)


def resolve_kind(power: Power, design: PowerDesign) -> str | None:
    """Return the power's kind after `design`. A kind of `none` clears it."""
    if design.kind is None:
        return power.kind
    return None if names.normalize_name(design.kind) == "none" else validate_power_name(design.kind)


def apply_design(power: Power, design: PowerDesign) -> Power:
    """Apply the fields of `design` that affect only `power`: not `bought` or `congruent`."""
    power, updates = _apply_usage_fields(power, design), _get_skill_fields(design)
    if design.skill is not None:
        return _build_fixed_skill_power(power, design)
    if (power.skill is not None or power.pending_cost) and not updates:
        return power
    updates["kind"] = resolve_kind(power, design)
    if names.normalize_name(updates["kind"] or power.name) != names.normalize_name(power.kind_name):
        # The old kind's code would override the new kind's.
        updates["code"] = None
    if design.code is not None:
        updates["code"] = cost.parse_code(design.code).lower()
    if design.modifiers:
        updates["modifiers"] = cost.normalize_modifiers(_clear_if_none(design.modifiers))
    if design.basis and text_parsing.is_number(design.basis):
        updates["basis"] = str(text_parsing.parse_int(design.basis))
    updates.pop("bought", None)
    updates.pop("congruent", None)
    power = replace(power, **updates)
    if power.base_cost is None:
        power = replace(power, base_cost=cost.find_base_cost(power.kind_name))
    if power.points is None or power.base_cost is None:
        raise PowerEditError(
            "Give both `points` and `base_cost`, as in `points:40 base_cost:10`, "
            "or only a fixed `skill`, as in `skill:62`.",
            "Write both its points and its base cost, as in `Flight 40 points, base cost 10`, "
            "or only its skill, as in `Flight 62%`.",
        )
    if power.skill is not None or power.pending_cost:
        power = replace(power, skill=None, pending_cost=None)
    validate_power(power)
    return power


def _clear_if_none(text: str) -> str:
    return "" if text.casefold() == "none" else text


def normalize_damage(text: str) -> str:
    """Return `text` as it is stored, or raise `Refusal` if it is neither damage nor `none`."""
    return hero.validate_notation(text) if _clear_if_none(text) else "none"


def normalize_end(text: str) -> str:
    """Return `text` as digits or as `none`, or raise `Refusal`."""
    if not _clear_if_none(text):
        return "none"
    if not text_parsing.is_number(text) or text_parsing.parse_int(text) < 0:
        raise Refusal(
            f"`end` must be a whole number from 0, or `none`, not {quote_user_text(text)}."
        )
    return str(limits.check_number(text_parsing.parse_int(text)))


def _get_skill_fields(design: PowerDesign) -> dict[str, Any]:
    specified = design.get_specified_fields()
    return {name: value for name, value in specified.items() if name not in _USAGE_FIELDS}


def _apply_usage_fields(power: Power, design: PowerDesign) -> Power:
    if design.default_use is not None:
        power = replace(power, default_use=_clear_if_none(design.default_use))
    if design.damage is not None:
        power = replace(power, damage=_clear_if_none(normalize_damage(design.damage)))
    if design.end is not None:
        digits = _clear_if_none(normalize_end(design.end))
        power = replace(power, end=int(digits) if digits else None)
    return power


def validate_power(power: Power) -> None:
    """Raise `Refusal` if `power` is invalid, whether it was entered or imported."""
    training = power.training
    text_parsing.check_lines(power.basis, power.kind, *power.specialties)
    text_parsing.check_lines(
        power.default_use, training.story, power.modifiers, max_length=limits.MAX_COMMENT_LENGTH
    )
    limits.check_range(
        training.bought, training.reduction, training.expert_bought, max_value=MAX_IMPROVEMENT
    )
    limits.check_range(training.owed, training.bought_at, power.end)
    if power.damage:
        text_parsing.check_lines(power.damage)
        hero.validate_notation(power.damage)
    if power.pending_cost:
        _validate_pending_cost(power, power.pending_cost)
        return
    if power.skill is not None and power.points is None:
        limits.check_number(power.skill)
        return
    if power.skill is not None or power.points is None or power.base_cost is None:
        raise Refusal("A power needs a skill, or points and a base cost, but not both.")
    if power.points < 0 or power.base_cost < 0:
        raise Refusal("A power's points and base cost cannot be below 0.")
    limits.require_condition(
        power.code is None or power.code == cost.parse_code(power.code).lower(),
        "A code is not a to j.",
    )
    limits.check_number(max(map(int, cost.calculate_cost(power.points, power.modifiers))))
    _validate_basis(power.basis)


def _validate_pending_cost(power: Power, pending_cost: PendingCost) -> None:
    limits.require_condition(
        power.skill is None and power.points is None,
        "A power with a `pending_cost` cannot have a skill or points.",
    )
    text_parsing.check_lines(pending_cost.label)
    limits.check_range(pending_cost.levels, math.floor(pending_cost.end_factor))
    limits.check_number(int(cost.calculate_cost(pending_cost.fixed_points, power.modifiers).active))


@lru_cache(maxsize=1024)
def _validate_basis(basis: str) -> None:
    evaluate_basis(basis, {})


def _build_fixed_skill_power(power: Power, design: PowerDesign) -> Power:
    specified = [
        name for name, value in _get_skill_fields(design).items() if value or name == "points"
    ]
    if conflicting := [name for name in specified if name != "skill"]:
        label = conflicting[0].replace("_", " ")
        raise PowerEditError(
            f"Give either a fixed `skill` or `{conflicting[0]}`, not both.",
            f"A line with a percentage cannot also have `{label}`. "
            "Write either `Flight 62%` or `Flight 40 points, base cost 10`.",
        )
    require_no_reduction_or_expert(power, "have a fixed skill")
    usage = {name: getattr(power, name) for name in _USAGE_FIELDS}
    return Power(power.name, design.skill, specialties=power.specialties, **usage)


def _normalize_basis(sheet: PowerSheet, design: PowerDesign) -> PowerDesign:
    if design.basis is None:
        return design
    if not is_expression(design.basis):
        hint = "For the basis, use a value on the sheet or a number."
        key = names.match_or_raise(
            design.basis, get_names_by_key(sheet.values), "value", hint, stat=True
        )
        return replace(design, basis=sheet.values[resolve_percentage_key(sheet.values, key)].name)
    if evaluate_basis(design.basis, sheet.values) is None:
        raise Refusal(
            f"The basis {quote_user_text(design.basis)} uses a value that is not on the sheet."
        )
    return design


def _store_power(
    before: PowerSheet, key: str, power: Power, design: PowerDesign, is_correction: bool
) -> PowerSheet:
    """Put `power` on the sheet, and apply the `congruent` and `bought` of `design`."""
    sheet = replace(before, powers={**before.powers, key: power})
    if power.points is None:
        return sheet
    if design.congruent is not None and names.normalize_name(design.congruent) == NO_GROUP:
        sheet = leave_group(sheet, key)
    elif design.congruent is not None:
        hint = "`congruent` must name another power on the sheet."
        other_key = names.match_or_raise(
            design.congruent, sheet.get_names_by_key(), "power", hint, min_length=1
        )
        sheet = join_group(sheet, key, sheet.get_lead_key(other_key))
    lead_key = sheet.get_lead_key(key)
    if design.bought is not None:
        sheet = update_training(sheet, key, bought=design.bought, bought_at=None)
        validate_bought_improvement(require_breakdown(sheet, key), design.bought)
    elif not is_correction:
        sheet = deduct_lost_points(before, sheet, lead_key)
    breakdown = require_breakdown(sheet, key)
    if breakdown.training.expert and breakdown.original_class not in cost.FUNDAMENTAL_CLASSES:
        raise Refusal(
            "An Expert Version needs a power of class A to E, "
            f"and that base cost is class {breakdown.original_class}."
        )
    return sheet


def _require_unused_name(sheet: PowerSheet, name: str) -> None:
    if names.normalize_name(name) in sheet.powers:
        raise PowerEditError(
            f"{quote_user_text(name)} is on the sheet already. Change it with `/power set`.",
            "Another power has that name already.",
        )
    if names.normalize_name(name) in sheet.values:
        suggested_command = format_inline_code(f"/character set values:{name} none")
        cause = (
            f"{quote_user_text(name)} is a value on the sheet, and a power cannot share its name."
        )
        raise PowerEditError(
            f"{cause} Remove it first with {suggested_command}.",
            f"{cause} Rename the power, or delete the value.",
        )
