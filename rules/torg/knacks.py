"""The effect of each Knack level on a roll."""

from rules.value_type import value_type


@value_type
class Knack:
    """The benefits of one Knack level."""

    bonus_increase: int
    bonus_cap: int
    is_botch_proof: bool = False
    has_free_roll: bool = False

    def improve_bonus(self, bonus: int) -> int:
        """Raise `bonus` by `bonus_increase`, up to `bonus_cap`. A higher one is unchanged."""
        return max(bonus, min(bonus + self.bonus_increase, self.bonus_cap))


# Indexed by Knack level. Level 0 is no Knack.
KNACKS = (
    Knack(bonus_increase=0, bonus_cap=0),
    Knack(bonus_increase=3, bonus_cap=0),
    Knack(bonus_increase=6, bonus_cap=2, is_botch_proof=True),
    Knack(bonus_increase=6, bonus_cap=2, is_botch_proof=True, has_free_roll=True),
)
