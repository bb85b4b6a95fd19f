"""Has the local judge read the claims of open gates. It runs outside any workflow, so a gate never waits for it.

What is still to read is in the record, so a worker that is killed loses only the batch that it was reading.
"""

import logging
from typing import NoReturn

from copydesk.common.periodic import every
from copydesk.desk import Desk
from copydesk.errors import DeskError
from copydesk.local_judge.judge import LocalJudge
from copydesk.record import claims
from copydesk.record.claims import Unjudged
from copydesk.record.database import Record

_CLAIMS_AT_ONCE = 4  # A few seconds of work, so that verdicts reach the page bit by bit.

log = logging.getLogger(__name__)


class Judging:
    def __init__(self, desk: Desk, record: Record) -> None:
        self._record = record
        self._judge = LocalJudge(desk)
        self._last_problem: str | None = None

    async def keep_judging(self) -> NoReturn:
        await every(1, "Judging claims", self.judge_all_that_wait)

    async def judge_all_that_wait(self) -> None:
        while unjudged := await self._record.read(claims.next_for_the_judge, _CLAIMS_AT_ONCE):
            # Broken settings raise here, so the claims wait until they are mended, as a run does.
            if self._judge.is_on:
                await self._judge_batch(unjudged)
            else:
                await self._give_up(unjudged, "The local judge is off on this worker; set `enabled` under [judge].")

    async def _judge_batch(self, unjudged: Unjudged) -> None:
        try:
            judgements = await self._judge.judgements(unjudged.claims, unjudged.sources)
        except DeskError as error:
            await self._give_up(unjudged, error.detail)
        except Exception as error:  # It would fail again, and every later gate would wait behind this one.
            why = f"The local judge failed ({type(error).__name__}); the worker's log has the details."
            await self._give_up(unjudged, why, error)
        else:
            self._last_problem = None
            await self._record.write(claims.add_local_judgements, unjudged, judgements)

    async def _give_up(self, unjudged: Unjudged, why: str, error: Exception | None = None) -> None:
        if why != self._last_problem:
            log.warning("Claims keep code's verdicts. %s", why, exc_info=error)
        self._last_problem = why
        await self._record.write(claims.give_up_judging, unjudged, why)
