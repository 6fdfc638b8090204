"""The forecast document: each team's odds and projected wins."""

import datetime as dt
from enum import StrEnum
from typing import ClassVar

from pydantic import Field

from pennant.league.games import Round
from pennant.league.rules import Rules
from pennant.league.stages import ROUND_STAGES, ClinchStatus, Stage
from pennant.reports.base import FORMAT_MISMATCH_KIND, DailyReport, Report, TeamReport


class Phase(StrEnum):
    """The phase of the season."""

    PRESEASON = "preseason"
    REGULAR_SEASON = "regular_season"
    POSTSEASON = "postseason"
    COMPLETE = "complete"


class Odds(Report):
    """The fraction of simulated seasons with each outcome; null if the season has no such stage.

    Odds are also null, with a status of `open`, while they are withheld because the postseason does
    not follow the rules. The document then has a note of the kind `postseason_mismatch`.
    """

    division: float | None = Field(examples=[0.52])
    """Wins its division: before 1969 its league, in 1981 either half."""
    wild_card: float | None = Field(examples=[0.46])
    """Reaches the postseason without winning its division."""
    playoffs: float | None = Field(examples=[0.98])
    """Reaches the postseason; before 1969, finishes first."""
    bye: float | None = Field(examples=[0.49])
    """Skips the Wild Card Series."""
    division_series: float | None = Field(examples=[0.78])
    """Plays in the Division Series."""
    league_series: float | None = Field(examples=[0.44])
    """Plays in the League Championship Series."""
    pennant: float | None = Field(examples=[0.25])
    """Wins its league."""
    champion: float | None = Field(examples=[0.13])
    """Wins the World Series."""


class Statuses(Report):
    """Whether the team is proven to have clinched each stage, or to be eliminated from it.

    Odds of 0 or 1 with a status of `open` mean only that every simulated season had the same
    outcome.
    """

    division: ClinchStatus
    wild_card: ClinchStatus | None
    playoffs: ClinchStatus
    bye: ClinchStatus | None
    division_series: ClinchStatus | None
    league_series: ClinchStatus | None
    pennant: ClinchStatus
    champion: ClinchStatus | None


class WinTotals(Report):
    """The distribution of final wins. Entry k of each list is for `fewest` + k wins."""

    fewest: int = Field(examples=[81])
    odds: list[float]
    """The probability of finishing with that total."""
    playoffs: list[float | None]
    """The probability of the postseason given that total; null if no simulated season had it."""


class TeamForecast(TeamReport):
    """One team's record, projected wins and odds."""

    wins: int = Field(examples=[70])
    losses: int = Field(examples=[50])
    ties: int = Field(0, examples=[0])
    """Tied games so far, which count for neither team. The simulation adds none."""
    remaining: int = Field(examples=[42])
    expected_wins: float = Field(examples=[93.6])
    expected_losses: float = Field(examples=[68.4])
    wins_low: int = Field(examples=[89])
    """The low end of the 80% range of final wins: about 10% of seasons end below it."""
    wins_high: int = Field(examples=[98])
    """The high end of that range, which includes both ends."""
    schedule_strength: float | None = Field(examples=[0.492])
    """How often its remaining opponents would beat an average team, at those parks."""
    odds: Odds
    seeds: list[float | None] = Field(examples=[[0.3, 0.19, 0.03, 0.35, 0.08, 0.03]])
    """The probability of each seed in its league, from the first. Each is null if withheld."""
    status: Statuses
    win_totals: WinTotals
    playing_for: Stage | None
    """The nearest stage that is still uncertain, which `swings` measures; null once eliminated.

    It is also null while the odds of that stage are withheld.
    """
    division_rank: int | None = Field(None, examples=[2])
    """Its rank in the day's division standings. Null in a forecast of release 0.1."""

    @property
    def withheld_stages(self) -> set[Stage]:
        """The stages that its league has, but whose odds are withheld."""
        return {
            Stage(name) for name, odds in self.odds if odds is None and getattr(self.status, name)
        }


class GameForecast(Report):
    """An upcoming game's odds, and how much its result matters."""

    id: str = Field(examples=["745713"])
    date: dt.date
    start: dt.datetime | None
    round: Round
    home: str = Field(examples=["CWS"])
    away: str = Field(examples=["NYY"])
    home_starter: str | None
    away_starter: str | None
    home_win: float = Field(examples=[0.27])
    """The probability that the home team wins."""
    stakes: float | None = Field(examples=[0.011])
    """The result's total effect on the two teams' playoff odds; in the postseason, title odds.

    Null while those odds are withheld.
    """
    swings: dict[str, float] = Field(examples=[{"NYY": -0.081, "BAL": 0.074}])
    """By team, how much a home win raises its odds of the stage that it is `playing_for`.

    That is its odds in the what-if that picks the home team, minus those in the one that picks the
    visitor. A team is omitted when the difference is within simulation noise.
    """
    simulations: int | None = Field(None, examples=[50_000])
    """The number of seasons simulated for `stakes` and `swings`.

    With 50,000 they equal the what-if's exactly. Null in a forecast of release 0.1, which also
    counted the result's effect on the two teams' ratings.
    """


