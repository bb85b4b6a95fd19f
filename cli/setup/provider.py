"""The questions that `init` asks, its trial of the chosen model, and saving the choice."""

import getpass
from contextlib import aclosing
from dataclasses import dataclass

from dotenv import set_key

from activities.model import model_list
from activities.model.model_list import ListedModel
from activities.model.probe import Abilities, probe
from activities.model.provider import Provider
from cli.setup.model_report import shutdown_warning
from cli.ui import answers
from cli.ui.terminal import Terminal
from copydesk.config.agent import Agent
from copydesk.config.endpoints import Endpoint, outside_endpoint
from copydesk.config.presets import PRESETS, Preset, preset_named
from copydesk.desk import Desk, read_text
from copydesk.errors import Invalid, Unavailable
from copydesk.models.settings import AgentSettings

_MOST_SHOWN = 30
# An error's own advice names settings to mend. During `init` none is saved yet, so this advice replaces it.
_ADVICE = {
    "bad_key": "check the key, and that it is this provider's",
    "no_such_model": "choose another",
    "unreachable": "check the address, and that the server is running",
    "bad_endpoint": "check the address, which usually ends in /v1",
    "bad_request": "choose another model",
    "empty_reply": "choose another model",
    "rate_limited": "wait, and try again",
}


@dataclass(frozen=True)
class Choice:
    model: str
    variables: dict[str, str]
    abilities: Abilities
    warnings: list[str]


async def choose_and_try(terminal: Terminal) -> Choice:
    """Asks for a provider, a key and a model, and raises unless the model answers."""
    preset = _choose(terminal)
    url = preset.url if preset.hosted else _ask(terminal, "Address, ending in /v1", preset.url)
    key = _ask_key(terminal, optional=not preset.hosted)
    async with aclosing(Provider()) as provider:
        models, status = await provider.models_and_status(_endpoint(url, key, "not chosen yet"))
        if status in (401, 403):
            what = "refused the key" if key else "asked for a key"
            terminal.warn(f"It {what} ({status}) for its list of models. Go on only if the key may write but not list.")
        listed = model_list.best_first(models, preset)
        model = _ask_model(terminal, preset, listed)
        terminal.note(f"Trying {model}…")
        try:
            abilities = await probe(provider, Agent("coordinator", AgentSettings(), _endpoint(url, key, model)))
        except Unavailable as error:
            raise Unavailable(
                error.code, f"{_with_advice_for_init(error)} Nothing was saved.", **error.params
            ) from None
    warnings = [warning for warning in (*abilities.warnings, shutdown_warning(listed, model)) if warning]
    return Choice(model, {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": key, "COPYDESK_MODEL": model}, abilities, warnings)


def _with_advice_for_init(error: Unavailable) -> str:
    """A fault's message is its cause, a semicolon and its fix, and then perhaps the models that exist."""
    message, has, models = error.detail.partition(" It has: ")
    cause = message.rpartition("; ")[0]
    return f"{cause}; {_ADVICE[error.code]}.{has}{models}" if cause and error.code in _ADVICE else error.detail


def _endpoint(url: str, key: str, model: str) -> Endpoint:
    """Validates the address, the key and the model's name as a run would."""
    variables = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": key, "COPYDESK_MODEL": model}
    endpoint = outside_endpoint("article", AgentSettings(), {name: text for name, text in variables.items() if text})
    assert endpoint is not None, "an address was given"
    return endpoint


def _choose(terminal: Terminal) -> Preset:
    for number, preset in enumerate(PRESETS, 1):
        terminal.note(f"  {number}. {preset.name}", "bold")
    while True:
        if chosen := preset_named(answers.normalized(_ask(terminal, "Provider", ""))):
            return chosen
        if not terminal.interactive:
            raise Invalid("no_provider", f"Give a provider's name, or a number from 1 to {len(PRESETS)}.")


def _ask_model(terminal: Terminal, preset: Preset, listed: list[ListedModel]) -> str:
    """Any name is taken, since a list may leave out aliases and new models."""
    if not listed:
        terminal.note("It gave no list of models.")
        return _ask(terminal, "Model", preset.model)
    terminal.note("This key can use:")
    by_number = {str(number): model for number, model in enumerate(listed[:_MOST_SHOWN], 1)}
    for number, model in by_number.items():
        ends = f" (ends on {model.shutdown_date})" if model.shutdown_date else ""
        terminal.note(f"  {number}. {model.name}{ends}", "bold")
    if len(listed) > _MOST_SHOWN:
        terminal.note(f"  and {len(listed) - _MOST_SHOWN} more, which you can give by name.")
    answer = _ask(terminal, "Model", listed[0].name)
    if answers.normalized(answer) in by_number and not model_list.find(listed, answer):
        return by_number[answers.normalized(answer)].name
    return answer


def _ask(terminal: Terminal, what: str, default: str) -> str:
    while (line := terminal.ask(f"{what} [{default}]:" if default else f"{what}:")) is not None:
        if answer := line.strip() or default:
            return answer
    raise Invalid("no_answer", "The input ended before all was answered, so nothing was saved.")


def _ask_key(terminal: Terminal, *, optional: bool) -> str:
    prompt = "Key, or Enter for none:" if optional else "Key:"
    try:
        key = getpass.getpass(f"{prompt} ") if terminal.interactive else terminal.ask(prompt, echo=False)
    except EOFError:
        key = None
    if key is None or not (key.strip() or optional):
        raise Invalid("no_answer", "No key was given, so nothing was saved.")
    return key.strip()


def save(desk: Desk, variables: dict[str, str]) -> None:
    """Other lines of the file are kept."""
    file = desk.env_file
    desk.folder()
    try:
        text = read_text(file) if file.exists() else ""
        file.touch(mode=0o600)
        file.chmod(0o600)
        file.write_text(text, encoding="utf-8", newline="")
        for name, value in variables.items():
            set_key(file, name, value, quote_mode="auto")
    except OSError as error:
        raise Unavailable("unwritable", f"Cannot write {file}: {error.strerror}.") from None
