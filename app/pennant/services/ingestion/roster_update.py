"""The offseason step of an update: fetch the rosters, project them, and store what changed."""

import datetime as dt
import logging
import math
from collections.abc import Iterable, Mapping, Sequence

from pennant.league.evidence import Evidence, EvidenceKind, filter_by_kind
from pennant.league.games import group_by
from pennant.league.players import Rosters
from pennant.league.rosters import TeamRoster, Transaction, iter_transactions
from pennant.model.rosters.constants import UNSIGNED_CUTOFF_DAYS, UNSIGNED_SHARE
from pennant.services.ingestion.fetch_policy import is_season_over
from pennant.services.ingestion.roster_fetcher import RosterFetcher
from pennant.services.season_cache import SeasonCache
from pennant.sources.http_client import HttpClient
from pennant.sources.mlb.feed import MlbFeed
from pennant.store.database import Database, DatabaseError
from pennant.store.evidence import load_evidence, save_automatic_evidence
from pennant.store.rosters import (
    RosterFetchState,
    load_fetch_state,
    load_first_rosters,
    load_players,
    load_rosters,
    save_fetch_state,
    save_roster,
)
from pennant.text import join_with_and
lazy from pennant.model.rosters.moves import list_roster_moves
lazy from pennant.model.rosters.player_table import PlayerTable
lazy from pennant.model.rosters.projection import project_rosters

log = logging.getLogger(__name__)

# Any move changes the average team slightly. A team's shift is stored once it has moved this many
# wins.
_MIN_STORED_CHANGE = 0.05
_MAX_NAMED_PLAYERS = 3


def update_rosters(
    database: Database, seasons: SeasonCache, http_client: HttpClient, today: dt.date
) -> None:
    """Fetch and project the rosters, if it is the offseason and this is the first call on `today`.

    Rosters only refine a forecast, so any failure but the database's is logged, and not raised.

    Args:
        database: The database to write to.
        seasons: Its seasons.
        http_client: The Stats API's client.
        today: The real baseball day, because a response gives only the current roster.
    """
    try:
        if year := _find_upcoming_year(seasons, today):
            _update_season_rosters(database, seasons, http_client, year, today)
    except DatabaseError:
        raise
    except Exception:
        log.exception("Could not update the rosters")


def _find_upcoming_year(seasons: SeasonCache, today: dt.date) -> int | None:
    """Return the next season's year from the end of a World Series to opening day, else None."""
    if today.year not in seasons.list_years():
        return today.year  # Its schedule is not published yet.
    season = seasons.get_season(today.year)
    if season.last_result_date is None:
        return today.year if not season.games or today <= season.preseason_date else None
    is_over = season.regular_season_end and is_season_over(season, today)
    return today.year + 1 if is_over else None


def _update_season_rosters(
    database: Database, seasons: SeasonCache, http_client: HttpClient, year: int, today: dt.date
) -> None:
    rules = seasons.rules_provider(year)
    with database.read() as connection:
        state = load_fetch_state(connection, year)
    if not rules.is_mlb or (state and state.attempted_on == today):
        return
    listed_teams = state.listed_teams if state else frozenset()
    # Saved first, so that neither a crash nor a second process repeats the day's requests.
    with database.write(invalidate_caches=False) as connection:
        if load_fetch_state(connection, year) != state:
            return
        save_fetch_state(connection, year, RosterFetchState(today, listed_teams))
        stored = load_rosters(connection, year, today)
    stored_rosters = {team_code: roster.player_ids for team_code, roster in stored.items()}
    fetched = RosterFetcher(database, http_client, rules).fetch_rosters(
        stored_rosters, listed_teams
    )
    with database.write(invalidate_caches=False) as connection:
        save_fetch_state(connection, year, RosterFetchState(today, fetched.listed_teams))
    log.info("Fetched the rosters of %d of %d teams", len(fetched.rosters), len(rules.teams))
    if fetched.rosters:
        _store_projection(
            database, seasons, year, today, _merge_rosters(stored_rosters, fetched.rosters), stored
        )


