"""What an approved article teaches: its editors' changes and notes. Enough of one habit makes a proposal."""

import asyncio
from dataclasses import dataclass

from sqlalchemy import Connection

from copydesk.common.clock import now
from copydesk.desk import Desk
from copydesk.models.views import GateKind
from copydesk.record import blobs, gates, packages, rules, runs, stories
from copydesk.record.database import Record
from copydesk.record.rules import SightingRow
from copydesk.record.runs import RunRow
from copydesk.rules import notes, proposals
from copydesk.rules.edits import Habit, habits_in

_GATES_WITH_NOTES = (GateKind.TITLE, GateKind.OUTLINE, GateKind.WRITE)
_MOST_EDITS = 30


@dataclass(frozen=True)
class _Lesson:
    edits: list[tuple[str, str]]
    approved: str
    notes: list[str]
    known_notes: dict[str, str]


async def learn_from(record: Record, run: str, desk: Desk) -> None:
    """It gives the same sightings if it runs again."""
    if lesson := await record.read(_lesson_of, run):
        habits = await asyncio.to_thread(_habits_of, lesson)
        if habits:
            await record.write(_store, run, habits, desk.settings().style.repeats_for_a_rule)


def _lesson_of(db: Connection, run_id: str) -> _Lesson | None:
    run = runs.get(db, run_id)
    if run.kind != "article" or run.draft is None:
        return None
    pairs = [(each.before, each.after) for each in packages.of(db, run_id).hand_edits[-_MOST_EDITS:]]
    edits = [(blobs.get(db, before).decode(), blobs.get(db, after).decode()) for before, after in pairs]
    lineage = stories.lineage_of(db, run_id)
    given = [note for each in lineage for note in gates.revision_notes(db, each.id, _GATES_WITH_NOTES)]
    if not (edits or given):
        return None
    return _Lesson(edits, blobs.get(db, run.draft).decode(), given, rules.known_notes(db) if given else {})


def _habits_of(lesson: _Lesson) -> dict[str, Habit]:
    found = {habit.key: habit for habit in habits_in(lesson.edits, lesson.approved)}
    for note in filter(notes.could_be_a_rule, lesson.notes):
        found[notes.habit_of(note, lesson.known_notes)] = Habit("note", None, None, note)
    return found


def _store(db: Connection, run_id: str, habits: dict[str, Habit], repeats: int) -> None:
    run = runs.get(db, run_id)
    for key, habit in habits.items():
        _note_sighting(db, run, key, habit)
        _propose_if_repeated(db, key, repeats)


def _note_sighting(db: Connection, run: RunRow, key: str, habit: Habit) -> SightingRow:
    profile = rules.scope_of(runs.terms_of(db, run.id).profile)
    row = SightingRow(run=run.id, habit=key, story=run.story or run.id, profile=profile, at=now(), **vars(habit))
    rules.add_sighting(db, row)
    return row


def _propose_if_repeated(db: Connection, key: str, repeats: int) -> None:
    """A sighting that a decided rule covers counts for nothing, so what was declined is not proposed again."""
    decided = {rule.profile for rule in rules.of_a_habit(db, key) if rule.state != "proposed"}
    seen = [each for each in rules.sightings_of(db, key) if not decided & {None, each.profile}]
    if len({each.story for each in seen}) < repeats or all(each.may_be_a_name for each in seen):
        return
    profiles, last = {each.profile for each in seen}, seen[-1]
    scope = _scope_for(last.profile) if len(profiles) == 1 else None
    own = next((rule for rule in rules.of_a_habit(db, key) if rule.state == "proposed" and not rule.proposed_by), None)
    if own:
        rules.update(db, own.id, profile=scope)
    else:
        proposals.put(db, key, last.kind, scope, last.wrong, last.right, last.quote, by=None)


def _scope_for(profile: str) -> str | None:
    return None if profile == "default" else profile


def remember(db: Connection, run: RunRow, note: str, by: str | None) -> None:
    """A person ticked the note, so it is proposed at once."""
    key = notes.habit_of(note, rules.known_notes(db))
    seen = _note_sighting(db, run, key, Habit("note", None, None, note))
    proposals.put(db, key, "note", _scope_for(seen.profile), None, None, note, by=by or "")
