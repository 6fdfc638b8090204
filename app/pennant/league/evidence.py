"""Dated evidence about a team's strength, from sources other than the games."""

import datetime as dt
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class EvidenceKind(StrEnum):
    """What a piece of evidence states, which determines the unit of its `wins`.

    Attributes:
        ROSTER: The total shift of the team's prior, in wins per 162 games. It replaces the team's
            earlier roster evidence, so only the difference between the two enters on its date.
        PROJECTION: The team's expected final wins against the real schedule.
        ADJUSTMENT: A change in strength, in wins per 162 games, for the games from its `date`
            through its `end`.
    """

    ROSTER = "roster"
    PROJECTION = "projection"
    ADJUSTMENT = "adjustment"


class Evidence(NamedTuple):
    """One statement about the strength of one team in one season.

    Attributes:
        team: The team's code.
        date: The first date whose forecast uses it. It may be in the year before the season.
        wins: See `EvidenceKind`.
        source: Who states it, such as a publisher or a file name. Untrusted text.
        label: Its reason, such as an injury or the players who moved on `date`. Untrusted text.
        end: The last day of an adjustment, or None for the end of the postseason.
        weight: For a projection, the fraction of the gap to the model's own that it closes.
    """

    kind: EvidenceKind
    team: str
    date: dt.date
    wins: float
    source: str
    label: str = ""
    end: dt.date | None = None
    weight: float = 1.0

    @property
    def key(self) -> tuple[EvidenceKind, str, dt.date, str]:
        """What identifies the statement. A later write with the same key replaces it."""
        is_named_by_label = self.kind is EvidenceKind.ADJUSTMENT and self.label
        return self.kind, self.team, self.date, self.label if is_named_by_label else self.source


def filter_by_kind(evidence: Iterable[Evidence], kind: EvidenceKind) -> list[Evidence]:
    """Return the items of `evidence` that are of `kind`, in the same order."""
    return [item for item in evidence if item.kind is kind]


def group_projections(evidence: Iterable[Evidence]) -> list[list[Evidence]]:
    """Return the projections in `evidence`, in one group for each date, source and weight."""
    groups: dict[tuple[dt.date, str, float], list[Evidence]] = {}
    for item in filter_by_kind(evidence, EvidenceKind.PROJECTION):
        groups.setdefault((item.date, item.source, item.weight), []).append(item)
    return list(groups.values())
