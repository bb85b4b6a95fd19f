"""A request for an article, checked before anything is stored or paid for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from sqlalchemy import Connection

from copydesk.agents.loading import check_priced
from copydesk.desk import Desk
from copydesk.house import House
from copydesk.models.messages import ArticleJob
from copydesk.models.requests import Budget, RunRequest
from copydesk.record import runs
from copydesk.settings import Profile
from copydesk.sources.material import Source, read_sources


@dataclass(frozen=True)
class Order:
    request: RunRequest
    profile: Profile
    material: list[Source]

    @classmethod
    def checked(cls, desk: Desk, request: RunRequest, uploads: Sequence[Source] = ()) -> Self:
        check_priced(desk, request.budget or Budget())
        profile = House.of(desk, request.profile).profile
        request = request.model_copy(update={"format": request.format or profile.format})
        return cls(request, profile, [*uploads, *read_sources(desk.sources, request.sources)])

    def place(self, db: Connection, idempotency_key: str | None, parent: str | None = None) -> tuple[ArticleJob, bool]:
        """The job to start, and whether it is new."""
        rule, research = self.profile.title, self.profile.research is not None
        return runs.create(
            db, self.request, rule, idempotency_key, material=self.material, research=research, parent=parent
        )
