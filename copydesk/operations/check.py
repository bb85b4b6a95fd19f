"""Checking a text on its own: the claims and findings that a write gate would show, with no run."""

import asyncio
from collections.abc import Sequence

from copydesk.checks.copy import Copy
from copydesk.checks.report import report_on
from copydesk.claims.judgements import findings_of_verdicts, judged
from copydesk.common import limits
from copydesk.config.house_style import HouseStyle
from copydesk.desk import Desk
from copydesk.editorial.brought_draft import brought_draft
from copydesk.editorial.sources.gather import SourceGatherer
from copydesk.editorial.sources.source import Source
from copydesk.errors import DeskError
from copydesk.local_judge.judge import LocalJudge
from copydesk.models.claims import Claim, ClaimCounts
from copydesk.models.finding_ids import identified
from copydesk.models.findings import finding
from copydesk.models.requests import CheckRequest, RunRequest
from copydesk.models.rules import Rule
from copydesk.models.views import Checked, Finding
from copydesk.rules.uses import findings_of_rules

_JUDGED_AT_ONCE = 8


async def check_text(
    desk: Desk,
    request: CheckRequest,
    gatherer: SourceGatherer,
    uploads: Sequence[Source] = (),
    *,
    by_a_model: bool,
    rules: Sequence[Rule] = (),
) -> Checked:
    house = await asyncio.to_thread(HouseStyle.of, desk, request.profile)
    draft = await brought_draft(request.text, request.file)
    material = await gatherer.gather_for(request.sources, uploads, by_a_model=by_a_model)
    report = await report_on(Copy(draft.text, RunRequest(draft=draft.text, profile=request.profile), house, material))
    claims, about_the_judge = await _with_local_verdicts(LocalJudge(desk), report.claims or [], material)
    of_rules = await asyncio.to_thread(findings_of_rules, draft.text, rules)
    findings = [*draft.findings, *report.findings, *of_rules, *findings_of_verdicts(claims), *about_the_judge]
    return Checked(
        content=draft.text,
        claims=claims,
        claim_counts=None if report.claims is None else ClaimCounts.of(claims),
        findings=identified(findings),
    )


async def _with_local_verdicts(
    judge: LocalJudge, by_code: list[Claim], material: Sequence[Source]
) -> tuple[list[Claim], list[Finding]]:
    """If the judge fails or runs out of time, the other claims keep code's verdict, and a finding says so."""
    if not judge.is_on:
        return by_code, []
    claims = {claim.start: claim for claim in by_code}
    stated = [claim for claim in by_code if claim.verdict != "no_claim"]
    findings = []
    try:
        async with asyncio.timeout(limits.JUDGING_SECONDS):
            for first in range(0, len(stated), _JUDGED_AT_ONCE):
                some = stated[first : first + _JUDGED_AT_ONCE]
                for claim, judgement in zip(some, await judge.judgements(some, material), strict=True):
                    claims[claim.start] = judged(claim, judgement)
    except TimeoutError:
        advice = f"A check gives it {limits.JUDGING_SECONDS} s; submit the draft, and it reads them all."
        findings.append(finding("judge.failed", detail=advice))
    except DeskError as error:
        findings.append(finding("judge.failed", detail=error.detail))
    return list(claims.values()), findings
