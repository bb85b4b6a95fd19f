"""What `doctor` finds out about each model that a desk uses, and the words that `init` shares with it."""

import json
from collections import defaultdict
from contextlib import aclosing

from activities.model import model_list
from activities.model.model_list import ListedModel
from activities.model.probe import Abilities, probe
from activities.model.provider import Provider
from copydesk.common.addresses import public_form
from copydesk.config import pid_files
from copydesk.config.agent import PIPELINE, Agent, load_agent, needs_embedded_model, outside_endpoints, tools_of
from copydesk.config.endpoints import Endpoint
from copydesk.desk import Desk
from copydesk.errors import DeskError, Unavailable
from copydesk.models.settings import SHIPPED_AGENTS, Settings
from worker.embedded import programs, servers


def what_works(abilities: Abilities) -> str:
    """A phrase that lists the abilities, to follow the words "it answers"."""
    if not abilities.shown:
        return ""
    *first, last = abilities.shown
    return f", with {', '.join(first)} and {last}" if first else f", with {last}"


def shutdown_warning(listed: list[ListedModel], name: str) -> str | None:
    model = model_list.find(listed, name)
    if model is None or model.shutdown_date is None:
        return None
    return f"Its provider ends {name} on {model.shutdown_date}; choose another with `copydesk init` before then."


async def report_on_models(desk: Desk) -> str:
    """Every model is tried before the first failure is raised, so that one `doctor` shows all that is wrong."""
    findings: list[str] = []
    failures: list[DeskError] = []
    async with aclosing(Provider()) as provider:
        for agents in _agents_by_model(desk):
            try:
                findings.append(await _try_model(provider, desk.settings(), agents))
            except DeskError as error:
                failures.append(error)
    if needs_embedded_model(desk):
        state = "runs on this computer" if await servers.has_model(desk) else "will be downloaded"
        findings.append(f"No provider is set, so a small model {state}; `copydesk init` sets one.")
        if passed_over := programs.why_ollama_is_passed_over():
            findings.append(passed_over)
    if failures:
        problems = dict.fromkeys(error.detail for error in failures)
        raise Unavailable(failures[0].code, " ".join([*problems, *findings]))
    return " ".join(findings)


def _agents_by_model(desk: Desk) -> list[list[Agent]]:
    """Agents that differ only in their prompts need one trial between them."""
    settings, pipeline = desk.settings(), outside_endpoints(desk)
    groups: defaultdict[tuple[Endpoint, str], list[Agent]] = defaultdict(list)
    for name in (*SHIPPED_AGENTS, *settings.own_agents):
        if name in PIPELINE and pipeline[name] is None and not pid_files.first(desk, "ollama"):
            continue
        try:
            agent = load_agent(desk, name)
        except Unavailable as error:
            # A desk need not give a model to agents that it never uses, and the local one need not be running.
            if name in PIPELINE or error.code not in ("no_model", "no_local_model"):
                raise
            continue
        groups[agent.endpoint, json.dumps(agent.settings.extra_body, sort_keys=True, default=str)].append(agent)
    return list(groups.values())


async def _try_model(provider: Provider, settings: Settings, agents: list[Agent]) -> str:
    with_tools = [agent for agent in agents if tools_of(settings, agent.name)]
    needs_json = any(agent.name in ("title", "outline") or agent.name.startswith("reviewer-") for agent in agents)
    agent = (with_tools or agents)[0]  # An error names this agent's settings.
    abilities = await probe(provider, agent, needs_json=needs_json, needs_tools=bool(with_tools))
    if abilities.lacks_tools and len(with_tools) == len(agents):
        raise Unavailable("no_tools", " ".join(abilities.warnings))  # All its agents need tools.
    endpoint = agent.endpoint
    sentences = [f"{endpoint.model} answers at {public_form(endpoint.base_url)}{what_works(abilities)}."]
    sentences += abilities.warnings
    if ending := shutdown_warning(await provider.models(endpoint), endpoint.model):
        sentences.append(ending)
    return " ".join(sentences)
