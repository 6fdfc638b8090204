"""Explains the change in a team's odds, as a sentence and as a waterfall chart."""

from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from pennant.league.rules import Rules
from pennant.league.stages import Stage
from pennant.presentation.formatting import format_decimal, format_score
from pennant.presentation.stages import DisplayOdds, get_stage_labels, get_stage_odds
from pennant.reports.forecast import Forecast, TeamForecast
from pennant.reports.odds_changes import Cause, MovePart, Moves, TeamMove
from pennant.reports.schedule import SeasonGame
from pennant.text import format_possessive, join_with_and

MAX_MOVERS = 6
MIN_NOTABLE_CHANGE = 0.005

MAX_RIVALS = 4
MAX_TRANSACTIONS = 5
MAX_FACTORS_IN_SENTENCE = 3
MAX_EVIDENCE_FACTORS = 4
# The smallest change in probability that rounds to 0.1 percentage points.
MIN_VISIBLE_CHANGE = 0.0005


class OddsMover(NamedTuple):
    """A team whose odds changed, with its current odds and the change in probability."""

    team: TeamForecast
    odds: DisplayOdds
    change: float


def get_odds_by_team(forecast: Forecast, stage: Stage) -> dict[str, DisplayOdds]:
    """Return every team's odds of `stage`, by team code."""
    return {team.team: get_stage_odds(team, stage) for team in forecast.teams}


def compute_odds_changes(
    forecast: Forecast, earlier_forecast: Forecast, stage: Stage
) -> dict[str, float]:
    """Return each team's probability of `stage` minus that in `earlier_forecast`, by team code.

    The change is 0 if either probability is missing.
    """
    earlier_odds = get_odds_by_team(earlier_forecast, stage)
    return {
        team_code: current_odds.probability - earlier_odds[team_code].probability
        if current_odds.clinch_status and earlier_odds[team_code].clinch_status
        else 0
        for team_code, current_odds in get_odds_by_team(forecast, stage).items()
    }


def find_daily_movers(
    forecast: Forecast, earlier_forecast: Forecast | None, rules: Rules
) -> list[OddsMover]:
    """Return the teams whose headline-stage odds changed most since `earlier_forecast`.

    The list is empty if `earlier_forecast` is None, or if no game has ended since, because any
    change is then only simulation noise.
    """
    if earlier_forecast is None or earlier_forecast.games_played == forecast.games_played:
        return []
    return find_movers(forecast, earlier_forecast, forecast.get_headline_stage(rules))


def find_movers(forecast: Forecast, earlier_forecast: Forecast, stage: Stage) -> list[OddsMover]:
    """Return the result of `select_top_movers` for the changes since `earlier_forecast`."""
    return select_top_movers(
        forecast, compute_odds_changes(forecast, earlier_forecast, stage), stage
    )


def select_top_movers(
    forecast: Forecast, change_by_team: Mapping[str, float], stage: Stage
) -> list[OddsMover]:
    """Return the teams with the largest changes, ordered from largest gain to largest loss.

    There are at most `MAX_MOVERS`, and each changed by at least `MIN_NOTABLE_CHANGE`.
    """
    movers = [
        OddsMover(team, get_stage_odds(team, stage), change_by_team[team.team])
        for team in forecast.teams
    ]
    top_movers = sorted(movers, key=lambda mover: -abs(mover.change))[:MAX_MOVERS]
    notable_movers = [mover for mover in top_movers if abs(mover.change) >= MIN_NOTABLE_CHANGE]
    return sorted(notable_movers, key=lambda mover: -mover.change)


class ChangeFactor(NamedTuple):
    """One cause of a change in odds: one team's games, a transaction, or the change in ratings.

    Attributes:
        label: The text beside its bar, such as "Beat Orioles 4–3".
        phrase: The text within a sentence, such as "their 4–3 win over the Orioles".
        change: The change in probability that is attributed to it.
    """

    label: str
    phrase: str
    change: float


class WaterfallBar(NamedTuple):
    """A row of the waterfall chart. `left`, `width` and `zero` are fractions of the chart width."""

    label: str
    change: float
    left: float
    width: float
    zero: float


