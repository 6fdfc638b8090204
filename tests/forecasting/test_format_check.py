"""Tests that a postseason which contradicts the rules is noticed, and that no real one is."""

import csv
import datetime as dt
import io
import json
import re
from contextlib import contextmanager
from functools import cache

import pytest

import pennant
from pennant.errors import BadInputError, NoOddsError, PennantError
from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.postseason.format_check import check_format
from pennant.league.mlb import get_mlb_rules
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.reconciliation.batches import BatchKind, SourceBatch
from pennant.reconciliation.derivation import derive_season
from pennant.sources.mlb.responses import parse_mlb_schedule
from pennant.sources.rules_file import load_rules_provider
from tests.support.commands import run_pennant
from tests.support.deployment import Deployment
from tests.support.feed_server import load_statsapi_recording
from tests.support.games import index_by_team, list_certain_seeds
from tests.support.mlb_responses import (
    build_schedule_response,
    build_schedule_row,
    iter_season_rows,
)
from tests.support.page_parser import ParsedPage
from tests.support.real_data import load_real_season
from tests.support.site import reduce_graph_resolution

YEAR = 2025
LATER_STAGES = ("league_series", "pennant", "champion")
FIRST_DAYS = {"F": 1, "D": 5, "L": 15, "W": 23}
PLACEHOLDER_IDS = (5521, 5513)
WITHHELD, CLINCHED, ELIMINATED = (None, "open"), (1, "clinched"), (0, "eliminated")
DIVISION_SERIES_SITES = "postseason.division_series.sites"


@cache
def build_regular_season(year=YEAR):
    return generate_synthetic_season(get_mlb_rules(year), seed=1)


@cache
def get_seeds(league="AL"):
    """Return the league's team codes by seed, with the best team that missed out as seed 7."""
    season = build_regular_season()
    forecast = Forecaster(season, season.last_result_date).build_forecast("coinflip", 256)
    seeds = list_certain_seeds(forecast, league)
    others = [team for team in forecast.teams if team.league == league and team.team not in seeds]
    assert len(seeds) == 6
    return dict(enumerate([*seeds, max(others, key=lambda team: team.wins).team], 1))


def build_series(game_type, home, away, results="", length=None, year=YEAR):
    """Return a series' rows. `results` has H or A for each game's winner, or ? if it is unplayed.

    With `length`, the rows state it, and unplayed games are added to reach it.
    """
    rows = []
    for game_index, result in enumerate(results.ljust(length or 0, "?")):
        score = {"H": (2, 4), "A": (4, 2)}.get(result)
        details = {"gamesInSeries": length, "seriesGameNumber": game_index + 1} if length else {}
        day = dt.date(year, 10, FIRST_DAYS[game_type] + game_index)
        rows.append(build_schedule_row(0, day, away, home, score, gameType=game_type, **details))
    return rows


def build_seeded_series(game_type, home_seed, away_seed, results="", length=None):
    seeds = get_seeds()
    return build_series(game_type, seeds[home_seed], seeds[away_seed], results, length)


def build_placeholders(series_counts=(4, 4, 2, 1), lengths=(3, 5, 7, 7), year=YEAR):
    return [
        row
        for game_type, series_count, length in zip("FDLW", series_counts, lengths, strict=True)
        for row in build_series(game_type, *PLACEHOLDER_IDS, "", length, year) * series_count
    ]


def build_wild_card_round():
    """Return a round that each league's seeds 4 and 6 win."""
    return [
        row
        for seeds in map(get_seeds, ("AL", "NL"))
        for row in build_series("F", seeds[4], seeds[5], "HH")
        + build_series("F", seeds[3], seeds[6], "AA")
    ]


def build_season_rows(postseason_rows, year=YEAR):
    numbered_rows = (row | {"gamePk": feed_id} for feed_id, row in enumerate(postseason_rows, 1))
    return [*iter_season_rows(build_regular_season(year)), *numbered_rows]


def write_schedule(path, rows):
    path.write_text(json.dumps(build_schedule_response(rows)))
    return path


def write_rules(path, year=YEAR, old_text="", new_text=""):
    """Write the built-in rules of `year` to `path`, with `old_text` replaced by `new_text`."""
    path.write_text(run_pennant("rules", year).stdout.replace(old_text, new_text))
    return path


