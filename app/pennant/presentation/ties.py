"""Describes ties in the final standings, whether broken by rule or by a playoff."""

from collections.abc import Sequence

from pennant.league.formats import Step
from pennant.league.games import Round
from pennant.league.rules import Rules
from pennant.league.stages import Stage
from pennant.presentation.formatting import format_score, format_team_names
from pennant.presentation.stages import build_all_stage_labels
from pennant.reports.forecast import Forecast, GameForecast, Phase, Tiebreak, TiePlayoff

_STEP_PHRASES = {
    Step.SWEEP: "by winning the season series against each of the others",
    Step.HEAD_TO_HEAD: "on their head-to-head record",
    Step.DIVISION_RECORD: "on their record within the division",
    Step.LEAGUE_RECORD: "on their record within the league",
    Step.SECOND_HALF: "on their league record after the All-Star break",
    Step.EXTENDED_SECOND_HALF: "on their league record, reaching back past the All-Star break",
    Step.LAST_DIVISION_GAMES: "on their last games within the division",
    Step.LOT: "by lot",
    Step.EXTRA_GAME: "on the field",
}
_SERIES_LENGTH_LABELS = {1: "one-game", 3: "best-of-three", 5: "best-of-five", 7: "best-of-seven"}


def describe_ties(
    tiebreaks: Sequence[Tiebreak], playoffs: Sequence[TiePlayoff], rules: Rules
) -> list[str]:
    """Return a sentence for each of `playoffs`, then one for each other tie in `tiebreaks`."""
    playoff_team_sets = [set(playoff.teams) for playoff in playoffs]
    return [
        *(describe_tie_playoff(playoff, rules) for playoff in playoffs),
        *(
            _describe_tiebreak(tiebreak, rules)
            for tiebreak in tiebreaks
            if set(tiebreak.teams) not in playoff_team_sets
        ),
    ]


def describe_tie_playoff(playoff: TiePlayoff, rules: Rules) -> str:
    """Return a sentence on what `playoff` decides, its length and its score."""
    (leader_wins, leader_code), (trailer_wins, _) = sorted(
        zip(playoff.wins, playoff.teams, strict=True)
    )[::-1]
    tied_names = format_team_names(map(rules.get_team, playoff.teams))
    tie_clause = f"{tied_names} finished tied for {_describe_stake(playoff, rules)}"
    leader_name, score = f"the {rules.get_team(leader_code).nickname}", format_score(*playoff.wins)
    series_name = (
        f"{_SERIES_LENGTH_LABELS.get(playoff.best_of, f'best-of-{playoff.best_of}')} playoff"
    )
    if playoff.is_over:
        score_suffix = f", {score}" if leader_wins > 1 else ""
        return f"{tie_clause}, and {leader_name} won the {series_name}{score_suffix}."
    if not leader_wins:
        return f"{tie_clause}, and meet in a {series_name}."
    if leader_wins == trailer_wins:
        return f"{tie_clause}, and their {series_name} is tied at {score}."
    return f"{tie_clause}, and {leader_name} lead their {series_name} {score}."


def build_tie_playoff_labels(forecast: Forecast, rules: Rules) -> dict[str, str]:
    """Return a label of what each upcoming tiebreaker game decides, by game ID."""
    stakes_by_pair = {
        frozenset(playoff.teams): _describe_stake(playoff, rules)
        for playoff in forecast.tie_playoffs
    }
    return {
        game.id: f"Playoff for {stake}"
        for game in forecast.games
        if _is_tiebreaker_game(game, forecast)
        and (stake := stakes_by_pair.get(frozenset((game.home, game.away))))
    }


def _is_tiebreaker_game(game: GameForecast, forecast: Forecast) -> bool:
    return forecast.phase is Phase.POSTSEASON and game.round is Round.REGULAR


def _describe_stake(playoff: TiePlayoff, rules: Rules) -> str:
    team_code = playoff.teams[0]
    if playoff.prize is Stage.DIVISION:
        return f"first place in the {rules.get_division_title(team_code)}"
    if Stage.WILD_CARD in rules.get_league_stages(rules.get_team_league(team_code)):
        return build_all_stage_labels(rules)[Stage.WILD_CARD].noun_phrase
    return "a berth"


def _describe_tiebreak(tiebreak: Tiebreak, rules: Rules) -> str:
    step_phrase = _STEP_PHRASES[Step[tiebreak.step.upper()]]
    tied_names = format_team_names(map(rules.get_team, tiebreak.teams))
    winner_name = format_team_names([rules.get_team(tiebreak.winner)])
    return f"{tied_names} finished tied. {winner_name} came out ahead {step_phrase}."
