"""`/attack`: its options, its dice, and what each user sees."""

import csv
import io
import json

import pytest

from bot.ui.markdown import strip_markdown

ARMOUR_CLASS, HIT_POINTS = "17", "4040"


@pytest.fixture
async def fight(run_command):
    """Ann's Pip has a sword, and Bob's Tam has none. Orc 1 and Orc 2 are revealed NPCs."""
    await run_command("/character new name:Pip system:dnd5 values:STR 16, AC 14, HP 20/20", "ann")
    await run_command("/character weapon name:Sword skill:+5 damage:1d8+@str", "ann")
    await run_command("/character new name:Tam system:dnd5 values:DEX 14, AC 12, HP 9/9", "bob")
    for name in ("Orc 1", "Orc 2"):
        values = f"AC {ARMOUR_CLASS}, DEX 12, HP {HIT_POINTS}/{HIT_POINTS}"
        await run_command(f"/character new name:{name} system:dnd5 npc:true values:{values}")
        await run_command(f"/character reveal character:{name}")
    return run_command


async def get_hit_points(run_command, *names):
    return [(await run_command.get_values(name))["hp"] for name in names]


async def test_one_roll_grades_each_target_and_one_press_applies_it(fight):
    reply = await fight("/attack with:Sword target:Orc 1-2, Tam", "ann", [12, 4])
    assert (reply.result["hits"], reply.result["damage"]) == ([True] * 3, [7] * 3)
    await fight("press Apply")
    assert await get_hit_points(fight, "Orc 1", "Orc 2", "Tam") == [4033, 4033, 9]
    reply = await fight("/attack with:Sword target:Orc 1, Tam", "ann", [11, 2])
    assert (reply.result["hits"], reply.result["damage"]) == ([False, True], [0, 5])
    assert reply.result["dice"] == [11, 2]


async def test_miss_draws_no_damage_and_offers_no_button(fight):
    reply = await fight("/attack with:Sword target:Orc 1", "ann", [2])
    assert (reply.result["dice"], reply.result["damage"]) == ([2], [0])
    assert not [label for label in reply.buttons if label.startswith("Apply")]


async def test_player_sees_own_roll_and_no_value_of_the_npc(fight):
    reply = await fight("/attack with:Sword target:Orc 1 modifier:+1 blessed", "ann", [19, 6])
    assert all(text in reply.text for text in ("[19]", "[6]", "blessed", "Orc 1: hit"))
    applied = await fight("press Apply")
    assert "4031" in applied.text
    exported = (await fight("/log export", "ann")).file.decode()
    working = next(csv.DictReader(io.StringIO(exported.lstrip("\ufeff"))))["working"]
    assert "Orc 1: hit" in working
    log_reply = await fight("/log roll id:1", "ann")
    for text in (reply.text, json.dumps(reply.result), applied.public, working, log_reply.text):
        assert ARMOUR_CLASS not in text
        assert "403" not in text
    assert f"AC {ARMOUR_CLASS}" in (await fight("/log roll id:1")).text


async def test_npc_attack_names_its_weapon_and_target_and_mentions_the_player(fight):
    await fight("/character weapon name:Club skill:+61 damage:1d4+1 character:Orc 1")
    reply = await fight("/attack target:Pip character:Orc 1", dice=[13, 3])
    private, public = reply.messages
    assert (private.public, "61" in private.text) == (False, True)
    assert [user.name for user in public.mentions] == ["ann"]
    assert all(text in public.text for text in ("Club", "Pip", "4 damage"))
    assert all(text not in public.text for text in ("61", "13", "1d4"))


@pytest.mark.parametrize("skill", ["+61", "DEX"])
async def test_npc_attack_with_no_weapon_does_not_name_its_skill(fight, skill):
    reply = await fight(f"/attack with:{skill} damage:3 target:Pip character:Orc 1", dice=[19])
    assert "3 damage" in reply.public
    assert skill not in reply.public


async def test_hidden_target_is_not_named_in_public(fight):
    await fight("/character new name:Lurker system:dnd5 npc:true values:HP 5/5")
    reply = await fight("/attack damage:3 target:Lurker")
    assert not reply.messages[0].public
    assert "Lurker" in reply.messages[0].text
    assert "Lurker" not in reply.public + (await fight("/log show", "ann")).text


@pytest.mark.parametrize("save", ["DEX 15", "DEX dc 15", "DC 15 DEX", "dex vs 15"])
async def test_gm_rolls_saves_at_once_after_the_damage(fight, save):
    reply = await fight(f"/attack damage:2d6 save:{save} target:Orc 1, Tam", dice=[6, 1, 14, 12])
    assert (reply.result["damage"], reply.result["saves"]) == ([7, 7], [True, False])
    assert "[12]" in strip_markdown(reply.public)
    assert "[14]" not in strip_markdown(reply.public)
    assert (await fight("/log roll id:1", "ann")).result["dice"] == [6, 1]
    await fight("press Apply", "bob")
    await fight("press Apply")
    assert await get_hit_points(fight, "Orc 1", "Tam") == [4037, 2]


async def test_player_save_is_rolled_when_it_is_applied(fight):
    reply = await fight("/attack damage:2d6 save:DEX 15 target:Orc 1-2", "ann", [6, 5])
    assert (reply.result["dice"], reply.result["saves"]) == ([6, 5], [None, None])
    applied = await fight("press Apply", dice=[19, 13])
    assert "19" not in applied.public
    assert "[19]" in (await fight("/log roll id:1")).text
    assert await get_hit_points(fight, "Orc 1", "Orc 2") == [4035, 4029]
    assert (await fight("/log roll id:1", "ann")).result["dice"] == [6, 5]


