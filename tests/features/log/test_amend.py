"""`/log amend` evaluates a check again with other arguments and the same faces."""

import random
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import pytest

from bot.core import roll_service
from bot.model.check_record import StoredCheckRequest
from tests.support.command_driver import FILES

CREATE_CAD = (
    "/character new name:Cad system:torg owner:ann "
    "values:DEX 11, STR 9, TOU 9, SPI 9, dodge +2 favored, possibilities 3"
)
CREATE_KOR = (
    "/character new name:Kor system:torg owner:bob "
    "values:DEX 8, STR 9, TOU 7, SPI 9, possibilities 3"
)
CREATE_NOVA = [
    "/character new name:Nova system:zenith owner:ann values:END 50/50",
    "/power add name:Blast skill:60 end:4 character:Nova",
]
SEED_COUNT = 6


async def run_lines(run_command, lines):
    for line in lines:
        await run_command(line)


async def get_value(run_command, character, name):
    return (await run_command.get_values(character))[name]


async def test_amending_keeps_the_faces_and_the_spend(run_command):
    await run_command(CREATE_CAD)
    await run_command("/roll dodge vs 18", "ann", [4])
    await run_command("press Possibility", "ann", [3])
    reply = await run_command("/log amend id:1 difficulty:12 reason:@everyone misheard")
    assert (reply.result["id"], reply.result["dice"], reply.result["margin"]) == (2, [4, 3], 2)
    assert not reply.messages[0].public
    assert "Amends roll 1: difficulty 18 → 12" in reply.public
    assert "misheard" in reply.public
    assert "Possibility" not in reply.buttons
    assert await get_value(run_command, "Cad", "possibilities") == 2
    assert "Amended as roll 2" in (await run_command("/log roll id:1")).text
    assert (await run_command("press Hero", "ann", [9])).result["dice"] == [4, 3, 9]
    await run_command("/log void id:2 reason:Slip")
    assert await get_value(run_command, "Cad", "possibilities") == 3


class Scenario(NamedTuple):
    """A roll by ann whose `line` has one `option` to correct, and the buttons to press on it."""

    setup: list[str]
    line: str
    option: str
    values: list[str]
    presses: tuple[str, ...] = ()


