"""The library's `Day`: forecasts, simulations and standings as of one date."""

import datetime as dt
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

from pennant.errors import BadInputError
from pennant.forecasting.clinching.scenarios import build_scenarios, find_scenario_conditions
from pennant.forecasting.conditional_odds.counting import build_forecast_with_counts
from pennant.forecasting.conditional_odds.team_reports import TeamConditions
from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.game_impact.odds_changes import attribute_odds_changes
from pennant.forecasting.game_impact.rooting_guide import build_rooting_guide
from pennant.forecasting.rating_models import does_use_evidence
from pennant.forecasting.schedule import (
    build_known_season,
    build_remaining_schedule,
    build_season_games_report,
)
from pennant.league.rosters import Transaction
from pennant.league.rules import MAX_GAMES_PER_TEAM
from pennant.league.season import Season
from pennant.league.stages import Stage
from pennant.library.arguments import (
    TeamNames,
    build_what_if,
    parse_date,
    parse_stage,
    validate_integer,
)
from pennant.library.models import Model, build_function_model
from pennant.library.simulated import SimulatedSeasons
from pennant.limits import (
    DEFAULT_SIMULATIONS,
    MAX_SEED,
    MAX_SIMULATIONS,
    PAST_DAY_SIMULATIONS,
    SUMMARY_THREAD_COUNT,
)
from pennant.model.ratings.registry import BUILT_IN_MODELS, ModelRegistry
from pennant.presentation.scenarios import add_scenario_sentences
from pennant.reports.archive import TeamHistory
from pennant.reports.conditional_counts import NEXT_GAME_COUNTS
from pennant.reports.conditional_odds import (
    DEFAULT_NEXT_GAME_COUNT,
    NextGames,
    PostseasonOpponents,
    RemainingSeries,
)
from pennant.reports.forecast import Forecast
from pennant.reports.history import DaySummary, SeasonHistory
from pennant.reports.odds_changes import Moves
from pennant.reports.ratings import Ratings
from pennant.reports.rooting_guide import RootingGuide
from pennant.reports.scenarios import Scenarios
from pennant.reports.schedule import Schedule, SeasonGames
from pennant.reports.standings import Standings
from pennant.reports.trends import Trends
from pennant.services.queries.game_impact import resolve_comparison_date
from pennant.text import format_year_ranges, pluralize

# About a gigabyte of arrays, for 30 teams.
MAX_SEASONS_IN_MEMORY = 5_000_000
# Each takes a byte. This allows a million seasons from the middle of a major-league schedule.
MAX_GAME_RESULTS_IN_MEMORY = 1_250_000_000


