"""An index that holds all that the usage report adds up."""

from alembic import op

revision = "0009"
down_revision = "0008"

_FIGURES = ("charged_tokens", "input_tokens", "output_tokens", "cached_tokens", "cost", "saved", "seconds")


def upgrade() -> None:
    op.drop_index("usage_by_day", "usage")
    op.create_index("usage_by_day", "usage", ["day", "requester", "model", "state", *_FIGURES])
