"""Checks `reseed` and `head_start` against a naive implementation that enumerates every result."""

import datetime as dt
import json
from copy import replace
from functools import cache
from itertools import combinations
from math import exp
from random import Random

import numpy as np
import pytest

from pennant.errors import BadInputError
from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.postseason.series_rounds import infer_rounds_from_bracket
from pennant.forecasting.what_if.assumptions import WhatIf, parse_series_pick
from pennant.forecasting.what_if.open_series import list_open_series
from pennant.league.games import Round
from pennant.league.season import Season
from pennant.model.strengths import Strengths
from pennant.presentation.bracket import build_bracket_layout
from pennant.presentation.team_summary import describe_postseason_status
from pennant.sources.rules_file import parse_rules
from pennant.sources.rules_file.writer import format_rules_toml
from tests.support.games import build_scheduled_game, index_by_team, simulate_snapshot, with_winner
from tests.support.reference_postseason import ReferencePostseason
from tests.support.rules_files import build_rules_text

# The berths and rounds of a single league, in which team XA is seed 1, XB seed 2, and so on.
FORMATS = {
    "six, reseeded": (
        6,
        {
            "division_series": {"sites": "HHH", "series": {"A": [4, 5], "B": [3, 6]}},
            "league_series": {"sites": "HHAAAHH", "reseed": True},
            "world_series": {"sites": "HAH"},
        },
    ),
    "stepladder with head starts": (
        4,
        {
            "division_series": {"sites": "HH", "head_start": 1, "series": {"A": [3, 4]}},
            "league_series": {
                "sites": "AHA",
                "head_start": 2,
                "advantage": "first_named",
                "series": {"B": ["A", 2]},
            },
            "world_series": {"sites": "HHHHHH", "head_start": 1},
        },
    ),
    "bye for the best winner": (
        6,
        {
            "wild_card": {"sites": "H", "series": {"A": [1, 6], "B": [2, 5], "C": [3, 4]}},
            "league_series": {"sites": "NAHH", "head_start": 1, "reseed": True},
            "world_series": {"sites": "HA", "head_start": 1},
        },
    ),
    "reseeded once, then fixed": (
        12,
        {
            "wild_card": {"sites": "H"},
            "division_series": {"sites": "HAH", "reseed": True},
            "league_series": {"sites": "HA", "head_start": 1},
            "world_series": {"sites": "N"},
        },
    ),
    "sixteen, always reseeded": (
        16,
        {
            "wild_card": {"sites": "H", "reseed": True},
            "division_series": {"sites": "HA", "head_start": 1, "reseed": True},
            "league_series": {"sites": "HAH", "reseed": True},
            "world_series": {"sites": "H"},
        },
    ),
}
HOME_EDGE, STRENGTH_STEP = 0.8, 0.05  # The edge is large, so that a wrong home team is detected.
LAST_DAY = dt.date(2031, 8, 1)
parametrize_formats = pytest.mark.parametrize("name", FORMATS)


def to_code(seed):
    return "X" + chr(ord("A") + seed - 1)


def compute_win_probability(seed, rival, site):
    lead = STRENGTH_STEP * (rival - seed) + {"H": HOME_EDGE, "A": -HOME_EDGE, "N": 0}[site]
    return 1 / (1 + exp(-lead))


def build_reference(name):
    return ReferencePostseason(*FORMATS[name], compute_win_probability)


@cache
def build_rules(name):
    berth_count, round_tables = FORMATS[name]
    lines = [f"postseason.berths = {berth_count}"]
    for round, table in round_tables.items():
        prefix = "final" if round == "world_series" else f"postseason.{round}"
        values = {key: value for key, value in table.items() if key != "series"}
        values |= {f"series.{key}": pair for key, pair in table.get("series", {}).items()}
        lines += [f"{prefix}.{key} = {json.dumps(value)}" for key, value in values.items()]
    return parse_rules(
        build_rules_text([berth_count], extra_keys="\n".join(lines), games_per_team=berth_count - 1)
    )


def build_season(name, postseason_games=()):
    """Return a season in which each team beats all later teams, followed by `postseason_games`."""
    rules = build_rules(name)
    pairs = list(combinations(rules.team_indexes, 2))
    games = [
        with_winner(build_scheduled_game(LAST_DAY - dt.timedelta(index), *pair), pair[0])
        for index, pair in enumerate(pairs)
    ]
    return Season(rules, [*reversed(games), *postseason_games])


def build_games(reference_games):
    """Return a `Game` for each `(round, advantaged seed, rival, site, winner)`, one per day."""
    games = []
    for index, (round, seed, rival, site, winner) in enumerate(reference_games, 1):
        away, home = map(to_code, (seed, rival) if site == "A" else (rival, seed))
        game = build_scheduled_game(LAST_DAY + dt.timedelta(index), away, home, Round(round))
        games.append(with_winner(game, to_code(winner)))
    return games


