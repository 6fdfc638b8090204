"""Add the table that records which custom models each archived date has, and which failed."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "model_runs",
        sa.Column("date", sa.Date, primary_key=True),
        sa.Column("model", sa.Text, primary_key=True),
        sa.Column("version", sa.Integer),
        sa.Column("failure", sa.Text),
        sa.Column("ran_at", sa.DateTime, nullable=False),
    )
