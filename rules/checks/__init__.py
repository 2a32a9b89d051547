"""Data-driven games: load, roll and evaluate the checks of a TOML game file.

Nothing in a file is executed as code. The usual sequence is `load_game`, `parse_arguments`,
`resolve_inputs`, `roll_check` and `evaluate_roll`.
"""

from rules.checks.argument_parser import parse_arguments
from rules.checks.buttons import (
    Die,
    get_button_cost,
    list_rerollable_dice,
    press_button,
    validate_button_cost,
)
from rules.checks.definition import Button, Check, Game, Input, Pool, ResultRow
from rules.checks.examples import run_examples
from rules.checks.inputs import ResolvedInputs, resolve_inputs
from rules.checks.loader import load_game, load_stored_check
from rules.checks.roller import (
    RolledPool,
    RollState,
    Verdict,
    evaluate_roll,
    list_available_buttons,
    roll_check,
    validate_state,
)
from rules.checks.value_parser import ParsedArguments

__all__ = [
    "Button",
    "Check",
    "Die",
    "Game",
    "Input",
    "ParsedArguments",
    "Pool",
    "ResolvedInputs",
    "ResultRow",
    "RollState",
    "RolledPool",
    "Verdict",
    "evaluate_roll",
    "get_button_cost",
    "list_available_buttons",
    "list_rerollable_dice",
    "load_game",
    "load_stored_check",
    "parse_arguments",
    "press_button",
    "resolve_inputs",
    "roll_check",
    "run_examples",
    "validate_button_cost",
    "validate_state",
]
