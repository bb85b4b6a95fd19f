"""A tool: what a model is told of it, and how the desk carries out its calls."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from copydesk.common.text import excerpt
from copydesk.errors import Invalid, describe_invalid
from copydesk.models.views import Risk
from copydesk.record.transcript import Route


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: type[BaseModel] | dict[str, Any]  # Our own, or a server's JSON Schema.
    route: Route
    risk: Risk = "read"
    annotations: dict[str, Any] | None = None
    aliases: tuple[str, ...] = ()  # Other names that settings and waiting gates may know it by.

    def as_offered(self) -> dict[str, Any]:
        schema = self.parameters if isinstance(self.parameters, dict) else self.parameters.model_json_schema()
        return {
            "type": "function",
            "function": {"name": self.name, "description": self.description, "parameters": schema},
        }

    def checked(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if isinstance(self.parameters, dict):
            problem = _against_schema(self.parameters, arguments)
        else:
            try:
                arguments, problem = self.parameters.model_validate(arguments).model_dump(exclude_none=True), None
            except ValidationError as error:
                problem = describe_invalid(error.errors())
        if problem:
            raise Invalid(
                "bad_arguments", f"The arguments of {self.name} are not valid: {problem} Mend them, and call again."
            )
        return arguments


def find_tool(tools: Mapping[str, Tool], name: str) -> Tool | None:
    return tools.get(name) or next((tool for tool in tools.values() if name in tool.aliases), None)


def _against_schema(schema: dict[str, Any], arguments: dict[str, Any]) -> str | None:
    from jsonschema import Draft202012Validator
    from referencing import Registry

    try:
        # With a registry of its own, the validator fetches no address that a schema names.
        error = next(Draft202012Validator(schema, registry=Registry()).iter_errors(arguments), None)
    except Exception:  # The schema is at fault, so its server is left to judge.
        return None
    return error and f"{error.json_path}: {excerpt(error.message, 300)}."
