from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random

import pytest

from bot.games.torg.schema import load_edition_schema
from rules import names
from rules.dice import scripted
from rules.refusal import Refusal
from rules.torg.action import Action
from rules.torg.attack import Attack
from rules.torg.attack_odds import calculate_attack_odds
from rules.torg.charts import Edition
from rules.torg.damage import get_damage_blow
from rules.torg.damage_result import (
    Blow,
    InteractionEffect,
    Knockout,
    apply_eternity_soak,
    list_soak_choices,
)
from rules.torg.die import BotchRule, DieKind, DieOptions
from rules.torg.health import Health, get_defeat_result
from rules.torg.interaction import get_attacker_choices, get_interaction_blow
from rules.torg.targets import MissingAttributeError, Target, build_target
from rules.torg.weapons import format_weapon, parse_weapon
from rules.values import Value
from tests.support.brute_force import enumerate_outcomes
from tests.support.torg_actions import build_attack_action

CLASSIC, ETERNITY = Edition
SCHEMAS = {edition: load_edition_schema(edition) for edition in Edition}


def build_values(**numbers):
    """Build sheet values. Uppercase names are attributes; others but `armour` are DEX adds."""
    non_skill_names = {"armour", *filter(str.isupper, numbers)}
    return {
        names.normalize_name(name): Value(
            name.replace("_", " "), number, None if name in non_skill_names else "dex"
        )
        for name, number in numbers.items()
    }


def make_target(edition, defence, toughness=8, armour=0, **health):
    return Target(
        Health(edition, **{"shock_limit": toughness} | health), defence, toughness, armour
    )


def roll_attack(attack, skill, faces):
    dice = scripted(faces)
    rolled = build_attack_action(attack, Action(skill, DieOptions(attack.edition))).roll_dice(dice)
    return rolled, attack.roll_bonus_dice(rolled, dice)


@pytest.mark.parametrize(
    ("attack", "skill", "faces", "total", "damage", "blows"),
    [
        (
            Attack(CLASSIC, "fire combat", (make_target(CLASSIC, 9, conditions=("ord",)),), 15),
            *(12, [16], 15, [18], ["1 wound, K/O, 10 shock"]),
        ),
        (
            Attack(CLASSIC, "melee weapons", (make_target(CLASSIC, 14, 10, 2),), 15),
            *(13, [16], 16, [18], ["knockdown, O, 2 shock"]),
        ),
        (
            Attack(CLASSIC, "fire combat", (make_target(CLASSIC, 12, 11),), 18),
            *(12, [20, 3], 20, [26], ["3 wounds, KO, 5 shock"]),
        ),
        (
            Attack(CLASSIC, "fire combat", (make_target(CLASSIC, 9, 10),), 14),
            *(14, [17], 18, [18], ["knockdown, K, 2 shock"]),
        ),
        (
            Attack(CLASSIC, "fire combat", (make_target(CLASSIC, 11, 12),), 17, count=6),
            *(10, [14], 15, [21], ["1 wound, K, 3 shock"]),
        ),
        (
            Attack(CLASSIC, "fire combat", (make_target(CLASSIC, 9, conditions=("ord",)),) * 3, 16),
            *(14, [12], 14, [16, 16, 0], ["K, 3 shock", "K, 3 shock", "miss"]),
        ),
        (
            Attack(CLASSIC, "fire combat", (make_target(CLASSIC, 13),), 16, actions=2),
            *(14, [12], 14, [0], ["miss"]),
        ),
        (
            Attack(CLASSIC, "fire combat", (make_target(CLASSIC, 0),), 16),
            *(30, [1, 5], 18, [0], ["miss"]),
        ),
        (Attack(CLASSIC, "taunt", (make_target(CLASSIC, 9),)), 12, [10, 8], 17, [0], ["stymied"]),
        (
            Attack(ETERNITY, "melee weapons", (make_target(ETERNITY, 10, 8, 3),), 12, ap=2),
            *(12, [20, 7, 6, 6, 1, 4], 21, [27], ["3 wounds, 6 shock"]),
        ),
        (
            Attack(ETERNITY, "melee weapons", (make_target(ETERNITY, 10, 8, 1),), 12, ap=9),
            *(12, [11], 12, [12], ["2 shock"]),
        ),
        (
            Attack(
                ETERNITY,
                "fire combat",
                (make_target(ETERNITY, 11, 14, 0, conditions=("very vulnerable",)),),
                13,
            ),
            *(10, [7], 12, [13], ["1 shock"]),
        ),
        (
            Attack(
                ETERNITY,
                "fire combat",
                (
                    make_target(ETERNITY, 11),
                    make_target(ETERNITY, 11, 20, conditions=("vulnerable",)),
                ),
                13,
                count=4,
                actions=2,
            ),
            *(10, [11], 9, [0, 13], ["miss", "no damage"]),
        ),
    ],
)
def test_attack_resolves_to_expected_blows(attack, skill, faces, total, damage, blows):
    rolled, attack = roll_attack(attack, skill, faces)
    hits = attack.resolve_hits(rolled)
    assert rolled.total == total
    blow_texts = [str(hit.blow) if hit.is_hit else "miss" for hit in hits]
    assert ([hit.damage for hit in hits], blow_texts) == (damage, blows)


