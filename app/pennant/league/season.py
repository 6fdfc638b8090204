"""A season's games, and the snapshot of them at the end of any day."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable
from copy import copy, replace
from functools import cached_property
from itertools import chain, filterfalse, pairwise
from typing import NamedTuple

import numpy as np

from pennant.clock import ONE_DAY, to_baseball_day
from pennant.league import completeness
from pennant.league.data_quality import DataQuality
from pennant.league.evidence import Evidence, EvidenceKind, filter_by_kind
from pennant.league.game_table import GameColumn, GameTable
from pennant.league.games import (
    PENDING_STATUSES,
    Game,
    GameSource,
    Round,
    Status,
    get_playing_order_key,
)
from pennant.league.postseason import iter_guaranteed_games
from pennant.league.rules import Rules
from pennant.league.snapshot import Snapshot

_CALLED_OFF_STATUSES = (Status.POSTPONED, Status.CANCELLED)


class _PendingIntervals(NamedTuple):
    """Unplayed games, each with the range of days on which it is in `Snapshot.remaining`.

    The range includes the date ordinal in `start_ordinals` and excludes the one in `end_ordinals`.
    """

    games: GameTable
    start_ordinals: GameColumn
    end_ordinals: GameColumn


class Season:
    """One year's `rules`, its `games` in playing order, their `data_quality`, and `evidence`.

    `evidence` is in date order. It is empty unless the season came from `with_evidence`.
    """

    def __init__(
        self, rules: Rules, games: Iterable[Game], data_quality: DataQuality | None = None
    ) -> None:
        self.rules, self.year, self.data_quality = rules, rules.year, data_quality or DataQuality()
        self.games = tuple(sorted(games, key=get_playing_order_key))
        self.evidence: tuple[Evidence, ...] = ()

    def with_evidence(self, evidence: Iterable[Evidence]) -> Season:
        """Return a copy whose evidence is `evidence`, except that of teams not in `rules`."""
        season = copy(self)
        items = (item for item in evidence if item.team in self.rules.team_indexes)
        season.evidence = tuple(sorted(items, key=lambda item: item.date))
        vars(season).pop("_projection_snapshots", None)  # Clears the cached property.
        return season

    def list_evidence(self, day: dt.date) -> tuple[Evidence, ...]:
        """Return the evidence that a forecast dated `day` uses. A projection needs a schedule."""
        return tuple(
            item
            for item in self.evidence
            if item.date <= day and (item.kind is not EvidenceKind.PROJECTION or self.has_schedule)
        )

    @cached_property
    def results(self) -> GameTable:
        """The finished games of every round, in the order they ended."""
        finished_games = (game for game in self.games if game.finished)
        return GameTable(sorted(finished_games, key=lambda game: game.last_day))

    @cached_property
    def decided_games(self) -> GameTable:
        """The regular-season games that have a winner, tiebreakers included, in playing order."""
        return GameTable(
            [game for game in self.games if game.round is Round.REGULAR and game.winner]
        )

    @property
    def preseason_date(self) -> dt.date:
        """The day before the first game."""
        dated_games = (game for game in self.games if game.status not in _CALLED_OFF_STATUSES)
        return next(chain(self.results, dated_games, self.games)).date - ONE_DAY

    @property
    def last_result_date(self) -> dt.date | None:
        """The date of the latest result, or None if there is none."""
        return self.results[-1].finished if self.results else None

    def get_current_date(self, today: dt.date) -> dt.date:
        """Return `today` while games are pending, otherwise the date on which the season ended.

        That is the date on which its last game was played or canceled. A season of another year
        that has no results gives the day before it opens.
        """
        last_result_date = self.last_result_date
        if last_result_date is None:
            return today if self.year == today.year else self.preseason_date
        has_pending_games = self.year == today.year and any(
            game.date >= last_result_date and game.status not in (Status.FINAL, Status.CANCELLED)
            for game in self.games
        )
        if has_pending_games:
            return today
        return min(today, max(last_result_date, self.regular_season_end or last_result_date))

    def is_day_complete(self, day: dt.date) -> bool:
        """Return whether `day` had games, and none is still scheduled or in progress.

        A game from an earlier date that is still in progress also makes this False.
        """
        statuses = {game.status for game in self.games if game.date == day}
        has_live_game = any(game.status is Status.LIVE for game in self.games if game.date <= day)
        return bool(statuses) and Status.SCHEDULED not in statuses and not has_live_game

    def list_days_through(self, last_day: dt.date) -> list[dt.date]:
        """Return every day from `preseason_date` to `last_day`, inclusive."""
        preseason_date = self.preseason_date
        return [
            preseason_date + day_offset * ONE_DAY
            for day_offset in range((last_day - preseason_date).days + 1)
        ]

    @cached_property
    def regular_season_end(self) -> dt.date | None:
        """The day from which the odds drop unplayed games, or None while some are still expected.

        Only a source ends the wait for a game: by canceling it, by being a game log, or by listing
        the postseason. `list_undated_games` has the dropped games that may yet be played.
        """
        last_result = self._last_scheduled_result
        if last_result is None or self.rules.calendar.abandoned_on:
            return None
        day = last_result.last_day
        expected_games = self._list_expected_games(day)
        pending_games = [game for game in expected_games if game.status is not Status.CANCELLED]
        if last_result.source is GameSource.GAME_LOG and (
            pending_games or self._has_postseason_started
        ):
            # A game log has every game that was played, but a schedule keeps some that never were.
            has_future_games = any(
                game.date > day and game.status is Status.SCHEDULED for game in pending_games
            )
            return None if has_future_games and not self._has_postseason_started else day
        postseason_start = min(
            (game.date for game in self._off_schedule_games), default=dt.date.max
        )
        end_dates = (self._get_drop_date(game, postseason_start) for game in expected_games)
        end_date = max([day, *end_dates])
        return None if end_date == dt.date.max else end_date

    @cached_property
    def all_star_break(self) -> dt.date | None:
        """The last day of play before the break, from the rules or else July's longest gap."""
        if configured_date := self.rules.calendar.all_star_break:
            return configured_date
        days = sorted({game.date for game in self._schedule if game.date.month == 7})
        gaps = [
            (next_day - day_before_gap, day_before_gap)
            for day_before_gap, next_day in pairwise(days)
        ]
        gap_length, day_before_gap = max(gaps, default=(ONE_DAY, None))
        return day_before_gap if gap_length > ONE_DAY else None

    @cached_property
    def missing_game_counts(self) -> Counter[str]:
        """The number of games that each team is missing from the schedule's length.

        That length is the one in the rules, or the feed's shorter one once it has been accepted.
        """
        accepted_game_counts = (
            self.data_quality.feed_game_counts
            if self.data_quality.is_shorter_schedule_accepted
            else {}
        )
        return completeness.count_missing_games(
            self.rules, self._accounted_games, accepted_game_counts
        )

    @cached_property
    def is_schedule_complete(self) -> bool:
        """Whether the games, played or not, form the full regular schedule except for rainouts."""
        return completeness.is_schedule_complete(self.rules, self.missing_game_counts)

    @cached_property
    def has_schedule(self) -> bool:
        """Whether odds can be computed: the schedule is complete, or the feed just shortened it."""
        return self.is_schedule_complete or bool(
            self.data_quality.feed_game_counts
            and not self.data_quality.is_shorter_schedule_accepted
        )

    @cached_property
    def playable_missing_counts(self) -> Counter[str]:
        """The `missing_game_counts` that may still be played.

        They include the games that the feed has left out without canceling them. It is empty for a
        game log, which contains every game that was played.
        """
        ends_with_game_log = any(game.source is GameSource.GAME_LOG for game in self._schedule[-1:])
        if ends_with_game_log or self._is_game_log_only:
            return Counter()
        return self.missing_game_counts + Counter(self.data_quality.unlisted_game_counts)

    @property
    def has_unconfirmed_games(self) -> bool:
        """Whether a missing, unconfirmed or excess game may delay a clinch status."""
        return bool(
            self.playable_missing_counts
            or self.data_quality.unconfirmed_game_ids
            or self.data_quality.over_scheduled_teams
        )

    def list_called_off_games(self, status: Status, day: dt.date) -> list[Game]:
        """Return the regular-season games known by `day` to have `status`, such as `POSTPONED`."""
        games = (game for game in self._unplayed_games if game.status is status)
        return [game for game in games if self._get_called_off_date(game) <= day]

    def list_abandoned_games(self, day: dt.date) -> list[Game]:
        """Return the games postponed by `day` that the odds exclude, being too many to make up.

        They form a gap in the schedule, as after a lockout. An open-ended stoppage is not such a
        gap.
        """
        rules, postponed_games = self.rules, self.list_called_off_games(Status.POSTPONED, day)
        if not postponed_games or rules.calendar.stoppage or rules.calendar.abandoned_on:
            return []
        game_dates = (
            game.date for game in self._schedule if game.status not in _CALLED_OFF_STATUSES
        )
        last_game_date = max(game_dates, default=dt.date.min)
        gap_games = [game for game in postponed_games if game.date < last_game_date]
        return gap_games if completeness.exceeds_rainout_limit(rules, len(gap_games)) else []

    def list_undated_games(self, day: dt.date) -> list[Game]:
        """Return the postponed or suspended games that the odds of `day` omit but may be played."""
        last_result = self._last_scheduled_result
        if not (last_result and self.regular_season_end and day >= self.regular_season_end):
            return self.list_abandoned_games(day)
        if last_result.source is GameSource.GAME_LOG:
            return []
        return [
            game
            for game in self._unplayed_games
            if _is_awaiting_new_date(game) and day < self._get_pending_end_date(game)
        ]

    def build_snapshot(self, day: dt.date) -> Snapshot:
        """Return what was known of the season at the end of `day`."""
        snapshot = self._build_game_snapshot(day)
        if not (evidence := self.list_evidence(day)):
            return snapshot
        projection_snapshots = {
            date: projection_snapshot
            for date, projection_snapshot in self._projection_snapshots.items()
            if date <= day
        }
        return replace(snapshot, evidence=evidence, projection_snapshots=projection_snapshots)

    @cached_property
    def _projection_snapshots(self) -> dict[dt.date, Snapshot]:
        """`Snapshot.projection_snapshots` for all dates. Every snapshot shares these objects."""
        snapshots: dict[dt.date, Snapshot] = {}
        projections = filter_by_kind(self.list_evidence(dt.date.max), EvidenceKind.PROJECTION)
        for date in dict.fromkeys(item.date for item in projections):
            evidence = (
                item
                for item in self.list_evidence(date)
                if item.date < date or item.kind is not EvidenceKind.PROJECTION
            )
            snapshots[date] = replace(
                self._build_game_snapshot(date),
                evidence=tuple(evidence),
                projection_snapshots=dict(snapshots),
            )
        return snapshots

    def _build_game_snapshot(self, day: dt.date) -> Snapshot:
        finished_games = self.results.filter_by_mask(
            self.results.last_day_ordinals <= day.toordinal()
        )
        remaining_games = self._select_remaining_games(day)
        upcoming_series_games = (
            () if remaining_games else self._list_upcoming_series_games(day, finished_games)
        )
        return Snapshot(
            rules=self.rules,
            date=day,
            played=finished_games.filter_by_mask(finished_games.is_regular),
            remaining=remaining_games,
            postseason=GameTable()
            if remaining_games
            else finished_games.filter_by_mask(~finished_games.is_regular),
            upcoming_series_games=upcoming_series_games,
            next_games=_select_next_games(day, remaining_games or GameTable(upcoming_series_games)),
            all_star_break=self.all_star_break,
            is_from_game_log=bool(remaining_games) and self._is_game_log_only,
        )

    @cached_property
    def _schedule(self) -> tuple[Game, ...]:
        return tuple(filter(self.rules.is_on_schedule, self.games))

    @cached_property
    def _are_ties_replayed(self) -> bool:
        return completeness.does_replay_ties(self.rules, self._schedule)

    @cached_property
    def _unplayed_games(self) -> tuple[Game, ...]:
        return tuple(game for game in self._schedule if not game.finished)

    @cached_property
    def _last_scheduled_result(self) -> Game | None:
        return next(filter(self.rules.is_on_schedule, reversed(self.results)), None)

    @cached_property
    def _accounted_games(self) -> list[Game]:
        """The schedule, excluding games still pending after the regular season has ended."""
        is_over = self.regular_season_end is not None
        return [
            game for game in self._schedule if not (is_over and game.status in PENDING_STATUSES)
        ]

    @property
    def _has_postseason_started(self) -> bool:
        """Whether the latest result is a postseason game, and no regular-season game follows it."""
        if not self.results or (last_result := self.results[-1]).round is Round.REGULAR:
            return False
        return not any(
            game.status in PENDING_STATUSES and game.date >= last_result.date
            for game in self._unplayed_games
        )

    @cached_property
    def _off_schedule_games(self) -> tuple[Game, ...]:
        """The tiebreaker and postseason games."""
        return tuple(filterfalse(self.rules.is_on_schedule, self.games))

    @cached_property
    def _pending_intervals(self) -> _PendingIntervals:
        """Each game of the schedule, with the status `SCHEDULED` until its date.

        A postponed or suspended game has a second entry, with that status, from that date on.
        """
        games, intervals = [], []
        for game in self._schedule:
            due_date = min(game.date, self._get_called_off_date(game))
            end_date = self._get_pending_end_date(game)
            games.append(game.to_unplayed())
            intervals.append((0, min(due_date, end_date).toordinal()))
            if due_date < end_date:
                games.append(_with_game_day_status(game))
                intervals.append((due_date.toordinal(), end_date.toordinal()))
        return _PendingIntervals(GameTable(games), *np.reshape(intervals, (-1, 2)).T)

    @cached_property
    def _is_game_log_only(self) -> bool:
        return not any(game.listed for game in self._schedule)

    def _select_remaining_games(self, day: dt.date) -> GameTable:
        if self.regular_season_end and day >= self.regular_season_end:
            return GameTable()
        games, start_ordinals, end_ordinals = self._pending_intervals
        is_pending = (start_ordinals <= day.toordinal()) & (day.toordinal() < end_ordinals)
        if abandoned_ids := {game.id for game in self.list_abandoned_games(day)}:
            is_pending &= [game.id not in abandoned_ids for game in games]
        return games.filter_by_mask(is_pending)

    def _list_expected_games(self, day: dt.date) -> list[Game]:
        """Return the games of the schedule that were still expected at the end of `day`."""
        pending_games = [game for game in self._schedule if day < self._get_pending_end_date(game)]
        abandoned_ids = {game.id for game in self.list_abandoned_games(day)}
        return (
            [game for game in pending_games if game.id not in abandoned_ids]
            if abandoned_ids
            else pending_games
        )

    def _get_drop_date(self, game: Game, postseason_start: dt.date) -> dt.date:
        """Return the day from which the odds omit the unplayed `game`, or `date.max` if none.

        `postseason_start` is the date of the first tiebreaker or postseason game, or `date.max`.
        """
        if game.status is Status.CANCELLED:
            return min(self._get_called_off_date(game), postseason_start)
        if game.status in PENDING_STATUSES:
            return dt.date.min if self._has_postseason_started else dt.date.max
        if not _is_awaiting_new_date(game):
            return game.date
        # A suspended game keeps its date, and has the start time of its resumption.
        is_resumed_later = (
            game.status is Status.SUSPENDED
            and game.start is not None
            and to_baseball_day(game.start) >= postseason_start
            and not any(result.date > to_baseball_day(game.start) for result in self.results[-1:])
        )
        return dt.date.max if is_resumed_later else postseason_start

    def _get_called_off_date(self, game: Game) -> dt.date:
        """Return the day on which `game` was known to be called off, or else its own date."""
        return self.data_quality.called_off_dates.get(game.id, game.date)

    def _list_upcoming_series_games(
        self, day: dt.date, finished_games: GameTable
    ) -> tuple[Game, ...]:
        pending_games = [
            game.to_unplayed() if game.date > day else _with_game_day_status(game)
            for game in self._off_schedule_games
            if day < self._get_pending_end_date(game)
        ]
        played_games = finished_games.filter_by_mask(
            ~finished_games.get_on_schedule_mask(self.rules)
        )
        return tuple(iter_guaranteed_games(self.rules, pending_games, played_games))

    def _get_pending_end_date(self, game: Game) -> dt.date:
        """Return the first day at whose end `game` is no longer pending."""
        if game.finished:
            # If a tied game was replayed, the replay represents both.
            return game.finished if game.winner or not self._are_ties_replayed else dt.date.min
        end_date = (
            self._get_called_off_date(game) if game.status is Status.CANCELLED else dt.date.max
        )
        stoppage = self.rules.calendar.stoppage
        return (
            min(end_date, stoppage.stopped)
            if stoppage and game.date < stoppage.resumed
            else end_date
        )


