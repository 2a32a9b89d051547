"""The `/power` commands."""

from dataclasses import asdict
from fractions import Fraction
from functools import partial
from typing import Annotated

from bot.commands.base import Cog, component_handler, slash_command
from bot.commands.common_options import (
    CharacterFilterOption,
    PlayableCharacterOption,
    ReadableCharacterOption,
    SpreadsheetOption,
)
from bot.commands.options import OptionInfo
from bot.core import approvals, purchase_render
from bot.core import autocomplete as core_autocomplete
from bot.core.action_runner import offloadable, offloadable_export
from bot.core.autocomplete import allow_free_text
from bot.core.context import Context
from bot.core.uploads import read_spreadsheet
from bot.games.zenith import (
    autocomplete,
    cost_service,
    importer,
    power_edit_service,
    power_file_format,
    power_render,
    power_service,
)
from bot.games.zenith.power_edit_service import PowerChange
from bot.games.zenith.purchase_service import (
    BuyBack,
    ExpertVersion,
    PowerRequest,
    Reduction,
    Specialty,
    buy_improvement,
)
from bot.games.zenith.sections import POWERS
from bot.model.caller import Caller
from bot.ui.reply import Reply
from bot.workers.serialization import Pickled, call_and_pickle
from rules import limits
from rules.value_type import value_type
from rules.zenith.cost import LEARNING_CODES
from rules.zenith.power_editor import MAX_MODIFIERS_LENGTH, PowerDesign

_SUGGEST_LISTED_POWERS = core_autocomplete.suggest_from(
    sorted(name for power_names in LEARNING_CODES.values() for name in power_names)
)
PowerNameOption = Annotated[str, OptionInfo("The power", autocomplete.suggest_powers)]
PreviewOption = Annotated[
    bool, OptionInfo("Show the calculation and odds privately, without saving")
]


@value_type(slots=False)
class DesignOptions:
    """The options shared by `/power add` and `/power set`."""

    skill: Annotated[
        int | None,
        OptionInfo("The skill percentage, if you already know it. Use this instead of points"),
    ] = None
    points: Annotated[Fraction | None, OptionInfo("Character points, before cost modifiers")] = None
    base_cost: Annotated[
        Fraction | None, OptionInfo("Cost per level, which sets the class code")
    ] = None
    kind: Annotated[
        str | None,
        OptionInfo(
            "The power's name in the rules, such as Darkness for a Shadow Cloak",
            allow_free_text(_SUGGEST_LISTED_POWERS),
        ),
    ] = None
    basis: Annotated[
        str | None,
        OptionInfo(
            "What the skill is based on: a sheet value, or a formula such as 8+@STR. "
            "INT# by default",
            core_autocomplete.suggest_values,
        ),
    ] = None
    code: Annotated[str | None, OptionInfo("Learning code a to j, if the power is not listed")] = (
        None
    )
    modifiers: Annotated[
        str | None,
        OptionInfo("Cost modifiers, such as +1, -2, x3, /4", max_length=MAX_MODIFIERS_LENGTH),
    ] = None
    bought: Annotated[
        int | None, OptionInfo("Improvement that was already bought. No skill points are spent")
    ] = None
    focus: Annotated[
        bool | None, OptionInfo("Whether it is a focus: a gadget bought with character points")
    ] = None
    congruent: Annotated[
        str | None,
        OptionInfo(
            "Another power whose skill this power shares. Type none to stop sharing",
            autocomplete.suggest_powers,
        ),
    ] = None
    default_use: Annotated[
        str | None, OptionInfo("What happens on a failure", max_length=limits.MAX_COMMENT_LENGTH)
    ] = None
    damage: Annotated[
        str | None,
        OptionInfo(
            "Makes it a weapon: 12d6, 12d6 energy or 2½d6 killing. Type none to remove it",
            max_length=limits.MAX_NAME_LENGTH,
        ),
    ] = None
    end: Annotated[
        str | None,
        OptionInfo(
            "Its END cost, which can be 0. Type none to calculate it from the points",
            max_length=limits.MAX_NAME_LENGTH,
        ),
    ] = None


@offloadable
def _run_import(ctx: Context, parsed_file: Pickled[power_file_format.PowerFile]) -> Reply:
    rows, ignored = ctx.load_pickled(parsed_file)
    return power_render.render_powers_imported(importer.import_powers(ctx, rows), ignored)


@offloadable_export
def _run_export(ctx: Context, character: str | None) -> Reply:
    return power_render.render_powers_exported(POWERS.export_spreadsheet(ctx, character))


