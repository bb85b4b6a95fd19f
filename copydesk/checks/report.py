"""Runs the checks on a draft, within limits. What fails here would fail again, so it becomes a finding."""

from dataclasses import dataclass
from functools import partial

import anyio.to_thread

from copydesk.checks import against_sources
from copydesk.checks.copy import Copy
from copydesk.checks.draft import CHECKS, WITHOUT_A_BRIEF, Check, check_draft, check_failed
from copydesk.common import limits
from copydesk.common.child_process import Failed
from copydesk.common.text_work import bounded
from copydesk.models.claims import Claim
from copydesk.models.findings import finding
from copydesk.models.views import Finding

_SOURCE_CHARACTERS_TO_ONE = 5  # A source is only indexed, which is that much quicker than checking a draft.


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    claims: list[Claim] | None = None  # None if the draft was not compared with sources.


async def report_on(copy: Copy, *, from_chat: bool = False) -> Report:
    checks = WITHOUT_A_BRIEF if from_chat else CHECKS
    ours = [each for each in checks if getattr(each, "__module__", "").startswith("copydesk.")]
    if copy.is_sourced and not from_chat:
        report = await _with_claims_if_possible(copy, ours)
    else:
        report = Report(await _findings(copy, ours))
    for added in (each for each in checks if each not in ours):
        report.findings.extend(await _run_added_check(added, copy))
    return report


async def claims_of(copy: Copy) -> list[Claim]:
    """There are none if they cannot be found. The gate then says why."""
    return (await _with_claims_if_possible(copy, [])).claims or []


async def _with_claims_if_possible(copy: Copy, checks: list[Check]) -> Report:
    size = len(copy.content) + sum(map(len, copy.supplied)) // _SOURCE_CHARACTERS_TO_ONE
    try:
        return await bounded(partial(_report_with_claims, copy, checks), size)
    except Failed as failure:
        of_the_text_alone = [each for each in checks if each.__module__ != against_sources.__name__]
        findings = [*await _findings(copy, of_the_text_alone), *against_sources.cut_sources(copy)]
        return Report([finding("claim.failed", detail=str(failure)), *findings])


def _report_with_claims(copy: Copy, checks: list[Check]) -> Report:
    claims = copy.claims
    return Report(check_draft(copy, checks), claims)


async def _findings(copy: Copy, checks: list[Check]) -> list[Finding]:
    try:
        return await bounded(partial(check_draft, copy, checks), len(copy.content))
    except Failed as failure:
        return [finding("checks.failed", detail=str(failure))]


async def _run_added_check(added: Check, copy: Copy) -> list[Finding]:
    """It may need that program's state, so it stays in this process. One that overruns is no longer waited for."""
    with anyio.move_on_after(limits.PREPARING_SECONDS):
        return await anyio.to_thread.run_sync(check_draft, copy, [added], abandon_on_cancel=True)
    return [check_failed(added, f"It takes more than {limits.PREPARING_SECONDS} s.")]
