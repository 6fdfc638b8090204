"""The outcomes of individual simulated seasons, as arrays with one row per season."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd  # Optional dependency, so annotations quote it.

from pennant.errors import BadInputError, NoOddsError
from pennant.forecasting.evidence_notes import build_evidence_notes
from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.postseason.format_notes import build_format_notes
from pennant.forecasting.simulation import Simulation
from pennant.league.games import Round
from pennant.league.stages import ROUND_STAGES, Stage
from pennant.model.arrays import Booleans
from pennant.model.simulation.raw_seasons import CHAMPION_ROUND, FINALIST_ROUND
from pennant.reports.optional_pandas import import_pandas
from pennant.text import pluralize, quote_untrusted

# The attribute that supplies each column of `to_frame`.
_ATTRIBUTES_BY_COLUMN = {"wins": "wins", "losses": "losses", "seed": "seeds"} | {
    name: name for name in ("playoffs", "division", "pennant", "champion")
}
# The stage whose withholding also withholds each attribute. Seeds go with the byes.
_STAGES_BY_ATTRIBUTE = {
    "seeds": Stage.BYE,
    "playoffs": Stage.PLAYOFFS,
    "pennant": Stage.PENNANT,
    "champion": Stage.CHAMPION,
}


class SimulatedSeasons:
    """The outcome of each simulated season, as NumPy arrays of shape (seasons, teams).

    Reading an outcome that is withheld, because the postseason does not follow the rules, raises
    `NoOddsError`.

    Attributes:
        teams: The team codes, in column order.
        wins: Final regular-season wins, as int16. Tiebreaker games count only if really played.
        division: Whether the team won its division, or its league if there were no divisions.
        date: The day from which the seasons were simulated.
        model: The name of the model that rated the teams.
        seed: The seed of the random draws.
        notes: A note if the postseason format is assumed or contradicted, and one on `evidence`.
        evidence: The rosters, projections and adjustments that the model used.
    """

    def __init__(
        self,
        simulation: Simulation,
        season_indexes: range,
        model: str,
        forecaster: Forecaster,
        keep_games: bool = False,
    ) -> None:
        self.evidence = forecaster.list_evidence_entries(model)
        self.notes = [
            *build_format_notes(forecaster.rules, forecaster.format_check),
            *build_evidence_notes(self.evidence, forecaster.snapshot.date),
        ]
        self._withheld_stages = forecaster.withholding.stages
        snapshot, records = simulation.planner.snapshot, simulation.planner.records
        self.date, self.model, self.seed = snapshot.date, model, simulation.seed
        self.teams = list(snapshot.team_indexes)
        self._rules, self._season_indexes = snapshot.rules, season_indexes
        self._game_counts = np.array(
            [records.game_counts[team_code] for team_code in self.teams], np.int16
        )
        self._game_ids = [game.id for game in snapshot.remaining] if keep_games else None
        raw_outcomes = simulation.simulate_raw_seasons(season_indexes, self._game_ids or ())
        self._home_won: Booleans = raw_outcomes.home_won.T
        self.wins: NDArray[np.int16] = raw_outcomes.added_wins.T
        self.wins += np.array([records.wins[team_code] for team_code in self.teams], np.int16)
        self._seeds: NDArray[np.int8] = raw_outcomes.seeds.T
        self.division: Booleans = raw_outcomes.won_division.T
        self._last_round: NDArray[np.int8] = raw_outcomes.last_round.T

    def __len__(self) -> int:
        return len(self._season_indexes)

    def __repr__(self) -> str:
        return (
            f"<SimulatedSeasons: {pluralize(len(self), 'season')} of {len(self.teams)} teams from "
            f"{self.date}, {self.model} model, seed {self.seed}>"
        )

    @cached_property
    def losses(self) -> NDArray[np.int16]:
        """Final regular-season losses."""
        return self._game_counts - self.wins

    @property
    def game_ids(self) -> list[str]:
        """The ids of the remaining regular-season games, in the order of `Day.schedule`."""
        return self._require_game_ids()

    @property
    def home_won(self) -> Booleans:
        """Whether the home team won each game of `game_ids`, with shape (seasons, games)."""
        self._require_game_ids()
        return self._home_won

    @property
    def seeds(self) -> NDArray[np.int8]:
        """The seed in the team's league, from 1, or 0 if it missed the postseason."""
        self._require_stage(_STAGES_BY_ATTRIBUTE["seeds"])
        return self._seeds

    @cached_property
    def playoffs(self) -> Booleans:
        """Whether the team reached the postseason."""
        self._require_stage(Stage.PLAYOFFS)
        return self._seeds > 0

    @cached_property
    def pennant(self) -> Booleans:
        """Whether the team won its league, or in a single league reached the final."""
        self._require_stage(Stage.PENNANT)
        return self._last_round >= FINALIST_ROUND

    @cached_property
    def champion(self) -> Booleans:
        """Whether the team won the final. All false in a season that had none."""
        self._require_stage(Stage.CHAMPION)
        return self._last_round >= CHAMPION_ROUND

    def reached(self, round: str) -> Booleans:
        """Return whether each team reached `round`, such as "league_series"."""
        stages = {
            stage
            for league in self._rules.leagues
            for stage in self._rules.get_league_stages(league)
        }
        rounds = [stage_round for stage_round, stage in ROUND_STAGES.items() if stage in stages]
        if round not in rounds:
            raise BadInputError(
                f"`round` must be one of {', '.join(rounds)}, not {quote_untrusted(round)}."
            )
        self._require_stage(ROUND_STAGES[Round(round)])
        return self._last_round >= Round(round).order

    def column(self, club: str) -> int:
        """Return the column index of a team, given its code or its name."""
        return self._rules.team_indexes[self._rules.get_team(club).code]

    def to_frame(self) -> "pd.DataFrame":  # noqa: UP037
        """Return a pandas DataFrame with one row per season and team.

        Its columns are `season` (the simulated season's index), `team`, `wins`, `losses`, `seed`,
        `playoffs`, `division`, `pennant` and `champion`. A withheld outcome has no column.
        """
        pandas, team_count = import_pandas(), len(self.teams)
        codes = np.tile(np.arange(team_count, dtype=np.int8), len(self))
        columns = {
            "season": np.arange(self._season_indexes.start, self._season_indexes.stop).repeat(
                team_count
            ),
            "team": pandas.Categorical.from_codes(codes, self.teams),
            **{
                column_name: getattr(self, attribute_name).ravel()
                for column_name, attribute_name in _ATTRIBUTES_BY_COLUMN.items()
                if _STAGES_BY_ATTRIBUTE.get(attribute_name) not in self._withheld_stages
            },
        }
        return pandas.DataFrame(columns, copy=False)

    def _require_game_ids(self) -> list[str]:
        if self._game_ids is None:
            raise BadInputError("`game_ids` and `home_won` need `simulate(..., keep_games=True)`.")
        return self._game_ids

    def _require_stage(self, stage: Stage) -> None:
        if stage in self._withheld_stages:
            raise NoOddsError(self.notes[0].text, self.date)
