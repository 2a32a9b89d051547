"""Preview an imported character, keep it as a draft, and store it when it is confirmed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import override

from bot.core import access, approvals, history, name_conflicts, purchase_render, recent_characters
from bot.core.action_runner import offloadable
from bot.core.approvals import ApprovalRequest, Proposal
from bot.core.context import Context
from bot.core.game import Game
from bot.core.purchases import Offer, Purchase
from bot.features.characters import value_updates
from bot.features.imports import render
from bot.features.imports.formats import ParserSettings
from bot.features.imports.models import SHEET_CODEC, ImportedSheet
from bot.features.imports.sheet_builder import ImportResult, build_sheet
from bot.model.caller import User
from bot.model.change import ChangeKind
from bot.model.character import Character, parse_character_label
from bot.model.serialization import Versioned, register_stored
from bot.store import drafts
from bot.store.drafts import Draft
from bot.store.transaction import MAX_INLINE_BYTES
from bot.ui.reply import Reply, build_reply
from rules import names
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type

_DRAFT_TARGET = "import_confirm"
# A sheet with a higher `part_count` is built in a worker. An approval cannot run in one.
_MAX_INLINE_PARTS = 200


@register_stored("import request")
@value_type
class ImportRequest(ApprovalRequest):
    """A player's request to import `sheet` while sheets are locked."""

    is_exportable = False

    sheet: Versioned[ImportedSheet]

    @override
    def build_offer(self, ctx: Context, proposal: Proposal) -> Offer:
        before = _find_owned_character(ctx, self.sheet, proposal.by)
        character = _build_result(ctx, self.sheet, before, proposal.by).character
        description = "an update from an import" if before else "an import as a new character"
        return Offer(description, character, 0, None)

    @override
    def grant_request(self, ctx: Context, proposal: Proposal) -> Purchase:
        before = _find_owned_character(ctx, self.sheet, proposal.by)
        offer = self.build_offer(ctx, proposal)
        return Purchase(offer, _save_character(ctx, before, offer.character))


def get_parser_settings(ctx: Context) -> ParserSettings:
    game_key = (ctx.default_game or Game).key
    return ParserSettings(
        value_updates.get_vocabulary(ctx, Character(0, "", game_key)),
        {column.heading: column.parse_cell for column in ctx.games.columns},
    )


def resolve_owner(ctx: Context, owner: User | None) -> User | None:
    """Return the owner of the caller's import, which is None for an NPC."""
    if owner and owner.id != ctx.caller.user.id:
        ctx.require_gm("import a character for someone else")
    return owner if ctx.is_gm else ctx.caller.user


@offloadable
def preview_import(ctx: Context, content: bytes, owner: User | None) -> Reply:
    """Render what importing the sheet in `content` would store, without the Confirm button."""
    imported, owner = _decode_sheet(ctx, content), resolve_owner(ctx, owner)
    if not (targets := _resolve_targets(ctx, imported, owner)):
        return _render_cancellation()
    if ctx.is_locked:
        _require_approvable(imported, content)
    return render.render_preview(ctx, _build_result(ctx, imported, targets[0], owner))


def save_import_draft(ctx: Context, content: bytes, owner: User | None) -> int:
    """Store the previewed sheet in `content` with the caller's answers, and return its id."""
    draft = Draft(
        target=_DRAFT_TARGET,
        interaction_id=ctx.caller.interaction_id,
        choices=(),
        answers=dict(ctx.caller.answers),
        people={"owner": owner} if owner else {},
    )
    return drafts.save_draft(ctx.tx, ctx.caller, draft, content)


def load_draft_answers(ctx: Context, draft_id: int) -> Mapping[str, str]:
    """Return the answers that the caller gave to prompts before the preview."""
    return _load_draft(ctx, draft_id)[0].answers


@offloadable
def confirm_import(ctx: Context, draft_id: int) -> Reply:
    """Store the sheet of draft `draft_id`, or request approval if sheets are locked.

    The draft is deleted in the same transaction, so that it is applied once.
    """
    draft, content = _load_draft(ctx, draft_id)
    imported, owner = _decode_sheet(ctx, content), resolve_owner(ctx, draft.people.get("owner"))
    drafts.delete_draft(ctx.tx, draft_id)
    if not (targets := _resolve_targets(ctx, imported, owner)):
        return _render_cancellation()
    result = _build_result(ctx, imported, targets[0], owner)
    if ctx.is_locked:
        _require_approvable(imported, content)
        return render.render_requested(result, _request_approval(ctx, imported, result.character))
    character = _save_character(ctx, targets[0], result.character)
    return render.render_imported(ctx, result, character)


