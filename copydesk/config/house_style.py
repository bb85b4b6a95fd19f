"""The rules that a piece is written to: its platform's profile, and the desk's own style."""

import difflib
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from copydesk.common.text import excerpt
from copydesk.desk import Desk, read_text
from copydesk.errors import Invalid
from copydesk.models.rules import Rule
from copydesk.models.settings import Profile, Settings, Style

PROFILE_ALIASES = {
    "weixin": "wechat", "微信": "wechat", "公众号": "wechat", "微信公众号": "wechat",
    "头条": "toutiao", "今日头条": "toutiao",
    "小红书": "xiaohongshu", "知乎": "zhihu", "博客": "blog", "默认": "default", "邮件通讯": "newsletter",
}  # fmt: skip


@cache
def _shipped() -> dict[str, Profile]:
    tables = tomllib.loads(files("copydesk.config").joinpath("profiles.toml").read_text(encoding="utf-8"))
    return {name: Profile.model_validate(table) for name, table in tables.items()}


def profile_names(settings: Settings) -> list[str]:
    return list(_shipped() | settings.profiles)


def known_name_of(settings: Settings, name: str) -> str:
    """A profile may be typed in any case, or by its Chinese name."""
    names = profile_names(settings)
    name = name if name in names else PROFILE_ALIASES.get(name.casefold(), name)
    found = next((known for known in names if known.casefold() == name.casefold()), None)
    if found is None:
        nearest = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0)[0]
        problem = f'There is no profile "{excerpt(name, 60)}"; the nearest is "{nearest}", of: {", ".join(names)}.'
        raise Invalid("unknown_profile", problem)
    return found


def profile_named(settings: Settings, name: str) -> Profile:
    found = known_name_of(settings, name)
    base = _shipped().get(found, Profile()).model_dump()
    changes = settings.profiles.get(found, Profile()).model_dump(exclude_unset=True)
    return Profile.model_validate(base | changes | {"title": base["title"] | changes.get("title", {})})


@dataclass(frozen=True)
class HouseStyle:
    profile: Profile
    style: Style
    guide: str = ""
    css: str = ""  # The desk's own, for WeChat.
    rules: Sequence[Rule] = ()  # Those that editors have accepted.

    @classmethod
    def of(cls, desk: Desk, profile: str) -> "HouseStyle":
        settings = desk.settings()
        found, style = profile_named(settings, profile), settings.style
        guides = [
            text
            for each in (style, found)
            for text in (each.guide, read_text(desk.home / each.guide_file) if each.guide_file else "")
        ]
        words = {
            "glossary": style.glossary | found.glossary,
            "banned": list(dict.fromkeys(style.banned + found.banned)),
        }
        css = read_text(desk.home / found.css_file) if found.css_file else ""
        return cls(found, style.model_copy(update=words), "\n".join(filter(None, guides)).strip(), css)

    @property
    def briefing(self) -> str:
        """What every agent is told, besides its own instruction."""
        told = [self.profile.voice, self.guide]
        replaced = self.style.glossary | {rule.wrong: rule.right for rule in self.rules if rule.kind == "replace"}
        if replaced:
            pairs = (f'"{right}", never "{wrong}"' for wrong, right in replaced.items())
            told.append(f"Write {'; '.join(pairs)}.")
        to_avoid = (rule.wrong or "" for rule in self.rules if rule.kind == "avoid")
        if avoided := [*self.style.banned, *self.profile.flagged_words, *to_avoid]:
            told.append(f"Do not use these words: {', '.join(avoided)}.")
        if self.profile.advertising_rules:
            told.append("Never call a product or a firm the best or the first, or promise a cure or a return.")
        told.append("\n".join(f"- {rule.text}" for rule in self.rules if rule.kind == "note"))
        text = "\n\n".join(filter(None, told))
        return f"\n\nThe rules of this publication:\n{text}" if text else ""
