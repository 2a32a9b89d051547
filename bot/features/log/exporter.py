"""Export the roll log as CSV."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from bot.core import roll_render
from bot.core.action_runner import offloadable_export
from bot.core.context import Context
from bot.core.worker_runner import offload_if_many_rolls
from bot.files import spreadsheet
from bot.model.roll import VOID, Roll
from bot.model.serialization import get_format
from bot.model.visibility import Viewer, VisibleRoll
from bot.store import rolls
from bot.store.transaction import Transaction
from bot.ui.markdown import strip_markdown
from bot.ui.reply import File, Reply, build_reply

COLUMNS = (
    "id", "time", "scene", "roller", "character", "game", "attempt", "comment", "result", "total",
    "dice", "working", "secret", "origin", "void",
)  # fmt: skip
# Below Discord's smallest upload limit.
COMPRESSION_THRESHOLD_BYTES = 8 * 2**20
# A naive datetime, so that times are written without an offset.
_EPOCH = datetime(1970, 1, 1)  # noqa: DTZ001


@offloadable_export
def export_log(ctx: Context, roller_id: int | None, max_count: int | None) -> Reply:
    """Export the visible rolls, optionally only by `roller_id` or the latest `max_count`."""
    tx, campaign, after = ctx.tx, ctx.campaign, 0
    if max_count:
        # Finding one user's latest rolls may scan the whole log.
        offload_if_many_rolls(
            tx, campaign.last_roll if roller_id else min(max_count, campaign.last_roll)
        )
        after = rolls.find_number_before_last(tx, campaign.id, ctx.viewer, roller_id, max_count)
    roll_count = campaign.last_roll - after
    offload_if_many_rolls(tx, roll_count)
    rows = iter_rows(tx, campaign.id, ctx.viewer, roller_id, after)
    tracked_rows = ctx.report_progress(rows, "rolls", total_count=roll_count)
    file = spreadsheet.write_csv(COLUMNS, tracked_rows, COMPRESSION_THRESHOLD_BYTES)
    return build_reply(
        "These are the rolls that you can see. Times are UTC.",
        files=[File("log.csv", file, compression_threshold=COMPRESSION_THRESHOLD_BYTES)],
    )


def iter_rows(
    tx: Transaction,
    campaign_id: int,
    viewer: Viewer,
    roller_id: int | None,
    after: int = 0,
) -> Iterator[dict[str, object]]:
    """Yield each roll numbered above `after` that `viewer` may see, keyed by `COLUMNS`."""

    def build_cells(roll: Roll) -> dict[str, object]:
        return build_result_cells(VisibleRoll(campaign_id, roll, viewer))

    for roll, result_cells in rolls.iter_rendered_rolls(
        tx, campaign_id, viewer, roller_id, after, build_cells
    ):
        yield result_cells | {
            "id": roll.number,
            "time": (_EPOCH + timedelta(0, roll.at)).isoformat(" "),
            "scene": roll.scene or None,
            "roller": roll.roller_name,
            "character": roll.character_name,
            "comment": roll.comment,
        }


def build_result_cells(visible_roll: VisibleRoll) -> dict[str, object]:
    """Return the cells that depend only on the outcome, which identical rolls can share."""
    # Without the comment, whose length would affect how the breakdown is truncated.
    roll = (
        replace(visible_roll.roll, comment=None) if visible_roll.roll.comment else visible_roll.roll
    )
    view = roll_render.build_roll_view(
        VisibleRoll(visible_roll.campaign_id, roll, visible_roll.viewer)
    )
    totals, void = view.fields.get("totals") or [view.fields.get("total")], roll.find_event(VOID)
    verdict = roll_render.get_verdict(roll)
    return {
        "game": get_format(type(roll.result)).kind,
        "attempt": strip_markdown(view.title)
        if view.title
        else roll_render.get_roll_label(visible_roll),
        "result": totals[0] if verdict == str(totals[0]) else verdict,
        "total": None if totals[1:] else totals[0],
        "dice": " ".join(map(str, view.fields["dice"])),
        "working": strip_markdown("\n".join(filter(None, view.lines))),
        "secret": None if roll.is_public else roll.secret,
        "origin": "imported" if roll.imported else roll.origin.value,
        "void": void and void.reason,
    }
