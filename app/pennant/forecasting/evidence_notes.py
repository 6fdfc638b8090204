"""Names the evidence behind a document, as a structured list and as a note."""

import datetime as dt
from collections.abc import Iterator, Sequence

from pennant.league.evidence import Evidence, EvidenceKind, filter_by_kind, group_projections
from pennant.league.rules import Rules
from pennant.model.strengths import REFERENCE_GAME_COUNT
from pennant.reports.base import EVIDENCE_KIND, EvidenceEntry, Note
from pennant.text import join_with_and, pluralize

_MAX_NAMES_IN_NOTE = 3


def list_evidence_entries(evidence: Sequence[Evidence], rules: Rules) -> list[EvidenceEntry]:
    """Return one entry for all roster evidence, each file of projections, and each adjustment."""
    rosters = filter_by_kind(evidence, EvidenceKind.ROSTER)
    groups = [
        *([rosters] if rosters else []),
        *group_projections(evidence),
        *([item] for item in filter_by_kind(evidence, EvidenceKind.ADJUSTMENT)),
    ]
    return [_build_entry(group, rules) for group in groups]


def build_evidence_notes(entries: Sequence[EvidenceEntry], date: dt.date) -> list[Note]:
    """Return a note that sums up `entries` as of `date`, or an empty list if there are none."""
    text = " ".join(_iter_sentences(entries, date))
    return [Note(kind=EVIDENCE_KIND, text=text)] if text else []


def _describe_entry(entry: EvidenceEntry, rules: Rules) -> str:
    """Return `entry` as a phrase: "Mets −3 from June 1 through June 15 (Lindor's back)"."""
    date_text = _format_date(entry.start, rules)
    if entry.kind is EvidenceKind.ROSTER:
        return f"rosters from {entry.source}, last changed {date_text}"
    teams_text = rules.get_team(entry.team).nickname if entry.team else f"{entry.team_count} teams"
    if entry.kind is EvidenceKind.PROJECTION:
        scope = "" if entry.team_count == len(rules.teams) else f", {teams_text} only"
        weight_text = f"{entry.weight or 0:.0%} weight"
        return f"win totals from {entry.source} ({date_text}, {weight_text}{scope})"
    wins_text = f"{round(entry.wins or 0, 2):+g}".replace("-", "−")
    end_text = f" through {_format_date(entry.end, rules)}" if entry.end else ""
    reason_text = f" ({entry.reason})" if entry.reason else ""
    return f"{teams_text} {wins_text} from {date_text}{end_text}{reason_text}"


def _build_entry(group: Sequence[Evidence], rules: Rules) -> EvidenceEntry:
    last_item, team_count = group[-1], len({item.team for item in group})
    is_adjustment = last_item.kind is EvidenceKind.ADJUSTMENT
    entry = EvidenceEntry(
        kind=last_item.kind,
        source=last_item.source,
        start=last_item.date,
        end=last_item.end,
        team=last_item.team if team_count == 1 else None,
        team_count=team_count,
        wins=last_item.wins if team_count == 1 else None,
        weight=last_item.weight if last_item.kind is EvidenceKind.PROJECTION else None,
        reason=last_item.label or None if is_adjustment else None,
        text="",
    )
    return entry.model_copy(update={"text": _describe_entry(entry, rules)})


def _iter_sentences(entries: Sequence[EvidenceEntry], date: dt.date) -> Iterator[str]:
    rosters, projections, adjustments = (
        [entry for entry in entries if entry.kind is kind] for kind in EvidenceKind
    )
    if rosters:
        yield f"The ratings allow for the winter's {rosters[0].text}."
    if projections:
        yield f"The ratings use {_join_first_entries(projections[::-1])}."
    current = [entry for entry in adjustments if (entry.end or date) >= date]
    ended = [entry for entry in reversed(adjustments) if (entry.end or date) < date]
    current.sort(key=lambda entry: -abs(entry.wins or 0))
    if current:
        yield (
            f"Adjusted for trades and injuries, in wins per {REFERENCE_GAME_COUNT} games: "
            f"{_join_first_entries(current)}."
        )
    if ended:
        names = f": {_join_first_entries(ended)}" if not current else ""
        yield f"The ratings allow for {pluralize(len(ended), 'past adjustment')}{names}."


def _join_first_entries(entries: Sequence[EvidenceEntry]) -> str:
    phrases = [entry.text for entry in entries[:_MAX_NAMES_IN_NOTE]]
    other_count = len(entries) - len(phrases)
    return join_with_and([*phrases, *([f"{other_count:,} more"] if other_count else [])])


def _format_date(date: dt.date, rules: Rules) -> str:
    return f"{date:%B} {date.day}" + ("" if date.year == rules.year else f", {date.year}")
