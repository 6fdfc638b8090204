"""Explains a proof in sentences that a fan can check against the standings and the schedule."""

from collections.abc import Iterable
from itertools import combinations

from pennant.league.formats import ExtraGames, Step
from pennant.league.stages import Stage
from pennant.league.win_loss_records import WinLossRecord
from pennant.model.proofs.feasibility import FeasibilityProblem, find_constrainable_teams
from pennant.model.proofs.infeasibility import InfeasibilityCertificate
from pennant.model.proofs.objectives import ByeObjective, SecondHalfObjective
from pennant.model.proofs.power_set import TeamSet
from pennant.model.proofs.tiebreaks import TiebreakAnalyzer
from pennant.text import join_with_and, pluralize

_NUMBER_WORDS = {2: "two", 3: "three", 4: "four", 5: "five"}
_MAX_TIES_LISTED = 3
_FREQUENCY_WORDS = {1: "once", 2: "twice"}
_STEP_NAMES = {
    Step.HEAD_TO_HEAD: "head-to-head record",
    Step.DIVISION_RECORD: "division record",
    Step.LEAGUE_RECORD: "league record",
    Step.SECOND_HALF: "league record after the All-Star break",
    Step.EXTENDED_SECOND_HALF: "league record reaching back past the All-Star break",
    Step.LAST_DIVISION_GAMES: "the last 20 or more division games",
}


def explain_proof(proof: InfeasibilityCertificate) -> str:
    """Return a short paragraph that explains the clinch or elimination that `proof` establishes."""
    writer = _ExplanationWriter(proof)
    sentences = writer.describe_elimination() if proof.problem.to_win else writer.describe_clinch()
    conclusion = _format_conclusion(proof.problem, f"the {writer.nickname}")
    return " ".join(filter(None, [*sentences, *writer.describe_ties(), conclusion]))


