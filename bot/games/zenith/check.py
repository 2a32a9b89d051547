"""A Zenith-3 power skill as a check."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Annotated, override

from bot.commands.options import OptionInfo
from bot.core.checks import Check, CheckPurpose, CheckRequest, JobRunner, OddsView, PreparedRoll
from bot.core.context import Context
from bot.core.odds import build_odds_fields, format_chance, serialize_chances
from bot.core.results import RollResult
from bot.games.zenith import autocomplete, endurance_service
from bot.games.zenith.house_rules import ZenithRules
from bot.games.zenith.models import HOUSE_TABLES_LABEL, PushedResult, Target, ZenithResult
from bot.games.zenith.schema import load_game_schema, validate_roll_name
from bot.games.zenith.sections import POWERS, build_power_sheet
from bot.model.character import Character
from bot.model.prompt import AmbiguousInputError, Choice
from bot.model.roll import Redaction, RollEvent
from bot.model.serialization import register_stored
from bot.model.visibility import VisibleRoll
from bot.ui.markdown import format_subtext, format_table
from bot.ui.number_format import format_percent
from rules import names, text_parsing
from rules.dice import Source
from rules.refusal import Refusal, format_inline_code, quote_user_text
from rules.value_type import value_type
from rules.values import get_effective_value, get_names_by_key
from rules.zenith import odds
from rules.zenith.check import Difficulty, SkillCheck, Task
from rules.zenith.conversion import AVERAGE_SKILL
from rules.zenith.endurance import END, MAX_PUSH
from rules.zenith.power import Power, Powers
from rules.zenith.skill_calculation import (
    MissingCost,
    MissingTableDataError,
    resolve_percentage_key,
)

UNTRAINED_LABEL = "untrained"
_UNTRAINED_ANSWER_KEY = "untrained skill"
# The amounts that are suggested for a `push` with no number.
_USUAL_PUSHES = (str(MAX_PUSH // 2), str(MAX_PUSH))


@register_stored("zenith terms")
@value_type
class ZenithOptions:
    """The circumstances of a task."""

    environment: Annotated[
        int | None,
        OptionInfo(
            "The conditions, from 1 (worst) to 10 (best). 5 is neutral", min_value=1, max_value=10
        ),
    ] = None
    size: Annotated[
        Fraction | None, OptionInfo("The target's size in game inches (2 m each). Give range too")
    ] = None
    range: Annotated[
        Fraction | None, OptionInfo("The range in game inches (2 m each). Give size too")
    ] = None
    specialty: Annotated[
        str | None,
        OptionInfo(
            "One of the power's specialties, which adds +30", autocomplete.suggest_specialties
        ),
    ] = None
    routine: Annotated[bool, OptionInfo("A routine use: no roll unless the skill is below 0")] = (
        False
    )

    def build_task(self, difficulty: Difficulty, modifier: int) -> Task:
        return Task(difficulty, modifier, self.environment, self.size, self.range, self.routine)


@register_stored("zenith push terms")
@value_type
class PushOption:
    """Active points added for one use. Their END is paid with the roll."""

    push: Annotated[
        int | None,
        OptionInfo(
            "Active points to add for this use. The END is paid immediately",
            min_value=1,
            max_value=MAX_PUSH,
        ),
    ] = None


@register_stored("zenith untrained terms")
@value_type
class UntrainedOption:
    """Whether a skill that is not on the sheet is rolled at the untrained value."""

    untrained: Annotated[bool, OptionInfo("Roll a skill that is not on the sheet")] = False


@dataclass(kw_only=True, slots=True)
class PreparedZenithRoll(PreparedRoll):
    """A prepared d% roll. Without an explicit difficulty, its odds list every difficulty."""

    target: Target
    default_use: str
    has_explicit_difficulty: bool
    end_cost: int
    push: int

    @override
    def roll_dice(self, dice: Source) -> ZenithResult:
        check = self.target.check
        face = check.roll_die(dice)
        result_fields = (
            self.target,
            face,
            check.get_outcome(face),
            self.default_use,
            self.end_cost,
        )
        return (
            PushedResult(*result_fields, push=self.push)
            if self.push
            else ZenithResult(*result_fields)
        )

    @override
    def pay_costs(self, ctx: Context, visible_roll: VisibleRoll) -> VisibleRoll:
        return endurance_service.deduct_cost(ctx, visible_roll) if self.push else visible_roll

    @override
    def replay_event(self, result: RollResult, event: RollEvent, dice: Source) -> RollResult | None:
        payment = event.result
        if self.is_reassigned or event.kind != END or not isinstance(payment, ZenithResult):
            return None
        assert isinstance(result, ZenithResult)
        return replace(result, end=payment.end, paid=True, end_left=payment.end_left)

    @override
    def compute_success_chance(self) -> Fraction:
        return odds.calculate_success_probability(self.target.check)

    @override
    async def compute_odds(self, run_job: JobRunner) -> OddsView:
        target, check = self.target, self.target.check
        chance = odds.calculate_success_probability(check)
        odds_by_difficulty = odds.calculate_odds_by_difficulty(check)
        show_all_difficulties = not self.has_explicit_difficulty and not check.task.routine
        lines = [
            target.breakdown_text if target.needs_roll else None,
            f"Succeeds: {format_chance(chance)}",
            "By difficulty, with the other modifiers added:"
            if show_all_difficulties and target.parts
            else None,
            format_table(
                (name, format_percent(probability))
                for name, probability in odds_by_difficulty.items()
            )
            if show_all_difficulties
            else None,
            format_subtext(HOUSE_TABLES_LABEL) if target.house else None,
        ]
        outcomes = dict.fromkeys(
            ("success", "failure"), Fraction(0)
        ) | odds.calculate_outcome_probabilities(check)
        return OddsView(
            target.title,
            lines,
            build_odds_fields(chance, outcomes, serialize_chances(odds_by_difficulty)),
        )


@dataclass(kw_only=True, slots=True)
class PreparedSkillToHit(PreparedZenithRoll):
    """The d% roll of an attack, whose END is paid with it."""

    @override
    def roll_dice(self, dice: Source) -> ZenithResult:
        assert self.character
        result = PreparedZenithRoll.roll_dice(self, dice)
        end_left = self.character.get_balance(END) - self.end_cost
        return replace(result, paid=True, end_left=end_left) if self.end_cost else result

    @override
    def pay_costs(self, ctx: Context, visible_roll: VisibleRoll) -> VisibleRoll:
        endurance_service.deduct_end(ctx, visible_roll.roll, self.end_cost)
        return visible_roll


class ZenithCheck(Check):
    """A d% check against a power, a sheet value or a number."""

    result_type = ZenithResult
    option_types = (ZenithOptions, PushOption, UntrainedOption)
    accepts_numeric_difficulty = False

    def __init__(self, is_attack: bool = False) -> None:
        self._is_attack = is_attack

    @override
    def list_difficulties(self, ctx: Context) -> Sequence[str]:
        return [difficulty.value for difficulty in Difficulty]

    @override
    def uses_scene_difficulty(self, ctx: Context) -> bool:
        return True

    @override
    def list_option_values(
        self, character: Character, request: CheckRequest
    ) -> Mapping[str, Collection[str]]:
        power = character.sheet[POWERS].get(names.normalize_name(request.name))
        return {"specialty": power.specialties if power else (), "push": _USUAL_PUSHES}

    @override
    def get_shared_options(self, request: CheckRequest) -> tuple[object, ...]:
        options = request.get_options(UntrainedOption)
        return (options,) if options.untrained else ()

    @override
    def build_roll(
        self, ctx: Context, character: Character | None, request: CheckRequest
    ) -> PreparedZenithRoll:
        options = request.get_options(ZenithOptions)
        push = request.get_options(PushOption).push or 0
        difficulty = request.parse_difficulty("Zenith-3", Difficulty) or Difficulty.MODERATE
        task = options.build_task(difficulty, request.modifier.total)
        if (push or self._is_attack) and task.routine:
            task = replace(task, difficulty=Difficulty.ROUTINE, routine=False)
        if ctx.caller.answers.get(_UNTRAINED_ANSWER_KEY) == request.name:
            request = request.with_options(UntrainedOption, untrained=True)
        target, power = _resolve_target(ctx, character, request, task)
        end_cost = endurance_service.calculate_total_cost(character, target.skill, power, push)
        # Check before rolling, so that a roll for several characters can skip this one.
        if character and (push or self._is_attack):
            endurance_service.require_affordable(character, end_cost, request)
        return (PreparedSkillToHit if self._is_attack else PreparedZenithRoll)(
            check_request=request if request.get_options(UntrainedOption).untrained else None,
            character=character,
            redaction=Redaction.OPTIONS if request.purpose is CheckPurpose.REQUEST else None,
            target=target,
            default_use=power.default_use if power else "",
            end_cost=end_cost,
            push=push,
            has_explicit_difficulty=request.difficulty is not None,
        )


POWER_SKILL_CHECK = ZenithCheck()
SKILL_TO_HIT_CHECK = ZenithCheck(is_attack=True)


def _resolve_target(
    ctx: Context, character: Character | None, request: CheckRequest, task: Task
) -> tuple[Target, Power | None]:
    """Return the target for `request`, and the power that it refers to, if any."""
    name, specialty = request.name, request.get_options(ZenithOptions).specialty
    offset = ctx.campaign.rules[ZenithRules].offset
    if character is None or text_parsing.is_number(name):
        check = SkillCheck(text_parsing.parse_int(name), task, bool(specialty), offset=offset)
        return Target.from_check(check, None, specialty), None

    powers = character.sheet[POWERS]
    values = character.sheet.values
    key = names.normalize_name(name)
    if key not in powers and key not in values:
        names_by_key = index_specialties(powers)
        names_by_key |= get_names_by_key(values) | {
            key: power.name for key, power in powers.items()
        }
        matched_key = _match_name(name, names_by_key)
        if matched_key is None:
            validate_roll_name(ctx, character, name)
            if not request.get_options(UntrainedOption).untrained:
                raise _build_untrained_prompt(name, names_by_key)
            _reject_specialty(specialty)
            check = SkillCheck(AVERAGE_SKILL, task, offset=offset)
            return Target.from_check(check, names.check_name(name), UNTRAINED_LABEL), None
        key = matched_key
        if key not in powers and key not in values:
            key, specialty = (
                _find_power_with_specialty(powers, names_by_key[key]),
                names_by_key[key],
            )
    if key not in powers:
        key = resolve_percentage_key(values, key)
        validate_roll_name(ctx, character, values[key].name)
        _reject_specialty(specialty)
        return Target.from_check(
            SkillCheck(get_effective_value(values, key), task, offset=offset), values[key].name
        ), None

    power, breakdown = powers[key], build_power_sheet(ctx, character).get_breakdown(key)
    if specialty:
        names_by_key = names.index_by_key(power.specialties)
        hint = "Request it with `/power specialty`."
        specialty = names_by_key[
            names.match_or_raise(specialty, names_by_key, "specialty of that power", hint)
        ]
    if power.pending_cost:
        raise MissingTableDataError(MissingCost(power.pending_cost.label))
    is_expert = bool(breakdown and breakdown.training.expert)
    uses_house_tables = bool(breakdown and breakdown.uses_house_tables)
    skill = breakdown.require_skill() if breakdown else power.skill or 0
    check = SkillCheck(skill, task, bool(specialty), is_expert, offset)
    return Target.from_check(check, power.name, specialty, uses_house_tables), power


def _match_name(name: str, names_by_key: Mapping[str, str]) -> str | None:
    """Return the key that `name` abbreviates. The game's own names abbreviate nothing else."""
    if load_game_schema().find_field(name):
        return names.expand_abbreviation(name, names_by_key)
    return names.match_prefix(name, names_by_key, "power or value", stat=True)


