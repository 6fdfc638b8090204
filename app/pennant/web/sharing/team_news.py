"""Describes one team's day: its results, any clinch or elimination, and its change in odds."""

from pennant.league.games import Game, Status
from pennant.league.season import Season
from pennant.league.stages import ClinchStatus
from pennant.presentation.events import describe_status
from pennant.presentation.formatting import format_points, format_score
from pennant.presentation.odds_changes import MIN_VISIBLE_CHANGE
from pennant.presentation.stages import get_labels_by_stage, get_stage_odds
from pennant.reports.events import EventKind
from pennant.text import join_with_and
from pennant.web.view_models.team import TeamView

# A day without a game gets an entry if the team's probability changed this much.
MIN_IDLE_DAY_CHANGE = 0.01

_PAST_TENSES = {"clinch": "clinched", "reach": "reached", "are": "were"}


class TeamNews:
    """The text of a team's feed entry for one day, with the same figures as its page."""

    def __init__(self, team_view: TeamView, season: Season) -> None:
        self._team_view, self._labels_by_stage = team_view, get_labels_by_stage(team_view.rules)
        self._games = [
            game
            for game in season.results
            if game.finished == team_view.forecast.date and team_view.code in game.pair
        ]
        self._suspended_games = [
            game
            for game in season.games
            if game.date == team_view.forecast.date
            and team_view.code in game.pair
            and (game.status is Status.SUSPENDED or (game.finished or game.date) > game.date)
        ]
        self._day_change = team_view.odds_changes.get("day", 0)
        self.events = [
            event for event in team_view.game_night.events if event.team == team_view.code
        ]

    @property
    def is_notable(self) -> bool:
        """Whether the team played, has an event, or moved by `MIN_IDLE_DAY_CHANGE`."""
        return bool(self._games or self.events) or abs(self._day_change) >= MIN_IDLE_DAY_CHANGE

    @property
    def headline(self) -> str:
        """One line: "The Tigers beat the Orioles 4–3. Playoff odds: 69.5% (+28.3)"."""
        team_view, status_phrases = self._team_view, self._describe_status_changes()
        result_clause = f"The {team_view.team_forecast.nickname} {self._describe_results()}"
        if status_phrases:
            return f"{result_clause}, {'and' if self._games else 'but'} {status_phrases[0]}"
        odds = get_stage_odds(team_view.team_forecast, team_view.game_night.stage)
        if odds.clinch_status is not ClinchStatus.OPEN:
            return result_clause
        change_text = (
            f" ({format_points(self._day_change)})"
            if abs(self._day_change) >= MIN_VISIBLE_CHANGE
            else ""
        )
        adjective = self._labels_by_stage[team_view.game_night.stage].adjective
        return (
            f"{result_clause}. {adjective[0].upper()}{adjective[1:]} odds: {odds.text}{change_text}"
        )

    @property
    def summary(self) -> str:
        """A paragraph: the results, its events, the odds change and the standing."""
        team_view = self._team_view
        sentences = [f"The {team_view.team_forecast.nickname} {self._describe_results()}."]
        sentences += (event.text for event in self.events)
        if explanation := team_view.game_night.explain_change(team_view.code, "day"):
            sentences.append(explanation.sentence)
        return " ".join([*sentences, team_view.summary])

    def _describe_results(self) -> str:
        phrases = [*map(self._describe_game, self._games)]
        phrases += (
            f"had a game with the {self._get_opponent_nickname(game)} suspended"
            for game in self._suspended_games
        )
        return join_with_and(phrases) or "did not play"

    def _get_opponent_nickname(self, game: Game) -> str:
        team_view = self._team_view
        return team_view.rules.get_team(game.get_opponent(team_view.code)).nickname

    def _describe_game(self, game: Game) -> str:
        team_view = self._team_view
        verb = {team_view.code: "beat", None: "tied"}.get(game.winner, "lost to")
        score = format_score(game.home_score, game.away_score)
        return f"{verb} the {self._get_opponent_nickname(game)} {score}"

    def _describe_status_changes(self) -> list[str]:
        """Return a verb phrase in the past tense for each clinch or elimination in `events`."""
        rules = self._team_view.rules
        phrases = (
            describe_status(event.kind, event.stage, [rules.get_team(event.team)], rules)
            for event in self.events
            if event.kind is not EventKind.ODDS_CHANGED
        )
        verbs_and_objects = (phrase.split(" ", 1) for phrase in phrases)
        return [f"{_PAST_TENSES.get(verb, verb)} {rest}" for verb, rest in verbs_and_objects]
