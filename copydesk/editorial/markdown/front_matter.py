"""The fields that a person may type above a draft's title, as site generators take them: YAML or TOML."""

import re
import tomllib

_YAML = r"---[ \t]*\r?\n(?:#.*\n)*+[\w\"'-][^\n:]{0,100}:(?=\s).*\n(?:.*\n){0,500}?---"
_TOML = r"\+\+\+[ \t]*\r?\n(?:.*\n){0,500}?\+\+\+"
# A draft may also begin with a rule, so YAML has to begin with a field.
_FRONT_MATTER = re.compile(rf"\ufeff?(?:[ \t]*\r?\n){{0,5}}(?:{_YAML}|{_TOML})[ \t]*(?:\r?\n|\Z)(?:[ \t]*\r?\n)*+")


def front_matter_of(content: str) -> str:
    """Returns the front matter with its fences and the empty lines around them, or "" if there is none."""
    return found[0] if (found := _FRONT_MATTER.match(content)) else ""


def fields_in(typed: str) -> dict[str, object] | None:
    """Parses front matter, with names in lower case as Hugo treats them. None if Hugo's build would fail on it."""
    if not typed:
        return {}
    import yaml

    inside = "\n".join(typed.split("\n")[1:-1])
    try:
        fields = tomllib.loads(inside) if typed.startswith("+") else yaml.load(inside, yaml.BaseLoader) or {}
    except (tomllib.TOMLDecodeError, yaml.YAMLError, RecursionError):
        return None
    return {str(name).lower(): value for name, value in fields.items()} if isinstance(fields, dict) else None
