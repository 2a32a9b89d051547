import io
import json

import pytest
from PIL import Image

from bot.features.posts.prose import format_segments

CAD = "/character new name:Cad system:torg values:DEX 11, dodge +2, possibilities 3"
DIVE = "/post text:I dive [[dodge vs 14]] and lose [[1d6]] coins."
OGRE = "/character new name:Ogre system:dnd5 npc:true values:AC 10, DEX 14, HP 765/765"


def get_post(reply):
    [message] = [message for message in reply.messages if message.is_embed]
    return message.text.replace("\u00a0", " ")


async def list_roll_ids(run_command):
    return (await run_command("/log show")).result["ids"]


@pytest.fixture
async def dive(run_command):
    await run_command(CAD, "ann")
    return await run_command(DIVE, "ann", [11, 4])


async def test_results_are_in_place_and_follow_a_spend(run_command, dive):
    assert "I dive `🎲 dodge: failure` and lose `🎲 1d6: 4` coins." in get_post(dive)
    assert [(roll["id"], roll["dice"]) for roll in dive.result["rolls"]] == [(1, [11]), (2, [4])]
    spent = await run_command("press Possibility", "ann", [5])
    assert [message.edit for message in spent.messages] == [True]
    assert "failure" not in get_post(spent)
    assert "`🎲 1d6: 4` coins." in get_post(spent)


async def test_a_spend_from_the_menu_updates_the_post(run_command, dive):
    opened = await run_command("pick Roll 1", "ann")
    assert (opened.public, "Again" in opened.buttons) == ("", True)
    assert "failure" not in get_post(await run_command("press Possibility", "ann", [5]))


async def test_a_void_updates_the_post(run_command, dive):
    assert "lose `🎲 1d6: void`" in get_post(await run_command("/log void id:2 reason:Cocked"))


async def test_an_amendment_and_its_undo_update_the_post(run_command, dive):
    amended = await run_command("/log amend id:1 difficulty:12")
    assert "failure" not in get_post(amended)
    assert [roll["id"] for roll in amended.result["rolls"]] == [3, 2]
    assert "Void" not in amended.public
    undone = await run_command("/undo")
    assert "`🎲 dodge: failure`" in get_post(undone)
    assert "Void" not in undone.public


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[1d6]] and [[1d6 +]]", "In [[1d6 +]]"),
        ("[[1d6]] and [[1d6/(1d1-1)]]", "zero"),
        ("[[1d6 and [[1d6]]", "no closing"),
        ("[[ ]]", "empty"),
        ("[[1d6]]" * 21, "20 rolls"),
        ("[[1d6]]" + "a" * 2994, "3,000"),
        ("[[1000d6]]" * 11, "10,000 dice"),
    ],
    ids=range(7),
)
async def test_a_refused_post_rolls_nothing_and_keeps_its_text(run_command, dive, text, expected):
    assert expected in await run_command.expect_error(f"/post text:{text}", "ann")
    assert await list_roll_ids(run_command) == [2, 1]
    assert (await run_command("press Try again", "ann")).form.fields[0].value == text
    assert "Cad" in get_post(await run_command("fill text:Fixed [[1d6]]", "ann"))


async def test_the_longest_post_fits_in_one_message(run_command):
    text = ("word " * 27 + "[[4d20kh2+100]]") * 20
    assert len(text) == 3000
    reply = await run_command(f"/post text:{text}")
    assert (get_post(reply).count("word"), get_post(reply).count("🎲")) == (540, 20)
    assert (len(reply.menus), reply.files) == (20, {})


async def test_buttons_name_their_roll_or_move_behind_the_menu(run_command):
    await run_command(CAD)
    few = await run_command("/post text:" + "[[dodge]]" * 2, dice=[5] * 2)
    assert any(label.endswith("(roll 2)") for label in few.buttons)
    many = await run_command("/post text:" + "[[dodge]]" * 10, dice=[5] * 10)
    assert (many.buttons, len(many.menus)) == (["Edit post"], 10)


async def test_only_the_author_edits_and_only_the_prose(run_command, dive):
    assert "Only its author" in await run_command.expect_error("press Edit post")
    await run_command("press Edit post", "ann")
    for text in ("[[1d6]] [[dodge vs 14]]", "[[dodge vs 2]] [[1d6]]", "[[1d6]]"):
        assert "cannot add" in await run_command.expect_error(f"fill text:{text}", "ann")
    assert (await run_command("press Try again", "ann")).form.fields[0].value == "[[1d6]]"
    edited = get_post(await run_command("fill text:I trip [[dodge vs 14]], [[1d6]]", "ann"))
    assert "Edited\nI trip `🎲 dodge: failure`, `🎲 1d6: 4`" in edited
    assert "I dive" in get_post(await run_command("/undo", "ann"))
    assert await list_roll_ids(run_command) == [2, 1]


async def test_a_player_can_undo_a_post_only_if_it_has_no_rolls(run_command, dive):
    assert "Only a GM" in await run_command.expect_error("/undo", "ann")
    await run_command("/post text:I wait.", "ann")
    assert "This was undone" in (await run_command("/undo", "ann")).public
    assert "I wait." in get_post(await run_command("press Redo", "ann"))


