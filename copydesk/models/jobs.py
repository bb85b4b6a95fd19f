"""A job is a workflow's input, and all that continue-as-new carries over.

Its `plan` is what was asked for, and never changes. Each other part says what is done, and one class changes it.
"""

import re
from typing import ClassVar

from pydantic import BaseModel, model_validator

from copydesk.common.text import excerpt
from copydesk.models.payloads import ARTICLE_WORKFLOW, CHAT_WORKFLOW, SINGLE_STEP_WORKFLOW, Draft, Revision
from copydesk.models.requests import SingleStep
from copydesk.models.titles import Offer, TitleRule
from copydesk.models.views import Finding, GateKind, Halt


class Plan(BaseModel, frozen=True):
    expires_in: float
    replans: int  # How often a gate that expires is opened again.
    has_source_files: bool = False


class ArticlePlan(Plan, frozen=True):
    """A field that `RunRequest` has too is filled in from the request."""

    brief: str  # An excerpt, for readers of the Web UI. Activities read the whole request from the record.
    only: SingleStep | None = None
    search: bool = False
    research: bool = False
    auto_title: bool = False
    review_outline: bool = False
    review: bool = False
    retracts: bool = False
    title_rule: TitleRule = TitleRule()  # It decides the route, so a run keeps the one that it began with.


class GateProgress(BaseModel):
    """Changed by `GatedRun` alone."""

    gate_number: int = 1  # Of the gate that is open, or else of the next.
    replans_used: int = 0
    refused_signals: int = 0
    halt: Halt | None = None
    doubt: Halt | None = None  # What a delivery gate is to ask.
    stint: int = 1  # An agent may make `turn_calls` model calls in each. A new turn begins one, and so does a resume.


class StepProgress(BaseModel):
    """How far the steps that take several model calls have come. Changed by `Steps` alone."""

    title_rounds: int = 0
    candidates: list[str] = []
    offer: Offer | None = None  # What the title check made of the candidates.
    revised_offer: Offer | None = None  # The last that a person sent back. It is shown again if no other comes.
    manuscript: str | None = None  # The hash of what is written so far towards a length.
    article_calls: int = 0


class Results(BaseModel):
    """What the steps gave and people decided. Changed by the workflow's own class alone.

    A run may begin with some: a title that came with the request, or the draft of the run that it reopens.
    """

    searched: bool = False
    search_findings: list[Finding] = []
    researched: bool = False
    title: str | None = None
    outline: str | None = None  # Its hash.
    outline_approved: bool = False
    draft: Draft | None = None
    reviews: list[Finding] | None = None  # Of the model's last version. An edit is not reviewed again.
    revision: Revision | None = None  # Asked for at a gate, and not yet carried out.
    not_written: Finding | None = None  # Why the last approval led to no file, or was not carried out.
    is_publishing: bool = False  # It is approved and written, and its deliveries are still to end.


class Job(BaseModel):
    run: str
    plan: Plan
    gates: GateProgress = GateProgress()

    @model_validator(mode="before")
    @classmethod
    def _from_a_flat_job(cls, stored: object) -> object:
        """Release 0.1.0 kept all the fields side by side. Each part takes its own, and ignores the rest."""
        if isinstance(stored, dict) and "plan" not in stored:
            return stored | dict.fromkeys(("plan", "gates", "steps", "results"), stored)
        return stored

    @property
    def back_to(self) -> GateKind | None:
        """The gate that asked for the revision, or approved the deliveries, that are under way."""
        return None

    def is_in_turn(self, turn: int | None) -> bool:
        return False


class ChatJob(Job):
    turn: int = 1  # The one under way, or else the next. Changed by `Chat` alone.

    workflow: ClassVar[str] = CHAT_WORKFLOW
    summary: ClassVar[str] = "A chat"

    def is_in_turn(self, turn: int | None) -> bool:
        return self.turn == turn


class ArticleJob(Job):
    plan: ArticlePlan
    steps: StepProgress = StepProgress()
    results: Results = Results()

    @property
    def back_to(self) -> GateKind | None:
        if self.results.is_publishing:
            return None if self.plan.retracts else GateKind.WRITE
        if self.results.revision is None or self.plan.only:
            return None
        if self.results.title:
            return GateKind.WRITE if self.results.draft else GateKind.OUTLINE
        return GateKind.TITLE if self.steps.revised_offer else None

    @property
    def workflow(self) -> str:
        return SINGLE_STEP_WORKFLOW if self.plan.only else ARTICLE_WORKFLOW

    @property
    def summary(self) -> str:
        """For the Web UI, which renders it as Markdown."""
        return re.sub(r"[\\`*_\[\]<>#~|]", r"\\\g<0>", excerpt(self.plan.brief, 90))
