"""The notice that a date was corrected or recomputed, on its pages, images and Atom entries."""

from pennant.league.rules import Rules
from pennant.presentation.formatting import format_timestamp
from pennant.presentation.retractions import describe_retractions
from pennant.services.queries.corrections import RevisionStatus
from pennant.text import pluralize


class RevisionNotice:
    """The wording of `status`, for a report that was computed under `rules`."""

    def __init__(self, status: RevisionStatus, rules: Rules) -> None:
        self.status, self._rules = status, rules

    @property
    def is_revised(self) -> bool:
        """Whether the date has another version to link to."""
        return self.status.is_corrected or self.status.revised_at is not None

    @property
    def label(self) -> str:
        """A few words for an image or the widget, or "" if there is nothing to disclose."""
        status = self.status
        if status.is_superseded and status.is_corrected:
            return "Since corrected"
        return "Corrected" if status.is_corrected else ""

    @property
    def sentence(self) -> str:
        """What happened to the date, or "" if it has only its original."""
        status = self.status
        if not self.is_revised:
            return ""
        verb = "corrected" if status.is_corrected else "recomputed"
        time_phrase = f" on {format_timestamp(status.revised_at)}" if status.revised_at else ""
        if status.late_result_count:
            reason = f", to count {pluralize(status.late_result_count, 'late result')}"
        elif status.is_evidence_change:
            reason = ", for a change in projections, injuries or rosters"
        else:
            reason = "" if status.is_corrected else ", with the same wins and losses"
        if not status.is_superseded:
            return f"This day was {verb}{time_phrase}{reason}."
        version = "an earlier version of this day" if status.revision else "what we first published"
        return f"You are reading {version}. It was {verb}{time_phrase or ' later'}{reason}."

    def list_retractions(self, team_code: str | None = None) -> list[str]:
        """Return the sentences that retract claims about `team_code` (None for all teams)."""
        retractions = (
            retraction
            for retraction in self.status.retractions
            if team_code in (None, retraction.team)
        )
        return describe_retractions(retractions, self._rules)
