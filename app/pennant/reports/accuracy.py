"""Reports on forecast accuracy, and on fits of the models' constants."""

from enum import StrEnum
from typing import Any, ClassVar

from pydantic import Field

from pennant.reports.base import Note, Report, TabularReport
from pennant.text import format_year_ranges

EXTERNAL_MODEL = "fivethirtyeight"


class Event(StrEnum):
    """The kind of event that is forecast."""

    GAME = "game"
    PLAYOFFS = "playoffs"
    DIVISION = "division"
    CHAMPION = "champion"
    WINS = "wins"
    OPENING_DAY_WINS = "opening_day_wins"
    OPENING_DAY_PLAYOFFS = "opening_day_playoffs"
    OPENING_DAY_DIVISION = "opening_day_division"
    OPENING_DAY_WIN_RANGE = "opening_day_win_range"

    @property
    def is_opening_day(self) -> bool:
        """Whether it is forecast once a season, on the eve of opening day."""
        return self.startswith("opening_day")


class Measure(StrEnum):
    """How forecasts are scored.

    For `log_loss`, `brier` and `rmse`, lower is better. `rmse` is the root mean square error, in
    wins. `held` is how often a team's final wins fell in its 80% range.
    """

    LOG_LOSS = "log_loss"
    BRIER = "brier"
    HELD = "held"
    RMSE = "rmse"


class RosterKind(StrEnum):
    """How a past season's opening-day rosters were reconstructed.

    `first_team` puts each player on the first team that he played for that season. `first_lineups`
    has those who started one of a team's first ten games. Without game logs, `first_starters` takes
    its place: those games' starting pitchers, and the batters of `first_team`.
    """

    NONE = "none"
    FIRST_TEAM = "first_team"
    FIRST_LINEUPS = "first_lineups"
    FIRST_STARTERS = "first_starters"


SCORE_TITLES = {
    (Event.GAME, Measure.LOG_LOSS): "Games: log loss",
    (Event.GAME, Measure.BRIER): "Games: Brier score",
    (Event.PLAYOFFS, Measure.BRIER): "Playoffs: Brier score",
    (Event.DIVISION, Measure.BRIER): "Division: Brier score",
    (Event.CHAMPION, Measure.BRIER): "Title: Brier score",
    (Event.WINS, Measure.HELD): "80% win range held",
}
OPENING_DAY_SCORE_TITLES = {
    (Event.OPENING_DAY_WINS, Measure.RMSE): "Wins: typical miss (RMSE)",
    (Event.OPENING_DAY_PLAYOFFS, Measure.BRIER): "Playoffs: Brier score",
    (Event.OPENING_DAY_DIVISION, Measure.BRIER): "Division: Brier score",
    (Event.OPENING_DAY_WIN_RANGE, Measure.HELD): "80% win range held",
}
ROSTER_LABELS = {
    RosterKind.NONE: "No rosters",
    RosterKind.FIRST_TEAM: "Each player's first team",
    RosterKind.FIRST_LINEUPS: "First ten lineups",
    RosterKind.FIRST_STARTERS: "First ten starting pitchers",
}


class Score(Report):
    """One model's mean score, by one measure, over its forecasts of one kind of event."""

    model: str = Field(examples=["classic"])
    event: Event
    measure: Measure
    forecasts: int = Field(examples=[1800])
    value: float = Field(examples=[0.1366])
    difference: float | None = Field(examples=[0.044])
    """The value minus that of `calibrated` on the same forecasts; null for `calibrated`."""
    low: float | None = Field(examples=[0.031])
    """A 95% interval for the difference, from resampling seasons. With only one season it is null,
    except for 100 or more games, whose standard error gives it."""
    high: float | None = Field(examples=[0.058])

    @property
    def reference_value(self) -> float:
        """The score of `calibrated` on the same forecasts."""
        return self.value - (self.difference or 0)


class RosterScore(Report):
    """The score of `calibrated` on the eve of opening day, with one kind of roster."""

    rosters: RosterKind
    event: Event
    measure: Measure
    forecasts: int = Field(examples=[180])
    value: float = Field(examples=[9.8])
    difference: float | None = Field(examples=[-0.4])
    """The value minus that without rosters; null for `none`."""
    low: float | None = Field(examples=[-0.6])
    """A 95% interval for the difference, from resampling seasons; null with only one season."""
    high: float | None = Field(examples=[-0.2])


class MonthScore(Report):
    """One model's mean score over the forecasts of one month."""

    model: str = Field(examples=["classic"])
    event: Event
    measure: Measure
    month: int = Field(examples=[7])
    """Games of March count as April's, and those of October as September's."""
    forecasts: int = Field(examples=[360])
    value: float = Field(examples=[0.118])


class CalibrationBin(Report):
    """The forecasts that fell in one tenth of the range from 0 to 1."""

    model: str = Field(examples=["calibrated"])
    event: Event
    tenth: int = Field(examples=[7])
    """From 1, for forecasts under 10%, to 10."""
    forecasts: int = Field(examples=[84])
    expected: float = Field(examples=[0.65])
    """The mean of these forecasts."""
    observed: float = Field(examples=[0.61])
    """The fraction of these forecasts whose event occurred."""
    low: float = Field(examples=[0.5])
    """For calibrated forecasts, `observed` lies between `low` and `high` 95% of the time."""
    high: float = Field(examples=[0.8])

    @property
    def is_within_noise(self) -> bool:
        """Whether `observed` is between `low` and `high`."""
        return self.low <= self.observed <= self.high


