"""Install links, and checks of the application's settings in the developer portal."""

from collections.abc import Iterator

import discord


def build_install_links(application_id: int) -> list[str]:
    """Return the labelled install links for a server and for a user account."""
    # Without View Channel, Discord withholds the overwrites that determine who may see a roll.
    # Editing a post needs Embed Links, and Attach Files for its portrait.
    permissions = discord.Permissions(view_channel=True, embed_links=True, attach_files=True)
    server_url = discord.utils.oauth_url(application_id, permissions=permissions)
    account_url = discord.utils.oauth_url(application_id, scopes=["applications.commands"])
    return [
        f"To add it to a server: {server_url}",
        f"To add it to your account, for DMs and any server: {account_url}&integration_type=1",
    ]


def list_setting_warnings(application: discord.AppInfo) -> list[str]:
    """Return an instruction for each portal setting that the operator should change."""
    base_url = f"https://discord.com/developers/applications/{application.id}"
    return [
        f"At {base_url}/{page} {instruction}"
        for page, instruction in _iter_setting_problems(application)
    ]


def _iter_setting_problems(application: discord.AppInfo) -> Iterator[tuple[str, str]]:
    guild_config = application.guild_integration_config
    user_config = application.user_integration_config
    if application.interactions_endpoint_url:
        yield "information", "clear the Interactions Endpoint URL. Until then no command arrives."
    if application.bot_require_code_grant:
        yield "bot", "turn off Requires OAuth2 Code Grant. Until then no server can add the bot."
    if not user_config:
        yield "installation", "tick User Install, so that people can add it to their accounts."
    # An application with neither configuration defaults to guild install.
    elif not guild_config:
        yield "installation", "tick Guild Install. Until then no server can add the bot."
    if (
        guild_config
        and (install_params := guild_config.oauth2_install_params)
        and "bot" not in install_params.scopes
    ):
        yield (
            "installation",
            "add bot to the Scopes of Guild Install. Without it, the portal's own link adds "
            "a bot that cannot see channels or threads.",
        )
    if not application.privacy_policy_url:
        yield (
            "information",
            "fill in Privacy Policy URL, which Discord asks of every application. "
            "You can publish docs/privacy.md.",
        )
    if application.bot_public:
        yield (
            "bot",
            "turn off Public Bot, unless anyone may add it to their server. "
            "First set Install Link to None, on the Installation page.",
        )