TORG_FIGHTERS = [
    "/campaign set edition:eternity",
    CREATE_CAD,
    CREATE_KOR,
    "/character new name:Imp system:torg owner:bob values:DEX 12, STR 6, TOU 5, SPI 9",
]
EMPATHS = [
    "/character new name:Vesper system:empathy owner:ann values:EMP 6, DEX 5, Human Empathy 3",
    "/character new name:Al system:empathy owner:bob values:INT 2, Willpower 1",
    "/character new name:Bo system:empathy owner:bob values:INT 6, Willpower 3",
]
ZENITH_FIGHTERS = [
    *CREATE_NOVA,
    "/character set values:OCV 5 character:Nova",
    "/power set name:Blast damage:4d6 energy character:Nova",
    "/character new name:Brick system:zenith owner:bob values:STUN 30/30, BODY 9/9, DCV 2",
    "/character new name:Wisp system:zenith owner:bob values:STUN 20/20, BODY 9/9, DCV 8",
]
DND_FIGHTERS = [
    "/character new name:Pip system:dnd5 owner:ann",
    "/character weapon name:Axe skill:+5 damage:1d12 character:Pip",
    "/character new name:Orc system:dnd5 owner:bob values:AC 18, DEX 10, HP 30/30",
    "/character new name:Wolf system:dnd5 owner:bob values:AC 10, DEX 16, HP 11/11",
]
SCENARIOS = {
    "torg": Scenario(
        [CREATE_CAD], "/roll dodge vs {}", "difficulty", ["8", "13", "18"], ("Possibility", "Hero")
    ),
    "torg knack": Scenario(
        [CREATE_CAD],
        "/torg roll skill:dodge dn:14 knack:2 up:true modifier:{}",
        "modifier",
        ["0", "+3 aiming", "-2"],
        ("Drama",),
    ),
    "eternity": Scenario(
        TORG_FIGHTERS, "/roll dodge vs {}", "difficulty", ["8", "18"], ("Favored", "Possibility")
    ),
    "torg attack": Scenario(
        TORG_FIGHTERS,
        "/torg attack with:unarmed target:{}",
        "target",
        ["Kor", "Imp", "Kor, Imp"],
        ("Possibility",),
    ),
    "zenith": Scenario(
        CREATE_NOVA,
        "/zenith roll skill:Blast difficulty:{}",
        "difficulty",
        ["easy", "moderate", "difficult"],
        ("Pay",),
    ),
    "zenith push": Scenario(
        CREATE_NOVA, "/zenith roll skill:Blast push:5 modifier:{}", "modifier", ["+30", "-20", "0"]
    ),
    "empathy": Scenario(EMPATHS, "/roll Human Empathy on {}", "target", ["Al", "Bo", "Al, Bo"]),
    "empathy task": Scenario(
        EMPATHS, "/empathy task attribute:DEX modifier:{}", "modifier", ["+5", "-5"]
    ),
    "savage": Scenario(
        ["/character new name:Red system:savage owner:ann values:Shooting d8, bennies 3"],
        "/roll Shooting vs {}",
        "difficulty",
        ["4", "6", "8"],
        ("Benny",),
    ),
    "dnd5 attack": Scenario(
        DND_FIGHTERS, "/attack with:Axe target:{}", "target", ["Orc", "Wolf", "Orc, Wolf"]
    ),
    "dnd5 save": Scenario(
        DND_FIGHTERS, "/attack damage:3d6 save:DEX 13 target:{}", "target", ["Orc", "Orc, Wolf"]
    ),
    "savage attack": Scenario(
        [
            "/character new name:Red system:savage owner:ann values:Shooting d8, bennies 3",
            "/character new name:Thug system:savage owner:bob values:Vigor d6, Fighting d6",
            "/character weapon name:Colt skill:Shooting damage:2d6 character:Red",
        ],
        "/attack with:Colt target:Thug modifier:{}",
        "modifier",
        ["-3", "0", "+4"],
        ("Benny",),
    ),
    "zenith attack": Scenario(
        ZENITH_FIGHTERS,
        "/attack with:Blast target:Brick modifier:{}",
        "modifier",
        ["-50", "0", "+30"],
    ),
    "hero attack": Scenario(
        ["/campaign set to_hit:hero", *ZENITH_FIGHTERS],
        "/attack with:Blast push 5 target:{}",
        "target",
        ["Brick", "Wisp", "Brick, Wisp"],
    ),
    "dice": Scenario([], "/roll 2d6+1>={}", "difficulty", ["5", "8", "11"]),
}


async def play_scenario(run_command, monkeypatch, scenario, seed, value, amended_values):
    """Return the last result and every sheet. Each size of die has its own seeded sequence."""
    await run_command(f"in channel {seed} {len(amended_values)}")
    await run_command(f"/campaign new name:Game {seed} {len(amended_values)}")
    await run_lines(run_command, scenario.setup)
    generators = defaultdict(lambda: random.Random(seed))
    monkeypatch.setattr(
        "bot.terminal.session.draw_fair_faces",
        lambda sides, count: [generators[sides].randint(1, sides) for _ in range(count)],
    )
    await run_command("dice")
    reply = await run_command(scenario.line.format(value), "ann")
    for label in scenario.presses:
        if any(button.startswith(label) for button in reply.buttons):
            reply = await run_command(f"press {label}", "ann")
    for amended_value in amended_values:
        number = reply.result["id"]
        reply = await run_command(f"/log amend id:{number} {scenario.option}:{amended_value}")
    logged_roll = await run_command(f"/log roll id:{reply.result['id']}")
    names = [line.split()[2][5:] for line in scenario.setup if line.startswith("/character new")]
    sheets = [await run_command.get_values(name) for name in names]
    return logged_roll.result | {"id": None}, logged_roll.buttons, sheets