class PowerCog(Cog):
    """The subcommands of `/power`."""

    group = "power"
    description = "Zenith-3 powers and their skills"

    @slash_command("add")
    async def add_power(
        self,
        caller: Caller,
        name: Annotated[
            str, OptionInfo("The power's name", allow_free_text(_SUGGEST_LISTED_POWERS))
        ],
        options: DesignOptions,
        preview: PreviewOption = False,
        character: PlayableCharacterOption = None,
    ) -> Reply:
        """Add a power and calculate its skill"""
        change = PowerChange(name, PowerDesign(**asdict(options)), new=True)
        return await self.actions.write_in_campaign(
            caller, power_edit_service.edit_power, change, preview, character
        )

    @slash_command("set")
    async def update_power(
        self,
        caller: Caller,
        name: PowerNameOption,
        options: DesignOptions,
        rename: Annotated[str | None, OptionInfo("A new name")] = None,
        correction: Annotated[
            bool, OptionInfo("You are fixing a mistake, so keep all bought improvement")
        ] = False,
        preview: PreviewOption = False,
        character: PlayableCharacterOption = None,
    ) -> Reply:
        """Change a power"""
        change = PowerChange(
            name, PowerDesign(**asdict(options)), rename=rename, correction=correction
        )
        return await self.actions.write_in_campaign(
            caller, power_edit_service.edit_power, change, preview, character
        )

    @slash_command("show")
    async def show_power(
        self,
        caller: Caller,
        name: Annotated[
            str | None, OptionInfo("The power; leave out to list all", autocomplete.suggest_powers)
        ] = None,
        character: ReadableCharacterOption = None,
    ) -> Reply:
        """Show how a power's skill is calculated"""
        return power_render.render_power_or_list(
            await self.actions.run_read(caller, power_service.get_power_view, name, character)
        )

    @slash_command("remove")
    async def remove_power(
        self, caller: Caller, name: PowerNameOption, character: PlayableCharacterOption = None
    ) -> Reply:
        """Take a power off a sheet"""
        return power_render.render_power_removed(
            *await self.actions.write_in_campaign(
                caller, power_service.remove_power, name, character
            )
        )

    @slash_command("buy")
    async def buy_power_improvement(
        self,
        caller: Caller,
        name: PowerNameOption,
        improvement: Annotated[int, OptionInfo("How much more improvement to buy")],
        character: PlayableCharacterOption = None,
    ) -> Reply:
        """Spend skill points on improvement"""
        return purchase_render.render_purchase(
            await self.actions.write_in_campaign(
                caller, buy_improvement, name, improvement, character
            )
        )

    @slash_command("reduce")
    async def reduce_power(
        self,
        caller: Caller,
        name: PowerNameOption,
        by: Annotated[int, OptionInfo("How many points to lower the base skill by")],
        story: Annotated[
            str,
            OptionInfo("The story arc for buying it back", max_length=limits.MAX_COMMENT_LENGTH),
        ],
        character: PlayableCharacterOption = None,
    ) -> Reply:
        """Lower a power's skill to gain skill points, with the GM's approval"""
        return await self._request_approval(caller, Reduction(name, by), character, story)

    @slash_command("buyback")
    async def buy_back_reduction(
        self, caller: Caller, name: PowerNameOption, character: PlayableCharacterOption = None
    ) -> Reply:
        """Buy back your reduction, with the GM's approval"""
        return await self._request_approval(caller, BuyBack(name), character)

    @slash_command("specialty")
    async def request_specialty(
        self,
        caller: Caller,
        name: PowerNameOption,
        specialty: Annotated[
            str,
            OptionInfo(
                "The use, such as Trick Shot", allow_free_text(autocomplete.suggest_specialties)
            ),
        ],
        cost: Annotated[
            int, OptionInfo("Its price in skill points, 0 by default", min_value=0)
        ] = 0,
        remove: Annotated[bool, OptionInfo("Remove the specialty instead, with no refund")] = False,
        character: PlayableCharacterOption = None,
    ) -> Reply:
        """Add a specialty (+30 for one kind of use), with the GM's approval"""
        return await self._request_approval(
            caller, Specialty(name, specialty, cost, remove), character
        )

    @slash_command("expert")
    async def request_expert_version(
        self, caller: Caller, name: PowerNameOption, character: PlayableCharacterOption = None
    ) -> Reply:
        """Buy the Expert Version, with the GM's approval"""
        return await self._request_approval(caller, ExpertVersion(name), character)

    async def _request_approval(
        self,
        caller: Caller,
        request: PowerRequest,
        character_name: str | None,
        story: str | None = None,
    ) -> Reply:
        return purchase_render.render_approval_request(
            await self.actions.write_in_campaign(
                caller, approvals.request_approval, request, story, character_name
            )
        )

    @slash_command("import")
    async def import_powers(self, caller: Caller, file: SpreadsheetOption) -> Reply:
        """GM: import a team's powers from a spreadsheet"""
        reader = partial(call_and_pickle, power_file_format.parse_power_file)
        parsed_file = await read_spreadsheet(
            self.actions, caller, importer.require_import_permission, file, reader
        )
        return await self.actions.write_in_campaign(caller, _run_import, parsed_file)

    @slash_command("export")
    async def export_powers(self, caller: Caller, character: CharacterFilterOption = None) -> Reply:
        """Download the powers as a spreadsheet"""
        return await self.actions.run_read(caller, _run_export, character)

    @component_handler("power_costs")
    async def on_enter_costs(self, caller: Caller) -> Reply:
        return await self.actions.run_read(caller, cost_service.open_cost_modal)

    @component_handler("power_costs_form")
    async def on_submit_costs(self, caller: Caller, costs: str) -> Reply:
        return await self.actions.write_in_campaign(caller, cost_service.save_costs, costs)

    @component_handler("power_costs_form_again")
    async def on_retry_costs(self, caller: Caller, costs: str) -> Reply:
        return cost_service.render_cost_modal(costs)
