"""Store imported Hero System powers, and calculate their points once their costs are known."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction

from rules import limits, names, text_parsing
from rules.hero_import import ImportedPower
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type
from rules.zenith import power_editor
from rules.zenith.cost import calculate_cost, find_base_cost
from rules.zenith.endurance import calculate_active_end_cost
from rules.zenith.kinds import PowerKinds
from rules.zenith.power import PendingCost, Power
from rules.zenith.power_editor import PowerDesign
from rules.zenith.skill_calculation import PowerSheet

MAX_COST = 1000
_UNKNOWN = "?"
_HALF_END_ADVANTAGE = Fraction(1, 4)
_COST_LINE = re.compile(r"(.+): ?level ?(\S+?),? base ?(\S+)", re.IGNORECASE)


@value_type
class KindCost:
    """The Hero System's cost of one level of the kind `name`, and its Zenith-3 base cost."""

    name: str
    level_cost: Fraction
    base_cost: Fraction

    def validate(self) -> None:
        limits.require_condition(
            all(0 <= cost <= MAX_COST for cost in (self.level_cost, self.base_cost)),
            f"A cost must be from 0 to {MAX_COST:,}.",
        )


# Keyed by normalized name.
type KindCosts = Mapping[str, KindCost]


def import_power(
    sheet: PowerSheet, imported: ImportedPower, costs: KindCosts, kinds: PowerKinds
) -> PowerSheet:
    """Add or update the power `imported`. An existing power keeps its purchases.

    If its cost of a level is unknown, a new power is stored with a `pending_cost`, and a
    `Refusal` is raised for one whose points or skill were entered manually.
    """
    name = power_editor.validate_power_name(imported.name)
    key = names.normalize_name(name)
    existing = sheet.powers.get(key)
    pending_cost = PendingCost(
        imported.cost_label, imported.levels, imported.fixed_points, imported.end_factor
    )
    power = Power(
        name,
        kind=imported.kind,
        modifiers=_format_modifiers(imported),
        focus=imported.has_focus,
        damage=imported.damage,
        pending_cost=pending_cost,
    )
    power_editor.validate_power(power)
    if existing is None:
        power_editor.validate_new_power(sheet, name)
    elif existing.pending_cost:
        power = replace(power, default_use=existing.default_use, specialties=existing.specialties)
    if existing is None or existing.pending_cost:
        sheet = replace(sheet, powers={**sheet.powers, key: power})
    cost = _find_cost(imported, costs)
    if cost is None:
        if existing and not existing.pending_cost:
            raise Refusal("The file has no cost of a level, so the sheet keeps its own numbers.")
        return sheet
    design = _build_design(power, cost)
    if existing and existing.base_cost is not None:
        design = replace(design, base_cost=existing.base_cost)
    elif kind := kinds.get(names.normalize_name(imported.kind)):
        design = replace(design, base_cost=kind.base_cost, code=kind.code)
    return power_editor.update_power(sheet, key, design)


def _find_cost(imported: ImportedPower, costs: KindCosts) -> KindCost | None:
    label, level_cost = imported.cost_label, imported.level_cost
    if level_cost is not None:
        return KindCost(label, level_cost, level_cost)
    if not imported.levels:
        # A power that is not bought in levels counts as one level.
        return KindCost(label, Fraction(0), imported.fixed_points)
    return costs.get(names.normalize_name(label))


def _format_modifiers(imported: ImportedPower) -> str:
    """Format limitations as a divisor, which reduces the net cost and not the active cost."""
    totals = (("+", imported.advantages), ("/", imported.limitations))
    return ", ".join(sign + text_parsing.format_fraction(total) for sign, total in totals if total)


def _build_design(power: Power, cost: KindCost) -> PowerDesign:
    """Return the design of `power`, which must have a `pending_cost`, at `cost`."""
    pending_cost = power.pending_cost
    assert pending_cost
    points = pending_cost.fixed_points + pending_cost.levels * cost.level_cost
    end = _calculate_end_override(points, power.modifiers, pending_cost.end_factor)
    return PowerDesign(
        points=points,
        base_cost=cost.base_cost,
        kind=power.kind,
        modifiers=power.modifiers or "none",
        focus=power.focus,
        damage=power.damage or None,
        end="none" if end is None else str(end),
    )


def _calculate_end_override(points: Fraction, modifiers: str, end_factor: Fraction) -> int | None:
    """Return the END cost, or None if it is the default for the active points."""
    if end_factor in (0, 1):
        return None if end_factor else 0
    active = calculate_cost(points, modifiers).active
    if end_factor.denominator > 1:
        # The advantage that halves END does not itself cost END.
        active -= points * _HALF_END_ADVANTAGE
    return max(1, int(calculate_active_end_cost(active) * end_factor))


def apply_costs(sheet: PowerSheet, costs: KindCosts) -> PowerSheet:
    """Calculate the points of each power whose `pending_cost` is in `costs`."""
    for key, power in sheet.powers.items():
        if power.pending_cost and (
            cost := costs.get(names.normalize_name(power.pending_cost.label))
        ):
            design = _build_design(power, cost)
            design = design if power.end is None else replace(design, end=None)
            sheet = power_editor.update_power(sheet, key, design)
    return sheet


def format_cost_prompt(power: Power, kinds: PowerKinds) -> str:
    """Return the line that asks for the `pending_cost` of `power`, with any known base cost."""
    assert power.pending_cost
    kind = kinds.get(names.normalize_name(power.kind_name))
    base_cost = kind.base_cost if kind else find_base_cost(power.kind_name)
    base_text = _UNKNOWN if base_cost is None else text_parsing.format_fraction(base_cost)
    return f"{power.pending_cost.label}: level {_UNKNOWN}, base {base_text}"


def parse_cost_lines(lines: Iterable[str]) -> KindCosts:
    """Parse completed `format_cost_prompt` lines. A line that still has `level ?` is ignored."""
    costs = {}
    for line in filter(None, map(text_parsing.collapse_whitespace, lines)):
        match = _COST_LINE.fullmatch(line)
        if match and match[2] == _UNKNOWN:
            continue
        if not match or not all(map(text_parsing.is_number, match.group(2, 3))):
            raise Refusal(
                f"The line {quote_user_text(line)} needs a kind and two numbers, as in "
                "`Telekinesis (6th edition): level 1.5, base 15`."
            )
        cost = KindCost(
            names.check_name(match[1]), *map(text_parsing.parse_fraction, match.group(2, 3))
        )
        cost.validate()
        costs[names.normalize_name(cost.name)] = cost
    return costs
