"""A message keeps the reasoning that its provider wants back, and a call counts its cached input."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("messages", sa.Column("reasoning_state", sa.JSON()))
    op.add_column("usage", sa.Column("cached_tokens", sa.Integer()))