def _merge_rosters(stored_rosters: Rosters, fetched_rosters: Rosters) -> Rosters:
    """Return `fetched_rosters`, completed with `stored_rosters`.

    A player who is on two rosters is kept only on the one that he has just joined.
    """
    rosters = {**stored_rosters, **fetched_rosters}
    team_by_player = {
        player_id: team_code for team_code, roster in rosters.items() for player_id in roster
    } | {
        player_id: team_code
        for team_code, roster in fetched_rosters.items()
        for player_id in roster - stored_rosters.get(team_code, frozenset())
    }
    return {
        team_code: frozenset(key for key in roster if team_by_player[key] == team_code)
        for team_code, roster in rosters.items()
    }


def _store_projection(
    database: Database,
    seasons: SeasonCache,
    year: int,
    today: dt.date,
    rosters: Rosters,
    stored: Mapping[str, TeamRoster],
) -> None:
    """Project `rosters`, and store as of `today` what differs from `stored` and the evidence."""
    with database.read() as connection:
        players, first_rosters = (
            load_players(connection, year),
            load_first_rosters(connection, year),
        )
    table = PlayerTable.from_players(
        players, seasons.rules_provider(year), seasons.get_prior_seasons(year)
    )
    unsigned_share = _get_unsigned_share(seasons, year, today)
    projection = project_rosters(table, rosters, unsigned_share)
    if not projection.team_wins:
        return
    moves_by_team = list_roster_moves(
        table,
        rosters,
        {**rosters, **{code: roster.player_ids for code, roster in first_rosters.items()}},
        projection.player_wins,
        unsigned_share,
    )
    changed_rosters = [
        roster
        for team_code, moves in moves_by_team.items()
        if (roster := TeamRoster(team_code, today, rosters[team_code], moves))
        and (team_code not in stored or stored[team_code]._replace(date=today) != roster)
    ]
    with database.read() as connection:
        stored_evidence = filter_by_kind(load_evidence(connection, year), EvidenceKind.ROSTER)
    transactions = iter_transactions(stored, {roster.team: roster for roster in changed_rosters})
    evidence = _build_evidence(projection.team_wins, stored_evidence, transactions, today)
    if changed_rosters or evidence:
        with database.write() as connection:
            for roster in changed_rosters:
                save_roster(connection, year, roster)
            save_automatic_evidence(connection, year, evidence)


def _build_evidence(
    team_wins: Mapping[str, float],
    stored_evidence: Sequence[Evidence],
    transactions: Iterable[Transaction],
    today: dt.date,
) -> list[Evidence]:
    """Return evidence for each team whose shift in `team_wins` differs from `stored_evidence`.

    Its label names the team's largest `transactions`.
    """
    stored_wins = {item.team: item.wins for item in stored_evidence}
    names_by_team = group_by(
        sorted(transactions, key=lambda transaction: -abs(transaction.change)),
        lambda transaction: transaction.team,
    )
    return [
        Evidence(
            EvidenceKind.ROSTER,
            team_code,
            today,
            round(wins, 2),
            MlbFeed.name,
            join_with_and(
                [
                    transaction.player_name
                    for transaction in names_by_team.get(team_code, [])[:_MAX_NAMED_PLAYERS]
                ]
            ),
        )
        for team_code, wins in team_wins.items()
        if abs(wins - stored_wins.get(team_code, math.inf)) >= _MIN_STORED_CHANGE
    ]


def _get_unsigned_share(seasons: SeasonCache, year: int, today: dt.date) -> float:
    """Return the fraction of an unsigned player that counts for his last team on `today`."""
    if year not in seasons.list_years() or not (season := seasons.get_season(year)).games:
        return UNSIGNED_SHARE
    return UNSIGNED_SHARE if (season.preseason_date - today).days >= UNSIGNED_CUTOFF_DAYS else 0
