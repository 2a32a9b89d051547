import pytest
from sqlalchemy import bindparam, select, true

from bot.store.prepared import LIKE_ESCAPE, PreparedStatement, bind_list, escape_like
from bot.store.schema import facts

NAMES = ["100%", "1000", "a/b", "a_c", "abc"]
SELECT_NAMES = PreparedStatement(
    select(facts.c.name).where(facts.c.value == bindparam("value")).order_by(facts.c.name),
    names=facts.c.name.in_(bind_list("names")),
    part=facts.c.name.contains(bindparam("part"), escape=LIKE_ESCAPE),
)


@pytest.fixture
async def list_names(store):
    rows = [{"name": name, "value": "x"} for name in NAMES]
    await store.run_write(None, lambda tx, _: tx.insert_rows(facts, rows))
    return lambda **parameters: store.run_read(
        None, lambda tx: tx.execute_read(SELECT_NAMES, **parameters).scalars().all()
    )


async def test_optional_filter_applies_unless_its_parameter_is_none(list_names):
    assert await list_names(value="x") == NAMES
    assert await list_names(value="x", names=None) == NAMES
    assert await list_names(value="x", names=[]) == []
    assert await list_names(value="x", names={"abc"}) == ["abc"]
    assert await list_names(value="x", names=("abc", "1000")) == ["1000", "abc"]
    assert await list_names(value="x", names=("abc", "1000"), part="b") == ["abc"]
    assert await list_names(value=None) == []


async def test_escaped_pattern_matches_literally(list_names):
    for part, expected in (("%", ["100%"]), ("_", ["a_c"]), ("/", ["a/b"])):
        assert await list_names(value="x", part=escape_like(part)) == expected


async def test_omitted_parameter_raises(list_names):
    with pytest.raises(KeyError, match="value"):
        await list_names()


async def test_statement_with_access_filters_requires_one(store, list_names):
    access_filters = {"only_name": facts.c.name == bindparam("only_name"), "all_names": true()}
    query = PreparedStatement(None, access_filters=access_filters).replace_statement(
        select(facts.c.name).where(facts.c.value == "x").order_by(facts.c.name)
    )

    async def list_visible_names(**parameters):
        return await store.run_read(
            None, lambda tx: tx.execute_read(query, **parameters).scalars().all()
        )

    assert await list_visible_names(only_name="abc") == ["abc"]
    assert await list_visible_names(all_names=True) == NAMES
    for parameters in ({}, {"only_name": None}):
        with pytest.raises(KeyError, match="only_name"):
            await list_visible_names(**parameters)