def test_spend_rolls_only_additional_bonus_dice():
    attack = Attack(
        ETERNITY, "fire combat", (make_target(ETERNITY, 8), make_target(ETERNITY, 12)), 10
    )
    first, attack = roll_attack(attack, 12, [16, 6, 2])
    assert [hit.bonus_dice for hit in attack.resolve_hits(first)] == [((6, 2),), ()]
    dice = scripted([11, 3, 4])
    spent = first.apply_spend(DieKind.POSSIBILITY, dice)
    attack = attack.roll_bonus_dice(spent, dice)
    assert [hit.damage for hit in attack.resolve_hits(spent)] == [20, 14]
    assert [
        hit.damage for hit in attack.roll_bonus_dice(first, scripted([])).resolve_hits(first)
    ] == [17, 10]


@pytest.mark.parametrize(
    ("skill", "weapons", "defence"),
    [
        ("fire combat", ["melee weapons"], 12),
        ("unarmed combat", ["fire combat"], 11),
        ("melee weapons (axe)", ["melee weapons"], 14),
        ("maneuver", [], 11),
    ],
)
def test_a_defence_follows_the_attack_and_the_targets_weapons(skill, weapons, defence):
    values = build_values(DEX=10, TOU=9, dodge=1, melee_weapons=3)
    assert (
        build_target(
            CLASSIC, SCHEMAS[CLASSIC], skill, values, (), weapons, active_defence=1
        ).defence
        == defence
    )


@pytest.mark.parametrize("missing_attribute", ["DEX", "STR", "SPI"])
def test_missing_attribute_error_message_omits_attribute_name(missing_attribute):
    values = build_values(
        **{name: 8 for name in ("DEX", "STR", "SPI") if name != missing_attribute}
    )
    with pytest.raises(MissingAttributeError) as exc_info:
        build_target(ETERNITY, SCHEMAS[ETERNITY], "fire combat", values)
    assert exc_info.value.attribute == missing_attribute
    assert missing_attribute not in str(exc_info.value)


K, O = Blow(knockout=Knockout.K), Blow(knockout=Knockout.O)  # noqa: E741
STYMIED = Blow(effects=(InteractionEffect.STYMIED,))


@pytest.mark.parametrize(
    ("edition", "blows", "shock", "wounds", "conditions"),
    [
        (CLASSIC, [O], 0, 0, ""),
        (CLASSIC, [K, K], 2, 0, "k"),
        (CLASSIC, [K, O], 0, 0, "k, unconscious"),
        (CLASSIC, [Blow(knockout=Knockout.EITHER)], 0, 0, "k"),
        (CLASSIC, [K, Blow(knockout=Knockout.EITHER)], 0, 0, "k, unconscious"),
        (CLASSIC, [Blow(3, True, Knockout.BOTH)], 0, 3, "k, knocked down, unconscious"),
        (CLASSIC, [Blow(2), Blow(2)], 0, 4, "dead"),
        (
            CLASSIC,
            [Blow(shock=6), Blow(effects=(InteractionEffect.FATIGUED,))],
            8,
            0,
            "unconscious",
        ),
        (CLASSIC, [STYMIED, STYMIED, get_interaction_blow(CLASSIC, "taunt", 15)], 0, 0, "stymied"),
        (ETERNITY, [Blow(3, shock=8)], 8, 3, ""),
        (ETERNITY, [Blow(5, shock=10)], 8, 3, "defeated, unconscious"),
        (ETERNITY, [STYMIED] * 3, 0, 0, "very stymied"),
        (ETERNITY, [get_interaction_blow(ETERNITY, "trick", 5)], 0, 0, ""),
        (
            ETERNITY,
            [STYMIED, get_attacker_choices(get_interaction_blow(ETERNITY, "trick", 10))["Both"]],
            *(0, 0, "very stymied, vulnerable"),
        ),
    ],
)
def test_apply_blow_updates_health(edition, blows, shock, wounds, conditions):
    health = Health(edition, shock_limit=8)
    for blow in blows:
        health = health.apply_blow(SCHEMAS[edition], blow)
    assert (health.shock, health.wounds, ", ".join(health.conditions)) == (
        shock,
        wounds,
        conditions,
    )


