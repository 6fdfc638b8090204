"""Tests of the spacing of the text that templates render."""

import re
from html import unescape

import pytest

from pennant.web.templating import get_template_environment
from tests.support.page_parser import fetch_page

INLINE_TAG_PATTERN = re.compile(r"</?(a|b|i|em|strong|abbr)\b[^>]*>")
# A missing space after punctuation or before a capital letter, or a space before punctuation.
SPACING_FAULT_PATTERN = re.compile(
    r"[a-z0-9%)][.!?][A-Z]|[a-z][,;:][A-Za-z]|[a-z]{3}[A-Z][a-z]|\w [.,;:]( |$)|\w[.,][.,]"
)
PROPER_NAME_PATTERN = re.compile("FiveThirtyEight|FanGraphs")


def find_spacing_faults(html):
    """Return each run of text in `html` that matches `SPACING_FAULT_PATTERN`."""
    html = re.sub(r"(?s)<(script|code|textarea)\b.*?</\1>", "code", html)
    runs = re.split("<[^>]*>", INLINE_TAG_PATTERN.sub("", html))
    texts = (" ".join(PROPER_NAME_PATTERN.sub("name", unescape(run)).split()) for run in runs)
    return [text for text in texts if " " in text and SPACING_FAULT_PATTERN.search(text)]


def test_line_that_ends_with_a_tag_keeps_its_newline():
    source = "{% if 1 %}\n  {% if 1 %}One.{% endif %}\n  {% if 1 %}Two.{% endif %}\n{% endif %}\n"
    assert get_template_environment().from_string(source).render() == "One.\nTwo.\n"


@pytest.mark.parametrize("text", ["unplayed.Scores were", "of the<b>Mets</b>", "<b>9 wins</b>\n."])
def test_spacing_faults_are_detected(text):
    assert find_spacing_faults(f"<p>{text}</p>")


def test_crawled_pages_have_no_spacing_faults(site_client):
    pending_paths, faults_by_route = ["/", "/nowhere"], {}
    while pending_paths:
        path = pending_paths.pop()
        route = re.sub(r"(?<=\w)/.+", lambda match: "/*" * match[0].count("/"), path)
        if route not in faults_by_route:
            page = fetch_page(site_client, path, 404 if path == "/nowhere" else 200)
            faults_by_route[route] = find_spacing_faults(page.html)
            paths = {re.split("[?#]", link)[0] for link in page.links}
            pending_paths += sorted(path for path in paths if not re.search(r"\.|^/api/", path))
    assert {"/standings", "/teams/*", "/races/*", "/archive/*", "/method"} <= faults_by_route.keys()
    assert {route: faults for route, faults in faults_by_route.items() if faults} == {}
