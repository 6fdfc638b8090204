"""Formats the clinch and elimination scenarios of the next games as sentences."""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from pennant.league.rules import Rules
from pennant.league.stages import ClinchStatus, Stage
from pennant.presentation.formatting import format_game_odds
from pennant.presentation.stages import get_labels_by_stage
from pennant.reports.forecast import Pick
from pennant.reports.scenarios import Scenario, Scenarios
from pennant.reports.schedule import RemainingGame
from pennant.reports.standings import ClubProofs
from pennant.text import join_with_and, pluralize

MAX_LISTED_CONDITIONS = 3
_PLURALS = {"win": "wins", "loss": "losses"}


class ScenarioLine(NamedTuple):
    """One team's scenario as text, for one stage or for several with the same conditions.

    Attributes:
        scenario: The scenario of the first of those stages, in the order playoffs, division, bye.
        nickname: The team's nickname.
        outcome: Such as "clinch a playoff spot".
        condition: Such as "with a win, or a Twins loss".
    """

    scenario: Scenario
    nickname: str
    outcome: str
    condition: str

    @property
    def sentence(self) -> str:
        """The complete sentence."""
        return f"The {self.nickname} {self.outcome} {self.condition}."

    @property
    def is_clinch(self) -> bool:
        """Whether the scenario is a clinch, rather than an elimination."""
        return self.scenario.verdict is ClinchStatus.CLINCHED


def build_scenario_lines(
    report: Scenarios, rules: Rules, eliminated_codes: Set[str]
) -> list[ScenarioLine]:
    """Build a line per scenario in `report`: clinches first, then by stage, then most likely first.

    A result is phrased in terms of a team still in contention ("a Twins loss") in preference to one
    in `eliminated_codes`.
    """
    labels_by_stage, stage_order = (
        get_labels_by_stage(rules),
        [Stage.PLAYOFFS, Stage.DIVISION, Stage.BYE],
    )
    scenario_groups: dict[object, list[Scenario]] = {}
    for scenario in sorted(
        (scenario for scenario in report.scenarios if scenario.prize in labels_by_stage),
        key=lambda scenario: (
            scenario.verdict,
            stage_order.index(scenario.prize),
            -scenario.chance,
        ),
    ):
        scenario_groups.setdefault(_build_sentence_key(scenario), []).append(scenario)
    games_by_id = {game.id: game for game in report.games}
    return [
        ScenarioLine(
            group[0],
            rules.get_team(group[0].team).nickname,
            _describe_outcome(group, rules),
            _ConditionFormatter(group[0], games_by_id, rules, eliminated_codes).format_conditions(),
        )
        for group in scenario_groups.values()
    ]


def add_scenario_sentences(
    report: Scenarios, rules: Rules, proofs: Mapping[str, ClubProofs]
) -> Scenarios:
    """Return `report` with each scenario's `text`. `proofs` are the day's, by team code."""
    eliminated_codes = {
        team_code
        for team_code, team_proofs in proofs.items()
        if team_proofs.playoffs.verdict is ClinchStatus.ELIMINATED
    }
    sentences = {
        _build_sentence_key(line.scenario): line.sentence
        for line in build_scenario_lines(report, rules, eliminated_codes)
    }
    scenarios = [
        scenario.model_copy(update={"text": sentences.get(_build_sentence_key(scenario), "")})
        for scenario in report.scenarios
    ]
    return report.model_copy(update={"scenarios": scenarios})


def _build_sentence_key(scenario: Scenario) -> object:
    return scenario.team, scenario.verdict, tuple(map(tuple, scenario.ways))


def _describe_outcome(scenarios: Sequence[Scenario], rules: Rules) -> str:
    stage_names = join_with_and(
        [get_labels_by_stage(rules)[scenario.prize].noun_phrase for scenario in scenarios]
    )
    if scenarios[0].verdict is ClinchStatus.CLINCHED:
        return f"clinch {stage_names}"
    if scenarios[0].prize is Stage.PLAYOFFS:
        return "are eliminated"
    return f"are out of the race for {stage_names}"


