"""Storage of each season as derived from its source batches, so that loading needs no merge."""

import datetime as dt
from collections.abc import Sequence
from itertools import chain

import sqlalchemy as sa
from msgspec import json

from pennant.errors import PennantError
from pennant.league.data_quality import DataQuality
from pennant.league.rules import Rules
from pennant.league.season import Season
from pennant.league.series_listings import PostseasonSchedule
from pennant.reconciliation.batches import SourceBatch
from pennant.store.batches import BatchLog
from pennant.store.evidence import load_evidence
from pennant.store.serialization import (
    decode_game_columns,
    encode_game_columns,
    pack_json,
    reject_unknown_keys,
    unpack_json,
)
from pennant.store.series_listings import decode_series_listings, encode_series_listings
from pennant.store.tables import imports, seasons, state, statements
from pennant.text import join_with_and

_MAX_TEAMS_IN_MESSAGE = 3


def load_season_versions(connection: sa.Connection) -> dict[int, int]:
    """Return the version of each non-empty season, by ascending year.

    It changes with the season's games and its evidence.
    """
    query = sa.select(seasons.c.year, seasons.c.version).where(seasons.c.size > 0)
    return {row.year: row.version for row in connection.execute(query.order_by(seasons.c.year))}


def load_season(connection: sa.Connection, rules: Rules) -> Season:
    """Return the stored season of `rules.year`, with its evidence. It may have no games.

    Raises:
        PennantError: A stored game has a team that is not in `rules`.
    """
    season = _query_season(connection, rules)
    team_codes = {game.home for game in season.games} | {game.away for game in season.games}
    if unknown_codes := sorted(team_codes.difference(rules.team_indexes)):
        listed_codes = [
            *unknown_codes[:_MAX_TEAMS_IN_MESSAGE],
            *["others"] * (len(unknown_codes) > _MAX_TEAMS_IN_MESSAGE),
        ]
        raise PennantError(
            f"The stored games of {rules.year} include {join_with_and(listed_codes)}, which the "
            f"current rules ({rules.name}) do not define. Set --rules or PENNANT_RULES to the "
            "file that the games were stored under. A renamed team must keep its code."
        )
    return season.with_evidence(load_evidence(connection, rules.year))


def _query_season(connection: sa.Connection, rules: Rules) -> Season:
    # A single query reads a consistent snapshot, even while another process writes.
    join_condition = (statements.c.season == seasons.c.year) & seasons.c.games.is_(None)
    joined_tables = seasons.outerjoin(statements, join_condition).outerjoin(imports)
    query = sa.select(seasons, statements, imports.c.undone).select_from(joined_tables)
    query = query.where(seasons.c.year == rules.year).order_by(statements.c.position)
    rows = connection.execute(query).all()
    if not rows or not rows[0].size:
        return Season(rules, ())
    if rows[0].games:
        return Season(
            rules,
            decode_game_columns(unpack_json(rows[0].games)),
            _decode_data_quality(rows[0].evidence),
        )
    batch_log = BatchLog(rules.year)
    for row in rows:
        batch_log.add_row(row)
    active_batches = batch_log.list_active_batches(
        {row.import_number for row in rows if row.undone}
    )
    games = chain.from_iterable(batch.games for batch in active_batches)
    return Season(rules, games, _decode_data_quality(rows[0].evidence))


def load_latest_data_quality(connection: sa.Connection, year: int) -> DataQuality:
    """Return the data quality of the last non-empty season up to `year`, without loading games."""
    query = sa.select(seasons.c.evidence).where(seasons.c.year <= year, seasons.c.size > 0)
    return _decode_data_quality(connection.scalar(query.order_by(seasons.c.year.desc()).limit(1)))


def save_season(
    connection: sa.Connection,
    season: Season,
    active_batches: Sequence[SourceBatch],
    *,
    has_changed: bool,
) -> None:
    """Insert or update `season`.

    Args:
        active_batches: The season's batches that are not undone. If they hold exactly the season's
            games, the games are not stored a second time.
        has_changed: Whether to advance the version of a season that is already stored.
    """
    batch_games = [game for batch in active_batches for game in batch.games]
    matches_batches = len(batch_games) == len(season.games) and {*map(id, batch_games)} == {
        *map(id, season.games)
    }
    has_default_quality = season.data_quality == DataQuality()
    values = {
        "size": len(season.games),
        "games": None if matches_batches else pack_json(encode_game_columns(season.games)),
        "evidence": None if has_default_quality else _encode_data_quality(season.data_quality),
    }
    version = {"version": sa.select(state.c.writes).scalar_subquery()}
    update = (
        seasons.update()
        .filter_by(year=season.year)
        .values(values | (version if has_changed else {}))
    )
    if not connection.execute(update).rowcount:
        connection.execute(seasons.insert().values(values | version | {"year": season.year}))


def _encode_data_quality(data_quality: DataQuality) -> str:
    fields = {
        "doubtful": data_quality.unconfirmed_game_ids,
        "omitted": data_quality.omitted_count,
        "unheralded": data_quality.unscheduled_count,
        "odd_rows": data_quality.invalid_row_reasons,
        "crowded_clubs": data_quality.over_scheduled_teams,
        "called_off": data_quality.called_off_dates,
        "feed_totals": data_quality.feed_game_counts,
        "is_accepted": data_quality.is_shorter_schedule_accepted,
    }
    if (schedule := data_quality.postseason_schedule).listings:
        fields["series"] = encode_series_listings(schedule.listings)
        fields["is_series_complete"] = schedule.is_complete
    if data_quality.unlisted_game_counts:
        fields["unlisted"] = data_quality.unlisted_game_counts
    return json.encode(fields).decode()


def _decode_data_quality(text: str | None) -> DataQuality:
    if not text:
        return DataQuality()
    fields = json.decode(text)
    data_quality = DataQuality(
        unconfirmed_game_ids=tuple(fields.pop("doubtful")),
        omitted_count=fields.pop("omitted"),
        unscheduled_count=fields.pop("unheralded"),
        invalid_row_reasons=tuple(fields.pop("odd_rows")),
        over_scheduled_teams=tuple(fields.pop("crowded_clubs")),
        called_off_dates={
            game_id: dt.date.fromisoformat(day) for game_id, day in fields.pop("called_off").items()
        },
        feed_game_counts=fields.pop("feed_totals"),
        is_shorter_schedule_accepted=fields.pop("is_accepted"),
        postseason_schedule=PostseasonSchedule(
            decode_series_listings(fields.pop("series", ())),
            fields.pop("is_series_complete", False),
        ),
        unlisted_game_counts=fields.pop("unlisted", {}),
    )
    reject_unknown_keys(fields, "data quality")
    return data_quality
