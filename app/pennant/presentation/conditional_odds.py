"""Sentences on a team's next games, its most important series and its likeliest opponents."""

from collections.abc import Sequence

from pennant.league.rules import Rules
from pennant.league.stages import Stage
from pennant.presentation.formatting import format_odds, format_short_date
from pennant.presentation.stages import get_stage_labels
from pennant.reports.conditional_odds import NextGames, OpponentOdds, RecordOdds, SeriesOdds

# The winning percentages of the good and the bad record that a sentence quotes.
_GOOD_PERCENTAGE, _BAD_PERCENTAGE = 0.75, 0.25


def format_record_odds_label(record: RecordOdds) -> str:
    """Format the record of `record`: "15–5"."""
    return f"{record.wins}–{record.losses}"


def find_quoted_records(next_games: NextGames) -> tuple[RecordOdds, RecordOdds]:
    """Return a good and a bad record from `next_games.records`, which must have at least two."""

    def find_nearest(records: Sequence[RecordOdds], percentage: float) -> RecordOdds:
        return min(records, key=lambda record: abs(record.wins - percentage * next_games.games))

    good_record = find_nearest(next_games.records[:-1], _GOOD_PERCENTAGE)
    worse_records = [record for record in next_games.records if record.wins < good_record.wins]
    return good_record, find_nearest(worse_records[::-1], _BAD_PERCENTAGE)


def describe_next_games(next_games: NextGames, stage: Stage, rules: Rules) -> str:
    """Return a sentence with the odds of `stage` after each of the two quoted records."""
    good_text, bad_text = (
        f"{format_record_odds_label(record)} (chance: {format_odds(record.probability)}) and "
        f"{subject} {format_odds(getattr(record.odds, stage))}"
        for record, subject in zip(
            find_quoted_records(next_games),
            (f"their {get_stage_labels(stage, rules).adjective} odds are", "they are"),
            strict=True,
        )
    )
    return f"Go {good_text}; go {bad_text}."


def format_series_dates(series: SeriesOdds) -> str:
    """Format the dates of the remaining games of `series`: "Aug 22–25" or "Aug 30–Sep 1"."""
    start, end = series.start_date, series.end_date
    if start == end:
        return format_short_date(start)
    end_text = end.day if start.month == end.month else format_short_date(end)
    return f"{format_short_date(start)}–{end_text}"


def describe_series(series: SeriesOdds, stage: Stage, rules: Rules) -> str:
    """Return a sentence that calls `series` the most important one for the odds of `stage`."""
    game_count = series.games + series.wins_so_far + series.losses_so_far
    subject = "the game" if game_count == 1 else f"the {game_count}-game series"
    opponent = rules.get_team(series.opponent).nickname
    won_text, lost_text = (
        format_odds(getattr(condition.odds, stage)) for condition in (series.won, series.lost)
    )
    return (
        f"The most rides on {subject} {'at home' if series.is_home else 'on the road'} against the "
        f"{opponent}, {format_series_dates(series)}. Win it and their "
        f"{get_stage_labels(stage, rules).adjective} odds are {won_text}; lose it and they are "
        f"{lost_text}."
    )


def describe_opponent(opponent: OpponentOdds, is_certain: bool, rules: Rules) -> str:
    """Return a sentence on `opponent`, the likeliest of its round, or the set one if certain."""
    nickname = rules.get_team(opponent.opponent).nickname
    round_name = rules.get_round_name(opponent.round).name
    if is_certain:
        return (
            f"They face the {nickname} in the {round_name}, and their chance of winning it is "
            f"{format_odds(opponent.win_probability)}."
        )
    if opponent.probability_in_round == 1:
        return f"If they play in the {round_name}, every simulation has them meet the {nickname}."
    return (
        f"If they play in the {round_name}, they are likeliest to meet the {nickname} "
        f"({format_odds(opponent.probability_in_round)})."
    )
