"""A synthetic database written by the second release (schema 0004). Never regenerate it.

It holds a four-team league. 2022 is a game log. 2023 has a game log, an accepted short schedule and
a removal. 2024 was fetched from both feeds through April 7, with a corrected score, a postponement
and an undone import; its last response had omitted, unscheduled and invalid rows.
"""

import datetime as dt
import json
import zlib
from copy import replace
from pathlib import Path

import msgspec
import pytest

from pennant.league.data_quality import DataQuality
from pennant.league.game_state import Bases, GameState, Half
from pennant.league.games import Batting, Game, Pitcher, Status
from pennant.league.scoreboard import Scoreboard, ScoreboardEntry
from pennant.reconciliation.batches import BatchKind, InvalidRow, SourceBatch
from pennant.reconciliation.derivation import derive_season
from pennant.services.queries.archive_reader import ArchiveReader
from pennant.sources.rules_file import load_rules_provider
from pennant.store.batches import BatchLog, load_undone_import_numbers
from pennant.store.database import Database
from pennant.store.imports import ImportRecord, list_imports
from pennant.store.publications import (
    DocumentKind,
    Publication,
    list_season_publications,
    load_document,
    load_latest_publication,
)
from pennant.store.run_status import RunStatus, load_run_status
from pennant.store.scoreboard import load_scoreboard, save_scoreboard
from pennant.store.seasons import load_season, save_season
from pennant.store.tables import seasons, state, statements
from tests.store.released_databases import (
    assert_only_model_versions_changed,
    extract_database,
    is_superset,
)

DATABASE_PATH = Path(__file__).with_name("second_release.db.gz")
RULES_PATH = Path(__file__).with_name("second_release.toml")
YEARS = (2022, 2023, 2024)


@pytest.fixture
def released_sqlite_url(tmp_path):
    return extract_database(DATABASE_PATH, tmp_path)


@pytest.fixture
def released_database(released_url):
    with Database(released_url, rules_provider=load_rules_provider(RULES_PATH)) as database:
        yield database


@pytest.fixture
def connection(released_database):
    with released_database.read() as connection:
        yield connection


def parse_utc(text):
    return dt.datetime.fromisoformat(text).replace(tzinfo=dt.UTC)


def decode_json(body):
    return json.loads(zlib.decompress(body))


def build_expected_games(columns):
    """Convert stored columns by field name, independently of the store's positional decoder."""
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    assert set(columns) <= set(Game.__struct_fields__)
    return msgspec.convert(rows, list[Game])


def load_batch_log(connection, year):
    batch_log = BatchLog(year)
    batch_log.load_new_batches(connection)
    return batch_log


def test_fixture_stores_every_game_column(raw_rows):
    game_lists = [decode_json(row["body"])["games"] for row in raw_rows["statements"]]
    game_lists += [decode_json(row["games"]) for row in raw_rows["seasons"] if row["games"]]
    assert len({key for columns in game_lists for key in columns}) == 23


def test_games_match_stored_columns(released_database, connection, raw_rows):
    games = {
        year: load_season(connection, released_database.rules_provider(year)).games
        for year in YEARS
    }
    assert [len(games[year]) for year in YEARS] == [40, 36, 44]
    for row in raw_rows["seasons"]:
        if row["games"]:
            assert list(games[row["year"]]) == build_expected_games(decode_json(row["games"]))
    game = games[2022][0]
    assert game.away_batting == Batting(
        hits=9, doubles=2, triples=0, home_runs=1, walks=3, hit_by_pitch=1, strikeouts=8
    )
    assert game.home_batting == Batting(
        hits=7, doubles=3, triples=1, home_runs=2, walks=4, hit_by_pitch=0, strikeouts=6
    )
    assert game.home_starter == Pitcher(id=f"{game.home.lower()}s001", name=f"José {game.home}")


def test_batches_match_stored_rows(connection, raw_rows):
    for year in YEARS:
        stored_games, expected_entries = [], []
        for row in (row for row in raw_rows["statements"] if row["season"] == year):
            body = decode_json(row["body"])
            new_games = build_expected_games(body["games"])
            stored_games += new_games
            batch = SourceBatch(
                kind=BatchKind(row["kind"]),
                source=row["source"],
                received_at=row["known_at"].replace(tzinfo=dt.UTC),
                games=tuple([stored_games[index] for index in body.get("rows", ())] or new_games),
                omitted_game_ids=tuple(body.get("omitted", ())),
                invalid_rows=tuple(
                    InvalidRow(game_id=game_id, round=round_name, reason=reason)
                    for game_id, round_name, reason in body.get("odd", ())
                ),
                date_range=tuple(map(dt.date.fromisoformat, body.get("span", ()))) or None,
                accept_shorter=body.get("accept_shorter", False),
            )
            expected_entries.append((row["import_number"], batch))
        assert load_batch_log(connection, year).entries == expected_entries


def test_batches_derive_stored_seasons(released_database, connection):
    for year in YEARS:
        stored_season = load_season(connection, released_database.rules_provider(year))
        batches = load_batch_log(connection, year).list_active_batches(
            load_undone_import_numbers(connection)
        )
        derived_season = derive_season(stored_season.rules, batches)
        # That release let the backup feed's copy of the removed game return.
        returned_id, expected_quality = "espn-420230035", stored_season.data_quality
        if year == 2023:
            expected_quality = replace(expected_quality, unconfirmed_game_ids=(), omitted_count=0)
        assert derived_season.games == tuple(
            game for game in stored_season.games if game.id != returned_id
        )
        assert derived_season.data_quality == expected_quality


