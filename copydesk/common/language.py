"""Which script a text is in, and how long it is by an editor's count."""

import regex

from copydesk.common.text import N_

CJK_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}"
CJK = regex.compile(f"[{CJK_SCRIPTS}]")
_LETTERS = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{CJK_SCRIPTS}]]+"
_WORD = regex.compile(rf"{_LETTERS}(?:['’.,-]{_LETTERS})*", regex.V1)
_ADDRESS = regex.compile(r"https?://[!-~]++|\[\d{1,3}]")
_GRAPHEME = regex.compile(r"\X")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_HANGUL = regex.compile(r"\p{Hangul}")
_HAN = regex.compile(r"\p{Han}")

CJK_LANGUAGES = (N_("Chinese"), N_("Japanese"), N_("Korean"))
_CODES = {
    "Chinese": r"zh(?![a-z])|.*(?:chinese|mandarin|cantonese)|.*[中汉漢]|[简繁]",
    "Japanese": r"ja(?![a-z])|japanese|日",
    "Korean": r"ko(?![a-z])|korean|[韩韓한]",
    N_("English"): r"en(?![a-z])|.*english|英",
}
_ASKING = {
    name: regex.compile(
        rf"(?:\b(?:write|draft|compose|translate|rewrite|answer)\b(?:(?!how |why )[^.\n]){{0,100}} |, |\()"
        rf"(?:in|into) (?:simplified |traditional )?{name}\b(?= *(?:$|[^\w ]|(?:about|on|for|of|the|please)\b))"
        rf"|(?<!如何|怎[么样])(?:用|以){chinese}[文语]来?(?:写|撰写|回答|输出|创作|介绍)|(?:[译写改]成|翻译为){chinese}[文语]"
        rf"|写(?:(?!关于)[^，。]){{0,12}}{chinese}[文语](?:作文|文章|博客|邮件|短文|新闻|[信稿诗])",
        regex.IGNORECASE,
    )
    for name, chinese in (("Chinese", "[中汉]"), ("Japanese", "日"), ("Korean", "韩"), ("English", "英"))
}
_NAMES_A_LANGUAGE = regex.compile(
    r"[中汉英日韩法德俄西][文语]|\b(?:chinese|english|japanese|korean)\b", regex.IGNORECASE
)
_BEGINS_IN_ENGLISH = regex.compile(r"(?:explain|write|describe|what|why|how|the|an?|is) ", regex.IGNORECASE)


def _count(pattern: regex.Pattern[str], text: str) -> int:
    # By default `regex` gives up the GIL for each match, and on a busy desk each word then costs a switch of threads.
    return len(pattern.findall(text, concurrent=False))


def is_cjk(text: str) -> bool:
    """Characters are weighed against words, so `写一篇关于 Kubernetes 的文章` is Chinese."""
    characters = _count(CJK, text)
    return characters > 0 and characters >= _count(_WORD, text)


def cjk_language(text: str) -> str | None:
    """Chinese, Japanese or Korean. Other languages share their scripts, and are left to the model."""
    return _which_cjk(text) if is_cjk(text) else None


def _which_cjk(text: str) -> str:
    han = _count(_HAN, text)
    if _count(_HANGUL, text) > han:
        return "Korean"
    # A Chinese brief may quote a word of kana; Japanese prose is full of it.
    return "Japanese" if _count(_KANA, text) * 3 > han else "Chinese"


def language_wanted(brief: str, stated: str | None, text: str | None = None) -> str | None:
    """The language to write in: the one that is asked for, else that of the text to rewrite, else the brief's.

    Only Chinese, Japanese and Korean are detected. For a text or a brief in any other language, it returns None.
    """
    if asked := _asked_for(brief, stated):
        return asked
    if text:
        return cjk_language(text)
    # English terms can outnumber the CJK characters of a short brief, so one that begins in CJK needs fewer of them.
    if CJK.match(brief) and _count(CJK, brief) * 4 >= _count(_WORD, brief):
        return _which_cjk(brief)
    return None if _BEGINS_IN_ENGLISH.match(brief) else cjk_language(brief)


def is_language_in_doubt(brief: str, stated: str | None) -> bool:
    """Whether the brief names a language without clearly asking for it. The model is then left to decide."""
    return not _asked_for(brief, stated) and bool(_NAMES_A_LANGUAGE.search(brief))


def _asked_for(brief: str, stated: str | None) -> str | None:
    if stated:
        return next((name for name, codes in _CODES.items() if regex.match(codes, stated, regex.IGNORECASE)), stated)
    asked = [name for name, asking in _ASKING.items() if asking.search(brief)]
    return asked[0] if len(asked) == 1 else None


def is_written_in(text: str, language: str | None) -> bool:
    """Compares scripts only, so it cannot tell English from French. Code blocks are left out."""
    prose = _ADDRESS.sub(" ", "".join(text.split("```")[::2]))
    has_words = bool(_WORD.search(prose) or CJK.search(prose))
    return not has_words or cjk_language(prose) == (language if language in CJK_LANGUAGES else None)


def length_of(text: str) -> int:
    """Words, with each Chinese, Japanese or Korean character as one, and without addresses and citations."""
    text = _ADDRESS.sub(" ", text, concurrent=False)
    return (0 if text.isascii() else _count(CJK, text)) + _count(_WORD, text)


def graphemes(text: str) -> list[str]:
    # The pattern takes quadratic time on a run of flag emoji, so the text is matched in pieces longer than any title.
    return [found for at in range(0, len(text), 500) for found in _GRAPHEME.findall(text[at : at + 500])]
