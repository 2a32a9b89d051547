"""Roll a check, and evaluate its dice."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import field, replace
from typing import cast

from rules.checks import notation
from rules.checks.definition import (
    Button,
    Changes,
    Check,
    Inputs,
    Pool,
    ResultRow,
    Template,
    format_display_name,
)
from rules.checks.inputs import resolve_inputs
from rules.dice.random_source import Source, draw_fair_faces
from rules.dice.roller import roll_request
from rules.dice.syntax_tree import Request
from rules.game_file.formula_ast import Evaluator
from rules.limits import MAX_NUMBER, MAX_SIDES, check_range, require_condition
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type


@value_type(slots=False)
class RolledPool:
    """A rolled pool. Formulas read `faces`; `new` has the indices that were just rolled.

    Notation that is not a simple pool has one face, its total, and `behind` has the individual
    dice.
    """

    notation: str
    faces: tuple[int, ...]
    new: tuple[int, ...] = ()
    behind: tuple[int, ...] = ()


@value_type(slots=False)
class RollState:
    """The complete state of a roll, apart from its check. A pool whose `if` failed is absent.

    `dice` has the faces that the roll or the last press drew, in order. `stood` is true if that
    press kept the previous attempt as the better one.
    """

    inputs: dict[str, int | str]
    pools: dict[str, RolledPool]
    presses: dict[str, int] = field(default_factory=dict)
    dice: tuple[int, ...] = ()
    stood: bool = False


@value_type(slots=False)
class Verdict:
    """The evaluation of a `RollState`, without whatever depends on an omitted input.

    `success` is also None if no outcome is marked as a success. `changes` sums those of the outcome
    and the tags, and omits zeros. `line` is the check's `show`, as plain text.
    """

    outcome: str | None
    success: bool | None
    tags: tuple[str, ...]
    values: dict[str, int]
    score: int | None
    line: str
    changes: dict[str, int]


def build_evaluator(check: Check, state: RollState) -> Evaluator:
    """Return an evaluator for the inputs, press counts and dice of `state`."""
    numbers = {name: value for name, value in state.inputs.items() if isinstance(value, int)}
    numbers |= {name: state.presses.get(name, 0) for name in check.buttons}
    pools = {name: state.pools[name].faces if name in state.pools else () for name in check.pools}
    return Evaluator(numbers, pools, check.symbols)


def resolve_notation(check: Check, pool: Pool, inputs: Inputs, evaluator: Evaluator) -> str:
    """Return the notation of `pool`, with its bracketed formulas evaluated."""
    parts: list[str | int] = []
    for part in pool.notation:
        if check.is_dice_input(part) and isinstance(dice := inputs[part.name], str):
            parts.append(dice if len(pool.notation) == 1 else f"({dice})")
        else:
            parts.append(
                part if isinstance(part, str) else cast("int", evaluator.evaluate_formula(part))
            )
    return notation.format_notation(parts)


def roll_check(check: Check, inputs: Inputs, source: Source = draw_fair_faces) -> RollState:
    """Roll `check` with `inputs`, which come from `resolve_inputs`."""
    return require_evaluable(check, roll_pools(check, RollState(dict(inputs), {}), {}, source))


def require_evaluable(check: Check, state: RollState) -> RollState:
    """Return `state`, or refuse it before it is stored if a formula cannot be evaluated."""
    evaluate_roll(check, state)
    list_available_buttons(check, state)
    return state


def validate_state(check: Check, state: RollState) -> None:
    """Refuse a stored `state` that is inconsistent with `check`."""
    require_condition(
        resolve_inputs(check, state.inputs).inputs == state.inputs,
        "A roll lacks one of its inputs.",
    )
    for name, press_count in state.presses.items():
        require_condition(name in check.buttons, "A roll has a button that its check lacks.")
        check_range(press_count, max_value=check.buttons[name].max_presses)
    notation.validate_dice_count(
        sum(len(rolled_pool.faces) for rolled_pool in state.pools.values())
    )
    notation.validate_dice_count(len(state.dice))
    for name, rolled_pool in state.pools.items():
        require_condition(name in check.pools, "A roll has a pool that its check lacks.")
        sides = len(check.pools[name].symbols)
        notation.parse_pool_notation(rolled_pool.notation, check.pools[name].symbols)
        notation.validate_dice_count(max(len(rolled_pool.behind), len(rolled_pool.new)))
        check_range(
            *rolled_pool.faces, min_value=1 if sides else -MAX_NUMBER, max_value=sides or MAX_NUMBER
        )
        check_range(*rolled_pool.new, max_value=len(rolled_pool.faces) - 1)
        check_range(*rolled_pool.behind, *state.dice, min_value=1, max_value=MAX_SIDES)
    require_evaluable(check, state)


def roll_pools(
    check: Check, state: RollState, reroll_indices: Mapping[str, Collection[int]], source: Source
) -> RollState:
    """Update each pool to match its current notation, and reroll `reroll_indices`.

    A pool that is missing or has different dice is rolled from scratch. A simple pool that has
    grown draws its new dice after its rerolls, and one that has shrunk loses its last dice.
    """
    drawn_faces: list[int] = []

    def draw_faces(sides: int, dice_count: int) -> list[int]:
        notation.validate_dice_count(len(drawn_faces) + dice_count)
        faces = source(sides, dice_count)
        drawn_faces.extend(faces)
        return faces

    pools: dict[str, RolledPool] = {}
    for name, pool in check.pools.items():
        evaluator = build_evaluator(check, RollState(state.inputs, pools, state.presses))
        try:
            if evaluator.evaluate_condition(pool.condition):
                text = resolve_notation(check, pool, state.inputs, evaluator)
                is_maximized = pool.maximize and evaluator.evaluate_condition(pool.maximize)
                pools[name] = _roll_pool(
                    pool,
                    text,
                    state.pools.get(name),
                    reroll_indices.get(name, ()),
                    _draw_highest_faces if is_maximized else draw_faces,
                )
        except Refusal as refusal:
            raise Refusal(
                f"For the {quote_user_text(format_display_name(name))} dice: {refusal}"
            ) from None
    notation.validate_dice_count(sum(len(rolled_pool.faces) for rolled_pool in pools.values()))
    return RollState(state.inputs, pools, state.presses, tuple(drawn_faces))


def _draw_highest_faces(sides: int, dice_count: int) -> list[int]:
    return [sides] * dice_count


def _roll_pool(
    pool: Pool,
    text: str,
    old_pool: RolledPool | None,
    reroll_indices: Collection[int],
    source: Source,
) -> RolledPool:
    request = notation.parse_pool_notation(text, pool.symbols)
    if old_pool and old_pool.notation == text and not reroll_indices:
        return RolledPool(text, old_pool.faces, behind=old_pool.behind)
    dice = notation.get_simple_dice(request)
    if not dice:
        result = roll_request(request, source)
        total = () if request.expression == 0 else (result.total,)
        return RolledPool(text, total, tuple(range(len(total))), tuple(result.dice))
    old_dice = (
        notation.get_simple_dice(notation.parse_pool_notation(old_pool.notation))
        if old_pool
        else None
    )
    if not (
        old_pool and old_dice and replace(old_dice, number=dice.number, offset=dice.offset) == dice
    ):
        faces = _roll_faces(request, source)
        return RolledPool(text, tuple(faces), tuple(range(len(faces))))
    count_delta = cast("int", dice.number) - cast("int", old_dice.number)
    faces = [*old_pool.faces[: max(0, len(old_pool.faces) + count_delta)]]
    indices = sorted(index for index in reroll_indices if index < len(faces))
    dice_to_roll = replace(dice, number=len(indices) + max(0, count_delta))
    new_faces = _roll_faces(replace(request, expression=dice_to_roll), source)
    for index, face in zip(indices, new_faces, strict=False):
        faces[index] = face
    added_faces = new_faces[len(indices) :]
    return RolledPool(
        text, (*faces, *added_faces), (*indices, *range(len(faces), len(faces) + len(added_faces)))
    )


def _roll_faces(request: Request, source: Source) -> list[int]:
    [pool] = roll_request(request, source).repeat_results[0].pools
    return [pool.values[index] for index in pool.active_indices]


def list_possible_outcomes(check: Check, evaluator: Evaluator) -> list[ResultRow]:
    """Return the outcomes that could apply. Only an omitted input leaves several."""
    rows = []
    for row in check.outcomes:
        is_true = evaluator.evaluate_condition(row.condition)
        if is_true is not False:
            rows.append(row)
        if is_true:
            break
    return rows


def evaluate_roll(check: Check, state: RollState) -> Verdict:
    """Return the outcome, tags, values and sheet changes of `state`."""
    evaluator = build_evaluator(check, state)
    rows = list_possible_outcomes(check, evaluator)
    outcomes, successes = {row.name for row in rows}, {row.success for row in rows}
    is_success_known = len(successes) == 1 and any(row.success for row in check.outcomes)
    tags = [row for row in check.tags if evaluator.evaluate_condition(row.condition)]
    # Rows with the same name can have different changes.
    certain_rows = rows[:1] if len(outcomes) == 1 and _has_same_changes(rows, evaluator) else []
    values = {name: evaluator.evaluate_formula(node) for name, node in check.lets.items()}
    return Verdict(
        outcome=rows[0].name if len(outcomes) == 1 else None,
        success=rows[0].success if is_success_known else None,
        tags=tuple(dict.fromkeys(row.name for row in tags)),
        values={name: value for name, value in values.items() if value is not None},
        score=None if check.score is None else evaluator.evaluate_formula(check.score),
        line="".join(_render_template(part, evaluator) for part in check.show).lstrip(",; "),
        changes=sum_changes((row.changes for row in certain_rows + tags), evaluator),
    )


def _has_same_changes(rows: list[ResultRow], evaluator: Evaluator) -> bool:
    return all(
        sum_changes([row.changes], evaluator) == sum_changes([rows[0].changes], evaluator)
        for row in rows[1:]
    )


def sum_changes(changes: Iterable[Changes], evaluator: Evaluator) -> dict[str, int]:
    """Evaluate `changes`, and return the nonzero total for each sheet value."""
    totals: dict[str, int] = {}
    for change_formulas in changes:
        for name, node in change_formulas.items():
            totals[name] = totals.get(name, 0) + (evaluator.evaluate_formula(node) or 0)
    return {name: amount for name, amount in totals.items() if amount}


def _render_template(template: Template, evaluator: Evaluator) -> str:
    parts = [
        part if isinstance(part, str) else evaluator.evaluate_formula(part) for part in template
    ]
    return "" if None in parts else "".join(map(str, parts))


def list_available_buttons(check: Check, state: RollState) -> list[Button]:
    """Return the buttons that can be pressed in `state`.

    A button whose `if` depends on a missing input is offered, because the player may know the
    value. One whose cost depends on it is omitted, because the cost cannot be charged.
    """
    return [
        button for button in check.buttons.values() if is_button_available(check, state, button)
    ]


def is_button_available(check: Check, state: RollState, button: Button) -> bool:
    """Return whether `button` has presses left, may apply, and has a known cost."""
    evaluator = build_evaluator(check, state)
    return (
        state.presses.get(button.name, 0) < button.max_presses
        and evaluator.evaluate_condition(button.condition) is not False
        and None not in map(evaluator.evaluate_formula, button.changes.values())
    )
