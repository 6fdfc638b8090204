"""The tables of the current schema. A test checks that the migrations build the same tables."""

import sqlalchemy as sa

from pennant.league.evidence import EvidenceKind
from pennant.reconciliation.batches import BatchKind
from pennant.store.column_types import UtcDateTime, build_enum_column_type

metadata = sa.MetaData()

# A single row. Every write transaction updates it first, which serializes writers. `writes` is the
# data version.
state = sa.Table(
    "state",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("writes", sa.BigInteger, nullable=False),
    sa.Column("fetched_at", UtcDateTime),
    sa.Column("fetch_due", UtcDateTime),
    sa.Column("fetch_failure", sa.Text),
    sa.Column("publish_failure", sa.Text),
    sa.Column("ran_at", UtcDateTime),
    sa.Column("scheduler_at", UtcDateTime),
    sa.Column("source", sa.Text),
    sa.Column("passed_over", sa.Text),
    sa.Column("download_failure", sa.Text),
    sa.Column("scoreboard", sa.Text),
    sa.Column("ticks", sa.BigInteger, nullable=False, server_default="0"),
    sa.Column("ticked_at", UtcDateTime),
    sa.Column("results_changed_at", UtcDateTime),
)

# Each season as derived from its batches. `version` is the data version at its last change, `size`
# its game count, and `evidence` its `DataQuality` as JSON, or null for the default. `games` is null
# if the season has exactly the games of its active batches. `archive_digest` identifies the state
# in which its publications were last found to be up to date.
seasons = sa.Table(
    "seasons",
    metadata,
    sa.Column("year", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("version", sa.BigInteger, nullable=False),
    sa.Column("size", sa.Integer, nullable=False, server_default="0"),
    sa.Column("evidence", sa.Text),
    sa.Column("games", sa.LargeBinary),
    sa.Column("archive_digest", sa.Text),
)

imports = sa.Table(
    "imports",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("at", UtcDateTime),
    sa.Column("what", sa.Text, nullable=False),
    sa.Column("changed", sa.Integer, nullable=False),
    sa.Column("undone", sa.Boolean, nullable=False),
)

# One row per `SourceBatch`. A batch is active unless its import is undone.
statements = sa.Table(
    "statements",
    metadata,
    sa.Column("season", sa.Integer, sa.ForeignKey("seasons.year"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("import_number", sa.Integer, sa.ForeignKey("imports.number")),
    sa.Column("kind", build_enum_column_type(BatchKind), nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("known_at", UtcDateTime),
    sa.Column("body", sa.LargeBinary, nullable=False),
)

# One row per `Evidence`. A row is active unless its import is undone. `import_number` is null for
# an automatic source. `season` is not a foreign key, because evidence can precede the schedule.
evidence = sa.Table(
    "evidence",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("season", sa.Integer, nullable=False),
    sa.Column("import_number", sa.Integer, sa.ForeignKey("imports.number")),
    sa.Column("kind", build_enum_column_type(EvidenceKind), nullable=False),
    sa.Column("team", sa.Text, nullable=False),
    sa.Column("date", sa.Date, nullable=False),
    sa.Column("wins", sa.Double, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("end_date", sa.Date),
    sa.Column("weight", sa.Double, nullable=False),
    sa.Index("evidence_by_season", "season"),
)

# One row per `Publication`. Documents are in a separate table, so that this one is fast to scan.
editions = sa.Table(
    "editions",
    metadata,
    sa.Column("date", sa.Date, primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("season", sa.Integer, sa.ForeignKey("seasons.year"), nullable=False),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("results_digest", sa.Text, nullable=False),
    sa.Column("simulations", sa.Integer, nullable=False),
    sa.Column("frozen", sa.Boolean, nullable=False),
    sa.Column("recomputed", sa.Boolean, nullable=False),
    sa.Column("computed_at", UtcDateTime, nullable=False),
    sa.Column("prior_digest", sa.Text, nullable=False, server_default=""),
    sa.Column("withheld", sa.Integer, nullable=False, server_default="0"),
    sa.Column("schedule_digest", sa.Text, nullable=False, server_default=""),
    sa.Column("proof_digest", sa.Text, nullable=False, server_default=""),
    sa.Column("awaiting_results", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("evidence_digest", sa.Text, nullable=False, server_default=""),
    sa.Index("editions_by_season", "season", "date"),
)

# Compressed JSON, or TOML for the rules. `model` is empty for the standings and the rules.
documents = sa.Table(
    "documents",
    metadata,
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("model", sa.Text, primary_key=True),
    sa.Column("date", sa.Date, primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True),
    sa.Column("body", sa.LargeBinary, nullable=False),
    sa.ForeignKeyConstraint(["date", "revision"], ["editions.date", "editions.revision"]),
    sa.Index("documents_by_edition", "date", "revision"),
)

# One row per `LoggedEvent`. Rows are only appended.
events = sa.Table(
    "events",
    metadata,
    sa.Column("sequence", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("season", sa.Integer, nullable=False),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("base_id", sa.Text, nullable=False),
    sa.Column("date", sa.Date, nullable=False),
    sa.Column("team", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("stage", sa.Text, nullable=False),
    sa.Column("status", sa.Text),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("history", sa.Boolean, nullable=False),
    sa.Index("events_by_season", "season", "date"),
)

# The clinches and eliminations that were published and are not retracted, including any held back.
announced_statuses = sa.Table(
    "announced_statuses",
    metadata,
    sa.Column("season", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("team", sa.Text, primary_key=True),
    sa.Column("stage", sa.Text, primary_key=True),
    sa.Column("status", sa.Text, primary_key=True),
    sa.Column("date", sa.Date, nullable=False),
)

# One row per `Delivery`. `due_at` is null once it is sent.
deliveries = sa.Table(
    "deliveries",
    metadata,
    sa.Column("receiver", sa.Text, primary_key=True),
    sa.Column("sequence", sa.Integer, sa.ForeignKey("events.sequence"), primary_key=True),
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("due_at", UtcDateTime),
)

# One row per `ModelRun`. It describes the newest revision of its date.
model_runs = sa.Table(
    "model_runs",
    metadata,
    sa.Column("date", sa.Date, primary_key=True),
    sa.Column("model", sa.Text, primary_key=True),
    sa.Column("version", sa.Integer),
    sa.Column("failure", sa.Text),
    sa.Column("ran_at", UtcDateTime, nullable=False),
)

# The progress of the roster fetch before each season. `listed_teams` has the comma-separated codes
# of the teams whose players of the previous season are stored.
roster_fetches = sa.Table(
    "roster_fetches",
    metadata,
    sa.Column("season", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("attempted_on", sa.Date, nullable=False),
    sa.Column("listed_teams", sa.Text, nullable=False),
)

# One row per `Player`, with the stints from which `season` is projected, as JSON.
players = sa.Table(
    "players",
    metadata,
    sa.Column("season", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("body", sa.Text, nullable=False),
)

# One row per `TeamRoster`: only for a date on which the roster or its moves changed.
rosters = sa.Table(
    "rosters",
    metadata,
    sa.Column("season", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("team", sa.Text, primary_key=True),
    sa.Column("date", sa.Date, primary_key=True),
    sa.Column("body", sa.LargeBinary, nullable=False),
)