def iter_random_days(name, seed):
    """Yield each day of a random postseason: its forecaster, and the reference's probabilities."""
    reference = build_reference(name)
    reference_games = list(reference.iter_random_games(Random(seed)))
    season, results = build_season(name, build_games(reference_games)), {}
    yield Forecaster(season, LAST_DAY), reference.compute_probabilities(results)
    for index, (*series_key, _, winner) in enumerate(reference_games, 1):
        results[*series_key,] = (*results.get((*series_key,), ()), winner)
        forecaster = Forecaster(season, LAST_DAY + dt.timedelta(index))
        yield forecaster, reference.compute_probabilities(results)


def list_stage_probabilities(name, probabilities):
    """Return `(stage, seed, probability)` for the stage that follows each round."""
    berth_count, round_tables = FORMATS[name]
    rounds = [*round_tables]
    stages = [{"world_series": "pennant"}.get(round, round) for round in rounds[1:]] + ["champion"]
    return [
        (stage, seed, probabilities[round, seed])
        for round, stage in zip(rounds, stages, strict=True)
        for seed in range(1, berth_count + 1)
    ]


@parametrize_formats
def test_printed_rules_read_back(name):
    assert parse_rules(format_rules_toml(build_rules(name))) == build_rules(name)


@parametrize_formats
def test_odds_match_exact_probabilities(name):
    seeds = np.arange(1, FORMATS[name][0] + 1)
    strengths = Strengths(-STRENGTH_STEP * seeds, np.full(len(seeds), HOME_EDGE))
    for forecaster, probabilities in list(iter_random_days(name, seed=1))[::4]:
        odds = simulate_snapshot(forecaster.snapshot, 100_000, strengths).odds
        for stage, seed, expected in list_stage_probabilities(name, probabilities):
            assert odds[stage][seed - 1] == pytest.approx(expected, abs=0.007), (stage, seed)


@parametrize_formats
def test_statuses_and_bracket_match_brute_force(name):
    for forecaster, probabilities in iter_random_days(name, seed=2):
        forecast = forecaster.build_forecast("coinflip", 16_384, include_games=False)
        assert "postseason_mismatch" not in {note.kind for note in forecast.notes}
        teams = index_by_team(forecast)
        for stage, seed, probability in list_stage_probabilities(name, probabilities):
            expected = {0: "eliminated", 1: "clinched"}.get(round(probability, 12), "open")
            assert getattr(teams[to_code(seed)].status, stage) == expected, (stage, seed)

        # The bracket is the one in which each series' favorite advances.
        reference = build_reference(name)
        remaining = reference.seeds
        for round_name in reference.round_tables:
            remaining, expected_series = reference.list_series(round_name, remaining)
            sides_by_seeds = {
                tuple(side.seed for side in series.sides): series.sides
                for series in forecast.bracket
                if series.round == round_name
            }
            assert set(sides_by_seeds) == {entry[1:] for entry in expected_series}
            for series_name, *pair in expected_series:
                favorite = max(sides_by_seeds[*pair,], key=lambda side: side.odds)
                remaining[series_name] = favorite.seed

        for section in build_bracket_layout(forecast, forecaster.rules).sections:
            for matchup in (matchup for rounds in section for matchup in rounds.slots if matchup):
                key = matchup.series.round.value, *(side.seed for side in matchup.series.sides)
                is_certain = round(probabilities[key], 12) == 1
                assert is_certain or not matchup.is_confirmed
                assert matchup.is_confirmed or not matchup.has_started or not forecast.is_postseason
    assert forecast.phase == "complete"


@parametrize_formats
def test_rounds_are_inferred(name):
    for random_seed in range(5):
        games = build_games(build_reference(name).iter_random_games(Random(random_seed)))
        unlabeled_games = [replace(game, round=Round.REGULAR) for game in games]
        rounds = infer_rounds_from_bracket(build_season(name), unlabeled_games)
        assert [*rounds.values()] == [game.round for game in games]


def build_forecaster(name, *results, day_index=None):
    """Return the forecaster after `results`, or after the first `day_index` of them.

    Each result is `(round, advantaged seed, rival, winners)`, with the seed that won each game.
    """
    games = build_games(
        (round, seed, rival, site, int(winner))
        for round, seed, rival, winners in results
        for site, winner in zip(FORMATS[name][1][round]["sites"], winners, strict=False)
    )
    day = LAST_DAY + dt.timedelta(len(games) if day_index is None else day_index)
    return Forecaster(build_season(name, games), day)


