"""A page's front matter: what a person typed, as it is, and the fields that it lacks."""

import json
import tomllib

import yaml


def fields_in(typed: str) -> dict[str, object] | None:
    """By their names in lower case, as Hugo takes them. None if it could not read them, and would fail its build."""
    inside = "\n".join(typed.split("\n")[1:-1])
    try:
        fields = tomllib.loads(inside) if typed.startswith("+") else yaml.load(inside, yaml.BaseLoader) or {}
    except (tomllib.TOMLDecodeError, yaml.YAMLError, RecursionError):
        return None
    return {str(name).lower(): value for name, value in fields.items()} if isinstance(fields, dict) else None


def with_fields(typed: str, fields: dict[str, str]) -> str:
    """They come first, since in TOML a later one would belong to the last table."""
    opening, *rest = (typed or "---\n---").split("\n")
    between = " = " if opening.startswith("+") else ": "
    # A JSON string is a string in both, whatever it holds.
    added = [name + between + json.dumps(value, ensure_ascii=False) for name, value in fields.items()]
    return "\n".join([opening, *added, *rest])
