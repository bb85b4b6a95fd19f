"""The schemas are part of each request, so an upgrade of pydantic must not change them."""

import json

import pytest

from activities.model import schemas

TEXT = {"type": "string"}


def an_object(**properties):
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def a_list(items, least, most):
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


@pytest.mark.parametrize(
    ("schema", "sent"),
    [
        (schemas.TITLES, an_object(titles=a_list(TEXT, 1, 10))),
        (schemas.OUTLINE, an_object(sections=a_list(an_object(heading=TEXT, points=a_list(TEXT, 1, 8)), 1, 20))),
        (schemas.FINDINGS, an_object(findings=a_list(an_object(quote=TEXT, problem=TEXT, suggestion=TEXT), 0, 10))),
    ],
)
def test_a_schema_is_strict_and_has_no_references(schema, sent):
    assert json.dumps(schema) == json.dumps(sent)  # The order counts too, since a prompt may quote the schema.
