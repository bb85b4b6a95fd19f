"""From a brief to an approved file.

[search] → [research] → titles → (title gate) → outline → [outline gate] → article → [reviews] → (write gate) → write
→ [the time to publish] → [deliveries]

A revision goes back from a gate to the step before it. Each step is skipped once the job holds its result. That is
how a given title, a brought or reopened draft and continue-as-new all take the same route. A correction is
such a draft too, and a retraction has a gate of its own in place of the write gate.
"""

from collections.abc import Sequence
from contextlib import suppress

from temporalio import workflow
from temporalio.common import RawValue

from copydesk.models.jobs import ArticleJob
from copydesk.models.payloads import ARTICLE_WORKFLOW, DISK_FULL, Answer, Draft, Question, Revision
from copydesk.models.requests import Action
from copydesk.models.views import Finding, GateKind, Halt, Stage, Status
from workflows.agent_turn import AgentTurn
from workflows.gated_run import GatedRun, RevisionGivenUp, RunEnded, UnexpectedAnswer
from workflows.publishing import BackToTheGate, Publishing
from workflows.steps import Steps


@workflow.defn(name=ARTICLE_WORKFLOW)
class Article:
    @workflow.init
    def __init__(self, job: ArticleJob) -> None:
        self._plan = job.plan
        self._results = job.results
        self._run = GatedRun(job)
        self._steps = Steps(self._run, job)

    @workflow.run
    async def run(self, job: ArticleJob) -> Status:
        results = self._results
        await self._run.begin()
        try:
            await self._search()
            await self._research()
            await self._settle_title()
            if results.draft is None:
                await self._settle_outline()
                results.draft = await self._steps.draft_article()
            await self._publish_once_approved()
        except RunEnded as ended:
            return await self._run.close(ended.status)
        return await self._run.close(Status.DONE)

    @workflow.signal(dynamic=True)
    def receive(self, name: str, arguments: Sequence[RawValue]) -> None:
        """It takes any name and raw values, since a typed handler fails for good on a wrong number of arguments."""
        self._run.mailbox.receive(name, arguments)

    async def _search(self) -> None:
        if self._plan.search and not self._results.searched:
            self._results.search_findings = await self._steps.search()
            self._results.searched = True

    async def _research(self) -> None:
        if self._plan.research and not self._results.researched:
            await AgentTurn(self._run, 1, Stage.RESEARCH).take()
            self._results.researched = True

    async def _settle_title(self) -> None:
        results = self._results
        while not results.title:
            try:
                offer = await self._steps.propose_titles()
            except RevisionGivenUp:
                self._steps.restore_titles()
                results.revision = None
                continue
            if self._plan.auto_title:
                results.title = offer.titles[0]
                return
            answer = await self._ask_and_note_revision(
                Question(kind=GateKind.TITLE, titles=offer.titles, findings=offer.findings)
            )
            match answer.action:
                case Action.PICK:
                    results.title = answer.title
                case Action.REVISE:
                    self._steps.discard_titles()
                case Action.APPROVE | Action.EDIT | Action.BACK | Action.REJECT | Action.ARRIVED:
                    raise UnexpectedAnswer(answer)

    async def _settle_outline(self) -> None:
        results = self._results
        while not results.outline_approved:
            if results.outline is None or results.revision:
                with suppress(RevisionGivenUp):
                    results.outline = await self._steps.plan_outline()
                results.revision = None
            if not self._plan.review_outline:
                return
            answer = await self._ask_and_note_revision(Question(kind=GateKind.OUTLINE, outline=results.outline))
            match answer.action:
                case Action.APPROVE:
                    results.outline_approved = True
                case Action.EDIT:
                    results.outline = answer.sha256
                case Action.REVISE:
                    continue
                case Action.PICK | Action.BACK | Action.REJECT | Action.ARRIVED:
                    raise UnexpectedAnswer(answer)

    async def _publish_once_approved(self) -> None:
        results = self._results
        while True:
            if not results.is_publishing:
                await self._settle_what_goes_out()
            if not results.is_publishing:
                return None
            try:
                return await Publishing(self._run).carry_out()
            except BackToTheGate as back:
                results.is_publishing, results.not_written = False, back.why

    async def _settle_what_goes_out(self) -> None:
        if self._plan.retracts:
            await self._run.ask(Question(kind=GateKind.RETRACT))  # Any answer but a yes ends the run.
            self._results.is_publishing = True
        elif self._results.draft:
            await self._write_once_approved(self._results.draft)

    async def _write_once_approved(self, draft: Draft) -> None:
        results = self._results
        while True:
            with suppress(RevisionGivenUp):
                await self._run.resume_if_halted()
                if results.revision:
                    results.draft = draft = _revised(draft, await self._steps.draft_article(), results.revision)
                    results.reviews = None
            results.revision = None
            if self._plan.review and results.reviews is None:
                results.reviews = await self._steps.review(draft)
            question = Question(kind=GateKind.WRITE, title=results.title, draft=draft, findings=self._findings())
            answer = await self._ask_and_note_revision(question)
            results.not_written = None
            match answer.action:
                case Action.APPROVE:
                    if await self._write(answer):
                        return
                case Action.EDIT:
                    results.draft = draft = draft.edited(answer)
                case Action.REVISE:
                    continue
                case Action.PICK | Action.BACK | Action.REJECT | Action.ARRIVED:
                    raise UnexpectedAnswer(answer)

    def _findings(self) -> list[Finding]:
        results = self._results
        not_written = [results.not_written] if results.not_written else []
        return [*not_written, *results.search_findings, *(results.reviews or [])]

    async def _write(self, approval: Answer) -> bool:
        """Whether the file was written. If not, the next gate says why.

        With nothing to deliver, the write closes the run in the record too, and `close` only ends the workflow.
        """
        outcome = await self._run.write_file(approval)
        self._results.is_publishing = outcome.to_publish
        self._results.not_written = failure = outcome.not_written
        if failure and failure.params["cause"] == DISK_FULL:  # Another approval would not help until there is room.
            advice = f"{failure.params['detail']} Make room, and then resume."
            self._run.note_halt(Halt(stage=Stage.WRITE, code=DISK_FULL, message=advice))
        return failure is None

    async def _ask_and_note_revision(self, question: Question) -> Answer:
        """If the answer asks for a revision, the step before the gate finds that in `results.revision`."""
        answer = await self._run.ask(question)
        revision = Revision(gate_number=answer.gate_number, section=answer.section, selection=answer.selection)
        self._results.revision = revision if answer.action is Action.REVISE else None
        return answer


def _revised(draft: Draft, new: Draft, revision: Revision) -> Draft:
    findings = new.findings
    if revision.is_of_a_part:  # What was found about the rest still holds.
        findings = [found for found in draft.findings if found not in new.findings] + new.findings
    return draft.model_copy(update={"sha256": new.sha256, "findings": findings})
