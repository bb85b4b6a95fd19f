"""Which script a text is in, and how long it is by an editor's count."""

import regex

CJK_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}"
_CJK = regex.compile(f"[{CJK_SCRIPTS}]")
_LETTERS = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{CJK_SCRIPTS}]]+"
_WORD = regex.compile(rf"{_LETTERS}(?:['’.,-]{_LETTERS})*", regex.V1)
_ADDRESS = regex.compile(r"https?://[!-~]++")
_GRAPHEME = regex.compile(r"\X")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_HANGUL = regex.compile(r"\p{Hangul}")
_HAN = regex.compile(r"\p{Han}")


def is_cjk(text: str) -> bool:
    """Characters are weighed against words, so `写一篇关于 Kubernetes 的文章` is Chinese."""
    characters = len(_CJK.findall(text))
    return characters > 0 and characters >= len(_WORD.findall(text))


def cjk_language(text: str) -> str | None:
    """Chinese, Japanese or Korean. Other languages share their scripts, and are left to the model."""
    if not is_cjk(text):
        return None
    han = len(_HAN.findall(text))
    if len(_HANGUL.findall(text)) > han:
        return "Korean"
    # A Chinese brief may quote a word of kana; Japanese prose is full of it.
    return "Japanese" if len(_KANA.findall(text)) * 3 > han else "Chinese"


def length_of(text: str) -> int:
    """Words, with each Chinese, Japanese or Korean character counted as one. Addresses of links are not counted."""
    text = _ADDRESS.sub(" ", text)
    return len(_CJK.findall(text)) + len(_WORD.findall(text))


def graphemes(text: str) -> list[str]:
    # In pieces longer than any title, since the pattern takes quadratic time on a run of flags.
    return [found for at in range(0, len(text), 500) for found in _GRAPHEME.findall(text[at : at + 500])]
