"""Display labels for a season's stages, and the display form of a team's odds of one."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from pennant.league.formats import SecondPlace
from pennant.league.games import Round
from pennant.league.rules import Rules
from pennant.league.stages import ROUND_STAGES, ClinchStatus, Stage
from pennant.presentation.formatting import MISSING, format_odds
from pennant.reports.forecast import Forecast, TeamForecast
from pennant.reports.history import SeasonHistory
from pennant.text import join_with_and

SHADE_COUNT = 10

_SORT_OFFSET_BY_STATUS = {
    ClinchStatus.CLINCHED: 1,
    ClinchStatus.OPEN: 0,
    ClinchStatus.ELIMINATED: -1,
}
_BADGE_LETTERS = {Stage.PLAYOFFS: "x", Stage.DIVISION: "y", Stage.BYE: "z"}


class DisplayOdds(NamedTuple):
    """A team's simulated probability of reaching a stage, with its clinch status.

    Only a proven clinch or elimination is displayed as 100% or 0%. `clinch_status` is None if the
    team's league does not have the stage, or if its odds are withheld.
    """

    probability: float
    clinch_status: ClinchStatus | None = ClinchStatus.OPEN

    @property
    def text(self) -> str:
        """The odds as a percentage, or `MISSING` if the stage does not apply."""
        if self.clinch_status is None:
            return MISSING
        if self.clinch_status is ClinchStatus.OPEN:
            return format_odds(self.probability)
        return "100%" if self.clinch_status is ClinchStatus.CLINCHED else "0%"

    @property
    def css_classes(self) -> str:
        """The CSS classes of the table cell: shade-0 to shade-10, and the clinch status."""
        return f"shade-{round(SHADE_COUNT * self.probability)} {self.clinch_status or ''}"

    @property
    def sort_key(self) -> float:
        """A sort key that puts a clinch above any simulated odds, and an elimination below."""
        return (
            round(self.probability, 6)
            + _SORT_OFFSET_BY_STATUS[self.clinch_status or ClinchStatus.ELIMINATED]
        )


class StageLabels(NamedTuple):
    """The display text for a stage, in each grammatical form that pages need.

    Attributes:
        heading: A column heading, such as "Make playoffs".
        short_heading: A heading for a narrow column, such as "Playoffs".
        verb_phrase: Follows "to", such as "make the playoffs".
        noun_phrase: Follows "clinched", such as "a playoff spot".
        adjective: Precedes "odds", such as "playoff".
    """

    heading: str
    short_heading: str
    verb_phrase: str
    noun_phrase: str
    adjective: str


class Badge(NamedTuple):
    """The clinch or elimination letter beside a team in the standings, and its explanation."""

    letter: str
    description: str


_DEFAULT_LABELS = {
    Stage.PLAYOFFS: StageLabels(
        "Make playoffs", "Playoffs", "make the playoffs", "a playoff spot", "playoff"
    ),
    Stage.DIVISION: StageLabels(
        "Win division", "Division", "win the division", "the division", "division"
    ),
    Stage.WILD_CARD: StageLabels(
        "Wild card", "Wild card", "take a wild card", "a wild card", "wild-card"
    ),
    Stage.BYE: StageLabels("Earn bye", "Bye", "earn a bye", "a bye", "bye"),
    Stage.PENNANT: StageLabels(
        "Win pennant", "Pennant", "win the pennant", "the pennant", "pennant"
    ),
}
_FIRST_PLACE_LABELS = StageLabels(
    "Finish first", "First", "finish first", "first place", "first-place"
)
# `Stage.WILD_CARD` is any berth without a division title, which includes that of a runner-up.
_RUNNER_UP_LABELS = StageLabels(
    "2nd or wild card",
    "2nd or WC",
    "get in as a runner-up or wild card",
    "a spot as a runner-up or wild card",
    "runner-up or wild-card",
)


@cache
def get_labels_by_stage(rules: Rules) -> dict[Stage, StageLabels]:
    """Return the labels of each of `rules.distinct_stages`, in that order.

    A stage that is equivalent to qualifying, as the pennant was before 1969, is listed once, under
    the key `Stage.PLAYOFFS`.
    """
    all_labels = build_all_stage_labels(rules)
    return {
        stage: all_labels[rules.qualifying_stage if stage is Stage.PLAYOFFS else stage]
        for stage in rules.distinct_stages
    }


def get_stage_labels(stage: Stage, rules: Rules) -> StageLabels:
    """Return the labels of `stage`, or those of `Stage.PLAYOFFS` if it is not distinct."""
    labels_by_stage = get_labels_by_stage(rules)
    return labels_by_stage.get(stage, labels_by_stage[Stage.PLAYOFFS])


def build_all_stage_labels(rules: Rules) -> dict[Stage, StageLabels]:
    """Build the labels of every stage, distinct or not, using the round names in `rules`."""
    round_labels = {
        ROUND_STAGES[round]: StageLabels(
            f"Reach {short_name}",
            short_name,
            f"reach the {name}",
            f"a place in the {name}",
            short_name,
        )
        for round, name, short_name in rules.round_names
    }
    labels = round_labels | _DEFAULT_LABELS
    if not any(league.has_divisions for league in rules.leagues):
        labels[Stage.DIVISION] = _FIRST_PLACE_LABELS
    if any(league.format.second_place is SecondPlace.RUNNER_UP for league in rules.leagues):
        labels[Stage.WILD_CARD] = _RUNNER_UP_LABELS
    if rules.final:
        name = rules.get_round_name(Round.WORLD_SERIES).name
        labels[Stage.CHAMPION] = StageLabels(
            f"Win {name}", "Title", f"win the {name}", "the title", "title"
        )
        if len(rules.leagues) == 1:
            labels[Stage.PENNANT] = round_labels[Stage.PENNANT]._replace(short_heading="Final")
    return labels


def list_daily_odds(history: SeasonHistory, team_code: str, stage: Stage) -> list[DisplayOdds]:
    """Return `team_code`'s odds of `stage` on each day of `history`."""
    daily_values = zip(
        history.list_odds(team_code, stage),
        history.list_clinch_statuses(team_code, stage),
        strict=True,
    )
    return [
        DisplayOdds(probability or 0, clinch_status or ClinchStatus.OPEN)
        for probability, clinch_status in daily_values
    ]


