"""Add the table of evidence about teams' strengths, and each publication's digest of it."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "evidence",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("season", sa.Integer, nullable=False),
        sa.Column("import_number", sa.Integer, sa.ForeignKey("imports.number")),
        sa.Column("kind", sa.String(20), nullable=False),
        sa.Column("team", sa.Text, nullable=False),
        sa.Column("date", sa.Date, nullable=False),
        sa.Column("wins", sa.Double, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("end_date", sa.Date),
        sa.Column("weight", sa.Double, nullable=False),
        sa.Index("evidence_by_season", "season"),
    )
    op.add_column(
        "editions", sa.Column("evidence_digest", sa.Text, nullable=False, server_default="")
    )
