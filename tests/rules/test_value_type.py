"""The `value_type` decorator."""

from dataclasses import field, replace

from rules.value_type import value_type


@value_type
class Point:
    x: int
    y: int = 0
    cache: tuple = field(default=(), compare=False, repr=False)


@value_type(kw_only=True)
class LabeledPoint(Point):
    label: str = ""


@value_type
class Marker:
    pass


def test_equality_and_hash_use_the_compared_fields():
    assert {Point(1, 2), Point(1, 2, (3,)), Point(2, 1)} == {Point(1, 2), Point(2, 1)}
    assert Point(1, 2) != Point(1, 3)
    assert {Marker(), Marker()} == {Marker()}


def test_subclass_compares_its_own_fields_and_differs_from_its_base():
    assert LabeledPoint(1, label="a") != LabeledPoint(1, label="b")
    assert LabeledPoint(1) != Point(1)
    assert replace(LabeledPoint(1, label="a"), x=2) == LabeledPoint(2, label="a")


def test_repr_omits_hidden_fields():
    assert repr(LabeledPoint(1, 2, (3,), label="a")) == "LabeledPoint(x=1, y=2, label='a')"
