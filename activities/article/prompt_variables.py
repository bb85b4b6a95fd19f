"""All that a step's prompt may use. docs/settings.md lists it."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from activities.article import revision_notes
from activities.article.manuscript import Part
from activities.article.revision_notes import Note
from copydesk.common.clock import now
from copydesk.common.language import CJK_LANGUAGES, language_wanted
from copydesk.common.text import excerpt
from copydesk.config.house_style import HouseStyle
from copydesk.editorial import titles
from copydesk.editorial.frame import Frame
from copydesk.editorial.length.wanted import length_wanted
from copydesk.editorial.markdown.sections import Section, main_sections, sections_of
from copydesk.models.payloads import Revision
from copydesk.models.requests import RunRequest
from copydesk.models.steps import (
    Basis,
)
from copydesk.record import blobs, gates, packages, runs, sources

_ADAPT = (
    "Tell this approved story anew, for this publication's readers. Keep its facts, figures, names and quotations, "
    "with their source numbers, and add none. You may leave some out. Keep a picture's line as it is, or drop it."
)
_SOURCES_CHANGED = Note("The sources have changed. Correct whatever no longer agrees with them.", None)


def variables_for(
    db: Connection, house: HouseStyle, run: str, basis: Basis, earlier_titles: Sequence[str] = ()
) -> dict[str, Any]:
    return _variables(db, house, run, runs.request_of(db, run), basis, earlier_titles)


def variables_for_agent(db: Connection, house: HouseStyle, run: str, asked: str) -> dict[str, Any]:
    """For an agent that answers a chat's message, or another agent. What it was asked takes the place of a brief."""
    return _variables(db, house, run, RunRequest.model_construct(brief=asked), Basis(), ())


def _variables(
    db: Connection, house: HouseStyle, run: str, request: RunRequest, basis: Basis, earlier_titles: Sequence[str]
) -> dict[str, Any]:
    rule = house.profile.title
    language = language_wanted(request.brief, request.language, request.own_text)
    length = length_wanted(request)
    same = f"the language of the {'draft' if request.own_text else 'brief'}"
    earlier = titles.distinct(earlier_titles)
    outline = blobs.get(db, basis.outline).decode() if basis.outline else ""
    previous, given = _to_revise(db, run, basis.revision, request)
    selection = basis.revision.selection if basis.revision else None
    internal_flags = sources.internal_flags(db, run)
    return {
        "today": f"{now():%A, %Y-%m-%d}",
        "audience": request.audience or house.profile.audience,
        "angle": request.angle or "",
        "plain_text": house.profile.plain_text or request.format == "txt",
        "internal_sources": [number for number, is_internal in enumerate(internal_flags, 1) if is_internal],
        "script": language,
        "brief": request.brief + _story_to_adapt(db, run),
        "language": request.language or f"{language or same} unless the brief asks for another",
        "length": length and length.middle,
        "unit": "characters" if language in CJK_LANGUAGES else "words",
        "title": basis.title,
        # A little under the limits, since models count badly.
        "cjk_title_length": min(rule.cjk_limit - 2, 30),
        "title_length": min(rule.other_limit * (2 if rule.counting == "weighted" else 1) - 5, 80),
        "outline": outline.strip(),
        "sections": _planned(outline),
        "kept": [title for title in earlier if rule.fits(title)],
        "too_long": [title for title in earlier if not rule.fits(title)],
        "notes": given,
        "has_sources": bool(request.search or request.sources or internal_flags),
        "previous": previous,
        "is_brought": request.draft is not None,
        "mends_title": False,  # Filled in for a revision of the draft.
        "section": _section_to_revise(db, run, basis.revision, previous),
        "selection": previous[selection.start : selection.end] if selection else None,
        "claims": [],  # Filled in for the facts reviewer.
        # Filled in for each call of a draft that has a length to meet.
        **dict.fromkeys(("move", "part", "part_length", "before", "is_last", "is_opening", "expands", "shortfall")),
        # Filled in by the step that they are about.
        **dict.fromkeys(("in_sections", "surroundings", "is_an_excerpt")),
    }


def _story_to_adapt(db: Connection, run: str) -> str:
    """It joins the brief only here. A check takes what a brief says for true, and the story has to meet its sources."""
    if (story := packages.of(db, run).story) is None:
        return ""
    body = Frame(blobs.get(db, story).decode(), has_sources=True).body
    return f"\n\n{_ADAPT}\n<story>\n{body}\n</story>"


def _to_revise(db: Connection, run: str, revision: Revision | None, request: RunRequest) -> tuple[str, list[Note]]:
    """What the person was looking at, and what is to change in it."""
    if revision is None:
        return "", []
    if (gate := gates.by_number(db, run, revision.gate_number)) is None:
        return request.text or "", [Note(request.brief, None)]
    subject = gate.subject
    given = [*revision_notes.given_at(db, run, gate.kind), *revision_notes.on_findings(db, run, revision)]
    shown = blobs.get(db, subject.text).decode() if subject.text else "\n".join(subject.titles or [])
    return shown, [*given, _SOURCES_CHANGED] if gate.state == gates.GateState.EXPIRED else given


def _section_to_revise(db: Connection, run: str, revision: Revision | None, text: str) -> Section | None:
    """The release that took the note may have told the sections apart in another way, so its heading is checked."""
    if revision is None or (index := revision.section) is None:
        return None
    gate = gates.by_number(db, run, revision.gate_number)
    answer = gates.answer_of(db, gate) if gate else None
    sections, heading = sections_of(text), answer.heading if answer else None
    candidates = [*sections[index : index + 1], *sections]
    return next((each for each in candidates if heading in (None, excerpt(each.heading, 200))), None)


def _planned(outline: str) -> list[Part]:
    planned = []
    for section in main_sections(sections_of(outline)):
        lines = outline[section.body_start : section.end].splitlines()
        planned.append(Part(heading=section.heading, points=[line.lstrip("-* ") for line in lines if line.strip()]))
    return planned
