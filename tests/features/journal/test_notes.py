import json

import pytest

from bot.features.journal import note_service


async def test_note_is_posted_edited_removed_and_restored(run_command):
    await run_command("/character new name:Ilse system:other", "ann")
    added = await run_command("/note text:Locker nine about:Ilse", "ann")
    assert added.public == "**Note about Ilse** · ann\n> Locker nine"
    await run_command("/note", "ann")
    await run_command("pick Locker", "ann")
    assert (await run_command("press Edit", "ann")).form.fields[0].value == "Locker nine"
    edited = await run_command("fill text:Locker ten", "ann")
    assert edited.messages[-1].subject == added.messages[0].subject
    assert "Locker ten" in edited.public
    assert (await run_command("press Remove", "ann")).public == "-# This note was removed."
    assert (await run_command("/note")).result == {"ids": []}
    restored = await run_command("/undo", "ann")
    assert "Undid removing a note." in restored.text
    assert "Locker ten" in restored.messages[-1].text
    assert "Locker nine" in (await run_command("/undo", "ann")).messages[-1].text
    assert "This was undone" in (await run_command("/undo", "ann")).public
    assert (await run_command("/note")).result == {"ids": []}


async def test_only_the_author_or_a_gm_changes_a_note(run_command):
    await run_command("/note text:Locker nine", "ann")
    await run_command("/note", "bob")
    assert (await run_command("pick Locker", "bob")).buttons == []
    await run_command("/note")
    await run_command("pick Locker")
    await run_command("as bob")
    run_command.restore_stale_control("Remove")
    assert "Only its author or a GM" in await run_command.expect_error("press Remove", "bob")
    await run_command("press Edit")
    assert "ann · edited by you" in (await run_command("fill text:Locker ten")).public


async def test_secret_note_is_for_its_author_and_the_gms(run_command):
    assert not (await run_command("/note text:I took it secret:gm", "ann")).public
    await run_command("/note text:It is gone", "ann")
    for user, is_visible in {"ann": True, "you": True, "bob": False}.items():
        assert ("I took it" in (await run_command("/note", user)).text) == is_visible
    assert "gone" not in (await run_command("/note secret:gm", "ann")).text
    await run_command("/undo", "ann")
    assert not (await run_command("/undo", "ann")).public
    assert not (await run_command("press Redo", "ann")).public


async def test_note_about_a_hidden_npc_is_secret(run_command):
    await run_command("/character new name:Ogre system:other npc:true")
    assert not (await run_command("/note text:A spy about:Ogre")).public
    await run_command.expect_error("/note text:Who about:Ogre", "ann")
    await run_command("/character reveal character:Ogre")
    assert (await run_command("/note text:Very tall about:Ogre", "ann")).public
    text = (await run_command("/note about:Ogre", "bob")).text
    assert "Very tall" in text
    assert "spy" not in text
    await run_command("/undo")
    assert (await run_command("/note", "bob")).result == {"ids": []}
    assert "Ogre" not in (await run_command("/note", "ann")).text


async def test_note_list_is_paginated_and_filtered_by_character(run_command):
    await run_command("/character new name:Ilse system:other", "ann")
    for number in range(7):
        await run_command(f"/note text:Clue {number} about:Ilse")
        await run_command("/note text:Other")
    first_page = await run_command("/note about:Ilse")
    assert first_page.menus == [f"Clue {number}" for number in (6, 5, 4, 3, 2)]
    assert (await run_command("press Older")).menus == ["Clue 1", "Clue 0"]


@pytest.mark.parametrize(("text", "error"), [("x" * 2_001, "2,000"), ("", "empty")], ids=[1, 2])
async def test_invalid_edit_changes_nothing(run_command, text, error):
    await run_command("/note text:Locker nine")
    await run_command("/note")
    await run_command("pick Locker")
    form = (await run_command("press Edit")).form
    custom_id = ":".join([form.handler, *map(str, form.arguments)])
    session = run_command.session
    reply = await session.app.component_router.dispatch_interaction(
        session.build_caller(), custom_id, {"text": text}
    )
    assert error in reply.messages[0].text
    assert [button.label for button in reply.messages[0].buttons] == ["Try again"]
    assert "Locker nine" in (await run_command("/note")).text


async def test_note_count_is_limited(run_command, monkeypatch):
    monkeypatch.setattr(note_service, "MAX_NOTE_COUNT", 1)
    await run_command("/note text:First")
    assert "at most" in await run_command.expect_error("/note text:Second")


async def test_undo_and_campaign_import_restore_notes_above_the_limit(run_command, monkeypatch):
    monkeypatch.setattr(note_service, "MAX_NOTE_COUNT", 1)
    await run_command("/note text:First", "ann")
    await run_command("/note", "ann")
    await run_command("pick First", "ann")
    await run_command("press Remove", "ann")
    await run_command("/note text:Second", "bob")
    await run_command("/undo", "ann")
    assert (await run_command("/note")).menus == ["Second", "First"]

    exported = await run_command("/campaign export")
    await run_command("in copy")
    await run_command(f"/campaign import file:{run_command.save_file(exported.file)}")
    assert (await run_command("/note")).menus == ["Second", "First"]
    assert "at most" in await run_command.expect_error("/note text:Third")


async def test_notes_are_exported_and_erased(run_command):
    await run_command("/note text:CANARY one", "ann")
    await run_command("/note text:CANARY two secret:gm", "ann")
    await run_command("/note text:Retained", "bob")
    data = json.loads((await run_command("/privacy export", "ann")).files["my-data.json"])
    assert [entry["note"]["text"] for entry in data["notes"]] == ["CANARY one", "CANARY two"]
    await run_command("/note")
    await run_command("pick CANARY one")
    await run_command("press Remove")
    await run_command("/privacy delete", "ann")
    await run_command("press Delete", "ann")
    exported = (await run_command("/campaign export")).file
    assert b"CANARY" not in exported
    await run_command("in copy")
    await run_command(f"/campaign import file:{run_command.save_file(exported)}")
    assert (await run_command("/note")).menus == ["Retained"]
