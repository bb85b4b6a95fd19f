"""Loads an agent: the TOML file that it ships with, the desk's overrides, and its endpoint."""

import tomllib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateError, meta
from jinja2.sandbox import SandboxedEnvironment

from copydesk.config.endpoints import OPENAI_URL, Endpoint, embedded_endpoint, outside_endpoint
from copydesk.config.local_models import CATALOGUE
from copydesk.config.prices import no_price, pricing_of, usd_rate
from copydesk.desk import Desk
from copydesk.errors import DeskError, Unavailable
from copydesk.models.requests import Budget
from copydesk.models.settings import SHIPPED_AGENTS, AgentSettings, Settings

PIPELINE = ("title", "outline", "article")
PROMPT_VARIABLES = (
    "brief", "language", "length", "unit", "title", "outline", "sections", "kept", "too_long",
    "cjk_title_length", "title_length", "has_sources",
    "notes", "previous", "section", "selection", "is_brought", "mends_title",
    "claims", "move", "part", "part_length", "before", "is_last",
    "today", "audience", "angle", "plain_text", "internal_sources",
    "in_sections", "is_opening", "expands", "shortfall", "surroundings", "is_an_excerpt",
)  # fmt: skip

_LOCAL_OVERRIDES = {"context_tokens": 3000, "one_call_length": 800, "example_tokens": 0}
_TEMPLATES = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True)


@dataclass(frozen=True)
class Agent:
    name: str
    settings: AgentSettings
    endpoint: Endpoint

    def prompt_uses(self, variable: str) -> bool:
        return variable in _variables_in(self.settings.prompt)

    @property
    def marks_cache(self) -> bool:
        """Other models' providers find a shared prefix by themselves."""
        chosen = self.settings.marks_cache
        return "claude" in self.endpoint.model.lower() if chosen is None else chosen

    def prompt(self, **variables: object) -> str:
        try:
            return _template(self.settings.prompt).render(variables).strip()
        except TemplateError as error:
            raise Unavailable("bad_settings", f"agents.{self.name}.prompt cannot be filled in: {error}.") from None


@lru_cache(maxsize=32)
def _template(source: str) -> Template:
    return _TEMPLATES.from_string(source)


@lru_cache(maxsize=32)
def _variables_in(source: str) -> set[str]:
    return meta.find_undeclared_variables(_TEMPLATES.parse(source))


@cache
def _shipped(file: str) -> dict[str, Any]:
    return tomllib.loads(files("copydesk.config").joinpath("agents", f"{file}.toml").read_text(encoding="utf-8"))


def _overrides(settings: Settings, name: str) -> AgentSettings:
    return settings.agents.get(name, AgentSettings())


def load_agent(desk: Desk, name: str) -> Agent:
    overrides = _overrides(desk.settings(), name)
    endpoint = outside_endpoint(name, overrides, desk.variables()) or embedded_endpoint(desk)
    shipped = _shipped(name) if name in SHIPPED_AGENTS else {}
    if name.startswith("reviewer-"):
        common = _shipped("reviewer")
        shipped = common | {"instruction": f"{shipped['instruction']}\n\n{common['instruction']}"}
    if endpoint.local and endpoint.local.demonstration:
        shipped = (
            _shipped("demonstration").get(name.partition("-")[0], shipped) | _LOCAL_OVERRIDES | {"source_tokens": 1000}
        )
    elif endpoint.local:
        shipped = shipped | _LOCAL_OVERRIDES | {"source_tokens": 2000}
    return Agent(name, overrides.over(AgentSettings.model_validate(shipped)), endpoint)


def agent_if_it_loads(desk: Desk, name: str) -> Agent | None:
    """For planning a call. If it does not load, the call meets the same fault, and reports it."""
    with suppress(DeskError, TemplateError):
        agent = load_agent(desk, name)
        _variables_in(agent.settings.prompt)
        return agent
    return None


def tools_of(settings: Settings, name: str) -> list[str]:
    """The names of the tools that the agent may call. A `*` in a name matches anything."""
    own = _overrides(settings, name)
    if name == "coordinator" and "tools" not in own.model_fields_set:
        return ["*"]
    return own.tools


def check_prompts(settings: Settings) -> None:
    """Finds a broken prompt at the start. Otherwise it would halt a run, perhaps only at its first revision."""
    for name in (*PIPELINE, *settings.own_agents):
        try:
            used = _variables_in(_overrides(settings, name).prompt)
        except TemplateError as error:
            raise Unavailable("bad_settings", f"agents.{name}.prompt is not a valid template: {error}.") from None
        if unknown := sorted(used - set(PROMPT_VARIABLES)):
            known = ", ".join(PROMPT_VARIABLES)
            raise Unavailable("bad_settings", f'agents.{name}.prompt uses "{unknown[0]}"; it may use: {known}.')


def outside_endpoints(desk: Desk) -> dict[str, Endpoint | None]:
    settings, variables = desk.settings(), desk.variables()
    return {name: outside_endpoint(name, _overrides(settings, name), variables) for name in PIPELINE}


def needs_embedded_model(desk: Desk) -> bool:
    return None in outside_endpoints(desk).values()


def has_money_budget(settings: Settings, asked: Budget) -> bool:
    budgets = (asked, settings.budget.run, settings.budget.user_day, settings.budget.desk_day)
    return any(budget.cost is not None for budget in budgets)


def check_priced(desk: Desk, asked: Budget) -> None:
    """Refuses a run that has a cost budget and a model with no price, since it would halt at its first call.

    A host that only serves the API may not know the model. The check is then left to the worker.
    """
    settings = desk.settings()
    if not has_money_budget(settings, asked):
        return
    variables = desk.variables()
    for name in PIPELINE:
        agent = _overrides(settings, name)
        model = agent.model or variables.get("COPYDESK_MODEL")
        url = agent.base_url or variables.get("OPENAI_BASE_URL")
        if url is None and (agent.api_key_env or "OPENAI_API_KEY") in variables:
            url = OPENAI_URL
        if model is None or pricing_of(settings, url or "", model):
            continue
        # A list price depends on the endpoint's address, so with no address the worker may still find one.
        if url or model in CATALOGUE or usd_rate(settings) is None:
            raise no_price(settings, model)
