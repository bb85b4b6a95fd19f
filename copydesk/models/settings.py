"""The keys of `copydesk.toml`."""

import difflib
import tomllib
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal, Self, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from copydesk.common import limits
from copydesk.common.addresses import web_address
from copydesk.errors import Unavailable, describe_invalid
from copydesk.models.destinations import DestinationSettings
from copydesk.models.fields import DestinationNames, Labels, NameOrNone, Strict
from copydesk.models.requests import Budget, Format
from copydesk.models.titles import TitleRule

SHIPPED_AGENTS = ("title", "outline", "article", "coordinator", "reviewer-facts", "reviewer-style", "reviewer-rules")
BUILT_IN_TOOLS = ("write_article", "web_search", "read_file", "write_file", "run_select")

WebAddress = Annotated[str, AfterValidator(web_address)]


class AgentSettings(Strict):
    """Unset keys keep the value that the agent ships with."""

    model: str | None = None
    base_url: WebAddress | None = None
    api_key_env: str | None = Field(None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    instruction: str = ""
    prompt: str = "{{ brief }}"
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, gt=0, le=1)
    frequency_penalty: float | None = Field(None, ge=-2, le=2)
    presence_penalty: float | None = Field(None, ge=-2, le=2)
    max_tokens: int = Field(4096, ge=1)
    source_tokens: int = Field(40_000, ge=0)
    example_tokens: int = Field(0, ge=0)
    one_call_length: int = Field(4000, ge=1)
    marks_cache: bool | None = None  # Unset, the model's name decides.
    min_length: int = Field(1, ge=1)
    timeout: float = Field(600, gt=0, le=6 * 3600)
    extra_body: dict[str, Any] = {}
    description: str = ""
    tools: list[str] = []
    context_tokens: int = Field(48_000, ge=500)

    model_config = ConfigDict(frozen=True)

    @field_validator("extra_body")
    @classmethod
    def _no_reserved_fields(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if own := sorted(fields.keys() & {"max_tokens", "max_completion_tokens", "messages", "model", "n", "tools"}):
            raise ValueError(f"may not hold {', '.join(own)}; use the agent's own max_tokens, prompt and model")
        return fields

    def over(self, base: "AgentSettings") -> "AgentSettings":
        return base.model_copy(update=self.model_dump(exclude_unset=True))


class Price(Strict):
    """Per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _cached_input_costs_no_more(self) -> Self:
        """A budget reserves all input at the full price, as the most that it can cost."""
        if self.cached_input is not None and self.cached_input > self.input:
            raise ValueError("cached_input may not be more than input")
        return self

    def of(self, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> float:
        """`cached_tokens` are a part of `input_tokens`."""
        cached_input = self.input if self.cached_input is None else self.cached_input
        for_input = (input_tokens - cached_tokens) * self.input + cached_tokens * cached_input
        return (for_input + output_tokens * self.output) / 1e6


class Budgets(Strict):
    run: Budget = Budget()
    user_day: Budget = Budget()
    desk_day: Budget = Budget()


Term = Annotated[str, Field(min_length=1)]


Citations = Literal["list", "links", "none"]
FileName = Literal["title", "slug", "bundle"]


class Wording(Strict):
    """A profile's own are added to the desk's."""

    guide: str = ""
    guide_file: str | None = None
    glossary: dict[Term, Term] = {}
    banned: list[Term] = []


class Profile(Wording):
    title: TitleRule = TitleRule()
    body_limit: int | None = Field(None, ge=1)
    voice: str = ""
    format: Format = "md"
    flagged_words: list[Term] = []
    disclosure: str = ""
    research: str | None = None
    citations: Citations = "list"
    file_name: FileName = "title"
    destinations: DestinationNames = []
    author: NameOrNone = ""
    categories: Labels = []
    tags: list[Term] = []  # The desk's own. If it has any, only those are proposed.
    css_file: str | None = None
    examples: list[Term] = Field([], max_length=limits.EXAMPLES)  # Names in sources/.
    audience: str = ""
    plain_text: bool = False
    advertising_rules: bool = False


class Style(Wording):
    # Each of these two takes the place of the list in copydesk/config/phrases.toml.
    stock_phrases: list[Term] | None = None
    advertising_claims: list[Term] | None = None
    allowed: list[Term] = []  # Taken off either list.
    mend_punctuation: bool = True
    cjk_spacing: bool = False
    repeats_for_a_rule: int = Field(3, ge=1)


class Search(Strict):
    searxng_url: WebAddress | None = None
    pages: int = Field(5, ge=1, le=20)
    trusted_hosts: list[str] = []
    proxy: str | None = Field(None, repr=False)
    agents_may_give_urls: bool = False


class JudgeSettings(Strict):
    enabled: bool = False
    model: str | None = Field(None, min_length=1)  # A folder, or a repository on Hugging Face.


class McpServer(Strict):
    command: str | None = None
    args: list[str] = Field([], repr=False)
    env: dict[str, str] = Field({}, repr=False)
    url: str | None = Field(None, repr=False)
    headers: dict[str, str] = Field({}, repr=False)
    timeout: float = Field(60, gt=0, le=3600)
    read: list[str] = []
    destructive: list[str] = []
    preview: dict[str, str] = {}
    read_back: dict[str, str] = {}

    @model_validator(mode="after")
    def _one_way_to_reach_it(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("needs either a command or a url")
        return self


ToolName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9-]*(_[A-Za-z0-9-]+)*$", max_length=30)]


DestinationName = Annotated[str, Field(pattern=r"^\w[\w-]*$", max_length=40)]


class Person(Strict):
    """Addresses hold tokens, so they are settings, and never in the record."""

    notify: list[str] = Field([], repr=False)
    language: Literal["en", "zh"] | None = None


class Settings(Strict):
    agents: dict[ToolName, AgentSettings] = {}
    mcp: dict[ToolName, McpServer] = {}
    turn_calls: int = Field(20, ge=1)
    profiles: dict[str, Profile] = {}
    destinations: dict[DestinationName, DestinationSettings] = {}
    style: Style = Style()
    search: Search = Search()
    judge: JudgeSettings = JudgeSettings()
    prices: dict[str, Price] = {}
    usd_rate: float | None = Field(None, gt=0, allow_inf_nan=False)
    budget: Budgets = Budgets()
    max_concurrent_calls: int | None = Field(None, ge=1)
    max_wait_seconds: float = Field(3600, ge=0, le=12 * 3600)
    log_model_calls: bool = False

    require_reason: bool = False
    four_eyes: bool = False
    accept_direct_signals: bool | None = None

    public_url: WebAddress | None = None
    temporal_ui_url: WebAddress | None = None
    notify: list[str] = Field([], repr=False)
    notify_language: Literal["en", "zh"] = "en"
    digest_seconds: float = Field(600, ge=0)
    users: dict[str, Person] = {}

    drain_seconds: float = Field(30, ge=0)
    idle_seconds: float = Field(900, gt=0)
    conda_channel: str = "conda-forge"

    @field_validator("agents")
    @classmethod
    def _no_mistyped_agent(cls, agents: dict[str, AgentSettings]) -> dict[str, AgentSettings]:
        """A desk may add agents, so only a near miss that brings no instruction of its own is a mistake."""
        for name, agent in agents.items():
            if name in BUILT_IN_TOOLS:
                raise ValueError(f'"{name}" is a tool already; give the agent another name')
            near = difflib.get_close_matches(name.lower(), SHIPPED_AGENTS, n=1, cutoff=0.7)
            if near and name not in SHIPPED_AGENTS and not agent.instruction:
                raise ValueError(
                    f'"{name}" is not an agent; the nearest is "{near[0]}", and a new one needs an instruction'
                )
        return agents

    @model_validator(mode="after")
    def _research_is_an_agent(self) -> Self:
        for name, profile in self.profiles.items():
            if profile.research and profile.research not in self.own_agents:
                raise ValueError(f"profiles.{name}.research needs an [agents.{profile.research}] of the desk's own")
        return self

    @model_validator(mode="after")
    def _profiles_name_destinations_that_exist(self) -> Self:
        for name, profile in self.profiles.items():
            if unknown := [each for each in profile.destinations if each not in self.destinations]:
                raise ValueError(f"profiles.{name}.destinations needs a [destinations.{unknown[0]}]")
        return self

    @property
    def own_agents(self) -> dict[str, AgentSettings]:
        return {name: agent for name, agent in self.agents.items() if name not in SHIPPED_AGENTS}


@lru_cache(maxsize=8)
def parse_settings(text: str, source: str) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise Unavailable("bad_settings", f"{source} is not valid TOML: {error}.") from None
    except ValidationError as error:
        unknown = [problem for problem in error.errors() if problem["type"] == "extra_forbidden"]
        detail = _unknown_key(unknown[0]) if unknown else describe_invalid(error.errors())
        raise Unavailable("bad_settings", f"In {source}, {detail}") from None


def _unknown_key(problem: Mapping[str, Any]) -> str:
    *tables, key = map(str, problem["loc"])
    known = list(_table_at(tables).model_fields)
    if tables[:1] == ["destinations"]:
        tables.pop()  # Pydantic names the destination's kind too.
    if tables and key in Settings.model_fields:
        return f'the setting "{key}" belongs at the top of the file, above [{".".join(tables)}].'
    nearest = difflib.get_close_matches(key.lower(), known, n=1, cutoff=0)[0]
    return f'"{".".join([*tables, key])}" is not a setting; the nearest is "{nearest}".'


def _table_at(path: list[str]) -> type[BaseModel]:
    if path[:1] == ["destinations"]:
        kinds: tuple[type[BaseModel], ...] = get_args(get_args(DestinationSettings)[0])
        return next(kind for kind in kinds if path[-1] in get_args(kind.model_fields["kind"].annotation))
    table: Any = Settings
    for name in path:
        table = get_args(table)[1] if get_origin(table) is dict else table.model_fields[name].annotation
    assert isinstance(table, type)
    return table
