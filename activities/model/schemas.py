"""The JSON that agents answer with, as schemas in the strict form that providers can enforce.

The models only describe what is asked for. Replies are read more leniently, by `replies.json_list`.
"""

from typing import Any

from pydantic import BaseModel, Field

from copydesk.models.claims import ClaimVerdict
from copydesk.models.fields import Strict

# Pydantic's other keywords, such as `title`, would only add tokens to each request.
_KEYWORDS_SENT = ("type", "enum", "properties", "required", "additionalProperties", "items", "minItems", "maxItems")


class _Titles(Strict):
    titles: list[str] = Field(min_length=1, max_length=10)


class _Section(Strict):
    heading: str
    points: list[str] = Field(min_length=1, max_length=8)


class _Outline(Strict):
    sections: list[_Section] = Field(min_length=1, max_length=20)


class _Finding(Strict):
    quote: str
    problem: str
    suggestion: str


class _Findings(Strict):
    findings: list[_Finding] = Field(min_length=0, max_length=10)


class _Verdict(Strict):
    id: int
    quote: str  # It comes first, so that the model has found the passage before it gives its verdict.
    verdict: ClaimVerdict
    reason: str


class _ClaimsAndFindings(Strict):
    claims: list[_Verdict]
    findings: list[_Finding] = Field(min_length=0, max_length=10)


def _schema_of(model: type[BaseModel]) -> dict[str, Any]:
    """Nested models are written out in place, because not every provider follows a `$ref`."""
    root = model.model_json_schema(ref_template="{model}")

    def inlined(schema: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in schema:
            schema = root["$defs"][schema["$ref"]]
        sent = {keyword: schema[keyword] for keyword in _KEYWORDS_SENT if keyword in schema}
        if "items" in sent:
            sent["items"] = inlined(sent["items"])
        if "properties" in sent:
            sent["properties"] = {name: inlined(field) for name, field in sent["properties"].items()}
        return sent

    return inlined(root)


TITLES = _schema_of(_Titles)
OUTLINE = _schema_of(_Outline)
FINDINGS = _schema_of(_Findings)
CLAIMS_AND_FINDINGS = _schema_of(_ClaimsAndFindings)
