"""Builds the notes that warn readers about a day's data or model."""

import datetime as dt
from collections.abc import Iterable, Iterator
from statistics import median_low

from pennant.forecasting.postseason.format_check import check_format
from pennant.league.completeness import get_expected_game_count
from pennant.league.games import Status
from pennant.league.rules import Rules
from pennant.league.season import Season
from pennant.league.snapshot import Snapshot
from pennant.model.ratings.registry import ModelWarning
from pennant.reports.base import Note
from pennant.reports.forecast import Phase
from pennant.text import join_with_and, pluralize

# No postseason has paused for longer than the ten days after the 1989 earthquake.
_MAX_POSTSEASON_GAP = dt.timedelta(days=14)

_MODEL_WARNING_TEXTS = {
    ModelWarning.FLAT_PRIOR: "No earlier season is stored, so every team began this one rated as "
    "average.",
    ModelWarning.NO_LAST_SEASON: (
        "Last season is not stored, so teams and starters began this one rated on older seasons "
        "alone."
    ),
    ModelWarning.BOX_SCORES_MISSING: (
        "Many of this season's box scores are not in, so those games count by their scores "
        "alone, and the odds are a little less sharp."
    ),
    ModelWarning.NO_ROSTERS: (
        "No rosters are stored for this season, so these odds ignore the winter's signings and "
        "trades."
    ),
    ModelWarning.TOO_FEW_GAMES: (
        "The classic model goes by this season's games alone, and has too few so far. Its "
        "ratings and odds mean little yet."
    ),
}


def build_model_notes(warnings: Iterable[ModelWarning]) -> list[Note]:
    """Return a note for each of a model's `warnings` about its estimate."""
    return [Note(kind=warning, text=_MODEL_WARNING_TEXTS[warning]) for warning in warnings]


def iter_split_season_notes(rules: Rules, day: dt.date) -> Iterator[Note]:
    """Yield a note if `rules` split the season, worded by whether that was known on `day`."""
    if not (second_half_start := rules.second_half_start):
        return
    explanation = (
        f"Records start again on {second_half_start:%B} {second_half_start.day}, and the winner "
        "of each half gets in."
    )
    if rules.is_split_on(day):
        yield Note(kind="split_season", text=f"This season is split in two. {explanation}")
    else:
        yield Note(
            kind="split_later",
            text="A stoppage later split this season in two, which nobody knew on this day. The "
            "standings are as they stood, but the odds are for the postseason that was played.",
        )


def iter_data_notes(season: Season, snapshot: Snapshot, phase: Phase) -> Iterator[Note]:
    """Yield a note for each irregularity in `season` or its stored games, as of `snapshot`."""
    yield from iter_split_season_notes(snapshot.rules, snapshot.date)
    if abandoned_on := snapshot.rules.calendar.abandoned_on:
        yield Note(
            kind="hypothetical",
            text=f"This season was abandoned on {abandoned_on:%B} {abandoned_on.day}, and no "
            "titles were awarded. What follows that day is hypothetical.",
        )
    yield from _iter_cancellation_notes(season, snapshot)
    yield from iter_data_quality_notes(season)
    if snapshot.is_from_game_log and season.is_schedule_complete:
        yield Note(
            kind="game_log_only",
            text="Only a game log is stored for this season, so the remaining games are those "
            "later played to a decision, not the schedule as it stood that day.",
        )
    if (
        phase is Phase.POSTSEASON
        and snapshot.date - season.results[-1].date > _MAX_POSTSEASON_GAP
        and not check_format(season, snapshot.date).mismatches
    ):
        yield Note(
            kind="postseason_missing",
            text="The rest of this postseason is not stored, so it is simulated.",
        )


def find_no_odds_reason(season: Season, snapshot: Snapshot) -> Note | None:
    """Return a note that explains why `snapshot`'s day has no odds, or None if it has odds."""
    if not (season.is_schedule_complete or (season.has_schedule and snapshot.remaining)):
        return _build_partial_schedule_note(season)
    return None if snapshot.played or snapshot.remaining else _build_canceled_season_note(season)