@pytest.mark.parametrize("name", SCENARIOS)
async def test_amending_equals_rolling_the_same_faces(run_command, monkeypatch, name):
    scenario = SCENARIOS[name]
    for seed in range(SEED_COUNT):
        rng = random.Random(seed)
        first, last = rng.sample(scenario.values, 2)
        amended_values = [*rng.sample(scenario.values, seed % 2), last]
        amended = await play_scenario(
            run_command, monkeypatch, scenario, seed, first, amended_values
        )
        assert amended == await play_scenario(run_command, monkeypatch, scenario, seed, last, [])


async def test_end_is_paid_once_even_after_a_recovery(run_command):
    await run_lines(run_command, CREATE_NOVA)
    await run_command("/zenith roll skill:Blast push:5", "ann", [40])
    await run_command("/mark END full", "ann")
    await run_command("/log amend id:1 difficulty:easy")
    assert await get_value(run_command, "Nova", "end") == 50


@pytest.mark.parametrize("line", ["/attack with:Blast target:Brick", "/roll Blast push 2"])
async def test_end_moves_to_a_new_character(run_command, line):
    await run_lines(run_command, ZENITH_FIGHTERS)
    await run_command("/character set values:END 30/30 character:Wisp")
    await run_command("/power add name:Blast skill:60 end:7 damage:1d6 character:Wisp")
    push = 2 if "push" in line else 0

    async def get_end():
        return [await get_value(run_command, name, "end") for name in ("Nova", "Wisp")]

    await run_command(line, "ann", [99])
    assert f"{23 - push} left" in (await run_command("/log amend id:1 character:Wisp")).text
    assert await get_end() == [50, 23 - push]
    await run_command("/undo")
    assert await get_end() == [46 - push, 30]


async def test_the_sheet_is_read_as_it_was_at_the_roll(run_command):
    await run_command(CREATE_CAD)
    await run_command("/mark up", "ann")
    total = (await run_command("/roll dodge vs 18", "ann", [4, 9])).result["total"]
    await run_command("/character set values:DEX 5", "ann")
    await run_command("/mark up", "ann")
    assert (await run_command("/log amend id:1 difficulty:12")).result["total"] == total
    assert "up" in (await run_command("/character show", "ann")).result["conditions"]


async def test_the_difficulty_of_the_original_scene_applies(run_command):
    await run_command(CREATE_CAD)
    await run_command("/gm scene difficulty:10")
    await run_command("/roll dodge", "ann", [11])
    await run_command("/gm scene difficulty:20")
    assert (await run_command("/log amend id:1 modifier:+2")).result["margin"] == 5
    assert (await run_command("/log amend id:2 modifier:+3")).result["margin"] == 6
    assert (await run_command("/log amend id:3 difficulty:none")).result["margin"] is None


async def test_a_face_is_drawn_only_when_needed_and_never_again(run_command):
    await run_command("/empathy roll skill:4 emp:5 modifier:-10", dice=[15])
    reply = await run_command("/log amend id:1 modifier:0", dice=[6])
    assert reply.result["dice"] == [15, 6]
    assert (await run_command("/log amend id:2 modifier:-10")).result["dice"] == [15]
    assert (await run_command("/log amend id:3 modifier:0", dice=[1])).result["dice"] == [15, 6]


