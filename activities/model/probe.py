"""Tries what copydesk needs of a model, with the smallest requests: a streamed reply, JSON, and a tool call."""

import asyncio
from dataclasses import dataclass, field

import json_repair

from activities.model import reasoning, schemas
from activities.model.diagnosis import describe_address
from activities.model.faults import QUIRK, UNANSWERED, Fault
from activities.model.provider import Provider, build_request
from activities.model.replies import without_reasoning
from activities.model.request import Api, Prompt
from activities.model.task import Messages, RawToolCall, Reply
from copydesk.config.agent import Agent
from copydesk.errors import Unavailable

_SECONDS = 60
_FIRST_REPLY_TOKENS = 512  # Some models that think answer a smaller cap with an error.
_THINKING_TOKENS = 2048  # Room for a model that thinks before it answers.
_LOCAL_TOKENS = 200
_TRIES = 3
# These say that the provider is busy or its context small, and nothing about what the model can do.
_INCONCLUSIVE = (*UNANSWERED, "too_long")

_ASK_FOR_JSON = 'Give two short titles for an article about tea. Answer in json alone, as {"titles": ["…", "…"]}.'
_ASK_FOR_A_CALL = "What time is it in Paris? Call the tool get_time to find out."
_TOOL = {
    "type": "function",
    "function": {
        "name": "get_time",
        "description": "Gives the time in a city.",
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
    },
}


@dataclass
class Abilities:
    """The features that were seen to work, and a warning for each that was not."""

    shown: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    lacks_tools: bool = False


async def probe(provider: Provider, agent: Agent, *, needs_json: bool = True, needs_tools: bool = True) -> Abilities:
    """Raises Unavailable if the model cannot write an article. A lack of tools is only a warning."""
    prober = _Probe(provider, agent)
    try:
        await prober.try_text()
        if needs_json:
            await prober.try_json()
        if needs_tools:
            await prober.try_tools()
    except Fault as fault:
        raise Unavailable(fault.code, fault.message, **fault.params) from None
    return prober.abilities


class _Probe:
    def __init__(self, provider: Provider, agent: Agent) -> None:
        self._provider, self._agent, self._model = provider, agent, agent.endpoint.model
        self._max_tokens = min(agent.settings.max_tokens, _LOCAL_TOKENS if agent.endpoint.local else _THINKING_TOKENS)
        self._refused: set[str] = set()
        self._last_api = Api.CHAT_COMPLETIONS
        self.abilities = Abilities()

    async def try_text(self) -> None:
        reply = await self._ask(Prompt(_from_user("Say OK."), min(self._max_tokens, _FIRST_REPLY_TOKENS)))
        if reply.streamed:
            self.abilities.shown.append("a stream")
        else:
            self.abilities.warnings.append(f"{self._model} does not stream, so a draft shows only when it is whole.")

    async def try_json(self) -> None:
        try:
            for _ in range(_TRIES):
                reply = await self._ask(Prompt(_from_user(_ASK_FOR_JSON), self._max_tokens, schemas.TITLES))
                if _holds_json(reply):
                    self.abilities.shown.append("JSON")
                    return
        except Fault as fault:
            if fault.code not in _INCONCLUSIVE:
                raise
            self.abilities.warnings.append(f"JSON could not be tried: {fault.message}")
            return
        problem = f"{self._model} gave no JSON in {_TRIES} tries, and titles and outlines need it"
        raise Fault("bad_reply", f"{problem}; choose another model.")

    async def try_tools(self) -> None:
        try:
            await self._call_a_tool()
        except Fault as fault:
            if fault.code in _INCONCLUSIVE:
                self.abilities.warnings.append(f"A tool call could not be tried: {fault.message}")
            else:
                self.abilities.lacks_tools = True
                self.abilities.warnings.append(f"Articles work, but chat and research need tools. {fault.message}")
        else:
            through = " through the Responses API" if self._last_api is Api.RESPONSES else ""
            self.abilities.shown.append(f"a tool call{through}")

    async def _call_a_tool(self) -> None:
        """Also sends the tool's result, because that is the request in which providers want their reasoning back."""
        local, messages = self._agent.endpoint.local, _from_user(_ASK_FOR_A_CALL)
        if local and local.demonstration:
            raise Fault.no_tools(self._agent)
        for _ in range(_TRIES):
            reply = await self._ask(Prompt(messages, self._max_tokens, tools=[_TOOL]))
            if reply.tool_calls:
                await self._ask(Prompt([*messages, *self._call_and_results(reply)], self._max_tokens, tools=[_TOOL]))
                return
        raise Fault.no_tools(self._agent, f"it was asked {_TRIES} times, and made no call")

    def _call_and_results(self, reply: Reply) -> Messages:
        message = {"role": "assistant", "content": without_reasoning(reply.text)}
        thought = reasoning.passed_back(reasoning.text_of(reply), reasoning.state_of(reply), self._agent.endpoint)
        calls = [_as_sent(call, number) for number, call in enumerate(reply.tool_calls)]
        results = [{"role": "tool", "tool_call_id": call["id"], "content": "12:00"} for call in calls]
        return [message | thought | {"tool_calls": calls}, *results]

    async def _ask(self, prompt: Prompt) -> Reply:
        while True:
            request, reply = build_request(self._agent, prompt, set(self._refused)), Reply()
            self._last_api = request.api
            try:
                async with asyncio.timeout(_SECONDS):
                    await self._provider.stream(self._agent, request, reply)
            except TimeoutError:
                raise Fault("timeout", f"{describe_address(self._agent)} did not answer within {_SECONDS} s.") from None
            except Fault as fault:
                if not fault.code.startswith(QUIRK):
                    raise
                self._refused.add(fault.code.removeprefix(QUIRK))  # No quirk is reported twice, so this loop ends.
            else:
                return reply


def _from_user(text: str) -> Messages:
    return [{"role": "user", "content": text}]


def _holds_json(reply: Reply) -> bool:
    """Allows fences and prose around the JSON, as a run does."""
    try:
        value = json_repair.loads(without_reasoning(reply.text))
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict | list) and bool(value)


def _as_sent(call: RawToolCall, number: int) -> dict[str, object]:
    function = {"name": call["name"], "arguments": call["arguments"] or "{}"}
    sent = {"id": call["id"] or f"call_{number}", "type": "function", "function": function}
    return (sent | {"extra_content": call["extra"]}) if call["extra"] else sent
