"""Where an agent's requests go, and with which key."""

from dataclasses import dataclass, field

from copydesk.common.addresses import web_address
from copydesk.config import pid_files
from copydesk.config.local_models import CATALOGUE, LocalModel
from copydesk.config.presets import PRESETS
from copydesk.desk import Desk
from copydesk.errors import Unavailable
from copydesk.models.settings import AgentSettings

_OPENAI = next(preset for preset in PRESETS if preset.name == "OpenAI")
OPENAI_URL = _OPENAI.url
OPENAI_MODEL = _OPENAI.model


@dataclass(frozen=True)
class Endpoint:
    base_url: str = field(repr=False)
    model: str
    key: str | None = field(default=None, repr=False)
    key_variable: str = "OPENAI_API_KEY"
    local: LocalModel | None = None


def outside_endpoint(name: str, agent: AgentSettings, variables: dict[str, str]) -> Endpoint | None:
    """None if the agent is left to the embedded model."""
    desk_url = variables.get("OPENAI_BASE_URL", "").rstrip("/")
    key_variable = agent.api_key_env or "OPENAI_API_KEY"
    key, model = variables.get(key_variable), agent.model or variables.get("COPYDESK_MODEL")
    if agent.api_key_env and not key:
        raise Unavailable(
            "no_key", f"agents.{name}.api_key_env names {key_variable}, which is not set; add it to .env."
        )
    if not (agent.base_url or desk_url or key):
        if model and model not in CATALOGUE:
            raise Unavailable(
                "no_endpoint",
                f'The model "{model}" has no endpoint; set OPENAI_BASE_URL and OPENAI_API_KEY, or run `copydesk init`.',
            )
        return None

    url = agent.base_url or desk_url or OPENAI_URL
    try:
        web_address(url)
    except ValueError as error:
        raise Unavailable("bad_settings", f"OPENAI_BASE_URL {error}.") from None
    if not agent.api_key_env and url != (desk_url or OPENAI_URL):
        # The desk's key belongs to another provider, so it must not be sent to this address.
        key, key_variable = None, f"the variable that agents.{name}.api_key_env names"
    if key and not (key.isascii() and key.isprintable()):
        raise Unavailable("bad_key", f"{key_variable} holds characters that no key has; copy it again.")
    if model is None and url != OPENAI_URL:
        raise Unavailable(
            "no_model", f"No model is named for the {name} agent; set COPYDESK_MODEL, or run `copydesk init`."
        )
    return Endpoint(url, model or OPENAI_MODEL, key, key_variable)


def embedded_endpoint(desk: Desk) -> Endpoint:
    if (server := pid_files.first(desk, "ollama")) and server.model:
        return Endpoint(f"http://{server.address}/v1", server.model, local=CATALOGUE[server.model])
    raise Unavailable(
        "no_local_model",
        "No endpoint is set and the local model is not running; run `copydesk init`, or `copydesk up` to fetch it.",
    )
