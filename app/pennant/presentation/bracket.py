"""Lays out a forecast's postseason bracket by league and round."""

from itertools import chain
from typing import NamedTuple

from pennant.league.games import Round
from pennant.league.rules import Rules
from pennant.league.stages import ROUND_STAGES, ClinchStatus
from pennant.presentation.formatting import format_score
from pennant.presentation.stages import get_stage_odds
from pennant.reports.forecast import Forecast, SeriesForecast, TeamForecast


class BracketMatchup(NamedTuple):
    """One series of the bracket.

    `is_confirmed` is True if both teams have clinched their place in it, and False if the pairing
    is only projected.
    """

    series: SeriesForecast
    title: str
    is_confirmed: bool

    @property
    def team_codes(self) -> set[str]:
        """The codes of the two teams."""
        return {side.team for side in self.series.sides}

    @property
    def has_started(self) -> bool:
        """Whether either team has won a game of the series."""
        return any(side.wins for side in self.series.sides)

    @property
    def shows_wins(self) -> bool:
        """Whether there is a score to show: a game won, or a head start in a confirmed series."""
        return self.has_started or (self.is_confirmed and self.series.sides[0].head_start > 0)

    @property
    def is_over(self) -> bool:
        """Whether either team has won the series."""
        return any(2 * side.total_wins > self.series.best_of for side in self.series.sides)


class BracketRound(NamedTuple):
    """The series of one round, in one league.

    Attributes:
        title: Such as "AL Division Series".
        format_text: Such as "best of 7, reseeded".
        slots: The series from top to bottom. None is an empty slot, such as that of a bye.
        fan_in: How many consecutive slots lead to each slot of the next round: 1 or 2, or 0 if
            they do not form a tree and so no connectors are drawn.
    """

    title: str
    format_text: str
    slots: list[BracketMatchup | None]
    fan_in: int = 0


class BracketLayout(NamedTuple):
    """The bracket as a page displays it.

    Attributes:
        sections: Each league's rounds, followed by the final. A single league's final is among its
            rounds.
        shows_seeds: Whether to display seeds, which is True if any league has wild cards.
        has_reseeding: Whether any round is reseeded.
        has_head_start: Whether a team starts any series with a lead.
    """

    sections: list[list[BracketRound]]
    shows_seeds: bool
    has_reseeding: bool
    has_head_start: bool

    @property
    def has_projected_series(self) -> bool:
        """Whether any pairing is not yet confirmed."""
        rounds = chain.from_iterable(self.sections)
        return any(slot and not slot.is_confirmed for round in rounds for slot in round.slots)


def build_bracket_layout(forecast: Forecast, rules: Rules) -> BracketLayout:
    """Group the series of `forecast.bracket` by league and round."""
    league_codes = [league.code for league in rules.leagues]
    sections = [_build_rounds(forecast, rules, league) for league in (*league_codes, None)]
    if len(league_codes) == 1:
        sections = [[*chain.from_iterable(sections)]]
    return BracketLayout(
        [_align_rounds(rounds) for rounds in sections if rounds],
        shows_seeds=any(league.format.wild_card_count for league in rules.leagues),
        has_reseeding=any(league.format.reseeded_rounds for league in rules.leagues),
        has_head_start=any(series.sides[0].head_start for series in forecast.bracket),
    )


def find_latest_matchup(forecast: Forecast, rules: Rules, team_code: str) -> BracketMatchup | None:
    """Return the last series of `team_code` whose pairing is confirmed, or None."""
    team_series = [
        series for series in forecast.bracket if team_code in {side.team for side in series.sides}
    ]
    team_series.sort(key=lambda series: series.round.order)
    confirmed_series = [series for series in team_series if _is_confirmed(series, forecast, rules)]
    return _build_matchup(confirmed_series[-1], forecast, rules) if confirmed_series else None


def find_pending_matchup(
    forecast: Forecast, rules: Rules, team: TeamForecast
) -> BracketMatchup | None:
    """Return the series that `team` has reached whose opponent is not yet known, or None."""
    for series in forecast.bracket if forecast.is_postseason else ():
        has_reached = (
            get_stage_odds(team, ROUND_STAGES[series.round]).clinch_status is ClinchStatus.CLINCHED
        )
        is_participant = team.team in {side.team for side in series.sides}
        if is_participant and has_reached and not _is_confirmed(series, forecast, rules):
            return _build_matchup(series, forecast, rules)
    return None


