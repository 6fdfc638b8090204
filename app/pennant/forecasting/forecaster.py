"""The entry point for computing one day's ratings, odds, standings and proofs.

The daily run, the archive, what-ifs, the backtest and the command line all use `Forecaster`.
"""

import datetime as dt
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any

from pennant.errors import NoOddsError
from pennant.forecasting.clinching.confirmed_games import (
    apply_postseason_evidence,
    build_proof_snapshot,
)
from pennant.forecasting.clinching.proofs import (
    build_open_proofs,
    compute_win_targets,
    prove_clinch_statuses,
)
from pennant.forecasting.clinching.statuses import (
    StageStatuses,
    build_final_proofs,
    compute_bracket_statuses,
    infer_stage_statuses,
    merge_statuses,
)
from pennant.forecasting.digest import add_evidence_to_digest, compute_inputs_digest
from pennant.forecasting.evidence_notes import build_evidence_notes, list_evidence_entries
from pennant.forecasting.game_impact.next_games import build_game_forecasts
from pennant.forecasting.notes import build_model_notes, find_no_odds_reason, iter_data_notes
from pennant.forecasting.postseason.bracket import (
    build_likeliest_bracket,
    list_likeliest_finals,
    list_tie_playoffs,
    list_tiebreaks,
)
from pennant.forecasting.postseason.format_check import FormatCheck, check_format
from pennant.forecasting.postseason.format_notes import build_format_notes
from pennant.forecasting.postseason.withholding import Withholding
from pennant.forecasting.rating_models import does_use_evidence, validate_model_name
from pennant.forecasting.ratings import build_ratings_table
from pennant.forecasting.simulation import Simulation
from pennant.forecasting.standings import build_standings_table, compute_division_ranks
from pennant.forecasting.team_odds import build_day_summary, build_team_forecasts
from pennant.forecasting.what_if.adjustments import AdjustedEstimate
from pennant.forecasting.what_if.assumptions import EMPTY_WHAT_IF, WhatIf
from pennant.forecasting.what_if.picks import PickResolver
from pennant.league.evidence import Evidence
from pennant.league.games import Game
from pennant.league.season import Season
from pennant.league.snapshot import Snapshot
from pennant.league.stages import ClinchStatus
from pennant.model.ratings.registry import (
    BUILT_IN_MODELS,
    ModelRegistry,
    RatingEstimate,
    RatingModel,
)
from pennant.model.simulation.layout import LANE_COUNT
from pennant.model.simulation.outcomes import Outcomes
from pennant.model.simulation.plan import ForcedSweep, Planner
from pennant.reports.base import LIVE_KIND, EvidenceEntry, Note, list_sources
from pennant.reports.forecast import Forecast, Phase, Pick, Tiebreak
from pennant.reports.history import DaySummary
from pennant.reports.ratings import Ratings
from pennant.reports.standings import ClubProofs, Standings

_LIVE_NOTE = Note(kind=LIVE_KIND, text="These figures are live: they count today's games so far.")


