"""The names of people, organisations and places in a sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import regex

from copydesk.claims.text.terms import FUNCTION_WORDS, MONTH_NAMES, WEEKDAY_NAMES, any_of

_TITLES = """
    mr mrs ms miss dr prof professor sir dame lord lady president chairman chairwoman chair chief executive officer
    director manager minister secretary mayor governor senator ceo cfo coo cto vp vice managing general senior
    bachelor master doctor king queen prince princess duke duchess captain
"""
_COMMON_ABBREVIATIONS = "ai tv ok usd eur gbp rmb cny fy am pm gdp faq pdf url yoy inc ltd co corp llc plc jr sr"
_DATES = [form.lower() for name in (*MONTH_NAMES, *WEEKDAY_NAMES) for form in (name, name[:3], f"{name}s")]
_NOT_NAMES = FUNCTION_WORDS.union(_TITLES.split(), _COMMON_ABBREVIATIONS.split(), _DATES, ["sept"]) - {"sun"}
_CAPITALISED = regex.compile(
    r"(?<![\p{Latin}\d'’°]|\b\p{Ll}+-)(?:\p{Lu}(?:\.\p{Lu})+\.?|\p{Ll}?\p{Lu}[\p{Latin}\d]{0,30}+(?:['’]\p{Lu}\p{Ll}+)?)"
)
_JOINING = re.compile(r"[ -]| (?:[A-Z]\.|de|van|von|al|bin|&) ")
_OPENS_A_SENTENCE = re.compile(r"(?:^|[.!?:“\"‘(\[|—–])\W*$")

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余杜叶程魏苏吕丁任卢姚沈"
    "钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫雷龙黎史陶贺毛段郝顾龚邵覃武钱戴严莫孔汤康易乔赖文高"
    "裴聂俞翟殷倪樊葛邢庞詹耿祁阮靳霍"
)
_CHINESE_TITLES = """
    董事长 理事长 经理 总裁 总监 主任 主席 局长 市长 县长 镇长 省长 部长 院长 校长 所长 社长 厂长 会长 处长 站长
    馆长 书记 教授 研究员 工程师 分析师 负责人 创始人 发言人 执行官 财务官 技术官 科学家 经济学家 医师 医生 专家
    记者 村民 农户 茶农 居民 市民
"""
SPEECH_IN_CHINESE = (
    "说(?![明法服])|称(?![为号作赞])|表示|指出|介绍|认为|强调|坦言|透露|告诉|回忆|补充|解释|写道|直言|预计"
    "|提醒|提到|提出|建议|分析|谈到"
)
_NOT_IN_A_GIVEN_NAME = "的了在是和与及对就也还曾则说表称等于向将已把被从为"
_PERSON = rf"[{_SURNAMES}](?:(?![{_NOT_IN_A_GIVEN_NAME}]|{SPEECH_IN_CHINESE})[一-鿿]){{1,2}}"
_CHINESE_PERSON = re.compile(
    rf"{any_of(_CHINESE_TITLES.split())}(?P<titled>{_PERSON})"
    rf"|(?:^|[，。”」：；、据\s])(?P<speaking>{_PERSON})(?=[也还则曾]?(?:{SPEECH_IN_CHINESE}|先生|女士|教授|博士))"
)
_CHINESE_PLACES = """
    北京 上海 天津 重庆 河北 山西 辽宁 吉林 黑龙江 江苏 浙江 安徽 福建 江西 山东 河南 湖北 湖南 广东 海南 四川
    贵州 云南 陕西 甘肃 青海 内蒙古 广西 西藏 宁夏 新疆 香港 澳门 台湾 广州 深圳 杭州 南京 苏州 成都 武汉 西安
    长沙 郑州 济南 青岛 合肥 福州 厦门 南昌 昆明 贵阳 南宁 海口 沈阳 大连 长春 哈尔滨 石家庄 太原 兰州 西宁 银川
    乌鲁木齐 拉萨 呼和浩特 宁波 无锡 温州 佛山 东莞 珠海 纽约 伦敦 巴黎 东京 柏林 首尔
"""
_AFTER_A_PERSON = re.compile(f"[，、。：在也还则曾对向]|先生|女士|{SPEECH_IN_CHINESE}")


@dataclass(frozen=True)
class Name:
    start: int
    end: int
    text: str
    kind: str = "latin"  # Or "person", "place" and "country", for a name in Chinese.
    opens_sentence: bool = False  # Its first word would have a capital even if it were no name.
    is_whole: bool = True  # Otherwise it may be ordinary words after a title, as 高度重 is in 负责人高度重视.

    @property
    def may_be_a_word(self) -> bool:
        return self.opens_sentence and len(self.words) == 1

    @cached_property
    def words(self) -> list[str]:
        return re.findall(r"\w{2,}", self.text.replace(".", "")) if self.kind == "latin" else [self.text]


def names_in(text: str, offset: int = 0) -> list[Name]:
    found = [*_latin_names(text), *(_chinese_names(text) if not text.isascii() else ())]
    names = []
    for start, end, kind in sorted(found):
        opens_sentence = kind == "latin" and _opens_a_sentence(text, start)
        is_whole = kind != "person" or bool(_AFTER_A_PERSON.match(text, end))
        names.append(Name(offset + start, offset + end, text[start:end], kind, opens_sentence, is_whole))
    return names


def _opens_a_sentence(text: str, start: int) -> bool:
    before = text[max(start - 12, 0) : start]
    return bool(_OPENS_A_SENTENCE.search(before)) and not re.search(r"\b(?:Mr|Mrs|Ms|Dr|Prof)\. $", before)


def _latin_names(text: str) -> list[tuple[int, int, str]]:
    spans: list[tuple[int, int, str]] = []
    for found in _CAPITALISED.finditer(text):
        word = found[0]
        is_an_acronym = word in ("US", "WHO", "IT")
        if len(word) < 2 or (word.lower() in _NOT_NAMES and not is_an_acronym) or re.fullmatch(r"(?:[QH]|FY)\d+", word):
            continue
        if text.endswith(("Bachelor of ", "Master of ", "Doctor of "), 0, found.start()):
            continue
        if spans and _JOINING.fullmatch(text, spans[-1][1], found.start()):
            spans[-1] = spans[-1][0], found.end(), "latin"
        else:
            spans.append((*found.span(), "latin"))
    return spans


def _chinese_names(text: str) -> Iterator[tuple[int, int, str]]:
    for found in _CHINESE_PERSON.finditer(text):
        yield *found.span(found.lastgroup or 0), "person"
    if re.search("[一-鿿]", text):
        for found in _chinese_places().finditer(text):
            yield *found.span(), found.lastgroup or ""


@cache
def _chinese_places() -> re.Pattern[str]:
    from babel import Locale

    # Two letters are a country's code. 中国 is left out, since Chinese sources mostly write 我国 or 全国.
    countries = [name for code, name in Locale("zh").territories.items() if code.isalpha() and "中国" not in name]
    return re.compile(f"(?P<place>{any_of(_CHINESE_PLACES.split())})|(?P<country>{any_of(countries)})")
