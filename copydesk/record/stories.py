"""A story is a run with all that reopened, corrected, retracted or adapted it. They have one history, and one cost."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import Connection, select

from copydesk.models.views import Purpose, Related, Relation, Status
from copydesk.record.rows import Row
from copydesk.record.runs import RunRow, get
from copydesk.record.tables import runs

# What a run is to an earlier one, and that one to it, by the weightiest step that lies between them.
_RELATIONS: dict[Purpose | None, tuple[Relation, Relation]] = {
    "adaptation": ("adapted_from", "adapted_as"),
    "retraction": ("retracts", "retracted_by"),
    "correction": ("corrects", "corrected_by"),
    None: ("reopened_from", "reopened_as"),
}


class Member(Row):
    id: str
    story: str | None
    status: Status
    requester: str | None
    created_at: datetime
    closed_at: datetime | None
    reopened_from: str | None
    reopened_by: str | None
    reopen_reason: str | None
    purpose: Purpose | None
    based_on: str | None
    piece: str | None

    @property
    def its_piece(self) -> str:
        return self.piece or self.story or self.id


_MEMBERS = select(*Member.columns_of(runs)).order_by(runs.c.seq)


def begin(db: Connection, run: RunRow) -> str:
    """The story that a run which comes of this one joins. It is named after its first run."""
    if run.story is None:
        db.execute(runs.update().where(runs.c.id == run.id).values(story=run.id))
    return run.story or run.id


def lineage_of(db: Connection, run: str) -> list[RunRow]:
    """The run, after each whose text it went on with. An adaptation begins a text of its own."""
    lineage = [get(db, run)]
    while source := lineage[0].reopened_from or (lineage[0].purpose != "adaptation" and lineage[0].based_on):
        lineage.insert(0, get(db, source))
    return lineage


def members_of(db: Connection, run: str) -> list[Member]:
    """The runs of this run's story, oldest first. A run that nothing came of is alone in its own."""
    story = select(runs.c.story).where(runs.c.id == run).scalar_subquery().correlate(None)
    return Member.all(db.execute(_MEMBERS.where((runs.c.id == run) | (runs.c.story == story))))


def of_its_piece(db: Connection, run: RunRow) -> list[Member]:
    return [member for member in members_of(db, run.id) if member.its_piece == run.its_piece]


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
    by_id = {member.id: member for member in members}

    def steps_between(later: str | None, earlier: str) -> set[Purpose | None]:
        """Empty unless the one came of the other. None stands for a reopening."""
        steps: set[Purpose | None] = set()
        while later in by_id and later != earlier:
            member = by_id[later]
            steps.add(None if member.reopened_from else member.purpose)
            later = member.reopened_from or member.based_on
        return steps if later == earlier else set()

    def relation_of(other: str) -> Relation:
        since_it, until_it = steps_between(run, other), steps_between(other, run)
        for step, (to_an_earlier, to_a_later) in _RELATIONS.items():
            if step in since_it | until_it:
                return to_an_earlier if since_it else to_a_later
        return "sibling"

    others = (member for member in members if member.id != run)
    return [Related(run=other.id, relation=relation_of(other.id), status=other.status) for other in others]


def outdated_pieces(members: Sequence[Member]) -> dict[str, list[str]]:
    """By piece, the corrections and retractions of other pieces that it has not had one of its own after.

    A correction of a piece that is outdated answers those, and so makes no other piece outdated in its turn.
    """
    outdated: dict[str, list[str]] = defaultdict(list)
    carried_out = [
        (member.closed_at, member)
        for member in members
        if member.purpose in ("correction", "retraction") and member.status is Status.DONE and member.closed_at
    ]
    for closed_at, change in sorted(carried_out, key=lambda pair: pair[0]):
        if not outdated.pop(change.its_piece, None):
            for piece in {member.its_piece for member in members if member.created_at < closed_at}:
                if piece != change.its_piece:
                    outdated[piece].append(change.id)
    return outdated
