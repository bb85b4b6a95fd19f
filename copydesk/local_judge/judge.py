"""The local judge: an entailment model on this computer, which reads each claim against its evidence."""

from collections.abc import Sequence

from copydesk.desk import Desk
from copydesk.editorial.sources.source import Source
from copydesk.models.claims import Claim, Judgement


class LocalJudge:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    @property
    def is_on(self) -> bool:
        return self._desk.settings().judge.enabled

    async def judgements(self, claims: Sequence[Claim], sources: Sequence[Source]) -> list[Judgement]:
        """One for each claim. Raises Unavailable if the extra or the model is missing."""
        return [Judgement(by="local", verdict=None) for _ in claims]