@contextmanager
def open_site(database_url, feed_server, postseason_rows, date, **options):
    """Yield a deployment that has fetched `postseason_rows` and published, late on `date`."""
    with Deployment(database_url, feed_server, f"{date}T23:50", 64, **options) as site:
        reduce_graph_resolution(site.client.app)
        update_site(site, postseason_rows, date)
        yield site


def update_site(site, postseason_rows, date):
    year = int(date[:4])
    site.feed.serve_rows(year, build_season_rows(postseason_rows, year))
    return site.run_update_at(f"{date}T23:50")


def read_status_error(database_url):
    with pytest.raises(PennantError) as error:
        run_pennant("status", database_url=database_url)
    return str(error.value)


def get_figures(forecast, seed, *stages):
    """Return the `(odds, status)` of the AL's `seed` for each of `stages`, from a JSON forecast."""
    team = next(team for team in forecast["teams"] if team["team"] == get_seeds()[seed])
    return [(team["odds"][stage], team["status"][stage]) for stage in stages]


def list_format_note_kinds(document):
    kinds = (note["kind"] for note in document["notes"])
    return [kind for kind in kinds if kind.startswith(("postseason_", "format_"))]


def assert_site_renders(site, seed):
    """Request each kind of page, image, feed and document, for the AL's `seed` where it applies."""
    team_code = get_seeds()[seed]
    team_path = f"/teams/{team_code}"
    noted_paths = ["/", "/standings", "/schedule", "/what-if", team_path, f"/archive/{YEAR}"]
    noted_paths += ["/graphs?show=champion", "/races/al-east", "/races/al-wild-card"]
    for path in noted_paths:
        text = ParsedPage(site.client.get(path).raise_for_status().text).text
        assert "depend on those rules are withheld" in text, path
        assert "None" not in text, path
    for path in (
        *("/card.png", f"{team_path}/card.png", "/races/al-wild-card/card.png"),
        *("/feed.atom", f"{team_path}/feed.atom", "/api/v1/live", "/api/v1/history"),
        *("/api/v1/scenarios", "/api/v1/rooting-guide", "/api/v1/accuracy"),
    ):
        site.client.get(path).raise_for_status()
    assert "Some odds on hold" in site.client.get(f"/embed{team_path}").text


def build_fetch_batch(year, document):
    response = parse_mlb_schedule(document, get_mlb_rules)
    return SourceBatch(
        kind=BatchKind.FETCH,
        source="feed",
        received_at=dt.datetime(year, 12, 1, tzinfo=dt.UTC),
        games=tuple(response.games),
        series_listings=response.series_listings,
    )


def list_mismatch_keys(postseason_rows, rules_provider=get_mlb_rules):
    document = build_schedule_response(build_season_rows(postseason_rows))
    season = derive_season(rules_provider(YEAR), [build_fetch_batch(YEAR, document)])
    return [mismatch.key for mismatch in check_format(season).mismatches]


def test_longer_series_in_feed_withholds_later_rounds_until_rules_match(
    any_database_url, feed_server, tmp_path
):
    rows = build_wild_card_round() + build_seeded_series("D", 1, 4, "HHAH", length=7)
    with open_site(any_database_url, feed_server, rows, "2025-10-08") as site:
        forecast = site.fetch_latest_forecast()
        assert f"`{DIVISION_SERIES_SITES}`" in site.fetch_status_error()
        standings = site.client.get("/api/v1/standings/latest").json()
    assert list_format_note_kinds(forecast) == ["postseason_mismatch"]
    assert list_format_note_kinds(standings) == ["postseason_mismatch"]
    for seed in (1, 4):
        assert get_figures(forecast, seed, *LATER_STAGES) == [WITHHELD] * 3
        assert get_figures(forecast, seed, "playoffs", "division_series") == [CLINCHED] * 2
    assert get_figures(forecast, 1, "bye") == [CLINCHED]
    assert get_figures(forecast, 5, "division_series", *LATER_STAGES) == [ELIMINATED] * 4
    assert get_figures(forecast, 7, "playoffs", *LATER_STAGES) == [ELIMINATED] * 4
    assert {series["round"] for series in forecast["bracket"]} == {"wild_card"}
    assert forecast["finals"] == []

    # A new process, with no fetch, reads the feed's statement from the database.
    with Deployment(any_database_url, feed_server, "2025-10-08T23:55") as site:
        assert f"`{DIVISION_SERIES_SITES}`" in site.fetch_status_error()

    rules_path = write_rules(tmp_path / "rules.toml", YEAR, '"HHAAH"', '"HHAAAHH"')
    options = {"rules_provider": load_rules_provider(rules_path)}
    with open_site(any_database_url, feed_server, rows, "2025-10-08", **options) as site:
        forecast = site.fetch_latest_forecast()
        assert site.fetch_status_error() is None
    assert list_format_note_kinds(forecast) == []
    [(odds, status)] = get_figures(forecast, 4, "league_series")
    assert (0 < odds < 0.5, status) == (True, "open")