class Scorecard(TabularReport):
    """The scores and calibration of some seasons' forecasts, against their outcomes."""

    main_table: ClassVar[str] = "scores"

    seasons: list[int] = Field(examples=[[2023, 2024, 2025]])
    model_versions: dict[str, int] = Field(examples=[{"calibrated": 1}])
    """Each model's version. Empty for published forecasts, each of which states its own."""
    scores: list[Score]
    months: list[MonthScore]
    calibration: list[CalibrationBin]
    roster_scores: list[RosterScore] = []
    """Empty unless rosters were scored. For each event, `scores` has the weaker kind's score."""
    notes: list[Note] = []

    @property
    def season_range(self) -> str:
        """The seasons as text, such as "2016-2019,2021"."""
        return format_year_ranges(self.seasons)

    @property
    def models(self) -> list[str]:
        """The names of the scored models, in the order of `scores`."""
        return list(dict.fromkeys(score.model for score in self.scores))

    def get_score(self, model: str, event: Event, measure: Measure) -> Score | None:
        """Return `model`'s score for `event` under `measure`, or None if there is none."""
        key = (model, event, measure)
        return next(
            (score for score in self.scores if (score.model, score.event, score.measure) == key),
            None,
        )

    @property
    def roster_kinds(self) -> list[RosterKind]:
        """The kinds of roster in `roster_scores`, in order."""
        return list(dict.fromkeys(score.rosters for score in self.roster_scores))

    def get_roster_score(self, kind: RosterKind, event: Event) -> RosterScore | None:
        """Return the score for `event` with the rosters of `kind`, or None if there is none."""
        return next(
            (
                score
                for score in self.roster_scores
                if (score.rosters, score.event) == (kind, event)
            ),
            None,
        )

    def list_month_scores(self, score: Score) -> list[MonthScore]:
        """Return the monthly scores with the same model, event and measure as `score`."""
        key = (score.model, score.event, score.measure)
        return [
            month_score
            for month_score in self.months
            if (month_score.model, month_score.event, month_score.measure) == key
        ]

    def list_calibration_bins(self, model: str, event: Event) -> list[CalibrationBin]:
        """Return `model`'s calibration bins for `event`."""
        return [
            calibration_bin
            for calibration_bin in self.calibration
            if (calibration_bin.model, calibration_bin.event) == (model, event)
        ]


class MlbComparison(Report):
    """How far Pennant's win probabilities are from MLB's, after each play of recorded games.

    The two teams are assumed to be equally strong, as they are in MLB's figures.
    """

    games: int = Field(examples=[1])
    plays: int = Field(examples=[75])
    mean_difference: float = Field(examples=[0.01])
    largest_difference: float = Field(examples=[0.04])


class LiveScorecard(Report):
    """The calibration of in-game odds, taken at the start of each half-inning."""

    main_table: ClassVar[str] = "calibration"

    seasons: str = Field(examples=["2016-2026"])
    games: int = Field(examples=[22000])
    calibration: list[CalibrationBin]
    mlb: MlbComparison | None

    @property
    def max_calibration_error(self) -> float:
        """The largest difference between `observed` and `expected` in any calibration bin."""
        return max(
            abs(calibration_bin.observed - calibration_bin.expected)
            for calibration_bin in self.calibration
        )


class Accuracy(Report):
    """How accurate the forecasts have been, in backtests and as published here."""

    main_table: ClassVar[str] = "all_scores"

    backtests: list[Scorecard]
    """The output of `pennant backtest` for the seasons whose scores ship with Pennant."""
    published: Scorecard
    """The forecasts that this installation published on their own day, whose outcome is known."""
    live: LiveScorecard
    """The output of `pennant backtest-live`."""
    demo: bool = False

    @property
    def all_scores(self) -> list[dict[str, Any]]:
        """A row for each score of the backtests and of the published forecasts."""
        scorecards = [
            *(("backtest", scorecard) for scorecard in self.backtests),
            ("published", self.published),
        ]
        return [
            {"kind": kind, "seasons": scorecard.season_range} | score.model_dump(mode="json")
            for kind, scorecard in scorecards
            for score in scorecard.scores
        ]


class FittedConstant(Report):
    """One of a model's constants: its value from this fit, and the value that Pennant uses."""

    name: str
    fitted: float
    in_use: float


class InningRatesFit(Report):
    """The inning model's rates as fitted on some seasons."""

    seasons: str
    constants: list[FittedConstant]


class ConstantsFit(Report):
    """The calibrated model's constants as fitted on some seasons, and its log losses there."""

    main_table: ClassVar[str] = "constants"

    seasons: str
    constants: list[FittedConstant]
    next_game: float
    """The mean log loss of each game's pregame forecast."""
    later_games: float
    """The mean log loss of the remaining games, as forecast on a few days of each season."""


class RosterConstantsFit(Report):
    """The roster projection's constants as fitted on some seasons, and its errors there."""

    main_table: ClassVar[str] = "constants"

    seasons: str
    constants: list[FittedConstant]
    cross_validated_rmse: dict[RosterKind, float]
    """The error in final wins, with each season predicted by team weights fitted on the others."""