async def test_an_outcome_is_replaced_and_undo_restores_it(run_command):
    await run_command("/character new name:Rip system:blades owner:ann values:stress 0/9")
    await run_command("/roll blades resist 1", "ann", [2])
    assert await get_value(run_command, "Rip", "stress") == 4
    await run_command("/log amend id:1 modifier:+1", dice=[5])
    assert await get_value(run_command, "Rip", "stress") == 1
    assert "Undid the amendment of roll 1" in (await run_command("/undo")).public
    assert await get_value(run_command, "Rip", "stress") == 4
    assert "Void" not in (await run_command("/log roll id:1")).text
    assert "Void" in (await run_command("/log roll id:2")).text
    await run_command("press Redo")
    assert await get_value(run_command, "Rip", "stress") == 1
    await run_command("/undo")
    await run_command("/log void id:1 reason:Slip")
    assert await get_value(run_command, "Rip", "stress") == 0


async def test_undo_restores_applied_damage_and_the_spend(run_command):
    await run_lines(run_command, TORG_FIGHTERS)
    await run_command("/torg attack with:unarmed target:Kor", "ann", [5])
    await run_command("press Possibility", "ann", [4, 1, 1])
    await run_command("press Apply", "bob")
    damaged = await run_command.get_values("Kor")
    await run_command("/log amend id:1 modifier:-20")
    assert await run_command.get_values("Kor") != damaged
    await run_command("/undo")
    assert await run_command.get_values("Kor") == damaged
    await run_command("/log void id:1 reason:Slip")
    assert await get_value(run_command, "Cad", "possibilities") == 3


async def test_an_amended_soak_keeps_its_blow_and_its_possibility(run_command):
    await run_lines(run_command, TORG_FIGHTERS)
    await run_command("/torg attack with:unarmed target:Kor", "ann", [11])
    assert (await run_command("press Soak", dice=[5])).result["outcome"] == "failure"
    await run_command("press Apply", "bob")
    assert "belongs to" in await run_command.expect_error("/log amend id:2 character:Cad")
    reply = await run_command("/log amend id:2 modifier:+20")
    assert (
        reply.result["possibilities"] == await get_value(run_command, "Kor", "possibilities") == 2
    )
    assert not (await run_command.get_values("Kor")).get("shock")
    assert "Soak" not in (await run_command("/log roll id:1")).buttons
    await run_command("/undo")
    assert await get_value(run_command, "Kor", "shock")
    await run_command("press Redo")
    assert "roll 3" in (await run_command("/log void id:1 reason:Slip")).text
    assert await get_value(run_command, "Kor", "possibilities") == 3


async def test_an_amended_defeat_test_takes_back_a_death(run_command):
    await run_lines(run_command, [*TORG_FIGHTERS, "/mark wounds +4 who:Kor"])
    await run_command("press Defeat", "bob", [3])
    assert "dead" in (await run_command("/character show character:Kor")).result["conditions"]
    await run_command("/log amend id:1 modifier:+20")
    conditions = (await run_command("/character show character:Kor")).result["conditions"]
    assert "unconscious" in conditions
    assert "dead" not in conditions


async def test_undo_is_refused_after_a_spend_on_the_new_roll(run_command):
    await run_command(CREATE_CAD)
    await run_command("/roll dodge vs 18", "ann", [4])
    await run_command("/log amend id:1 difficulty:17")
    await run_command("press Possibility", "ann", [3])
    assert "Roll 2 has changed since" in await run_command.expect_error("/undo")


async def test_an_undone_spend_does_not_carry_over(run_command):
    await run_command(CREATE_CAD)
    await run_command("/roll dodge vs 18 character:Cad", dice=[4])
    await run_command("press Possibility", dice=[3])
    await run_command("/undo")
    assert (await run_command("/log amend id:1 difficulty:17")).result["dice"] == [4]


async def test_a_played_card_carries_over_and_a_void_returns_it(run_command):
    await run_command(CREATE_CAD)
    await run_command(f"/deck new name:Drama file:{FILES}/drama.csv")
    await run_command("/deck deal name:Drama count:1 who:Cad", dice=[4])
    await run_command("/roll dodge vs 18", "ann", [5])
    await run_command("press Card", "ann")
    total = (await run_command("pick Good Timing", "ann")).result["total"]
    assert (await run_command("/log amend id:1 difficulty:9")).result["total"] == total
    assert "Good Timing" not in (await run_command("/deck hand", "ann")).text
    await run_command("/log void id:2 reason:Slip")
    assert "Good Timing" in (await run_command("/deck hand", "ann")).text