def test_site_renders_with_later_rounds_withheld(sqlite_url, feed_server):
    rows = build_wild_card_round() + build_seeded_series("D", 1, 4, "HH", length=7)
    with open_site(sqlite_url, feed_server, rows, "2025-10-06") as site:
        assert_site_renders(site, 4)
        front_page = ParsedPage(site.client.get("/").text)
        csv_text = site.client.get("/api/v1/forecasts/latest?format=csv").text
        opponents = site.client.get(f"/api/v1/teams/{get_seeds()[4]}/opponents").json()
    assert [opponent["round"] for opponent in opponents["opponents"]] == ["wild_card"]
    assert "The postseason format is not as expected" in front_page.text
    team_row = next(
        row for row in csv.DictReader(io.StringIO(csv_text)) if row["team"] == get_seeds()[4]
    )
    assert (team_row["odds_pennant"], team_row["status_pennant"]) == ("", "open")
    assert "a series of 7 games in the Division Series, where the rules have 5" in team_row["note"]


def test_placeholders_withhold_odds_until_the_feed_changes_them(sqlite_url, feed_server):
    rows = build_placeholders(series_counts=(6, 4, 2, 1))
    with open_site(sqlite_url, feed_server, rows, "2025-09-20") as site:
        forecast = site.fetch_latest_forecast()
        assert "6 series in the Wild Card round" in site.fetch_status_error()
        assert_site_renders(site, 7)
        scenarios = site.client.get("/api/v1/scenarios").json()["scenarios"]
        assert {scenario["prize"] for scenario in scenarios} <= {"division"}
        assert get_figures(forecast, 7, "playoffs", "bye", "pennant") == [WITHHELD] * 3
        assert sum(team["odds"]["division"] for team in forecast["teams"]) == pytest.approx(6)

        forecast = update_site(site, build_placeholders(), "2025-09-20")
        assert site.fetch_status_error() is None
        assert list_format_note_kinds(forecast) == []
        assert sum(team["odds"]["playoffs"] for team in forecast["teams"]) == pytest.approx(12)


def test_scheduled_seventh_seed_is_not_eliminated(sqlite_url, feed_server):
    rows = build_seeded_series("F", 2, 7, "???")
    with open_site(sqlite_url, feed_server, rows, "2025-09-29") as site:
        forecast = site.fetch_latest_forecast()
        assert "`postseason.berths`" in site.fetch_status_error()
        standings = site.client.get("/api/v1/standings/latest").json()
        assert "Eliminated" not in site.client.get("/").text
    assert get_figures(forecast, 7, "playoffs", "wild_card", "champion") == [WITHHELD] * 3
    assert get_figures(forecast, 7, "division") == [ELIMINATED]
    assert get_figures(forecast, 2, "bye", "division_series") == [WITHHELD] * 2
    assert get_figures(forecast, 2, "division", "playoffs") == [CLINCHED] * 2
    proofs = {team["team"]: team["proofs"] for team in standings["teams"]}
    assert proofs[get_seeds()[7]]["playoffs"]["verdict"] == "open"
    assert proofs[get_seeds()[2]]["bye"]["verdict"] == "open"


def test_postseason_participant_is_never_eliminated_from_berth(tmp_path):
    rows = build_season_rows(build_seeded_series("W", 1, 7, "A"))
    day = pennant.load(files=write_schedule(tmp_path / "schedule.json", rows))
    assert index_by_team(day.standings())[get_seeds()[7]].proofs.playoffs.verdict == "open"
    assert index_by_team(day.forecast(64, model="coinflip"))[get_seeds()[7]].odds.playoffs is None


