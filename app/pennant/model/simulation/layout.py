"""Memory layout of the simulator's compiled kernels.

Each class describes one NumPy record of fixed-size arrays. A kernel receives it as a single
pointer with constant strides, which lets the compiler vectorize across seasons. A lane is one of
the seasons that a block simulates in parallel. A set of teams is a bitset of team indexes.
"""

from functools import cache
from typing import Annotated, Any, Self, cast, get_type_hints

import numpy as np

from pennant.league.games import Round
from pennant.league.rules import MAX_BERTHS, MAX_GAMES, MAX_TEAMS

LANE_COUNT = 256  # seasons per block
ALL_LANES = -1
TEAM_CAPACITY = MAX_TEAMS
GAME_CAPACITY = MAX_GAMES
WIN_CAPACITY = 256
DIVISION_CAPACITY = 16
# With two leagues, each may use half of the seeds and series. A single league may use all.
SEED_CAPACITY = MAX_BERTHS
SERIES_PER_LEAGUE = 7
SERIES_GAME_CAPACITY = 256  # remaining tiebreaker and postseason games
TIE_LOG_CAPACITY = 64

# Constant rows of `SeasonBlock.home_won` that represent completed games.
HOME_LOST_ROW, HOME_WON_ROW = GAME_CAPACITY, GAME_CAPACITY + 1
# The following rows are the remaining series games: UNDECIDED unless a result is imposed.
FIRST_SERIES_ROW = GAME_CAPACITY + 2
ROW_CAPACITY = FIRST_SERIES_ROW + SERIES_GAME_CAPACITY
UNDECIDED = 2
# Sentinel for a game's probability: compute it from the teams' strengths.
USE_STRENGTHS = -1.0
# A league's bracket slots are its seeds, followed by the winners of its series.
SLOT_CAPACITY = SEED_CAPACITY + 2 * SERIES_PER_LEAGUE
# A series index is league_index * SERIES_PER_LEAGUE + bracket_index, or one of these two.
WORLD_SERIES_INDEX, EXTRA_GAME_INDEX = 2 * SERIES_PER_LEAGUE, 2 * SERIES_PER_LEAGUE + 1

Array = np.ndarray[Any, Any]


class Struct:
    """Base class for the description of a NumPy record.

    Each field is `Annotated` with its element type, followed by its dimensions.
    """

    @classmethod
    @cache
    def get_dtype(cls) -> np.dtype[np.void]:
        """Return the aligned structured dtype that the class's annotations describe."""
        hints = get_type_hints(cls, include_extras=True)
        fields = [
            (name, hint.__metadata__[0], hint.__metadata__[1:]) for name, hint in hints.items()
        ]
        return np.dtype(fields, align=True)

    @classmethod
    def allocate(cls) -> Self:
        """Return a new zero-filled record."""
        return cast(Self, np.zeros(1, cls.get_dtype()).view(np.recarray)[0])


Integer = Annotated[int, np.int64]
Flag = Annotated[bool, np.bool_]


class SeriesPlan(Struct):
    """Numeric encoding of a `Series`."""

    round_index: Integer
    first_slot: Integer
    second_slot: Integer
    advantage: Integer
    game_count: Integer
    home_game_mask: Integer  # games at the park of the team with home advantage
    away_game_mask: Integer
    head_start: Integer
    # For the first series of a reseeded round: the slots to sort by seed before it is played.
    reseed_slot_count: Integer
    reseed_slots: Annotated[Array, np.uint8, SEED_CAPACITY]


class LeaguePlan(Struct):
    """Numeric encoding of a `Format`, with each division as a bitset of teams."""

    teams: Integer
    division_count: Integer
    divisions: Annotated[Array, np.int64, DIVISION_CAPACITY]
    second_place: Integer
    seed_count: Integer
    seed_pool: Annotated[Array, np.int64, SEED_CAPACITY]  # teams eligible for each seed
    seed_for_second_place: Annotated[Array, np.uint8, SEED_CAPACITY]
    wild_card_count: Integer
    favored_division: Integer
    wild_card_avoids_own_division: Flag
    tiebreak_step_count: Integer
    tiebreak_order: Annotated[Array, np.int64, 8]
    extra_games: Integer
    extra_game: Annotated[SeriesPlan, SeriesPlan.get_dtype()]
    series_count: Integer
    bracket: Annotated[list[SeriesPlan], SeriesPlan.get_dtype(), 2 * SERIES_PER_LEAGUE]