def _build_untrained_prompt(name: str, names_by_key: Mapping[str, str]) -> AmbiguousInputError:
    hint = "Add it with `/power add` or `/character set`, or roll it untrained."
    return AmbiguousInputError(
        str(names.build_unknown_name_error(name, names_by_key, "power or value", hint)),
        [Choice("Untrained", {_UNTRAINED_ANSWER_KEY: name})],
    )


def _reject_specialty(specialty: str | None) -> None:
    if specialty:
        raise Refusal("Only a power has specialties. Use `modifier:30` for the same effect.")


def index_specialties(powers: Powers) -> dict[str, str]:
    """Return the specialty names of all `powers`, by normalized name."""
    return names.index_by_key(
        specialty for power in powers.values() for specialty in power.specialties
    )


def _find_power_with_specialty(powers: Powers, specialty: str) -> str:
    matching_keys = [
        key
        for key, power in powers.items()
        if names.normalize_name(specialty) in names.index_by_key(power.specialties)
    ]
    if len(matching_keys) > 1:
        suggested_command = format_inline_code(
            f"/zenith roll skill:{powers[matching_keys[0]].name} specialty:{specialty}"
        )
        raise Refusal(
            f"{quote_user_text(specialty)} is a specialty of more than one power. "
            f"Use {suggested_command}."
        )
    return matching_keys[0]