class Day:
    """A season as of the end of one day. Create one with `pennant.load`.

    `forecast`, `ratings`, `standings`, `schedule` and the `get_` methods return the API's
    documents, each of which has `to_frame()`. `simulate` returns the simulated seasons.

    Attributes:
        date: The last day whose results count.
        teams: The team codes, in alphabetical order.
        model: The name of the default model.
    """

    def __init__(
        self,
        season: Season,
        date: dt.date,
        past: Sequence[Season],
        model: str,
        models: ModelRegistry = BUILT_IN_MODELS,
        transaction_source: Callable[[dt.date, dt.date], list[Transaction]] | None = None,
    ) -> None:
        self._transaction_source = transaction_source
        self.date, self.teams, self.model = date, list(season.rules.team_indexes), model
        self._forecaster = Forecaster(season, date, past, models=models)
        # One run serves all teams' next games, series and opponents.
        self._count_conditions_cached = lru_cache(2)(build_forecast_with_counts)
        self._compute_history_cached = lru_cache(2)(_compute_history)

    def __repr__(self) -> str:
        forecaster = self._forecaster
        header, prior_years = (
            forecaster.build_header(),
            format_year_ranges(season.year for season in forecaster.prior_seasons),
        )
        prior_text = f"prior from {prior_years}" if prior_years else "no earlier season for a prior"
        return (
            f"<Day {self.date} of {forecaster.rules.name}: "
            f"{pluralize(header['games_played'], 'game')} played, "
            f"{header['games_remaining']:,} to go, {prior_text}>"
        )

    def forecast(
        self,
        simulations: int = DEFAULT_SIMULATIONS,
        *,
        seed: int | None = None,
        model: Model | None = None,
        add_wins: Mapping[str, float] | None = None,
        adjust: Mapping[str, float] | None = None,
        ratings: Mapping[str, float] | None = None,
        picks: Mapping[str, str] | None = None,
        win_out: TeamNames = (),
        lose_out: TeamNames = (),
        series: Mapping[str, TeamNames] | None = None,
        home_win: Mapping[str, float] | None = None,
    ) -> Forecast:
        """Return each team's odds and clinch statuses, the next games and the most likely bracket.

        The arguments are those of `simulate`, and the odds are the frequencies in the seasons that
        it returns. Only counts are kept in memory, so `simulations` can be up to 100,000,000.
        """
        simulation_count = validate_integer("simulations", simulations, 1, MAX_SIMULATIONS)
        what_if_conditions = build_what_if(
            adjust, ratings, picks, win_out, lose_out, series, home_win, add_wins
        )
        forecaster, model_name = self._resolve_model(model)
        return forecaster.build_forecast(
            model_name, simulation_count, _validate_seed(seed), what_if_conditions
        )

    def simulate(
        self,
        simulations: int = DEFAULT_SIMULATIONS,
        *,
        seed: int | None = None,
        model: Model | None = None,
        add_wins: Mapping[str, float] | None = None,
        adjust: Mapping[str, float] | None = None,
        ratings: Mapping[str, float] | None = None,
        picks: Mapping[str, str] | None = None,
        win_out: TeamNames = (),
        lose_out: TeamNames = (),
        series: Mapping[str, TeamNames] | None = None,
        home_win: Mapping[str, float] | None = None,
        first: int = 0,
        keep_games: bool = False,
    ) -> SimulatedSeasons:
        """Simulate the rest of the season many times, and return the outcome of each simulation.

        A team may be given by its code or its name. Strength is in wins per 162 games against
        average opponents. Changing it does not change the model's uncertainty about the team.

        Args:
            simulations: The number of seasons, up to 5,000,000. For more, see `chunks`.
            seed: Defaults to the digits of the last result's date. With the same seed, season n
                always uses the same random draws, so two runs differ only by what-if arguments.
            model: "calibrated", "classic", "coinflip" or a name in PENNANT_MODELS; a function of
                `(games, teams)` that returns `TeamRatings`; or a `TeamRatings`. Defaults to
                `self.model`.
            add_wins: Expected wins to add over the remaining games, by team: {"NYM": 3}.
            adjust: Wins per 162 games to add to the model's estimate, by team: {"SEA": 3}.
            ratings: Strengths that replace the model's estimate, by team: {"NYY": 93.5}.
            picks: Winners, by the game ids that `schedule` returns: {game_id: "SEA"}.
            win_out: Teams that win all their other games, or in the postseason their series.
            lose_out: Teams that lose all their other games, or in the postseason their series.
            series: Series winners by round, once the regular season is over:
                {"league_series": ["TEX", "ARI"], "world_series": "TEX"}.
            home_win: Probabilities of a home win that replace the model's, by game id:
                {game_id: 0.62}. `win_out`, `lose_out` and `series` take precedence.
            first: The index of the first season, to continue an earlier run.
            keep_games: Whether to keep the result of each remaining game, in `home_won`. That
                takes a byte per game and season, and lowers the limit on `simulations`.

        Raises:
            PennantError: An argument is invalid, or the picks contradict each other.
        """
        simulation_count = validate_integer("simulations", simulations, 1, MAX_SEED)
        if simulation_count > (season_limit := self._compute_season_limit(keep_games)):
            arguments = f"{simulation_count:_}{', keep_games=True' if keep_games else ''}"
            raise BadInputError(
                f"`simulations` must be at most {season_limit:,} to fit in memory, not "
                f"{simulation_count:,}. Loop over `day.chunks({arguments})`, or for the "
                "odds alone use `day.forecast`."
            )
        first_index = validate_integer("first", first, 0, MAX_SEED)
        what_if_conditions = build_what_if(
            adjust, ratings, picks, win_out, lose_out, series, home_win, add_wins
        )
        forecaster, model_name = self._resolve_model(model)
        simulation = forecaster.build_simulation(
            model_name, simulation_count, _validate_seed(seed), what_if_conditions
        )
        season_indexes = range(first_index, first_index + simulation_count)
        return SimulatedSeasons(simulation, season_indexes, model_name, forecaster, keep_games)

    def chunks(
        self, simulations: int, size: int = 1_000_000, **options: Any
    ) -> Iterator[SimulatedSeasons]:
        """Yield the seasons of `simulate(simulations, **options)` in chunks of at most `size`.

        With `keep_games=True`, a chunk is smaller if that many seasons would not fit in memory.
        """
        simulation_count = validate_integer("simulations", simulations, 1, MAX_SEED)
        size = validate_integer("size", size, 1, MAX_SEASONS_IN_MEMORY)
        size = min(size, self._compute_season_limit(options.get("keep_games", False)))
        for first in range(0, simulation_count, size):
            yield self.simulate(min(size, simulation_count - first), first=first, **options)

    def get_next_games(
        self,
        team: str,
        games: int = DEFAULT_NEXT_GAME_COUNT,
        *,
        simulations: int = DEFAULT_SIMULATIONS,
        seed: int | None = None,
        model: Model | None = None,
    ) -> NextGames:
        """Return `team`'s odds after each record in its next `games` games, and its probability.

        The seasons are those of `forecast` with the same `simulations`, `seed` and `model`.
        """
        game_count = validate_integer("games", games, 1, MAX_GAMES_PER_TEAM)
        game_counts = NEXT_GAME_COUNTS if game_count in NEXT_GAME_COUNTS else (game_count,)
        conditions = self._compute_conditions(team, simulations, seed, model, game_counts)
        return conditions.build_next_games(game_count)

    def get_series(
        self,
        team: str,
        *,
        simulations: int = DEFAULT_SIMULATIONS,
        seed: int | None = None,
        model: Model | None = None,
    ) -> RemainingSeries:
        """Return `team`'s remaining series, ranked by the gap between winning and losing each."""
        return self._compute_conditions(team, simulations, seed, model).build_series()

    def get_opponents(
        self,
        team: str,
        *,
        simulations: int = DEFAULT_SIMULATIONS,
        seed: int | None = None,
        model: Model | None = None,
    ) -> PostseasonOpponents:
        """Return the chance that `team` meets each opponent in each postseason round."""
        return self._compute_conditions(team, simulations, seed, model).build_opponents()

    def get_games(self) -> SeasonGames:
        """Return the season's games, played or not. None after `date` has a result."""
        season = build_known_season(self._forecaster.season, self._forecaster.snapshot)
        return build_season_games_report(season, is_demo=False)

    def get_history(
        self,
        team: str | None = None,
        *,
        simulations: int = PAST_DAY_SIMULATIONS,
        model: Model | None = None,
    ) -> Trends | TeamHistory:
        """Return every team's rating and odds on each day through `date`.

        With `team`, return only that team's, with its record and projected wins too. Each day is
        simulated `simulations` times, by default as often as the site simulates a past day.
        """
        forecaster, model_name = self._resolve_model(model)
        rules = forecaster.rules
        selected_team = None if team is None else rules.get_team(str(team))
        simulation_count = validate_integer("simulations", simulations, 1, MAX_SIMULATIONS)
        history = self._compute_history_cached(forecaster, model_name, simulation_count)
        if selected_team:
            return history.to_team_history(selected_team, rules.year, model_name, is_demo=False)
        return Trends.from_history(history, rules, model_name)

    def get_rooting_guide(
        self, team: str | None = None, *, model: Model | None = None
    ) -> RootingGuide:
        """Return the odds of `team`, or of all teams, after each result of the next day's games."""
        forecaster, model_name = self._resolve_model(model)
        team_code = None if team is None else forecaster.rules.get_team(str(team)).code
        forecast = forecaster.build_forecast(model_name, PAST_DAY_SIMULATIONS)
        return build_rooting_guide(forecaster, forecast).filter_by_team(team_code)

    def get_moves(
        self,
        since: dt.date | str | None = None,
        *,
        prize: str = Stage.PLAYOFFS,
        simulations: int = DEFAULT_SIMULATIONS,
        model: Model | None = None,
    ) -> Moves:
        """Return each team's change in odds, split among the games and the ratings.

        Args:
            since: An earlier date of the same season. Defaults to the day before `date`.
            prize: The stage whose odds are explained, such as "division".
            simulations: The number of seasons for each of the two days' forecasts.
            model: As in `simulate`.
        """
        stage = parse_stage(prize, "prize")
        start_date = resolve_comparison_date(
            self.date, None if since is None else parse_date(since, "since")
        )
        simulation_count = validate_integer("simulations", simulations, 1, MAX_SIMULATIONS)
        forecaster, model_name = self._resolve_model(model)
        start_forecaster = forecaster.with_date(start_date)
        start_forecast, end_forecast = (
            day.build_forecast(model_name, simulation_count, include_games=False)
            for day in (start_forecaster, forecaster)
        )
        transactions = (
            self._transaction_source(start_date, self.date)
            if self._transaction_source and does_use_evidence(model_name)
            else []
        )
        return attribute_odds_changes(
            start_forecaster, forecaster, start_forecast, end_forecast, stage, transactions
        )

    def get_scenarios(self, *, model: Model | None = None) -> Scenarios:
        """Return the next day's results with which a team would clinch or be eliminated."""
        forecaster, model_name = self._resolve_model(model)
        report = build_scenarios(forecaster, model_name, find_scenario_conditions(forecaster))
        return add_scenario_sentences(report, forecaster.rules, forecaster.proofs)

    def strengths(self, model: Model | None = None) -> dict[str, float]:
        """Return `model`'s estimate of each team, in wins per 162 games, as `ratings=` accepts."""
        forecaster, model_name = self._resolve_model(model)
        wins = forecaster.get_estimate(model_name).strengths.wins
        return dict(zip(self.teams, wins.tolist(), strict=True))

    def ratings(self, model: Model | None = None) -> Ratings:
        """Return each team's rating (the mean is 1) and its error, with goodness-of-fit tests."""
        forecaster, model_name = self._resolve_model(model)
        return forecaster.build_ratings(model_name)

    def standings(self) -> Standings:
        """Return the records, the magic numbers and the proofs of clinches and eliminations."""
        return self._forecaster.build_standings()

    def schedule(self, team: str | None = None, model: Model | None = None) -> Schedule:
        """Return the remaining games of `team`, or of all teams if None, with ids and odds."""
        return build_remaining_schedule(*self._resolve_model(model), team=team)

    def _resolve_model(self, model: Model | None) -> tuple[Forecaster, str]:
        """Return a forecaster that can run `model`, and the name under which it does.

        A function's ratings are not cached between calls, because its globals may change.
        """
        if model is None or isinstance(model, str):
            return self._forecaster, model or self.model
        function_model = build_function_model(model, self._forecaster.models)
        return self._forecaster.with_model(function_model), function_model.name

    def _compute_conditions(
        self,
        team: str,
        simulations: int,
        seed: int | None,
        model: Model | None,
        next_game_counts: tuple[int, ...] = NEXT_GAME_COUNTS,
    ) -> TeamConditions:
        team_code = self._forecaster.rules.get_team(str(team)).code
        forecast, counts = self._count_conditions_cached(
            *self._resolve_model(model),
            validate_integer("simulations", simulations, 1, MAX_SIMULATIONS),
            _validate_seed(seed),
            next_game_counts,
            include_games=False,
        )
        return TeamConditions(forecast, counts, team_code)

    def _compute_season_limit(self, keep_games: bool) -> int:
        """Return the largest number of seasons that `simulate` returns."""
        game_count = len(self._forecaster.snapshot.remaining) if keep_games else 0
        return min(MAX_SEASONS_IN_MEMORY, MAX_GAME_RESULTS_IN_MEMORY // max(game_count, 1))


def _compute_history(forecaster: Forecaster, model: str, simulation_count: int) -> SeasonHistory:
    """Return a summary of each day of the season, through that of `forecaster`."""
    date, season = forecaster.snapshot.date, forecaster.season
    dates = season.list_days_through(min(date, season.last_result_date or date)) or [date]

    def compute_summary(day: dt.date) -> DaySummary:
        summary = forecaster.with_date(day).build_summary(model, simulation_count)
        return summary.model_copy(update={"recomputed": True})

    with ThreadPoolExecutor(SUMMARY_THREAD_COUNT) as pool:
        return SeasonHistory([*pool.map(compute_summary, dates)])


def _validate_seed(seed: int | None) -> int | None:
    return None if seed is None else validate_integer("seed", seed, 0, MAX_SEED)