class _ExplanationWriter:
    """Writes the sentences that explain one proof.

    They compare win totals if the teams named will play the same number of games, and records if
    not.
    """

    def __init__(self, proof: InfeasibilityCertificate) -> None:
        self.proof, self.problem, self.race = proof, proof.problem, proof.problem.race
        self.records = self.race.records
        self.nicknames = {team.code: team.nickname for team in self.race.rules.teams}
        self.infeasible_groups = proof.find_supporting_groups()
        prefix = f"In the {self.race.half} half the" if self.race.half else "The"
        self.nickname = self.nicknames[self.problem.team]
        self.subject = f"{prefix} {self.nickname}"

    def describe_elimination(self) -> list[str]:
        """Return sentences on the team's best possible finish, and who must exceed it."""
        team, leaders = self.problem.team, self.proof.find_exceeded_rivals(self.infeasible_groups)
        rivals = (
            self.problem.objective.rivals
            if self.infeasible_groups is None
            else TeamSet().union(*self.infeasible_groups)
        )
        if self._has_equal_game_counts([*leaders, *rivals]):
            verb = "can reach" if self.records.remaining_counts[team] else "finished with"
            wins = join_with_and([str(self.records.wins[leader]) for leader in leaders])
            return [
                f"{self.subject} {verb} {pluralize(self.problem.final_record.wins, 'win')}.",
                wins and f"The {self._join_nicknames(leaders)} already have {wins}.",
                *self._describe_infeasible_groups(compare_wins=True),
            ]
        worst_records = join_with_and(
            [_format_record(self.records.compute_final_record(leader, 0)) for leader in leaders]
        )
        return [
            f"{self.subject} {self._format_finish_verb([team], 'better')} "
            f"{_format_record(self.problem.final_record)}.",
            worst_records
            and f"The {self._join_nicknames(leaders)} "
            f"{self._format_finish_verb(leaders, 'worse')} {worst_records}.",
            *self._describe_infeasible_groups(compare_wins=False),
        ]

    def describe_clinch(self) -> list[str]:
        """Return sentences on the team's worst possible finish, and who can still reach it."""
        team, rivals = self.problem.team, self.problem.objective.rivals
        compare_wins = self._has_equal_game_counts(rivals)
        if contenders := self.proof.sort_by_allowance(
            find_constrainable_teams(self.proof.allowances)
        )[::-1]:
            contender_sentence = (
                f"Only the {self._join_nicknames(contenders)} can "
                f"{'beat' if self.proof.failing_ties else 'match'} that."
            )
        else:
            nearest_rival = max(
                sorted(rivals), key=lambda rival: self.records.compute_best_record(rival).percentage
            )
            best_record = _format_record(
                self.records.compute_best_record(nearest_rival), compare_wins
            )
            best_finish = f"{self._format_finish_verb([nearest_rival], 'better')} {best_record}"
            contender_sentence = (
                f"Their nearest rivals, the {self.nicknames[nearest_rival]}, {best_finish}."
            )
        worst_finish = (
            f"{self._format_finish_verb([team], 'worse')} "
            f"{_format_record(self.problem.final_record, compare_wins)}"
        )
        return [
            f"{self.subject} {worst_finish}.",
            contender_sentence,
            *self._describe_infeasible_groups(compare_wins),
        ]

    def describe_ties(self) -> list[str]:
        """Return sentences on the tiebreaks that the proof relies on, if any.

        The deciding steps are given only for the smallest tied groups, since there can be many.
        """
        tied_groups = sorted(self.proof.failing_ties, key=lambda group: (len(group), sorted(group)))
        if not tied_groups:
            return []
        minimal_groups = [
            group for group in tied_groups if not any(other < group for other in tied_groups)
        ]
        clauses = self._describe_tiebreaks(minimal_groups[:_MAX_TIES_LISTED])
        avoids_extra_game = (
            self.race.format.extra_games is ExtraGames.IF_LOSER_IS_OUT
            and self.problem.objective.stage is Stage.DIVISION
        )
        has_unlisted_ties = len(tied_groups) > min(len(minimal_groups), _MAX_TIES_LISTED)
        verb = "lose" if self.problem.to_win else "win"
        return [
            f"The {self.nickname} would {verb} a tie: {'; '.join(clauses)}.",
            "Both teams would be in, so there would be no playoff." if avoids_extra_game else "",
            "Every other tie that can arise ends the same way." if has_unlisted_ties else "",
        ]

    def _describe_tiebreaks(self, tied_groups: list[TeamSet]) -> list[str]:
        """Return clauses that give the season series, or name the steps, that decide each tie."""
        series_texts, names_by_steps = [], dict[str, list[str]]()
        for rivals in tied_groups:
            steps, names = (
                self.proof.list_decisive_steps(rivals),
                self._join_nicknames(sorted(rivals)),
            )
            if len(rivals) == 1 and steps == [Step.HEAD_TO_HEAD]:
                series_texts.append(f"{self._format_series_record(*rivals)} against the {names}")
            else:
                step_names = join_with_and([_STEP_NAMES[step] for step in steps])
                names_by_steps.setdefault(step_names, []).append(names)
        clauses = [
            f"against the {', or the '.join(group_names)}, it comes down to {step_names}"
            for step_names, group_names in names_by_steps.items()
        ]
        case = "best" if self.problem.to_win else "worst"
        series_clause = f"at {case} they go {join_with_and(series_texts)}"
        return [series_clause, *clauses] if series_texts else clauses

    def _format_series_record(self, rival: str) -> str:
        """Return the team's final record against `rival`, which `problem.wins` determines."""
        team = self.problem.team
        tiebreaks = TiebreakAnalyzer(self.race, team, self.problem.wins)
        wins, _, game_count = tiebreaks.records.compute_range(
            team, TeamSet([rival]), TeamSet([team])
        )
        return _format_record(WinLossRecord(wins, game_count - wins), omit_percentage=True)

    def _describe_infeasible_groups(self, compare_wins: bool) -> list[str]:
        if self.infeasible_groups is not None:
            return [
                self._describe_infeasible_group(self.proof.sort_by_allowance(group), compare_wins)
                for group in self.infeasible_groups
            ]
        side = "behind" if self.problem.to_win else "ahead"
        return [
            f"However the rest split their games with each other, too few of them finish {side}."
        ]

    def _describe_infeasible_group(self, teams: list[str], compare_wins: bool) -> str:
        """Explain that `teams` meet so often that one must win (or lose) too many games."""
        game_count = sum(self.race.count_meetings(*pair) for pair in combinations(teams, 2))
        meeting_phrase = "play each other " + _FREQUENCY_WORDS.get(
            game_count, f"{game_count} times"
        )
        excess_counts = [self.proof.allowances[team] + 1 for team in teams]
        if self.problem.to_win:
            current_counts, have_verb, reach_verb, noun = (
                self.records.wins,
                "have",
                "reaches",
                "win",
            )
            move_verb = "reach" if self.proof.failing_ties else "pass"
        else:
            current_counts, have_verb, reach_verb, noun = (
                self.records.losses,
                "have lost",
                "loses",
                "loss",
            )
            move_verb = "fall to" if self.proof.failing_ties else "fall below"
        if compare_wins:
            total, threshold = (
                sum(current_counts[team] for team in teams),
                current_counts[teams[0]] + excess_counts[0],
            )
            return (
                f"The {self._join_nicknames(teams)} {have_verb} {total} between them and "
                f"{meeting_phrase}, so one of them {reach_verb} {threshold}."
            )
        first_clause = f"{move_verb} that with {pluralize(excess_counts[0], f'more {noun}')}"
        clauses = [
            f"the {self.nicknames[team]} with {n}"
            for team, n in zip(teams, excess_counts, strict=True)
        ]
        team_clauses = join_with_and(
            [f"The {self.nicknames[teams[0]]} {first_clause}", *clauses[1:]]
        )
        return f"{team_clauses}; they {meeting_phrase}, so one of them does."

    def _format_finish_verb(self, teams: list[str], comparative: str) -> str:
        has_remaining_games = any(self.records.remaining_counts[team] for team in teams)
        return f"can finish no {comparative} than" if has_remaining_games else "finished"

    def _has_equal_game_counts(self, teams: Iterable[str]) -> bool:
        return all(
            self.records.game_counts[team] == sum(self.problem.final_record) for team in teams
        )

    def _join_nicknames(self, teams: list[str]) -> str:
        return join_with_and([self.nicknames[team] for team in teams])


