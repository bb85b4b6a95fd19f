"""Words that turn a statement round: negations, and pairs such as rose and fell."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from copydesk.claims.text.terms import any_of, stem_of

NEGATION = re.compile(
    r"(?i:\b(?:not(?! only| just| least| until)|no(?![.-]| (?:more|less|fewer|later) than| doubt| matter)|never|cannot"
    r"|neither|nor|none|without|except|unable|fail(?:s|ed|ing)? to|refus(?:es|ed) to|den(?:y|ies|ied))\b|n['’]t\b)"
    r"|没有?|并非|无法|无需|尚未|从未|并未|未(?![来成])|否认|拒绝"
    r"|不(?![仅但断少同过错久管论止到足超低高等良愧禁妨得])"
)
NEGATIVE_PREFIX = re.compile(r"\b(?:un|in|im|ir|dis|mis|non-?)([a-z]{4,})")
# These deny without a negation, so "not" in a claim may be a fair way to put them.
IMPLIED_NEGATION = re.compile(
    r"(?i:\b(?:un[a-z]{4,}(?:ed|ble|ly|ary)|\w+less|non|lack\w*|free|avoid\w*|prevent\w*|rul\w+ out|yet to|instead"
    r"|rather than|declin\w+ to|reject\w*|ban(?:s|ned)?|prohibit\w*|forbid\w*|except|hardly|few|little|zero|stop\w*"
    r"|impossible|nothing|nobody)\b)|[无非免禁难勿别缺欠不未]"
)

RISE_AND_FALL = 0  # The number of the first pair below.

# Each pair has the words of one side, a slash, and the words of the other.
_OPPOSITES = """
    rise rose risen increase grow grew grown growth climb jump surge soar gain up higher raise boost widen
    增长 增加 上升 上涨 提高 提升 增至 升至 扩大 增产 增幅 涨幅 上调 涨价
    / fall fell fallen decrease decline drop shrink shrank reduce reduction down lower cut slump plunge slip narrow
    下降 减少 下跌 下滑 降低 降至 减至 缩小 回落 减产 降幅 跌幅 下调 降价;
    improve better best good positive 好转 改善 / worsen worse worst bad poor negative 恶化;
    more 多于 高于 / less fewer 少于 低于;
    above exceed / below;
    highest maximum largest biggest 最高 最多 最大 / lowest minimum smallest 最低 最少 最小;
    before 之前 提前 / after 之后 推迟;
    profit 盈利 / loss 亏损;
    win won victory 获胜 / lose lost 落败;
    approve accept agree 批准 同意 支持 赞成 / reject oppose disagree 否决 反对 驳回;
    allow permit 允许 / ban forbid prohibit 禁止;
    open 开业 开放 开启 / close shut 关闭 停业;
    success succeed successful 成功 / failure unsuccessful 失败;
    include / exclude;
    hire 招聘 / dismiss layoff 裁员;
    easy easier simple 容易 简单 / hard harder difficult 困难 复杂;
    cheap cheaper affordable inexpensive 便宜 / expensive costly 昂贵;
    strong stronger strengthen 增强 加强 / weak weaker weaken 减弱 削弱;
    fast faster quick accelerate 加快 / slow slower 放缓 减慢;
    high / low;
    wide broad / narrow;
    large big larger bigger major / small smaller minor;
    long longer 延长 / short shorter 缩短;
    safe 安全 / dangerous unsafe 危险;
    guilty convict / innocent acquit;
    begin start beginning / end finish;
    new young / old;
    add / remove;
    always often / rarely seldom;
    mandatory compulsory 强制 / optional voluntary 自愿
"""


@dataclass(frozen=True, slots=True)
class Pole:
    """A word that has an opposite."""

    start: int
    end: int
    pair: int
    side: int


def _read_opposites() -> dict[str, list[tuple[int, int]]]:
    sides = defaultdict(list)
    for pair, line in enumerate(_OPPOSITES.split(";")):
        for side, words in enumerate(line.split("/")):
            for word in words.split():
                sides[stem_of(word) if word.isascii() else word].append((pair, side))
    return sides


_SIDES = _read_opposites()
_WORD = re.compile(rf"[A-Za-z]+|(?=[一-鿿]){any_of(word for word in _SIDES if not word.isascii())}")


def poles_in(text: str) -> Iterator[Pole]:
    for found in _WORD.finditer(text):
        word = found[0].lower()
        sides = _SIDES.get(stem_of(word) if word.isascii() else word, [])
        if sides and _gives_a_direction(word, text[found.end() : found.end() + 16]):
            yield from (Pole(*found.span(), pair, side) for pair, side in sides)


def _gives_a_direction(word: str, after: str) -> bool:
    """There is one in "up 5%", and none in "set up" or in "more than 40"."""
    if word in ("up", "down"):
        return bool(re.match(r" (?:by |about |nearly )?\W?\d| from", after))
    return word not in ("more", "less", "fewer") or not after.startswith(" than")
