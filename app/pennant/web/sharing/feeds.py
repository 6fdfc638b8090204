"""The Atom feeds. They list only frozen days, each in its newest revision.

The site's feed has an entry for each day. A team's has one for each day that it played, clinched,
had a clinch or elimination retracted, or had its odds change.
"""

import datetime as dt
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import replace
from itertools import islice
from typing import NamedTuple

from fastapi import APIRouter, Request, Response

from pennant.errors import NoOddsError, UnknownTeamError
from pennant.league.mlb import get_mlb_rules
from pennant.presentation.evidence import format_evidence_label
from pennant.presentation.formatting import format_long_date
from pennant.presentation.headlines import build_headline, build_lede
from pennant.reports.events import Event, EventKind
from pennant.reports.forecast import Forecast
from pennant.services.queries.archive_reader import EmptyArchiveError
from pennant.services.queries.corrections import compute_update_time
from pennant.sources.rules_file import get_custom_rules
from pennant.web.dependencies import ModelName, ServicesDep
from pennant.web.page_state import CurrentPageState, PageState
from pennant.web.sharing.atom import MAX_FEED_ENTRIES, AtomEntry, build_atom_response
from pennant.web.sharing.team_news import TeamNews
from pennant.web.view_models.team import TeamView

router = APIRouter()


class DayNews(NamedTuple):
    """The content of one day's entry, without any correction. `card_url` is "" if none."""

    headline: str
    summary: str
    card_url: str
    events: Sequence[Event] = ()
    is_notable: bool = True


@router.get("/feed.atom")
def render_daily_feed(request: Request, services: ServicesDep, model: ModelName) -> Response:
    """Render the entries of the latest frozen days, newest first."""
    page_state = PageState(request, services, "/", None, model)
    publication = services.documents.find_latest_publication()
    entries = _iter_entries(page_state, publication.date, None) if publication else ()
    title = (
        "Pennant demo: a made-up season" if services.is_demo else "Pennant: baseball playoff odds"
    )
    return build_atom_response(
        services,
        model,
        title,
        page_state.build_url("/"),
        page_state.build_url("/feed.atom", model=model),
        [*islice(entries, MAX_FEED_ENTRIES)],
    )


@router.get("/teams/{code}/feed.atom")
def render_team_feed(page_state: CurrentPageState, code: str) -> Response:
    """Render the team's latest entries, or those through `date` if it is given."""
    services = page_state.services
    try:
        last_date = services.resolve_date(page_state.day)
        rules = services.get_rules(last_date.year)
    except EmptyArchiveError:
        # The feed has no entries yet, but a reader can subscribe to it.
        last_date = services.clock().date()
        rules = get_custom_rules(services.database.rules_provider) or get_mlb_rules(last_date.year)
    team = rules.get_team(code)
    page_path = f"/teams/{team.code}"
    title = f"{team.name}: {'demo ' if services.is_demo else ''}odds"
    entries = [
        *islice(
            _iter_entries(replace(page_state, path=page_path), last_date, team.code),
            MAX_FEED_ENTRIES,
        )
    ]
    feed_url = page_state.build_url(
        f"{page_path}/feed.atom", model=page_state.model, date=page_state.day
    )
    feed_key = f"{page_state.model}/{team.code}"
    return build_atom_response(
        services,
        feed_key,
        f"{title} from Pennant",
        page_state.build_url(page_path),
        feed_url,
        entries,
    )


def _iter_entries(
    page_state: PageState, last_date: dt.date, team_code: str | None
) -> Iterator[AtomEntry]:
    """Yield the season's entries through `last_date`, newest first, linked to `page_state.path`.

    `team_code` is None for the daily feed.
    """
    for date in page_state.services.documents.iter_settled_dates(last_date):
        # A day may have been published under rules without this team.
        with suppress(UnknownTeamError):
            if entry := _build_entry(replace(page_state, day=date), date, team_code):
                yield entry


def _build_entry(page_state: PageState, date: dt.date, team_code: str | None) -> AtomEntry | None:
    """Build the entry of `date`, or return None if it has neither news nor a retraction."""
    documents = page_state.services.documents
    try:
        news = _build_team_news(page_state, team_code) if team_code else _build_news(page_state)
    except NoOddsError as error:
        news = DayNews("No odds", str(error), card_url="", is_notable=False)
    notice = page_state.load_revision_notice(page_state.load_standings())
    retractions = notice.list_retractions(team_code)
    if not (news.is_notable or retractions):
        return None
    is_corrected = notice.status.is_corrected
    title_suffix = " (corrected)" if is_corrected else " (with a retraction)" if retractions else ""
    sentences = [*retractions, news.summary, *([notice.sentence] if is_corrected else [])]
    return AtomEntry(
        date,
        f"{format_long_date(date)}: {news.headline}{title_suffix}",
        " ".join(sentences),
        page_url=_build_entry_url(page_state, date),
        card_url=news.card_url,
        published_at=documents.list_revisions(date)[0].computed_at,
        updated_at=compute_update_time(documents, date),
        categories={event.kind for event in news.events}
        | ({EventKind.RETRACTED} if retractions else set()),
    )


def _build_entry_url(page_state: PageState, date: dt.date) -> str:
    """Build the URL of the page of `date`. An export keeps only the front page of a past day."""
    path = page_state.path if page_state.has_server else "/"
    url = page_state.build_url(path, date=date, model=page_state.model)
    return page_state.choose_link(url) or page_state.build_url(page_state.path)


def _build_news(page_state: PageState) -> DayNews:
    forecast, documents = page_state.load_forecast(), page_state.services.documents
    previous_forecast = (
        documents.load_earlier_forecast(forecast, 1) if forecast.games_played else None
    )
    rules = documents.load_rules(forecast)
    events = page_state.services.events.list_day_events(forecast, previous_forecast)
    return DayNews(
        build_headline(forecast, previous_forecast, rules, events),
        _append_evidence(build_lede(forecast, previous_forecast, rules, events), forecast),
        page_state.build_card_url(forecast, model=page_state.model),
        events,
    )


def _build_team_news(page_state: PageState, team_code: str) -> DayNews:
    team_view = TeamView(page_state, team_code)
    forecast = team_view.forecast
    news = TeamNews(team_view, page_state.services.seasons.get_season(forecast.season))
    card_url = page_state.build_card_url(forecast, page_state.path, model=page_state.model)
    summary = _append_evidence(news.summary, forecast)
    return DayNews(news.headline, summary, card_url, news.events, news.is_notable)


def _append_evidence(summary: str, forecast: Forecast) -> str:
    label = format_evidence_label(forecast.evidence)
    return f"{summary} ({label}.)" if label else summary
