"""The `save` option of an attack, such as `DEX 15`."""

import re
from fractions import Fraction

from bot.core.attack_rules import AttackRules, Save
from bot.core.checks import CheckPurpose, CheckRequest
from bot.core.context import Context
from bot.core.results import RollResult
from bot.model.character import Character
from bot.model.serialization import Versioned
from rules import limits, text_parsing
from rules.dice import Source
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type

_NO_DIFFICULTY_MESSAGE = "That `save` needs a difficulty, as in `save:DEX 15`."
_TRAILING_DIFFICULTY = re.compile(
    r"(.+?),?(?: (?:vs\.?|dc|dn|tn|against|difficulty) ?([0-9]+|(?<= ).+)| ([0-9]+))", re.IGNORECASE
)
_LEADING_DIFFICULTY = re.compile(r"dc ?([0-9]+),? (.+)", re.IGNORECASE)


@value_type
class SaveResult:
    """A target's save, and the fraction of the damage that it takes."""

    result: Versioned[RollResult]
    numerator: int = 1
    denominator: int = 1

    @property
    def factor(self) -> Fraction:
        return Fraction(self.numerator, self.denominator)

    def validate_fields(self) -> None:
        limits.check_range(self.numerator)
        limits.check_range(self.denominator, min_value=1)
        self.result.validate()


def parse_save(ctx: Context, rules: AttackRules, text: str) -> CheckRequest:
    """Split `text` into a check's name and any difficulty. It reads no sheet."""
    if not rules.game.checks:
        raise Refusal(
            f"The game {quote_user_text(rules.game.title)} has no checks, so it has no `save`."
        )
    text = text_parsing.collapse_whitespace(text)
    if match := _LEADING_DIFFICULTY.fullmatch(text):
        return CheckRequest(match[2], match[1])
    if match := _TRAILING_DIFFICULTY.fullmatch(text):
        return CheckRequest(match[1], match[2] or match[3])
    for difficulty in sorted(rules.game.list_difficulties(ctx), key=len, reverse=True):
        if text.casefold().endswith(f" {difficulty.casefold()}"):
            return CheckRequest(text[: -len(difficulty)].strip(), difficulty)
    return CheckRequest(text)


def require_difficulty(rules: AttackRules, request: CheckRequest) -> None:
    """Refuse a save that is not rolled until **Apply**, and could then lack a difficulty."""
    if not request.difficulty and rules.game.checks[0].accepts_numeric_difficulty:
        raise Refusal(_NO_DIFFICULTY_MESSAGE)


def prepare_save(
    ctx: Context,
    rules: AttackRules,
    target: Character,
    text: str,
    purpose: CheckPurpose = CheckPurpose.ROLL,
) -> Save:
    """Prepare the save `text` on the sheet of `target`, which the caller must be able to view."""
    request = parse_save(ctx, rules, text)._replace(purpose=purpose)
    try:
        return rules.prepare_save(ctx, target, request)
    except Refusal as refusal:
        raise Refusal(
            f"{quote_user_text(target.name)} cannot roll the save {quote_user_text(text)}. "
            f"{refusal}"
        ) from None


def roll_save(save: Save, dice: Source) -> SaveResult:
    """Roll `save`, or raise `Refusal` if its result is neither a success nor a failure."""
    result = save.prepared_roll.roll_dice(dice)
    if result.outcome.succeeded is None:
        raise Refusal(_NO_DIFFICULTY_MESSAGE)
    return SaveResult(result, *save.get_damage_factor(result).as_integer_ratio())
