from bot.games.torg.fight.odds import build_attack_odds_view
from rules.torg.action import Action
from rules.torg.attack import Attack
from rules.torg.charts import Edition
from rules.torg.die import BotchRule, DieOptions
from rules.torg.health import Health
from rules.torg.targets import Target
from tests.support.torg_actions import build_attack_action

THUG = Target(Health(Edition.CLASSIC, conditions=("ord",), shock_limit=8), 9, 8)


async def build_view(skill, damage, *names):
    async def run_inline(job, is_inline):
        return job()

    attack = Attack(Edition.CLASSIC, skill, (THUG,) * len(names), damage)
    action = build_attack_action(attack, Action(12, DieOptions(botch=BotchRule.OFF)))
    return await build_attack_odds_view(attack, action, skill, names, run_inline)


async def test_single_target_odds_show_hit_wound_and_drop():
    odds = await build_view("fire combat", 15, "Thug")
    assert odds.lines[0] == "Hits: **70%** (7 in 10)"
    assert [odds.fields[name] for name in ("chance", "wound", "drop")] == [
        "7/10",
        "89/200",
        "17/50",
    ]


async def test_multi_target_taunt_odds_show_only_hit_chance_per_target():
    odds = await build_view("taunt", None, "*Thug*", "Goon")
    assert odds.lines[:4] == [
        "**\\*Thug\\***: hits 60%",
        "**Goon**: hits 44.5%",
        "At least one: hits 60%",
        "All: hits 44.5%",
    ]
    assert [target_fields["chance"] for target_fields in odds.fields["targets"]] == [
        "3/5",
        "89/200",
    ]
    assert odds.fields["mean"] is None


async def test_odds_show_mean_damage_and_hide_an_npcs_from_players(run_command):
    await run_command("/campaign set edition:eternity")
    await run_command("/character new name:Cad system:torg values:STR 8, SPI 8", "ann")
    await run_command("/character new name:Ogre system:torg npc:true values:STR 12, SPI 8")
    await run_command("/roll STR character:Ogre", dice=[5])
    # A bonus die has a mean of 4. Ogre's Toughness absorbs its first point.
    reply = await run_command("/attack damage:11+1BD target:Cad odds:true", "ann")
    assert (reply.result["mean"], "Mean damage: 7.0" in reply.text) == ("7", True)
    reply = await run_command("/attack damage:11+1BD target:Cad, Ogre odds:true")
    assert [fields["mean"] for fields in reply.result["targets"]] == ["7", "3"]
    assert (reply.result["mean"], "mean 3.0" in reply.text, reply.public) == (None, True, "")
    line = "/attack damage:11+1BD target:Ogre odds:true"
    assert "Only a GM" in await run_command.expect_error(line, "ann")


async def test_mean_damage_against_an_extreme_toughness_is_zero(run_command):
    await run_command("/campaign set edition:classic")
    await run_command("/character new name:Wall system:torg npc:true values:TOU 900000000")
    assert (await run_command("/attack damage:12 target:Wall odds:true")).result["mean"] == "0"
