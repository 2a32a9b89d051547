"""Resolve the counter or condition that an operation names, prompting if ambiguous."""

import re
from collections.abc import Sequence
from functools import cached_property
from string import digits

from bot.core import conditions, counters, items, pools
from bot.core.context import Context
from bot.features.status.condition_lookup import get_conditions_in_use
from bot.features.status.parser import OperationKind, StatusOperation
from bot.model.character import Character
from bot.model.prompt import AmbiguousInputError, Choice
from bot.store import characters
from rules import names, text_parsing
from rules.refusal import Refusal, format_inline_code, quote_user_text
from rules.sheets.schema import Role
from rules.values import get_names_by_key

COUNTER_OPERATION_KINDS = (OperationKind.ADJUST, OperationKind.SET, OperationKind.FILL)
# A condition name that could be a counter change, as in `take 5 STUN`.
_COUNTER_PHRASE = re.compile(r"\D+ (?P<amount>d?[0-9]\S*) (?:points? of )?(?P<name>.+)")
_DAMAGE_WORD = re.compile(r"\b(?:damage|dmg)$", re.IGNORECASE)
# A condition name that contains a duration, as in `dazed until my next turn`.
_UNTIL_PHRASE = re.compile(r"(?P<name>.+?) (?:until|till) .*\b(?:turn|round)", re.IGNORECASE)
_MAXIMUM_MESSAGE = (
    "`/mark` cannot set a maximum on a character. Use `/character set values:HP 24/31`. "
    "For a clock, use `/mark Alarm = 0/6 who:shared`."
)


def get_markable_counters(ctx: Context, character: Character) -> dict[str, str]:
    """Return the sheet's counter and item names by key. An attribute is never a counter."""
    return {
        key: value.name
        for key, value in counters.get_counters(ctx, character).items()
        if not (value.attribute or pools.has_role(ctx, character, key, Role.ATTRIBUTE))
    } | items.get_item_names(ctx, character)


def _get_default_counters(ctx: Context, character: Character) -> dict[str, str]:
    """Return the names of every pool and of the game's own currencies, by key."""
    own_fields = ctx.get_schema(character).fields
    return {
        field.key: field.name
        for field in pools.list_counter_fields(ctx, character)
        if field.role is Role.POOL or field.key in own_fields
    }


def _get_counters_with_defaults(ctx: Context, character: Character) -> dict[str, str]:
    return _get_default_counters(ctx, character) | get_markable_counters(ctx, character)


def find_counter_name(ctx: Context, character: Character, name: str) -> str | None:
    """Return the counter or item that `name` matches or abbreviates, or None.

    A pool or a currency matches even if the sheet lacks it. On the shared sheet, `name` is never an
    abbreviation, because an unknown name creates an entry.
    """
    if character.is_shared:
        return name
    if item_name := items.get_item_names(ctx, character).get(names.normalize_name(name)):
        return item_name
    name, values = pools.get_value(ctx, character, name).name, character.sheet.values
    default_counters = _get_default_counters(ctx, character)
    value_key = names.expand_abbreviation(name, values)
    if default_name := default_counters.get(names.normalize_name(name)):
        if not value_key:
            return default_name
        if not values[value_key].attribute:
            return values[value_key].name
    sheet_counters = get_markable_counters(ctx, character)
    if value_key:
        return values[value_key].name if value_key in sheet_counters else None
    for candidates in (sheet_counters, default_counters | sheet_counters):
        if key := names.match_prefix(
            name, candidates, "counter", stat=True, min_length=names.MIN_EDIT_PREFIX_LENGTH
        ):
            return candidates[key]
    return None


def _is_possible_typo(existing_key: str, key: str) -> bool:
    """A different first letter or final number is no typo: hexed, vexed; slow 1, slow 2."""
    return existing_key[:1] == key[:1] and existing_key.rstrip(digits) != key.rstrip(digits)


