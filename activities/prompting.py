"""All that a step's prompt may use. docs/settings.md lists it."""

from typing import Any

from sqlalchemy import Connection

from copydesk.checks import titles
from copydesk.checks.language import language_wanted
from copydesk.checks.length import length_wanted
from copydesk.checks.sections import main_sections, sections_of
from copydesk.house import House
from copydesk.manuscript import Part
from copydesk.models.messages import Step
from copydesk.models.views import GateKind, Stage
from copydesk.record import blobs, gates, notes, runs

_GATE_AFTER = {Stage.TITLE: GateKind.TITLE, Stage.OUTLINE: GateKind.OUTLINE, Stage.ARTICLE: GateKind.WRITE}


def variables_for(db: Connection, house: House, step: Step) -> dict[str, Any]:
    request, rule = runs.request_of(db, step.run), house.profile.title
    language = language_wanted(request.brief, request.language)
    length = length_wanted(request)
    earlier = titles.distinct(step.earlier_titles)
    outline = blobs.get(db, step.outline).decode() if step.outline else ""
    previous = _previous_version(db, step)
    revised = step.revision.section if step.revision else None
    section = None if revised is None else sections_of(previous)[revised]
    return {
        "brief": request.brief,
        "language": request.language or f"{language or 'the language of the brief'} unless the brief asks for another",
        "length": length and length.middle,
        "unit": "characters" if language in ("Chinese", "Japanese", "Korean") else "words",
        "title": step.title,
        # A little under the limits, since models count badly.
        "cjk_title_length": min(rule.cjk_limit - 2, 30),
        "title_length": min(rule.other_limit * (2 if rule.counting == "weighted" else 1) - 5, 80),
        "outline": outline.strip(),
        "sections": _planned(outline),
        "kept": [title for title in earlier if rule.fits(title)],
        "too_long": [title for title in earlier if not rule.fits(title)],
        "notes": notes.given_at(db, step.run, _GATE_AFTER[step.stage]) if step.revision else [],
        "previous": previous,
        "section": section,
        # Filled in for each call of a draft that has a length to meet.
        **dict.fromkeys(("move", "part", "part_length", "before", "is_last")),
    }


def _previous_version(db: Connection, step: Step) -> str:
    """What the person was looking at when they asked for the revision."""
    if step.revision is None:
        return ""
    gate = gates.by_number(db, step.run, step.revision.gate_number)
    assert gate is not None, "a revision is asked for at a gate"
    subject = gates.subject_of(gate)
    return blobs.get(db, subject.text).decode() if subject.text else "\n".join(subject.titles or [])


def _planned(outline: str) -> list[Part]:
    planned = []
    for section in main_sections(sections_of(outline)):
        lines = outline[section.body_start : section.end].splitlines()
        planned.append(Part(heading=section.heading, points=[line.lstrip("-* ") for line in lines if line.strip()]))
    return planned
