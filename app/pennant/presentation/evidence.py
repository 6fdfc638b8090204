"""Names the projections and adjustments behind a report, where there is little room."""

from collections.abc import Sequence

from pennant.league.evidence import EvidenceKind
from pennant.reports.base import EvidenceEntry
from pennant.text import join_with_and, pluralize


def format_evidence_label(entries: Sequence[EvidenceEntry]) -> str:
    """Return "With ZiPS and 2 adjustments", or "" if `entries` has neither kind."""
    sources = dict.fromkeys(
        entry.source for entry in reversed(entries) if entry.kind is EvidenceKind.PROJECTION
    )
    adjustment_count = sum(entry.kind is EvidenceKind.ADJUSTMENT for entry in entries)
    names = [*sources, *([pluralize(adjustment_count, "adjustment")] if adjustment_count else [])]
    return f"With {join_with_and(names)}" if names else ""
