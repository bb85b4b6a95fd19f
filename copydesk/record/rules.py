"""House rules, and the sightings that they come from. A habit is what a rule says, whichever profile it is for."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from copydesk.config.house_style import PROFILE_ALIASES
from copydesk.errors import NotFound
from copydesk.models.rules import Rule, RuleKind, RuleState, Sighting
from copydesk.models.views import Page
from copydesk.record.rows import Row
from copydesk.record.tables import audit, rules, sightings

_MOST_PLACES = 10
_MOST_NOTES_COMPARED = 2000


class RuleRow(Row):
    id: str
    habit: str
    state: RuleState
    kind: RuleKind
    profile: str | None
    wrong: str | None
    right: str | None
    text: str
    proposed_by: str | None
    proposed_at: datetime
    entry: int | None = None


class SightingRow(Row):
    run: str
    habit: str
    story: str
    profile: str
    kind: RuleKind
    wrong: str | None
    right: str | None
    quote: str
    may_be_a_name: bool
    at: datetime


_IN_FORCE = (
    select(rules)
    .where(rules.c.state == "accepted", rules.c.profile.is_(None) | (rules.c.profile == bindparam("profile")))
    .order_by(rules.c.profile.is_not(None), rules.c.entry)
)
_AS_OF = select(func.coalesce(func.max(rules.c.entry), 0))


def scope_of(profile: str) -> str:
    """A request may name its profile in any case, or in Chinese."""
    return PROFILE_ALIASES.get(profile.casefold(), profile.casefold())


def in_force(db: Connection, profile: str) -> list[Rule]:
    """Of two about the same words, the profile's own holds, or else the later."""
    found = RuleRow.all(db.execute(_IN_FORCE, {"profile": scope_of(profile)}))
    return list({(row.wrong or row.text).casefold(): Rule(**dict(row)) for row in found}.values())


def as_of(db: Connection) -> int:
    """It rises with each decision about a rule."""
    return db.scalar(_AS_OF) or 0


def get(db: Connection, rule: str) -> RuleRow:
    if found := RuleRow.first(db.execute(select(rules).where(rules.c.id == rule))):
        return found
    raise NotFound("rule_not_found", "There is no such rule; `copydesk rules` lists them.")


def of_a_habit(db: Connection, habit: str) -> list[RuleRow]:
    return RuleRow.all(db.execute(select(rules).where(rules.c.habit == habit)))


def add(db: Connection, row: RuleRow) -> None:
    db.execute(rules.insert(), dict(row))


def update(db: Connection, rule: str, **changes: object) -> None:
    db.execute(rules.update().where(rules.c.id == rule), changes)


def sightings_of(db: Connection, habit: str) -> list[SightingRow]:
    return SightingRow.all(db.execute(select(sightings).where(sightings.c.habit == habit).order_by(sightings.c.at)))


def add_sighting(db: Connection, row: SightingRow) -> None:
    db.execute(sightings.delete().where(sightings.c.run == row.run, sightings.c.habit == row.habit))
    db.execute(sightings.insert(), dict(row))


def known_notes(db: Connection) -> dict[str, str]:
    """The habit of each note that is a rule, or was lately given, by its words."""
    given = select(sightings.c.quote, sightings.c.habit).where(sightings.c.kind == "note")
    latest = db.execute(given.order_by(sightings.c.at.desc()).limit(_MOST_NOTES_COMPARED)).all()
    of_rules = db.execute(select(rules.c.text, rules.c.habit).where(rules.c.kind == "note")).all()
    return {row[0]: row[1] for row in (*latest, *of_rules)}


def views(db: Connection, where: Sequence[ColumnElement[bool]] = ()) -> list[Rule]:
    """The latest first."""
    decided = (audit.c.approver.label("decided_by"), audit.c.at.label("decided_at"))
    query = select(rules, *decided).outerjoin(audit, audit.c.seq == rules.c.entry).where(*where)
    seen = defaultdict(list)
    of_these = sightings.c.habit.in_(select(rules.c.habit).where(*where))
    for each in SightingRow.all(db.execute(select(sightings).where(of_these).order_by(sightings.c.at))):
        seen[each.habit].append(each)
    found = []
    for row in db.execute(query.order_by(rules.c.proposed_at.desc(), rules.c.id)):
        own = [each for each in seen[row.habit] if row.profile in (None, each.profile)]
        places = [Sighting(run=each.run, quote=each.quote) for each in own[-_MOST_PLACES:]]
        found.append(Rule(**row._asdict(), seen_in=[each.run for each in own], places=places))
    return found


def view(db: Connection, rule: str) -> Rule:
    return views(db, [rules.c.id == get(db, rule).id])[0]


def count_of(db: Connection, state: RuleState) -> int:
    return db.scalar(select(func.count()).where(rules.c.state == state)) or 0


def page(db: Connection, state: RuleState | None) -> Page[Rule]:
    return Page(items=views(db, [rules.c.state == state] if state else []))
