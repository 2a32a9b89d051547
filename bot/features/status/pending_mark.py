"""A player's `/mark` on a character that they do not play, which awaits **Apply**."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, override

from bot.core import access, pending_render, roll_service
from bot.core.checks import JobRunner, OddsView, PreparedRoll
from bot.core.context import Context
from bot.core.pending_effect import APPLY, DECLINE, build_targets
from bot.core.pending_result import AppliedTarget, PendingResult, ResultTarget, TargetStatus
from bot.core.pending_rolls import save_pending_effect
from bot.core.results import Outcome, RollView
from bot.features.dice.check import PreparedDiceRoll
from bot.features.dice.models import DiceResult
from bot.features.status import amounts, resolver, service
from bot.features.status.parser import MAX_OPERATIONS, OperationKind, StatusOperation
from bot.model.change import ChangeKind
from bot.model.character import Character
from bot.model.roll import VOID, Secret
from bot.model.serialization import Versioned, register_stored
from bot.model.sheet import Sheet
from bot.model.visibility import VisibleRoll
from bot.ui.markdown import escape_markdown, format_bold, join_with_dots, truncate_text
from bot.ui.reply import ButtonStyle, Reply
from rules import limits, names, text_parsing
from rules.dice import Source
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type

_POST_EVENT = "post"
_MAX_LABEL_LENGTH = 100


@register_stored("pending mark")
@value_type(kw_only=True)
class MarkResult(PendingResult[ResultTarget]):
    """The resolved `operations` of a `/mark`, and the `dice` that were rolled when it was posted.

    `dice_totals` has the totals of those dice for each operation. A target is `UNAFFECTED` before
    the post, and after an undo has withdrawn it.
    """

    responses: ClassVar[tuple[str, ...]] = (APPLY, DECLINE)
    change_reason: ClassVar[str] = "mark"
    allows_player_undo: ClassVar[bool] = True

    targets: tuple[ResultTarget, ...]
    operations: tuple[StatusOperation, ...]
    dice: Versioned[DiceResult] | None = None
    dice_totals: tuple[tuple[int, ...], ...] = ()

    @property
    def _operations_text(self) -> str:
        return ", ".join(operation.text for operation in self.operations)

    @property
    @override
    def label(self) -> str:
        return f"mark {truncate_text(self._operations_text, _MAX_LABEL_LENGTH)}"

    @property
    @override
    def outcome(self) -> Outcome:
        return Outcome(", ".join(dict.fromkeys(map(_describe_status, self.targets))))

    @override
    def render_view(self, visible_roll: VisibleRoll, show_details: bool) -> RollView:
        roll = visible_roll.roll
        dice_view = self.dice.render_view(visible_roll, show_details) if self.dice else None
        # With no redaction, `show_details` is true for every viewer.
        is_gm = visible_roll.viewer.is_gm
        target_lines = [
            join_with_dots(
                format_bold(state.get_display_name(is_gm)),
                None
                if roll.find_event(VOID)
                else state.format_status(visible_roll) or _describe_status(state),
            )
            for state in self.targets
        ]
        return RollView(
            f"marks {escape_markdown(self._operations_text)}",
            dice_view.lines if dice_view else (),
            {"dice": roll.faces, "statuses": [*map(_describe_status, self.targets)]},
            ("statuses",),
            files=dice_view.files if dice_view else (),
            public_lines=target_lines,
            public_buttons=self.build_buttons(visible_roll.campaign_id, roll),
        )

    @override
    def describe_pending(self, target_state: ResultTarget) -> str:
        text = escape_markdown(truncate_text(self._operations_text, _MAX_LABEL_LENGTH))
        suffix = f" (rolled {self.dice.outcome.verdict})" if self.dice else ""
        return f"would get {text}{suffix}"

    @override
    def get_button_style(self, label: str) -> ButtonStyle:
        return ButtonStyle.PRIMARY if label == APPLY else ButtonStyle.SECONDARY

    @override
    def apply_to_target(
        self, ctx: Context, target_state: ResultTarget, character: Character, dice: Source
    ) -> AppliedTarget[ResultTarget]:
        totals, breakdowns = amounts.evaluate_deferred_amounts(
            ctx, self.operations, character, self.dice_totals
        )
        [after], _ = service.apply_operations(ctx, self.operations, [character], totals, None)
        return AppliedTarget(after, target_state, [breakdown.text for breakdown in breakdowns])

    @override
    def get_change_kind(self, ctx: Context, targets: Sequence[Character]) -> ChangeKind:
        return service.require_change_kind(ctx, self.operations, targets)

    @override
    def validate(self) -> None:
        self.validate_fields()
        limits.check_range(len(self.operations), min_value=1, max_value=MAX_OPERATIONS)
        for operation in self.operations:
            names.check_name(operation.name)
            text_parsing.check_lines(
                operation.text, operation.amount, max_length=limits.MAX_REQUEST_LENGTH
            )
            limits.require_condition(
                operation.sign in ("", "+", "-") and operation.kind is not OperationKind.UNSIGNED,
                "A pending mark has an invalid operation.",
            )
        amounts.validate_dice_totals(self.operations, self.dice_totals)
        if self.dice:
            self.dice.validate()


def _describe_status(target_state: ResultTarget) -> str:
    status = target_state.status
    return "withdrawn" if status is TargetStatus.UNAFFECTED else status.value


@dataclass(kw_only=True, slots=True)
class _PreparedMark(PreparedRoll):
    """A mark whose `dice_roll` has `dice_counts` totals for each of the `operations`."""

    operations: tuple[StatusOperation, ...]
    targets: tuple[ResultTarget, ...]
    dice_roll: PreparedDiceRoll | None
    dice_counts: Sequence[int]

    @override
    def roll_dice(self, dice: Source) -> MarkResult:
        dice_result = self.dice_roll.roll_dice(dice) if self.dice_roll else None
        return MarkResult(
            targets=tuple(replace(state, status=TargetStatus.UNAFFECTED) for state in self.targets),
            operations=self.operations,
            dice=dice_result,
            dice_totals=amounts.split_dice_totals(dice_result, self.dice_counts),
        )

    @override
    async def compute_odds(self, run_job: JobRunner) -> OddsView:
        raise Refusal("A `/mark` has no odds.")


def post_pending_mark(
    ctx: Context,
    parsed_operations: Sequence[StatusOperation],
    targets: Sequence[Character],
    secret: Secret | None,
) -> Reply:
    """Post the operations as a pending effect, and apply it to the caller's own `targets`."""
    if secret:
        raise Refusal(
            "A `/mark` on someone else's character waits for them to press **Apply**, so it cannot "
            "be secret. Leave out `secret`."
        )
    for target in targets:
        if target.retired:
            raise Refusal(f"{quote_user_text(target.name)} is retired.")
    # With an empty sheet in place of an NPC's, no error or question can depend on its values.
    redacted_targets = [
        target if ctx.viewer.can_view_sheet(target) else replace(target, sheet=Sheet())
        for target in targets
    ]
    operations = resolver.resolve_operations(ctx, parsed_operations, redacted_targets)
    dice_roll, dice_counts = amounts.prepare_deferred_dice(ctx, operations, redacted_targets)
    prepared_mark = _PreparedMark(
        character=None,
        operations=operations,
        targets=build_targets(ctx, ResultTarget, targets),
        dice_roll=dice_roll,
        dice_counts=dice_counts,
    )
    visible_roll = roll_service.execute_roll(ctx, prepared_mark, None, None)
    result = visible_roll.roll.result
    assert isinstance(result, MarkResult)
    result = result.with_status(TargetStatus.PENDING, range(len(targets)))
    if indices := [index for index, target in enumerate(targets) if access.can_play(ctx, target)]:
        result, _ = result.apply_to_targets(ctx, visible_roll.roll, indices, ctx.dice)
    # As an event, the post is an action that `/undo` can withdraw. A roll alone is not.
    visible_roll = save_pending_effect(ctx, visible_roll, _POST_EVENT, result)
    return pending_render.render_new_roll(ctx, visible_roll)
