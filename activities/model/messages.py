"""A call's messages. What a run's calls have in common comes first, so that a provider's cache can serve it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from activities.model import passages
from activities.model.task import Messages, Task
from copydesk.config.agent import Agent

_LEAST_CACHED = 4096  # In characters. Providers cache no prefix under about a thousand tokens.
_FOR_EVERY_AGENT = "You work at a copy desk. Your role, and how to answer, are at the end of the user's message."
_REMINDER = "\n\nAnswer with the json object alone, with no other text."


@dataclass(frozen=True)
class Composed:
    messages: Messages
    shared: int = 0  # How many characters at the start of the last message the run's other calls begin with too.


def composed(task: Task[Any], agent: Agent, earlier_faults: list[str]) -> Composed:
    instruction = agent.settings.instruction
    if task.conversation:
        conversation, system = task.conversation(agent, earlier_faults), instruction + task.briefing
        return Composed([{"role": "system", "content": system}, *conversation] if system else conversation)
    prompt = agent.prompt(**task.variables)
    # Providers refuse JSON mode unless the prompt says "json", and a desk's own instruction may not.
    if task.schema and "json" not in instruction:
        prompt += f"\n\nAnswer in json, to this schema: {json.dumps(task.schema)}"
    shared, own = _material(task, agent, earlier_faults)
    rules = task.briefing + (passages.RULE if shared or own else "")
    if agent.endpoint.local or len(shared) + len(task.variables["previous"]) < _LEAST_CACHED:
        system = instruction + task.examples + rules
    else:
        system, prompt = _FOR_EVERY_AGENT + rules, f"{prompt}\n\nYour role:\n{instruction}{task.examples}"
    prompt += _REMINDER if "bad_reply" in earlier_faults else ""
    messages = [{"role": "system", "content": system}, {"role": "user", "content": shared + own + prompt}]
    return Composed(messages, len(shared) if len(shared) >= _LEAST_CACHED else 0)


def _material(task: Task[Any], agent: Agent, earlier_faults: Sequence[str]) -> tuple[str, str]:
    """A model that had no room for the sources is shown a third as much at each further try."""
    most = agent.settings.source_tokens
    tokens = min(most, task.source_tokens or most) // 3 ** earlier_faults.count("context_full")
    return passages.shared_and_own(task.sources, task.variables["brief"], task.about, tokens)
