"""Roll a check symbolically, with unknown faces. This mirrors `checks.roller`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import product
from operator import methodcaller
from typing import Any, NamedTuple, cast

from rules import limits as general
from rules.checks import notation
from rules.checks.definition import Check, Inputs, Pool, format_display_name
from rules.checks.odds.aggregates import PoolEntry
from rules.checks.odds.budget import Budget
from rules.checks.odds.dice_groups import UNBOUNDED, DiceGroup
from rules.checks.odds.symbolic_state import (
    FoldedValue,
    PoolCase,
    SymbolicRoll,
    fold_conditional,
    to_partial,
)
from rules.checks.odds.terms import TermBuilder
from rules.checks.odds.values import Term, Value
from rules.dice.probability.calculator import OddsCalculator
from rules.dice.probability.plan import PYTHON_STEP_SECONDS
from rules.dice.syntax_tree import Dice, Request
from rules.game_file import limits
from rules.game_file.formula_ast import Node
from rules.refusal import Refusal, quote_user_text

type SymbolicPools = dict[str, Sequence[PoolCase]]
CASE_SECONDS = 100 * PYTHON_STEP_SECONDS
_DIVISION_BY_ZERO_MESSAGE = "Some rolls of that would divide by zero."


class BestAttempt(NamedTuple):
    """The two attempts of a button with `best`, and the condition that selects `new`."""

    is_new_better: Value
    new: Attempts
    old: Attempts


type Attempts = SymbolicRoll | BestAttempt


class SymbolicRoller:
    """Build and evaluate symbolic attempts.

    `errors` maps each condition under which the real roller would fail to its refusal.
    """

    def __init__(
        self, check: Check, inputs: Inputs, presses: Mapping[str, int], budget: Budget
    ) -> None:
        self.check, self.inputs, self.terms = check, inputs, TermBuilder(budget)
        # Only a pool reads an input that is notation.
        self.numbers: dict[str, Any] = {**inputs}
        for name in check.buttons:
            self.numbers[name] = presses.get(name, 0)
        self.errors: dict[Value, Refusal] = {}
        # The condition that all presses so far are made. An error counts only under it.
        self.is_reached: Value = 1
        self._resizable_pools: set[str] = set()

    def roll_check(self) -> SymbolicRoll:
        """Return the first attempt."""
        return self._roll_pools({})

    def evaluate_attempts(
        self, attempts: Attempts, evaluate: Callable[[SymbolicRoll], FoldedValue]
    ) -> FoldedValue:
        """Apply `evaluate` to whichever of `attempts` is kept."""
        if isinstance(attempts, SymbolicRoll):
            return evaluate(attempts)
        condition, new, old = attempts
        return fold_conditional(
            self.terms,
            condition,
            self.evaluate_attempts(new, evaluate),
            self.evaluate_attempts(old, evaluate),
        )

    def fold_formula(self, attempts: Attempts, node: Node) -> FoldedValue:
        """Fold `node` over `attempts`, and record any possible division by zero."""
        if isinstance(attempts, SymbolicRoll):
            folded = attempts.fold_node(node)
        else:
            folded = self.evaluate_attempts(attempts, methodcaller("fold_node", node))
        if self.terms.can_divide_by_zero:
            error_condition = self.evaluate_attempts(
                attempts, methodcaller("fold_zero_division", node)
            )
            self._record_error(
                to_partial(error_condition).value, Refusal(_DIVISION_BY_ZERO_MESSAGE)
            )
        return folded

    def fold_outcome(self, attempts: Attempts, labels: Sequence[int] | None = None) -> FoldedValue:
        """Return the label of the first true outcome row.

        Without `labels`, return its index, which requires every input to be given.
        """
        if isinstance(attempts, BestAttempt):
            return self.evaluate_attempts(attempts, partial(self.fold_outcome, labels=labels))
        terms, rows = self.terms, self.check.outcomes
        label: FoldedValue
        if labels is None:
            label = terms.build_first_true(
                [terms.to_boolean(attempts.fold_node(row.condition)) for row in rows]  # type: ignore[arg-type]
            )
        else:
            label = labels[-1]
            for index in range(len(rows) - 2, -1, -1):
                label = fold_conditional(
                    terms, attempts.fold_node(rows[index].condition), labels[index], label
                )
        if terms.can_divide_by_zero:
            self._record_error(
                attempts.fold_outcome_zero_division([row.condition for row in rows]),
                Refusal(_DIVISION_BY_ZERO_MESSAGE),
            )
        return label

    def _record_error(self, condition: Value, refusal: Refusal) -> None:
        if condition := self.terms.build_and(self.is_reached, condition):
            if condition == 1:
                raise refusal
            self.errors.setdefault(condition, refusal)

    def _roll_pools(self, retained_pools: SymbolicPools) -> SymbolicRoll:
        pools: SymbolicPools = {}
        terms = self.terms
        symbolic_roll = SymbolicRoll(self.check, self.terms, self.numbers, pools)
        dice_count = 0
        for name, pool in self.check.pools.items():
            cases = []
            for condition, text in self._enumerate_notations(symbolic_roll, pool):
                try:
                    dice = self._parse_dice(pool, text)
                except Refusal as refusal:
                    self._record_error(
                        condition,
                        Refusal(
                            f"For the {quote_user_text(format_display_name(name))} dice: {refusal}"
                        ),
                    )
                    continue
                if type(dice) is Dice and condition == 1:
                    dice_count += dice.number  # type: ignore[operator]
                    general.check_count(dice_count, limits.MAX_DICE, "dice in a check")
                for old_case in retained_pools.get(name, ()):
                    entries = self._resize_entries(old_case, dice)
                    if entries is not None and (
                        joint_condition := terms.build_and(condition, old_case.condition)
                    ):
                        cases.append(PoolCase(joint_condition, dice, entries))
                        condition = terms.build_and(condition, terms.build_not(old_case.condition))
                if condition:
                    entries = self._create_entries(dice, None, name in self._resizable_pools)
                    cases.append(PoolCase(condition, dice, entries))
            pools[name] = cases
        return symbolic_roll

    def _parse_dice(self, pool: Pool, text: str) -> Dice | Request:
        self.terms.budget.charge_seconds(CASE_SECONDS)
        request = notation.parse_pool_notation(text, pool.symbols)
        return notation.get_simple_dice(request) or request

    def _enumerate_notations(
        self, symbolic_roll: SymbolicRoll, pool: Pool
    ) -> Iterable[tuple[Value, str]]:
        """Return each notation that `pool` can resolve to, with its condition."""
        terms = self.terms
        is_rolled: Any = pool.condition
        if is_rolled != 1:
            is_rolled = terms.to_boolean(
                to_partial(self.fold_formula(symbolic_roll, is_rolled)).value
            )
        if not is_rolled:
            return ()
        parts: list[Any] = []
        for part in pool.notation:
            if isinstance(part, str):
                parts.append(part)
            elif (
                isinstance(folded := self.fold_formula(symbolic_roll, part), str)
                and pool.notation[1:]
            ):
                parts.append(f"({folded})")
            else:
                parts.append(folded)
        if parts == [0]:
            # A bare 0 is no die, and is the usual value of a dice input.
            return ()
        if Term not in map(type, parts):
            return [(is_rolled, notation.format_notation(parts))]
        cases = [
            terms.enumerate_cases(part) if isinstance(part, Term) else [(1, part)] for part in parts
        ]
        return (
            (reduce(terms.build_and, conditions, is_rolled), notation.format_notation(pieces))
            for conditions, pieces in (
                zip(*combination, strict=True) for combination in product(*cases)
            )
        )

    def _create_entries(
        self, dice: Dice | Request, dice_count: int | None = None, separate_dice: bool = False
    ) -> list[PoolEntry]:
        terms = self.terms
        if isinstance(dice, Dice):
            count: Any = dice.number if dice_count is None else dice_count
            faces = dice.get_faces(dice.sides)  # type: ignore[arg-type]
            terms.multiply_combination_count(UNBOUNDED if dice.modifiers else len(faces) ** count)
            if separate_dice:
                return [(1, DiceGroup(1, faces, dice.modifiers)) for _ in range(count)]
            return [(1, DiceGroup(count, faces, dice.modifiers))] if count else []
        if isinstance(dice.expression, int):
            return [(1, dice.expression)] if dice.expression else []
        calculator = OddsCalculator(dice)
        terms.budget.charge_seconds(calculator.seconds)
        odds = calculator.compute_odds()
        terms.budget.is_complete &= odds.complete
        terms.multiply_combination_count(len(odds.weights))
        return [(1, DiceGroup.from_totals(odds.weights))]

    def _resize_entries(
        self, old_case: PoolCase, dice: Dice | Request
    ) -> Sequence[PoolEntry] | None:
        """Return the entries of `old_case` resized to `dice`, or None if it must be rerolled."""
        if not (isinstance(dice, Dice) and isinstance(old_case.dice, Dice)):
            return old_case.entries if old_case.dice == dice else None
        if replace(old_case.dice, number=dice.number, offset=dice.offset) != dice:
            return None
        count_delta = cast("int", dice.number) - cast("int", old_case.dice.number)
        if count_delta >= 0:
            return (
                [*old_case.entries, *self._create_entries(dice, count_delta, separate_dice=True)]
                if count_delta
                else old_case.entries
            )
        if any(
            multiplicity != 1 or (isinstance(source, DiceGroup) and source.can_grow)
            for multiplicity, source in old_case.entries
        ):
            raise Refusal(
                "The odds are not known for a pool that loses dice after they have changed."
            )
        return old_case.entries[:count_delta]
