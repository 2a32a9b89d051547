"""A terminal session: the current user and channel, and the available components."""

import hashlib
import secrets
from collections import defaultdict, deque
from collections.abc import Mapping
from pathlib import Path

from bot.commands.component_router import FieldValue
from bot.commands.error_handler import run_with_error_handling
from bot.commands.options import Option
from bot.commands.registry import CommandRegistry
from bot.model.caller import Caller, Channel, SelectedMessage, Upload, User
from bot.terminal.command_parser import find_command, split_options
from bot.terminal.components import MenuOption, PostedMessage, find_by_label, list_menu_options
from bot.ui.markdown import strip_markdown
from bot.ui.reply import (
    Button,
    Delivery,
    Field,
    FieldType,
    Message,
    Modal,
    Reply,
    SelectMenu,
    build_custom_id,
)
from rules import names, text_parsing
from rules.dice import Source, draw_fair_faces, scripted
from rules.refusal import Refusal, quote_user_text

OPERATOR_NAME = "you"
DEFAULT_CHANNEL = "table"
_MAX_TRACKED_MESSAGES = 1_000


def derive_local_id(name: str) -> int:
    """Return a stable id for `name`. It is negative, so it never collides with a Discord id."""
    return -1 - int.from_bytes(hashlib.sha256(names.normalize_name(name).encode()).digest()[:6])


def build_local_user(name: str) -> User:
    name = names.check_name(name.removeprefix("@"))
    return User(derive_local_id(name), name)


def generate_interaction_id() -> int:
    return -1 - secrets.randbits(62)


SERVER_ID = derive_local_id("the terminal")


