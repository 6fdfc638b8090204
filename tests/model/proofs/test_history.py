"""Proofs on real seasons."""

import datetime as dt
import re
from collections import Counter
from functools import cache

import pytest

from pennant.clock import ONE_DAY
from pennant.forecasting.clinching.proofs import compute_win_targets, prove_clinch_statuses
from pennant.forecasting.forecaster import Forecaster
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from tests.model.proofs.audit import (
    audit_season,
    iter_unfinished_snapshots,
    load_season_with_rainouts,
    load_season_with_schedule,
)
from tests.support.games import merge_files
from tests.support.real_data import load_data_games, load_real_season, read_data_csv

STATUS_BY_QUESTION = {
    "out_of_first": ("division", "eliminated"),
    "out_of_postseason": ("playoffs", "eliminated"),
    "clinched_berth": ("playoffs", "clinched"),
}
KNOWN_CASES = [
    ("DET", "out_of_first", "1996-08-30"),
    ("SF", "out_of_first", "1996-09-07"),
    ("HOU", "out_of_postseason", "2012-08-29"),
    ("TB", "clinched_berth", "2023-09-17"),
    ("LAD", "clinched_berth", "2022-09-12"),
]


@cache
def prove_day(day):
    day = dt.date.fromisoformat(str(day))
    return prove_clinch_statuses(load_real_season(day.year).build_snapshot(day))


def is_proven(team, question, day):
    stage, clinch_status = STATUS_BY_QUESTION[question]
    return getattr(prove_day(day)[team], stage).verdict == clinch_status


@pytest.mark.parametrize(("team", "question", "day"), KNOWN_CASES)
def test_known_cases_are_first_proven_on_expected_date(team, question, day):
    assert is_proven(team, question, day)
    assert not is_proven(team, question, dt.date.fromisoformat(day) - ONE_DAY)


@pytest.mark.parametrize(("team", "question", "day"), KNOWN_CASES[:2] + KNOWN_CASES[3:4])
def test_known_case_dates_are_unchanged_by_schedule(team, question, day):
    day, (stage, clinch_status) = dt.date.fromisoformat(day), STATUS_BY_QUESTION[question]
    daily_proofs = [
        prove_clinch_statuses(load_season_with_schedule(day.year).build_snapshot(date))[team]
        for date in (day - ONE_DAY, day)
    ]
    assert [getattr(proofs, stage).verdict for proofs in daily_proofs] == ["open", clinch_status]


@pytest.mark.parametrize(
    ("day", "winner", "runner_up"),
    [
        ("1995-09-30", "LAD", "COL"),
        ("2000-09-26", "ATL", "NYM"),
        ("2005-09-29", "CWS", "CLE"),
        ("2005-10-01", "NYY", "BOS"),
        ("2007-09-29", "ARI", "SD"),
    ],
)
def test_season_series_clinches_division_if_both_teams_qualify(day, winner, runner_up):
    previous_proofs, proofs = prove_day(dt.date.fromisoformat(day) - ONE_DAY), prove_day(day)
    assert previous_proofs[winner].division.verdict == "open"
    assert proofs[winner].division.verdict == "clinched"
    assert proofs[runner_up].division.verdict == "eliminated"


def test_2020_reds_clinch_whether_or_not_postponed_games_are_played():
    """The Cardinals' doubleheader in Detroit was postponed, and they could also tie at 29-29."""
    rules = get_mlb_rules(2020)
    schedule = load_data_games("retrosheet-2026", "schedules", "2020SKED.zip")
    season = Season(rules, merge_files(rules, schedule, load_real_season(2020).games))
    proofs = [Forecaster(season, dt.date(2020, 9, day)).proofs["CIN"].playoffs for day in (24, 25)]
    assert [proof.verdict for proof in proofs] == ["open", "clinched"]
    assert "Phillies, it comes down to the last 20 or more division games" in proofs[1].reason


def test_cases_earlier_than_magic_number_are_proven_on_expected_date():
    rows = read_data_csv("clinch_cases.csv")
    assert len(rows) == 121
    for row in rows:
        team, question = (
            get_mlb_rules(int(row["season"])).get_team(row["team"]).code,
            row["question"],
        )
        day = dt.date.fromisoformat(row["exact_date"])
        assert is_proven(team, question, day), row
        if is_proven(team, question, day - ONE_DAY):
            assert day.year >= 2022, row
            assert (
                " a tie: "
                in getattr(prove_day(day - ONE_DAY)[team], STATUS_BY_QUESTION[question][0]).reason
            )


