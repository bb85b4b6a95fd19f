"""House rules: what editors keep changing, once one of them has agreed that it is a rule."""

from datetime import datetime
from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from copydesk.models.base import Model
from copydesk.models.fields import Description, Name, NameOrNone, Reason, Strict

RuleKind = Literal["replace", "avoid", "note"]
RuleState = Literal["proposed", "accepted", "declined"]


class Sighting(Model):
    run: str
    quote: str = Field(description="The place as the editor left it, or the note as it was given.")


class Rule(Model):
    id: str
    state: RuleState
    kind: RuleKind
    profile: str | None = Field(None, description="Null if it is for all.")
    wrong: str | None = None
    right: str | None = None
    text: str = Field(description="The note, or the rule as a sentence.")
    seen_in: list[str] = Field([], description="The runs in which an editor made this change, or gave this note.")
    places: list[Sighting] = Field([], description="The latest ten.")
    proposed_by: str | None = Field(None, description="Null if code found it.")
    decided_by: str | None = None
    decided_at: datetime | None = None


class RuleProposal(Strict):
    model_config = ConfigDict(json_schema_extra={"examples": [{"wrong": "utilize", "right": "use"}]})

    kind: RuleKind | None = Field(None, description="Else it follows from the fields that are given.")
    profile: Name | None = None
    wrong: NameOrNone | None = None
    right: NameOrNone | None = None
    text: Description | None = Field(None, description="What a `note` tells the models.")
    approver: Name | None = Field(None, description="Who proposes it. A token's owner overrides it.")

    @model_validator(mode="after")
    def _has_what_its_kind_needs(self) -> Self:
        self.kind = self.kind or ("replace" if self.right else "avoid" if self.wrong else "note")
        if self.kind == "avoid" and not self.wrong:
            self.wrong = self.text
        needed = {"replace": ("wrong", "right"), "avoid": ("wrong",), "note": ("text",)}[self.kind]
        if missing := [name for name in needed if not getattr(self, name)]:
            raise ValueError(f'a rule of the kind "{self.kind}" needs "{missing[0]}"')
        if self.kind == "replace" and self.wrong == self.right:
            raise ValueError('"wrong" and "right" are the same')
        return self


class RuleDecision(Strict):
    approver: Name | None = Field(None, description="Needed on a desk with no users; else the token decides.")
    reason: Reason | None = None