def test_imported_comeback_from_three_games_down_withholds_odds(tmp_path, sqlite_url):
    rows = build_wild_card_round() + build_seeded_series("D", 1, 4, "HHHAAAA")
    path = write_schedule(tmp_path / "schedule.json", build_season_rows(rows))
    run_pennant("import", path, database_url=sqlite_url)
    for date in ("2025-10-07", "2025-10-11"):  # At 0-3, and at 4-3.
        options = f"--date {date} --model coinflip --simulations 64 --format json".split()
        result = run_pennant("forecast", *options, database_url=sqlite_url)
        for seed in (1, 4):
            assert get_figures(json.loads(result.stdout), seed, *LATER_STAGES) == [WITHHELD] * 3
        assert "are withheld" in result.stderr
    table = run_pennant("forecast", *options[:-2], database_url=sqlite_url).stdout
    nickname = get_mlb_rules(YEAR).get_team(get_seeds()[4]).nickname
    team_line = next(line for line in table.splitlines() if nickname in line)
    assert team_line.split()[-2:] == ["–", "–"]
    assert DIVISION_SERIES_SITES in read_status_error(sqlite_url)


def test_imported_placeholders_are_withdrawn_by_undo(tmp_path, sqlite_url):
    rows = build_season_rows(build_placeholders(lengths=(3, 7, 7, 7)))
    for name, is_regular in (("regular.json", True), ("october.json", False)):
        file_rows = [row for row in rows if (row["gameType"] == "R") == is_regular]
        run_pennant("import", write_schedule(tmp_path / name, file_rows), database_url=sqlite_url)
    assert DIVISION_SERIES_SITES in read_status_error(sqlite_url)
    run_pennant("undo", database_url=sqlite_url)
    assert DIVISION_SERIES_SITES not in read_status_error(sqlite_url)


def test_library_withholds_odds_of_reseeded_bracket(tmp_path):
    rows = build_wild_card_round() + build_seeded_series("D", 1, 6, "HHH")
    day = pennant.load(files=write_schedule(tmp_path / "schedule.json", build_season_rows(rows)))
    forecast = day.forecast(64, model="coinflip")
    swept_team = index_by_team(forecast)[get_seeds()[6]]
    assert (swept_team.odds.league_series, swept_team.odds.pennant) == (None, None)
    assert (swept_team.odds.division_series, swept_team.status.division_series) == CLINCHED
    assert "a pairing that the rules and results do not give" in repr(forecast)
    seasons = day.simulate(64, model="coinflip")
    assert seasons.reached("division_series").sum() == 8 * 64
    assert "pennant" not in seasons.to_frame()
    with pytest.raises(NoOddsError, match="are withheld"):
        _ = seasons.champion
    with pytest.raises(BadInputError, match="Division Series cannot be picked"):
        day.forecast(64, model="coinflip", series={"division_series": get_seeds()[2]})


@pytest.mark.parametrize(
    ("series_counts", "lengths", "expected_keys"),
    [
        ((4, 4, 2, 1), (3, 5, 7, 7), []),
        ((4, 4, 2, 1), (1, 5, 7, 7), ["postseason.wild_card.sites"]),
        ((4, 4, 2, 1), (3, 5, 7, 9), ["final.sites"]),
        ((2, 4, 2, 1), (3, 5, 7, 7), ["postseason.berths"]),
        ((0, 4, 2, 1), (3, 5, 7, 7), ["postseason.berths"]),
        ((2, 0, 0, 0), (3, 5, 7, 7), []),  # The rest may not be published yet.
    ],
)
def test_placeholders_are_checked(series_counts, lengths, expected_keys):
    assert list_mismatch_keys(build_placeholders(series_counts, lengths)) == expected_keys


@pytest.mark.parametrize(
    ("series", "expected_keys"),
    [
        ([("D", 1, 4, "HHH??")], []),  # The feed has not yet dropped the unneeded games.
        ([("D", 1, 4, "HHH", 3)], []),  # A past series, listed with the length that it took.
        ([("D", 1, 4, "HHHA")], [DIVISION_SERIES_SITES]),
        ([("D", 1, 4, "??????")], [DIVISION_SERIES_SITES]),
        ([("D", 1, 4, "HHH"), ("L", 2, 4, "?")], [DIVISION_SERIES_SITES]),
        ([("D", 1, 6, "?")], ["postseason.division_series.reseed"]),
        ([("F", 3, 5, "?")], ["postseason.wild_card.series"]),
    ],
)
def test_games_are_checked(series, expected_keys):
    rows = [row for arguments in series for row in build_seeded_series(*arguments)]
    assert list_mismatch_keys(rows) == expected_keys