class Session:
    """The terminal's users and channels, and their available components and modals."""

    def __init__(self, app: CommandRegistry) -> None:
        self.app = app
        self.user = build_local_user(OPERATOR_NAME)
        self.channel = DEFAULT_CHANNEL
        self._dice_source: Source = draw_fair_faces
        self._source_message: PostedMessage | None = None
        self._users_by_id: dict[str, User] = {}
        self._open_modals: dict[tuple[int, int], Modal] = {}
        self._messages_by_channel: dict[int, deque[PostedMessage]] = defaultdict(
            lambda: deque(maxlen=_MAX_TRACKED_MESSAGES)
        )
        # Each public message with its channel's id, for `apps`.
        self._public_messages = deque[tuple[int, SelectedMessage]](maxlen=_MAX_TRACKED_MESSAGES)

    def build_caller(self) -> Caller:
        is_operator = self.user.id == derive_local_id(OPERATOR_NAME)
        return Caller(
            self.user,
            interaction_id=generate_interaction_id(),
            channel_id=derive_local_id(self.channel),
            server_id=SERVER_ID,
            manages_server=is_operator,
            manages_channel=is_operator,
            dice=self._dice_source,
            find_user_by_name=build_local_user,
        )

    def _list_visible_messages(self) -> list[PostedMessage]:
        """Return the messages that the current user can see in this channel, newest first."""
        messages = reversed(self._messages_by_channel[derive_local_id(self.channel)])
        return [message for message in messages if message.recipient_id in (None, self.user.id)]

    def list_visible_buttons(self) -> list[tuple[PostedMessage, Button]]:
        return [
            (message, button)
            for message in self._list_visible_messages()
            for button in message.buttons
        ]

    def list_visible_options(self) -> list[tuple[PostedMessage, MenuOption]]:
        return [
            (message, option)
            for message in self._list_visible_messages()
            for option in list_menu_options(message.menus)
        ]

    @property
    def open_modal(self) -> Modal | None:
        return self._open_modals.get((self.user.id, derive_local_id(self.channel)))

    async def run_line(self, line: str) -> Reply:
        """Run one line of input, record the components of its reply, and return the reply."""
        caller, self._source_message = self.build_caller(), None
        reply = await run_with_error_handling(
            self.app.actions,
            lambda _: self._dispatch_line(caller, line.strip()),
            caller,
            "the terminal",
        )
        recorded_messages = [self._record_message(caller, message) for message in reply.messages]
        reply = reply._replace(messages=[message for message in recorded_messages if message])
        self._public_messages += (
            (caller.channel_id, SelectedMessage(generate_interaction_id(), None, message.text))
            for message in reply.messages
            if message.public
        )
        if reply.modal:
            self._open_modals[caller.user.id, caller.channel_id] = reply.modal
        return reply

    def _record_message(self, caller: Caller, message: Message) -> Message | None:
        """Record the components of `message`. Return it as this channel shows it, if it does."""
        recipient_id, subject = None if message.public else caller.user.id, message.public_subject
        is_edited = bool(subject) and self._update_earlier_messages(caller.channel_id, message)
        source = self._source_message
        if message.edit and source and source.recipient_id == recipient_id:
            source.replace_components(message)
            source.subject = subject
            return message
        if not (is_edited or message.is_postable_in(caller.channel_id)):
            return None
        messages = self._messages_by_channel[caller.channel_id]
        if subject:
            # It is printed again, so `press` must find it before any message that followed it.
            for earlier in messages:
                if earlier.subject == subject:
                    earlier.detach_subject()
        if subject or message.buttons or message.menus:
            messages.append(PostedMessage(recipient_id, message.buttons, message.menus, subject))
        return message._replace(delivery=Delivery.CREATE) if subject and not is_edited else message

    def _update_earlier_messages(self, current_channel_id: int, message: Message) -> bool:
        """Apply `message` to its subject's messages. Return whether it edits one here."""
        if message.delivery is Delivery.CREATE:
            return False
        is_edited = False
        for channel_id, messages in self._messages_by_channel.items():
            for earlier in messages:
                if earlier.subject != message.subject:
                    continue
                if message.delivery is Delivery.REPOST:
                    earlier.detach_subject()
                elif message.is_visible_in(channel_id):
                    earlier.replace_components(message)
                    is_edited |= channel_id == current_channel_id
        return is_edited

    async def _dispatch_line(self, caller: Caller, line: str) -> Reply:
        keyword, arguments = [*line.split(maxsplit=1), "", ""][:2]
        match keyword.lower():
            case "":
                pass
            case "as":
                self.user = build_local_user(arguments)
            case "in":
                self.channel = names.check_name(arguments.removeprefix("#"))
            case "dice":
                faces = [
                    text_parsing.parse_int(face) for face in arguments.replace(",", " ").split()
                ]
                self._dice_source = scripted(faces) if faces else draw_fair_faces
            case action:
                self._dice_source = draw_fair_faces
                if handler := {
                    "press": self._press_button,
                    "pick": self._select_option,
                    "fill": self._submit_modal,
                    "apps": self._run_message_menu,
                }.get(action):
                    return await handler(caller, arguments)
                return await self._run_command(caller, line)
        return Reply()

    async def _run_command(self, caller: Caller, line: str) -> Reply:
        command, options_text = find_command(self.app.commands, line)
        texts = split_options(options_text, command.options)
        arguments = {
            name: _parse_option_value(caller, command.options[name], text)
            for name, text in texts.items()
        }
        # A modal that the command opens can prefill a field with one of these users.
        self._users_by_id |= {
            str(user.id): user for user in arguments.values() if isinstance(user, User)
        }
        return await command.invoke(caller, arguments)

    async def _run_message_menu(self, caller: Caller, arguments: str) -> Reply:
        """Run `LABEL` on the newest public message, or `LABEL: TEXT` on the newest with `TEXT`."""
        label, _, text = map(str.strip, arguments.partition(":"))
        menus = self.app.message_context_menus
        labels_by_key = names.index_by_key(menus)
        hint = f"The menu has {names.format_alternatives([*menus])}."
        method = menus[labels_by_key[names.match_or_raise(label, labels_by_key, "app", hint)]]
        for channel_id, message in reversed(self._public_messages):
            is_match = text.casefold() in strip_markdown(message.text).casefold()
            if channel_id == caller.channel_id and is_match:
                return await method(caller, message)
        suffix = f" that contains {quote_user_text(text)}" if text else ""
        raise Refusal(f"There is no public message here{suffix}.")

    async def _press_button(self, caller: Caller, label: str) -> Reply:
        if not (match := find_by_label(label, self.list_visible_buttons())):
            raise Refusal(
                f"There is no button here whose label starts with {quote_user_text(label)}."
            )
        return await self._run_component_handler(caller, *match, {})

    async def _select_option(self, caller: Caller, label: str) -> Reply:
        if not (match := find_by_label(label, self.list_visible_options())):
            raise Refusal(
                f"There is no menu here with an option that starts with {quote_user_text(label)}."
            )
        posted_message, option = match
        return await self._run_component_handler(
            caller, posted_message, option.menu, {"picked": option.value}
        )

    async def _run_component_handler(
        self,
        caller: Caller,
        posted_message: PostedMessage,
        component: Button | SelectMenu,
        fields: Mapping[str, str],
    ) -> Reply:
        self._source_message = posted_message
        caller = caller._replace(is_source_message_public=posted_message.recipient_id is None)
        return await self.app.component_router.dispatch_interaction(
            caller, build_custom_id(component), fields
        )

    async def _submit_modal(self, caller: Caller, text: str) -> Reply:
        if (form := self.open_modal) is None:
            raise Refusal("You have no form open here.")
        texts = split_options(text, [field.name for field in form.fields])
        values = {
            field.name: self._parse_field_value(field, texts.get(field.name))
            for field in form.fields
        }
        fields = {name: value for name, value in values.items() if value is not None}
        return await self.app.component_router.dispatch_interaction(
            caller, build_custom_id(form), fields
        )

    def _parse_field_value(self, field: Field, text: str | None) -> FieldValue | None:
        """Convert `text` to the value of `field`. If `text` is None, keep the field's default."""
        if field.field_type is FieldType.TEXT:
            return field.value if text is None else text.replace("\\n", "\n")
        value: FieldValue | None = None
        if field.field_type is FieldType.SELECT:
            value = _match_select_option(field, field.value if text is None else text)
        elif field.field_type is FieldType.UPLOAD:
            value = build_upload(text) if text else None
        elif text:
            value = person = build_local_user(text)
            self._users_by_id[str(person.id)] = person
        elif text is None:
            value = self._users_by_id.get(field.value)
        if value is None and field.required:
            raise Refusal(f"`{field.name}` is needed.")
        return value


