"""The templates, with what they may call, once for each language."""

import json
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from pathlib import Path

from babel.dates import format_date, format_timedelta
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

from api.web import draft_html, labels
from api.web.explanations import amount, budget_to_exceed, explained, finding_explained
from api.web.package_shown import package_as_shown
from api.web.stretch import stretch_name
from api.web.visible import beside_its_claim, visible
from copydesk.common import limits
from copydesk.common.clock import now
from copydesk.common.text import excerpt, sha256, timestamp
from copydesk.common.translation import Language, translations
from copydesk.destinations.kinds import address_of
from copydesk.editorial.pictures import NAMED_SUFFIXES
from copydesk.editorial.sources.gather import KINDS
from copydesk.editorial.word_count import counted
from copydesk.gate import digest
from copydesk.models import findings
from copydesk.models.fields import moment_of

_HERE = Path(__file__).parent


@cache
def templates(language: Language) -> Environment:
    catalogue = translations(language)
    _ = catalogue.gettext
    loader = FileSystemLoader(_HERE / "templates")
    environment = Environment(loader=loader, autoescape=True, auto_reload=False, trim_blocks=True, lstrip_blocks=True)
    environment.globals |= {"_": _, "ngettext": catalogue.ngettext, "labels": labels, "now": now}
    environment.globals["assets"] = sha256(b"".join(map(Path.read_bytes, sorted(_HERE.glob("static/*")))))[:8]
    environment.globals["source_kinds"] = ",".join(KINDS)
    environment.globals["picture_kinds"] = ",".join(NAMED_SUFFIXES)
    environment.globals["most_upload_bytes"] = limits.UPLOAD_BYTES - limits.REQUEST_BODY_BYTES
    environment.filters |= {
        "gate_kind": digest.kind_of,
        "article": draft_html.article,
        "article_to_review": draft_html.article_to_review,
        "in_reading_order": draft_html.in_reading_order,
        "with_changes": draft_html.with_changes,
        "with_pictures": draft_html.with_pictures,
        "picture_address": draft_html.picture_address,
        "package_as_shown": partial(package_as_shown, zone=UTC),
        "destination_address": address_of,
        "day": partial(format_date, format="full", locale=language),
        "visible": visible,
        "beside_its_claim": beside_its_claim,
        "stretch_name": stretch_name,
        "name": lambda run: run.title or run.brief or _(labels.UNTITLED),
        "language_tag": draft_html.language_tag,
        "said": partial(findings.said, translate=_),
        "finding_explained": partial(finding_explained, translate=_, in_english=language == "en"),
        "explained": partial(explained, translate=_),
        "label": lambda key, table: _(table[key]) if key in table else key,
        "cause": lambda code, table: _(labels.cause_of(code, table)),
        "deed": lambda entry: _(labels.deed_of(entry)).format(
            name=entry.approver or "Temporal", destination=entry.detail.get("destination")
        ),
        "is_the_desks": lambda entry: entry.channel == "temporal" and not entry.approver,
        "pretty": lambda value: json.dumps(value, ensure_ascii=False, indent=2),
        "duration": partial(_duration, language),
        "moment": _moment,
        "day_or_moment": lambda typed: _moment(moment_of(typed)) if "T" in typed else typed,
        "figure": _figure,
        "amount": amount,
        "budget_to_exceed": budget_to_exceed,
        "zip": zip,
        "excerpt": excerpt,
        "counted": counted,
    }
    return environment


def _duration(language: Language, span: timedelta) -> str:
    return format_timedelta(max(span, timedelta(seconds=1)), threshold=1.9, locale=language)


def _moment(at: datetime) -> Markup:
    """In UTC, until the page's script puts it in the reader's own time."""
    return Markup('<time datetime="{}">{}</time>').format(timestamp(at), f"{at:%Y-%m-%d %H:%M} UTC")


def _figure(number: float | None, places: int = 0) -> str:
    return "–" if number is None else f"{number:,.{places}f}"
