"""Players' past seasons as arrays, measured from the league average."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from pennant.league.mlb import get_mlb_rules
from pennant.league.players import PLAYER_SEASON_COUNT, BattingStint, PitchingStint, Player
from pennant.league.rules import Rules
from pennant.league.season import Season
from pennant.model.arrays import Booleans, Floats, Integers
from pennant.model.rosters.constants import REFERENCE_AGE
from pennant.model.rosters.park_factors import compute_park_effects
from pennant.model.strengths import REFERENCE_GAME_COUNT

# The columns of `RoleStints.events`, named as in `RoleConstants`.
EVENT_NAMES = ("run", "strikeout", "walk", "home_run", "park_run")
NO_TEAM = -1

_RUNS_PER_APPEARANCE = 0.12
# The league average is padded with these plate appearances at typical rates, so that it is sound
# even with few players. A real season has about 180,000.
_PRIOR_APPEARANCES = 2000
_TYPICAL_BATTING_RATES = (0.0, 0.21, 0.095, 0.03, 0.0)
_TYPICAL_PITCHING_RATES = (_RUNS_PER_APPEARANCE, *_TYPICAL_BATTING_RATES[1:])
# A pitcher's batting is ignored unless he batted at least once for this many batters faced.
_MAX_BATTERS_FACED_PER_APPEARANCE = 2


class RoleStints(NamedTuple):
    """Every batting stint, or every pitching stint, as parallel arrays.

    Attributes:
        player_indexes: The index of each stint's player in `PlayerTable.players`.
        team_indexes: The index of its team in the projected season's rules, or `NO_TEAM`.
        lags: 0 for the season before the projected one, 1 for the season before that, and so on.
        appearances: Its plate appearances.
        events: Its count of each of `EVENT_NAMES`, minus the league average in as many appearances.
    """

    player_indexes: Integers
    team_indexes: Integers
    lags: Integers
    appearances: Floats
    events: Floats


@dataclass(frozen=True, eq=False)
class PlayerTable:
    """The inputs of one season's projection, other than the rosters.

    Attributes:
        rules: The projected season's rules.
        players: The players, each with the stints of any years.
        index_by_id: Each player's index in `players`.
        ages: Each player's age on July 1 of the projected season.
        final_team_indexes: The team with which each player ended last season, or `NO_TEAM`.
        schedule_scales: For each lag, the factor that converts playing time to a full season's.
        has_last_season: Whether the filter's prior includes last season's games.
        roles: The batting and the pitching stints of the last `PLAYER_SEASON_COUNT` seasons.
    """

    rules: Rules
    players: Sequence[Player]
    index_by_id: Mapping[str, int]
    ages: Floats
    final_team_indexes: Integers
    schedule_scales: Floats
    has_last_season: bool
    roles: tuple[RoleStints, RoleStints]

    @classmethod
    def from_players(
        cls, players: Iterable[Player], rules: Rules, prior_seasons: Sequence[Season]
    ) -> Self:
        """Return the table that projects the season of `rules`. No stint of that season is used.

        Args:
            players: Everyone who played last season or is on a roster. Others have no effect.
            rules: The projected season's rules.
            prior_seasons: The stored seasons of the filter's prior, which give the park factors.
        """
        year, player_list = rules.year, sorted(players, key=lambda player: player.id)
        final_teams = [player.get_final_team(year - 1) for player in player_list]
        park_effects = compute_park_effects(prior_seasons)
        batting, pitching = [], []
        for index, player in enumerate(player_list):
            batting_stints, pitching_stints = select_stints(player, year)
            batting += [(index, stint) for stint in batting_stints]
            pitching += [(index, stint) for stint in pitching_stints]
        did_play = np.array([team_code is not None for team_code in final_teams], bool)
        return cls(
            rules=rules,
            players=player_list,
            index_by_id={player.id: index for index, player in enumerate(player_list)},
            ages=np.array(
                [
                    year + 0.5 - player.birth_year if player.birth_year else REFERENCE_AGE
                    for player in player_list
                ]
            ),
            final_team_indexes=_to_team_indexes(final_teams, rules),
            schedule_scales=np.array(
                [
                    REFERENCE_GAME_COUNT / get_mlb_rules(year - 1 - lag).leagues[0].games_per_team
                    for lag in range(PLAYER_SEASON_COUNT)
                ]
            ),
            has_last_season=any(season.year == year - 1 for season in prior_seasons),
            roles=(
                _build_role_stints(batting, did_play, rules, park_effects, _TYPICAL_BATTING_RATES),
                _build_role_stints(
                    pitching, did_play, rules, park_effects, _TYPICAL_PITCHING_RATES
                ),
            ),
        )


def select_stints(player: Player, year: int) -> tuple[list[BattingStint], list[PitchingStint]]:
    """Return the batting and pitching stints from which `player` is projected for `year`."""
    years = range(year - PLAYER_SEASON_COUNT, year)
    batting = [stint for stint in player.batting if stint.year in years]
    pitching = [stint for stint in player.pitching if stint.year in years]
    is_batter = _MAX_BATTERS_FACED_PER_APPEARANCE * sum(
        stint.plate_appearances for stint in batting
    ) >= sum(stint.plate_appearances for stint in pitching)
    return batting if is_batter else [], pitching


def _build_role_stints(
    indexed_stints: Sequence[tuple[int, BattingStint | PitchingStint]],
    did_play: Booleans,
    rules: Rules,
    park_effects: Mapping[str, float],
    typical_rates: Sequence[float],
) -> RoleStints:
    """Return `indexed_stints`, pairs of a player index and a stint, as arrays.

    The league average is that of the players for whom `did_play` is true: those of last season.
    They are known all winter, so that no signing changes it.
    """
    stints = [stint for _, stint in indexed_stints]
    player_indexes = np.array([index for index, _ in indexed_stints], np.intp)
    lags = np.array([rules.year - 1 - stint.year for stint in stints], np.intp)
    appearances = np.array([stint.plate_appearances for stint in stints], float)
    events = np.array([_count_events(stint, park_effects) for stint in stints], float).reshape(
        -1, len(EVENT_NAMES)
    )
    for lag in range(PLAYER_SEASON_COUNT):
        is_in_year = lags == lag
        is_in_average = is_in_year & did_play[player_indexes]
        league_rates = (
            events[is_in_average].sum(axis=0) + _PRIOR_APPEARANCES * np.array(typical_rates)
        ) / (appearances[is_in_average].sum() + _PRIOR_APPEARANCES)
        events[is_in_year] -= np.outer(appearances[is_in_year], league_rates)
    team_indexes = _to_team_indexes([stint.team for stint in stints], rules)
    return RoleStints(player_indexes, team_indexes, lags, appearances, events)


def _count_events(
    stint: BattingStint | PitchingStint, park_effects: Mapping[str, float]
) -> tuple[float, ...]:
    """Return the count of each of `EVENT_NAMES` in `stint`."""
    runs = stint.runs if isinstance(stint, PitchingStint) else _compute_linear_weight_runs(stint)
    park_runs = (
        park_effects.get(stint.team or "", 0) * _RUNS_PER_APPEARANCE * stint.plate_appearances
    )
    return runs, stint.strikeouts, stint.walks, stint.home_runs, park_runs


def _compute_linear_weight_runs(stint: BattingStint) -> float:
    """Return the runs above average that `stint` was worth, by standard linear weights."""
    return (
        0.47 * stint.hits
        + 0.3 * stint.doubles
        + 0.6 * stint.triples
        + 0.93 * stint.home_runs
        + 0.32 * stint.walks
        + 0.2 * stint.stolen_bases
        - 0.4 * stint.caught_stealing
        - 0.27 * (stint.at_bats - stint.hits)
    )


def _to_team_indexes(team_codes: Sequence[str | None], rules: Rules) -> Integers:
    return np.array([rules.team_indexes.get(code or "", NO_TEAM) for code in team_codes], np.intp)
