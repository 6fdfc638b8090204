"""Add the tables of offseason rosters and of players' past seasons."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "roster_fetches",
        sa.Column("season", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("attempted_on", sa.Date, nullable=False),
        sa.Column("listed_teams", sa.Text, nullable=False),
    )
    op.create_table(
        "players",
        sa.Column("season", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.create_table(
        "rosters",
        sa.Column("season", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("team", sa.Text, primary_key=True),
        sa.Column("date", sa.Date, primary_key=True),
        sa.Column("body", sa.LargeBinary, nullable=False),
    )