def test_one_wound_defeats_an_eternity_ord_unless_it_has_a_wound_limit():
    assert Health.from_sheet(ETERNITY, SCHEMAS[ETERNITY], {}, ["Ord"]).apply_blow(
        SCHEMAS[ETERNITY], Blow(1)
    ).conditions == (
        "defeated",
        "ord",
    )
    limit = {names.normalize_name("wound limit"): Value("wound limit", 1)}
    assert (
        not Health.from_sheet(ETERNITY, SCHEMAS[ETERNITY], limit, ["ord"])
        .apply_blow(SCHEMAS[ETERNITY], Blow(1))
        .is_incapacitated
    )


def test_a_mishap_on_a_defeat_test_kills():
    assert [get_defeat_result(outcome) for outcome in ("mishap", "standard")] == [
        ("dead", None),
        ("unconscious", "permanent"),
    ]


def test_classic_soak_lists_all_optimal_choices():
    assert list(map(str, list_soak_choices(Blow(3, False, Knockout.BOTH, 5)))) == [
        *("KO, 5 shock", "1 wound, 5 shock", "1 wound, KO, 2 shock"),
        *("2 wounds, 2 shock", "2 wounds, KO", "3 wounds"),
    ]
    assert list_soak_choices(Blow(0, True, Knockout.K, 2)) == [Blow()]


def generate_health(random, edition):
    conditions = [name for name in ("k", "ord", "vulnerable") if random.random() < 0.4]
    health = Health.from_sheet(edition, SCHEMAS[edition], {}, conditions)
    return replace(
        health,
        shock=random.randrange(8),
        wounds=random.randint(0, min(3, health.wound_limit)),
        shock_limit=random.randint(8, 12),
    )


@pytest.mark.parametrize("edition", Edition)
def test_a_soak_never_makes_a_blow_worse(edition):
    random = Random(13)
    for points, _ in product(range(30), range(10)):
        health = generate_health(random, edition)
        blow = get_damage_blow(edition, points, health.is_ord)
        eternity_results = [
            apply_eternity_soak(blow, level)
            for level in ("mishap", "standard", "good", "outstanding")
        ]
        soaked_blows = list_soak_choices(blow) if edition is CLASSIC else eternity_results
        unsoaked_health = health.apply_blow(SCHEMAS[edition], blow)
        assert any(soaked_blow != blow for soaked_blow in soaked_blows)
        for soaked_blow in soaked_blows:
            after = health.apply_blow(SCHEMAS[edition], soaked_blow)
            assert after.shock <= unsoaked_health.shock
            assert after.wounds <= unsoaked_health.wounds
            assert set(after.conditions) <= set(unsoaked_health.conditions)


@pytest.mark.parametrize(("edition", "seed"), [*product(Edition, range(6))])
def test_attack_odds_match_brute_force_enumeration(edition, seed):
    random = Random(f"{edition} {seed}")
    # Four bonus dice have too many branches to enumerate, so the second target is hard to hit.
    targets = tuple(
        Target(generate_health(random, edition), defence, random.randint(7, 12), 2)
        for defence in ([10, 16] if seed % 2 else [random.randint(8, 13)])
    )
    skill, damage = ("maneuver", None) if seed == 2 else ("fire combat", random.randint(10, 17))
    attack = Attack(edition, skill, targets, damage, seed % 3, count=random.choice([1, 1, 5]))
    options = DieOptions(
        edition, random.choice(list(BotchRule)), random.randrange(3), seed == 4, stymied=seed == 5
    )
    action = build_attack_action(attack, Action(random.randint(9, 12), options))

    @cache
    def is_dropped(health, blow):
        return health.apply_blow(SCHEMAS[edition], blow).is_incapacitated

    def roll_outcome(rolled, dice):
        return tuple(
            (True, hit.blow.wounds > 0, is_dropped(attack_target.health, hit.blow))
            if hit.is_hit
            else (False,) * 3
            for attack_target, hit in zip(
                targets, attack.roll_bonus_dice(rolled, dice).resolve_hits(rolled), strict=True
            )
        )

    outcomes, unfinished = enumerate_outcomes(
        action.roll_dice, Fraction(1, 200_000), [roll_outcome]
    )
    odds = calculate_attack_odds(SCHEMAS[attack.edition], attack, action)
    views = [
        (odds.any_target, any),
        (odds.all_targets, all),
        *(
            (chances, lambda row, index=index: row[index])
            for index, chances in enumerate(odds.per_target)
        ),
    ]
    assert unfinished < Fraction(1, 50)
    for (chances, predicate), field_index in product(views, range(3)):
        lower_bound = sum(
            probability
            for outcome, probability in outcomes.items()
            if predicate([target_outcome[field_index] for target_outcome in outcome])
        )
        assert lower_bound <= chances[field_index] <= lower_bound + unfinished


