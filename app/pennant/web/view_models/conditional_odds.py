"""The view model of a team's next games, series and opponents, for its page and its images."""

from collections.abc import Sequence
from functools import cached_property

from pennant.forecasting.conditional_odds.team_reports import TeamConditions
from pennant.league.games import Round, group_by
from pennant.league.rules import Rules
from pennant.league.stages import ROUND_STAGES, ClinchStatus, Stage
from pennant.presentation.conditional_odds import (
    describe_next_games,
    describe_opponent,
    describe_series,
    find_quoted_records,
    format_record_odds_label,
    format_series_dates,
)
from pennant.presentation.formatting import MISSING, format_decimal, format_odds
from pennant.presentation.stages import get_stage_labels
from pennant.reports.conditional_counts import NEXT_GAME_COUNTS
from pennant.reports.conditional_odds import NextGames, OpponentOdds, SeriesOdds
from pennant.reports.forecast import Forecast
from pennant.services.queries.freshness import Freshness
from pennant.text import pluralize
from pennant.web.charts import Axis, Chart, DataSeries, Mark
from pennant.web.charts.bar_table import Bar, BarGroup, BarRow, BarTable
from pennant.web.page_state import PageState

IMAGE_NAME_PREFIXES = ("next-", "series", "opponents")
MAX_LISTED_SERIES = 12
MAX_LISTED_OPPONENTS = 3
MAX_RECORD_TICKS = 7
# A page does not wait for the replay of a larger forecast.
MAX_PAGE_SIMULATIONS = 1_000_000
MAX_TRADE_WINS, GAMES_PER_TRADE_WIN = 3, 16
# The series are ranked only if one's swing exceeds this many standard errors, and is visible.
MIN_SWING_Z_SCORE, MIN_SWING = 3.5, 0.001


