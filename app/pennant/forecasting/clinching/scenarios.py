"""Finds the results of the next day's games that would clinch a stage or eliminate a team."""

from collections.abc import Iterator, Sequence, Set
from functools import partial
from typing import NamedTuple

from pennant.forecasting.clinching.statuses import StageStatuses, compute_bracket_statuses
from pennant.forecasting.forecaster import Forecaster
from pennant.league.games import Game
from pennant.league.stages import ClinchStatus, Stage
from pennant.model.proofs.conditions import (
    EventConditions,
    EventEvaluator,
    ResultCondition,
    find_conditions,
)
from pennant.model.proofs.next_day import ClinchGoal, NextDayRaces
from pennant.model.proofs.race import build_races
from pennant.model.proofs.schedule import GameWinners
from pennant.reports.forecast import Pick
from pennant.reports.scenarios import Scenario, Scenarios
from pennant.reports.schedule import RemainingGame

SCENARIO_STAGES = (Stage.PLAYOFFS, Stage.DIVISION, Stage.BYE)
# Maximum number of result sets to evaluate for one day. No real day since 1995 has needed 1,000.
# A limit on the count, unlike a timeout, gives the same result on every machine.
_MAX_EVALUATIONS = 3000
_DECIDED_STATUSES = (ClinchStatus.CLINCHED, ClinchStatus.ELIMINATED)


class ScenarioSolver:
    """Finds the clinches and eliminations that results of `games` would cause.

    Like the day's clinch statuses, they are proven from `Forecaster.confirmed_snapshot`, so no
    proof relies on an unconfirmed game.

    Attributes:
        is_complete: False once `iter_scenarios` has skipped cases to stay within
            `_MAX_EVALUATIONS`, or has omitted a scenario with no conditions.
    """

    def __init__(self, forecaster: Forecaster, games: Sequence[Game]) -> None:
        self._forecaster = forecaster
        confirmed = (
            None if forecaster.rules.calendar.abandoned_on else forecaster.confirmed_snapshot
        )
        remaining_games = (
            (confirmed.remaining or confirmed.upcoming_series_games) if confirmed else ()
        )
        self._games = [game for game in games if game in remaining_games]
        self._is_fully_confirmed = confirmed is forecaster.snapshot
        self._races = build_races(confirmed) if confirmed and confirmed.remaining else {}
        self._allows_draws = bool(confirmed and confirmed.remaining and confirmed.allows_draws)
        self._next_days = {
            league_code: NextDayRaces(races, self._games)
            for league_code, races in self._races.items()
        }
        self.is_complete, self._evaluation_count = True, 0
        self._status_cache: dict[ResultCondition, dict[str, StageStatuses]] = {}

    def iter_scenarios(self) -> Iterator[tuple[str, Stage, ClinchStatus, EventConditions]]:
        """Yield `(team_code, stage, status, conditions)` for each status the games can decide."""
        if not self._games or not (self._races or self._is_fully_confirmed):
            return
        withheld_stages = self._forecaster.withholding.stages
        for team_code, proofs in self._forecaster.proofs.items():
            for stage in (stage for stage in SCENARIO_STAGES if stage not in withheld_stages):
                proof = getattr(proofs, stage)
                for status in (
                    _DECIDED_STATUSES if proof and proof.verdict is ClinchStatus.OPEN else ()
                ):
                    evaluator = self._build_evaluator(team_code, stage, status)
                    conditions = find_conditions(
                        self._limit_evaluations(evaluator), {}, self._allows_draws
                    )
                    if ResultCondition() in conditions.minimal:
                        # The proofs reached a limit, and this would contradict the open status.
                        self.is_complete = False
                    elif conditions.minimal:
                        yield team_code, stage, status, conditions

    def is_proven(
        self, team_code: str, stage: Stage, status: ClinchStatus, results: GameWinners
    ) -> bool:
        """Return whether `results`, picked as in a what-if, prove `status` for an open `stage`."""
        if not (self._is_fully_confirmed and self._games):
            return False
        if self._covers_remaining_games(results.keys()):
            return self._is_proven_by_seeding(team_code, stage, status, results)
        return stage in SCENARIO_STAGES and ClinchGoal(
            self._get_next_day(team_code), team_code, stage, status
        ).is_proven(results)

    def _limit_evaluations(self, evaluator: EventEvaluator) -> EventEvaluator:
        """Limit `evaluator` to half of the remaining budget, to leave some for later teams."""
        limit = (self._evaluation_count + _MAX_EVALUATIONS) // 2

        def evaluate(results: GameWinners) -> bool | Game:
            self._evaluation_count += 1
            result = evaluator(results)
            if isinstance(result, Game) and self._evaluation_count > limit:
                self.is_complete = False
                return False
            return result

        return evaluate

    def _build_evaluator(
        self, team_code: str, stage: Stage, status: ClinchStatus
    ) -> EventEvaluator:
        """Return the function that tells the search whether a set of results causes `status`."""
        is_proven_by_seeding = partial(self._is_proven_by_seeding, team_code, stage, status)
        if not self._races:
            # Only a tiebreaker playoff can still decide these stages, and it has few games.
            games = [game for game in self._games if self._forecaster.rules.is_tiebreaker(game)]
            return lambda results: (
                next((game for game in games if game.id not in results), None)
                or is_proven_by_seeding(results)
            )
        # The seeding cannot assume a draw.
        is_last_day = (
            self._is_fully_confirmed
            and not self._allows_draws
            and self._covers_remaining_games({game.id for game in self._games})
        )
        return ClinchGoal(
            self._get_next_day(team_code),
            team_code,
            stage,
            status,
            is_proven_by_seeding if is_last_day else None,
        ).evaluate

    def _is_proven_by_seeding(
        self, team_code: str, stage: Stage, status: ClinchStatus, results: GameWinners
    ) -> bool:
        """Return whether seeding the final standings, with `results`, gives the team `status`.

        Games missing from `results` cannot affect it, and are counted as home wins.
        """
        key = ResultCondition(results.items())
        if key not in self._status_cache:
            picks = {game.id: game.home for game in self._forecaster.snapshot.remaining}
            self._status_cache[key] = compute_bracket_statuses(
                self._forecaster.planner, {**picks, **results}
            )
        return self._status_cache[key][team_code].get(stage) is status

    def _covers_remaining_games(self, game_ids: Set[str]) -> bool:
        return all(game.id in game_ids for game in self._forecaster.snapshot.remaining)

    def _get_next_day(self, team_code: str) -> NextDayRaces:
        return self._next_days[self._forecaster.rules.get_team(team_code).league]


