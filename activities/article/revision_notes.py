"""The notes of a run's revisions. They add up: a second note does not take back the first."""

from dataclasses import dataclass

from sqlalchemy import Connection

from copydesk.claims.attention import CHECKS_OF_CLAIMS
from copydesk.common.text import excerpt, one_line
from copydesk.gate.answers import findings_named
from copydesk.models.claims import LONGEST_QUOTE, Claim
from copydesk.models.payloads import Revision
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

    A note does not stand if its revision failed and a person went back, if they restored a version before it, or once
    they have approved what came of it.
    """
    notes: list[Note] = []
    notes_behind: dict[str | None, list[Note]] = {}  # By the hash of each text that was shown.
    for each in stories.lineage_of(db, run):
        for gate in gates.all_of(db, each.id, kind):
            notes_behind.setdefault(gate.subject.text, notes)
            entry = submissions.verdict(db, gate.submission)
            if entry and entry.action == Action.APPROVE:
                notes = []
            elif entry and "version" in entry.detail:
                notes = notes_behind.get(entry.detail["sha256"], notes)
            elif entry and entry.reason and gates.change_asked_for(db, gate) is Action.REVISE:
                notes = [*notes, Note(entry.reason, _part_revised(db, gate))]
    return notes


def _part_revised(db: Connection, gate: GateRow) -> str | None:
    answer = gates.answer_of(db, gate)
    if answer and answer.selection and gate.subject.text:
        text = blobs.get(db, gate.subject.text).decode()
        return excerpt(text[answer.selection.start : answer.selection.end], 80)
    return answer.heading if answer else None


def findings_to_mend(db: Connection, run: str, revision: Revision | None) -> list[Finding]:
    gate = gates.by_number(db, run, revision.gate_number) if revision else None
    answer = gates.answer_of(db, gate) if gate else None
    return findings_named(db, gate, answer.findings) if gate and answer and answer.findings else []


def on_findings(db: Connection, run: str, revision: Revision) -> list[Note]:
    """A note for each finding that a person chose. They are for this revision alone."""
    chosen = findings_to_mend(db, run, revision)
    stated = claims.of(db, run, revision.gate_number) if chosen else []
    return [_note_on(found, stated) for found in chosen]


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