class SeriesSide(Report):
    """One of the two teams in a postseason series."""

    team: str
    seed: int
    wins: int
    """Games actually won in this series so far."""
    odds: float
    """The probability of winning the series, if these two teams meet."""
    head_start: int = 0
    """The wins with which a rules file lets this team start the series, in addition to `wins`."""

    @property
    def total_wins(self) -> int:
        """The wins that count toward the series: those played, and any head start."""
        return self.wins + self.head_start


class SeriesForecast(Report):
    """One series of the likeliest postseason bracket."""

    round: Round
    league: str | None
    """Null for the World Series."""
    best_of: int
    """The maximum number of games, plus any head start. A majority of it wins the series."""
    sides: tuple[SeriesSide, SeriesSide]
    """The team with the home advantage comes first."""


class FinalPairing(Report):
    """Two teams that may meet in the World Series, or in a custom league's final."""

    first: str = Field(examples=["NYY"])
    """The team of the first league."""
    second: str = Field(examples=["LAD"])
    odds: float = Field(examples=[0.081])
    """The probability that these two teams meet in the final."""
    first_wins: float = Field(examples=[0.47])
    """The probability that the first team wins the final, if they meet."""


class Tiebreak(Report):
    """How a real tie in the final standings was broken."""

    teams: list[str] = Field(examples=[["ARI", "ATL", "NYM"]])
    winner: str = Field(examples=["ATL"])
    step: str = Field(examples=["sweep"])


class TiePlayoff(Report):
    """A game or series added to the regular season, between two teams that finished tied."""

    teams: tuple[str, str] = Field(examples=[["LAD", "SF"]])
    wins: tuple[int, int] = Field(examples=[[0, 1]])
    """Games won in it so far, in the order of `teams`."""
    best_of: int = Field(examples=[3])
    prize: Stage
    """`division` if they tied for first place, and `playoffs` if for another berth."""

    @property
    def is_over(self) -> bool:
        """Whether either team has won a majority of `best_of` games."""
        return 2 * max(self.wins) > self.best_of


class Pick(Report):
    """A what-if's chosen winner of one game."""

    game: str = Field(examples=["745713"])
    winner: str = Field(examples=["NYY"])


class SeriesPick(Report):
    """A what-if's team that wins, or loses, every game of a round that is not played or picked."""

    round: Round
    """`regular` for a playoff to break a tie. To win a round is to win the earlier ones too."""
    team: str = Field(examples=["TEX"])
    wins: bool = True


class Adjustment(Report):
    """A team whose strength a what-if changed, in wins per 162 games against average opposition."""

    team: str = Field(examples=["SEA"])
    model_wins: float = Field(examples=[84.6])
    """The model's own estimate."""
    wins: float = Field(examples=[87.6])
    """The strength that was simulated."""
    added_wins: float | None = Field(None, examples=[1.0])
    """The real wins that the change is expected to add in its remaining regular-season games."""


class Forecast(DailyReport):
    """Every team's odds and projected wins, from simulating the rest of the season."""

    model: str = Field(examples=["calibrated"])
    model_version: int
    simulations: int = Field(examples=[1_000_000])
    seed: int = Field(examples=[20240812])
    inputs_digest: str
    """A hash of the games that the forecast was computed from."""
    phase: Phase
    picks: list[Pick] = []
    """The games whose winners were chosen, in a what-if."""
    series_picks: list[SeriesPick] = []
    """The series whose results were chosen, in a what-if."""
    adjustments: list[Adjustment] = []
    """Empty unless a what-if changed some teams' strengths."""
    teams: list[TeamForecast]
    games: list[GameForecast]
    """The games of the next day that has any."""
    bracket: list[SeriesForecast]
    """The likeliest postseason: seeded by the odds, with each favorite advancing."""
    tiebreaks: list[Tiebreak]
    """Empty until the regular season is over."""
    tie_playoffs: list[TiePlayoff] = []
    """The ties that go to extra games, played or not. Empty in a forecast of release 0.1."""
    finals: list[FinalPairing] = []
    """The ten likeliest pairings of the World Series. Empty in a forecast of release 0.1."""

    @property
    def is_postseason(self) -> bool:
        """Whether the regular season is over: the postseason is under way or complete."""
        return self.phase in (Phase.POSTSEASON, Phase.COMPLETE)

    @property
    def is_field_set(self) -> bool:
        """Whether the regular season is over and any tie for a berth has been played off."""
        return self.is_postseason and all(
            team.status.playoffs is not ClinchStatus.OPEN for team in self.teams
        )

    @property
    def withheld_stages(self) -> set[Stage]:
        """The stages whose odds are withheld for any team."""
        if not any(note.kind == FORMAT_MISMATCH_KIND for note in self.notes):
            return set()
        return {stage for team in self.teams for stage in team.withheld_stages}

    def get_headline_stage(self, rules: Rules) -> Stage:
        """Return the stage to feature: the playoffs until the field is set, then the last stage.

        If that stage is withheld, it is the latest one that is not, if any.
        """
        stage = rules.last_stage if self.is_field_set else Stage.PLAYOFFS
        withheld_stages = self.withheld_stages
        candidates = (stage, *reversed(ROUND_STAGES.values()), Stage.DIVISION)
        available_stages = set(rules.distinct_stages) - withheld_stages
        return next(filter(available_stages.__contains__, candidates), stage)


class LiveForecast(Forecast):
    """A forecast that also counts today's scoreboard. It is never archived."""

    is_live: ClassVar[bool] = True
