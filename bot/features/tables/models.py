"""Stored tables, the invariants on references between them, and the result of a table roll."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import override

from bot.core.campaign_sections import KeyedSection
from bot.core.context import Context
from bot.core.results import Outcome, RollResult, RollView, format_modifier_line
from bot.model.campaign import Campaign
from bot.model.keyed_section import EntrySummaries
from bot.model.serialization import register_stored
from bot.model.visibility import VisibleRoll
from bot.ui.markdown import escape_markdown, format_bold, truncate_text
from bot.ui.reply import Button
from rules import limits, text_parsing
from rules.modifiers import Modifier
from rules.refusal import Refusal, quote_user_text
from rules.tables.roller import MAX_OUTPUT_LENGTH, TableRoll, check_nesting
from rules.tables.table import MAX_TABLES, Table
from rules.value_type import value_type

MAX_ROLL_COUNT = 20
_MAX_BREAKDOWN_LENGTH = 200
# The fixed cost of fetching one table, in bytes of the inline budget.
_FETCH_COST_BYTES = 1_000


class _TableSection(KeyedSection[Table]):
    """A campaign's random tables. A table may refer to one that does not exist yet."""

    @override
    def is_secret(self, entry: Table) -> bool:
        return entry.secret

    @override
    def validate_entry(self, key: str, entry: Table) -> None:
        super().validate_entry(key, entry)
        entry.validate_fields()

    def iter_referrers(self, ctx: Context, key: str, secret_too: bool) -> Iterator[Table]:
        """Yield the other tables that refer to the table `key`."""
        other_keys = [
            other_key for other_key in self.get_titles(ctx, secret_too) if other_key != key
        ]
        ctx.tx.charge_inline_budget(_FETCH_COST_BYTES * len(other_keys))
        return (
            table
            for table in self.load_entries(ctx, other_keys).values()
            if key in table.get_links()
        )

    @override
    def save_entries(
        self, ctx: Context, keys: Collection[str], entries: Mapping[str, Table]
    ) -> None:
        """Validate references, then save. Adding, undoing and redoing all call this."""
        for key, table in entries.items():
            self._validate_references(ctx, key, table)
        super().save_entries(ctx, keys, entries)

    def _validate_references(self, ctx: Context, key: str, table: Table) -> None:
        @cache
        def get_links(table_key: str) -> Mapping[str, str]:
            ctx.tx.charge_inline_budget(_FETCH_COST_BYTES)
            linked_table = table if table_key == key else self.get_entry(ctx, table_key)
            return linked_table.get_links() if linked_table else {}

        check_nesting(table.name, get_links)
        all_names, public_names = self.get_titles(ctx), self.get_titles(ctx, include_secret=False)
        if not table.secret:
            for linked_key in get_links(key):
                if linked_key in all_names and linked_key not in public_names:
                    raise _build_secret_link_error(table.name, all_names[linked_key])
        elif key in public_names or key not in all_names:
            for referrer in self.iter_referrers(ctx, key, secret_too=False):
                raise _build_secret_link_error(referrer.name, table.name)

    @override
    def summarize_entry(self, entry: Table) -> tuple[bool, Mapping[str, str]]:
        return entry.secret, entry.get_links()

    @override
    def validate_summaries(self, summaries: EntrySummaries, campaign: Campaign) -> None:
        tables = summaries[self.kind]
        secrets = {key for key, (secret, _) in tables.items() if secret}
        for secret, links in tables.values():
            limits.require_condition(
                secret or secrets.isdisjoint(links), "A public table refers to a secret table."
            )


def _build_secret_link_error(public_name: str, secret_name: str) -> Refusal:
    return Refusal(
        f"The public table {quote_user_text(public_name)} cannot refer to the secret table "
        f"{quote_user_text(secret_name)}. Make {quote_user_text(public_name)} secret too, or "
        "remove the reference."
    )


TABLES = _TableSection(
    "random_tables", Table, noun="table", count_label="tables", max_count=MAX_TABLES
)


@register_stored("table_roll")
@value_type
class TableResult(RollResult):
    """The rows rolled on a table. For a `secret` table, a reveal shows only their texts."""

    name: str
    dice: str
    found: tuple[TableRoll, ...]
    modifier: Modifier = Modifier()
    secret: bool = False

    @property
    @override
    def label(self) -> str:
        return "a table" if self.secret else self.name

    @property
    @override
    def outcome(self) -> Outcome:
        return Outcome("; ".join(draw.text for draw in self.found))

    @override
    def render_view(self, visible_roll: VisibleRoll, show_details: bool) -> RollView:
        texts = [draw.text for draw in self.found]
        if not show_details:
            lines = (
                [f"- {escape_markdown(text)}" for text in texts]
                if texts[1:]
                else [escape_markdown(texts[0])]
            )
            return RollView(self.label, lines, {"dice": [], "texts": texts}, ["texts"])
        bonus = f"{self.modifier.total:+}" if self.modifier.total else ""
        breakdown = ", ".join(
            f"{label} → {total}" for draw in self.found for label, total in draw.inner
        )
        return RollView(
            escape_markdown(f"{self.name} ({self.dice}{bonus})"),
            [
                format_modifier_line(self.modifier),
                *(f"`{draw.total}` {format_bold(draw.text)}" for draw in self.found),
            ],
            {"dice": visible_roll.roll.faces, "texts": texts},
            ["texts"],
            notes=[escape_markdown(truncate_text(breakdown, _MAX_BREAKDOWN_LENGTH))],
            buttons=[
                Button("Again", "table_reroll", (visible_roll.campaign_id, visible_roll.roll.ref))
            ],
        )

    @override
    def validate(self) -> None:
        limits.check_range(len(self.found), min_value=1, max_value=MAX_ROLL_COUNT)
        limits.check_range(self.modifier.total, min_value=-limits.MAX_NUMBER)
        text_parsing.check_lines(self.name, self.dice)
        labels = (label for draw in self.found for label, _ in draw.inner)
        text_parsing.check_lines(
            *labels,
            *(part.name for part in self.modifier.parts),
            max_length=limits.MAX_REQUEST_LENGTH,
        )
        text_parsing.check_lines(
            *(draw.text for draw in self.found), max_length=2 * MAX_OUTPUT_LENGTH
        )
