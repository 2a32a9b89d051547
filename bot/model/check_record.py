"""The stored form of a check request, from which a roll can be repeated or amended."""

from dataclasses import field

from bot.model.serialization import Versioned, register_stored
from rules import limits, text_parsing
from rules.dice.random_source import Draw
from rules.modifiers import Modifier
from rules.value_type import value_type

MAX_SUMMARY_LENGTH = 400


@value_type
class Amendment:
    """How a roll differs from the rolls that it replaced, whose numbers are oldest first.

    `summary` is plain text that anyone who can see the roll may read. `spends` are the numbers of
    the changes that were carried over. `unused_draws` are kept for a later amendment.
    """

    replaced_rolls: tuple[int, ...]
    summary: str
    spends: tuple[int, ...] = ()
    unused_draws: list[Draw] = field(default_factory=list)


@register_stored("asked", version=2)
@value_type
class StoredCheckRequest:
    """A check's name and options (`terms`) as entered, with its targets by number.

    `modifier` is the one displayed, and `entered_modifier` is set if the check added to it.
    `revisions` are those of the roller's sheet, if any, and then of the targets'. They are None in
    version 1, and for a roll that no check can rebuild. `check` is the key of a registered check.
    `is_requested` is whether its options were a GM's, as in a request, an attempt or a contest.
    `is_inline` is whether it was rolled in a post.
    """

    name: str
    difficulty: str | None = None
    modifier: Modifier = Modifier()
    targets: tuple[int, ...] = ()
    terms: tuple[Versioned[object], ...] = ()
    repeatable: bool = True
    revisions: tuple[int, ...] | None = None
    check: str | None = None
    is_requested: bool = False
    entered_modifier: Modifier | None = None
    scene_difficulty: str | None = None
    amendment: Amendment | None = None
    is_inline: bool = False

    def validate(self) -> None:
        parts = (*self.modifier.parts, *(self.entered_modifier or Modifier()).parts)
        text_parsing.check_lines(
            *(part.name for part in parts), max_length=limits.MAX_REQUEST_LENGTH
        )
        limits.check_range(*self.targets, *self.revisions or ())
        if amendment := self.amendment:
            limits.require_condition(amendment.replaced_rolls, "An amendment replaces no roll.")
            limits.check_range(*amendment.replaced_rolls, *amendment.spends)
            text_parsing.check_lines(amendment.summary, max_length=MAX_SUMMARY_LENGTH)
