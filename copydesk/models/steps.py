"""The inputs and results of the steps, which call a model, a tool or the web, and of an agent's turn."""

from pydantic import BaseModel

from copydesk.models.jobs import ArticleJob
from copydesk.models.payloads import Draft, Question, Revision, RunRef
from copydesk.models.titles import Offer
from copydesk.models.views import Finding, Stage


class Step(RunRef):
    """One paid piece of work. Its result is stored under `name`, and never paid for twice."""

    name: str
    stage: Stage
    round: int = 0  # Rises with each gate, so that a resumed step gets a fresh set of tries.


class Basis(BaseModel):
    """What a step of an article builds on."""

    title: str | None = None
    outline: str | None = None  # Its hash.
    revision: Revision | None = None


class SearchStep(Step):
    pass


class TitlesStep(Basis, Step):
    earlier_titles: list[str] = []


class OutlineStep(Basis, Step):
    pass


class DraftStep(Basis, Step):
    manuscript: str | None = None  # The hash of what earlier calls wrote towards a length.


class ReviewStep(Basis, Step):
    reviewer: str
    draft: str  # Its hash.
    part: int = 0  # The facts reviewer takes a long draft's claims in several calls.

    @property
    def review(self) -> str:
        """What the parts of one review have in common."""
        return f"{self.draft[:12]}-{self.revision.gate_number if self.revision else 0}"


class AgentStep(Step):
    turn: int
    stint: int
    call: int | None = None  # The tool call that a sub-agent answers.


class ToolStep(Step):
    call: int


class Titles(BaseModel):
    titles: list[str]
    offer: Offer | None = None  # Made of these and the earlier ones. Release 0.1.0 gave none.


class Outline(BaseModel):
    sha256: str


class DraftSoFar(BaseModel):
    draft: Draft
    manuscript: str | None = None  # Set while the draft needs more calls to meet its length.


class Findings(BaseModel):
    findings: list[Finding]
    calls: int = 1  # How many parts the review has, as its first found.


class TurnRef(RunRef):
    turn: int


class TurnBegun(BaseModel):
    begins: bool  # False while the turn has no message yet.


class EndTurn(TurnRef):
    stopped: bool = False  # It halted, and nobody resumed it.


class Move(BaseModel):
    """A model call, if it names an agent; else a tool call."""

    name: str
    agent: str | None = None
    call: int | None = None


class Moves(BaseModel):
    """What is to be done next in a turn. If nothing is, the agent has answered."""

    steps: list[Move] = []
    question: Question | None = None
    children: dict[int, ArticleJob] = {}  # By the tool call that waits for each.
    gate_number: int
    done: list[str] = []  # The tools that were used so far, for the message of a halt.


class CallEnded(RunRef):
    call: int
    failure: str | None = None
