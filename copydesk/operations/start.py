"""A request for an article, checked before anything is stored or paid for."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from sqlalchemy import Connection

from copydesk.common import limits
from copydesk.config.agent import check_priced
from copydesk.config.house_style import HouseStyle
from copydesk.desk import Desk
from copydesk.editorial.sources.gather import SourceGatherer
from copydesk.editorial.sources.source import Source
from copydesk.errors import Forbidden, Invalid
from copydesk.models.payloads import ArticleJob
from copydesk.models.requests import Budget, RunRequest, SourceEntry
from copydesk.models.settings import Profile
from copydesk.record import runs
from copydesk.record.idempotency import Key


@dataclass(frozen=True)
class CheckedRequest:
    request: RunRequest
    profile: Profile
    material: list[Source]

    @classmethod
    async def checked(
        cls,
        desk: Desk,
        request: RunRequest,
        gatherer: SourceGatherer,
        uploads: Sequence[Source] = (),
        *,
        by_a_model: bool,
    ) -> Self:
        profile = await asyncio.to_thread(_checked_profile, desk, request)
        entries = [SourceEntry.of(entry) for entry in request.sources]
        if len(entries) + len(uploads) > limits.SOURCES:
            raise Invalid("invalid_request", f"A run takes {limits.SOURCES} sources; leave some out, or join them.")
        if by_a_model and any(entry.address for entry in entries) and not desk.settings().search.agents_may_give_urls:
            raise Forbidden(
                "address_refused",
                "An address can carry text out of the desk, so a model may not give one as a source; have a person "
                "start the article, or set search.agents_may_give_urls.",
            )
        material = [*uploads, *await gatherer.gather(entries, request.batch)]
        # The sources are stored apart, so the request, which each step reads, keeps only their names.
        names = [entry.name or entry.url or "Pasted text" for entry in entries]
        stored = request.model_copy(update={"format": request.format or profile.format, "sources": names})
        return cls(stored, profile, material)

    def place(self, db: Connection, key: Key | None, parent: str | None = None) -> tuple[ArticleJob, bool]:
        """The job to start, and whether it is new."""
        rule, research = self.profile.title, self.profile.research is not None
        return runs.create(db, self.request, rule, key, material=self.material, research=research, parent=parent)


def _checked_profile(desk: Desk, request: RunRequest) -> Profile:
    check_priced(desk, request.budget or Budget())
    return HouseStyle.of(desk, request.profile).profile
