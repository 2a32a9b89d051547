"""A whole fight takes few actions, and the bot does all of its arithmetic."""

from random import Random
from typing import NamedTuple

import pytest

MAX_ACTION_COUNT = 45
ROUND_COUNT = 3
END_TURN_LABEL = "Apply and end turn (GM)"


class Fighter(NamedTuple):
    user: str
    dex: int
    con: int
    stun: int
    defence: int
    rec: int
    skill: int
    dice_count: int
    damage_type: str

    @property
    def values(self):
        return (
            f"DEX {self.dex}, CON {self.con}, REC {self.rec}, STUN {self.stun}/{self.stun}, "
            f"BODY 15/15, END 50/50, PD {self.defence}, ED {self.defence}, rPD 8"
        )


HEROES = {
    "Wisp": Fighter("cat", 26, 20, 35, 18, 8, 70, 3, "killing"),
    "Nova": Fighter("ann", 23, 23, 40, 20, 10, 65, 10, "energy"),
    "Granite": Fighter("bob", 14, 30, 60, 25, 16, 60, 12, "normal"),
}
VILLAINS = {
    "Viper": Fighter("you", 24, 20, 35, 18, 8, 60, 3, "killing"),
    "Arc": Fighter("you", 18, 23, 40, 20, 9, 60, 10, "energy"),
    "Brick": Fighter("you", 12, 28, 55, 24, 14, 55, 11, "normal"),
}
FIGHTERS = HEROES | VILLAINS


class Fight:
    """Plays with seeded dice, counts the actions, and calculates each fighter's expected STUN."""

    def __init__(self, run_command, seed):
        self.run_command, self.random = run_command, Random(seed)
        self.action_count = 0
        self.stun = {name: fighter.stun for name, fighter in FIGHTERS.items()}
        self.stunned_names = set()
        # The result of the latest action if that ended a turn, or else None.
        self.turn_result = None

    async def run_action(self, line, user="you", dice=None):
        self.action_count += 1
        return await self.run_command(line, user, dice)

    async def take_turn(self, name):
        """Attack a random conscious enemy, unless `name` is stunned or unconscious."""
        attacker, enemies = FIGHTERS[name], VILLAINS if name in HEROES else HEROES
        target_names = [enemy for enemy in enemies if self.stun[enemy] > 0]
        if name in self.stunned_names or self.stun[name] <= 0 or not target_names:
            self.stunned_names.discard(name)
            return
        target_name = self.random.choice(target_names)
        line = f"/attack with:Strike target:{target_name} character:{name}"
        face = self.random.randint(1, 100)
        if face > attacker.skill:
            assert (await self.run_action(line, attacker.user, [face])).result["hits"] == [False]
            return
        target, is_killing = FIGHTERS[target_name], attacker.damage_type == "killing"
        faces = [self.random.randint(1, 6) for _ in range(attacker.dice_count + is_killing)]
        attack = await self.run_action(line, attacker.user, [face, *faces])
        if END_TURN_LABEL in attack.buttons:
            self.turn_result = (await self.run_action(f"press {END_TURN_LABEL}")).result
        else:
            await self.run_action("press Apply", target.user)
        taken = max(0, sum(faces) - target.defence)
        if is_killing:
            body = sum(faces[:-1])
            taken = max(0, body - 8, body * max(1, faces[-1] - 1) - target.defence)
        self.stun[target_name] -= taken
        if taken > target.con:
            self.stunned_names.add(target_name)

    async def end_turn(self):
        """Press Next, unless the attack's button ended the turn. Return the tracker's result."""
        result, self.turn_result = self.turn_result, None
        return result or (await self.run_action("press Next")).result

    async def take_recoveries(self):
        await self.run_action(f"/rest kind:recovery who:party, {', '.join(VILLAINS)}")
        for name, fighter in FIGHTERS.items():
            self.stun[name] = min(fighter.stun, self.stun[name] + fighter.rec)


async def create_fighters(run_command):
    for name, fighter in FIGHTERS.items():
        options = f"name:{name} system:zenith npc:{name in VILLAINS} values:{fighter.values}"
        await run_command(f"/character new {options}", fighter.user)
        damage = f"{fighter.dice_count}d6 {fighter.damage_type}"
        await run_command(
            f"/power add name:Strike skill:{fighter.skill} damage:{damage} end:5 character:{name}",
            fighter.user,
        )


@pytest.mark.parametrize("seed", range(3))
async def test_three_rounds_of_three_against_three_take_45_actions_at_most(run_command, seed):
    await create_fighters(run_command)
    fight = Fight(run_command, seed)
    await fight.run_action("/initiative start")
    await fight.run_action("/initiative join dice:@DEX who:party")
    await fight.run_action(f"/initiative join dice:20 name:Villains who:{', '.join(VILLAINS)}")
    turns = ["Wisp", "Nova", "Villains", "Granite"] * ROUND_COUNT
    for index, turn in enumerate(turns):
        if index:
            assert (await fight.end_turn())["turn"] == turn
        if index and turn == turns[0]:
            await fight.take_recoveries()
        for name in VILLAINS if turn == "Villains" else [turn]:
            await fight.take_turn(name)
    for name, expected_stun in fight.stun.items():
        assert (await run_command.get_values(name))["stun"] == expected_stun
    assert fight.action_count <= MAX_ACTION_COUNT


async def play_separate_turns(run_command, seed):
    """Play three rounds in which each fighter has its own turn."""
    await create_fighters(run_command)
    fight = Fight(run_command, seed)
    await fight.run_action("/initiative start")
    await fight.run_action(f"/initiative join dice:@DEX who:party, {', '.join(VILLAINS)}")
    result, round_number = (await fight.run_action("press Begin")).result, 1
    while True:
        await fight.take_turn(result["turn"])
        if (result["round"], result["turn"]) == (ROUND_COUNT, "Brick"):
            return fight
        result = await fight.end_turn()
        if result["round"] > ROUND_COUNT:
            return fight
        if result["round"] > round_number:
            round_number = result["round"]
            await fight.take_recoveries()


@pytest.mark.parametrize("seed", range(3))
async def test_six_separate_turns_take_45_actions_at_most(run_command, seed):
    fight = await play_separate_turns(run_command, seed)
    for name, expected_stun in fight.stun.items():
        assert (await run_command.get_values(name))["stun"] == expected_stun
    assert fight.action_count <= MAX_ACTION_COUNT