def _build_rounds(forecast: Forecast, rules: Rules, league_code: str | None) -> list[BracketRound]:
    """Build the rounds of the league `league_code`, or of the final if it is None."""
    matchups_by_round: dict[Round, list[BracketMatchup]] = {}
    for series in forecast.bracket:
        if series.league == league_code:
            matchups_by_round.setdefault(series.round, []).append(
                _build_matchup(series, forecast, rules)
            )
    return [
        BracketRound(matchups[0].title, _describe_format(matchups[0].series, rules), [*matchups])
        for matchups in matchups_by_round.values()
    ]


def _align_rounds(rounds: list[BracketRound]) -> list[BracketRound]:
    """Return `rounds` with each series in a slot beside the series that its winner plays next."""
    aligned_rounds = rounds[-1:]
    for round in reversed(rounds[:-1]):
        matchups = [*filter(None, round.slots)]
        feeder_groups: list[list[BracketMatchup | None]] = [
            [matchup for matchup in matchups if slot and matchup.team_codes & slot.team_codes]
            for slot in aligned_rounds[0].slots
        ]
        fan_in = max(map(len, feeder_groups))
        if sum(map(len, feeder_groups)) == len(matchups):
            slots = [slot for group in feeder_groups for slot in [*group, None, None][:fan_in]]
            aligned_rounds.insert(0, round._replace(slots=slots, fan_in=fan_in))
        else:
            aligned_rounds.insert(0, round)
    return aligned_rounds


def _describe_format(series: SeriesForecast, rules: Rules) -> str:
    phrases = ["one game" if series.best_of == 1 else f"best of {series.best_of}"]
    if head_start := series.sides[0].head_start:
        phrases.append(f"from {format_score(head_start, 0)}")
    if series.round in _list_reseeded_rounds(series, rules):
        phrases.append("reseeded")
    return ", ".join(phrases)


def _list_reseeded_rounds(series: SeriesForecast, rules: Rules) -> list[Round]:
    """Return the reseeded rounds of the league of `series`, up to and including its own."""
    rounds = rules.get_league(series.league).format.reseeded_rounds if series.league else []
    return [round for round in rounds if round.order <= series.round.order]


def _build_matchup(series: SeriesForecast, forecast: Forecast, rules: Rules) -> BracketMatchup:
    round_name = rules.get_round_name(series.round).name
    title = (
        f"{series.league} {round_name}" if series.league and len(rules.leagues) > 1 else round_name
    )
    return BracketMatchup(series, title, _is_confirmed(series, forecast, rules))


def _is_confirmed(series: SeriesForecast, forecast: Forecast, rules: Rules) -> bool:
    team_codes, stage = {side.team for side in series.sides}, ROUND_STAGES[series.round]
    statuses = [getattr(team.status, stage) for team in forecast.teams if team.team in team_codes]
    # A league's pairings can change until its tiebreaker games are played.
    league_statuses = [team.status for team in forecast.teams if team.league == series.league]
    has_unresolved_tie = any(
        ClinchStatus.OPEN in (status.division, status.playoffs) for status in league_statuses
    )
    return (
        forecast.is_postseason
        and not has_unresolved_tie
        and set(statuses) == {ClinchStatus.CLINCHED}
        and all(
            _is_rank_decided(side.seed, round, series.league, forecast)
            for round in _list_reseeded_rounds(series, rules)
            for side in series.sides
        )
    )


def _is_rank_decided(seed: int, round: Round, league_code: str | None, forecast: Forecast) -> bool:
    """Return whether the rank of `seed` among the teams that reach `round` can no longer change.

    It cannot if the undecided teams are all seeded above it, or all below it.
    """
    undecided_seeds = [
        other_seed
        for team in forecast.teams
        if team.league == league_code
        and getattr(team.status, ROUND_STAGES[round]) is ClinchStatus.OPEN
        for other_seed, probability in enumerate(team.seeds, 1)
        if probability
    ]
    return len({other_seed < seed for other_seed in undecided_seeds}) < 2
