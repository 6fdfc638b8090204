"""Renders a report as an API response: JSON, one of its tables as CSV, or Markdown."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response

from pennant.presentation.formatting import format_stale_reasons
from pennant.presentation.markdown import render_markdown
from pennant.reports.base import STALE_KIND, DailyReport, Note, Report
from pennant.reports.flattening import render_table_csv
from pennant.reports.forecast import Forecast
from pennant.reports.rooting_guide import RootingGuide
from pennant.reports.standings import Standings
from pennant.web.dependencies import ServicesDep, SiteServices
from pennant.web.error_handlers import Problem
from pennant.web.live_lookup import LiveLookup
from pennant.web.middleware.content_negotiation import MEDIA_TYPES, PREFERRED_FORMATS_KEY
from pennant.web.parameters import reject_unknown_parameters
from pennant.web.urls import get_route_path

API_PREFIX = "/api/v1"

# The type of a route's `responses` argument.
OpenApiResponses = dict[int | str, dict[str, Any]]
CSV_RESPONSES: OpenApiResponses = {200: {"content": {"text/csv": {}}}}
MARKDOWN_RESPONSES: OpenApiResponses = {200: {"content": {"text/csv": {}, "text/markdown": {}}}}

FormatQuery = Annotated[
    Literal["json", "csv"] | None,
    Query(description="`csv` gives one table of the document. It overrides the `Accept` header."),
]
_MarkdownFormatQuery = Annotated[
    Literal["json", "csv", "md"] | None,
    Query(
        description="`csv` gives one table of the document, and `md` Markdown for readers. "
        "It overrides the `Accept` header."
    ),
]
_TableQuery = Annotated[
    str | None,
    Query(description="For CSV, the name of the list to export; the main one if left out."),
]


class CSVResponse(Response):
    """A CSV download with the body `text` and the file name pennant-`name`.csv."""

    media_type = "text/csv"

    def __init__(self, text: str, name: str) -> None:
        disposition = f'attachment; filename="pennant-{name}.csv"'
        super().__init__(text, headers={"Content-Disposition": disposition})


def to_json_response(report: Report, headers: Mapping[str, str] | None = None) -> Response:
    """Return `report` as a JSON response, with any extra `headers`."""
    return Response(report.model_dump_json(), headers=headers, media_type="application/json")


def resolve_format(request: Request, format: str | None, formats: Collection[str]) -> str:
    """Return `format` or, if it is None, the one of `formats` that `Accept` prefers, or "json"."""
    preferred_formats = request.scope.get(PREFERRED_FORMATS_KEY, ())
    return format or next((name for name in preferred_formats if name in formats), "json")


@dataclass(frozen=True)
class ReportRenderer:
    """Renders a report in the format that a request specifies.

    Attributes:
        request: The HTTP request.
        services: The site's services.
        format: "json", "csv" or "md".
        table: The list to export as CSV, or None for the report's main one.
    """

    request: Request
    services: SiteServices
    format: str
    table: str | None

    def __call__(self, report: Report) -> Response:
        return LiveLookup(self.request, self.services).mark_if_live(self._render_report(report))

    def _render_report(self, report: Report) -> Response:
        if self.services.is_demo:
            report = report.model_copy(update={"demo": True})
        if isinstance(report, DailyReport) and (note := self._build_stale_note()):
            report = report.model_copy(update={"notes": [*report.notes, note]})
        if self.format == "csv":
            return CSVResponse(render_table_csv(report, self.table), self._build_file_name(report))
        if self.format == "md" and isinstance(report, Forecast | Standings | RootingGuide):
            text = render_markdown(report, self.services.documents.load_rules(report))
            return Response(text, media_type=MEDIA_TYPES["md"])
        return to_json_response(report)

    def _build_stale_note(self) -> Note | None:
        """Return a note if the request is for the latest day, and that is out of date."""
        parameters = {**self.request.query_params, **self.request.path_params}
        if (parameters.get("date") or "latest") != "latest" or "revision" in parameters:
            return None
        services = self.services
        health = services.check_health()
        if services.is_demo or not (health.stale and health.latest):
            return None
        text = f"The latest odds are out of date. {format_stale_reasons(health)}"
        return Note(kind=STALE_KIND, text=text.strip())

    def _build_file_name(self, report: Report) -> str:
        """Join the words of the route's path, the date or season of `report`, and the table."""
        path = get_route_path(self.request).removeprefix(API_PREFIX)
        path = path.removesuffix(self.request.path_params.get("date", ""))
        period = getattr(report, "date", None) or getattr(report, "season", None)
        return "-".join(re.findall(r"\w+", f"{path} {period or ''} {self.table or ''}", re.ASCII))


async def _build_renderer(
    request: Request, services: ServicesDep, format: FormatQuery = None, table: _TableQuery = None
) -> ReportRenderer:
    format_name = resolve_format(request, format, ["csv"])
    return ReportRenderer(request, services, format_name, table or None)


async def _build_markdown_renderer(
    request: Request,
    services: ServicesDep,
    format: _MarkdownFormatQuery = None,
    table: _TableQuery = None,
) -> ReportRenderer:
    format_name = resolve_format(request, format, ["csv", "md"])
    return ReportRenderer(request, services, format_name, table or None)


RendererDep = Annotated[ReportRenderer, Depends(_build_renderer)]
# For a route whose report also has a Markdown form.
MarkdownRendererDep = Annotated[ReportRenderer, Depends(_build_markdown_renderer)]


def create_api_router(tag: str) -> APIRouter:
    """Return a router under `API_PREFIX`, tagged `tag`, that rejects unknown parameters.

    Give each route an explicit `name`. Its OpenAPI operation id, which generated clients use, is
    derived from that name.
    """
    error_responses: OpenApiResponses = {
        "4XX": {"model": Problem, "description": "A bad request, or nothing by that name."},
        429: {"model": Problem, "description": "The site is busy; see `Retry-After`."},
        503: {"model": Problem, "description": "The service is in trouble; the message says how."},
    }
    dependencies = [Depends(reject_unknown_parameters)]
    return APIRouter(
        prefix=API_PREFIX, tags=[tag], responses=error_responses, dependencies=dependencies
    )