async def test_player_save_does_not_read_the_npc_before_a_gm_presses(fight):
    await fight("/attack damage:4 save:Nonsense 15 target:Orc 1", "ann")
    assert "Nonsense" in await fight.expect_error("press Apply")
    assert await get_hit_points(fight, "Orc 1") == [4040]


async def test_missing_value_is_named_only_to_a_gm(fight):
    await fight("/character new name:Ghost system:dnd5 npc:true values:AC 10")
    await fight("/character reveal character:Ghost")
    line = "/attack with:Sword target:Orc 1, Ghost character:Pip"
    player_error = await fight.expect_error(line, "ann")
    assert all(text not in player_error for text in ("HP", "Ghost"))
    gm_error = await fight.expect_error(f"{line} odds:true")
    assert all(text in gm_error for text in ("HP", "Ghost"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("with:Sword target:Pip", "is the attacker"),
        ("with:Bow target:Tam", "Bow"),
        ("with:STR target:Tam", "is not a weapon"),
        ("with:Sword on Orc 1 target:Tam", "twice"),
        ("with:Sword target:Orc 1 difficulty:5", "Only a GM"),
        ("with:Sword target:Orc 1 odds:true", "Only a GM"),
        ("damage:2d6 target:Orc 1 odds:true", "Only a GM"),
        ("damage:2d6 target:Tam secret:me", "secret:me"),
        ("damage:2d6 target:Tam modifier:+2", "no roll to hit"),
        ("damage:2d6 target:Tam save:DEX", "difficulty"),
        ("damage:2d6 target:Orc 1 save:DEX", "difficulty"),
        ("damage:3x 1d6 target:Tam", "one total"),
        ("damage:1d6+@luck target:Tam", "luck"),
        ("damage:lots target:Tam", "lots"),
    ],
)
async def test_invalid_attack_is_refused_and_not_logged(fight, options, message):
    assert message in await fight.expect_error(f"/attack {options}", "ann")
    assert (await fight("/roll 1d1", "ann")).result["id"] == 1


async def test_number_rolls_to_hit_with_typed_damage(fight):
    reply = await fight("/attack with:+7 damage:1d6 target:Orc 1", "bob", [10, 5])
    assert (reply.result["hits"], reply.result["damage"]) == ([True], [5])


async def test_several_weapons_are_a_question(fight):
    await fight("/character weapon name:Dart skill:+9 damage:1", "ann")
    question = await fight.try_command("/attack target:Orc 1", "ann")
    assert question.buttons[:2] == ["Dart", "Sword"]
    assert (await fight("press Dart", "ann", [8])).result["damage"] == [1]


async def test_targets_of_two_games_need_an_attacker(fight):
    await fight("/character new name:Cart system:other values:HP 5/5")
    assert "different games" in await fight.expect_error("/attack damage:1 target:Cart, Tam")


async def test_game_with_no_checks_takes_damage_only(run_command):
    await run_command("/character new name:Ilse system:other values:HP 10/24", "ann")
    await run_command("/attack damage:1d6-3 fire target:Ilse", "ann", [1])
    await run_command("press Apply", "ann")
    assert await get_hit_points(run_command, "Ilse") == [10]
    assert "no save" in await run_command.expect_error("/attack damage:1 save:DEX 9 target:Ilse")
    reply = await run_command("/attack damage:2d6 target:Ilse odds:true")
    assert (reply.result["mean"], reply.result["drop"]) == ("7", "1/6")


async def test_undo_makes_the_damage_pending_again(fight):
    await fight("/attack damage:5 target:Tam")
    await fight("press Apply")
    await fight("/undo")
    assert await get_hit_points(fight, "Tam") == [9]
    assert "takes 5 damage" in (await fight("/catchup", "bob")).text
    await fight("press Apply", "bob")
    assert await get_hit_points(fight, "Tam") == [4]


async def test_void_replays_later_damage_through_the_triggers(fight):
    for _ in range(2):
        await fight("/attack damage:5 target:Tam")
        await fight("press Apply", "bob")
    assert (await fight("/character show", "bob")).result["conditions"] == ["unconscious"]
    await fight("/log void id:1 reason:Slip")
    sheet = (await fight("/character show", "bob")).result
    assert (sheet["values"]["hp"], sheet["conditions"]) == (4, [])


async def test_exported_attack_can_be_applied_after_an_import(fight):
    await fight("/attack with:Sword save:DEX 15 target:Tam character:Pip", dice=[20, 4, 4, 18])
    exported = (await fight("/campaign export")).file
    await fight("in copy")
    await fight(f"/campaign import file:{fight.save_file(exported)}")
    await fight("/log roll id:1")
    await fight("press Apply")
    assert await get_hit_points(fight, "Tam") == [4]


async def test_large_odds_are_computed_in_a_worker(fight, monkeypatch):
    workers, jobs = fight.session.app.actions.workers, []
    run_job = workers.run_job

    def record_job(job, *arguments):
        jobs.append(job)
        return run_job(job, *arguments)

    monkeypatch.setattr(workers, "run_job", record_job)
    await fight("/attack damage:2d6 target:Orc 1-2 odds:true")
    assert not jobs
    reply = await fight("/attack damage:200d100 target:Orc 1-2 odds:true")
    assert (len(jobs), reply.public) == (1, "")
    assert [target["mean"] for target in reply.result["targets"]] == ["10100"] * 2
