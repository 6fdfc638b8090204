"""Base classes and helpers for the published documents."""

import datetime as dt
from collections.abc import Iterable
from html import escape
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field
lazy import pandas as pd  # It is optional, so annotations name it in quotes.

from pennant.league.evidence import EvidenceKind
from pennant.league.teams import Team
from pennant.reports.optional_pandas import import_pandas
lazy from pennant.reports.flattening import (
    build_table_rows,
    find_date_columns,
    list_empty_table_columns,
    list_table_names,
)

# The kind of the note that explains withheld odds.
FORMAT_MISMATCH_KIND = "postseason_mismatch"
# The kind of the note that names a document's evidence.
EVIDENCE_KIND = "evidence"
# The kind of the note that says that the latest day is out of date.
STALE_KIND = "stale"
# The kind of the note on a document that counts games in progress.
LIVE_KIND = "live"

_MAX_DISPLAYED_ROWS = 60


class Report(BaseModel):
    """An immutable document, or part of one. Docstrings on fields describe them in the API."""

    model_config = ConfigDict(
        frozen=True,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
        defer_build=True,
    )


class Note(Report):
    """A caveat about the figures in a document."""

    kind: str = Field(examples=["game_log_only"])
    """A stable, machine-readable identifier."""
    text: str
    """A human-readable sentence."""


class EvidenceEntry(Report):
    """Something other than games that the model used: rosters, projections or an adjustment."""

    kind: EvidenceKind
    source: str = Field(examples=["injuries.csv"])
    """The name that the host gave it, or else its file's. For rosters, the feed's."""
    start: dt.date = Field(examples=["2024-06-01"])
    """The first day that used it. For rosters, the day of the last change."""
    end: dt.date | None = Field(examples=["2024-06-15"])
    """The last day of an adjustment, if it has one."""
    team: str | None = Field(examples=["NYM"])
    """Null if it covers several teams, as is `wins`."""
    team_count: int = Field(examples=[1])
    wins: float | None = Field(examples=[-3])
    """A projection's final wins, or else the change in strength per 162 games."""
    weight: float | None = Field(examples=[None])
    """The share of the gap to the model's own projection that a projection closed."""
    reason: str | None = Field(examples=["Shortstop out"])
    text: str = Field(examples=["Mets −3 from June 1 through June 15 (Shortstop out)"])
    """The entry as a phrase for readers."""


def list_sources(entries: Iterable[EvidenceEntry]) -> list[str]:
    """Return the distinct sources of `entries`, in order."""
    return list(dict.fromkeys(entry.source for entry in entries))


class TeamReport(Report):
    """A team's identity, with the name it had that season."""

    team: str = Field(examples=["NYY"])
    """The franchise's code, the same in every season."""
    name: str = Field(examples=["New York Yankees"])
    nickname: str = Field(examples=["Yankees"])
    abbreviation: str = Field(examples=["NYY"])
    """The abbreviation in use that season."""
    league: str = Field(examples=["AL"])
    division: str = Field(examples=["East"])
    """East, Central or West; before 1969, the league again."""


def to_team_fields(team: Team) -> dict[str, str]:
    """Return the `TeamReport` fields of `team`, as keyword arguments for a subclass."""
    return {
        "team": team.code,
        "name": team.name,
        "nickname": team.nickname,
        "abbreviation": team.abbreviation,
        "league": team.league,
        "division": team.division,
    }


class TabularReport(Report):
    """A document that the library returns, whose tables convert to DataFrames."""

    def to_frame(self, table: str | None = None) -> "pd.DataFrame":  # noqa: UP037
        """Return the table named `table` (by default the main one), with the columns of its CSV.

        Dates are `datetime64` columns, and times are in UTC.
        """
        pandas, table_rows = import_pandas(), build_table_rows(self, table)
        frame = pandas.DataFrame(
            table_rows, columns=None if table_rows else list_empty_table_columns(self, table)
        )
        for name, has_time in find_date_columns(self, table).items():
            if name in frame:
                frame[name] = pandas.to_datetime(frame[name], format="ISO8601", utc=has_time)
        return frame

    def __repr__(self) -> str:
        return "\n".join(self._describe())

    __str__ = __repr__

    def _repr_html_(self) -> str | None:
        """Return the main table for a notebook, or None without pandas."""
        try:
            frame = self.to_frame()
        except ModuleNotFoundError:
            return None
        # These columns repeat the document's own fields in every row.
        repeated_columns = [name for name in ("season", "model", "demo") if name in frame]
        if isinstance(self, DailyReport) and (frame["date"] == str(self.date)).all():
            repeated_columns.append("date")
        table_html = frame.drop(columns=repeated_columns).to_html(
            index=False, max_rows=_MAX_DISPLAYED_ROWS, na_rep=""
        )
        return "".join([*(f"<p>{escape(line)}</p>" for line in self._describe()), table_html])

    def _describe(self) -> list[str]:
        """Return a line that names the document and its tables, then a line for each note."""
        period = getattr(self, "date", None) or getattr(self, "season", None)
        title = f"{type(self).__name__} of {period}" if period else type(self).__name__
        tables = ", ".join(list_table_names(type(self)))
        notes = (note for note in getattr(self, "notes", ()) if isinstance(note, Note))
        return [
            f"<{title}, with tables {tables} for to_frame()>",
            *(f"Note: {note.text}" for note in notes),
        ]


class DailyReport(TabularReport):
    """A document about one day of one season."""

    # True only in `LiveForecast`. Other live documents have a note of the kind `LIVE_KIND`.
    is_live: ClassVar[bool] = False

    season: int = Field(examples=[2024])
    date: dt.date = Field(examples=["2024-08-12"])
    """Every game finished on or before this baseball day is counted, and nothing later."""
    games_played: int = Field(examples=[1786])
    """Finished games counted, of every round."""
    games_remaining: int = Field(examples=[644])
    """Regular-season games still to play."""
    demo: bool = False
    """True when the season is synthetic."""
    computed_at: dt.datetime | None = None
    """When it was published; null for a result that was computed on request."""
    revision: int = 0
    """0 for the day's original; each later publication of the day adds one."""
    recomputed: bool = False
    """True if it was computed after its day, rather than published on it."""
    notes: list[Note] = []
    evidence: list[EvidenceEntry] = []
    """The rosters, projections and adjustments that the figures use."""

    @property
    def evidence_sources(self) -> list[str]:
        """The distinct sources of `evidence`."""
        return list_sources(self.evidence)

    @property
    def is_computed_on_request(self) -> bool:
        """Whether it was computed on request, rather than read from the archive."""
        return self.computed_at is None

    @property
    def header_fields(self) -> dict[str, Any]:
        """The `DailyReport` fields, as keyword arguments for a document derived from this one."""
        return {name: getattr(self, name) for name in DailyReport.model_fields}
