"""All that a program can be written against, as plain data: Python names, routes, flags, settings and MCP tools."""

import inspect
import re
from importlib import import_module

import typer.main
from pydantic import BaseModel

from api.app import create_app
from api.mcp_server import build_server
from cli.main import app
from copydesk.models.settings import Settings

MODULES_PUBLIC_IN_WHOLE = ("copydesk.errors", "copydesk.models.requests", "copydesk.models.views")
PUBLIC_NAMES = {
    "copydesk.client": ["Copydesk"],
    "copydesk.remote": ["RemoteCopydesk"],
    "copydesk.desk": ["Desk"],
    "copydesk.checks.draft": ["CHECKS", "Copy", "Finding"],
}


def python_names():
    names = {f"{module}.{name}" for module, listed in PUBLIC_NAMES.items() for name in listed}
    for module in MODULES_PUBLIC_IN_WHOLE:
        classes = inspect.getmembers(import_module(module), inspect.isclass)
        names |= {f"{module}.{name}" for name, found in classes if found.__module__ == module and name.isidentifier()}
    return {name: _described(name) for name in sorted(names) if "._" not in name}


def _described(name):
    module, _, attribute = name.rpartition(".")
    found = getattr(import_module(module), attribute)
    if not inspect.isclass(found):
        return {}
    if issubclass(found, BaseModel):
        return {"fields": {field: {"required": info.is_required()} for field, info in found.model_fields.items()}}
    if hasattr(found, "__members__"):
        return {"members": {member.name: member.value for member in found}}
    members = {member: value for member, value in inspect.getmembers(found) if not member.startswith("_")}
    own = {member: value for member, value in members.items() if not hasattr(Exception, member)}
    return {"__init__": _signature(found.__init__)} | {
        member: _signature(value) if inspect.isfunction(value) or inspect.ismethod(value) else {}
        for member, value in own.items()
    }


def _signature(function):
    parameters = {}
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        is_optional = parameter.default is not parameter.empty or parameter.kind.name.startswith("VAR_")
        parameters[parameter.name] = {"required": not is_optional}
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            parameters[parameter.name]["position"] = position
        if parameter.default is not parameter.empty:
            parameters[parameter.name]["default"] = repr(parameter.default)
    return {"async": inspect.iscoroutinefunction(function), "parameters": parameters}


def routes(client):
    document = create_app(client).openapi()
    operations = {
        f"{method.upper()} {path}": {
            "parameters": {each["name"]: {"required": each["required"]} for each in operation.get("parameters", [])},
            "answers": {status: {} for status in operation["responses"]},
        }
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    }
    schemas = {name: _schema(schema) for name, schema in document["components"]["schemas"].items()}
    # No request or answer holds a schema's name, so a renamed one is compared under its released name.
    return operations | schemas | {"Page_UsageLine_": schemas["UsageReport"]}


def _schema(schema):
    required = schema.get("required", [])
    fields = {name: {"required": name in required} for name in schema.get("properties", {})}
    return {"fields": fields, "members": {value: {} for value in schema.get("enum", [])}}


def flags(command=None):
    command = command or typer.main.get_command(app)
    parameters, position = {}, 0
    for parameter in command.params:
        names = parameter.opts
        if parameter.param_type_name == "argument":
            names, position = [f"argument {position + 1}"], position + 1
        choices = {
            choice: {} for choice in re.findall(r"(?<!class )'(\w+)'", str(parameter.type_descriptor.annotation))
        }
        parameters |= {name: {"required": parameter.required, "members": choices} for name in names}
    return {"parameters": parameters} | {name: flags(each) for name, each in getattr(command, "commands", {}).items()}


def settings():
    schema = Settings.model_json_schema()
    return {"Settings": _schema(schema)} | {name: _schema(table) for name, table in schema["$defs"].items()}


async def mcp_tools():
    return {tool.name: _schema(tool.input_schema) for tool in await build_server(None).list_tools()}


async def surface(client):
    return {
        "python": python_names(),
        "routes": routes(client),
        "flags": flags(),
        "settings": settings(),
        "mcp": await mcp_tools(),
    }


def breaks(old, new, place=""):
    """What a program that was written against `old` would miss in `new`, or would now have to give."""
    for name, was in old.items():
        if name not in new:
            yield f"{place}{name} is gone"
        elif isinstance(was, dict):
            yield from breaks(was, new[name], f"{place}{name} > ")
        elif isinstance(was, list) and len(was) == len(new[name] or ()):
            yield from breaks(dict(enumerate(was)), dict(enumerate(new[name])), f"{place}{name} > ")
        elif new[name] != was and not (name == "required" and was):
            yield f"{place}{name} was {was}, and is {new[name]}"
    takes_input = place.endswith("parameters > ")
    for name, now in new.items():
        if takes_input and name not in old and now["required"]:
            yield f"{place}{name} is new, and required"