def resolve_operations(
    ctx: Context, operations: Sequence[StatusOperation], targets: Sequence[Character]
) -> tuple[StatusOperation, ...]:
    """Return `operations` with their kinds and names resolved, or raise a prompt or a refusal."""
    return tuple(map(_OperationResolver(ctx, operations, targets).resolve_operation, operations))


class _OperationResolver:
    """Resolves each operation of one command for all targets, before any dice are rolled."""

    def __init__(
        self, ctx: Context, operations: Sequence[StatusOperation], targets: Sequence[Character]
    ) -> None:
        self._ctx = ctx
        self._operations = operations
        self._targets = targets
        self._active_conditions = names.index_by_key(
            condition.name
            for target in targets
            for condition in conditions.list_active_conditions(ctx, target)
        )
        self._game_conditions = names.index_by_key(
            condition for target in targets for condition in ctx.get_game(target).conditions
        )
        self._counters = {
            key: name
            for target in targets
            for key, name in get_markable_counters(ctx, target).items()
        }

    @cached_property
    def _conditions_in_use(self) -> dict[str, str]:
        return get_conditions_in_use(self._ctx) | self._active_conditions

    def resolve_operation(self, operation: StatusOperation) -> StatusOperation:
        """Return `operation` with its kind and name resolved, or raise a prompt or a refusal."""
        if self._targets[0].is_shared:
            return self._resolve_shared(operation)
        if operation.maximum:
            raise Refusal(_MAXIMUM_MESSAGE)
        if operation.kind in COUNTER_OPERATION_KINDS:
            for target in filter(self._ctx.viewer.can_view_sheet, self._targets):
                self._require_counter(operation, target)
            return operation
        if operation.kind is OperationKind.UNSIGNED:
            return self._resolve_unsigned(operation)
        if operation.kind is OperationKind.REMOVE_CONDITION:
            return self._resolve_removal(operation)
        return self._resolve_addition(operation)

    def _build_replacement_choice(
        self, operation: StatusOperation, text: str, label: str | None = None
    ) -> Choice:
        operations_text = ", ".join(
            text if other is operation else other.text for other in self._operations
        )
        return Choice(label or text, {"what": operations_text})

    def _prompt_alternatives(
        self,
        operation: StatusOperation,
        question: str,
        alternatives: Sequence[str],
        literal_label: str,
    ) -> None:
        """Prompt with `alternatives`, unless there are none or the caller confirmed the input."""
        answer_key = f"as typed {operation.text}"
        if alternatives and answer_key not in self._ctx.caller.answers:
            choices = [self._build_replacement_choice(operation, text) for text in alternatives]
            raise AmbiguousInputError(
                question, [*choices, Choice(literal_label, {answer_key: "yes"})]
            )

    def _reject_non_counter_value(self, operation: StatusOperation, character: Character) -> None:
        attributes = self._ctx.get_schema(character).list_fields(Role.ATTRIBUTE)
        names_by_key = {field.key: field.name for field in attributes}
        names_by_key |= get_names_by_key(character.sheet.values)
        name = pools.get_value(self._ctx, character, operation.name).name
        if key := names.expand_abbreviation(name, names_by_key):
            raise Refusal(
                f"{quote_user_text(names_by_key[key])} is not a counter, and `/mark` never "
                "changes a skill or an attribute. Use `/character adjust`. To make any other "
                "value a counter, give it a maximum, as in `/character set values:ammo 6/6`."
            )

    def _require_counter(self, operation: StatusOperation, character: Character) -> None:
        ctx = self._ctx
        if find_counter_name(ctx, character, operation.name):
            return
        self._reject_non_counter_value(operation, character)
        message = (
            f"{quote_user_text(character.name)} has no counter called "
            f"{quote_user_text(operation.name)}."
        )
        self._reject_shared_counter(operation, message)
        if close_matches := names.find_close_matches(
            operation.name, _get_counters_with_defaults(ctx, character)
        ):
            choices = [
                self._build_replacement_choice(operation, operation.format_with_name(name))
                for name in close_matches
            ]
            raise AmbiguousInputError(
                f"{message} Did you mean {names.format_alternatives(close_matches)}?", choices
            )
        example = format_inline_code(f"/character set values:{operation.name} 6/6")
        raise Refusal(f"{message} To add it, use {example}.")

    def _reject_shared_counter(self, operation: StatusOperation, message: str) -> None:
        """Raise a refusal that starts with `message`, if the shared sheet has the counter."""
        ctx = self._ctx
        shared = characters.load_shared_sheet(ctx.tx, ctx.campaign.id)
        if shared and names.normalize_name(operation.name) in get_markable_counters(ctx, shared):
            message += " The shared sheet has one, which `who:shared` selects."
            # The choice would move the other operations to the shared sheet too.
            if len(self._operations) > 1:
                raise Refusal(message)
            choice = Choice("Mark the shared sheet", {"who": shared.name})
            raise AmbiguousInputError(message, [choice])

    def _resolve_shared(self, operation: StatusOperation) -> StatusOperation:
        """Accept counter changes only, and prompt if a new name resembles an existing one."""
        if operation.kind is OperationKind.UNSIGNED and "/" not in operation.amount:
            return self._resolve_unsigned(operation)
        if operation.kind not in COUNTER_OPERATION_KINDS:
            raise Refusal(
                "The shared sheet takes clocks and amounts, as in `Alarm = 0/6, gold +50`. "
                "To remove one, press Edit on `/character show character:shared`."
            )
        if operation.maximum:
            number, maximum = map(text_parsing.parse_int, (operation.amount, operation.maximum))
            if maximum < max(number, 1):
                raise Refusal(
                    f"In {quote_user_text(operation.text)}, the maximum must be at least "
                    f"{max(number, 1)}."
                )
        key = names.normalize_name(operation.name)
        existing_names = get_names_by_key(self._targets[0].sheet.values) | self._counters
        if key not in existing_names:
            similar_names = names.find_close_matches(
                operation.name, existing_names, names.TYPO_SIMILARITY_CUTOFF
            ) or [name for other_key, name in existing_names.items() if other_key.startswith(key)]
            if similar_names := similar_names[:3]:
                self._prompt_alternatives(
                    operation,
                    f"Is {quote_user_text(operation.name)} new, "
                    f"or {names.format_alternatives(similar_names)}?",
                    [*map(operation.format_with_name, similar_names)],
                    f"Add {operation.name}",
                )
            if operation.kind is OperationKind.FILL:
                raise Refusal(f"There is no clock called {quote_user_text(operation.name)}.")
        return operation

    def _resolve_unsigned(self, operation: StatusOperation) -> StatusOperation:
        name, amount, ctx = operation.name, operation.amount, self._ctx
        if names.normalize_name(operation.text) in self._active_conditions:
            return StatusOperation(
                operation.text,
                OperationKind.ADD_CONDITION,
                self._active_conditions[names.normalize_name(operation.text)],
            )
        if "/" in amount:
            raise Refusal(_MAXIMUM_MESSAGE)
        if any(find_counter_name(ctx, target, name) for target in self._targets):
            choices = [
                self._build_replacement_choice(operation, f"{name} {sign}{amount}") for sign in "+-"
            ]
            if amount.isdecimal():
                choices.append(
                    self._build_replacement_choice(
                        operation, f"{name} = {amount}", f"Set to {amount}"
                    )
                )
            raise AmbiguousInputError(
                f"{quote_user_text(operation.text)} has no sign. Which did you mean?", choices
            )
        if not amount.isdecimal():
            self._require_counter(operation, self._targets[0])
        self._reject_non_counter_value(operation, self._targets[0])
        close_matches = names.find_close_matches(
            name, _get_counters_with_defaults(ctx, self._targets[0]), names.TYPO_SIMILARITY_CUTOFF
        )
        alternatives = [
            f"{counter_name} {sign}{amount}" for counter_name in close_matches for sign in "+-"
        ]
        alternatives.append(
            f"{name} {amount} {'round' if text_parsing.parse_int(amount) == 1 else 'rounds'}"
        )
        question = f"{quote_user_text(name)} is not a counter. What is the {amount} for?"
        self._prompt_alternatives(
            operation, question, alternatives, f"A condition called {operation.text}"
        )
        return StatusOperation(
            operation.text, OperationKind.ADD_CONDITION, names.check_name(operation.text)
        )

    def _resolve_removal(self, operation: StatusOperation) -> StatusOperation:
        key = names.normalize_name(operation.name)
        if key in self._active_conditions:
            return operation
        if all(pools.counts_up(self._ctx, target, key) for target in self._targets):
            return StatusOperation(operation.text, OperationKind.SET, key, amount="0")
        close_matches = names.find_close_matches(
            operation.name, self._active_conditions, names.TYPO_SIMILARITY_CUTOFF
        )
        close_matches = close_matches or [
            name
            for condition_key, name in self._active_conditions.items()
            if condition_key.startswith(key)
        ]
        if close_matches:
            question = (
                f"{quote_user_text(operation.name)} is not marked. "
                f"Did you mean {names.format_alternatives(close_matches)}?"
            )
            self._prompt_alternatives(
                operation,
                question,
                [*map(operation.format_with_name, close_matches)],
                "No, leave that on",
            )
        return operation

    def _list_phrase_alternatives(self, phrase: str) -> list[str]:
        """Return the counter changes or the timed condition that `phrase` could describe."""
        if match := _UNTIL_PHRASE.fullmatch(phrase):
            return [f"{match['name']} 1 round"]
        if not (match := _COUNTER_PHRASE.fullmatch(phrase)):
            return []
        ctx, target = self._ctx, self._targets[0]
        if name := find_counter_name(ctx, target, match["name"]):
            return [f"{name} {sign}{match['amount']}" for sign in "-+"]
        return [
            f"{name} {'+' if pools.counts_up(ctx, target, key) else '-'}{match['amount']}"
            for key, name in self._counters.items()
            if _DAMAGE_WORD.search(phrase) and pools.has_role(ctx, target, key, Role.POOL)
        ]

    def _resolve_addition(self, operation: StatusOperation) -> StatusOperation:
        key = names.normalize_name(operation.name)
        names_by_key = self._game_conditions | self._active_conditions
        if key in names_by_key:
            return operation._replace(name=names_by_key[key])
        if key in self._conditions_in_use:
            return operation
        if operation.kind is OperationKind.ADD_CONDITION:
            self._prompt_alternatives(
                operation,
                f"{quote_user_text(operation.name)} would only be the name of a condition that "
                "lasts until it is removed. Which did you mean?",
                self._list_phrase_alternatives(operation.name),
                f"A condition called {operation.name}",
            )
        typo_candidates = {
            condition_key: name
            for condition_key, name in self._conditions_in_use.items()
            if _is_possible_typo(condition_key, key)
        }
        suggested_names = names.find_close_matches(
            operation.name, typo_candidates | self._game_conditions, names.TYPO_SIMILARITY_CUTOFF
        )
        alternatives = [*map(operation.format_with_name, suggested_names)]
        if operation.kind is OperationKind.ADD_CONDITION:
            close_matches = names.find_close_matches(
                operation.name, self._counters, names.TYPO_SIMILARITY_CUTOFF
            )
            alternatives += (f"{name} {sign}1" for name in close_matches for sign in "+-")
            suggested_names += close_matches
        if suggested_names:
            question = (
                f"Is {quote_user_text(operation.name)} a new condition, "
                f"or {names.format_alternatives(suggested_names)}?"
            )
            self._prompt_alternatives(
                operation, question, alternatives, f"A condition called {operation.name}"
            )
        return operation
