"""Storage of sheet changes. Every change is recorded here, so that it can be undone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from bot.core import campaign_sections
from bot.core.conditions import CONDITIONS
from bot.core.context import Context
from bot.core.operations import complete_change
from bot.core.triggers import settle_assignment
from bot.model.campaign import Campaign
from bot.model.change import (
    Change,
    ChangeKind,
    Edit,
    Patch,
    StoredOperation,
    apply_patch,
    compute_edit,
    revert_edit,
)
from bot.model.character import Character
from bot.model.roll import Roll, Secret
from bot.model.sheet import Sheet
from bot.model.visibility import SYSTEM_VIEWER
from bot.store import changes, characters
from rules import limits, names
from rules.refusal import Refusal, quote_user_text


class EditResult(NamedTuple):
    """A character after a command, and the edit that the command made."""

    character: Character
    edit: Edit


def record_change(
    ctx: Context,
    reason: str,
    kind: ChangeKind,
    before: Character | None,
    after: Character,
    roll: Roll | None = None,
) -> EditResult:
    """Store one character's change. `before` is None for a new character."""
    return record_changes(ctx, reason, kind, [(before, after)], roll=roll)[0]


def record_changes(
    ctx: Context,
    reason: str,
    kind: ChangeKind,
    pairs: Sequence[tuple[Character | None, Character]],
    campaign: Campaign | None = None,
    roll: Roll | None = None,
    allow_namesake: bool = False,
) -> list[EditResult]:
    """Store the (before, after) `pairs` as one change, and return a result for each.

    A new character has no `before`, and is numbered here. An operation is stored even if it had no
    effect, since it may have one in a replay.
    For `allow_namesake`, see `validate_unique_names`.
    """
    campaign = campaign or ctx.campaign
    if kind is ChangeKind.EDIT:
        ctx.require_unlocked("change that")
    _require_distinct_characters([after for _, after in pairs])
    revision, last_character = campaign.last_change + 1, campaign.last_character
    edit_results, created, changed = [], [], []
    for before, after in pairs:
        after, operations = _complete_change(ctx, before, after)
        notices = after.pending_notices
        after = replace(after, pending_operations=(), pending_notices=(), operation_sheets=())
        if before is None:
            last_character += 1
            after = replace(after, number=last_character, revision=revision, stamp=ctx.nonce)
            created.append(after)
        elif operations or before != after:
            after = replace(after, revision=revision)
            changed.append((before, after))
        ctx.notices += ((after, notice) for notice in notices)
        edit_results.append(
            EditResult(after, replace(build_logged_edit(ctx, before, after), operations=operations))
        )
    if not created and not changed:
        return edit_results
    validate_unique_names(
        ctx,
        [after for before, after in pairs if needs_name_validation(before, after)],
        allow_namesake,
    )
    save_characters(ctx, campaign.id, created, changed)
    if roll is None or roll.is_public:
        ctx.changed_characters += changed
    npc_numbers = {
        character.number for character in chain(created, *pairs) if character and character.npc
    }
    edits = [result.edit for result in edit_results if result.character.revision == revision]
    edits.sort(key=lambda edit: edit.character in npc_numbers)
    public_edit_count = sum(edit.character not in npc_numbers for edit in edits)
    campaign = campaign._replace(last_character=last_character)
    private = roll is not None and roll.secret is Secret.ME and not roll.is_public
    log_change(
        ctx,
        campaign,
        reason,
        kind,
        public_edit_count,
        edits,
        roll.number if roll else None,
        private,
    )
    return edit_results


def _complete_change(
    ctx: Context, before: Character | None, after: Character
) -> tuple[Character, tuple[StoredOperation, ...]]:
    """Return `after` validated, with its floors and triggers applied, and the operations."""
    operations: tuple[StoredOperation, ...] = ()
    if before:
        after, operations = complete_change(ctx, before, after)
    elif not after.sheet[CONDITIONS]:
        # A new sheet that has conditions is a copy, whose triggers have already run.
        after = settle_assignment(ctx, replace(after, sheet=Sheet()), after)
    ctx.games.validate_change(before.sheet if before else Sheet(), after.sheet)
    return after, operations


def build_logged_edit(ctx: Context, before: Character | None, after: Character | None) -> Edit:
    """Return the edit from `before` to `after`, with its changes to derived values."""
    edit = compute_edit(before, after)
    if not (before and after and edit.after.sections):
        return edit
    changes_by_section = {
        section.kind: section.compute_derived_changes(ctx, before, after)
        for section in ctx.games.sections
    }
    return replace(
        edit,
        shifts={
            kind: derived_changes
            for kind, derived_changes in changes_by_section.items()
            if derived_changes
        },
    )


