"""A sheet's values, grouped by their role in its schema."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from rules import names
from rules.sheets.schema import Field, Role, Schema
from rules.sheets.variables import SheetVariables, list_variables
from rules.values import Value


def group_values(
    variables: SheetVariables, common_fields: Mapping[str, Field]
) -> defaultdict[Role | None, list[Value]]:
    """Group the sheet's values. Those of the schema are first, in its order; skills are by name.

    The key None has the plain values. A pool that has no maximum gets the schema's.
    `common_fields`, by key, apply to the names that the schema lacks.
    """
    schema, groups = variables.schema, defaultdict[Role | None, list[Value]](list)
    # The last operand restores the schema's definitions, and the first sets the order.
    fields = {**schema.fields_by_any_key, **common_fields, **schema.fields_by_any_key}
    indexes = {key: index for index, key in enumerate(fields)}
    for key in sorted(variables.values, key=lambda key: (indexes.get(key, len(indexes)), key)):
        value, field = variables.values[key], fields.get(key)
        if field and field.maximum is not None:
            value = replace(value, maximum=variables.get_maximum(field))
        groups[field.role if field else _infer_role(schema, value)].append(value)
    groups[Role.SKILL].sort(key=lambda value: names.normalize_name(value.name))
    return groups


def list_derived_values(variables: SheetVariables) -> list[Value]:
    """Return the attributes and stats that the sheet lacks, but that follow from its values."""
    return [
        Value(field.name, score)
        for field in _list_missing_fields(variables, Role.ATTRIBUTE, Role.STAT)
        if list_variables(field.default or 0) and (score := variables.get_score(field)) is not None
    ]


def list_rollable_names(variables: SheetVariables, common_fields: Mapping[str, Field]) -> list[str]:
    """Return the sheet's skills, attributes and plain values, and then its untrained skills."""
    groups = group_values(variables, common_fields)
    # A plain value is probably a skill only if the schema lists none.
    lists_skills = any(variables.schema.list_fields(Role.SKILL))
    roles = (
        (Role.SKILL, Role.ATTRIBUTE, None) if lists_skills else (Role.SKILL, None, Role.ATTRIBUTE)
    )
    return [
        *(value.name for role in roles for value in groups[role]),
        *(
            field.name
            for field in _list_missing_fields(variables, Role.SKILL)
            if variables.get_score(field) is not None
        ),
    ]


def _infer_role(schema: Schema, value: Value) -> Role | None:
    if value.maximum is not None:
        return Role.POOL
    return Role.SKILL if value.attribute or schema.open_skills else None


def _list_missing_fields(variables: SheetVariables, *roles: Role) -> list[Field]:
    fields = variables.schema.list_fields(*roles)
    return [field for field in fields if not field.find_value(variables.values)]
