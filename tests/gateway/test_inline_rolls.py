"""Posts and **Roll inline dice**, driven through discord.py by a simulated Discord."""

import discord
from sqlalchemy import select

from bot.app import build_app
from bot.gateway.client import Knackbot
from bot.store.schema import documents
from tests.gateway.test_simcord import run_simcord


def get_description(message):
    [embed] = message.embeds
    return embed.description.replace("\u00a0", " ")


async def test_inline_dice_are_rolled_once_for_their_author(store):
    async with run_simcord(store) as (env, channel, gm, ann):
        await ann.slash(channel, "character new", name="Cad", system="other", values="HP 5")
        message = await ann.send(channel, "Xyzzy! I hit for [[1d1+@hp]] and [[2d1]].")
        refused = await gm.context_menu(channel, "Roll inline dice", message)
        assert "wrote yourself" in refused.response.content
        rolled = await ann.context_menu(channel, "Roll inline dice", message)
        assert not rolled.ephemeral
        assert "**Cad**\n`🎲 1d1+@hp: 6` `🎲 2d1: 2`" in get_description(rolled.response)
        await env.restart_bot(Knackbot(build_app(store), shard_count=1))
        repeated = await ann.context_menu(channel, "Roll inline dice", message)
        assert (repeated.ephemeral, "already" in repeated.response.content) == (True, True)
    query = select(documents.c.body)
    bodies = await store.run_read(None, lambda tx: tx.execute_read(query).scalars().all())
    assert ("2d1" in str(bodies), "Xyzzy" in str(bodies)) == (True, False)


async def test_inline_dice_report_an_error_and_can_ask_a_question(store):
    async with run_simcord(store) as (_, channel, _, ann):
        await ann.slash(channel, "character new", name="Cad", system="torg", values="DEX 9")
        for text, expected in (("Hello", "has no roll"), ("[[1d6]] [[1d6+]]", "[[1d6+]]")):
            message = await ann.send(channel, text)
            refused = await ann.context_menu(channel, "Roll inline dice", message)
            assert (refused.ephemeral, expected in refused.response.content) == (True, True)
        await ann.slash(channel, "mark", what="unconscious")
        message = await ann.send(channel, "I dream [[1d1]].")
        prompt = await ann.context_menu(channel, "Roll inline dice", message)
        [rolled] = (await ann.click(prompt.response, label="Roll anyway")).followups
        assert "-# Roll 1" in get_description(rolled)


async def test_a_long_post_is_edited_and_amended_in_place(store):
    async with run_simcord(store) as (_, channel, gm, ann):
        await gm.slash(channel, "campaign new", name="Here")
        prose = "word " * 590
        form = await ann.slash(channel, "post")
        post = (await ann.submit_modal(form, {"text": prose + "[[1d1>=2]]"})).response
        form = await ann.click(post, label="Edit post")
        await ann.submit_modal(form, {"text": prose + "Now [[1d1>=2]]"})
        form = await gm.context_menu(channel, "Amend", post)
        await gm.submit_modal(form, {"difficulty": "1"})
        assert prose + "Now `🎲 (1d1)>=1: pass`" in get_description(post)


async def test_a_post_is_reposted_where_an_edit_would_remove_its_embed(store):
    async with run_simcord(store) as (env, channel, gm, ann):
        await gm.slash(channel, "campaign new", name="Here")
        post = (await ann.slash(channel, "post", text="I leap [[1d1]]")).response
        cached_channel = env.bot.get_channel(channel.id)
        overwrite = discord.PermissionOverwrite(embed_links=False)
        await cached_channel.set_permissions(cached_channel.guild.me, overwrite=overwrite)
        await env.settle()
        voided = await gm.slash(channel, "log void", id=1, reason="Cocked")
        assert "I leap `🎲 1d1: 1`" in get_description(post)
        assert "I leap `🎲 1d1: void`" in get_description(voided.followups[-1])


async def test_a_post_is_edited_in_a_thread_of_a_read_only_channel(store):
    async with run_simcord(store) as (env, channel, gm, ann):
        await gm.slash(channel, "campaign new", name="Here")
        cached_channel = env.bot.get_channel(channel.id)
        await cached_channel.create_thread(name="scene", type=discord.ChannelType.public_thread)
        overwrite = discord.PermissionOverwrite(send_messages=False)
        await cached_channel.set_permissions(cached_channel.guild.me, overwrite=overwrite)
        await env.settle()
        [thread] = channel.threads
        post = (await ann.slash(thread, "post", text="I leap [[1d1]]")).response
        voided = await gm.slash(thread, "log void", id=1, reason="Cocked")
        assert "I leap `🎲 1d1: void`" in get_description(post)
        assert not voided.followups
