"""The JSON that agents answer with, in the strict form that providers can enforce."""

from typing import Any


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _list(items: dict[str, Any], least: int, most: int) -> dict[str, Any]:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


_TEXT = {"type": "string"}

TITLES = _object(titles=_list(_TEXT, 1, 10))
OUTLINE = _object(sections=_list(_object(heading=_TEXT, points=_list(_TEXT, 1, 8)), 1, 20))
FINDINGS = _object(findings=_list(_object(quote=_TEXT, problem=_TEXT, suggestion=_TEXT), 0, 10))
