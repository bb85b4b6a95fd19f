"""One model call of an agent in a turn: what it is sent, and what is stored of its reply."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection

from activities.agents import tool_calls
from activities.agents.context import Context
from activities.article.activities import parse_outline, parse_titles
from activities.article.prompt_variables import variables_for, variables_for_agent
from activities.model import reasoning, replies, schemas
from activities.model.faults import Fault
from activities.model.task import Messages, ParsedReply, Reply, Task
from activities.tools.catalogue import Catalogue
from copydesk.common.clock import now
from copydesk.config.agent import Agent
from copydesk.config.house_style import HouseStyle
from copydesk.editorial import titles
from copydesk.editorial.sources.source import Source
from copydesk.models.payloads import Nothing
from copydesk.models.steps import (
    AgentStep,
    Basis,
)
from copydesk.models.views import Stage
from copydesk.record import events, sources, transcript
from copydesk.record.transcript import MAIN

_SCHEMAS = {"title": schemas.TITLES, "outline": schemas.OUTLINE}
_CUT_OFF = "\n\n[The reply reached its token cap here.]"


def agent_task(everything: Catalogue, db: Connection, house: HouseStyle, step: AgentStep) -> Task[Nothing]:
    chain = [transcript.call(db, step.call)] if step.call else []  # The calls that led here, the nearest first.
    while chain and chain[-1].thread != MAIN:
        chain.append(transcript.call(db, chain[-1].thread))
    first = "coordinator" if step.stage is Stage.CHAT else house.profile.research
    if first is None:
        raise Fault("bad_settings", "This run's profile no longer names a research agent; name one again.")
    agents = [*(above.tool for above in chain), first]
    asking = _Asking(step, agents[0], house, everything.for_agent(agents, step.stage))
    if chain:
        variables = variables_for_agent(db, house, step.run, chain[0].argument("request"))
    elif step.stage is Stage.CHAT:
        message = transcript.last_said(db, step.run, step.turn, "user")
        variables = variables_for_agent(db, house, step.run, message or "")
    else:
        variables = variables_for(db, house, step.run, Basis())
    if schema := _SCHEMAS.get(asking.agent):
        return Task(step, asking.agent, variables, Nothing, asking.parse, schema)
    context, is_chat = Context.read(db, step.run, step.turn, step.call or MAIN), asking.agent == "coordinator"

    def conversation(agent: Agent, faults: list[str]) -> Messages:
        # The article agent's own prompt is for a title and an outline, and here it has neither.
        request = variables["brief"] if agent.name == "article" else agent.prompt(**variables)
        refusals = faults.count("context_full")
        tokens = agent.settings.context_tokens // 4 ** max(refusals - 1, 0)
        said = context.within(tokens, agent.endpoint, newest_whole=not refusals and agent.endpoint.local is None)
        return said if is_chat else [{"role": "user", "content": request}, *said]

    tools = [tool.as_offered() for tool in asking.tools.offered.values()]
    task = Task(step, asking.agent, variables, Nothing, asking.parse, tools=tools, conversation=conversation)
    today = f"\n\nToday is {now():%Y-%m-%d}.{asking.tools.absences}"
    return replace(task, briefing=today, preview=replies.without_reasoning if is_chat else None)


@dataclass(frozen=True)
class _Asking:
    step: AgentStep
    agent: str
    house: HouseStyle
    tools: Catalogue

    def parse(self, reply: Reply) -> ParsedReply[Nothing]:
        if not (text := self._text_of(reply)) and not reply.tool_calls:
            raise Fault.empty(self.agent, reply)
        shown = text if self.agent == "coordinator" else ""
        return ParsedReply(Nothing(), shown=shown, store=lambda db: self._store(db, reply, text))

    def _text_of(self, reply: Reply) -> str:
        if self.agent == "title":
            return "\n".join(titles.offer(parse_titles(reply).result.titles, self.house.profile.title))
        if self.agent == "outline":
            return parse_outline(reply).blobs[0].decode()
        text = replies.without_reasoning(reply.text)
        return text + _CUT_OFF if text and reply.truncated else text

    def _store(self, db: Connection, reply: Reply, text: str) -> None:
        run, thread = self.step.run, self.step.call or MAIN
        thought = {"reasoning": reasoning.text_of(reply), "reasoning_state": reasoning.state_of(reply)}
        message = transcript.say(db, run, self.step.turn, thread, "assistant", text, **thought)
        if self.agent == "coordinator" and text:
            events.add(db, run, "text_reset")  # It is a message now, and the next one starts afresh.
        if reply.tool_calls:
            place = transcript.Place(run, self.step.turn, thread, message)
            tool_calls.take_calls(db, self.tools, reply, place)
        elif thread != MAIN:
            transcript.answer(db, thread, text)
        elif self.step.stage is Stage.RESEARCH:
            sources.add(db, run, [Source(f"Notes by the {self.agent} agent", text, uploaded=True)])
