"""The `/zenith` commands."""

from functools import partial
from typing import Annotated

from bot.commands.base import Cog, component_handler, slash_command
from bot.commands.check_options import CommonOddsOptions, CommonRollOptions
from bot.commands.common_options import NO_MODIFIER, ModifierOption
from bot.commands.options import OptionInfo
from bot.core.checks import CheckRequest
from bot.core.context import Context
from bot.core.uploads import read_spreadsheet
from bot.features.campaigns.render import render_settings_update
from bot.features.campaigns.service import update_settings
from bot.games.zenith import (
    autocomplete,
    conversion_render,
    endurance_service,
    sections,
    table_file_format,
    table_render,
    table_service,
)
from bot.games.zenith.check import POWER_SKILL_CHECK, PushOption, ZenithOptions
from bot.games.zenith.house_rules import TableSource
from bot.model.caller import Caller, Upload
from bot.model.entity_ref import EntityRef
from bot.ui.reply import Reply
from rules import text_parsing
from rules.refusal import Refusal
from rules.value_type import value_type
from rules.zenith.check import Difficulty
from rules.zenith.conversion import Scale, convert_score
from rules.zenith.tables import BookTable, Table


@value_type(kw_only=True)
class RollOptions:
    """The options shared by `/zenith roll` and `/zenith odds`."""

    skill: Annotated[
        str,
        OptionInfo(
            "A power, a value on the sheet, or a number", autocomplete.suggest_powers_and_values
        ),
    ]
    difficulty: Annotated[
        Difficulty | None,
        OptionInfo("Moderate by default. If you leave it out, the odds list every difficulty"),
    ] = None
    modifier: ModifierOption = NO_MODIFIER
    terms: ZenithOptions

    def build_request(self, _: Context, *extra_options: PushOption) -> CheckRequest:
        return CheckRequest(
            self.skill, self.difficulty, self.modifier, options=(self.terms, *extra_options)
        )


class ZenithCog(Cog):
    """The subcommands of `/zenith`."""

    group = "zenith"
    description = "Zenith-3 Power Skills"

    @slash_command("roll")
    async def roll_skill(
        self,
        caller: Caller,
        options: RollOptions,
        push: PushOption,
        common_options: CommonRollOptions,
    ) -> Reply:
        """Roll a power skill on d%"""
        return await common_options.run_roll(
            self.actions, caller, POWER_SKILL_CHECK, lambda ctx: options.build_request(ctx, push)
        )

    @component_handler("pay_end")
    async def on_pay_end(self, caller: Caller, campaign_id: int, roll_ref: EntityRef) -> Reply:
        return await self.actions.write_in_campaign(
            caller, endurance_service.pay_end_cost, campaign_id, roll_ref
        )

    @slash_command("odds")
    async def show_odds(
        self, caller: Caller, options: RollOptions, common_options: CommonOddsOptions
    ) -> Reply:
        """Show the odds of a power skill"""
        return await common_options.run_odds(
            self.actions, caller, POWER_SKILL_CHECK, options.build_request
        )

    @slash_command("table")
    async def show_or_edit_table(
        self,
        caller: Caller,
        table: Annotated[BookTable, OptionInfo("The table to show or change")],
        file: Annotated[
            Upload | None,
            OptionInfo("GM: a spreadsheet of the whole table, with the codes across the top"),
        ] = None,
        code: Annotated[str | None, OptionInfo("A cell's column, A to J")] = None,
        row: Annotated[
            int | None, OptionInfo("A cell's row: the basis, improvement or base skill")
        ] = None,
        value: Annotated[int | None, OptionInfo("GM: the number to put in the cell")] = None,
    ) -> Reply:
        """Show a table, import it, or enter one cell"""
        lookup_table, has_cell_options = Table(table), (code, row, value) != (None, None, None)
        if file and has_cell_options:
            raise Refusal("Give either a `file`, or one cell's `code`, `row` and `value`.")
        if file:
            reader = partial(table_file_format.parse_table_file, table=lookup_table)
            columns = await read_spreadsheet(
                self.actions, caller, table_service.require_edit_permission, file, reader
            )
            await self.actions.write_in_campaign(
                caller, table_service.import_table, lookup_table, columns
            )
            return table_render.render_table_imported(lookup_table, columns)
        if not has_cell_options:
            return table_render.render_table(
                lookup_table, await self.actions.run_read(caller, sections.load_tables)
            )
        cell = table_service.parse_cell(lookup_table, code, row)
        if value is None:
            return table_render.render_cell(
                cell, await self.actions.run_read(caller, table_service.get_cell_value, cell)
            )
        await self.actions.write_in_campaign(caller, table_service.set_cell, cell, value)
        return table_render.render_cell_entered(cell, value)

    @component_handler("cell")
    async def on_enter_cell(self, caller: Caller, table: Table, code: str, row: int) -> Reply:
        cell = table_service.parse_cell(table, code, row)
        await self.actions.run_read(caller, table_service.require_missing_cell, cell)
        return table_render.render_cell_modal(cell)

    @component_handler("filled")
    async def on_submit_cell(
        self, caller: Caller, table: Table, code: str, row: int, value: str
    ) -> Reply:
        cell, number = table_service.parse_cell(table, code, row), text_parsing.parse_int(value)
        await self.actions.write_in_campaign(caller, table_service.fill_missing_cell, cell, number)
        return table_render.render_cell_entered(cell, number)

    @component_handler("filled_again")
    async def on_retry_cell(
        self, caller: Caller, table: Table, code: str, row: int, value: str
    ) -> Reply:
        return table_render.render_cell_modal(table_service.parse_cell(table, code, row), value)

    @component_handler("house")
    async def on_use_house_tables(self, caller: Caller) -> Reply:
        return render_settings_update(
            *await self.actions.write_in_campaign(
                caller, update_settings, {"tables": TableSource.HOUSE}
            )
        )

    @component_handler("tables")
    async def on_show_table_instructions(self, caller: Caller) -> Reply:
        return table_render.render_table_instructions()

    @slash_command("convert")
    async def convert_value(
        self,
        caller: Caller,
        value: Annotated[int, OptionInfo("The number to convert")],
        scale: Annotated[
            Scale,
            OptionInfo("The scale that the number is on. Choose percent to convert back to d20"),
        ],
        dice: Annotated[
            str | None, OptionInfo("The other game's dice, for a roll or a skill with no maximum")
        ] = None,
        low: Annotated[
            int | None, OptionInfo("For a skill: the other game's lowest skill level")
        ] = None,
        average: Annotated[
            int | None, OptionInfo("For a skill: the other game's average skill level")
        ] = None,
        high: Annotated[
            int | None, OptionInfo("For a skill: the other game's highest skill level")
        ] = None,
    ) -> Reply:
        """Convert a score, roll or skill from another game"""
        return conversion_render.render_conversion(
            value, scale, convert_score(value, scale, dice, low, average, high)
        )
