"""Reads the starting lineups in Retrosheet game logs. They are not stored in the database."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from pennant.evaluation.past_rosters import FIRST_GAME_COUNT
from pennant.league.rules import Rules
from pennant.sources.retrosheet import fields
from pennant.sources.retrosheet.log_files import read_game_log

_SIDE_INDEXES = (
    (fields.AWAY_INDEX, fields.AWAY_STARTER_INDEX, fields.AWAY_LINEUP_INDEX),
    (fields.HOME_INDEX, fields.HOME_STARTER_INDEX, fields.HOME_LINEUP_INDEX),
)
# The offset of each batter's id in a lineup, which gives nine ids, names and positions.
_BATTER_OFFSETS = range(0, 27, 3)


def read_first_lineups(directory: Path, rules: Rules) -> dict[str, str]:
    """Return the team code of everyone who started one of a team's first `FIRST_GAME_COUNT` games.

    The keys are Retrosheet's player ids, from `glYYYY.zip` of `rules.year` in `directory`.
    """

    def parse_rows(rows: Iterable[list[str]]) -> dict[str, str]:
        team_by_player: dict[str, str] = {}
        game_counts = Counter[str]()
        for cells in rows:
            for team_index, starter_index, lineup_index in _SIDE_INDEXES:
                game_counts[team_name := cells[team_index]] += 1
                if game_counts[team_name] <= FIRST_GAME_COUNT:
                    batter_ids = [cells[lineup_index + offset] for offset in _BATTER_OFFSETS]
                    for player_id in filter(None, [cells[starter_index], *batter_ids]):
                        team_by_player.setdefault(player_id, rules.get_team(team_name).code)
        return team_by_player

    return read_game_log(directory, rules.year, parse_rows, "starting lineups")
