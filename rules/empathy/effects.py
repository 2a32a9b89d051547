"""The effect of each Empathic skill, by power level and stage."""

from collections.abc import Mapping

from rules import limits, names, text_parsing
from rules.refusal import Refusal
from rules.value_type import value_type

MAX_STAGES = 20


@value_type
class Effect:
    """A skill's effect: the power level measured in `unit`, a text per stage, or both."""

    skill: str
    unit: str | None = None
    stages: tuple[str, ...] = ()


_STAGE_NUMBERS = range(1, MAX_STAGES + 1)


def _build_reading_stages(choices: str) -> tuple[str, ...]:
    return (
        "a basic reading",
        *(f"choose {stage - 1} from {choices}" for stage in _STAGE_NUMBERS[1:]),
    )


_HUMAN_CHOICES = "double the radius, one more subject and a deeper reading"
_ANIMAL_CHOICES = (
    "double the radius, all creatures of one species and one creature's exact thoughts"
)
_DEFAULTS = (
    Effect("Human Empathy", "m", _build_reading_stages(_HUMAN_CHOICES)),
    Effect("Animal Empathy", "m", _build_reading_stages(_ANIMAL_CHOICES)),
    Effect(
        "Project Thought",
        stages=(
            "a sentence",
            "a ghostly image",
            "a solid image",
            "sound as well",
            "every sense",
            "control of the subject",
        ),
    ),
    Effect(
        "Project Emotion",
        stages=(
            "the subject's INT test to resist is Routine",
            *(
                f"the subject's INT test to resist is {steps} step{'s' if steps > 1 else ''} "
                "harder than Routine"
                for steps in _STAGE_NUMBERS[:-1]
            ),
        ),
    ),
    Effect(
        "Empathic Healing",
        stages=tuple(
            f"{days} day{'s' if days > 1 else ''} less to heal" for days in _STAGE_NUMBERS
        ),
    ),
    *map(Effect, ("Computer Empathy", "Dimension Walk", "Foreboding", "Willpower Drain")),
)
DEFAULT_EFFECTS: Mapping[str, Effect] = frozendict(
    {names.normalize_name(effect.skill): effect for effect in _DEFAULTS}
)


def get_stage_text(effect: Effect, stage: int) -> str | None:
    """Return the text for `stage`. A stage beyond the last text uses the last text."""
    return effect.stages[min(stage, len(effect.stages)) - 1] if effect.stages and stage else None


def update_effect(effect: Effect, unit: str | None, stages: str | None) -> Effect:
    """Replace `unit` and the semicolon-separated `stages` unless None; `none` clears one."""
    texts = effect.stages
    if stages is not None:
        parts = [] if stages.casefold() == "none" else stages.strip("; ").split(";")
        texts = tuple(map(text_parsing.collapse_whitespace, parts))
        limits.check_count(len(texts), MAX_STAGES, "stages")
        if not all(texts):
            raise Refusal(
                "A stage has no text. Give each stage a text, as in `stages:a chill; a glimpse`."
            )
    if unit is None:
        return Effect(effect.skill, effect.unit, texts)
    return Effect(effect.skill, None if unit.casefold() == "none" else unit, texts)