def _match_select_option(field: Field, text: str) -> str | None:
    if not text or any(option.value == text for option in field.options):
        return text or None
    for option in field.options:
        if names.canonicalize_name(option.label).startswith(names.canonicalize_name(text)):
            return option.value
    alternatives = names.format_alternatives([option.value for option in field.options])
    raise Refusal(f"`{field.name}` can be {alternatives}, but not {quote_user_text(text)}.")


def _parse_option_value(caller: Caller, option: Option, text: str) -> object:
    """Convert `text` to the user, channel or attachment that Discord would have resolved."""
    if option.value_type is User and text:
        return build_local_user(text)
    if option.value_type is Channel and text:
        name = names.check_name(text.removeprefix("#"))
        return Channel(derive_local_id(name), name, caller.manages_channel)
    return build_upload(text) if option.value_type is Upload and text else text


def build_upload(text: str) -> Upload:
    """Return an `Upload` for the local file whose path is `text`."""
    try:
        path = Path(text.strip("\"'")).expanduser()
        is_file = path.is_file()
    except OSError, RuntimeError:
        is_file = False
    if not is_file:
        raise Refusal(f"There is no file at {quote_user_text(text)}.")

    async def read_content() -> bytes:
        try:
            return path.read_bytes()
        except OSError as error:
            raise Refusal(f"{quote_user_text(text)} cannot be read: {error.strerror}.") from None

    return Upload(path.name, path.stat().st_size, read_content)
