"""Beginning a round with a Drama card, and drawing a card for an approved action."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.core import access, character_selector, history, roll_events
from bot.core.context import Context
from bot.core.operations import apply_operation
from bot.features.decks import card_service
from bot.features.decks.card_service import DrawResult
from bot.features.initiative import side_rounds
from bot.features.initiative.models import Initiative
from bot.features.initiative.service import TrackerView
from bot.games.torg import KEY, health
from bot.games.torg.active_defence import require_card_earned
from bot.games.torg.drama import decks
from bot.games.torg.drama.models import RoundCard, list_heroes
from bot.games.torg.house_rules import get_edition
from bot.games.torg.models import DRAW_EVENT, TorgResult
from bot.games.torg.operations import ApplyConflictEffect, list_expired_conditions
from bot.model.change import ChangeKind
from bot.model.character import Character
from bot.model.documents import Document
from bot.model.entity_ref import EntityRef
from bot.model.roll import VOID
from bot.model.serialization import register_stored
from bot.model.visibility import VisibleRoll
from bot.store import documents
from rules.refusal import Refusal, quote_user_text
from rules.torg import drama
from rules.torg.drama import ConflictLine
from rules.torg.health import UNCONSCIOUS, Health
from rules.value_type import value_type


@register_stored("torg dramatic scene")
@value_type
class DramaticScene(Document):
    """The scene whose rounds use the dramatic line of each card."""

    scene: int


class RoundStart(NamedTuple):
    """A new round. `undealt_deck_name` is set in a first round if no hero has a hand."""

    tracker: TrackerView
    draw_result: DrawResult
    card: RoundCard
    is_dramatic: bool
    conflict_line: ConflictLine
    knocked_out_names: Sequence[str]
    skipped_names: Sequence[str]
    undealt_deck_name: str | None


def start_round(
    ctx: Context, dramatic: bool | None = None, villains: str | None = None
) -> RoundStart:
    """Flip a Drama card, apply its conflict line and start a round.

    `villains` selects NPCs to add to the initiative order.
    """
    ctx.require_gm("start a round")
    campaign, party = ctx.campaign, list_heroes(ctx)
    villain_characters = (
        [
            access.require_playable(ctx, character)
            for character in character_selector.select_characters(ctx, villains)
        ]
        if villains
        else []
    )
    if hero := next((character for character in villain_characters if not character.npc), None):
        raise Refusal(
            f"{quote_user_text(hero.name)} is one of the heroes. `villains` takes only NPCs."
        )
    dramatic, previous_card = _update_dramatic_flag(ctx, dramatic), _load_previous_card(ctx)
    draw_result = card_service.draw_cards(ctx, decks.require_deck(ctx, decks.DRAMA))
    parsed_card = drama.parse_card(draw_result.cards[0].columns)
    conflict_line = parsed_card.dramatic if dramatic else parsed_card.standard
    card = RoundCard(
        stamp=ctx.nonce,
        scene=campaign.scene,
        card=draw_result.cards[0].name,
        approved=parsed_card.approved,
        steps=parsed_card.steps,
        last_character=campaign.last_character,
    )
    # A hero who was removed from the initiative order is not added again.
    new_heroes = [
        character
        for character in party
        if not previous_card or character.number > previous_card.last_character
    ]
    initiative, stored_characters, updated_characters = side_rounds.prepare_round(
        ctx, card, conflict_line.heroes_first, [*new_heroes, *villain_characters]
    )
    absent_heroes = {
        character.number: character
        for character in party
        if character.number not in updated_characters
    }
    before = {**absent_heroes, **stored_characters}
    after = {
        number: _apply_conflict_line(ctx, character, conflict_line)
        for number, character in {**absent_heroes, **updated_characters}.items()
    }
    pairs = [(before[number], character) for number, character in after.items()]
    reason = f"round {initiative.round}"
    history.record_changes(ctx, reason, ChangeKind.SPEND, pairs)
    tracker, skipped_names = side_rounds.post_round(ctx, initiative)
    knocked_out_names = [
        new.name
        for old, new in pairs
        if not new.npc and _is_unconscious(ctx, new) > _is_unconscious(ctx, old)
    ]
    hand_deck_name = decks.get_hand_deck_name(ctx)
    is_dealt = (
        previous_card
        or not party
        or any(card_service.has_been_dealt(ctx, hand_deck_name, character) for character in party)
    )
    return RoundStart(
        tracker,
        draw_result,
        card,
        dramatic,
        conflict_line,
        knocked_out_names,
        skipped_names,
        None if is_dealt else hand_deck_name,
    )


def start_next_round(ctx: Context, campaign_id: int, nonce: int) -> RoundStart:
    """Start the round after the one identified by `nonce`, if that one is still current."""
    ctx.require_campaign(campaign_id)
    ctx.require_gm("start a round")
    previous_card = _load_previous_card(ctx)
    if not previous_card or previous_card.stamp != nonce:
        raise Refusal(
            "That round is over. Press the newest Next round button, or use `/torg round`."
        )
    return start_round(ctx)


def _load_previous_card(ctx: Context) -> RoundCard | None:
    tracker = documents.load_document(ctx.tx, ctx.campaign.id, Initiative)
    return tracker.ruler if tracker and isinstance(tracker.ruler, RoundCard) else None


def _update_dramatic_flag(ctx: Context, is_dramatic: bool | None) -> bool:
    """Store `is_dramatic` unless it is None, and return whether the scene is dramatic."""
    campaign_id, this_scene = ctx.campaign.id, DramaticScene(ctx.campaign.scene)
    if is_dramatic:
        documents.save_document(ctx.tx, campaign_id, this_scene)
    elif is_dramatic is False:
        documents.delete_document(ctx.tx, campaign_id, DramaticScene)
    return documents.load_document(ctx.tx, campaign_id, DramaticScene) == this_scene


def _read_health(ctx: Context, character: Character) -> Health:
    return health.load_health(ctx, get_edition(ctx), character)


def _is_unconscious(ctx: Context, character: Character) -> bool:
    return UNCONSCIOUS in _read_health(ctx, character).conditions


def _apply_conflict_line(
    ctx: Context, character: Character, conflict_line: ConflictLine
) -> Character:
    """Return `character` after the effect of `conflict_line` for their side."""
    effect = drama.parse_effect(conflict_line.villains if character.npc else conflict_line.heroes)
    if not effect or character.system != KEY or character.retired:
        return character
    operation = ApplyConflictEffect(
        edition=get_edition(ctx),
        scene=ctx.campaign.scene,
        expired=list_expired_conditions(ctx, character),
        effect=effect,
        round_stamp=ctx.nonce,
    )
    return apply_operation(ctx, character, operation)


def draw_approved_card(
    ctx: Context, campaign_id: int, roll_ref: EntityRef
) -> tuple[VisibleRoll, Character, DrawResult]:
    """Deal the card that an approved action earned. Each roll earns at most one."""
    visible_roll = roll_events.get_roll_by_ref(ctx, campaign_id, roll_ref)
    roll, result = visible_roll.roll, visible_roll.roll.current_result
    earns_card = isinstance(result, TorgResult) and result.earns_card and roll.is_public
    if not earns_card or not roll.character or roll.find_event(VOID):
        raise Refusal("That roll earns no card.")
    hero = access.require_playable(ctx, access.get_character_by_number(ctx, roll.character))
    if roll.has_active_event(DRAW_EVENT):
        raise Refusal("A card was already drawn for that roll. See `/deck hand`.")
    assert isinstance(result, TorgResult)
    require_card_earned(ctx, roll, result)
    draw_result = card_service.deal_cards(
        ctx, decks.require_deck(ctx, decks.get_hand_deck_name(ctx)), [hero], roll_number=roll.number
    )
    return roll_events.add_event(ctx, visible_roll, DRAW_EVENT), hero, draw_result
