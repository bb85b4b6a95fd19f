"""The replayer compares only the names of commands. This decodes what the kept histories carry, as a worker would."""

import json
from inspect import getmembers
from pathlib import Path
from typing import get_type_hints

import pytest
from temporalio.client import WorkflowHistory

from activities.agents.activities import AgentActivities
from activities.article.activities import ArticleActivities
from activities.article.search import SearchActivities
from activities.gates.activities import GateActivities
from copydesk.models.jobs import ArticleJob, ChatJob
from copydesk.models.payloads import CHAT_WORKFLOW

HISTORIES = sorted((Path(__file__).parents[1] / "histories").glob("*/*.json"))
ACTIVITIES = {
    name: method
    for group in (AgentActivities, ArticleActivities, GateActivities, SearchActivities)
    for name, method in getmembers(group)
}
# Release 0.1.0 gave all steps one type of input, so these were sent fields that they do not read.
UNREAD = {"search_web": {"title"}, "use_tool": {"turn", "stint"}}

pytestmark = pytest.mark.parametrize("file", HISTORIES, ids=lambda file: f"{file.parent.name}/{file.stem}")


def events_of(file):
    return WorkflowHistory.from_json("run", file.read_text()).events


def said_in(payloads):
    """The fields that have a value. One that is null or empty said nothing, so a type may lack it."""
    return {name: value for name, value in json.loads(payloads.payloads[0].data).items() if value}


def test_each_input_of_an_activity_keeps_all_that_it_said(file):
    for event in events_of(file):
        if event.HasField("activity_task_scheduled_event_attributes"):
            scheduled = event.activity_task_scheduled_event_attributes
            name = scheduled.activity_type.name
            input_type, _ = get_type_hints(ACTIVITIES[name]).values()
            recorded = said_in(scheduled.input)
            decoded = input_type.model_validate(recorded).model_dump(mode="json", exclude_unset=True)
            assert decoded == {field: recorded[field] for field in recorded.keys() - UNREAD.get(name, set())}


def test_the_job_keeps_all_that_it_said(file):
    started = events_of(file)[0].workflow_execution_started_event_attributes
    recorded = said_in(started.input)
    job = (ChatJob if started.workflow_type.name == CHAT_WORKFLOW else ArticleJob).model_validate(recorded)
    decoded = job.model_dump(mode="json", exclude_unset=True)
    if "plan" not in recorded:
        for part in ("plan", "gates", "steps", "results"):
            decoded |= decoded.pop(part, {})
    assert decoded == recorded
