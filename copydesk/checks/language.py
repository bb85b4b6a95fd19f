"""Which script a text is in, and how long it is by an editor's count."""

import regex

CJK_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}"
_CJK = regex.compile(f"[{CJK_SCRIPTS}]")
_LETTERS = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{CJK_SCRIPTS}]]+"
_WORD = regex.compile(rf"{_LETTERS}(?:['’.,-]{_LETTERS})*", regex.V1)
_ADDRESS = regex.compile(r"https?://[!-~]++|\[\d{1,3}]")
_GRAPHEME = regex.compile(r"\X")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_HANGUL = regex.compile(r"\p{Hangul}")
_HAN = regex.compile(r"\p{Han}")

_CJK_LANGUAGES = ("Chinese", "Japanese", "Korean")
_CODES = {
    "Chinese": r"zh\b|.*(?:chinese|mandarin|cantonese)|.*[中汉漢]|[简繁]",
    "Japanese": r"ja\b|japanese|日",
    "Korean": r"ko\b|korean|[韩韓한]",
    "English": r"en\b|.*english|英",
}
_ASKING = {
    name: regex.compile(
        rf"\b(?:in|into) (?:simplified |traditional )?{name}\b(?! ?\p{{L}})|\bin {name} (?:about|on|for|the)\b"
        rf"|(?:用|以|译成|写成){chinese}[文语]|{chinese}[文语](?:作文|文章|写|撰写|回答|输出)",
        regex.IGNORECASE,
    )
    for name, chinese in (("Chinese", "[中汉]"), ("Japanese", "日"), ("Korean", "韩"), ("English", "英"))
}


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


def language_wanted(brief: str, stated: str | None) -> str | None:
    """None means the brief's own, which is not Chinese, Japanese or Korean."""
    if stated:
        return next((name for name, codes in _CODES.items() if regex.match(codes, stated, regex.IGNORECASE)), stated)
    asked = {name for name, asking in _ASKING.items() if asking.search(brief)}
    return asked.pop() if len(asked) == 1 else cjk_language(brief)


def is_written_in(text: str, language: str | None) -> bool:
    """By script alone, so it cannot tell English from French. Code is not prose, and is left out."""
    prose = _ADDRESS.sub(" ", "".join(text.split("```")[::2]))
    return not length_of(prose) or cjk_language(prose) == (language if language in _CJK_LANGUAGES else None)


def length_of(text: str) -> int:
    """Words, with each Chinese, Japanese or Korean character as one, and without addresses and citations."""
    text = _ADDRESS.sub(" ", text)
    return len(_CJK.findall(text)) + len(_WORD.findall(text))


def graphemes(text: str) -> list[str]:
    # In pieces longer than any title, since the pattern takes quadratic time on a run of flags.
    return [found for at in range(0, len(text), 500) for found in _GRAPHEME.findall(text[at : at + 500])]