class ScenarioConditions(NamedTuple):
    """The proven scenarios of one day's `games`, which are the same under every model.

    Attributes:
        events: The items of `ScenarioSolver.iter_scenarios`.
    """

    games: Sequence[Game]
    events: list[tuple[str, Stage, ClinchStatus, EventConditions]]
    is_complete: bool


def find_scenario_conditions(forecaster: Forecaster) -> ScenarioConditions:
    """Return the conditions of each clinch and elimination that the next games can cause."""
    games = forecaster.snapshot.next_games
    solver = ScenarioSolver(forecaster, games)
    return ScenarioConditions(games, [*solver.iter_scenarios()], solver.is_complete)


def build_scenarios(
    forecaster: Forecaster, model: str, conditions: ScenarioConditions | None = None
) -> Scenarios:
    """Return the next day's clinch and elimination scenarios, with probabilities under `model`.

    `conditions` defaults to those of `forecaster`. If given, it may be from before some of the
    day's games ended. Those games then have the probability 1 or 0.
    """
    games, events, is_complete = conditions or find_scenario_conditions(forecaster)
    estimate = forecaster.build_adjusted_estimate(model)
    snapshot = forecaster.snapshot
    winners = {game.id: game.winner for game in (*snapshot.played, *snapshot.postseason)}
    game_rows = [
        RemainingGame.from_game(
            game,
            home_win=float(winner == game.home)
            if (winner := winners.get(game.id))
            else round(estimate.predict_home_win(game), 6),
        )
        for game in games
    ]
    probabilities = {(game.id, game.home): game.home_win for game in game_rows}
    probabilities |= {(game.id, game.away): 1 - game.home_win for game in game_rows}
    scenarios = [
        Scenario(
            team=team_code,
            prize=stage,
            verdict=status,
            chance=round(event_conditions.compute_probability(probabilities), 6),
            ways=_sort_conditions(event_conditions.minimal, team_code, games),
        )
        for team_code, stage, status, event_conditions in events
    ]
    header = forecaster.build_header(model)
    return Scenarios(
        **header, model=model, complete=is_complete, scenarios=scenarios, games=game_rows
    )


def _sort_conditions(
    conditions: set[ResultCondition], team_code: str, games: Sequence[Game]
) -> list[list[Pick]]:
    """Return `conditions` as picks, shortest first, each with the team's own games first."""
    sort_keys = {game.id: (team_code not in game.pair, index) for index, game in enumerate(games)}
    keyed_conditions = [
        sorted((sort_keys[game], game, winner) for game, winner in condition)
        for condition in conditions
    ]
    return [
        [Pick(game=game, winner=winner) for _, game, winner in condition]
        for condition in sorted(keyed_conditions, key=lambda condition: (len(condition), condition))
    ]
