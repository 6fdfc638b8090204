"""Tests for `pennant.backtest` and `pennant backtest --predictions`, on a four-team league."""

import json
import math
import statistics

import pytest

import pennant
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.sources.rules_file import parse_rules
from tests.support.commands import run_pennant

RULES = """name = "Four"
first_season = 2021
games = 60
postseason.berths = 2
[leagues.FL.clubs]
AAA = {nickname = "Ants"}
BBB = {nickname = "Bees"}
CCC = {nickname = "Cats"}
DDD = {nickname = "Dogs"}
"""
GAMES = generate_synthetic_season(parse_rules(RULES), 1, games_per_team=60).decided_games
HEADER = "date,home,away,home_win"


@pytest.fixture
def league_options(tmp_path):
    (tmp_path / "rules.toml").write_text(RULES)
    rows = (f"{g.date},{g.away},{g.home},{g.away_score},{g.home_score}" for g in GAMES)
    (tmp_path / "games.csv").write_text("\n".join(["date,away,home,away_score,home_score", *rows]))
    return {"files": tmp_path / "games.csv", "rules": tmp_path / "rules.toml"}


def score_file(league_options, *lines):
    path = league_options["files"].with_name("mine.csv")
    path.write_text("\n".join(lines))
    return pennant.backtest(2021, predictions=path, **league_options)


def get_brier_scores(scorecard):
    return scorecard.to_frame().query("event == 'game' and measure == 'brier'").set_index("model")


def test_function_is_scored_without_same_day_results(league_options):
    def favor_home(games, teams, date):
        assert len(games) == sum(game.date <= date for game in GAMES)
        dates.append(date)
        return pennant.TeamRatings.from_wins(dict.fromkeys(teams, 81), home_advantage=16.2)

    dates = []
    scorecard = pennant.backtest([2021], models={"home": favor_home}, **league_options)
    scores = get_brier_scores(scorecard)
    losses = [(0.6 - (game.winner == game.home)) ** 2 for game in GAMES]
    assert [date.toordinal() + 1 for date in dates] == sorted({g.date.toordinal() for g in GAMES})
    assert list(scores.index) == ["calibrated", "classic", "coinflip", "home"]
    assert scores.value["home"] == pytest.approx(statistics.mean(losses), abs=1e-6)
    assert scores.low["home"] < scores.difference["home"] < scores.high["home"]


def test_partial_file_is_compared_on_its_own_games(league_options):
    games = GAMES[:10]
    scorecard = score_file(
        league_options,
        HEADER,
        *(f"{game.date},{game.home},{game.away},0.7" for game in games[:5]),
        *(f"{game.date},{game.away},{game.home},0.3" for game in games[5:]),  # reversed teams
        "2021-12-01,Ants,Bees,0.5",
        "2020-06-01,AAA,BBB,0.5",  # another season
    )
    score = get_brier_scores(scorecard).loc["mine"]
    expected = statistics.mean((0.7 - (game.winner == game.home)) ** 2 for game in games)
    assert (score.forecasts, score.value) == (10, pytest.approx(expected, abs=1e-6))
    notes = {note.kind: note.text for note in scorecard.notes}
    assert "1 row of mine. The first is line 12" in notes["unmatched_predictions"]
    assert "mine covers 10 of 120 games" in notes["partial_predictions"]


def test_command_scores_the_file_that_it_writes(league_options, sqlite_url, tmp_path):
    settings = {"database_url": sqlite_url, "rules": str(league_options["rules"])}
    path = tmp_path / "odds.csv"
    run_pennant("import", league_options["files"], **settings)
    run_pennant("backtest", 2021, "--games-csv", path, **settings)
    result = run_pennant("backtest", 2021, "--predictions", path, "--format", "json", **settings)
    scores = {
        score["model"]: score
        for score in json.loads(result.stdout)["scores"]
        if score["measure"] == "brier"
    }
    for model in ("calibrated", "classic", "coinflip"):
        file_score = scores[f"{model} (odds.csv)"]
        assert file_score["forecasts"] == len(GAMES)
        assert file_score["value"] == pytest.approx(scores[model]["value"], abs=2e-6)
    rows = [line.split(",") for line in path.read_text().splitlines() if ",calibrated," in line]
    differences = [0.25 - (float(row[4]) - int(row[5])) ** 2 for row in rows]
    margin = 1.96 * statistics.stdev(differences) / math.sqrt(len(rows))
    assert scores["coinflip (odds.csv)"]["high"] == pytest.approx(
        statistics.mean(differences) + margin, abs=1e-5
    )


FIRST_GAME = f"{GAMES[0].date},{GAMES[0].home},{GAMES[0].away}"


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["date,home,away,probability"], "header lacks `home_win`"),
        ([HEADER, f"{FIRST_GAME},62"], "line 2: `home_win` is '62', not a probability"),
        ([HEADER, f"{FIRST_GAME},nan"], "line 2: `home_win` is 'nan'"),
        ([HEADER, "2021-05-01,AAA,XYZ,0.5"], "line 2: No team went by 'XYZ'"),
        ([HEADER, "2020-05-01,AAA,BBB,0.5"], "no prediction for 2021"),
        ([HEADER, "2021-12-01,AAA,BBB,0.5"], "no regular-season result matches 1 row"),
        ([HEADER, *[f"{FIRST_GAME},0.5"] * 2], "line 3: .* more rows than it had games"),
        (
            [f"{HEADER},home_won", f"{FIRST_GAME},0.5,{GAMES[0].winner != GAMES[0].home}"],
            f"line 2: .* but {GAMES[0].winner} won",
        ),
    ],
    ids=["header", "percent", "nan", "team", "season", "unmatched", "duplicate", "result"],
)
def test_invalid_predictions_are_refused(league_options, lines, message):
    with pytest.raises(pennant.PennantError, match=f"mine.csv: .*{message}"):
        score_file(league_options, *lines)


@pytest.mark.parametrize(
    ("seasons", "models", "message"),
    [
        ([], {}, "`seasons` is empty"),
        ("2021", {}, "`seasons` must be an integer from 1901"),
        (2022, {}, "none of 2022"),
        (2021, {"classic": print}, "has the name 'classic'"),
        (2021, [print], "`models` must be a dictionary"),
    ],
    ids=["empty", "text", "missing", "reserved", "list"],
)
def test_invalid_arguments_are_refused(league_options, seasons, models, message):
    with pytest.raises(pennant.PennantError, match=message):
        pennant.backtest(seasons, models=models, **league_options)
