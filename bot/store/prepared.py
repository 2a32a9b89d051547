"""Statements that are compiled once, and then executed directly on the driver's cursor.

For a typical statement, building it and passing it through `Connection.execute` takes several times
as long as the database does.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Dialect, IteratorResult, Result, bindparam
from sqlalchemy.engine.result import SimpleResultMetaData
from sqlalchemy.sql.compiler import ExpandedState, SQLCompiler

from bot.store.sqlite_driver import BufferedConnection

type Parameters = Mapping[str, Any]
type Rows = Result[*tuple[Any, ...]]

LIKE_ESCAPE = "/"
_MAX_CACHED_EXPANSIONS = 256


def bind_list(name: str) -> Any:
    """Return the parameter `name` for an IN clause. Its value is any collection."""
    return bindparam(name, expanding=True)


def escape_like(text: str) -> str:
    """Return a pattern that matches `text` literally, in a LIKE with `escape=LIKE_ESCAPE`."""
    return re.sub(f"[%_{LIKE_ESCAPE}]", rf"{LIKE_ESCAPE}\g<0>", text)


class _Compilation(NamedTuple):
    """A compiled statement, its `bind_list` parameters, and the format of its result."""

    compiler: SQLCompiler
    list_names: tuple[str, ...]
    result_metadata: SimpleResultMetaData


class PreparedStatement:
    """A statement to store in a constant, whose variable values are all `bindparam`s.

    Each of `optional_filters` is added to the WHERE clause only if the parameter with its name is
    passed and is not None. `access_filters` are selected in the same way, but if there are any,
    selecting none raises `KeyError`. An INSERT or an UPDATE sets the columns that are passed.
    `build_outer_query` receives the filtered statement, and returns the query to execute instead.
    Values reach the driver unconverted.
    """

    def __init__(
        self,
        statement: Any,
        build_outer_query: Callable[[Any], Any] | None = None,
        /,
        access_filters: Mapping[str, ColumnElement[bool]] = frozendict(),
        **optional_filters: ColumnElement[bool],
    ) -> None:
        self.statement = statement
        self._build_outer_query = build_outer_query
        self._access_filters = access_filters
        self._filters = {**access_filters, **optional_filters}
        self._compilations: dict[tuple[str, ...], _Compilation] = {}

    def replace_statement(
        self, statement: Any, build_outer_query: Callable[[Any], Any] | None = None
    ) -> PreparedStatement:
        """Return `statement`, prepared with the same filters."""
        return PreparedStatement(
            statement, build_outer_query, self._access_filters, **self._filters
        )

    def bind_rows(
        self, dialect: Dialect, rows: Sequence[Parameters]
    ) -> tuple[str, list[tuple[Any, ...]]]:
        """Return the SQL, and the positional values for each of `rows`, which have equal keys."""
        return _bind_rows(self._get_compilation(dialect, rows[0]), rows)

    def fetch_rows(self, connection: Connection, parameters: Parameters) -> Rows:
        """Execute the statement, and return its buffered rows."""
        compilation = self._get_compilation(connection.dialect, parameters)
        rows = _execute_sql(connection, *_bind_rows(compilation, [parameters]))
        return IteratorResult(compilation.result_metadata, iter(rows))

    def _get_compilation(self, dialect: Dialect, parameters: Parameters) -> _Compilation:
        filters = self._filters
        names = [
            name for name, value in parameters.items() if value is not None or name not in filters
        ]
        key = (dialect.name, *names)
        if key not in self._compilations:
            if self._access_filters and self._access_filters.keys().isdisjoint(names):
                raise KeyError(f"one of the parameters {[*self._access_filters]} is required")
            conditions = [condition for name, condition in filters.items() if name in names]
            statement = self.statement.where(*conditions) if conditions else self.statement
            if self._build_outer_query:
                statement = self._build_outer_query(statement)
            self._compilations[key] = _compile_statement(statement, dialect, names)
        return self._compilations[key]


def defer_sql(connection: Connection, sql: str, rows: Sequence[Sequence[Any]] = ((),)) -> None:
    """Execute `sql` for each of `rows`, at the latest before the next statement or the commit.

    If it fails, the error may therefore be raised by either of those.
    """
    driver_connection = _get_active_connection(connection).driver_connection
    if isinstance(driver_connection, BufferedConnection):
        driver_connection.defer_statement(sql, rows)
    else:
        _execute_sql(connection, sql, rows)


def _execute_sql(connection: Connection, sql: str, rows: Sequence[Sequence[Any]]) -> Sequence[Any]:
    # The cursor needs no closing, because it buffers its result.
    cursor = _get_active_connection(connection).cursor()
    try:
        if len(rows) == 1:
            cursor.execute(sql, rows[0])
        else:
            cursor.executemany(sql, rows)
    except BaseException as error:
        # As in `Connection.execute`: wrap the error, and invalidate a broken connection's pool.
        connection._handle_dbapi_exception(error, None, None, cursor, None)
    result_rows: Sequence[Any] = cursor.fetchall()
    return result_rows


def _get_active_connection(connection: Connection) -> Any:
    if not connection.in_transaction():
        connection.begin()
    return connection.connection


def _compile_statement(statement: Any, dialect: Dialect, names: list[str]) -> _Compilation:
    # `for_executemany` omits the RETURNING clause that would fetch a generated key.
    compiler = statement.compile(dialect=dialect, column_keys=names, for_executemany=True)
    list_names = {
        name for bind, name in compiler.bind_names.items() if bind.required and bind.expanding
    }
    columns = statement.exported_columns
    converters = [
        column.type.dialect_impl(dialect).result_processor(dialect, None) for column in columns
    ]
    metadata = SimpleResultMetaData(
        columns.keys(), _processors=converters if any(converters) else None
    )
    return _Compilation(compiler, tuple(list_names), metadata)


def _bind_rows(
    compilation: _Compilation, rows: Sequence[Parameters]
) -> tuple[str, list[tuple[Any, ...]]]:
    compiler, list_names, _ = compilation
    expansion = _expand_lists(compiler, *[(name, len(rows[0][name])) for name in list_names])
    value_rows = []
    for row in rows:
        values = {**expansion.parameters, **row}
        for name in list_names:
            values.update(zip(expansion.parameter_expansion[name], row[name], strict=True))
        value_rows.append(tuple(map(values.__getitem__, expansion.positiontup or ())))
    return expansion.statement, value_rows


@lru_cache(maxsize=_MAX_CACHED_EXPANSIONS)
def _expand_lists(compiler: SQLCompiler, *list_lengths: tuple[str, int]) -> ExpandedState:
    """Return the SQL with a placeholder for each list item, and the statement's literal values."""
    variables = {name: None for bind, name in compiler.bind_names.items() if bind.required}
    lists = {name: [None] * length for name, length in list_lengths}
    expansion = compiler.construct_expanded_state(variables | lists, escape_names=False)
    # An omitted parameter must raise `KeyError`, and not become NULL.
    literals = {
        name: value for name, value in expansion.parameters.items() if name not in variables
    }
    return expansion._replace(parameters=literals)