async def test_the_selected_dice_of_a_press_carry_over(run_command):
    await run_command("/roll vampire5 3 hunger 0 vs 3", dice=[2, 3, 7])
    menu = await run_command("press Willpower:")
    await run_command(f"pick {menu.menus[1]}")
    pressed = await run_command("press Reroll", dice=[8])
    amended = await run_command("/log amend id:1 difficulty:2")
    assert amended.result["dice"] == pressed.result["dice"]
    assert amended.result["outcome"] != pressed.result["outcome"]
    assert "[2, 8, 7]" in amended.text


async def test_another_character_takes_over_the_roll(run_command):
    await run_lines(run_command, [CREATE_CAD, CREATE_KOR])
    await run_command("/roll DEX vs 10", "ann", [11])
    reply = await run_command("/log amend id:1 character:Kor")
    assert reply.result["total"] == 8
    assert "character Cad → Kor" in reply.public
    await run_command.expect_error("press Possibility", "ann")
    await run_command("press Possibility", "bob", [3])


async def test_a_request_counts_the_amended_answer(run_command):
    await run_lines(run_command, [CREATE_CAD, "/gm request skill:dodge difficulty:18 who:Cad"])
    await run_command("press Roll", "ann", [11])
    assert (await run_command("/log amend id:1 difficulty:12")).result["margin"] == 1
    assert "asks" not in (await run_command("/catchup", "ann")).text
    await run_command("/undo")
    assert "asks" not in (await run_command("/catchup", "ann")).text
    assert "xyz" in await run_command.expect_error("/log amend id:1 difficulty:xyz")


async def test_an_attempt_keeps_its_modifier_hidden(run_command):
    await run_command(CREATE_CAD)
    await run_command("/attempt what:dodge", "ann")
    await run_command("press Number")
    await run_command("fill difficulty:10 modifier:-4321 darkness", dice=[11])
    reply = await run_command("/log amend id:1 modifier:+1234 light")
    assert "modifier changed" in reply.public
    assert not any(text in reply.public for text in ("4321", "1234", "1,2", "light"))


async def test_a_contest_has_a_new_winner(run_command):
    await run_lines(run_command, [CREATE_CAD, CREATE_KOR, "/gm scene difficulty:30"])
    await run_command("/contest skill:DEX against:Kor", "ann", [11])
    assert (await run_command("press Roll", "bob", [11])).result["winner"] == "Cad"
    assert (
        "no `difficulty`"
        in (await run_command.try_command("/log amend id:2 difficulty:3")).markdown
    )
    assert "both sides" in await run_command.expect_error("/log amend id:2 character:Cad")
    assert (await run_command("/log amend id:2 modifier:+5")).result["margin"] is None
    assert (await run_command("press Refresh")).result == {"winner": "Kor", "rolls": [1, 3]}


async def test_a_challenge_step_is_completed_by_an_amendment(run_command):
    await run_command(CREATE_CAD)
    await run_command("/torg round", dice=[1])
    await run_command("/torg challenge name:Leap steps:dodge 30")
    await run_command("press Try", "ann", [11])
    await run_command("/log amend id:1 difficulty:5")
    assert "Leap" not in (await run_command("/catchup", "ann")).text


async def test_an_npcs_figures_and_hidden_name_stay_private(run_command):
    await run_lines(run_command, [CREATE_CAD, CREATE_KOR])
    await run_command("/character new name:Quix system:torg npc:true values:DEX 4321, TOU 9")
    await run_command("/torg attack with:unarmed target:Kor", "ann", [11])
    reply = await run_command("/log amend id:1 target:Quix difficulty:5678")
    assert "Quix" in reply.messages[0].text
    assert "difficulty changed; target Kor → someone" in reply.public
    for text in (reply.public, (await run_command("/log roll id:2", "ann")).text):
        assert not any(secret in text for secret in ("Quix", "321", "678"))
    assert "is hidden" in await run_command.expect_error(
        "/log amend id:2 character:Quix target:Kor"
    )


