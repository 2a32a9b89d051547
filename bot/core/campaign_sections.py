"""Campaign-scoped sections, which share the history and undo of sheet sections."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields, replace
from enum import Enum
from typing import Any, override

from bot.core.context import Context
from bot.model.campaign import HouseRules
from bot.model.change import CAMPAIGN_SHEET_NUMBER
from bot.model.character import Character
from bot.model.keyed_section import RowPerEntrySection
from bot.model.sheet import SECTIONS, Section, Sheet
from bot.store import sections
from rules import text_parsing
from rules.refusal import Refusal

type Setting = bool | int | str
# Entry keys, by their section's kind.
type KeysBySection = Mapping[str, Collection[str]]


def format_setting(setting: Setting | None) -> str:
    return "none" if setting == "" else str(setting)


class CampaignSection[T](Section[T]):
    """A campaign-scoped section. Only GMs can see changes to a `secret` one."""

    is_campaign_scoped = True
    secret = False

    def load_all(self, ctx: Context) -> Mapping[str, T]:
        return sections.load_section(ctx.tx, ctx.campaign.id, self)

    def save_all(self, ctx: Context, entries: Mapping[str, T]) -> None:
        sections.save_section(ctx.tx, ctx.campaign.id, self, entries)

    def is_secret(self, entry: T) -> bool:
        return self.secret

    def load_entries(self, ctx: Context, keys: Iterable[str]) -> Mapping[str, T]:
        """Return at least the entries with `keys`."""
        return self.load_all(ctx)

    def save_entries(self, ctx: Context, keys: Collection[str], entries: Mapping[str, T]) -> None:
        """Store the modified `entries` that `load_entries` returned for `keys`."""
        self.save_all(ctx, entries)


class KeyedSection[T](CampaignSection[T], RowPerEntrySection[T]):
    """A campaign's section of large entries, each stored by itself and loaded by its key.

    Change it with `history.record_entries`.
    """

    def get_titles(self, ctx: Context, include_secret: bool = True) -> dict[str, str]:
        """Return the titles by key, without loading any entry."""
        headers = sections.list_entries(ctx.tx, ctx.campaign.id, self).items()
        return {key: header.title for key, header in headers if include_secret or not header.secret}

    def get_entry(self, ctx: Context, key: str) -> T | None:
        """Return the entry with `key`, even if it is secret, or None."""
        return sections.load_entry(ctx.tx, ctx.campaign.id, self, key)

    @override
    def load_all(self, ctx: Context) -> Mapping[str, T]:
        return self.load_entries(ctx, self.get_titles(ctx))

    @override
    def save_all(self, ctx: Context, entries: Mapping[str, T]) -> None:
        self.save_entries(ctx, {*self.get_titles(ctx), *entries}, entries)

    @override
    def load_entries(self, ctx: Context, keys: Iterable[str]) -> Mapping[str, T]:
        return {key: entry for key in keys if (entry := self.get_entry(ctx, key)) is not None}

    @override
    def save_entries(self, ctx: Context, keys: Collection[str], entries: Mapping[str, T]) -> None:
        changed = {key: entries.get(key) for key in keys}
        sections.save_entries(ctx.tx, ctx.campaign.id, self, changed, ctx.allocate_document_number)


class _SettingsSection(CampaignSection[Setting]):
    """The campaign's name and house rules as entries, stored in the campaign's row."""

    @override
    def format_change(self, key: str, old: Setting | None, new: Setting | None) -> str:
        return f"{key} {format_setting(old)} → {format_setting(new)}"

    @override
    def validate_entry(self, key: str, entry: Setting) -> None:
        text_parsing.check_lines(key, str(entry))

    @override
    def load_all(self, ctx: Context) -> dict[str, Setting]:
        settings = ctx.games.get_settings(ctx.campaign).items()
        rules = {name: rule.value if isinstance(rule, Enum) else rule for name, rule in settings}
        return {"name": ctx.campaign.name, **rules}

    @override
    def save_all(self, ctx: Context, entries: Mapping[str, Setting]) -> None:
        rule_sets = [ctx.campaign.rules[rule_set_type] for rule_set_type in ctx.games.rule_sets]
        try:
            new_rule_sets = tuple(_with_settings(rule_set, entries) for rule_set in rule_sets)
        except ValueError:
            raise Refusal("This version of Knackbot does not have that setting.") from None
        name = str(entries.get("name", ctx.campaign.name))
        ctx.save_campaign(
            ctx.campaign._replace(name=name, rules=HouseRules(new_rule_sets))
        ).validate()


def _with_settings(rule_set: Any, entries: Mapping[str, Setting]) -> Any:
    field_names = (rule.name for rule in fields(rule_set) if rule.name in entries)
    return replace(
        rule_set, **{name: type(getattr(rule_set, name))(entries[name]) for name in field_names}
    )


SETTINGS = _SettingsSection("settings", Setting, noun="house rule", count_label="house rules")


def load_campaign_sheet(ctx: Context, keys_by_section: KeysBySection) -> Character:
    """Return the campaign as a `Character` whose sheet has at least the given entries."""
    sheet = Sheet()
    for section in map(_get_campaign_section, keys_by_section):
        sheet = sheet.with_entries(
            section, section.load_entries(ctx, keys_by_section[section.kind])
        )
    return Character(CAMPAIGN_SHEET_NUMBER, ctx.campaign.name, "", sheet=sheet)


def save_campaign_sheet(ctx: Context, changed: Character, keys_by_section: KeysBySection) -> None:
    """Store the given entries of `changed`, which came from `load_campaign_sheet`."""
    for section in map(_get_campaign_section, keys_by_section):
        section.save_entries(ctx, keys_by_section[section.kind], changed.sheet[section])


def _get_campaign_section(kind: str) -> CampaignSection[Any]:
    section = SECTIONS[kind]
    assert isinstance(section, CampaignSection)
    return section


def confirm_entry_change(
    ctx: Context, verb: str, reason: str, consequence: str, subject: str
) -> None:
    """Ask before replacing or removing an entry. The answer applies only to `subject`."""
    ctx.caller.require_confirmation(f"{reason} {verb} it?{consequence}", verb, subject)
