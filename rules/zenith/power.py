"""Stored power data. A calculated skill is derived from it, and is never stored."""

from collections.abc import Mapping
from fractions import Fraction

from rules.refusal import Refusal
from rules.value_type import value_type

DEFAULT_BASIS = "INT#"
SKILL_POINTS = "skill points"


class PowerEditError(Refusal):
    """A refusal whose `message` names commands or options.

    `form_message` replaces it if the power was typed as a line of the sheet form.
    """

    def __init__(self, message: str, form_message: str = "") -> None:
        super().__init__(message)
        self.form_message = form_message


@value_type
class Training:
    """The purchases and reductions applied to a power skill.

    `bought_at` is the free points at which `bought` was last valid. It is kept only until the
    tables have the cells needed to calculate the points lost since. `owed` is the SP that the
    reduction yielded, which is also its buy-back price.
    """

    bought: int = 0
    bought_at: int | None = None
    reduction: int = 0
    owed: int = 0
    story: str = ""
    expert: bool = False
    expert_bought: int = 0


@value_type
class PendingCost:
    """The inputs to an imported power's points, until a GM enters the costs of the kind `label`.

    The points are `fixed_points` + `levels` * the cost of a level. `end_factor` multiplies the END
    cost that they give.
    """

    label: str
    levels: int
    fixed_points: Fraction
    end_factor: Fraction


@value_type
class Power:
    """A power with a fixed `skill`, or the `points` and `base_cost` to calculate one.

    `congruent` is the key of the group's lead power, which holds the shared `training`.
    A power with `damage` is a weapon. `end` overrides the END cost that its points give.
    A power with a `pending_cost` has neither a skill nor points, and cannot be rolled.
    """

    name: str
    skill: int | None = None
    points: Fraction | None = None
    base_cost: Fraction | None = None
    basis: str = DEFAULT_BASIS
    code: str | None = None
    modifiers: str = ""
    focus: bool = False
    congruent: str | None = None
    default_use: str = ""
    specialties: tuple[str, ...] = ()
    training: Training = Training()
    kind: str | None = None
    damage: str = ""
    end: int | None = None
    pending_cost: PendingCost | None = None

    @property
    def kind_name(self) -> str:
        """The power's name in the rules: its `kind`, or else its own name."""
        return self.kind or self.name


# Keyed by normalized name.
type Powers = Mapping[str, Power]