@pytest.mark.parametrize(("secret", "is_visible_to_roller"), [("gm", True), ("blind", False)])
async def test_a_secret_roll_stays_secret(run_command, secret, is_visible_to_roller):
    await run_command(CREATE_CAD)
    await run_command(f"/roll dodge vs 18 secret:{secret}", "ann", [4])
    reply = await run_command("/log amend id:1 difficulty:17 reason:Ambush")
    assert not any(text in reply.public for text in ("17", "Ambush", "Cad"))
    assert (await run_command.try_command("/log roll id:2", "ann")).ok == is_visible_to_roller
    await run_command.expect_error("/log roll id:2", "bob")


async def test_only_its_roller_amends_a_private_roll(run_command):
    await run_command("/torg roll skill:10 dn:12 secret:me", "ann", [4])
    assert "no roll 1" in await run_command.expect_error("/log amend id:1 difficulty:3")
    await run_command("/torg roll skill:10 dn:12 secret:me", dice=[4])
    assert not (await run_command("/log amend id:2 difficulty:3")).public
    assert not (await run_command("/undo")).public


@pytest.mark.parametrize(
    ("lines", "options", "expected_error"),
    [
        ([], "reason:Slip", "Say what to change"),
        ([], "target:Cad", "takes no target"),
        ([], "modifier:1d6", "not a number"),
        ([], "difficulty:xyz", "xyz"),
        (["/log void id:1 reason:Slip"], "modifier:1", "is void"),
        (["/campaign channel add:side", "in side"], "modifier:1", "another channel"),
        (CREATE_NOVA, "character:Nova", "another game"),
    ],
)
async def test_bad_input_changes_nothing(run_command, lines, options, expected_error):
    await run_command(CREATE_CAD)
    await run_command("/roll dodge vs 18", "ann", [4])
    await run_lines(run_command, lines)
    log = (await run_command("/log show")).text
    assert expected_error in await run_command.expect_error(f"/log amend id:1 {options}")
    assert (await run_command("/log show")).text == log


@pytest.mark.parametrize(
    "lines", [["/mark shock +1d4 who:Cad"], ["/initiative start", "/initiative join dice:1d20"]]
)
async def test_a_roll_whose_total_was_used_is_refused(run_command, lines):
    await run_lines(run_command, [CREATE_CAD, *lines])
    assert "not a check" in await run_command.expect_error("/log amend id:1 modifier:1")


async def test_a_roll_from_an_earlier_release(run_command, monkeypatch):
    build_roll = roll_service.build_roll

    def build_version_1_roll(*arguments):
        roll = build_roll(*arguments)
        asked = roll.asked.repeatable and StoredCheckRequest(roll.asked.name, roll.asked.difficulty)
        return replace(roll, asked=asked or None)

    await run_lines(run_command, [CREATE_CAD, CREATE_KOR, "/gm scene difficulty:10"])
    with monkeypatch.context() as patch:
        patch.setattr(roll_service, "build_roll", build_version_1_roll)
        await run_command("/torg attack with:unarmed target:Kor", "ann", [11])
        await run_command("/roll dodge", "ann", [11])
    assert "earlier release" in await run_command.expect_error("/log amend id:1 modifier:1")
    assert "scene's difficulty" in await run_command.expect_error("/log amend id:2 modifier:1")
    assert (await run_command("/log amend id:2 difficulty:11")).result["margin"] == 2