def _load_draft(ctx: Context, draft_id: int) -> tuple[Draft, bytes]:
    match drafts.load_draft(ctx.tx, ctx.caller, draft_id):
        case (Draft() as draft, bytes(content)) if draft.target == _DRAFT_TARGET:
            return draft, content
    raise Refusal("That import was confirmed already, or has expired. Use `/character import`.")


def _decode_sheet(ctx: Context, content: bytes) -> ImportedSheet:
    """Decode `content`, and charge the work of applying it to the inline budget."""
    ctx.tx.charge_inline_budget(len(content))
    sheet = SHEET_CODEC.decode_json(content)
    if sheet.part_count > _MAX_INLINE_PARTS:
        ctx.tx.charge_inline_budget(MAX_INLINE_BYTES + 1)
    if sheet.is_npc:
        ctx.require_gm("import an NPC")
    return replace(sheet, name=names.check_name(parse_character_label(sheet.name)[0]))


def _require_approvable(imported: ImportedSheet, content: bytes) -> None:
    if imported.part_count > _MAX_INLINE_PARTS or len(content) > MAX_INLINE_BYTES:
        raise Refusal(
            "Sheets are locked, and that character is too large for an approval request. "
            "A GM can import it for you, with `/character import` and its `owner` option."
        )


def _render_cancellation() -> Reply:
    return build_reply("Nothing was imported.")


def _find_owned_character(ctx: Context, imported: ImportedSheet, owner: User) -> Character | None:
    """Return the character of `owner` with the imported name. Refuse another player's name."""
    existing = access.ExactNameIndex(ctx, [imported.name]).find_character(imported.name, npc=False)
    if existing is None or existing.npc:
        return None
    if not existing.is_owned_by(owner):
        raise Refusal(
            f"There is already a {quote_user_text(existing.name)} here, who does not belong to "
            f"{quote_user_text(owner.name)}. Rename one of them, or use `/character give`."
        )
    return existing


def _resolve_targets(
    ctx: Context, imported: ImportedSheet, owner: User | None
) -> list[Character | None]:
    """Return the character to update or None for a new one, in a list that is empty to skip it."""
    if owner:
        return [_find_owned_character(ctx, imported, owner)]
    existing = access.ExactNameIndex(ctx, [imported.name]).find_character(imported.name, npc=True)
    match = name_conflicts.ImportMatch(imported, existing, is_declared_pc=False)
    resolved = name_conflicts.resolve_name_conflicts(ctx, [match], imports_npcs=True)
    return [character for _, character in resolved]


def _build_result(
    ctx: Context, imported: ImportedSheet, before: Character | None, owner: User | None
) -> ImportResult:
    """Apply `imported` to `before`, or to a new character of `owner`, without storing it."""
    game = _resolve_game(ctx, imported, before)
    if imported.edition not in (None, ctx.games.get_settings(ctx.campaign).get("edition")):
        raise Refusal(
            f"That character is for another edition of {game.title} than this campaign's. "
            f"A GM can change it with `/campaign set edition:{imported.edition}`."
        )
    target = (
        access.require_playable(ctx, before)
        if before
        else Character(0, imported.name, game.key, owner, npc=not owner, known=bool(owner))
    )
    result = build_sheet(ctx, target, imported)
    ctx.games.validate_change(target.sheet, result.character.sheet)
    return result


def _resolve_game(ctx: Context, imported: ImportedSheet, before: Character | None) -> Game:
    """Return the game of `before`, or else the best that the sheet fits, preferring one in use."""
    systems = imported.systems
    if before:
        if systems and before.system not in systems:
            raise Refusal(
                f"{quote_user_text(before.name)} plays {before.system}, but that file is for "
                f"{systems[0]}. An import cannot change a character's game."
            )
        return ctx.get_game(before)
    if not systems:
        return ctx.default_game or ctx.games.get_game(ctx, Game.key)
    games_in_use = (game for game in ctx.active_games if game.key in systems)
    return next(games_in_use, None) or ctx.games.resolve_game(ctx, systems[0])


def _save_character(ctx: Context, before: Character | None, after: Character) -> Character:
    edit_results = history.record_changes(
        ctx, "import a character", ChangeKind.EDIT, [(before, after)], allow_namesake=True
    )
    recent_characters.record_created_characters(ctx, edit_results)
    return edit_results[0].character


def _request_approval(ctx: Context, imported: ImportedSheet, character: Character) -> Reply:
    request = ImportRequest(replace(imported, skipped=(), warnings=()))
    proposal = Proposal(ctx.caller.user, character.number, character.name, request, None)
    return purchase_render.render_approval_request(
        approvals.submit_proposal(ctx, proposal, request.build_offer(ctx, proposal))
    )
