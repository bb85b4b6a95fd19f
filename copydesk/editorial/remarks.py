"""What a model says to its user, which is no part of the piece."""

import re

_WORK = r"(?:article|draft|piece|post|essay|section|version|text|outline|intro(?:duction)?|rewrite|revision)"
_WORK_IN_CHINESE = "(?:文章|正文|段子|草稿|初稿|文案|修改后|笔记|推文|版本|这一?[节部]分?)"
_PREAMBLE = (
    rf"(?:(?:sure|certainly|of course|okay|absolutely)[,!.] *)?(?:here(?: is|['’]s)|below is) (?:an?|the|your) "
    rf"[^\n]{{0,60}}\b{_WORK}\b[^\n]{{0,160}}[:.]"
    r"|(?:(?:好的|当然可以|当然|没问题)[，！!,。] *)?(?:以下是|下面是|这是为[你您])"
    rf"[^\n]{{0,60}}{_WORK_IN_CHINESE}[^\n]{{0,20}}[：:]"
)
_CHANGE = (
    r"(?:expand|shorten|adjust|revise|rewrite|tweak|tailor|tighten|add|make|turn|change|continue|translate|write|draft)"
)
_CHANGE_IN_CHINESE = "(?:修改|调整|润色|扩写|扩展|缩写|精简|改写|改成|补充|继续写|展开)"
_SIGN_OFF = (
    r"let me know if you(?:['’]d| would)? (?:like|need|want) "
    r"(?:any |me to |changes|edits|an? [\w -]{0,30}version)[^\n]{0,160}"
    rf"|(?:(?:do you )?want|would you like) me to (?:also )?{_CHANGE}[^\n]{{0,160}}"
    rf"|would you like (?:an? |any )[\w -]{{0,30}}(?:version|changes|edits|adjustments)[^\n]{{0,100}}"
    rf"|if you(?:['’]d| would)? (?:like|want), I can (?:also )?{_CHANGE}[^\n]{{0,160}}"
    rf"|(?:shall|should) I {_CHANGE} (?:this|it|the {_WORK})\b[^\n]{{0,100}}"
    r"|i hope this (?:helps|(?:article|draft) (?:meets|is what))[^\n]{0,160}"
    r"|[(\[]?word count:[^\n]{1,30}|[(\[](?:about |approx\w*\.? |~)?[\d,]+ words[)\]]"
    rf"|(?:如果?[你您]?(?:还)?(?:需要|愿意|希望)|如需|如有需要)[^\n]{{0,40}}"
    rf"(?:{_CHANGE_IN_CHINESE}[^\n]{{0,30}}告诉我|我[还也]?可以[^\n]{{0,20}}{_CHANGE_IN_CHINESE})[^\n]{{0,60}}"
    rf"|(?:是否)?(?:需要|要不要)我[^\n]{{0,30}}{_CHANGE_IN_CHINESE}[^\n]{{0,40}}"
    r"|希望[这以上]{1,2}[^\n]{0,12}(?:符合|满足)[你您]的[^\n]{0,12}"
    r"|[（(](?:全文|正文|字数)[^\n]{0,4}\d+ ?字?[^\n]{0,4}[）)]"
)
_ABOUT_ITSELF = (
    r"as an ai(?: language model| model| assistant)?,[^\n.]{0,200}\.?"
    r"|作为一个?(?:AI|人工智能)(?:语言模型|助手)?[，,][^\n。]{0,100}。?"
)

PREAMBLE = re.compile(rf"(?:{_PREAMBLE})\n+(?:---\n+)?", re.IGNORECASE)
# Only a line of its own at the very end is sure enough to be removed.
SIGN_OFF = re.compile(rf"(?:\n+(?:---\n+)?[*_]*(?:{_SIGN_OFF})[*_]*)+$", re.IGNORECASE)
ANYWHERE = re.compile(
    rf"^(?:{_PREAMBLE})$|(?:^|(?<=[.!?] )|(?<=[。！？]))[*_]*(?:{_SIGN_OFF}|{_ABOUT_ITSELF})[*_]*",
    re.IGNORECASE | re.MULTILINE,
)
