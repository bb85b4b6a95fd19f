"""The kinds of destination, by the `kind` in their settings."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from copydesk.common.text import excerpt, fingerprint
from copydesk.desk import Desk
from copydesk.errors import Invalid
from copydesk.models.settings import Settings

if TYPE_CHECKING:
    from copydesk.destinations.destination import Destination

# Each is a module of this package and its class. They are given by name, so that a desk imports only those it uses.
KINDS = {
    "wordpress": "wordpress.site.WordPress",
    "git": "git.destination.Git",
    "wechat": "wechat.WeChat",
    "webhook": "webhook.Webhook",
}


def destination_class(kind: str) -> "type[Destination[Any]]":
    module, _, name = KINDS[kind].rpartition(".")
    found: type[Destination[Any]] = getattr(import_module(f"{__package__}.{module}"), name)
    return found


def destination_named(desk: Desk, name: str) -> "Destination[Any]":
    """With its settings as they are now. Close it after use."""
    settings = desk.settings()
    check_known([name], settings)
    return destination_class(settings.destinations[name].kind)(name, settings.destinations[name], desk)


def check_known(names: list[str], settings: Settings) -> None:
    if unknown := [name for name in names if name not in settings.destinations]:
        name, known = excerpt(unknown[0], 60), ", ".join(settings.destinations)
        fix = f"use one of: {known}" if known else "add a [destinations.NAME] table to copydesk.toml"
        raise Invalid("unknown_destination", f'The settings have no destination "{name}"; {fix}.', destination=name)


def place_of(settings: Mapping[str, Any]) -> str:
    """The same for all settings that lead to one site or account."""
    kind = settings["kind"]
    return fingerprint([kind, *(settings[name] for name in destination_class(kind).place)])[:16]


def address_of(settings: Mapping[str, Any]) -> str:
    """Which site or account it is, for a person."""
    return " ".join(str(settings[name]) for name in destination_class(settings["kind"]).place)