class _ConditionFormatter:
    """Formats a scenario's conditions: as rivals' losses for a clinch, or else as their wins."""

    def __init__(
        self,
        scenario: Scenario,
        games_by_id: Mapping[str, RemainingGame],
        rules: Rules,
        eliminated_codes: Set[str],
    ) -> None:
        self._scenario, self._games_by_id, self._rules = scenario, games_by_id, rules
        self._eliminated_codes = eliminated_codes
        self._conditions = {frozenset(condition) for condition in scenario.ways}

    def format_conditions(self) -> str:
        """Return the conditions as one phrase, which lists at most `MAX_LISTED_CONDITIONS`."""
        if not self._scenario.ways[0]:
            return "however the games go"
        condition_texts = [*dict.fromkeys(map(self._format_condition, self._scenario.ways))]
        listed_text = "with " + ", or ".join(condition_texts[:MAX_LISTED_CONDITIONS])
        if len(condition_texts) <= MAX_LISTED_CONDITIONS:
            return listed_text
        remainder_text = pluralize(len(condition_texts) - MAX_LISTED_CONDITIONS, "other way")
        return (
            f"{listed_text}, or in {remainder_text}. In all, the chance is "
            f"{format_game_odds(self._scenario.chance)}"
        )

    def _format_condition(self, condition: list[Pick]) -> str:
        """List the team's own results and any in doubleheaders, then the rest grouped by result."""
        phrases, nicknames_by_result = [], dict[str, list[str]]()
        for team_code, result, count, game_suffix in self._iter_results(condition):
            nickname = (
                "" if team_code == self._scenario.team else self._rules.get_team(team_code).nickname
            )
            if nickname and count == 1 and not game_suffix:
                nicknames_by_result.setdefault(result, []).append(nickname)
            else:
                phrases.append(_format_result_count(count, nickname, result) + game_suffix)
        for result, nicknames in nicknames_by_result.items():
            combined_phrase = f"{_PLURALS[result]} by the {join_with_and(nicknames)}"
            phrases.append(
                combined_phrase
                if len(nicknames) > 1
                else _format_result_count(1, nicknames[0], result)
            )
        return join_with_and(phrases)

    def _iter_results(self, condition: list[Pick]) -> Iterator[tuple[str, str, int, str]]:
        """Yield `(team_code, "win" or "loss", count, doubleheader suffix)` for `condition`."""
        picks_by_result: dict[tuple[str, str], list[Pick]] = {}
        for pick in condition:
            team_code = self._choose_subject(pick)
            picks_by_result.setdefault(
                (team_code, "win" if team_code == pick.winner else "loss"), []
            ).append(pick)
        for (team_code, result), result_picks in picks_by_result.items():
            yield (
                team_code,
                result,
                len(result_picks),
                self._format_doubleheader_suffix(result_picks[0], condition)
                if len(result_picks) == 1
                else "",
            )

    def _choose_subject(self, pick: Pick) -> str:
        """Return the code of the team in `pick`'s game that the result is phrased in terms of."""
        game, team_code = self._games_by_id[pick.game], self._scenario.team
        if team_code in (game.home, game.away):
            return team_code
        sides = [game.away if pick.winner == game.home else game.home, pick.winner]
        if self._scenario.verdict is ClinchStatus.ELIMINATED:
            sides.reverse()
        league = self._rules.get_team_league(team_code)
        rivals = [side for side in sides if self._rules.get_team_league(side) is league] or sides
        return min(rivals, key=lambda side: side in self._eliminated_codes)

    def _format_doubleheader_suffix(self, pick: Pick, condition: list[Pick]) -> str:
        """Return " in game 1" or " in either game" for a doubleheader, or else ""."""
        game = self._games_by_id[pick.game]
        for other_game in self._games_by_id.values():
            if other_game is not game and {other_game.home, other_game.away} == {
                game.home,
                game.away,
            }:
                swapped_condition = {*condition, Pick(game=other_game.id, winner=pick.winner)} - {
                    pick
                }
                is_either_game = frozenset(swapped_condition) in self._conditions
                return " in either game" if is_either_game else f" in game {game.game_number}"
        return ""


def _format_result_count(count: int, nickname: str, result: str) -> str:
    """Return "a win", "an Astros loss" or "two Twins losses"."""
    noun = f"{nickname} {result if count == 1 else _PLURALS[result]}".strip()
    article = "an" if noun[0] in "AEIOU" else "a"
    return f"{ {1: article, 2: 'two'}.get(count, count) } {noun}"
