"""Hashes the inputs of forecasts and publications, independently of their source and order.

Digests are stored with published days. Any change to the hashed text gives every archived day a
new revision.
"""

import datetime as dt
import hashlib
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

from pennant.league.evidence import Evidence
from pennant.league.games import Game
from pennant.league.season import Season
from pennant.league.snapshot import Snapshot

# In hexadecimal digits.
_FORECAST_DIGEST_LENGTH, _PUBLICATION_DIGEST_LENGTH = 32, 16
# Increment it whenever the same games would prove other statuses, to verify the archive again.
PROOF_VERSION = 1

_SeasonSerializer = Callable[[Season], Iterable[str]]
_SEASON_DIGEST_CACHE: WeakKeyDictionary[Season, dict[_SeasonSerializer, str]] = WeakKeyDictionary()


def compute_inputs_digest(snapshot: Snapshot, prior_seasons: Sequence[Season]) -> str:
    """Hash `prior_seasons` and `snapshot`'s date, results, schedule and probable starters."""
    length = _FORECAST_DIGEST_LENGTH
    lines = [
        snapshot.date.isoformat(),
        *(_hash_season(season, _serialize_results)[:length] for season in prior_seasons),
        *(snapshot.played + snapshot.postseason).get_column(_serialize_result, object).tolist(),
        *snapshot.remaining.get_column(_serialize_matchup, object).tolist(),
        *map(_serialize_matchup, snapshot.upcoming_series_games),
        *(f"{game.start} {_serialize_starters(game)}" for game in snapshot.next_games),
    ]
    return _hash_lines(lines)[:length]


def add_evidence_to_digest(digest: str, evidence: Sequence[Evidence]) -> str:
    """Return a hash of `digest` and `evidence` of the same length, or `digest` if there is none."""
    evidence_digest = compute_evidence_digest(evidence)
    return _hash_lines([digest, evidence_digest])[: len(digest)] if evidence else digest


def compute_evidence_digest(evidence: Sequence[Evidence]) -> str:
    """Hash `evidence`, or return the empty string if there is none."""
    lines = map(_serialize_evidence, evidence)
    return _hash_lines(lines)[:_PUBLICATION_DIGEST_LENGTH] if evidence else ""


def compute_results_digest(
    season: Season,
    date: dt.date,
    prior_seasons: Sequence[Season],
    model_versions: Mapping[str, object],
    rules_texts: Iterable[str],
) -> str:
    """Hash the inputs whose change invalidates the publication of `date`.

    Args:
        season: The season. Only its scores through `date` are hashed.
        date: The published date.
        prior_seasons: The seasons that the priors use. Only their years are hashed.
        model_versions: The version of each published model, by name.
        rules_texts: The season's custom rules as TOML, or nothing for the built-in rules.
    """
    score_lines = _serialize_scores_cached(season)
    result_count = bisect_right(score_lines, str(date), key=lambda line: line[:10])
    lines = [
        *(f"{name} {version}" for name, version in model_versions.items()),
        *(str(prior_season.year) for prior_season in prior_seasons),
        *score_lines[:result_count],
        *rules_texts,
    ]
    return _hash_lines(lines)[:_PUBLICATION_DIGEST_LENGTH]


def compute_prior_digest(prior_seasons: Sequence[Season]) -> str:
    """Hash the scores of `prior_seasons`."""
    length = _PUBLICATION_DIGEST_LENGTH
    season_digests = (_hash_season(season, _serialize_scores)[:length] for season in prior_seasons)
    return _hash_lines(season_digests)[:length]


def compute_schedule_digest(snapshot: Snapshot) -> str:
    """Hash the pairs of teams in `snapshot.remaining`. Rescheduling a game does not change it."""
    pairs = snapshot.remaining.get_column(_serialize_pair, object).tolist()
    return _hash_lines(sorted(pairs))[:_PUBLICATION_DIGEST_LENGTH]


def compute_proof_digest(confirmed_snapshot: Snapshot | None, mismatch_texts: Iterable[str]) -> str:
    """Hash the inputs that determine a day's clinch statuses.

    Args:
        confirmed_snapshot: The games that the proofs use, or None if no status can be proven.
        mismatch_texts: The conflicts between the postseason and the rules, which withhold statuses.
    """
    lines = [str(PROOF_VERSION), *mismatch_texts]
    if snapshot := confirmed_snapshot:
        for games in (snapshot.played, snapshot.remaining, snapshot.postseason):
            lines += sorted(games.get_column(_serialize_outcome, object).tolist())
    return _hash_lines(lines)[:_PUBLICATION_DIGEST_LENGTH]


def compute_archive_digest(state_values: Iterable[object]) -> str:
    """Hash the `state_values` that determine whether a season's publications are up to date."""
    return _hash_lines(map(str, (PROOF_VERSION, *state_values)))[:_PUBLICATION_DIGEST_LENGTH]


def compute_publication_digest(
    results_digest: str, inputs_digest: str, note_texts: Iterable[str]
) -> str:
    """Hash all of a publication's inputs: its two digests, and its data-quality `note_texts`."""
    return _hash_lines([results_digest, inputs_digest, *note_texts])[:_PUBLICATION_DIGEST_LENGTH]


def _hash_season(season: Season, serialize: _SeasonSerializer) -> str:
    """Return the hash of `serialize(season)`, cached for as long as `season` exists."""
    digests = _SEASON_DIGEST_CACHE.setdefault(season, {})
    if serialize not in digests:
        digests[serialize] = _hash_lines(serialize(season))
    return digests[serialize]


def _hash_lines(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _serialize_scores(season: Season) -> list[str]:
    """Return one line per result, starting with its date, in sorted order.

    The lines omit which team was at home, because sources can disagree on that.
    """
    return sorted(
        f"{game.finished} {game.pair} {game.winner} "
        f"{sorted((game.away_score or 0, game.home_score or 0))}"
        for game in season.results
    )


_serialize_scores_cached = lru_cache(2)(_serialize_scores)


def _serialize_results(season: Season) -> Iterable[str]:
    return map(_serialize_result, season.results)


@lru_cache(8192)
def _serialize_evidence(item: Evidence) -> str:
    numbers = f"{item.wins:.6f} {item.weight:.6f}"
    return f"{item.kind} {item.team} {item.date} {item.end} {numbers} {item.source}|{item.label}"


def _serialize_pair(game: Game) -> str:
    return " ".join(game.pair)


def _serialize_outcome(game: Game) -> str:
    return f"{game.away} {game.home} {game.round} {game.status} {game.winner}"


def _serialize_matchup(game: Game) -> str:
    return f"{game.date.toordinal()} {game.away} {game.home} {game.number} {game.round}"


def _serialize_result(game: Game) -> str:
    batting = *(game.away_batting or ()), *(game.home_batting or ())
    score = f"{game.away_score} {game.home_score} {game.winner}"
    return (
        f"{_serialize_matchup(game)} {game.finished} {score} {batting} {_serialize_starters(game)}"
    )


def _serialize_starters(game: Game) -> str:
    away, home = game.away_starter, game.home_starter
    other_starter_ids = "".join(f" {pitcher.id}" for pitcher in game.other_starters)
    return f"{away and away.name}/{home and home.name}{other_starter_ids}"
