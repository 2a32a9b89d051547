"""A registry imports the registering modules before any read that could be incomplete."""

import pytest

from bot.model.registry import Registry


@pytest.fixture
def registry(monkeypatch):
    """A registry that has the key `imported`, and gains `deferred` by an import."""
    registry = Registry("toy key")
    registry.register_value("imported", 1)
    monkeypatch.setattr(
        "bot.model.registry.import_registering_modules",
        lambda *_: registry.register_value("deferred", 2),
    )
    return registry


@pytest.mark.parametrize(
    ("read_registry", "expected"),
    [
        (lambda registry: registry["deferred"], 2),
        (lambda registry: registry.get("deferred"), 2),
        (lambda registry: registry.get("unknown"), None),
        (lambda registry: "deferred" in registry, True),
        (lambda registry: [*registry], ["deferred", "imported"]),
        (lambda registry: [*registry.values()], [2, 1]),
        (len, 2),
    ],
)
def test_first_read_includes_deferred_values(registry, read_registry, expected):
    assert read_registry(registry) == expected


def test_duplicate_key_is_rejected(registry):
    with pytest.raises(TypeError, match="duplicate toy key 'imported'"):
        registry.register_value("imported", 3)
