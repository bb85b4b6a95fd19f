import asyncio

import pytest

from copydesk.claims.verdicts import claims_in
from copydesk.desk import Desk
from copydesk.editorial.sources.source import Source
from copydesk.local_judge import model_process
from copydesk.local_judge.judge import LocalJudge
from tests.support.local_judge import needs_the_extra, real_model

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600), needs_the_extra]

BRIDGE = "The council voted on Tuesday to close the old bridge to cars. Buses and bicycles may still cross it."
FERRIES = "".join(f" Ferry {number} leaves at noon." for number in range(40))


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    home = tmp_path_factory.mktemp("judge")
    real_model(home)
    yield LocalJudge(Desk(home, {}))
    model_process.SHARED.end()


async def test_the_scores_are_those_that_the_reference_implementation_gives(judge):
    """The figures are from Transformers 5.27 on PyTorch. The longer text has distances that share a row."""
    statement = "The old bridge stays open to bicycles."
    short, long = await asyncio.gather(judge.scores(BRIDGE, statement), judge.scores(BRIDGE + FERRIES, statement))
    assert short == pytest.approx((0.438, 0.079, 0.483), abs=0.015)
    assert long == pytest.approx((0.248, 0.023, 0.730), abs=0.015)


async def test_a_text_that_is_too_long_for_the_model_gets_no_scores(judge):
    assert await judge.scores(BRIDGE + FERRIES * 3, "The bridge is closed to cars.") is None


async def test_a_reversal_is_caught_and_a_paraphrase_is_not(judge):
    draft = "The council voted on Tuesday against closing the old bridge. Councillors chose to ban cars from the span."
    sources = [Source("minutes", BRIDGE)]
    reversal, paraphrase = await judge.judgements(claims_in(draft, sources), sources)
    assert (reversal.verdict, paraphrase.verdict) == ("contradicted", "supported")
    assert reversal.evidence.quote == "The council voted on Tuesday to close the old bridge to cars."
