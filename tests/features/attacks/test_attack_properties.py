"""Seeded properties of an attack: its odds match its roller, and a void reverts it."""

import random
from fractions import Fraction
from functools import cache

import pytest

from bot.core import access, incapacitation
from bot.features.attacks.cog import AttackOptions
from bot.features.attacks.operations import TakeDamage, read_defences
from bot.features.attacks.service import ANY_ATTACK
from bot.store import characters
from rules.dice.random_source import FairDice
from tests.support.brute_force import enumerate_outcomes

TARGETS = ("Imp", "Ogre")
HERO_VALUES = "DEX 11, CON {n}, STUN {n}/30, BODY {small}/{small}, PD {small}, rPD 1, ED {small}"
DND_VALUES = "AC 1{n}, DEX 1{n}, HP {small}/{n}"
# Each has a game, the attacker's values, a target's values, a skill, and the options of `/attack`.
# In the targets' values, `{small}` is from 1 to 3 and `{n}` is from 4 to 9.
SCENARIOS = [
    ("dnd5", "STR 14", DND_VALUES, "+4", {"with_": "Axe", "damage": "1d4+@str"}),
    ("dnd5", "STR 14", DND_VALUES, "+4", {"damage": "1d6", "save": "DEX 13"}),
    ("pathfinder2", "HP 9/9", "AC 1{n}, HP {n}/9", "+9", {"with_": "Axe", "damage": "1d6+1"}),
    ("zenith", "brawl 55", HERO_VALUES, "brawl", {"with_": "Axe", "damage": "1d6+3 energy"}),
    ("zenith", "brawl 55", HERO_VALUES, "brawl", {"damage": "1d6+1 killing"}),
    ("zenith", "brawl 55", HERO_VALUES, "brawl", {"damage": "3d6"}),
    (
        "empathy",
        "STR 5, brawl (STR) 2",
        "armour {small}, wounds 1/{n}",
        "brawl",
        {"with_": "Axe", "damage": "1d10", "difficulty": "standard"},
    ),
    ("gurps", "brawl 12", "DR {small}, HP {n}/9, HT 10", "brawl", {"with_": "Axe", "damage": "d6"}),
]
each_scenario = pytest.mark.parametrize(
    ("seed", "scenario"), [*enumerate(SCENARIOS)], ids=[scenario[0] for scenario in SCENARIOS]
)


async def create_fight(run_command, rng, scenario):
    """Create the attacker and `TARGETS`, and return the options of `/attack` as text."""
    game, attacker_values, target_values, skill, options = scenario
    await run_command(f"/character new name:Ace system:{game} values:{attacker_values}")
    await run_command(f"/character weapon name:Axe skill:{skill} damage:1d6")
    for name, is_npc in zip(TARGETS, (False, True), strict=True):
        values = target_values.format(small=rng.randint(1, 3), n=rng.randint(4, 9))
        await run_command(f"/character new name:{name} system:{game} npc:{is_npc} values:{values}")
    terms = (f"{name.rstrip('_')}:{value}" for name, value in options.items())
    return " ".join([*terms, "character:Ace"])


def enumerate_attack(ctx, options, target_name):
    """Return the odds fields of one target, from every sequence of faces through the roller."""
    request = AttackOptions(target=target_name, **options).build_request(ctx)
    prepared_roll = ANY_ATTACK.prepare_roll(ctx, access.get_character_by_name(ctx, "Ace"), request)
    [character], game = request.targets, prepared_roll.rules.game

    @cache
    def apply_damage(damage, grade):
        damaged = TakeDamage(game.key, damage, grade, scene=0).apply_to(ctx, character)
        taken = read_defences(ctx, game, character).compute_effect(damage, grade).taken
        return 1, taken, incapacitation.find_condition(ctx, damaged) is not None

    def roll_attack(dice):
        result = prepared_roll.roll_dice(dice)
        [target] = result.targets
        return apply_damage(result.get_damage(target), target.grade) if target.is_hit else (0, 0, 0)

    chances, _ = enumerate_outcomes(roll_attack)
    return {
        name: str(sum((outcome[index] * chance for outcome, chance in chances.items()), Fraction()))
        for index, name in enumerate(("chance", "mean", "drop"))
    }


@each_scenario
async def test_odds_equal_an_enumeration_of_the_roller(run_command, seed, scenario):
    options_text = await create_fight(run_command, random.Random(seed), scenario)
    reply = await run_command(f"/attack target:{', '.join(TARGETS)} {options_text} odds:true")
    session = run_command.session
    assert reply.result["targets"] == [
        await session.app.actions.run_read(
            session.build_caller(), enumerate_attack, scenario[-1], name
        )
        for name in TARGETS
    ]


def load_sheets(tx):
    return [character.sheet for character in characters.iter_characters(tx, 1, include_npcs=True)]


@each_scenario
async def test_applying_and_voiding_leaves_every_sheet_as_it_was(
    run_command, store, seed, scenario, monkeypatch
):
    rng = random.Random(seed)
    monkeypatch.setattr("bot.terminal.session.draw_fair_faces", FairDice(rng.randbytes).draw_faces)
    options_text = await create_fight(run_command, rng, scenario)
    original_sheets, roll_numbers = await store.run_read(None, load_sheets), []
    for _ in range(8):
        reply = await run_command(f"/attack target:{rng.choice(TARGETS)} {options_text}")
        roll_numbers.append(reply.result["id"])
        if any(reply.result["hits"]):
            await run_command("press Apply")
    assert await store.run_read(None, load_sheets) != original_sheets
    for number in rng.sample(roll_numbers, len(roll_numbers)):
        await run_command(f"/log void id:{number} reason:Slip")
    assert await store.run_read(None, load_sheets) == original_sheets