def test_data_quality_is_loaded(released_database, connection):
    assert [
        load_season(connection, released_database.rules_provider(year)).data_quality
        for year in YEARS
    ] == [
        DataQuality(),
        DataQuality(
            unconfirmed_game_ids=("espn-420230035",),
            omitted_count=1,
            feed_game_counts={"BAL": 18, "BOS": 18, "NYY": 19, "TOR": 19},
            is_shorter_schedule_accepted=True,
        ),
        DataQuality(
            unconfirmed_game_ids=("20240036", "20240039", "777", "778", "888", "889"),
            omitted_count=1,
            unscheduled_count=2,
            invalid_row_reasons=tuple(
                f"gamePk {feed_id}: its status, 'Z', is unknown" for feed_id in (20240039, 888, 889)
            ),
            over_scheduled_teams=("BAL", "BOS", "TOR"),
            called_off_dates={"20240037": dt.date(2024, 4, 7)},
        ),
    ]


def test_scoreboard_is_loaded(connection):
    game_state = GameState(
        inning=5,
        half=Half.BOTTOM,
        outs=2,
        bases=Bases(first=True, third=True),
        away_score=3,
        home_score=1,
        innings=7,
    )
    assert load_scoreboard(connection) == Scoreboard(
        date=dt.date(2024, 4, 7),
        as_of=parse_utc("2024-04-08 01:01"),
        entries={
            "20240016": ScoreboardEntry(
                status=Status.FINAL, away_score=6, home_score=2, winner="BAL"
            ),
            "20240017": ScoreboardEntry(status=Status.LIVE, state=game_state),
        },
        last_result_at=parse_utc("2024-04-08 01:00:30"),
    )


def test_run_status_is_loaded(released_database, connection):
    assert released_database.load_change_counters() == (53, 2)
    assert load_run_status(connection) == RunStatus(
        fetched_at=parse_utc("2024-04-07 16:00"),
        fetch_due=parse_utc("2024-04-07 16:15"),
        fetch_failure="MLB Stats API answered 503 Service Unavailable. "
        "ESPN answered 503 Service Unavailable.",
        publish_failure="The disk is full.",
        ran_at=parse_utc("2024-04-08 01:02"),
        scheduler_at=parse_utc("2024-04-08 01:02:05"),
        source="MLB Stats API",
        passed_over="The first feed timed out.",
        download_failure="Retrosheet has no such file.",
    )


def test_imports_are_loaded(connection):
    assert list_imports(connection) == [
        ImportRecord(1, parse_utc("2023-04-25 16:00"), "gl2022.txt", 40, False, (2022,)),
        ImportRecord(2, parse_utc("2023-04-25 16:00"), "gl2023.txt", 4, False, (2023,)),
        ImportRecord(3, parse_utc("2023-04-25 16:01"), "Removed 20230035", 1, False, (2023,)),
        ImportRecord(4, parse_utc("2024-04-05 03:30"), "games.csv", 1, True, (2024,)),
    ]


def test_publications_match_stored_rows(connection, raw_rows):
    rows = sorted(raw_rows["editions"], key=lambda row: (row["date"], row["revision"]))
    assert [row["revision"] for row in rows] == [0, 1, 0, 0, 0, 0]
    assert list_season_publications(connection, 2024) == [
        Publication(
            date=row["date"],
            revision=row["revision"],
            season=row["season"],
            digest=row["digest"],
            results_digest=row["results_digest"],
            prior_digest=row["prior_digest"],
            withheld_content=row["withheld"],
            simulation_count=row["simulations"],
            is_frozen=row["frozen"],
            is_recomputed=row["recomputed"],
            computed_at=row["computed_at"].replace(tzinfo=dt.UTC),
        )
        for row in rows
    ]


def test_documents_keep_every_stored_field(released_database, connection, raw_rows):
    archive = ArchiveReader(released_database)
    loaders = {
        "forecast": archive.load_forecast,
        "ratings": archive.load_ratings,
        "standings": lambda date, _, revision: archive.load_standings(date, revision),
        "summary": lambda date, model, revision: archive.load_history(
            2024, model, date, revision
        ).days[-1],
    }
    assert len(raw_rows["documents"]) == 66
    for row in raw_rows["documents"]:
        date, model, revision = row["date"], row["model"], row["revision"]
        text = zlib.decompress(row["body"])
        assert load_document(connection, DocumentKind(row["kind"]), model, date, revision) == text
        if row["kind"] != "rules":  # The rules are TOML.
            document = loaders[row["kind"]](date, model, revision)
            assert is_superset(document.model_dump(mode="json"), json.loads(text))


def test_latest_publication_differs_only_in_model_versions(released_database, connection):
    assert_only_model_versions_changed(released_database, load_latest_publication(connection))


def test_saving_loaded_values_writes_same_json(released_database, raw_rows):
    with released_database.write() as connection:
        save_scoreboard(connection, load_scoreboard(connection))
        for year in YEARS:
            season = load_season(connection, released_database.rules_provider(year))
            entries = load_batch_log(connection, year).entries
            save_season(connection, season, [], has_changed=False)
            connection.execute(statements.delete().filter_by(season=year))
            for import_number, batch in entries:
                load_batch_log(connection, year).save_batches(connection, [batch], import_number)
        state_rows, season_rows, batch_rows = (
            connection.execute(table.select()).mappings().all()
            for table in (state, seasons, statements)
        )
    assert state_rows[0]["scoreboard"] == raw_rows["state"][0]["scoreboard"]
    assert {row["year"]: row["evidence"] for row in season_rows} == {
        row["year"]: row["evidence"] for row in raw_rows["seasons"]
    }
    assert index_batch_rows(batch_rows) == index_batch_rows(raw_rows["statements"])


def index_batch_rows(rows):
    return {
        (row["season"], row["position"]): (row["kind"], row["source"], decode_json(row["body"]))
        for row in rows
    }