@pytest.mark.parametrize(
    ("day", "team", "stage", "expected_reason"),
    [
        (
            "1996-08-30",
            "DET",
            "division",
            "The Tigers can reach 76 wins. The Yankees, Orioles, Red Sox and Blue Jays have 278 "
            "between them and play each other 27 times, so one of them reaches 77.",
        ),
        (
            "1908-10-05",
            "CLE",
            "division",
            "The Naps can finish no better than 90-64 (.584). The White Sox pass that with 1 more "
            "win and the Tigers with 1; they play each other once, so one of them does.",
        ),
        (
            "2022-10-04",
            "ATL",
            "division",
            "The Braves can finish no worse than 101-61. Their nearest rivals, the Mets, can "
            "finish no better than 101-61. The Braves would win a tie: at worst they go "
            "10-9 against "
            "the Mets.",
        ),
        (
            "2005-10-01",
            "NYY",
            "division",
            "The Yankees can finish no worse than 95-67. Their nearest rivals, the Red Sox, can "
            "finish no better than 95-67. The Yankees would win a tie: at worst they go 10-9 "
            "against the Red Sox. Both teams would be in, so there would be no playoff.",
        ),
        (
            "2020-09-26",
            "STL",
            "playoffs",
            "The Cardinals can finish no worse than 29-29 (.500). Only the Dodgers, Padres, "
            "Braves, Cubs, Marlins and Reds can beat that. The Cardinals would win a tie: against "
            "the Brewers and Giants, it comes down to division record. Every other tie that can "
            "arise ends the same way. So the Cardinals will win a place in the top two of the "
            "NL Central or one of the two wild cards.",
        ),
        (
            "2023-09-17",
            "TB",
            "playoffs",
            "The Rays can finish no worse than 92-70. Only the Orioles, Astros, Blue Jays, "
            "Rangers and Mariners can match that. The Mariners and Rangers have lost 135 "
            "between them and play each other 7 times, so one of them loses 71. So the Rays will "
            "win the AL East or one of the three wild cards.",
        ),
    ],
)
def test_proof_reason_text(day, team, stage, expected_reason):
    assert getattr(prove_day(day)[team], stage).reason == expected_reason


def test_totals_in_reasons_match_games():
    pattern = (
        r"The ([^.]+) have (lost )?(\d+) between them and play each other (\d+) times, "
        r"[^.]+ (\d+)\."
    )
    checked_count = 0
    for snapshot in iter_unfinished_snapshots(load_real_season(2023), dt.date(2023, 8, 15)):
        codes = {team.nickname: team.code for team in snapshot.teams}
        proofs = [
            proof
            for team_proofs in prove_clinch_statuses(snapshot).values()
            for _, proof in team_proofs
        ]
        reasons = " ".join(proof.reason or "" for proof in proofs)
        for names, lost, total, game_count, threshold in set(re.findall(pattern, reasons)):
            teams = {codes[name] for name in re.split(", | and ", names)}
            results = Counter(game.loser if lost else game.winner for game in snapshot.played)
            assert int(total) == sum(results[team] for team in teams)
            assert int(game_count) == sum(set(game.pair) <= teams for game in snapshot.remaining)
            assert int(total) + int(game_count) > (int(threshold) - 1) * len(teams)
            checked_count += 1
    assert checked_count > 20


@pytest.mark.parametrize("year", [1908, 1951, 1972, 1981, 1995, 2018, 2020, 2024])
def test_statuses_agree_with_real_results(year):
    counts, contradictions = audit_season(load_real_season(year), start_date=dt.date(year, 9, 15))
    assert contradictions == []
    assert counts["eliminated"] > 0 < counts["clinched"]


@pytest.mark.parametrize("year", [1981, 1996, 2024])
def test_statuses_hold_with_unplayed_scheduled_games(year):
    counts, contradictions = audit_season(
        load_season_with_schedule(year), start_date=dt.date(year, 9, 20)
    )
    assert contradictions == []
    assert counts["eliminated"] > 0 < counts["clinched"]


@pytest.mark.parametrize("year", [1908, 1915, 1935])
def test_statuses_hold_with_rainouts_in_close_race(year):
    season = load_season_with_rainouts(year)
    assert len(season.games) > len(load_real_season(year).games)
    assert audit_season(season, start_date=dt.date(year, 9, 20))[1] == []


def test_1994_has_no_proofs():
    counts, _ = audit_season(load_real_season(1994), start_date=dt.date(1994, 8, 1))
    assert set(counts) == {"days"}
    assert compute_win_targets(load_real_season(1994).build_snapshot(dt.date(1994, 8, 10))) == {}


def test_1981_second_half_runner_up_can_clinch_berth():
    royals = prove_day("1981-09-30")["KC"]
    assert (royals.division.verdict, royals.playoffs.verdict) == ("open", "clinched")


@pytest.mark.parametrize("day", ["2024-09-20", "2020-09-20", "1981-09-30"])
def test_win_targets_agree_with_statuses(day):
    snapshot = load_real_season(int(day[:4])).build_snapshot(dt.date.fromisoformat(day))
    wins = Counter(game.winner for game in snapshot.played)
    for team, targets in compute_win_targets(snapshot).items():
        clinch_status = prove_day(day)[team].playoffs.verdict
        assert (targets.guarantee == wins[team]) == (clinch_status == "clinched")
        assert (targets.chance is None) == (clinch_status == "eliminated")
