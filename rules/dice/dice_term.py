"""The parser for one dice term, and the layout of the text around it."""

from rules.dice.modifiers import TERM_TERMINATORS, parse_modifiers
from rules.dice.scanner import Scanner
from rules.dice.syntax_tree import (
    Bound,
    Dice,
    Modifier,
    Node,
    Reroll,
    check_dice_count,
)
from rules.refusal import Refusal
from rules.value_type import value_type

_COUNT_PRESERVING_MODIFIERS = frozenset({Reroll, Bound})


@value_type
class D20:
    """A pool that keeps one d20: its index in the layout, and its span in the text.

    `is_single` is true if advantage can double it. Inside a macro, the span is that of the macro's
    name, and `macro` is the macro's expression. `is_droppable` is true if an enclosing group may
    drop it.
    """

    pool_index: int
    start: int
    end: int
    is_single: bool
    macro: str | None = None
    is_droppable: bool = False


class DiceTermParser(Scanner):
    """Parses dice, and splits the text after each pool so its faces can be inserted."""

    __slots__ = ("d20s", "layout", "layout_offset", "sort_orders", "start")

    layout: list[str]
    # The offset where the expression starts, and the offset up to which `layout` is filled.
    start: int
    layout_offset: int
    d20s: tuple[D20, ...]
    sort_orders: tuple[tuple[int, int], ...]

    def begin_expression(self, start: int, layout: list[str]) -> None:
        self.offset = self.start = self.layout_offset = start
        self.layout = layout
        self.d20s = self.sort_orders = ()

    def parse_dice(
        self,
        number: Node,
        sides: Node,
        fate: bool,
        start: int,
        modifiers: tuple[Modifier, ...] = (),
    ) -> Dice:
        """Build the node for `number` dice of `sides` sides. Without `modifiers`, parse them."""
        score, sort_order = None, 0
        if not modifiers and self.text[self.offset : self.offset + 1] not in TERM_TERMINATORS:
            dice_count = number if isinstance(number, int) else None
            modifiers, score, sort_order = parse_modifiers(self, dice_count)
        dice = Dice(number, sides, fate, modifiers, score, start)
        try:
            if isinstance(number, int):
                check_dice_count(number)
            if isinstance(sides, int):
                dice.check_sides(sides)
        except Refusal as refusal:
            raise self.build_error(str(refusal), start) from None
        if sides == 20 and not score and dice.count_kept() == 1:
            is_single = number == 1 and _COUNT_PRESERVING_MODIFIERS.issuperset(map(type, modifiers))
            self.d20s += (D20(len(self.layout) - 1, start, self.offset, is_single),)
        self.end_pool(sort_order)
        return dice

    def append_to_layout(self, end: int, replacement: str = "") -> None:
        """Copy the text before `end` to the layout, and `replacement` for the rest consumed."""
        self.layout[-1] += self.text[self.layout_offset : end] + replacement
        self.layout_offset = self.offset

    def end_pool(self, sort_order: int) -> None:
        """Close the current layout segment, and record a nonzero `sort_order` for its pool."""
        if sort_order:
            self.sort_orders += ((len(self.layout) - 1, sort_order),)
        self.layout[-1] += self.text[self.layout_offset : self.offset]
        self.layout.append("")
        self.layout_offset = self.offset