@pytest.mark.parametrize(
    ("segments", "expected"),
    [
        (["**a** *b* __c__ ~~d~~ ||e||\n> f\n- g \\* <@1>"], None),
        (["*a ", " b*"], None),
        (["`🎲 1d20: 20`"], ["\\`🎲 1d20: 20\\`"]),
        (["a\n> -# Roll 1"], ["a\n> -\\# Roll 1"]),
        (["||", "|| ~~", "~~"], ["", " ", ""]),
        (["||a ", " b|| c ||d||"], ["||a ||", "|| b|| c ||d||"]),
        (["~~a ||b|| ", "", " c~~"], ["~~a ||b|| ~~", "", "~~ c~~"]),
        (["~~||a ", " b||~~"], ["~~||a ||~~", "~~|| b||~~"]),
        (["||~~a ", " b~~||"], ["||~~a ~~||", "||~~ b~~||"]),
        (["a~~ ||b~~ c||"], ["a\\~\\~ ||b\\~\\~ c||"]),
        (["||about ~5 | ~~6~~||"], ["||about \\~5 \\| ~~6~~||"]),
        (["||a ", " b"], ["\\|\\|a ", " b"]),
        (["a\\", "**b"], ["a\\\\", "\\*\\*b"]),
        (["||`a`\\||"], ["||\\`a\\`\\\\||"]),
        ([">>> a"], ["\\>\\>> a"]),
        (["[a](https://b.c) @everyone"], ["\\[a\\](https:\u200b//b.c) @\u200beveryone"]),
    ],
)
def test_prose_keeps_only_basic_markdown(segments, expected):
    assert format_segments(segments) == (expected or segments)


async def test_a_hidden_npc_is_revealed_only_after_a_question(run_command):
    await run_command(OGRE)
    line = "/post text:Roar [[1d20+@HP>5]] character:Ogre"
    assert "is hidden" in await run_command.expect_error(line)
    assert "Ogre" not in (await run_command("/character list", "ann")).text
    posted = await run_command("press Reveal and post", dice=[3])
    assert "765" in posted.messages[0].text
    assert "765" not in repr([message for message in posted.messages if message.public])
    assert "Ogre" in (await run_command("/character list", "ann")).text
    assert "needs dice" in await run_command.expect_error("/post text:[[@HP*1]] character:Ogre")


async def test_each_attack_gets_its_own_target_and_pings_its_player(run_command):
    for user in ("ann", "bob", "cy"):
        await run_command(f"/character new name:{user} system:dnd5 values:AC 9, HP 9/9", user)
    await run_command("/character weapon name:Club skill:+5 damage:1d4", "ann")
    await run_command.expect_error("/post text:[[Club]] then [[Club]]", "ann")
    await run_command.expect_error("press bob", "ann")
    posted = await run_command("press cy", "ann", [10, 2, 10, 3])
    assert [user.name for user in posted.messages[-1].mentions] == ["bob", "cy"]
    assert "applied" in get_post(await run_command("press Apply (roll 2)", "cy"))
    assert [(await run_command.get_values(name))["hp"] for name in ("bob", "cy")] == [9, 6]


async def test_a_later_roll_cannot_discard_a_death_save(run_command):
    await run_command("/character new name:Pip system:dnd5 values:HP 0/9")
    assert "unconscious" in await run_command.expect_error("/post text:[[death]] [[1d6/(1d2-1)]]")
    posted = await run_command("press Roll anyway", dice=[2, 1, 1])
    assert "not rolled" in get_post(posted)
    assert await list_roll_ids(run_command) == [1]


async def test_a_post_is_exported_imported_and_erased(run_command, dive):
    await run_command("/log amend id:1 difficulty:12")
    assert b"I dive" in (await run_command("/privacy export", "ann")).files["my-data.json"]
    exported = (await run_command("/campaign export")).file
    await run_command("/privacy delete", "ann")
    await run_command("press Delete", "ann")
    assert b"I dive" not in (await run_command("/campaign export")).file
    await run_command("in copy")
    await run_command(f"/campaign import file:{run_command.save_file(exported)}")
    assert json.loads((await run_command("/campaign export")).file) == json.loads(exported)


async def test_a_post_keeps_its_portrait_when_it_is_updated(run_command):
    image = io.BytesIO()
    Image.new("RGB", (8, 8)).save(image, "PNG")
    await run_command(CAD)
    await run_command(f"/character set portrait:{run_command.save_file(image.getvalue(), 'a.png')}")
    for line in ("/post text:[[1d6]]", "/log void id:1 reason:Cocked"):
        assert [*(await run_command(line)).files] == ["portrait.webp"]


async def test_a_spoiler_around_a_roll_hides_the_prose_but_not_the_result(run_command):
    reply = await run_command("/post text:||I steal [[1d6]] coins|| and ||run||", dice=[4])
    assert "||I steal ||`🎲\u00a01d6: 4`|| coins|| and ||run||" in reply.messages[0].text
