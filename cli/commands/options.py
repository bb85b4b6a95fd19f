"""Arguments and flags that several commands share."""

from typing import Annotated

from typer import Argument, BadParameter, Option

from cli.ui.answers import Fields
from copydesk.common import limits


def to_look_for(typed: str | None) -> str | None:
    """It is cut to what the API takes. No name or id is longer, and a search uses only its first words."""
    try:
        (typed or "").encode()
    except UnicodeEncodeError:
        raise BadParameter("it is not valid Unicode; type it in UTF-8.") from None
    return typed and typed[: limits.NAME_BYTES]


RunId = Annotated[str, Argument(metavar="RUN", help="A run's id, the start of it, or its last six characters.")]
Json = Annotated[bool, Option("--json", help="Print what the HTTP route would. All else goes to standard error.")]
GateId = Annotated[str | None, Option("--gate", metavar="ID", help="Answer this gate, without showing it or asking.")]
Reason = Annotated[str | None, Option("--reason", help="Why, for the audit.")]
Approver = Annotated[
    str | None, Option("--approver", metavar="NAME", help="Your name on a desk with no users. Default: your login.")
]
AskedBy = Annotated[
    str | None,
    Option(
        "--requester",
        "--asked-by",
        metavar="NAME",
        callback=to_look_for,
        help="Only of runs that this person asked for.",
    ),
]
DecidedBy = Annotated[
    str | None,
    Option("--approver", "--decided-by", metavar="NAME", callback=to_look_for, help="Only where this person decided."),
]
BudgetTokens = Annotated[int | None, Option("--budget-tokens", help="The most tokens to spend.")]
BudgetCost = Annotated[float | None, Option("--budget-cost", help="The most money to spend.")]
BudgetSteps = Annotated[int | None, Option("--budget-steps", help="The most model calls to make.")]
BudgetSeconds = Annotated[float | None, Option("--budget-seconds", help="The most time to spend in model calls.")]
ExpiresIn = Annotated[
    float | None, Option("--expires-in", metavar="SECONDS", help="How long each gate stays open. Default: 3 days.")
]
Length = Annotated[
    str | None,
    Option(metavar="N", help="In words, or in characters for Chinese. Default: what the brief says."),
]
Language = Annotated[str | None, Option(help="Default: the language of the brief.")]
Profile = Annotated[
    str | None, Option(help="default, blog, newsletter, wechat, xiaohongshu, zhihu, toutiao, or the desk's own.")
]
Sources = Annotated[
    list[str] | None,
    Option("--source", "--sources", metavar="NAME", help="A file, here or in sources/, or a web address. Repeatable."),
]
Search = Annotated[bool, Option("--search", help="Search the web for the brief, and use the pages as sources.")]
Slug = Annotated[str | None, Option(help="The last part of its address. Default: from the title.")]
Description = Annotated[str | None, Option(help="For search results and feeds. Default: the text's opening.")]
Tags = Annotated[list[str] | None, Option("--tag", "--tags", metavar="NAME", help='Repeatable. "" gives none.')]
Categories = Annotated[list[str] | None, Option("--category", "--categories", metavar="NAME", help="Repeatable.")]
Author = Annotated[str | None, Option(metavar="NAME", help="The byline. Default: the profile's.")]
Date = Annotated[str | None, Option("--date", metavar="DAY", help="The date that readers see, such as 2027-03-04.")]
Cover = Annotated[str | None, Option(metavar="FILE", help="A picture, here or in sources/.")]
CoverAlt = Annotated[str | None, Option(metavar="TEXT", help="What the cover shows.")]
Pictures = Annotated[
    list[str] | None, Option("--picture", metavar="FILE", help="For ![what it shows](FILE) in the text. Repeatable.")
]
Destinations = Annotated[
    list[str] | None,
    Option("--destination", "--destinations", "--to", metavar="NAME", help='Where it goes, or "none". Repeatable.'),
]
PublishAt = Annotated[
    str | None, Option(metavar="TIME", help='When it goes there: "2027-03-04 09:00" in your time zone, or "now".')
]


def length_fields(typed: str | None) -> Fields:
    if typed is None:
        return {}
    from copydesk.editorial.length.wanted import length_in_a_cell

    if length := length_in_a_cell(typed):
        return {"length": length[0], "length_side": length[1]}
    raise BadParameter(f'"{typed}" is not a length, such as 1200, 1.2k or 800字以内.', param_hint="--length")