def describe_team(forecaster, seed):
    forecast = forecaster.build_forecast("coinflip", 2048, include_games=False)
    team = index_by_team(forecast)[to_code(seed)]
    return describe_postseason_status(team, forecast, forecaster.rules, "They")


FIFTH_SEED_WINS, SIXTH_SEED_WINS = ("division_series", 4, 5, "55"), ("division_series", 3, 6, "66")


def test_opponent_is_named_once_reseeding_cannot_change_it():
    after_fifth = build_forecaster("six, reseeded", FIFTH_SEED_WINS)
    assert describe_team(after_fifth, 1) == "The XA Sox await their opponent in the Second Round."
    after_sixth = build_forecaster("six, reseeded", SIXTH_SEED_WINS)
    assert describe_team(after_sixth, 1) == "They meet the XF Sox in the Second Round."


def test_fixed_pairing_does_not_fit_reseeded_rules():
    forecaster = build_forecaster(
        "six, reseeded", FIFTH_SEED_WINS, SIXTH_SEED_WINS, ("league_series", 1, 5, "1")
    )
    assert "postseason_mismatch" in {note.kind for note in forecaster.build_header()["notes"]}


def test_pairing_implies_results_that_are_not_stored():
    """The first seed meets the fifth only if the third has beaten the sixth."""
    forecaster = build_forecaster("six, reseeded", ("league_series", 1, 5, "1"))
    forecast = forecaster.build_forecast("coinflip", 2048, include_games=False)
    assert [team.odds.league_series for team in forecast.teams] == [1, 1, 1, 0, 1, 0]


def test_reseeded_games_are_not_upcoming_until_earlier_round_ends():
    results = FIFTH_SEED_WINS, ("division_series", 3, 6, "33"), ("league_series", 1, 5, "1111")
    upcoming_pairs = [
        [
            game.pair
            for game in build_forecaster(
                "six, reseeded", *results, day_index=day_index
            ).snapshot.upcoming_series_games
        ]
        for day_index in (3, 4)
    ]
    assert upcoming_pairs == [[("XC", "XF")], [("XA", "XE")] * 4]


@pytest.mark.parametrize(("day_index", "expected_count"), [(0, 1), (1, 1), (2, 1), (3, 3), (4, 3)])
def test_head_start_reduces_certain_games(day_index, expected_count):
    """The final needs three more wins from seed 1, or four from seed 4."""
    forecaster = build_forecaster(
        "stepladder with head starts",
        ("division_series", 3, 4, "44"),
        ("league_series", 4, 2, "4"),
        ("world_series", 1, 4, "444111"),
        day_index=day_index,
    )
    assert len(forecaster.snapshot.upcoming_series_games) == expected_count


@pytest.mark.parametrize(
    ("winners", "seed", "expected"),
    [
        ("", 3, "They meet the XD Sox in the First Round, with a 1–0 head start."),
        ("", 4, "They meet the XC Sox in the First Round, giving up a 1–0 head start."),
        (
            "4",
            4,
            "They are tied 1–1 with the XC Sox in the First Round, counting a 1–0 head start.",
        ),
        ("3", 4, "They lost the First Round to the XC Sox, 2–0, counting a 1–0 head start."),
    ],
)
def test_series_score_counts_head_start(winners, seed, expected):
    forecaster = build_forecaster("stepladder with head starts", ("division_series", 3, 4, winners))
    assert describe_team(forecaster, seed) == expected


def build_what_if(*picks):
    return WhatIf(series=[parse_series_pick(round, to_code(seed)) for round, seed in picks])


def test_series_picks_follow_reseeding():
    forecaster = build_forecaster("six, reseeded")
    later_picks = ("league_series", 1), ("league_series", 5)
    with pytest.raises(BadInputError, match="unless reseeding keeps them apart"):
        forecaster.build_forecast("coinflip", 256, what_if=build_what_if(*later_picks))
    what_if = build_what_if(("division_series", 6), *later_picks)
    forecast = forecaster.build_forecast("coinflip", 256, what_if=what_if, include_games=False)
    assert [team.odds.pennant for team in forecast.teams] == [1, 0, 0, 0, 1, 0]


def list_pick_options(forecaster, round):
    return sorted(
        "".join(code[1] for code in series.team_codes)
        for series in list_open_series(forecaster)
        if series.round == round
    )


def test_pick_options_allow_every_possible_pair_of_winners():
    """Teams share a list of options only if at most one of them can win the round."""
    before, after = (
        build_forecaster("six, reseeded", *results)
        for results in ([], [FIFTH_SEED_WINS, SIXTH_SEED_WINS])
    )
    assert list_pick_options(before, "league_series") == ["A", "B", "CF", "DE"]
    assert list_pick_options(after, "league_series") == ["AF", "BE"]
