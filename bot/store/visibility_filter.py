"""The SQL filters for the channels whose rolls and changes a viewer can see."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Boolean, ColumnElement, Table, bindparam, or_, true

from bot.model.visibility import Viewer
from bot.store.prepared import bind_list

type Condition = ColumnElement[bool]

IS_GM = bindparam("is_gm", type_=Boolean)


def build_channel_filters(
    table: Table, extend_condition: Callable[[Condition], Condition]
) -> dict[str, Condition]:
    """Return the `access_filters` of a `PreparedStatement` that `bind_viewer` selects from.

    `extend_condition` builds a filter from the condition that a row's channel is viewable.
    """
    channel_ids = bind_list("viewable_channels")
    return {
        "all_channels": true(),
        "only_channel": extend_condition(table.c.channel_id == bindparam("only_channel")),
        "viewable_channels": extend_condition(
            or_(table.c.channel_id.in_(channel_ids), table.c.shown_through.in_(channel_ids))
        ),
    }


def bind_viewer(campaign_id: int, viewer: Viewer) -> dict[str, Any]:
    """Return the parameters of a query on the campaign's rows that `viewer` may see."""
    parameters: dict[str, Any] = {
        "campaign": campaign_id,
        "viewer": viewer.user_id,
        "is_gm": viewer.is_gm,
    }
    if viewer.only_channel_id is not None:
        parameters["only_channel"] = viewer.only_channel_id
    elif viewer.get_viewable_channels is not None:
        parameters["viewable_channels"] = viewer.get_viewable_channels()
    else:
        parameters["all_channels"] = True
    return parameters
