"""`init`: choose a provider, try it, and save it."""

import getpass
import os
from typing import NamedTuple

from dotenv import set_key

from activities.model.probe import probe
from cli import answers
from cli.exits import Exit
from cli.session import Session
from cli.terminal import Terminal
from copydesk.agents.endpoints import OPENAI_MODEL, OPENAI_URL, outside_endpoint
from copydesk.agents.loading import Agent
from copydesk.desk import Desk, read_text
from copydesk.errors import Invalid, Unavailable
from copydesk.settings import AgentSettings


class Preset(NamedTuple):
    name: str
    url: str
    model: str
    hosted: bool = True


PRESETS = (
    Preset("OpenAI", OPENAI_URL, OPENAI_MODEL),
    Preset("DeepSeek", "https://api.deepseek.com/v1", "deepseek-chat"),
    Preset("DashScope", "https://dashscope.aliyuncs.com/compatible-mode/v1", "qwen-plus"),
    Preset("OpenRouter", "https://openrouter.ai/api/v1", "deepseek/deepseek-chat"),
    Preset("vLLM", "http://localhost:8000/v1", "", hosted=False),
    Preset("Ollama", "http://localhost:11434/v1", "", hosted=False),
    Preset("Other", "", "", hosted=False),
)


async def init(session: Session) -> Exit:
    terminal, desk = session.terminal, session.desk
    session.say_which_desk(local=True)
    preset = _choose(terminal)
    variables = {
        "OPENAI_BASE_URL": preset.url if preset.hosted else _ask(terminal, "Address, ending in /v1", preset.url),
        "OPENAI_API_KEY": _ask_key(terminal, optional=not preset.hosted),
        "COPYDESK_MODEL": _ask(terminal, "Model", preset.model),
    }
    endpoint = outside_endpoint("article", AgentSettings(), {name: text for name, text in variables.items() if text})
    assert endpoint is not None, "an address was given"
    terminal.say(f"Trying {endpoint.model}…")
    try:
        await probe(Agent("article", AgentSettings(), endpoint))
    except Unavailable as error:
        raise Unavailable(error.code, f"{error.detail} Nothing was saved.") from None
    _save(desk, variables)
    terminal.tell(f'It works, and is saved in {desk.env_file}. Next: `copydesk write "your brief"`', "green")
    for name, value in variables.items():
        if os.environ.get(name, "").strip() not in ("", value):
            terminal.warn(f"{name} is also set in your environment, which wins over .env; unset it.")
    return Exit.DONE


def _choose(terminal: Terminal) -> Preset:
    for number, preset in enumerate(PRESETS, 1):
        terminal.say(f"  {number}. {preset.name}", "bold")
    while True:
        answer = answers.plain(_ask(terminal, "Provider", ""))
        for number, preset in enumerate(PRESETS, 1):
            if answer in (str(number), preset.name.casefold()):
                return preset
        if not terminal.interactive:
            raise Invalid("no_provider", f"Give a provider's name, or a number from 1 to {len(PRESETS)}.")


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


def _save(desk: Desk, variables: dict[str, str]) -> None:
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