def _format_conclusion(problem: FeasibilityProblem, team_name: str) -> str:
    """Return the closing "So ..." sentence, or "" if the objective is simply first place."""
    objective, modal_verb = problem.objective, "cannot" if problem.to_win else "will"
    if isinstance(objective, SecondHalfObjective):
        return (
            f"So {team_name} {modal_verb} be the best of the teams that did not win the first half."
        )
    if isinstance(objective, ByeObjective):
        return (
            f"So {team_name} {modal_verb} be "
            f"{_format_one_of(objective.bye_count, 'best division winner')}."
        )
    if objective.division_slots == 1 and not objective.wild_card_count:
        return ""
    division = f"the {problem.race.rules.get_division_title(objective.team)}"
    if len(objective.divisions) == 1 or not objective.wild_card_count:
        return (
            f"So {team_name} {modal_verb} finish in "
            f"{_format_top(objective.division_slots + objective.wild_card_count)} of {division}."
        )
    if objective.division_slots > 1:
        division = f"a place in {_format_top(objective.division_slots)} of {division}"
    # A bye can need one of the better wild cards.
    kind = (
        "best wild card"
        if objective.wild_card_count < problem.race.format.wild_card_count
        else "wild card"
    )
    return (
        f"So {team_name} {modal_verb} win {division} or "
        f"{_format_one_of(objective.wild_card_count, kind)}."
    )


def _format_top(count: int) -> str:
    return f"the top {_NUMBER_WORDS.get(count, count)}"


def _format_one_of(count: int, noun: str) -> str:
    return f"the {noun}" if count == 1 else f"one of the {_NUMBER_WORDS.get(count, count)} {noun}s"


def _format_record(record: WinLossRecord, omit_percentage: bool = False) -> str:
    percentage = f"{float(record.percentage):.3f}".removeprefix("0")
    return f"{record.wins}-{record.losses}" + ("" if omit_percentage else f" ({percentage})")