async def test_the_apps_menu_opens_a_form(run_command):
    await run_command(CREATE_CAD)
    await run_command("/roll dodge vs 18", "ann", [11])
    await run_command("/roll 1d6", "ann")
    assert "Only a GM" in await run_command.expect_error("apps Amend", "ann")
    assert (await run_command("apps Amend: dodge")).form.title == "Amend roll 1"
    await run_command.expect_error("fill difficulty:12 modifier:1d6")
    assert (await run_command("press Try again")).form.fields[0].value == "12"
    assert (await run_command("fill modifier:+1")).result["margin"] == 2
    await run_command("/gm scene")
    assert "shows no roll" in await run_command.expect_error("apps Amend")


async def test_the_apps_menu_asks_which_side_of_a_contest(run_command):
    await run_lines(run_command, [CREATE_CAD])
    await run_command("/character new name:Ogre system:torg npc:true values:DEX 9")
    await run_command("/contest skill:DEX against:Ogre character:Cad", dice=[11, 11])
    assert (await run_command("apps Amend: Contest")).buttons == ["Roll 1: Cad", "Roll 2: Ogre"]
    assert (await run_command("press Roll 2")).form.title == "Amend roll 2"


async def start_saved_attack(run_command, options):
    """Roll an attack by Pip whose saves wait for Apply. Each target's player has its name."""
    for name in ("Pip", "Ann", "Bob", "Cy"):
        await run_command(
            f"/character new name:{name} system:dnd5 values:DEX 10, AC 10, HP 30/30", name
        )
    await run_command("/character weapon name:Dart skill:+0 damage:1d6+4", "Pip")
    faces = [12, 6] if "with:" in options else [6]
    await run_command(f"/attack save:DEX 11 {options}", "Pip", faces)


async def apply_and_get_hp(run_command, name, unused_face):
    """Press Apply for `name`. A save that is rolled again gets `unused_face`."""
    await run_command("/catchup", name)
    await run_command("press Apply", name, [unused_face])
    return await get_value(run_command, name, "hp")


@pytest.mark.parametrize("modifiers", [[1], [1, 2], [-9, 1]])
async def test_amending_keeps_a_save_that_was_rolled_at_apply(run_command, modifiers):
    await start_saved_attack(run_command, "with:Dart target:Ann")
    await run_command("press Apply", "Ann", [19])
    for number, modifier in enumerate(modifiers, start=1):
        await run_command(f"/log amend id:{number} modifier:{modifier}", dice=[2])
    assert await apply_and_get_hp(run_command, "Ann", 2) == 25


@pytest.mark.parametrize("weapon_option", ["with:Dart", ""])
@pytest.mark.parametrize("is_ann_applied", [True, False])
async def test_a_save_from_apply_stays_with_its_target(run_command, weapon_option, is_ann_applied):
    await start_saved_attack(run_command, f"{weapon_option} damage:1d6+4 target:Ann, Bob")
    await run_command("press Apply", "Bob", [19])
    if is_ann_applied:
        await run_command("press Apply", "Ann", [3])
    await run_command("/log amend id:1 target:Cy, Ann, Bob", dice=[2])
    assert await apply_and_get_hp(run_command, "Bob", 2) == 25
    assert await apply_and_get_hp(run_command, "Ann", 20) == (20 if is_ann_applied else 25)
    assert await apply_and_get_hp(run_command, "Cy", 2) == 20


async def test_a_replacement_target_gets_the_faces_of_a_save_from_apply(run_command):
    await start_saved_attack(run_command, "with:Dart target:Ann")
    await run_command("press Apply", "Ann", [19])
    reply = await run_command("/log amend id:1 target:Bob", dice=[2])
    assert reply.result["dice"] == [12, 6, 19]
    assert await apply_and_get_hp(run_command, "Bob", 2) == 25


async def test_amending_keeps_the_save_of_an_undone_apply(run_command):
    await start_saved_attack(run_command, "with:Dart target:Ann")
    await run_command("press Apply", dice=[19])
    await run_command("/undo")
    await run_command("/log amend id:1 modifier:1", dice=[2])
    assert await apply_and_get_hp(run_command, "Ann", 2) == 25
