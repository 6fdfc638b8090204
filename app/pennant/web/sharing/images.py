"""Renders an SVG image template as a PNG response."""

import subprocess
import sys
from functools import cache
from pathlib import Path
from urllib.parse import quote

from fastapi import Response
from markupsafe import Markup, escape

from pennant.league.rules import Rules
from pennant.reports.forecast import Forecast
from pennant.text import slugify
from pennant.web.page_state import PageState
from pennant.web.sharing.fonts import FONT_FILE, TextStyle, find_unsupported_characters
from pennant.web.team_colors import generate_team_colors, list_custom_teams, load_named_colors
from pennant.web.templating import STATIC_DIRECTORY, get_template_environment

# Templates are 800 units wide, so that a chart's text and lines keep their on-page proportions.
ZOOM = 1.5
_RASTERIZE_TIMEOUT_SECONDS = 30
_RASTERIZER_SCRIPT = Path(__file__).with_name("rasterize.py")


def render_image_response(
    page_state: PageState,
    template_name: str,
    base_name: str,
    forecast: Forecast | None,
    **context: object,
) -> Response:
    """Render an image template as a PNG response.

    Args:
        page_state: The state of the request.
        template_name: The name of the image template, without directory or extension.
        base_name: The text from which the download's file name is built.
        forecast: The forecast that the image shows, or None if it is not about one day.
        **context: Additional template variables.
    """
    rules = forecast and page_state.get_report_rules(forecast)
    is_demo = bool(forecast) and page_state.services.is_demo
    svg = (
        get_template_environment()
        .get_template(f"images/{template_name}.svg")
        .render(
            context,
            forecast=forecast,
            is_demo=is_demo,
            is_live=bool(forecast) and page_state.is_live,
            revision_label=forecast and page_state.load_revision_notice(forecast).label,
            site_name=page_state.services.public_url.url.partition("://")[2],
            colors=_load_site_colors() | (_build_custom_team_colors(rules) if rules else {}),
            TextStyle=TextStyle,
            logo=Markup((STATIC_DIRECTORY / "pennant.svg").read_text("utf-8")),
        )
    )
    file_name = slugify(
        f"{'demo' if is_demo else ''} {base_name} {forecast.date if forecast else ''}"
    )
    headers = {"Content-Disposition": f"inline; filename*=UTF-8''{quote(file_name)}.png"}
    svg = replace_unsupported_text(svg, rules) if rules else svg
    if not page_state.has_server:  # An export rasterizes it while the next page is rendered.
        return Response(svg, media_type="image/svg+xml")
    png = rasterize_svg(svg)
    return page_state.mark_if_live(Response(png, headers=headers, media_type="image/png"))


def rasterize_svg(svg: str) -> bytes:
    """Convert `svg` to PNG in a subprocess, using the bundled font and no system fonts."""
    command = [sys.executable, "-P", str(_RASTERIZER_SCRIPT), str(ZOOM), FONT_FILE]
    return subprocess.check_output(command, input=svg.encode(), timeout=_RASTERIZE_TIMEOUT_SECONDS)


@cache
def _load_site_colors() -> dict[str, str]:
    """Return the light theme's colors by name, because resvg cannot read CSS variables."""
    colors = {name: light_color for name, (light_color, _) in load_named_colors().items()}
    return colors | {"color-foreground": colors["foreground"], "color-muted": colors["muted"]}


def _build_custom_team_colors(rules: Rules) -> dict[str, str]:
    return {
        f"team-{code}": generate_team_colors(index)[0]
        for index, code in enumerate(list_custom_teams(rules))
    }


def replace_unsupported_text(svg: str, rules: Rules) -> str:
    """Replace each team or league name in `svg` that the font cannot render with its code.

    Any other unsupported character is removed.
    """
    name_code_pairs = [
        (name, team.code)
        for team in rules.teams
        for name in (team.name, team.nickname, team.abbreviation)
    ]
    name_code_pairs += [(league.name, league.code) for league in rules.leagues]
    for name, code in sorted(name_code_pairs, key=lambda pair: -len(pair[0])):
        if find_unsupported_characters(name):
            svg = svg.replace(escape(name), code)
    return svg.translate(dict.fromkeys(map(ord, find_unsupported_characters(svg))))
