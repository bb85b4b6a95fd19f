"""The rules that a piece is written to: its platform's profile, and the desk's own style."""

import difflib
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from copydesk.common.text import excerpt
from copydesk.desk import Desk, read_text
from copydesk.errors import Invalid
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


def is_pasted_as_plain_text(profile: str) -> bool:
    return PROFILE_ALIASES.get(profile, profile.casefold()) == "xiaohongshu"


def profile_names(settings: Settings) -> list[str]:
    return list(_shipped() | settings.profiles)


def profile_named(settings: Settings, name: str) -> Profile:
    names = profile_names(settings)
    name = name if name in names else PROFILE_ALIASES.get(name.casefold(), name)
    found = next((known for known in names if known.casefold() == name.casefold()), None)
    if found is None:
        nearest = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0)[0]
        problem = f'There is no profile "{excerpt(name, 60)}"; the nearest is "{nearest}", of: {", ".join(names)}.'
        raise Invalid("unknown_profile", problem)
    base = _shipped().get(found, Profile()).model_dump()
    changes = settings.profiles.get(found, Profile()).model_dump(exclude_unset=True)
    return Profile.model_validate(base | changes | {"title": base["title"] | changes.get("title", {})})


@dataclass(frozen=True)
class HouseStyle:
    profile: Profile
    style: Style
    guide: str = ""
    css: str = ""  # The desk's own, for WeChat.

    @classmethod
    def of(cls, desk: Desk, profile: str) -> "HouseStyle":
        settings = desk.settings()
        from_file = read_text(desk.home / settings.style.guide_file) if settings.style.guide_file else ""
        found = profile_named(settings, profile)
        css = read_text(desk.home / found.css_file) if found.css_file else ""
        return cls(found, settings.style, f"{settings.style.guide}\n{from_file}".strip(), css)

    @property
    def briefing(self) -> str:
        """What every agent is told, after its own instruction."""
        rules = [self.profile.voice, self.guide]
        if self.style.glossary:
            pairs = (f'"{right}", never "{wrong}"' for wrong, right in self.style.glossary.items())
            rules.append(f"Write {'; '.join(pairs)}.")
        if avoided := [*self.style.banned, *self.profile.flagged_words]:
            rules.append(f"Do not use these words: {', '.join(avoided)}.")
        text = "\n\n".join(filter(None, rules))
        return f"\n\nThe rules of this publication:\n{text}" if text else ""