class SimulationPlan(Struct):
    """The inputs that all simulated seasons share: rules, strengths, records and schedule."""

    team_count: Integer
    division_by_team: Annotated[Array, np.int64, TEAM_CAPACITY]
    league_by_team: Annotated[Array, np.int64, TEAM_CAPACITY]
    league_count: Integer
    leagues: Annotated[list[LeaguePlan], LeaguePlan.get_dtype(), 2]
    world_series: Annotated[SeriesPlan, SeriesPlan.get_dtype()]
    finalist_leagues: Annotated[Array, np.int64, 2]  # league index of each finalist

    # The distribution of strengths. `cholesky_factor` is the covariance's lower Cholesky factor.
    mean_strength: Annotated[Array, np.float32, TEAM_CAPACITY]
    cholesky_factor: Annotated[Array, np.float32, TEAM_CAPACITY, TEAM_CAPACITY]
    home_factor: Annotated[Array, np.float32, TEAM_CAPACITY]
    # Multipliers of the odds of a win: the home team's in each remaining game, and each team's in
    # each round's series. They are 1 unless strengths change over time.
    game_factor: Annotated[Array, np.float32, GAME_CAPACITY]
    round_factor: Annotated[Array, np.float32, len(Round), TEAM_CAPACITY]

    # `wins` and `final_games` are indexed by half. Only a split season uses the second half.
    half_count: Integer
    wins: Annotated[Array, np.float32, 2, TEAM_CAPACITY]
    final_games: Annotated[Array, np.float32, 2, TEAM_CAPACITY]
    wins_against: Annotated[Array, np.int64, TEAM_CAPACITY, TEAM_CAPACITY]
    final_games_against: Annotated[Array, np.int64, TEAM_CAPACITY, TEAM_CAPACITY]

    # Remaining games, sorted by matchup: home * TEAM_CAPACITY + away.
    game_count: Integer
    home: Annotated[Array, np.uint8, ROW_CAPACITY]
    away: Annotated[Array, np.uint8, ROW_CAPACITY]
    home_win_probability: Annotated[Array, np.float32, ROW_CAPACITY]  # or USE_STRENGTHS
    half: Annotated[Array, np.uint8, GAME_CAPACITY]
    matchup_start_row: Annotated[Array, np.int64, TEAM_CAPACITY * TEAM_CAPACITY + 1]

    # Remaining series games: each one's round, and the bit for its index within its series.
    series_rows_end: Integer
    series_round: Annotated[Array, np.uint8, ROW_CAPACITY]
    series_bit: Annotated[Array, np.int32, ROW_CAPACITY]

    # The full schedule in date order, for tiebreaks that use the most recent games.
    calendar_length: Integer
    post_break_index: Integer
    calendar_home: Annotated[Array, np.uint8, GAME_CAPACITY]
    calendar_away: Annotated[Array, np.uint8, GAME_CAPACITY]
    calendar_row: Annotated[Array, np.uint16, GAME_CAPACITY]

    # Indexed by round, winner and loser: a bit for each decided game of their series.
    series_win_mask: Annotated[Array, np.int16, len(Round), TEAM_CAPACITY, TEAM_CAPACITY]

    # If `is_scripted`, lots and undecided extra games follow each lane's script, not the RNG.
    is_scripted: Flag
    scripts: Annotated[Array, np.int64, LANE_COUNT]


def copy_plan(plan: SimulationPlan) -> SimulationPlan:
    """Return a deep copy of `plan`."""
    return cast(SimulationPlan, np.array([plan]).view(np.recarray)[0])


