"""A story is a run with all the runs that reopened it. They have one history, and one cost."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import Connection, select

from copydesk.models.views import Related, Relation, Status
from copydesk.record.rows import Row
from copydesk.record.runs import RunRow, get
from copydesk.record.tables import runs


class Member(Row):
    id: str
    story: str | None
    status: Status
    requester: str | None
    created_at: datetime
    reopened_from: str | None
    reopened_by: str | None
    reopen_reason: str | None


_MEMBERS = select(*Member.columns_of(runs)).order_by(runs.c.seq)


def begin(db: Connection, run: RunRow) -> str:
    """The story that a reopening of this run joins. It is named after its first run."""
    if run.story is None:
        db.execute(runs.update().where(runs.c.id == run.id).values(story=run.id))
    return run.story or run.id


def lineage_of(db: Connection, run: str) -> list[RunRow]:
    """The run, after each that it was reopened from."""
    lineage = [get(db, run)]
    while source := lineage[0].reopened_from:
        lineage.insert(0, get(db, source))
    return lineage


def members_of(db: Connection, run: str) -> list[Member]:
    """The runs of this run's story, oldest first. A run that was never reopened is alone in its own."""
    story = select(runs.c.story).where(runs.c.id == run).scalar_subquery().correlate(None)
    return Member.all(db.execute(_MEMBERS.where((runs.c.id == run) | (runs.c.story == story))))


def members_by_story(db: Connection, stories: Collection[str]) -> dict[str, list[Member]]:
    members = defaultdict(list)
    if stories:
        for member in Member.all(db.execute(_MEMBERS.where(runs.c.story.in_(stories)))):
            members[member.story or member.id].append(member)
    return members


def went_on_as(db: Connection, run: str) -> Member | None:
    """The latest run that came of reopening this one."""
    members = members_of(db, run)
    later = {other.run for other in related_to(run, members) if other.relation == "reopened_as"}
    return next((member for member in reversed(members) if member.id in later), None)


def related_to(run: str, members: Sequence[Member]) -> list[Related]:
    sources = {member.id: member.reopened_from for member in members}

    def descends_from(later: str | None, earlier: str) -> bool:
        while later and later != earlier:
            later = sources.get(later)
        return later == earlier

    def relation_of(other: str) -> Relation:
        if descends_from(run, other):
            return "reopened_from"
        # The first release let a run be reopened twice.
        return "reopened_as" if descends_from(other, run) else "sibling"

    others = (member for member in members if member.id != run)
    return [Related(run=other.id, relation=relation_of(other.id), status=other.status) for other in others]
