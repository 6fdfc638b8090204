"""The store maps each field explicitly. These tests fail if a field or stored key is unmapped."""

import dataclasses
import datetime as dt
import json

import msgspec
import pytest
import sqlalchemy as sa

from pennant.errors import PennantError
from pennant.league.data_quality import DataQuality
from pennant.league.game_state import Bases, GameState, Half
from pennant.league.games import Batting, Game, GameSource, Pitcher, Round, Status
from pennant.league.mlb import get_mlb_rules
from pennant.league.scoreboard import Scoreboard, ScoreboardEntry
from pennant.league.season import Season
from pennant.league.series_listings import PostseasonSchedule, SeriesListing
from pennant.reconciliation.batches import BatchKind, InvalidRow, SourceBatch
from pennant.store.batches import BatchLog
from pennant.store.scoreboard import load_scoreboard, save_scoreboard
from pennant.store.seasons import load_season, save_season
from pennant.store.serialization import (
    decode_game_columns,
    encode_game_columns,
    pack_json,
    unpack_json,
)
from pennant.store.tables import seasons, state, statements

RULES = get_mlb_rules(2024)
DATES = [dt.date(2024, 10, day) for day in range(5, 9)]
NOW = dt.datetime(2024, 10, 6, 23, 10, tzinfo=dt.UTC)
GAME = Game(
    id="game",
    date=DATES[1],
    away="KC",
    home="NYY",
    source=GameSource.FEED,
    number=2,
    round=Round.DIVISION_SERIES,
    status=Status.FINAL,
    listed=True,
    start=NOW,
    finished=DATES[2],
    away_score=5,
    home_score=6,
    winner="NYY",
    feed_id=100,
    espn_id=200,
    moved_from=DATES[0],
    moved_to=DATES[3],
    away_batting=Batting(1, 2, 3, 4, 5, 6, 7),
    home_batting=Batting(7, 6, 5, 4, 3, 2, 1),
    away_starter=Pitcher("1", "Away Starter"),
    home_starter=Pitcher("2", "Home Starter"),
    other_starters=(Pitcher("espn-3", "Home Starter"),),
)
INVALID_ROW = InvalidRow(game_id="300", round=Round.WILD_CARD, reason="unknown status")
LISTING = SeriesListing(100, 2024, Round.DIVISION_SERIES, 5, 2, ("KC", "NYY"))
BATCH = SourceBatch(
    kind=BatchKind.FETCH,
    source="feed",
    received_at=NOW,
    games=(GAME,),
    omitted_game_ids=("400",),
    invalid_rows=(INVALID_ROW,),
    date_range=(DATES[0], DATES[3]),
    accept_shorter=True,
    series_listings=(LISTING,),
)
DATA_QUALITY = DataQuality(
    unconfirmed_game_ids=("game",),
    omitted_count=1,
    unscheduled_count=2,
    invalid_row_reasons=("unknown status",),
    over_scheduled_teams=("KC",),
    called_off_dates={"500": DATES[0]},
    feed_game_counts={"NYY": 161},
    is_shorter_schedule_accepted=True,
    postseason_schedule=PostseasonSchedule((LISTING,), is_complete=True),
    unlisted_game_counts={"NYY": 1},
)
GAME_STATE = GameState(
    inning=5,
    half=Half.BOTTOM,
    outs=2,
    bases=Bases(first=True, second=True),
    away_score=3,
    home_score=1,
    innings=7,
    may_have_stale_outs=True,
)
SCORE_LINE = ScoreboardEntry(
    status=Status.LIVE,
    state=GAME_STATE,
    away_score=4,
    home_score=8,
    winner="KC",
    delay_reason="Rain",
    last_inning=11,
    rescheduled_to=DATES[0],
    rejection_count=1,
)
SCOREBOARD = Scoreboard(
    date=DATES[1],
    as_of=NOW,
    entries={"game": SCORE_LINE},
    last_result_at=NOW - dt.timedelta(minutes=1),
    restarted_at=NOW - dt.timedelta(minutes=2),
)


@pytest.fixture
def connection(database):
    """A transaction in which every sample value has been saved."""
    with database.write() as connection:
        save_season(connection, Season(RULES, [GAME], DATA_QUALITY), [], has_changed=True)
        BatchLog(2024).save_batches(connection, [BATCH], None)
        save_scoreboard(connection, SCOREBOARD)
        yield connection


def load_values(connection):
    batch_log = BatchLog(2024)
    batch_log.load_new_batches(connection)
    season = load_season(connection, RULES)
    return season.games, season.data_quality, batch_log.entries, load_scoreboard(connection)


def test_samples_set_every_field():
    for field in msgspec.structs.fields(Game):
        assert getattr(GAME, field.name) != field.default, field.name
    for sample in (BATCH, DATA_QUALITY, GAME_STATE, SCORE_LINE, SCOREBOARD):
        for field in dataclasses.fields(sample):
            has_factory = field.default_factory is not dataclasses.MISSING
            default = field.default_factory() if has_factory else field.default
            assert getattr(sample, field.name) != default, field.name
    assert not InvalidRow._field_defaults


def test_every_field_round_trips(connection):
    assert load_values(connection) == ((GAME,), DATA_QUALITY, [(None, BATCH)], SCOREBOARD)


def test_default_game_fields_are_not_stored():
    game = Game(id="game", date=DATES[0], away="KC", home="NYY", source=GameSource.CSV)
    columns = unpack_json(pack_json(encode_game_columns([game])))
    assert list(columns) == ["id", "date", "away", "home", "source"]
    assert decode_game_columns(columns) == [game]


@pytest.mark.parametrize(
    ("column", "key_path"),
    [
        (seasons.c.games, ()),
        (seasons.c.evidence, ()),
        (statements.c.body, ()),
        (statements.c.body, ("games",)),
        (state.c.scoreboard, ()),
        (state.c.scoreboard, ("lines", "game")),
        (state.c.scoreboard, ("lines", "game", "state")),
    ],
)
def test_unknown_stored_key_is_rejected(connection, column, key_path):
    stored_value = connection.scalar(sa.select(column))
    decode, encode = (
        (unpack_json, pack_json) if isinstance(stored_value, bytes) else (json.loads, json.dumps)
    )
    root = fields = decode(stored_value)
    for key in key_path:
        fields = fields[key]
    fields["attendance"] = [1]
    connection.execute(column.table.update().values({column: encode(root)}))
    with pytest.raises(PennantError, match="does not read: attendance"):
        load_values(connection)
