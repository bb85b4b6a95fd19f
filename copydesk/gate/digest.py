"""A gate's identity. Golden tests pin it: a change would orphan the digests in every audit."""

from copydesk.common.text import fingerprint
from copydesk.models.views import GateKind, Subject


def digest_of(run: str, nonce: str, subject: Subject) -> str:
    """The nonce makes an id unguessable, so that nobody can answer a gate before it exists."""
    return fingerprint({"run": run, "nonce": nonce, "subject": subject.model_dump(mode="json", exclude_defaults=True)})


def gate_id(kind: GateKind, digest: str) -> str:
    return f"{kind}-{digest[:12]}"


def kind_of(gate: str | None) -> str:
    """The kind in a gate's id, for a reader of the audit, whose entries have only the id."""
    return (gate or "").partition("-")[0]