class ConditionalOddsView:
    """The charts of `conditions`. A chart is omitted if it has nothing to show.

    Attributes:
        forecast: The forecast whose seasons the charts count.
        stage: The stage that the team is playing for, whose odds the charts show.
        has_page_seasons: Whether `forecast` is the one that the rest of the page shows. If not,
            `odds` differs from the page's by sampling error, and must not be printed.
    """

    def __init__(
        self, conditions: TeamConditions, stage: Stage, rules: Rules, has_page_seasons: bool = True
    ) -> None:
        self.has_page_seasons = has_page_seasons
        self._conditions, self._team, self._rules = conditions, conditions.team, rules
        self.forecast, self.stage = conditions.forecast, stage
        self.labels = get_stage_labels(stage, rules)
        self.odds: float = getattr(self._team.odds, stage)

    @cached_property
    def next_game_charts(self) -> list[Chart]:
        """A chart for each of `NEXT_GAME_COUNTS`, or fewer if few games remain."""
        reports = map(self._conditions.build_next_games, NEXT_GAME_COUNTS)
        reports_by_count = {report.games: report for report in reports}
        return [
            self._build_next_game_chart(report)
            for report in reports_by_count.values()
            if len({format_odds(getattr(record.odds, self.stage)) for record in report.records}) > 1
        ]

    @cached_property
    def series_table(self) -> BarTable | None:
        """The remaining series by importance, or None if none makes a measurable difference."""
        ranked = [odds for odds in self._conditions.build_series().series if odds.swing is not None]
        if not any(
            (odds.swing or 0) > max(MIN_SWING, MIN_SWING_Z_SCORE * (odds.swing_error or 0))
            for odds in ranked
        ):
            return None
        values = [self.odds, *(value for odds in ranked for value in self._get_range(odds))]
        rows = [self._build_series_row(odds, min(values), max(values)) for odds in ranked]
        error = max(0.1, 200 * max(odds.swing_error or 0 for odds in ranked))
        origin = format_odds(self.odds) if self.has_page_seasons else "the odds in all seasons"
        return BarTable(
            "Which series matter most",
            describe_series(ranked[0], self.stage, self._rules),
            ["Series", "If they lose", "If they win", "Gap"],
            [BarGroup("", rows[:MAX_LISTED_SERIES])],
            self._build_image_path("series"),
            f"Bars start from {origin}. Gaps are in percentage points, give or "
            f"take {format_decimal(error)}. A split is neither a win nor a loss.",
            rows[MAX_LISTED_SERIES:],
        )

    @cached_property
    def opponents_table(self) -> BarTable | None:
        """The likeliest opponents in each round that is still ahead, or None without one."""
        opponents = [
            opponent
            for opponent in self._conditions.build_opponents().opponents
            if opponent.probability_in_round is not None and self._is_round_open(opponent.round)
        ]
        rounds = list(group_by(opponents, lambda opponent: opponent.round).values())
        if not rounds:
            return None
        max_fraction = max(opponent.probability_in_round or 0 for opponent in opponents)
        sentences = (
            describe_opponent(likeliest, self._is_matchup_set(likeliest), self._rules)
            for likeliest, *_ in rounds[:2]
        )
        return BarTable(
            "Whom they would play",
            " ".join(sentences),
            ["Opponent", "If they get there", "In all seasons", "Chance to win"],
            [self._build_round_group(round_opponents, max_fraction) for round_opponents in rounds],
            self._build_image_path("opponents"),
            "The first two columns are the chance of meeting. The last is the chance of then "
            "winning the series.",
        )

    @property
    def trade_wins(self) -> int:
        """The `add_wins` of the page's sample trade, or 0 if too few games remain for one."""
        return min(MAX_TRADE_WINS, self._team.remaining // GAMES_PER_TRADE_WIN)

    @property
    def bar_tables(self) -> list[BarTable]:
        """Those of `series_table` and `opponents_table` that exist."""
        return [table for table in (self.series_table, self.opponents_table) if table]

    def _build_image_path(self, name: str) -> str:
        return f"/teams/{self._team.team}/charts/{name}.png"

    def _build_next_game_chart(self, report: NextGames) -> Chart:
        records = report.records[::-1]
        labels = {record.wins: format_record_odds_label(record) for record in records}
        wins, tick_step = list(labels), -(-len(labels) // MAX_RECORD_TICKS)
        good_record, _ = find_quoted_records(report)
        extent = "last" if report.games == self._team.remaining else "next"
        games_text = f"{extent} {pluralize(report.games, 'game').removeprefix('1 ')}"
        odds_series = DataSeries(
            f"Chance to {self.labels.verb_phrase} after it",
            wins,
            [getattr(record.odds, self.stage) for record in records],
            Mark.BARS,
            color=f"team-{self._team.team}",
        )
        probability_series = DataSeries(
            "Chance of that record",
            wins,
            [record.probability for record in records],
            Mark.RINGS,
            color="color-foreground",
        )
        ticks: dict[float, str] = {
            win_count: label
            for win_count, label in labels.items()
            if (win_count - good_record.wins) % tick_step == 0
        }
        return Chart(
            f"What if they go {labels[good_record.wins]} in their {games_text}?",
            Axis(f"Record in the {games_text}", lambda value: labels[round(value)], ticks=ticks),
            Axis("Chance", format_odds, low=0, tick_formatter=lambda value: f"{100 * value:.3g}%"),
            [odds_series, probability_series],
            image_path=self._build_image_path(f"next-{report.games}-games"),
            caption=describe_next_games(report, self.stage, self._rules),
            height=190,
        )

    def _get_range(self, series: SeriesOdds) -> tuple[float, float]:
        """Return the odds of `stage` after losing `series`, and after winning it."""
        return getattr(series.lost.odds, self.stage), getattr(series.won.odds, self.stage)

    def _build_series_row(self, series: SeriesOdds, low: float, high: float) -> BarRow:
        """Build the row of `series`, with bars on a scale from `low` to `high`."""
        lost_odds, won_odds = self._get_range(series)
        bars = [
            Bar(
                (min(odds, self.odds) - low) / (high - low),
                abs(odds - self.odds) / (high - low),
                color,
            )
            for odds, color in ((lost_odds, "down"), (won_odds, "up"))
        ]
        games_text = (
            f"{series.wins_so_far}–{series.losses_so_far} so far"
            if series.wins_so_far or series.losses_so_far
            else pluralize(series.games, "game")
        )
        return BarRow(
            f"{'' if series.is_home else 'at '}{self._rules.get_team(series.opponent).nickname}",
            series.opponent,
            f"{format_series_dates(series)}, {games_text}",
            bars,
            [
                format_odds(lost_odds),
                format_odds(won_odds),
                format_decimal(100 * (won_odds - lost_odds)),
            ],
        )

    def _build_round_group(self, opponents: Sequence[OpponentOdds], scale: float) -> BarGroup:
        """Build the rows of one round's `opponents`. A full bar is the fraction `scale`."""
        listed_count = MAX_LISTED_OPPONENTS + (len(opponents) == MAX_LISTED_OPPONENTS + 1)
        rows = []
        for opponent in opponents[:listed_count]:
            code, fraction = opponent.opponent, opponent.probability_in_round or 0
            meeting_cells = (
                ["100%", "100%"]
                if self._is_matchup_set(opponent)
                else [format_odds(fraction), format_odds(opponent.probability)]
            )
            bars = [Bar(0, fraction / scale, f"team-{code}")]
            cells = [*meeting_cells, format_odds(opponent.win_probability)]
            rows.append(BarRow(self._rules.get_team(code).nickname, code, "", bars, cells))
        if others := opponents[listed_count:]:
            cells = [
                format_odds(sum(opponent.probability_in_round or 0 for opponent in others)),
                format_odds(sum(opponent.probability for opponent in others)),
                MISSING,
            ]
            rows.append(BarRow(f"{len(others)} others", None, "", [], cells))
        return BarGroup(self._rules.get_round_name(opponents[0].round).name, rows)

    def _is_round_open(self, round: Round) -> bool:
        """Return whether it is still undecided that the team gets past `round`."""
        later_stages = [stage for other, stage in ROUND_STAGES.items() if other.order > round.order]
        statuses = (getattr(self._team.status, stage) for stage in (*later_stages, Stage.CHAMPION))
        return next(filter(None, statuses), None) is ClinchStatus.OPEN

    def _is_matchup_set(self, opponent: OpponentOdds) -> bool:
        """Return whether the field is set, and both teams have reached their round to meet."""
        return (
            opponent.probability == 1
            and self.forecast.is_field_set
            and all(
                getattr(team.status, ROUND_STAGES[opponent.round]) is ClinchStatus.CLINCHED
                for team in self.forecast.teams
                if team.team in (self._team.team, opponent.opponent)
            )
        )


def find_conditional_odds_view(
    page_state: PageState, forecast: Forecast, team_code: str
) -> ConditionalOddsView | None:
    """Return the view of the seasons of `forecast`, the page's, or else of a new simulation.

    Returns:
        None if `team_code` has nothing to play for, or if the seasons of `forecast` are unavailable
        and it disagrees with the stored games or is requested by revision.
    """
    stage = next(team.playing_for for team in forecast.teams if team.team == team_code)
    if not stage:
        return None
    documents, service = page_state.services.documents, page_state.services.conditional_odds
    rules = page_state.get_report_rules(forecast)
    if live_odds := page_state.find_live_odds():
        return ConditionalOddsView(
            service.get_live_team_conditions(live_odds, team_code), stage, rules
        )
    allow_replay = forecast.simulations <= MAX_PAGE_SIMULATIONS
    if conditions := service.find_team_conditions(forecast, team_code, allow_replay=allow_replay):
        return ConditionalOddsView(conditions, stage, rules)
    is_current = documents.check_freshness(forecast) is Freshness.CURRENT
    if not is_current or page_state.revision is not None:
        return None
    conditions = service.find_team_conditions(
        documents.compute_forecast(forecast.date, forecast.model), team_code
    )
    if conditions and conditions.team.playing_for is stage:
        return ConditionalOddsView(conditions, stage, rules, has_page_seasons=False)
    return None