@pytest.mark.parametrize(
    ("options", "damage", "count", "bonus_dice"),
    [
        (DieOptions(CLASSIC), 15, 1, 0),
        (DieOptions(CLASSIC, BotchRule.ANY, knack=1), 9, 5, 0),
        (DieOptions(CLASSIC, knack=2, stymied=True), 30, 1, 0),
        (DieOptions(CLASSIC, unskilled=True), 12, 1, 0),
        (DieOptions(ETERNITY), 9, 1, 0),
        (DieOptions(ETERNITY, contradiction=4), 15, 1, 0),
        (DieOptions(ETERNITY, unskilled=True, ord=True), 8, 1, 1),
    ],
)
def test_mean_damage_matches_brute_force_enumeration(options, damage, count, bonus_dice):
    edition = options.edition
    target = make_target(edition, 12, 12)
    attack = Attack(edition, "fire combat", (target,), damage, count=count, bonus_dice=bonus_dice)
    action = build_attack_action(attack, Action(11, options))

    def roll_damage(rolled, dice):
        [hit] = attack.roll_bonus_dice(rolled, dice).resolve_hits(rolled)
        return max(0, hit.damage - attack.get_toughness(target)) if hit.is_hit else 0

    outcomes, unfinished = enumerate_outcomes(
        action.roll_dice, Fraction(1, 2_000_000), [roll_damage]
    )
    lower_bound = sum(points * chance for points, chance in outcomes.items())
    [mean] = calculate_attack_odds(SCHEMAS[edition], attack, action).mean_damages
    assert unfinished < Fraction(1, 1_000)
    assert lower_bound <= mean <= lower_bound + unfinished * 2 * max(outcomes)


@pytest.mark.parametrize(
    "options", [DieOptions(CLASSIC, BotchRule.ANY, 1, up=True), DieOptions(CLASSIC, knack=2)]
)
def test_classic_mean_damage_is_independent_of_the_die_total_cap(options):
    # A tougher second target raises the cap, and has no other effect on the first.
    def calculate_mean(toughness):
        targets = (make_target(CLASSIC, 10, 10), make_target(CLASSIC, 10, toughness))
        attack = Attack(CLASSIC, "fire combat", targets, 20)
        return calculate_attack_odds(SCHEMAS[CLASSIC], attack, Action(12, options)).mean_damages[0]

    assert calculate_mean(10) == calculate_mean(35)


def test_the_odds_of_open_ended_bonus_dice_are_exact():
    # Every roll but a mishap is Outstanding. Two dice add 11 or more in 23 of 108 ways.
    attack = Attack(ETERNITY, "fire combat", (make_target(ETERNITY, 0, 16, wounds=3),), 10)
    hit = Fraction(19, 20)
    wound = hit * Fraction(23, 108)
    assert calculate_attack_odds(
        SCHEMAS[attack.edition], attack, Action(30, DieOptions(ETERNITY))
    ).any_target == (
        hit,
        wound,
        wound,
    )


@pytest.mark.parametrize(("skill", "contradiction"), [("fire combat", 4), ("", 0)])
def test_odds_of_a_weapons_bonus_die_match_enumeration(skill, contradiction):
    attack = Attack(ETERNITY, skill, (make_target(ETERNITY, 12, 12),), 11, bonus_dice=1)
    options = DieOptions(ETERNITY, contradiction=contradiction)
    action = build_attack_action(attack, Action(11, options)) if skill else None

    def is_wounded(dice):
        if action:
            rolled = action.roll_dice(dice)
            [hit] = attack.roll_bonus_dice(rolled, dice).resolve_hits(rolled)
        else:
            [hit] = attack.roll_direct_damage(dice)
        return hit.is_hit and hit.blow.wounds > 0

    outcomes, unfinished = enumerate_outcomes(is_wounded, min_chance=Fraction(1, 200_000))
    chance = calculate_attack_odds(SCHEMAS[ETERNITY], attack, action).any_target.wound
    assert unfinished < Fraction(1, 50)
    assert outcomes[True] <= chance <= outcomes[True] + unfinished


@pytest.mark.parametrize(
    "line",
    ["Gun, fire combat, 14+2BD, AP 2, backlash, contradiction 4", "Axe, melee weapons, STR+1BD"],
)
def test_weapon_line_round_trips(line):
    assert format_weapon(parse_weapon(line)) == line


@pytest.mark.parametrize("edition", Edition)
def test_attack_odds_are_refused_for_extreme_toughness(edition):
    attack = Attack(edition, "fire combat", (make_target(edition, 10, 10**9),), 10)
    with pytest.raises(Refusal, match="too far above the damage"):
        calculate_attack_odds(SCHEMAS[attack.edition], attack, Action(10, DieOptions(edition)))
