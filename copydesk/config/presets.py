"""The providers that `init` offers, from `presets.toml`."""

import tomllib
from importlib.resources import files
from urllib.parse import urlsplit

from copydesk.models.fields import Strict


class Preset(Strict):
    name: str
    aliases: list[str] = []
    url: str = ""
    hosted: bool = True
    model: str = ""
    prefer: list[str] = []
    thinking_off: str | None = None


_FILE = files("copydesk.config").joinpath("agents", "presets.toml")
PRESETS = [Preset.model_validate(entry) for entry in tomllib.loads(_FILE.read_text(encoding="utf-8"))["presets"]]


def preset_named(answer: str) -> Preset | None:
    """By its number, its name or an alias."""
    for number, preset in enumerate(PRESETS, 1):
        if answer.casefold() in (name.casefold() for name in (str(number), preset.name, *preset.aliases)):
            return preset
    return None


def preset_at(url: str) -> Preset | None:
    host = urlsplit(url).netloc
    return next((preset for preset in PRESETS if preset.url and urlsplit(preset.url).netloc == host), None)
