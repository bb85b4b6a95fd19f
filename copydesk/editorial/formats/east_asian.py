"""Which East Asian language a text is in. That decides the shapes that fonts give to the characters they share."""

from collections import Counter
from dataclasses import dataclass

from copydesk.common.language import CJK, cjk_language, is_cjk


@dataclass(frozen=True)
class EastAsian:
    html_tag: str
    word_tag: str
    body_font: str
    heading_font: str


# These fonts come with Windows or with Office. Other programs choose one of their own by the language.
SIMPLIFIED = EastAsian("zh", "zh-CN", "SimSun", "Microsoft YaHei")
TRADITIONAL = EastAsian("zh-Hant", "zh-TW", "PMingLiU", "Microsoft JhengHei")
JAPANESE = EastAsian("ja", "ja-JP", "Yu Mincho", "Yu Gothic")
KOREAN = EastAsian("ko", "ko-KR", "Malgun Gothic", "Malgun Gothic")


def east_asian_in(text: str) -> EastAsian | None:
    """The language of the text's East Asian characters, however few they are."""
    characters = "".join(CJK.findall(text))
    match cjk_language(characters):
        case "Chinese":
            return TRADITIONAL if _is_traditional(characters) else SIMPLIFIED
        case "Japanese":
            return JAPANESE
        case "Korean":
            return KOREAN
        case _:
            return None


def html_language(text: str) -> str | None:
    """The `lang` tag for the text, if most of it is East Asian."""
    language = east_asian_in(text) if is_cjk(text) else None
    return language.html_tag if language else None


def _is_traditional(characters: str) -> bool:
    """GB 2312 holds simplified characters and Big5 traditional ones, so this asks which can encode more."""
    counts = Counter(characters)

    def held_by(encoding: str) -> int:
        return sum(count for character, count in counts.items() if character.encode(encoding, "ignore"))

    return held_by("big5") > held_by("gb2312")
