"""The notes of a run's revisions. They add up: a second note does not take back the first."""

from dataclasses import dataclass

from sqlalchemy import Connection

from copydesk.claims.attention import CHECKS_OF_CLAIMS
from copydesk.common.text import excerpt, one_line
from copydesk.gate.answers import findings_named
from copydesk.models.claims import LONGEST_QUOTE, Claim
from copydesk.models.place import Place
from copydesk.models.requests import Action
from copydesk.models.views import Finding, GateKind
from copydesk.record import blobs, claims, gates, stories, submissions
from copydesk.record.gates import GateRow


@dataclass(frozen=True)
class Note:
    text: str
    section: str | None  # The heading, or the first words of the passage, that it is about.


def given_at(db: Connection, run: str, kind: GateKind) -> list[Note]:
    """Oldest first, with those of any run that this one reopens.

    A note does not stand if its revision failed, and a person went back.
    """
    notes = []
    for each in stories.lineage_of(db, run):
        for gate in gates.all_of(db, each.id, kind):
            entry = submissions.verdict(db, gate.submission)
            if entry and entry.reason and gates.change_asked_for(db, gate) is Action.REVISE:
                notes.append(Note(entry.reason, _part_revised(db, gate)))
    return notes


def _part_revised(db: Connection, gate: GateRow) -> str | None:
    answer = gates.answer_of(db, gate)
    if answer and answer.selection and gate.subject.text:
        text = blobs.get(db, gate.subject.text).decode()
        return excerpt(text[answer.selection.start : answer.selection.end], 80)
    return answer.heading if answer else None


def to_mend(db: Connection, gate: GateRow) -> list[Note]:
    """A note for each finding that a person chose at this gate. They are for this revision alone."""
    answer = gates.answer_of(db, gate)
    if answer is None or not answer.findings:
        return []
    stated = claims.of(db, gate.run, gate.number)
    return [_note_on(found, stated) for found in findings_named(db, gate, answer.findings)]


def _note_on(found: Finding, stated: list[Claim]) -> Note:
    text = f"Mend this: {found.message}"
    if found.replacement is not None:
        text += f' Write "{found.replacement}".'
    if (claim := _claim_at(found.places, stated)) and claim.evidence:
        nearest = claim.evidence[0]
        text += f' The nearest passage, in source {nearest.source}: "{one_line(nearest.quote)}"'
    if found.check in CHECKS_OF_CLAIMS:
        text += " Say only what the sources say, or leave it out."
    return Note(text, excerpt(found.quote, LONGEST_QUOTE) if found.quote else None)


def _claim_at(places: list[Place], stated: list[Claim]) -> Claim | None:
    return next((claim for claim in stated if places and claim.overlaps(places[0])), None)
