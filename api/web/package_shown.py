"""A gate's package as the text of a form's fields."""

from datetime import tzinfo

from copydesk.models.requests import Meta
from copydesk.models.views import Gate

LISTS = ("tags", "categories")


def package_as_shown(gate: Gate, zone: tzinfo) -> dict[str, str]:
    """What each field holds until a person changes it."""
    meta = (gate.meta or Meta()).model_dump()
    shown = {name: ", ".join(value or []) if name in LISTS else value or "" for name, value in meta.items()}
    when = f"{gate.publish_at.astimezone(zone):%Y-%m-%dT%H:%M}" if gate.publish_at else ""
    return shown | {"destinations": ", ".join(sorted(gate.destinations)), "publish_at": when}
