"""Resolves a what-if into game and series winners for one day."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from pennant.errors import BadInputError
from pennant.forecasting.clinching.statuses import StageStatuses
from pennant.forecasting.what_if.assumptions import WhatIf
from pennant.league.games import Game, Round, get_score_key
from pennant.league.snapshot import Snapshot
from pennant.league.stages import ROUND_STAGES, ClinchStatus, Stage
from pennant.reports.base import Note
from pennant.reports.forecast import SeriesPick
from pennant.text import pluralize, quote_untrusted

GAME_ENDED_KIND = "game_ended"
_MAX_PAIRS_IN_NOTES, _MAX_RESULTS_IN_NOTE = 3, 15


class PickResolver:
    """Resolves the results that a what-if assumes, and validates them against the remaining games.

    A team has a "streak" if it is in `what_if.win_out` or `what_if.lose_out`. A pick of a single
    game overrides a streak, and is ignored with a note once that game has ended.
    Invalid picks raise `BadInputError` on first use, not on construction.

    Args:
        snapshot: The games as of the forecast's day.
        what_if: The user's assumptions.
        final_statuses: Each team's clinch statuses if the regular schedule is finished, else None.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        what_if: WhatIf,
        final_statuses: Mapping[str, StageStatuses] | None,
    ) -> None:
        self._snapshot, self._rules = snapshot, snapshot.rules
        self._what_if, self._final_statuses = what_if, final_statuses
        self._games = snapshot.remaining or snapshot.upcoming_series_games

    @cached_property
    def winners(self) -> dict[str, str]:
        """The winner of each game that the what-if decides, keyed and sorted by game id."""
        streak_winners = {
            game.id: winners.pop()
            for game in self._streak_candidate_games
            if len(winners := self._find_streak_winners(game)) == 1
        }
        return dict(sorted((streak_winners | self._picked_winners).items()))

    @cached_property
    def series(self) -> list[SeriesPick]:
        """The picked series, plus the current or next series of each team with a streak."""
        streak_picks = [
            SeriesPick(round=round, team=team_code, wins=wins)
            for team_code, wins in self._streaks.items()
            if (round := self._find_next_round(team_code))
        ]
        picks = {*self._picked_series, *streak_picks}
        return sorted(picks, key=lambda pick: (pick.round.order, pick.team, pick.wins))

    @cached_property
    def home_win_probabilities(self) -> dict[str, float]:
        """`what_if.home_win`, after checking that each of its games is unplayed and not picked."""
        for game_id in self._what_if.home_win:
            game = self._get_unplayed_game(game_id)
            if game_id in self._picked_winners:
                raise BadInputError(
                    f"`picks` and `home_win` both have {self._describe_game(game)}. Give one."
                )
        return dict(self._what_if.home_win)

    @property
    def notes(self) -> Iterator[Note]:
        """Notes on fixed probabilities, picked games that have ended, and games left undecided."""
        if probabilities := self._what_if.home_win:
            yield Note(
                kind="home_win",
                text="These are not the model's own odds. The home team's chance was set for "
                f"{pluralize(len(probabilities), 'game')}.",
            )
        if self._ended_picks:
            yield Note(kind=GAME_ENDED_KIND, text=self._describe_ended_picks())
        yield from self._iter_conflict_notes()

    def _describe_ended_picks(self) -> str:
        """Return how each picked game ended or, if there are very many, how many did as picked."""
        ended_picks = self._ended_picks
        if len(ended_picks) > _MAX_RESULTS_IN_NOTE:
            match_count = sum(game.winner == winner for game, winner in ended_picks)
            return (
                f"{len(ended_picks):,} of the picked games have ended, {match_count:,} of them as "
                "picked. They count as they were played."
            )
        return " ".join(self._describe_result(game, winner) for game, winner in ended_picks)

    def _describe_result(self, game: Game, picked_winner: str) -> str:
        """Return "The Tigers beat the White Sox 4–1 on September 27, as picked."."""
        first, second = game.winner or game.away, game.loser or game.home
        runs = dict(get_score_key(game))
        result = (
            f"The {self._get_nickname(first)} {'beat' if game.winner else 'tied'} the "
            f"{self._get_nickname(second)} {runs[first]}–{runs[second]} on "
            f"{game.last_day:%B} {game.last_day.day}"
        )
        if game.winner == picked_winner:
            return f"{result}, as picked."
        return f"{result}, so the pick of the {self._get_nickname(picked_winner)} is left out."

    def _iter_conflict_notes(self) -> Iterator[Note]:
        """Yield notes on the games between two teams that are both to win out, or to lose out."""
        conflict_counts = Counter(
            game.pair
            for game in self._streak_candidate_games
            if len(self._find_streak_winners(game)) == 2 and game.id not in self._picked_winners
        )
        if len(conflict_counts) > _MAX_PAIRS_IN_NOTES:
            yield Note(
                kind="left_open",
                text=f"The {conflict_counts.total():,} games between teams that both win out or "
                "both lose out are left open.",
            )
            return
        for (team_code, rival_code), game_count in conflict_counts.items():
            games_phrase = "game is" if game_count == 1 else f"{game_count} games are"
            yield Note(
                kind="left_open",
                text=f"The {self._get_nickname(team_code)} and the "
                f"{self._get_nickname(rival_code)} cannot both "
                f"{'win' if self._streaks[team_code] else 'lose'} out, so their "
                f"{'series is' if self._final_statuses else games_phrase} left open.",
            )

    def validate_series(self, statuses: Mapping[str, StageStatuses]) -> None:
        """Raise `BadInputError` if a series pick is impossible.

        `statuses` must assume all the picks together, so each picked team must have clinched the
        stage after its series.
        """
        for pick in self._picked_series:
            later_rounds = [
                round for round in self._list_rounds(pick.team) if round.order > pick.round.order
            ]
            stage = ROUND_STAGES[later_rounds[0]] if later_rounds else self._final_stage
            if statuses[pick.team][stage] is not ClinchStatus.CLINCHED:
                is_eliminated = (
                    self._final_statuses
                    and self._final_statuses[pick.team][stage] is ClinchStatus.ELIMINATED
                )
                reason = ": they are out" if is_eliminated else " along with the other picks"
                if statuses[pick.team][stage] is ClinchStatus.OPEN and self._is_reseeding_open(
                    pick, statuses
                ):
                    reason += ", unless reseeding keeps them apart. Pick the earlier series too"
                raise BadInputError(
                    f"The {self._get_nickname(pick.team)} cannot win the "
                    f"{self._rules.get_round_name(pick.round).name}{reason}."
                )

    def _is_reseeding_open(self, pick: SeriesPick, statuses: Mapping[str, StageStatuses]) -> bool:
        """Return whether a reseeded round, up to that of `pick`, has undecided participants."""
        league = self._rules.get_team_league(pick.team)
        return any(
            statuses[team.code][ROUND_STAGES[round]] is ClinchStatus.OPEN
            for round in league.format.reseeded_rounds
            if round.order <= pick.round.order
            for team in self._rules.teams
            if team.league == league.code
        )

    @cached_property
    def _picked_winners(self) -> dict[str, str]:
        """The winner of each individually picked game that has not ended, by game id."""
        return {game.id: winner for game, winner in self._game_picks if not game.finished}

    @property
    def _ended_picks(self) -> list[tuple[Game, str]]:
        return [(game, winner) for game, winner in self._game_picks if game.finished]

    @cached_property
    def _game_picks(self) -> list[tuple[Game, str]]:
        """Each individually picked game, ended or not, with the code of its picked winner."""
        if not self._what_if.picks:
            return []
        snapshot = self._snapshot
        ended_games = {game.id: game for game in (*snapshot.played, *snapshot.postseason)}
        winners: dict[Game, str] = {}
        for pick in self._what_if.picks:
            game = ended_games.get(pick.game) or self._get_unplayed_game(pick.game)
            if (winner := self._rules.get_team(pick.winner).code) not in game.pair:
                raise BadInputError(
                    f"The {self._get_nickname(winner)} do not play in {self._describe_game(game)}."
                )
            if winners.setdefault(game, winner) != winner:
                raise BadInputError(
                    f"The teams cannot both win {self._describe_game(game)}. Pick one."
                )
        return [*winners.items()]

    @cached_property
    def _picked_series(self) -> list[SeriesPick]:
        """The what-if's series picks, validated, with team names resolved to codes."""
        picks = [
            pick.model_copy(update={"team": self._rules.get_team(pick.team).code})
            for pick in self._what_if.series
        ]
        if picks and not self._final_statuses:
            raise BadInputError("A series can be picked once the regular season is over.")
        for pick in picks:
            if pick.round not in (rounds := self._list_rounds(pick.team)):
                hint = f"Choose from {', '.join(rounds)}." if rounds else "It had no series."
                raise BadInputError(f"The postseason has no round {pick.round}. {hint}")
        return picks

    @cached_property
    def _streaks(self) -> dict[str, bool]:
        """True for each team that wins out and False for each that loses out, by team code."""
        streaks = {
            self._rules.get_team(team_name).code: True for team_name in self._what_if.win_out
        }
        for team_name in self._what_if.lose_out:
            if streaks.setdefault(self._rules.get_team(team_name).code, False):
                raise BadInputError(
                    f"The {self._get_nickname(team_name)} cannot both win out and lose out."
                )
        return streaks

    @property
    def _streak_candidate_games(self) -> Sequence[Game]:
        return self._games if self._streaks else ()

    @cached_property
    def _games_by_id(self) -> dict[str, Game]:
        return {game.id: game for game in self._games}

    def _get_unplayed_game(self, game_id: str) -> Game:
        if game_id not in self._games_by_id:
            raise BadInputError(
                f"Game {quote_untrusted(game_id)} is not one left to play on {self._snapshot.date}."
            )
        return self._games_by_id[game_id]

    def _find_streak_winners(self, game: Game) -> set[str]:
        """Return the winners of `game` that the streaks require: two if they conflict."""
        streaks = self._streaks
        return {
            team_code if streaks[team_code] else game.get_opponent(team_code)
            for team_code in game.pair
            if team_code in streaks
        }

    def _find_next_round(self, team_code: str) -> Round | None:
        """Return the round that a team plays next, or None. A tie playoff is `REGULAR`."""
        if not self._final_statuses:
            return None
        if game := next((game for game in self._games if team_code in game.pair), None):
            return game.round
        statuses = self._final_statuses[team_code]
        if statuses[self._final_stage] is not ClinchStatus.OPEN:
            return None
        reached_rounds = [
            round
            for round in self._list_rounds(team_code)
            if statuses[ROUND_STAGES[round]] is ClinchStatus.CLINCHED
        ]
        return reached_rounds[-1] if reached_rounds else Round.REGULAR

    def _list_rounds(self, team_code: str) -> list[Round]:
        final = [Round.WORLD_SERIES] if self._rules.final else []
        return [*self._rules.get_team_league(team_code).format.rounds, *final]

    @property
    def _final_stage(self) -> Stage:
        return Stage.CHAMPION if self._rules.final else Stage.PENNANT

    def _get_nickname(self, team_code: str) -> str:
        return self._rules.get_team(team_code).nickname

    def _describe_game(self, game: Game) -> str:
        matchup = f"{self._get_nickname(game.away)} at {self._get_nickname(game.home)}"
        return f"the game of {game.date:%B} {game.date.day}, {matchup}"
