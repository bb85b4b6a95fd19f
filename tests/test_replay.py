"""Runs that wait in Temporal must survive today's code, and so must the digests and hashes in old records."""

import json
from pathlib import Path

import pytest
from temporalio.client import WorkflowHistory

from copydesk.gate.digest import digest_of, gate_id
from copydesk.models.views import AuditEntry, Subject
from copydesk.record.audit import hash_of
from tests.support.histories import replay

HISTORIES = sorted((Path(__file__).parent / "histories").glob("*/*.json"))


@pytest.mark.parametrize("file", HISTORIES, ids=lambda file: f"{file.parent.name}/{file.stem}")
async def test_a_kept_history_replays(file):
    assert (await replay(WorkflowHistory.from_json("run", file.read_text()))).replay_failure is None


async def test_the_replay_notices_another_route():
    text = next(file for file in HISTORIES if file.stem == "write-gate").read_text()
    assert (await replay(WorkflowHistory.from_json("run", text.replace("plan_outline", "other")))).replay_failure


# The replayer compares commands and not their arguments, so it would pass a changed digest.
@pytest.mark.parametrize(
    ("subject", "golden"),
    [
        ({"kind": "title", "titles": ["Leaf and water", "茶"]}, "title-c0968b5eeeb7"),
        (
            {
                "kind": "write",
                "path": "茶.md",
                "sha256": "a" * 64,
                "replaces": {"path": "茶.md", "bytes": 3, "sha256": "b" * 64},
                "findings": [{"check": "length", "message": "Short.", "params": {"length": 3}}],
            },
            "write-b6e97b785338",
        ),
        (
            {"kind": "resume", "error": {"stage": "article", "code": "no_credit", "message": "Top up."}},
            "resume-052dd0cce765",
        ),
    ],
)
def test_a_gates_id_is_as_it_always_was(subject, golden):
    assert gate_id(subject["kind"], digest_of("tea-k7m2pq", "0" * 32, Subject(**subject))) == golden


def test_an_audit_entrys_hash_is_as_it_always_was():
    entry = json.loads(
        """{"seq": 1, "run": "tea-k7m2pq", "gate": "write-3f9a1c2b7e10", "digest": "3f9a", "action": "approve",
        "outcome": "counted", "code": null, "approver": "李", "identity": "verified", "channel": "api",
        "reason": "Fine", "at": "2027-01-02T08:00:00.250000Z", "detail": {"path": "茶.md"}, "previous": "0"}"""
    )
    assert hash_of(AuditEntry(**entry, hash="")) == "84abd190b9a047506f89bca0e73bad751f7e977e7839e4ef51f30a072f7e160c"