def _is_awaiting_new_date(game: Game) -> bool:
    """Return whether `game` is postponed or suspended, and no source has ruled out finishing it.

    A Retrosheet schedule marks a game as postponed only if it was never made up.
    """
    is_deferred = game.status in (Status.POSTPONED, Status.SUSPENDED)
    return is_deferred and game.source is not GameSource.SCHEDULE


def _with_game_day_status(game: Game) -> Game:
    """Return a pending `game` with the status that it had at the end of its own date."""
    if game.status is Status.CANCELLED:  # Still pending, so the cancellation came later.
        return game.to_unplayed(Status.POSTPONED)
    return game.to_unplayed(Status.SUSPENDED) if game.finished else game


def _select_next_games(day: dt.date, pending_games: GameTable) -> tuple[Game, ...]:
    date_ordinals = pending_games.date_ordinals
    is_upcoming = (date_ordinals >= day.toordinal()) & pending_games.get_column(
        _has_pending_status, np.bool_
    )
    return (
        tuple(
            pending_games.filter_by_mask(
                is_upcoming & (date_ordinals == date_ordinals[is_upcoming][0])
            )
        )
        if is_upcoming.any()
        else ()
    )


def _has_pending_status(game: Game) -> bool:
    return game.status in PENDING_STATUSES
