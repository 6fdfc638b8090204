"""Derives one team's conditional odds from a forecast and its counts. It simulates nothing."""

from collections import Counter
from collections.abc import Sequence
from math import sqrt
from typing import Any

from pennant.league.games import Round
from pennant.league.stages import Stage
from pennant.reports.conditional_counts import ConditionalCounts, CountTable, SeriesCounts
from pennant.reports.conditional_odds import (
    MIN_CONDITION_SEASONS,
    Condition,
    NextGames,
    OpponentOdds,
    PostseasonOpponents,
    RecordOdds,
    RemainingSeries,
    SeriesOdds,
)
from pennant.reports.forecast import Forecast, Odds


class TeamConditions:
    """Builds the three documents of the team `team_code`. `counts` must be those of `forecast`."""

    def __init__(self, forecast: Forecast, counts: ConditionalCounts, team_code: str) -> None:
        self.forecast, self._counts = forecast, counts.teams[team_code]
        self.team = next(team for team in forecast.teams if team.team == team_code)
        # A stage that the forecast withholds, or that the league lacks, has no column here.
        self._columns = {
            stage: column
            for column, stage in enumerate(counts.stages, start=1)
            if getattr(self.team.odds, stage) is not None
        }

    def build_next_games(self, game_count: int) -> NextGames:
        """Return the odds after each record in `game_count` games, or in all if fewer remain."""
        game_count = min(game_count, self.team.remaining)
        table = self._counts.next_games[game_count] if game_count else []
        return NextGames(
            **self._build_header(),
            games=game_count,
            records=self._list_records(table),
            omitted=self._build_condition([row for row in table if row[0] < MIN_CONDITION_SEASONS]),
        )

    def build_series(self) -> RemainingSeries:
        """Return the remaining series, ranked by the gap between winning and losing each."""
        series = [self._build_series_odds(counts) for counts in self._counts.series]
        series.sort(key=lambda odds: (odds.swing is None, -(odds.swing or 0)))
        return RemainingSeries(**self._build_header(), series=series)

    def build_opponents(self) -> PostseasonOpponents:
        """Return the chance of meeting each opponent in each postseason round."""
        meetings = sorted(
            self._counts.meetings, key=lambda meeting: (meeting.round.order, -meeting.season_count)
        )
        round_counts: Counter[Round] = Counter()
        for meeting in meetings:
            round_counts[meeting.round] += meeting.season_count
        opponents = [
            OpponentOdds(
                round=round,
                opponent=opponent,
                probability=season_count / self.forecast.simulations,
                probability_in_round=_compute_fraction(season_count, round_counts[round]),
                win_probability=_compute_fraction(win_count, season_count),
            )
            for round, opponent, season_count, win_count in meetings
        ]
        return PostseasonOpponents(**self._build_header(), opponents=opponents)

    def _build_header(self) -> dict[str, Any]:
        forecast, team = self.forecast, self.team
        return forecast.header_fields | {
            "model": forecast.model,
            "simulations": forecast.simulations,
            "seed": forecast.seed,
            "team": team.team,
            "odds": team.odds,
            "stage": team.playing_for,
        }

    def _build_series_odds(self, counts: SeriesCounts) -> SeriesOdds:
        game_count = len(counts.game_ids)
        rows_by_margin = {
            counts.wins - counts.losses + 2 * wins - game_count: row
            for wins, row in enumerate(counts.table)
        }
        won, split, lost = (
            self._build_condition(rows)
            for rows in (
                [row for margin, row in rows_by_margin.items() if margin > 0],
                [row for margin, row in rows_by_margin.items() if margin == 0],
                [row for margin, row in rows_by_margin.items() if margin < 0],
            )
        )
        swing, swing_error = self._compute_swing(won, lost)
        return SeriesOdds(
            opponent=counts.opponent,
            is_home=counts.is_home,
            start_date=counts.start_date,
            end_date=counts.end_date,
            games=game_count,
            wins_so_far=counts.wins,
            losses_so_far=counts.losses,
            swing=swing,
            swing_error=swing_error,
            won=won,
            split=split,
            lost=lost,
            results=self._list_records(counts.table),
            game_ids=counts.game_ids,
        )

    def _compute_swing(self, won: Condition, lost: Condition) -> tuple[float | None, float | None]:
        """Return the gap in the odds that the team is playing for, and its standard error."""
        if not (stage := self.team.playing_for):
            return None, None
        won_odds, lost_odds = getattr(won.odds, stage), getattr(lost.odds, stage)
        if won_odds is None or lost_odds is None:
            return None, None
        variance = sum(
            fraction * (1 - fraction) / (condition.probability * self.forecast.simulations)
            for fraction, condition in ((won_odds, won), (lost_odds, lost))
        )
        return won_odds - lost_odds, sqrt(variance)

    def _list_records(self, table: CountTable) -> list[RecordOdds]:
        return [
            RecordOdds(
                wins=len(table) - 1 - losses, losses=losses, **dict(self._build_condition([row]))
            )
            for losses, row in enumerate(reversed(table))
            if row[0] >= MIN_CONDITION_SEASONS
        ]

    def _build_condition(self, rows: Sequence[Sequence[int]]) -> Condition:
        """Return the condition that has the seasons of all `rows` of a table."""
        season_count = sum(row[0] for row in rows)
        odds = {
            stage: _compute_fraction(sum(row[column] for row in rows), season_count)
            for stage, column in self._columns.items()
        }
        return Condition(
            probability=season_count / self.forecast.simulations,
            odds=Odds.model_validate(dict.fromkeys(Stage) | odds),
        )


def _compute_fraction(count: int, season_count: int) -> float | None:
    """Return `count / season_count`, or None if `season_count` is too small to be meaningful."""
    return count / season_count if season_count >= MIN_CONDITION_SEASONS else None