class OddsChangeExplanation:
    """Explains the change in `team_code`'s odds that `odds_changes` reports.

    The team's own games are one factor, and so are each rival's.
    """

    def __init__(self, odds_changes: Moves, team_code: str, rules: Rules) -> None:
        self.odds_changes, self._rules = odds_changes, rules
        self.team_change: TeamMove = next(
            team for team in odds_changes.teams if team.team == team_code
        )
        self._games_by_id = {game.id: game for game in odds_changes.games}
        self.factors = self._build_factors()

    @property
    def sentence(self) -> str:
        """The explanation: "The Tigers’ playoff odds rose 28.3 points, to 69.5%. They …"."""
        team_change, adjective = (
            self.team_change,
            get_stage_labels(self.odds_changes.prize, self._rules).adjective,
        )
        subject = f"The {format_possessive(self._get_nickname(team_change.team))} {adjective} odds"
        odds_text = DisplayOdds(team_change.after, team_change.status).text
        if abs(team_change.change) < MIN_VISIBLE_CHANGE:
            opening = f"{subject} stayed at {odds_text}."
        else:
            verb = "rose" if team_change.change > 0 else "fell"
            opening = (
                f"{subject} {verb} {_format_points(team_change.change)} points, to {odds_text}."
            )
        return " ".join(
            filter(None, [opening, self._describe_factors(), self._describe_remainder()])
        )

    @property
    def is_notable(self) -> bool:
        """Whether the total or any one factor is at least 0.1 percentage points in size."""
        changes = [self.team_change.change, *(factor.change for factor in self.factors)]
        return max(map(abs, changes)) >= 2 * MIN_VISIBLE_CHANGE

    @property
    def bars(self) -> list[WaterfallBar]:
        """The waterfall chart: a bar per factor, starting where the last ended, then the total.

        An "Everything else" bar holds the remainder, so that the displayed figures sum to the
        total.
        """
        steps = [(factor.label, _round_for_display(factor.change)) for factor in self.factors]
        total = _round_for_display(self.team_change.change)
        if self._remainder:
            steps.append(("Everything else", self._remainder))
        running_totals = [*accumulate((change for _, change in steps), initial=0.0)]
        low, span = min(running_totals), max(running_totals) - min(running_totals) or 1
        rows = zip([*steps, ("In all", total)], [*running_totals[:-1], 0], strict=True)
        return [
            WaterfallBar(
                label,
                change,
                (min(start, start + change) - low) / span,
                abs(change) / span,
                -low / span,
            )
            for (label, change), start in rows
        ]

    @property
    def _remainder(self) -> float:
        """The displayed total minus the sum of the displayed factors."""
        factor_sum = sum(_round_for_display(factor.change) for factor in self.factors)
        return round(_round_for_display(self.team_change.change) - factor_sum, 3)

    def _describe_remainder(self) -> str:
        """Return a sentence on the remainder if it is over half of the total, or else ""."""
        if not self.factors or 2 * abs(self._remainder) <= abs(self.team_change.change):
            return ""
        verb = "added" if self._remainder > 0 else "cost them"
        return f"Everything else {verb} {_format_points(self._remainder)}."

    def _describe_factors(self) -> str:
        top_factors = sorted(self.factors, key=lambda factor: -abs(factor.change))[
            :MAX_FACTORS_IN_SENTENCE
        ]
        clauses = []
        for is_gain in (self.team_change.change >= 0, self.team_change.change < 0):
            amounts = [
                f"{_format_points(factor.change)} from {factor.phrase}"
                for factor in top_factors
                if (factor.change > 0) == is_gain and abs(factor.change) >= MIN_VISIBLE_CHANGE
            ]
            if amounts:
                clauses.append(f"{'gained' if is_gain else 'lost'} {join_with_and(amounts)}")
        return f"They {', but '.join(clauses)}." if clauses else ""

    def _build_factors(self) -> list[ChangeFactor]:
        """Build the factors for the team's own games, its main rivals' games and the ratings."""
        parts_by_team: dict[str, list[MovePart]] = {}
        for part, team_code in self._iter_game_parts():
            parts_by_team.setdefault(team_code, []).append(part)
        own_parts = parts_by_team.pop(self.team_change.team, None)
        rival_factors = [
            self._build_factor(team_code, parts) for team_code, parts in parts_by_team.items()
        ]
        rival_factors.sort(key=lambda factor: -abs(factor.change))
        other_factors = [
            *self._build_transaction_factors(),
            *rival_factors[:MAX_RIVALS],
            *self._iter_evidence_factors(),
            ChangeFactor("New ratings", "the new ratings", self._sum_parts(Cause.RATINGS)),
            ChangeFactor(
                "Games in progress", "the games in progress", self._sum_parts(Cause.LIVE_GAMES)
            ),
        ]
        visible_factors = [
            factor for factor in other_factors if abs(factor.change) >= MIN_VISIBLE_CHANGE
        ]
        return (
            [self._build_factor(self.team_change.team, own_parts), *visible_factors]
            if own_parts
            else visible_factors
        )

    def _sum_parts(self, cause: Cause) -> float:
        return sum(part.change for part in self.team_change.parts if part.cause is cause)

    def _build_transaction_factors(self) -> list[ChangeFactor]:
        """Build a factor for each of the transactions that mattered most, the team's own first."""
        parts = [part for part in self.team_change.parts if part.player][:MAX_TRANSACTIONS]
        factors = []
        for part in sorted(parts, key=lambda part: part.player_team != self.team_change.team):
            verb, gerund = (
                ("added", "adding") if (part.player_wins or 0) > 0 else ("lost", "losing")
            )
            label, phrase = f"{verb.capitalize()} {part.player}", f"{gerund} {part.player}"
            if part.player_team and part.player_team != self.team_change.team:
                nickname = self._get_nickname(part.player_team)
                label, phrase = f"{nickname} {verb} {part.player}", f"the {nickname} {phrase}"
            factors.append(ChangeFactor(label, phrase, part.change))
        return factors

    def _iter_game_parts(self) -> Iterator[tuple[MovePart, str]]:
        """Yield each game's part of the change, with the code of the team that it is attributed to.

        A rival's loss raises the odds and its win lowers them, so the sign of the change identifies
        the rival in a game between two other teams.
        """
        for part in self.team_change.parts:
            if part.game:
                game = self._games_by_id[part.game]
                winner, loser = _get_winner_and_loser(game)
                rival = loser if part.change > 0 else winner
                yield (
                    part,
                    self.team_change.team if self.team_change.team in (winner, loser) else rival,
                )

    def _iter_evidence_factors(self) -> Iterator[ChangeFactor]:
        """Yield a factor for each projection and adjustment that mattered most."""
        for part in [part for part in self.team_change.parts if part.label][:MAX_EVIDENCE_FACTORS]:
            if not part.adjusted_team:
                label, phrase = f"Win totals: {part.label}", f"new win totals ({part.label})"
            elif part.adjusted_team == self.team_change.team:
                label, phrase = str(part.label), f"their own news ({part.label})"
            else:
                nickname = self._get_nickname(part.adjusted_team)
                label = f"{nickname}: {part.label}"
                phrase = f"the {format_possessive(nickname)} news ({part.label})"
            yield ChangeFactor(label, phrase, part.change)

    def _build_factor(self, team_code: str, parts: list[MovePart]) -> ChangeFactor:
        change, nickname = sum(part.change for part in parts), self._get_nickname(team_code)
        is_own = team_code == self.team_change.team
        owner = "their" if is_own else f"the {format_possessive(nickname)}"
        games = [self._games_by_id[part.game] for part in parts if part.game]
        if len(games) == 1:
            winner, loser = _get_winner_and_loser(games[0])
            opponent, score = (
                self._get_nickname(loser if team_code == winner else winner),
                format_score(games[0].home_score, games[0].away_score),
            )
            verb, noun = ("beat", "win over") if team_code == winner else ("lost to", "loss to")
            label = f"{verb.capitalize() if is_own else f'{nickname} {verb}'} {opponent} {score}"
            return ChangeFactor(label, f"{owner} {score} {noun} the {opponent}", change)
        win_flags = [
            game.winner == team_code
            for game in self.odds_changes.games
            if game.winner and team_code in (game.home, game.away)
        ]
        record = f"{win_flags.count(True)}–{win_flags.count(False)}"
        if is_own:
            return ChangeFactor(f"Went {record}", f"going {record}", change)
        return ChangeFactor(f"{nickname} went {record}", f"the {nickname} going {record}", change)

    def _get_nickname(self, team_code: str) -> str:
        return self._rules.get_team(team_code).nickname


def _get_winner_and_loser(game: SeasonGame) -> tuple[str, str]:
    """Return the team codes of `game`'s winner and loser."""
    return (game.home, game.away) if game.winner == game.home else (game.away, game.home)


def _round_for_display(change: float) -> float:
    return round(100 * change, 1) / 100


def _format_points(change: float) -> str:
    return format_decimal(100 * abs(change))