class Forecaster:
    """Computes ratings, odds and proofs for one day of one season. Shared parts are cached.

    Args:
        season: The season's rules and games.
        date: Only games finished by the end of this day are counted.
        prior_seasons: The earlier seasons that a model may use, oldest first.
        models: The models that the `model` argument of each method may name.
    """

    def __init__(
        self,
        season: Season,
        date: dt.date,
        prior_seasons: Sequence[Season] = (),
        *,
        models: ModelRegistry = BUILT_IN_MODELS,
    ) -> None:
        self.season, self.rules, self.models = season, season.rules, models
        self.snapshot = season.build_snapshot(date)
        # Another league's team may share a code with an MLB team, so do not mix their seasons.
        self.prior_seasons = tuple(
            prior_season
            for prior_season in prior_seasons
            if prior_season.rules.is_mlb == season.rules.is_mlb
        )
        self._estimates: dict[str, RatingEstimate] = {}
        self.live_probabilities: Mapping[str, float] = {}
        self.is_live = False

    def with_model(self, model: RatingModel) -> Forecaster:
        """Return a copy whose `models` also has `model`."""
        _ = self.has_odds and self.planner  # Computed before copying, so that copies share it.
        forecaster = copy(self)
        forecaster.models, forecaster._estimates = self.models | {model.name: model}, {}
        return forecaster

    def with_date(self, date: dt.date) -> Forecaster:
        """Return a forecaster of the same season and models for `date`."""
        return Forecaster(self.season, date, self.prior_seasons, models=self.models)

    def with_live_results(self, results: Sequence[Game]) -> Forecaster:
        """Return a forecaster that also counts `results`, finals that are not yet stored.

        They change the records, ratings and odds. The proofs remain those of this forecaster.
        """
        if not results:
            return self
        games = {game.id: game for game in (*self.season.games, *results)}
        forecaster = copy(self)
        for name in vars(forecaster).keys() & vars(Forecaster).keys():
            delattr(forecaster, name)  # Clears a cached property.
        season = Season(self.rules, games.values(), self.season.data_quality)
        forecaster.season = season.with_evidence(self.season.evidence)
        forecaster.snapshot = forecaster.season.build_snapshot(self.snapshot.date)
        forecaster._estimates = {}
        forecaster.confirmed_snapshot, forecaster.proofs = self.confirmed_snapshot, self.proofs
        return forecaster

    def with_live_probabilities(self, probabilities: Mapping[str, float]) -> Forecaster:
        """Return a copy that fixes the home win probability of games in progress, by game id."""
        # Computed before copying, so that the copies of all polls share them.
        _ = self.planner, self.phase, self.inputs_digest, self._clinch_statuses
        _ = self.withholding, self._division_ranks
        forecaster = copy(self)
        forecaster.live_probabilities, forecaster.is_live = probabilities, True
        return forecaster

    @cached_property
    def inputs_digest(self) -> str:
        """A hash of the inputs, which changes whenever a game that the forecast uses changes."""
        return compute_inputs_digest(self.snapshot, self.prior_seasons)

    @cached_property
    def phase(self) -> Phase:
        """The phase of the season on this day."""
        if not self.snapshot.played:
            return Phase.PRESEASON
        if not self._is_schedule_finished:
            return Phase.REGULAR_SEASON
        is_decided = not self.format_check.mismatches and all(
            ClinchStatus.OPEN not in statuses.values()
            for statuses in self._clinch_statuses.values()
        )
        return Phase.COMPLETE if is_decided else Phase.POSTSEASON

    @cached_property
    def format_check(self) -> FormatCheck:
        """Whether the sources contradict or confirm the rules' postseason format."""
        return check_format(self.season, self.snapshot.date)

    @cached_property
    def withholding(self) -> Withholding:
        """What the day's documents must omit because of `format_check`."""
        return Withholding(self.format_check.mismatches)

    @property
    def has_odds(self) -> bool:
        """Whether there is a schedule to simulate. If not, `find_no_odds_reason` says why."""
        return find_no_odds_reason(self.season, self.snapshot) is None

    @cached_property
    def confirmed_snapshot(self) -> Snapshot | None:
        """The snapshot from which clinches and eliminations are proven, or None if none can be.

        It is the same object as `snapshot` unless games are missing or unconfirmed.
        """
        confirmed = build_proof_snapshot(self.season, self.snapshot)
        if confirmed and confirmed.postseason:
            return apply_postseason_evidence(self.planner, confirmed)
        return confirmed

    def list_evidence(self, model: str) -> Sequence[Evidence]:
        """Return the evidence that the model named `model` uses on this day, in date order."""
        return self.snapshot.evidence if does_use_evidence(model) else ()

    def list_evidence_entries(self, model: str) -> list[EvidenceEntry]:
        """Return `list_evidence` as documents show it."""
        return list_evidence_entries(self.list_evidence(model), self.rules)

    def get_estimate(self, model: str) -> RatingEstimate:
        """Return the strength estimate of the model named `model`, fitting it on first use.

        Raises:
            BadInputError: `model` is not a key of `models`.
        """
        validate_model_name(model, self.models)
        if model not in self._estimates:
            self._estimates[model] = self.models[model].estimate_ratings(
                self.snapshot, self.prior_seasons
            )
        return self._estimates[model]

    def build_adjusted_estimate(
        self, model: str, what_if: WhatIf = EMPTY_WHAT_IF
    ) -> AdjustedEstimate:
        """Return `model`'s estimate with the strength overrides of `what_if` applied."""
        return AdjustedEstimate(
            self.snapshot, self.get_estimate(model), what_if, self.live_probabilities
        )

    def build_simulation(
        self,
        model: str,
        simulation_count: int,
        seed: int | None = None,
        what_if: WhatIf = EMPTY_WHAT_IF,
        thread_count: int | None = None,
    ) -> Simulation:
        """Return the simulation behind `build_forecast`, without running it.

        Args:
            model: The name of the rating model.
            simulation_count: The number of seasons to simulate.
            seed: The random seed. None means the date of the last result as the integer YYYYMMDD.
            what_if: The results and strengths to assume.
            thread_count: The number of threads (None for the default). It affects only speed.

        Raises:
            NoOddsError: The day has no schedule to simulate.
            BadInputError: `model` is unknown, or `what_if` is invalid on this day.
        """
        if note := find_no_odds_reason(self.season, self.snapshot):
            raise NoOddsError(note.text, self.snapshot.date)
        picks, estimate = self._resolve_picks(what_if), self.build_adjusted_estimate(model, what_if)
        simulation = Simulation(
            self.planner,
            estimate.strengths,
            simulation_count,
            self._default_seed if seed is None else seed,
            picks.winners,
            thread_count,
            [ForcedSweep(pick.round, pick.team, pick.wins) for pick in picks.series],
            home_win_probabilities=self.live_probabilities,
            pregame_probabilities={
                game.id: estimate.predict_home_win(game) for game in self.snapshot.next_games
            }
            | picks.home_win_probabilities,
        )
        if what_if.series:
            self.withholding.validate_series_picks(self.rules, picks.series)
            picks.validate_series(self._prove_statuses_with_picks(simulation))
        return simulation

    def simulate(
        self,
        model: str,
        simulation_count: int,
        seed: int | None = None,
        thread_count: int | None = None,
    ) -> Outcomes:
        """Run a simulation and return its outcomes, without proofs or a forecast report."""
        return self.build_simulation(
            model, simulation_count, seed, thread_count=thread_count
        ).outcomes

    def build_forecast(
        self,
        model: str,
        simulation_count: int,
        seed: int | None = None,
        what_if: WhatIf = EMPTY_WHAT_IF,
        thread_count: int | None = None,
        *,
        include_games: bool = True,
    ) -> Forecast:
        """Return the forecast report. See `build_simulation` for the arguments and errors.

        `include_games=False` omits the next games, which avoids compiling and running the replays
        that measure their effects.
        """
        simulation = self.build_simulation(model, simulation_count, seed, what_if, thread_count)
        return self.to_forecast(simulation, model, what_if, include_games=include_games)

    def to_forecast(
        self,
        simulation: Simulation,
        model: str,
        what_if: WhatIf = EMPTY_WHAT_IF,
        *,
        include_games: bool = True,
    ) -> Forecast:
        """Return the forecast report of `simulation`, which was built for `model` and `what_if`."""
        estimate, picks = self.build_adjusted_estimate(model, what_if), self._resolve_picks(what_if)
        header = self.build_header(model)
        header["notes"] += [*estimate.notes, *picks.notes]
        are_seeds_final = self._is_schedule_confirmed and simulation.is_schedule_decided
        team_rows = build_team_forecasts(
            simulation, self._prove_statuses_with_picks(simulation), self._division_ranks
        )
        forecast = Forecast(
            **header,
            model=model,
            model_version=self.models[model].version,
            simulations=simulation.simulation_count,
            seed=simulation.seed,
            inputs_digest=add_evidence_to_digest(self.inputs_digest, self.list_evidence(model)),
            phase=self.phase,
            picks=[Pick(game=game, winner=winner) for game, winner in picks.winners.items()],
            series_picks=picks.series,
            adjustments=estimate.adjustments,
            teams=team_rows,
            games=build_game_forecasts(simulation, estimate, team_rows) if include_games else [],
            bracket=build_likeliest_bracket(simulation, team_rows),
            finals=list_likeliest_finals(simulation.outcomes),
            tiebreaks=list_tiebreaks(simulation.outcomes) if are_seeds_final else [],
            tie_playoffs=list_tie_playoffs(self.snapshot),
        )
        return self.withholding.apply_to_forecast(forecast)

    def build_summary(self, model: str, simulation_count: int) -> DaySummary:
        """Return only the values that graphs need: those of `build_forecast`, but far faster."""
        simulation = self.build_simulation(model, simulation_count, thread_count=1)
        statuses = self._prove_statuses_pruned(simulation.outcomes)
        summary = build_day_summary(
            simulation,
            statuses,
            self.get_estimate(model).compute_rating_columns(self._default_seed),
        )
        sources = list_sources(self.list_evidence_entries(model))
        return self.withholding.apply_to_summary(
            summary.model_copy(update={"evidence_sources": sources})
        )

    def build_ratings(self, model: str) -> Ratings:
        """Return the ratings report of the model named `model`."""
        estimate = self.get_estimate(model)
        table = build_ratings_table(self.rules, estimate.diagnose(self._default_seed))
        return Ratings(**self.build_header(model), **dict(table), model=model)

    def has_same_ratings(self, ratings: Ratings) -> bool:
        """Return whether the model of `ratings` now gives those ratings, to within rounding."""
        columns = self.get_estimate(ratings.model).compute_rating_columns(self._default_seed)
        team_indexes = self.rules.team_indexes
        return team_indexes.keys() == {team.team for team in ratings.teams} and all(
            abs(getattr(team, name) - getattr(columns, name)[team_indexes[team.team]]) < 1e-4
            for team in ratings.teams
            for name in ("rating", "sd", "home_advantage")
        )

    def build_standings(self, include_targets: bool = True) -> Standings:
        """Return the standings report, with each team's proofs.

        `include_targets=False` omits the win targets, which cost several times as much as the
        proofs.
        """
        snapshot, confirmed = self.snapshot, self.confirmed_snapshot
        # A target includes the wins in the table, so all of those must be confirmed.
        target_snapshot = (
            confirmed if confirmed and len(confirmed.played) == len(snapshot.played) else None
        )
        targets = (
            compute_win_targets(target_snapshot)
            if include_targets and target_snapshot and snapshot.remaining
            else None
        )
        table = build_standings_table(
            snapshot, self.proofs, targets, self.tiebreaks, is_schedule_complete=bool(confirmed)
        )
        return self.withholding.apply_to_standings(Standings(**self.build_header(), **dict(table)))

    def build_header(self, model: str | None = None) -> dict[str, Any]:
        """Return the fields common to this day's `DailyReport`s.

        For a report that uses the model named `model`, they include its warnings and evidence.
        """
        snapshot = self.snapshot
        warnings = self.get_estimate(model).warnings if model else ()
        evidence = self.list_evidence_entries(model) if model else []
        return {
            "season": snapshot.year,
            "date": snapshot.date,
            "games_played": len(snapshot.played) + len(snapshot.postseason),
            "games_remaining": len(snapshot.remaining),
            "notes": [
                *iter_data_notes(self.season, snapshot, self.phase),
                *build_format_notes(self.rules, self.format_check),
                *build_model_notes(warnings),
                *build_evidence_notes(evidence, snapshot.date),
                *([_LIVE_NOTE] if self.is_live else []),
            ],
            "evidence": evidence,
        }

    @cached_property
    def proofs(self) -> dict[str, ClubProofs]:
        """Each team's proofs for its division, a berth and a bye, by team code."""
        teams = self.snapshot.teams
        if not self.confirmed_snapshot:
            return build_open_proofs(self.snapshot)
        if self.confirmed_snapshot.remaining:
            return prove_clinch_statuses(self.confirmed_snapshot)
        return {
            team.code: build_final_proofs(self.rules, team, self._clinch_statuses[team.code])
            for team in teams
        }

    @cached_property
    def tiebreaks(self) -> list[Tiebreak]:
        """How the ties in the final standings were broken. Empty while any is undecided."""
        is_final = self.has_odds and self._is_schedule_confirmed and not self.snapshot.remaining
        return (
            list_tiebreaks(self.simulate("coinflip", LANE_COUNT, thread_count=1))
            if is_final
            else []
        )

    @cached_property
    def _division_ranks(self) -> dict[str, int]:
        return compute_division_ranks(self.snapshot, self.proofs, self.tiebreaks)

    @cached_property
    def _clinch_statuses(self) -> dict[str, StageStatuses]:
        """Each team's clinch status for every stage, by team code."""
        if self.confirmed_snapshot and not self.confirmed_snapshot.remaining:
            is_fully_confirmed = self.confirmed_snapshot is self.snapshot
            return compute_bracket_statuses(
                self.planner if is_fully_confirmed else Planner(self.confirmed_snapshot), {}
            )
        return infer_stage_statuses(self.rules, self.proofs)

    def _prove_statuses_pruned(self, outcomes: Outcomes) -> dict[str, StageStatuses]:
        """Return `_clinch_statuses`, skipping each proof that a season in `outcomes` refutes."""
        if not (self.confirmed_snapshot and self.confirmed_snapshot.remaining):
            return self._clinch_statuses
        return infer_stage_statuses(
            self.rules, prove_clinch_statuses(self.confirmed_snapshot, simulated_odds=outcomes.odds)
        )

    def _prove_statuses_with_picks(self, simulation: Simulation) -> dict[str, StageStatuses]:
        """Return each team's clinch statuses, assuming the picks and sweeps of `simulation`."""
        if (
            not (simulation.picks or simulation.sweeps)
            or self.confirmed_snapshot is not self.snapshot
        ):
            return self._clinch_statuses
        if simulation.is_schedule_decided:
            return compute_bracket_statuses(self.planner, simulation.picks, simulation.sweeps)
        # More picks than a day has games can create ties that would take too long to search.
        use_tiebreaks = len(simulation.picks) <= max(len(self.snapshot.next_games), 1)
        picked_statuses = infer_stage_statuses(
            self.rules, prove_clinch_statuses(simulation.build_picked_snapshot(), use_tiebreaks)
        )
        return {
            code: merge_statuses(self._clinch_statuses[code], picked_statuses[code])
            for code in picked_statuses
        }

    @cached_property
    def planner(self) -> Planner:
        """The day's games as arrays, from which each simulation's plan is built."""
        return Planner(self.snapshot)

    @property
    def _is_schedule_finished(self) -> bool:
        return self.season.is_schedule_complete and not self.snapshot.remaining

    @property
    def _is_schedule_confirmed(self) -> bool:
        """Whether no missing or unconfirmed game could add to the remaining games."""
        confirmed = self.confirmed_snapshot
        return confirmed is not None and len(confirmed.remaining) == len(self.snapshot.remaining)

    @cached_property
    def _default_seed(self) -> int:
        """The last result's date as YYYYMMDD, so that a day without games repeats the same draws.

        Before the first result, it is the day before the season opens.
        """
        results = (*self.snapshot.played[-1:], *self.snapshot.postseason[-1:])
        date = max((game.last_day for game in results), default=None)
        if date is None:
            date = self.season.preseason_date if self.season.games else self.snapshot.date
        return int(f"{date:%Y%m%d}")

    def _resolve_picks(self, what_if: WhatIf) -> PickResolver:
        final_statuses = self._clinch_statuses if what_if and self._is_schedule_finished else None
        return PickResolver(self.snapshot, what_if, final_statuses)
