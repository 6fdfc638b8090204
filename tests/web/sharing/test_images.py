"""Tests for preview cards and chart images: their URLs, text and rendering."""

import html
import io
import re
from xml.etree import ElementTree

import pytest
from PIL import Image

from pennant.league.mlb import get_mlb_rules
from pennant.web.sharing import images
from pennant.web.sharing.fonts import TextStyle
from tests.support.site import create_test_client

SVG_NAMESPACE = "{http://www.w3.org/2000/svg}"
DAY_QUERY = "date=2025-08-25&model=classic"


@pytest.fixture(scope="module")
def client(demo_database):
    """A client for a separate app, whose cache has no image rendered by another test."""
    return create_test_client(demo_database)


@pytest.fixture
def image_text_reader(client, monkeypatch):
    """A function that returns the text lines of the image at a URL, read from its SVG source."""
    monkeypatch.setattr(images, "rasterize_svg", str.encode)

    def read_image_text(url):
        image = ElementTree.fromstring(client.get(url).raise_for_status().content)
        return ["".join(text.itertext()) for text in image.iter(f"{SVG_NAMESPACE}text")]

    return read_image_text


def fetch_preview_url(client, url):
    return html.unescape(re.search(r'"og:image" content="(.*?)"', client.get(url).text)[1])


def measure_rendered_width(text, style):
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="800" height="80" font-family="Inter">'
        f'<text x="9" y="60" font-size="{style.size}" font-weight="{style.weight}">'
        f"{text}</text></svg>"
    )
    left, _, right, _ = Image.open(io.BytesIO(images.rasterize_svg(svg))).getbbox()
    return (right - left) / images.ZOOM


@pytest.mark.parametrize("page_url", ["/", "/teams/NYY", "/races/al-east", "/what-if?win_out=BOS"])
def test_page_links_to_card_of_standard_size(site_client, page_url):
    response = site_client.get(fetch_preview_url(site_client, page_url))
    image = Image.open(io.BytesIO(response.content))
    assert (response.headers["content-type"], image.format) == ("image/png", "PNG")
    assert image.size == (1200, 630)
    assert re.search(
        r"filename\*=UTF-8''demo-[\w-]+\.png$", response.headers["content-disposition"]
    )


def test_team_card_matches_page(client, image_text_reader):
    page = html.unescape(client.get(f"/teams/SEA?{DAY_QUERY}").text)
    figures = dict(re.findall(r"<dt>(.*?)</dt><dd.*?>(.*?)</dd>", page))
    lines = image_text_reader(fetch_preview_url(client, f"/teams/SEA?{DAY_QUERY}"))
    assert {"Seattle Mariners", "AL West · August 25, 2025", "DEMO: a made-up season"} <= {*lines}
    assert {figures["Make playoffs"], figures["Win World Series"]} <= {*lines}
    assert lines[-1].startswith("Classic model")


def test_what_if_card_has_question_and_page_odds(client, image_text_reader):
    url = f"/what-if?{DAY_QUERY}&win_out=BOS&adjust=SEA:3"
    nickname, odds, change = re.search(
        r"picks: ([\w ]+) (\S+) \((.*?)\)", html.unescape(client.get(url).text)
    ).groups()
    lines = image_text_reader(fetch_preview_url(client, url))
    question = "What if the Red Sox win out and the Mariners are 3 wins better per 162 games?"
    assert question in " ".join(lines)
    assert lines[lines.index(nickname) :][2:4] == [odds, change]


def test_trade_card_asks_in_real_wins(client, image_text_reader):
    game_count = len(client.get(f"/api/v1/schedule?{DAY_QUERY}&team=SEA").json()["games"])
    lines = image_text_reader(f"/what-if/card.png?{DAY_QUERY}&add_wins=Mariners:2")
    assert f"What if the Mariners add 2 wins in their last {game_count} games?" in " ".join(lines)


@pytest.mark.parametrize(
    "page_url",
    [
        "/teams/NYY",
        f"/races/nl-wild-card?{DAY_QUERY}",
        "/graphs?show=rating",
        "/accuracy",
        "/streaks",
    ],
)
def test_every_chart_links_to_matching_image(client, image_text_reader, page_url):
    figures = re.findall(r'<figure class="chart.*?</figure>', client.get(page_url).text, re.DOTALL)
    assert figures
    for figure in map(html.unescape, figures):
        url, title = re.search(r'href="(.*?)" download.*?<strong>(.*?)<', figure).groups()
        ticks = re.findall(r'<text class="tick".*?>(.*?)</text>', figure)
        assert {title, *ticks} <= {*image_text_reader(url)}, url


def test_odds_change_image_shows_total(client, image_text_reader):
    top_mover = max(client.get("/api/v1/moves").json()["teams"], key=lambda team: team["change"])
    page = html.unescape(client.get(f"/teams/{top_mover['team']}").text)
    url = re.search(r'href="([^"]*day-move.png.*?)"', page)[1]
    assert image_text_reader(url)[-6:-4] == ["In all", f"+{100 * top_mover['change']:.1f}"]


@pytest.mark.parametrize(
    "url",
    [
        "/teams/XYZ/card.png",
        "/races/al-north/card.png",
        "/teams/NYY/charts/nothing.png",
        "/races/al-east/charts/wild_card.png",
        "/streaks/charts/nothing.png",
        "/card.png?date=1880-05-01",
    ],
)
def test_unknown_image_returns_404(client, url):
    assert client.get(url).status_code == 404


@pytest.mark.parametrize("style", [TextStyle(14), TextStyle(38, 700)])
def test_measured_width_matches_rendered_width(style):
    text = "Tigers’ odds: −28.3, 7½ games"
    assert measure_rendered_width(text, style) == pytest.approx(style.measure_width(text), rel=0.02)


def test_long_text_is_shrunk_then_truncated():
    style, name = TextStyle(20), "Arizona Diamondbacks"
    text, size = style.fit_text(name, 180)
    assert (text, size < 20) == (name, True)
    text, size = style.fit_text(name, 90)
    assert text.endswith("…")
    assert measure_rendered_width(text, TextStyle(size)) <= 90


def test_unsupported_characters_are_removed():
    assert (
        images.replace_unsupported_text("<text>Tigers 虎\x01</text>", get_mlb_rules(2025))
        == "<text>Tigers </text>"
    )
