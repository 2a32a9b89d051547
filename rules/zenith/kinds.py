"""Power kinds, with the base cost and learning code last entered for each."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction

from rules import limits, names
from rules.value_type import value_type
from rules.zenith.cost import find_base_cost
from rules.zenith.power import Power, Powers
from rules.zenith.power_editor import PowerDesign, resolve_kind


@value_type
class PowerKind:
    """The defaults shared by powers of one kind."""

    name: str
    base_cost: Fraction
    code: str | None = None


# Keyed by normalized name, with the least recently entered first.
type PowerKinds = Mapping[str, PowerKind]


def apply_kind_defaults(kinds: PowerKinds, power: Power, design: PowerDesign) -> PowerDesign:
    """Fill in the base cost and code that `design` omits, from the power's kind.

    Applies only if the power changes kind or is given points for the first time.
    """
    key = names.normalize_name(resolve_kind(power, design) or power.name)
    is_kind_unchanged = power.points is not None and key == names.normalize_name(power.kind_name)
    has_points = design.points is not None or power.points is not None
    if is_kind_unchanged or not has_points or design.skill is not None:
        return design
    kind = kinds.get(key)
    default_cost = kind.base_cost if kind else find_base_cost(key)
    base_cost = default_cost if design.base_cost is None else design.base_cost
    return replace(design, base_cost=base_cost, code=design.code or (kind.code if kind else None))


def list_changed_kinds(before: Powers, after: Powers) -> list[PowerKind]:
    """Return the kinds in `after` whose name, base cost or code is not in `before`."""
    old_kinds = {*map(_build_kind, before.values())}
    return [kind for kind in map(_build_kind, after.values()) if kind and kind not in old_kinds]


def _build_kind(power: Power) -> PowerKind | None:
    return (
        None if power.base_cost is None else PowerKind(power.kind_name, power.base_cost, power.code)
    )


def merge_kinds(kinds: PowerKinds, changed_kinds: Iterable[PowerKind]) -> PowerKinds:
    """Add `changed_kinds` to `kinds`, evicting the oldest entries above the limit."""
    merged = dict(kinds)
    for kind in changed_kinds:
        key = names.normalize_name(kind.name)
        old_kind = merged.pop(key, kind)
        merged[key] = replace(kind, code=kind.code or old_kind.code)
    return dict([*merged.items()][-limits.MAX_ENTRIES :])