def get_stage_odds(team: TeamForecast, stage: Stage) -> DisplayOdds:
    """Return `team`'s probability and clinch status for `stage`."""
    if (probability := getattr(team.odds, stage)) is None:
        return DisplayOdds(0, None)
    return DisplayOdds(probability, getattr(team.status, stage))


def sort_by_stage_odds(
    teams: Iterable[TeamForecast], stages: Sequence[Stage]
) -> list[TeamForecast]:
    """Return `teams` by descending odds of the last of `stages`, and then of each earlier one."""
    return sorted(
        teams, key=lambda team: [-get_stage_odds(team, stage).sort_key for stage in stages[::-1]]
    )


def build_badges(forecast: Forecast, rules: Rules) -> dict[str, Badge | None]:
    """Return each team's badge (x, y, z or e), or None if it has none, by team code."""
    return {
        team.team: build_badge({Stage(name): status for name, status in team.status}, rules)
        for team in forecast.teams
    }


def build_badge(statuses: Mapping[Stage, ClinchStatus | None], rules: Rules) -> Badge | None:
    """Return the badge of a team whose clinch statuses are `statuses`, or None if it has none."""
    if statuses[Stage.PLAYOFFS] is ClinchStatus.ELIMINATED:
        return Badge("e", "Eliminated")
    labels_by_stage = get_labels_by_stage(rules)
    clinched_stages = [
        stage
        for stage in _BADGE_LETTERS
        if stage in labels_by_stage and statuses.get(stage) is ClinchStatus.CLINCHED
    ]
    if not clinched_stages:
        return None
    # Omit the playoff berth if a higher stage, which implies it, is clinched too.
    noun_phrases = [
        labels_by_stage[stage].noun_phrase for stage in clinched_stages[1:] or clinched_stages
    ]
    return Badge(_BADGE_LETTERS[clinched_stages[-1]], f"Clinched {join_with_and(noun_phrases)}")