def save_characters(
    ctx: Context,
    campaign_id: int,
    created: Sequence[Character],
    changed: Sequence[tuple[Character, Character]],
) -> None:
    """Insert `created` and update `changed`. A new character becomes its owner's active."""
    if (
        created
        and characters.count_characters(ctx.tx, campaign_id, SYSTEM_VIEWER) + len(created)
        > limits.MAX_CHARACTERS
    ):
        raise Refusal(f"A campaign can hold {limits.MAX_CHARACTERS:,} characters at most.")
    characters.insert_characters(ctx.tx, campaign_id, created)
    characters.update_characters(ctx.tx, campaign_id, changed)
    characters.set_active_characters(
        ctx.tx,
        campaign_id,
        {character.owner.id: character.number for character in created if character.owner},
    )


def record_section[T](
    ctx: Context,
    reason: str,
    section: campaign_sections.CampaignSection[T],
    entries: Mapping[str, T],
) -> None:
    """Replace all entries of a campaign-scoped `section`, as one change."""
    changed = {**dict.fromkeys(section.load_all(ctx)), **entries}
    record_entries(ctx, reason, ChangeKind.EDIT, {section: changed})


def record_entries(
    ctx: Context,
    reason: str,
    kind: ChangeKind,
    changed: Mapping[campaign_sections.CampaignSection[Any], Mapping[str, Any]],
    roll: int | None = None,
) -> None:
    """Set campaign-scoped entries, by section and key, as one change. None removes one.

    If any of them is or was secret, only GMs can see the change.
    """
    before = campaign_sections.load_campaign_sheet(
        ctx, {section.kind: keys for section, keys in changed.items()}
    )
    patch = Patch(sections={section.kind: entries for section, entries in changed.items()})
    after = apply_patch(before, Patch(), patch)
    if after == before:
        return
    edit = compute_edit(before, after)
    campaign_sections.save_campaign_sheet(ctx, after, edit.after.sections)
    secret = any(
        entry is not None and section.is_secret(entry)
        for section in changed
        for edit_patch in (edit.before, edit.after)
        for entry in edit_patch[section].values()
    )
    log_change(ctx, ctx.campaign, reason, kind, 0 if secret else 1, [edit], roll)


def log_change(
    ctx: Context,
    campaign: Campaign,
    reason: str,
    kind: ChangeKind,
    public_edit_count: int,
    edits: Sequence[Edit],
    roll: int | None = None,
    private: bool = False,
) -> Change:
    """Append `edits` to the history of `campaign` as its next change."""
    number = ctx.save_campaign(campaign._replace(last_change=campaign.last_change + 1)).last_change
    is_campaign_wide = ctx.is_campaign_wide or campaign.id != ctx.campaign.id
    change = Change(
        number,
        ctx.caller.user,
        ctx.tx.now,
        reason,
        kind,
        public_edit_count,
        tuple(edits),
        roll=roll,
        private=private,
        channel_id=None if is_campaign_wide else ctx.caller.channel_id,
        shown_through=None if is_campaign_wide else ctx.caller.visibility_channel_id,
    )
    changes.add_change(ctx.tx, campaign.id, change)
    return change


def _require_distinct_characters(edited_characters: Sequence[Character]) -> None:
    used_identifiers = set[object]()
    for character in edited_characters:
        identifiers = {
            (names.canonicalize_name(character.name), character.npc),
            *filter(None, [character.number]),
        }
        if used_identifiers & identifiers:
            raise Refusal(
                f"{quote_user_text(character.name)} is listed twice, so nothing was changed."
            )
        used_identifiers |= identifiers


def needs_name_validation(before: Character | None, after: Character) -> bool:
    """Return whether `after` is new, renamed, or changed between PC and NPC."""
    return before is None or (before.name, before.npc) != (after.name, after.npc)


def validate_unique_names(
    ctx: Context, candidates: Sequence[Character], allow_namesake: bool = False
) -> None:
    """Raise `Refusal` if the name of one of `candidates` is already in use.

    A PC and an NPC may share a name only on import, which has several `candidates` or sets
    `allow_namesake`, or if refusing would reveal a hidden NPC.
    """
    if not candidates:
        return
    by_name = {names.canonicalize_name(candidate.name): candidate for candidate in candidates}
    keys = {names.normalize_name(candidate.name) for candidate in candidates}
    for other in characters.list_characters(ctx.tx, ctx.campaign.id, ctx.viewer, keys=keys):
        candidate = by_name.get(names.canonicalize_name(other.name))
        if (
            candidate
            and other.number != candidate.number
            and (other.npc == candidate.npc or (len(candidates) == 1 and not allow_namesake))
        ):
            retired = " (retired)" if other.retired else ""
            raise Refusal(
                f"There is already a {quote_user_text(other.name)} here{retired}. "
                f"Pick another name."
            )


def get_character_at_revision(ctx: Context, character: Character, revision: int) -> Character:
    """Return `character` as it was at `revision`, by reverting its later edits."""
    while character.revision > revision:
        edit = changes.find_edit(ctx.tx, ctx.campaign.id, character.revision, character.number)
        if edit is None or edit.revision is None:
            break
        character = revert_edit(character, edit)
    if character.revision != revision:
        raise Refusal("That form is too old to use. Open the sheet again.")
    return character