class SeasonBlock(Struct):
    """The mutable state of `LANE_COUNT` seasons. An array's last axis is usually the lane."""

    rng_key: Annotated[int, np.uint64]
    lane_key: Annotated[Array, np.uint32, LANE_COUNT]
    normal_draws: Annotated[Array, np.float32, TEAM_CAPACITY, LANE_COUNT]
    strength: Annotated[Array, np.float32, TEAM_CAPACITY, LANE_COUNT]
    home_won: Annotated[Array, np.uint8, ROW_CAPACITY, LANE_COUNT]
    added_wins: Annotated[Array, np.uint8, 2, TEAM_CAPACITY, LANE_COUNT]
    # The bit pattern of each float32, which sorts in the same order and compares faster.
    percentage: Annotated[Array, np.int32, 2, TEAM_CAPACITY, LANE_COUNT]

    # Working state for seeding. The uint32 fields are bitsets of teams.
    candidates: Annotated[Array, np.uint32, LANE_COUNT]
    best_percentage: Annotated[Array, np.int32, LANE_COUNT]
    selected: Annotated[Array, np.uint32, LANE_COUNT]
    first_place: Annotated[Array, np.uint32, LANE_COUNT]
    second_place: Annotated[Array, np.uint32, LANE_COUNT]
    division_winners: Annotated[Array, np.uint32, LANE_COUNT]
    seeded: Annotated[Array, np.uint32, LANE_COUNT]
    seeds: Annotated[Array, np.uint8, 2, SEED_CAPACITY, LANE_COUNT]  # team by league and seed
    # Cache of tiebreak results, keyed by the lowest tied team: the tied teams and the winner.
    cached_tie: Annotated[Array, np.uint32, TEAM_CAPACITY, LANE_COUNT]
    cached_tie_winner: Annotated[Array, np.uint32, TEAM_CAPACITY, LANE_COUNT]

    bracket: Annotated[Array, np.uint8, 2, SLOT_CAPACITY, LANE_COUNT]  # seed by league and slot
    host_seed: Annotated[Array, np.uint8, LANE_COUNT]
    guest_seed: Annotated[Array, np.uint8, LANE_COUNT]
    # By series index: the team with home advantage, its opponent, and whether the host won.
    host: Annotated[Array, np.uint8, EXTRA_GAME_INDEX + 1, LANE_COUNT]
    guest: Annotated[Array, np.uint8, EXTRA_GAME_INDEX + 1, LANE_COUNT]
    host_won: Annotated[Array, np.uint8, EXTRA_GAME_INDEX + 1, LANE_COUNT]
    # For the current series: each side's strength (index 0 away, 1 at home), a bit for each game
    # that the host won or lost before the simulation, and the host's total wins.
    host_strength: Annotated[Array, np.float32, 2, LANE_COUNT]
    guest_strength: Annotated[Array, np.float32, 2, LANE_COUNT]
    host_win_mask: Annotated[Array, np.int32, LANE_COUNT]
    host_loss_mask: Annotated[Array, np.int32, LANE_COUNT]
    host_wins: Annotated[Array, np.int32, LANE_COUNT]

    # In a scripted plan, each lot or undecided extra game consumes the next digit of `script`,
    # and multiplies `branch_count` by the number of options.
    script: Annotated[Array, np.int64, LANE_COUNT]
    branch_count: Annotated[Array, np.float64, LANE_COUNT]

    # Tiebreak log of lane 0. Each row has the tied teams, the selected teams and the step.
    tie_log_length: Integer
    tie_log: Annotated[Array, np.int64, TIE_LOG_CAPACITY, 3]


class SeasonTally(Struct):
    """Counts of simulated seasons by result."""

    # Indexed by team, added wins, and whether the team reached the postseason.
    wins: Annotated[Array, np.int32, TEAM_CAPACITY, WIN_CAPACITY, 2]
    # Indexed by series, host, guest, and whether the host won.
    meetings: Annotated[Array, np.int32, WORLD_SERIES_INDEX + 1, TEAM_CAPACITY, TEAM_CAPACITY, 2]
    # Indexed by seed, team, and whether the team won its division.
    seeds: Annotated[Array, np.int32, SEED_CAPACITY, TEAM_CAPACITY, 2]
