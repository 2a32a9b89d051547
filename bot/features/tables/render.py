"""Render replies about tables. All are private, to protect a secret table's name."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from bot.core.action_runner import offloadable
from bot.core.context import Context
from bot.features.tables import file_format, service
from bot.features.tables.models import TABLES
from bot.store import sections
from bot.ui import pagination
from bot.ui.markdown import (
    escape_markdown,
    format_bold,
    format_subtext,
    join_with_dots,
    truncate_text,
)
from bot.ui.number_format import format_count
from bot.ui.reply import (
    MAX_FIELD_LENGTH,
    Field,
    FieldType,
    File,
    Modal,
    Reply,
    SelectOption,
    build_file_stem,
    build_reply,
    count_utf16_units,
)
from rules import names
from rules.refusal import Refusal, quote_user_text
from rules.tables.range_parser import Span, extract_dice
from rules.tables.table import Table

_PAGE_SIZE = 20
_PREVIEW_ROW_COUNT = 3
_MAX_ROWS_LENGTH = 1_600
_PAGE_LABELS = ("Previous", "Next")
_AUDIENCES = [SelectOption("Everyone", "everyone"), SelectOption("GMs only", "gms")]


def _format_title(table: Table) -> str:
    size = format_count(len(table), "row")
    return join_with_dots(
        format_bold(table.name),
        escape_markdown(table.dice),
        size,
        "secret" if table.secret else None,
    )


def _format_rows(rows: Iterable[tuple[Span, str]]) -> list[str]:
    """Format `rows`, truncating their text only as far as needed to fit in a message."""
    row_list = [*rows]
    for max_length in (_MAX_ROWS_LENGTH, 400, 200, 120, 80, 60, 40, 20):
        lines = [
            f"`{span}` {escape_markdown(truncate_text(text, max_length))}"
            for span, text in row_list
        ]
        if count_utf16_units("\n".join(lines)) <= _MAX_ROWS_LENGTH:
            break
    return lines


def _build_result_fields(table: Table) -> dict[str, object]:
    return {"name": table.name, "dice": table.dice, "rows": len(table), "secret": table.secret}


def render_added(table: Table, headings: Sequence[str], missing_links: Sequence[str]) -> Reply:
    """Preview `table`, and warn about its skipped `headings` and its `missing_links`."""
    unreachable_count = table.count_unreachable_rows()
    # A heading that specifies the dice is unambiguous, so it needs no warning.
    headings = [heading for heading in headings if not extract_dice(heading)]
    notes = [
        headings and f"Read as a heading: {', '.join(map(quote_user_text, headings))}",
        missing_links
        and f"Not dice or an existing table: {', '.join(map(quote_user_text, missing_links[:5]))}",
        unreachable_count and f"Only a modifier can reach {format_count(unreachable_count, 'row')}",
    ]
    return build_reply(
        f"Added {_format_title(table)}",
        *_format_rows(
            (span, truncate_text(text, 100))
            for span, text in islice(table.iter_rows(), _PREVIEW_ROW_COUNT)
        ),
        "…" if len(table) > _PREVIEW_ROW_COUNT else None,
        *(f"⚠ {escape_markdown(note)}" for note in notes if isinstance(note, str)),
        format_subtext("To put several rows on one line, separate them with `;`")
        if len(table) == 1
        else None,
        format_subtext("`/table roll` rolls it, and `/table show` shows every row"),
        result=_build_result_fields(table),
    )


def render_removed(table: Table) -> Reply:
    """Confirm that `table` was removed."""
    return build_reply(
        f"Removed {format_bold(table.name)}.", format_subtext("`/undo` brings it back")
    )


@offloadable
def show_table(ctx: Context, name: str, page: int | None = None) -> Reply:
    """Show one page of the table `name`. The initial reply also attaches it as CSV."""
    table = service.get_table_by_name(ctx, name)
    number = sections.list_entries(ctx.tx, ctx.campaign.id, TABLES)[
        names.normalize_name(table.name)
    ].number
    rows = pagination.paginate_by_offset(
        len(table), _PAGE_SIZE, page, lambda offset: [*islice(table.iter_rows(offset), _PAGE_SIZE)]
    )
    lines = [_format_title(table), *_format_rows(rows.items)]
    reply = rows.to_reply(
        lines, "table_page", (ctx.campaign.id, number), _build_result_fields(table), _PAGE_LABELS
    )
    if rows.is_navigation:
        return reply
    stem = build_file_stem(table.name) or "table"
    file = File(f"{stem}.csv", file_format.write_csv(table))
    return reply._replace(messages=[reply.messages[0]._replace(files=[file])])


def show_table_page(ctx: Context, campaign_id: int, number: int, page: int) -> Reply:
    """Show `page` of the table with document `number`, if the caller may still see it."""
    ctx.require_campaign(campaign_id)
    for entry in sections.list_entries(ctx.tx, campaign_id, TABLES).values():
        if entry.number == number and (ctx.is_gm or not entry.secret):
            return show_table(ctx, entry.title, page)
    raise Refusal("That table is no longer here.")


def show_table_list(ctx: Context, page: int | None = None) -> Reply:
    """List the tables that are visible to the caller."""
    names_by_key = [*service.get_visible_names(ctx).items()]
    public_names = TABLES.get_titles(ctx, include_secret=False)
    current_page = pagination.paginate_by_offset(
        len(names_by_key),
        _PAGE_SIZE,
        page,
        lambda offset: names_by_key[offset : offset + _PAGE_SIZE],
    )
    lines = [
        format_bold(format_count(len(names_by_key), "table"))
        if names_by_key
        else "There are no tables here.",
        *(
            f"- {escape_markdown(name)}{'' if key in public_names else ' 🔒'}"
            for key, name in current_page.items
        ),
        format_subtext(
            "`/table roll` rolls on a table"
            if names_by_key
            else "A GM can add a table with `/table add`"
        ),
    ]
    return current_page.to_reply(
        lines, "table_list", (), {"names": [name for _, name in current_page.items]}, _PAGE_LABELS
    )


def open_table_form(ctx: Context, name: str, secret: bool | None) -> Reply:
    """Open the table modal, prefilled with the table `name` if it exists and fits."""
    service.require_add_permission(ctx)
    rows, existing = "", TABLES.get_entry(ctx, names.normalize_name(name))
    if existing:
        lines = (f"{span}: {text}" for span, text in islice(existing.iter_rows(), MAX_FIELD_LENGTH))
        rows = "\n".join([existing.dice, *lines])
    is_secret = bool(existing and existing.secret) if secret is None else secret
    rows = rows if count_utf16_units(rows) <= MAX_FIELD_LENGTH else ""
    return render_table_form({"name": name, "rows": rows, "audience": _AUDIENCES[is_secret].value})


def render_table_form(field_values: Mapping[str, str]) -> Reply:
    """Build the table modal, prefilled with `field_values`."""
    fields = [
        Field("name", "Name"),
        Field(
            "rows",
            "Rows",
            multiline=True,
            hint="One row per line: a list, numbered ranges or a Markdown table",
        ),
        Field(
            "audience", "Who may read and roll it", field_type=FieldType.SELECT, options=_AUDIENCES
        ),
    ]
    fields = [field._replace(value=field_values.get(field.name, "")) for field in fields]
    return Reply(modal=Modal("A random table", "table_form", (), fields))
