"""The local judge: an entailment model on this computer, which reads each claim against its evidence."""

from collections.abc import Sequence
from importlib.util import find_spec

from copydesk.common.extras import from_extra
from copydesk.desk import Desk
from copydesk.editorial.sources.source import Source
from copydesk.local_judge import model_process
from copydesk.local_judge.model_config import ModelConfig
from copydesk.local_judge.model_files import CONFIG, ModelFiles
from copydesk.local_judge.scores import Scores
from copydesk.local_judge.verdicts import verdict_on
from copydesk.models.claims import Claim, Judgement

_PACKAGES = ("numpy", "safetensors", "tokenizers")


def check_installed() -> None:
    """The packages are only looked for, since they are for the child process to import."""
    with from_extra("judge", "The local judge"):
        if not all(map(find_spec, _PACKAGES)):
            raise ImportError


class LocalJudge:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    @property
    def is_on(self) -> bool:
        return self._desk.settings().judge.enabled

    def ready_model(self) -> ModelFiles:
        """Raises Unavailable if the extra or the model is missing, or the model is of the wrong kind."""
        check_installed()
        model = ModelFiles.of(self._desk)
        model.check_complete()
        ModelConfig.read(model.folder / CONFIG)
        return model

    async def judgements(self, claims: Sequence[Claim], sources: Sequence[Source]) -> list[Judgement]:
        """One for each claim. Raises Unavailable if the judge cannot run."""
        self.ready_model()
        return [await self._judgement(claim, sources) for claim in claims]

    async def scores(self, premise: str, statement: str) -> Scores | None:
        """None if the two are too long for the model."""
        return await model_process.SHARED.scores(ModelFiles.of(self._desk).folder, premise, statement)

    async def _judgement(self, claim: Claim, sources: Sequence[Source]) -> Judgement:
        verdict = await verdict_on(claim, sources, self.scores)
        # The model reads the passages together, so the best of them stands for all.
        return Judgement(by="local", verdict=verdict, evidence=claim.evidence[0] if verdict else None)