def iter_data_quality_notes(season: Season) -> Iterator[Note]:
    """Yield a note for each way in which `season`'s stored games may be incomplete or wrong."""
    data_quality = season.data_quality
    if not season.has_schedule:
        yield _build_partial_schedule_note(season)
    elif not season.is_schedule_complete:
        yield Note(
            kind="short_schedule",
            text=f"The published schedule is {_format_missing_game_count(season)} short of a full "
            "season. Any odds use it as it is, but no team is shown as clinched or eliminated "
            "unless the missing games could not undo it.",
        )
    elif data_quality.unlisted_game_counts and season.playable_missing_counts:
        game_count = (season.playable_missing_counts.total() + 1) // 2
        yield Note(
            kind="games_missing",
            text=f"The published schedule leaves out {pluralize(game_count, 'game')} with no word "
            "of a cancellation. The odds go by the schedule, and a clinch or elimination is shown "
            "only if no such game could undo it, or once the postseason confirms it.",
        )
    elif season.playable_missing_counts:
        yield Note(
            kind="games_missing",
            text=f"Some games of {join_with_and(sorted(season.playable_missing_counts))} are not "
            "stored. The records and odds leave them out, and a clinch or elimination is shown "
            "only if they could not undo it.",
        )
    if data_quality.over_scheduled_teams:
        yield Note(
            kind="too_many_games",
            text="The published schedule has more games than this season's rules allow, so some "
            "may be false. No team is shown as clinched or eliminated until that is set right.",
        )
    elif data_quality.unconfirmed_game_ids:
        yield Note(
            kind="games_in_doubt",
            text=f"The sources leave {pluralize(len(data_quality.unconfirmed_game_ids), 'game')} "
            "in doubt. The odds use the last trusted report, and a clinch or elimination is "
            "shown only if no such game could undo it.",
        )


def _iter_cancellation_notes(season: Season, snapshot: Snapshot) -> Iterator[Note]:
    """Yield notes if `season` is canceled or shortened, or has many canceled or postponed games.

    Fewer such games than there are teams is normal for bad weather, and gets no note.
    """
    day, calendar, team_count = snapshot.date, season.rules.calendar, len(snapshot.teams)
    canceled_count = len(season.list_called_off_games(Status.CANCELLED, day))
    postponed_count = len(season.list_called_off_games(Status.POSTPONED, day))
    if season.is_schedule_complete and (note := find_no_odds_reason(season, snapshot)):
        yield note
    elif canceled_count >= team_count:
        yield Note(
            kind="games_cancelled",
            text=f"{canceled_count:,} games have been cancelled. The odds are for the shorter "
            "season.",
        )
    is_explained = calendar.stoppage or calendar.abandoned_on or not calendar.rainouts_made_up
    if postponed_count >= team_count and not is_explained:
        are_dropped = season.list_abandoned_games(day) or not snapshot.remaining
        yield Note(
            kind="games_undated",
            text=f"{postponed_count:,} games are postponed with no new date. The odds assume that "
            f"they will {'never' if are_dropped else 'all'} be played, and a clinch or "
            "elimination is shown only if it holds either way.",
        )
    elif not snapshot.postseason and (undated_games := season.list_undated_games(day)):
        yield Note(
            kind="games_undated",
            text=f"No new date is set for {pluralize(len(undated_games), 'unfinished game')}. The "
            "odds go by the standings, and a clinch or elimination is shown only if no such game "
            "could undo it.",
        )
    if season.data_quality.is_shorter_schedule_accepted and season.is_schedule_complete:
        rules, games_per_team = season.rules, season.data_quality.feed_game_counts
        if 2 * len(games_per_team) > team_count:
            median_game_count = median_low(games_per_team.values())
            yield Note(
                kind="shortened_season",
                text=f"This season has been shortened to about {median_game_count} games a team, "
                f"from {get_expected_game_count(rules, min(games_per_team))}.",
            )


def _build_partial_schedule_note(season: Season) -> Note:
    return Note(
        kind="partial_schedule",
        text=f"Only part of the {season.year} season is stored, with about "
        f"{_format_missing_game_count(season)} missing, so there are no odds and nothing is "
        "proven. They need the whole schedule, games still to be played included.",
    )


def _build_canceled_season_note(season: Season) -> Note:
    if season.data_quality.is_schedule_withdrawn:
        return Note(
            kind="schedule_withdrawn",
            text=f"The {season.year} schedule has been withdrawn, so there are no odds until a "
            "new one is published.",
        )
    return Note(
        kind="season_cancelled",
        text=f"The {season.year} season has been cancelled, so there are no odds.",
    )


def _format_missing_game_count(season: Season) -> str:
    return pluralize(season.missing_game_counts.total() // 2, "game")