@pytest.mark.parametrize(
    ("round_keys", "series", "expected_keys"),
    [
        ('sites = "HHAAH"\nreseed = true', (1, 6, "HHH"), []),
        ('sites = "HHAAH"\nreseed = true', (1, 4, "?"), ["postseason.division_series.reseed"]),
        ('sites = "HHHH"\nhead_start = 1\nreseed = true', (1, 6, "AAHA", 4), []),
        ('sites = "HHHH"\nhead_start = 1\nreseed = true', (1, 6, "HHH"), [DIVISION_SERIES_SITES]),
    ],
)
def test_check_applies_reseed_and_head_start(tmp_path, round_keys, series, expected_keys):
    rules_path = write_rules(tmp_path / "rules.toml")
    round_pattern = r"(?<=\[postseason\.division_series\]\n).*?(?=\n\[)"
    text = re.sub(round_pattern, round_keys + "\n", rules_path.read_text(), flags=re.DOTALL)
    rules_path.write_text(re.sub(r"(?m)^series = .*\n", "", text))
    rows = build_wild_card_round() + build_seeded_series("D", *series)
    assert list_mismatch_keys(rows, load_rules_provider(rules_path)) == expected_keys


def test_team_that_awaits_a_placeholder_must_be_in_the_field():
    rows = build_series("F", PLACEHOLDER_IDS[0], get_seeds()[7], "?")
    assert list_mismatch_keys(rows) == ["postseason.berths"]


@pytest.mark.parametrize("value", ["seven", 0, 10**30, None, [7], True])
def test_invalid_series_length_is_ignored(value):
    rows = [row | {"gamesInSeries": value} for row in build_seeded_series("F", 4, 5, "HH")]
    response = parse_mlb_schedule(
        build_schedule_response(build_season_rows(rows)[-2:]), get_mlb_rules
    )
    assert (len(response.games), response.invalid_rows, response.series_listings) == (2, [], ())


def test_later_season_is_assumed_until_schedule_or_rules_file_agrees(
    sqlite_url, feed_server, tmp_path
):
    with open_site(sqlite_url, feed_server, [], "2027-09-20") as site:
        assert list_format_note_kinds(site.fetch_latest_forecast()) == ["format_assumed"]
        assert "of 2027 is assumed to be that of 2026" in site.client.get("/").text
        assert site.fetch_status_error() is None
        forecast = update_site(site, build_placeholders(year=2027), "2027-09-21")
        assert list_format_note_kinds(forecast) == []
    options = {"rules_provider": load_rules_provider(write_rules(tmp_path / "rules.toml", 2027))}
    with open_site(sqlite_url, feed_server, [], "2027-09-20", **options) as site:
        assert list_format_note_kinds(site.fetch_latest_forecast()) == []


@pytest.mark.parametrize(
    ("year", "name", "is_confirmed"),
    [
        (2023, "schedule_2023_postseason_in_progress_placeholders", True),
        (2022, "schedule_2022-10-11_to_13_postseason_postponed", False),
    ],
)
def test_recorded_postseason_schedule_matches_rules(year, name, is_confirmed):
    batch = build_fetch_batch(year, load_statsapi_recording(name))
    game_log = SourceBatch(
        kind=BatchKind.FILE, source="log", received_at=None, games=load_real_season(year).games
    )
    season = derive_season(get_mlb_rules(year), [batch, game_log])
    assert check_format(season) == ((), is_confirmed)


# Among them: nine-game finals (1903, 1921), tied games (1907, 1912, 1922), no final (1904), long
# postponements (1911, 1989), a suspended game (2008), tiebreakers (2018) and neutral sites (2020).
@pytest.mark.parametrize(
    "year",
    [
        1903,
        1904,
        1907,
        1911,
        1912,
        1921,
        1922,
        1969,
        1981,
        1989,
        1995,
        2008,
        2012,
        2018,
        2020,
        2023,
    ],
)
def test_real_postseason_confirms_rules(year):
    season = load_real_season(year, postseason=True)
    assert check_format(season) == ((), True)
