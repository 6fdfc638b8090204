"""Crawls a day, a live evening and an October day, and compares each figure that appears twice.

Pages are read by their text, table headings and element nesting, never by class or position.
"""

import csv
import datetime as dt
import json
import re
from collections import Counter
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

import pytest

from pennant.league.mlb import get_mlb_rules
from pennant.presentation.stages import get_labels_by_stage
from pennant.store.database import Database
from pennant.web.sharing import images
from tests.support.commands import run_pennant
from tests.support.databases import publish_days, store_seasons
from tests.support.live_deployment import HOME_BLOWOUT, HOME_TRAILING, TIED_GAME
from tests.support.real_data import load_real_season
from tests.support.site import create_test_client

SIMULATION_COUNT = 2000
RULES = get_mlb_rules(2024)
# September 15 is computed on request, and October 8 is archived.
SEPTEMBER_DAY, OCTOBER_DAY = dt.date(2024, 9, 15), dt.date(2024, 10, 8)
PAGE_PATHS = ("/", "/standings", "/teams", "/what-if", "/races/al-central", "/races/nl-wild-card")
CARD_PATHS = ("/card.png", "/races/al-central/card.png", "/races/nl-wild-card/card.png")
STAGE_BY_HEADING = {
    heading: stage
    for stage, labels in get_labels_by_stage(RULES).items()
    for heading in (labels.heading, labels.short_heading)
}
ODDS_PATTERN = re.compile(r"[<>]?\d+(?:\.\d)?%")
# Season odds have one decimal. A game's probability has none.
OPEN_ODDS_PATTERN = re.compile(r"(?<![<>\d])\d+\.\d%")
VOID_TAGS = {"meta", "link", "input", "img", "br", "hr", "wbr", "source", "col"}


class TreeParser(HTMLParser):
    """Parses HTML or SVG into an element tree."""

    def __init__(self):
        super().__init__()
        self.builder = TreeBuilder()

    def handle_starttag(self, tag, attrs):
        if tag not in VOID_TAGS:
            self.builder.start(tag, {})

    def handle_endtag(self, tag):
        if tag not in VOID_TAGS:
            self.builder.end(tag)

    def handle_data(self, data):
        self.builder.data(data)


def fetch_tree(client, path, **parameters):
    parser = TreeParser()
    parser.feed(client.get(path, params=parameters).raise_for_status().text)
    return parser.builder.close()


def fetch_json(client, path, **parameters):
    return client.get(f"/api/v1{path}", params=parameters).raise_for_status().json()


def fetch_csv(client, path, **parameters):
    response = client.get(f"/api/v1{path}", params=parameters | {"format": "csv"})
    return list(csv.DictReader(response.raise_for_status().text.splitlines()))


def get_text(element):
    return " ".join(" ".join(element.itertext()).split())


def find_team_codes(text):
    return {team.code for team in RULES.teams if team.nickname in text}


def format_team_odds(team, stage):
    """Format the odds of `stage` in the JSON row `team`, as docs/site.md specifies."""
    probability, status = team["odds"][stage], team["status"][stage]
    if status != "open":
        return "100%" if status == "clinched" else "0%"
    if 0.001 <= probability <= 0.999:
        return f"{probability:.1%}"
    return "<0.1%" if probability < 0.5 else ">99.9%"


def index_teams(document):
    return {team["team"]: team for team in document["teams"]}


def iter_table_cells(tree):
    """Yield `(team code, heading, cell text)` for each table row that is about one team."""
    for table in tree.iter("table"):
        headings, *rows = ([get_text(cell) for cell in row] for row in table.iter("tr"))
        for row in rows:
            if len(row) == len(headings) and len(codes := find_team_codes(" ".join(row))) == 1:
                yield from ((*codes, *column) for column in zip(headings[1:], row[1:], strict=True))


def assert_tables_match(tree, teams, records, path):
    """Compare each cell under a stage's heading or "Record", and return the counts by heading."""
    counts = Counter()
    for code, heading, text in iter_table_cells(tree):
        stages = {STAGE_BY_HEADING[name] for name in STAGE_BY_HEADING if heading.startswith(name)}
        if len(stages) == 1 and (odds := ODDS_PATTERN.search(text)):
            assert odds[0] == format_team_odds(teams[code], *stages), (path, code, heading)
            counts["odds"] += 1
        elif heading in ("Record", "W–L"):
            assert text.startswith(records[code]), (path, code)
            counts["records"] += 1
    return counts


def iter_prose_odds(element, inherited_codes):
    """Yield each percentage outside tables and charts, with the teams that are named nearest."""
    codes = find_team_codes(get_text(element)) or inherited_codes
    own_text = " ".join(filter(None, [element.text, *(child.tail for child in element)]))
    yield from ((odds, codes) for odds in OPEN_ODDS_PATTERN.findall(own_text))
    for child in element:
        if child.tag not in ("table", "svg"):
            yield from iter_prose_odds(child, codes)


def collect_known_odds(teams, forecast):
    """Return the formatted odds of every stage, series and final, by team code."""
    known_odds = {
        code: {format_team_odds(team, stage) for stage in get_labels_by_stage(RULES)}
        for code, team in teams.items()
    }
    for side in (side for series in forecast["bracket"] for side in series["sides"]):
        known_odds[side["team"]].add(f"{side['odds']:.1%}")
    for final in forecast["finals"]:
        known_odds[final["first"]].add(f"{final['odds']:.1%}")
    return known_odds


def assert_site_matches(client, forecast, team_codes, **day):
    """Compare the pages, cards and widgets of `day` with the JSON `forecast`."""
    teams, counts = index_teams(forecast), Counter()
    records = {code: f"{team['wins']}–{team['losses']}" for code, team in teams.items()}
    known_odds = collect_known_odds(teams, forecast)
    widget_paths = [f"/embed/teams/{code}" for code in team_codes]
    card_paths = [*CARD_PATHS, *(f"/teams/{code}/card.png" for code in team_codes)]
    for path in (*PAGE_PATHS, *widget_paths, *card_paths):
        tree = fetch_tree(client, path, **day)
        if path in card_paths:  # A card wraps a sentence over several elements, so join them.
            tree[:], tree.text = [], get_text(tree)
        counts += assert_tables_match(tree, teams, records, path)
        for odds, codes in iter_prose_odds(tree, set(teams)):
            assert any(odds in known_odds[code] for code in codes), (path, odds, codes)
            counts["prose"] += 1
    assert min(counts[kind] for kind in ("odds", "records", "prose")) >= 20, counts

    stage = "playoffs" if forecast["games_remaining"] else "champion"
    for code in team_codes:
        for path in (f"/teams/{code}", f"/embed/teams/{code}", f"/teams/{code}/card.png"):
            text = get_text(fetch_tree(client, path, **day))
            assert format_team_odds(teams[code], stage) in text, path


@pytest.fixture(autouse=True)
def _serve_cards_as_svg(monkeypatch):
    monkeypatch.setattr(images, "rasterize_svg", str.encode)


@pytest.fixture(scope="module")
def database_url(tmp_path_factory):
    url = f"sqlite:///{tmp_path_factory.mktemp('figures')}/pennant.db"
    with Database(url) as database:
        store_seasons(database, load_real_season(2024, postseason=True))
        publish_days(database, [OCTOBER_DAY], SIMULATION_COUNT)
    return url


@pytest.fixture(scope="module")
def client(database_url):
    with Database(database_url) as database:
        yield create_test_client(database, on_request_simulations=SIMULATION_COUNT)


@pytest.mark.parametrize("day", [SEPTEMBER_DAY, OCTOBER_DAY], ids=str)
def test_pages_cards_and_widgets_match_forecast(client, day):
    forecast = fetch_json(client, f"/forecasts/{day}")
    assert_site_matches(client, forecast, ["DET", "NYM"], date=day)

    text = get_text(fetch_tree(client, "/", date=day))
    shown_stakes = set(re.findall(r"(\d+\.\d) points at stake", text))
    assert shown_stakes
    assert shown_stakes <= {f"{100 * game['stakes']:.1f}" for game in forecast["games"]}


def test_live_pages_cards_and_widgets_match_live_report(live_deployment):
    live_deployment.set_game_states(ATL=HOME_TRAILING, MIN=TIED_GAME)
    live_deployment.set_game_states(final=True, DET=HOME_BLOWOUT)
    client, live_teams = live_deployment.client, index_teams(live_deployment.fetch_live_report())
    # The live report has no records or bracket, so those come from the service behind it.
    forecast = client.app.state.services.live.get_day("calibrated").forecast.model_dump(mode="json")
    published_teams = index_teams(live_deployment.fetch_latest_forecast())
    assert live_teams["ATL"]["odds"] != published_teams["ATL"]["odds"]
    for code, team in index_teams(forecast).items():
        assert team["odds"] == live_teams[code]["odds"]
    assert_site_matches(client, forecast, ["ATL", "NYM"])


@pytest.mark.parametrize("day", [SEPTEMBER_DAY, OCTOBER_DAY], ids=str)
def test_documents_match_forecast(client, day):
    forecast = fetch_json(client, f"/forecasts/{day}")
    teams, stage = index_teams(forecast), "champion"
    assert fetch_json(client, "/what-if", date=day) == forecast
    assert fetch_json(client, "/finals", date=day)["finals"] == forecast["finals"]

    history_rows = [
        row for row in fetch_csv(client, "/history", date=day) if row["date"] == str(day)
    ]
    for rows in (fetch_csv(client, f"/forecasts/{day}"), history_rows):
        assert {row["team"]: float(row[f"odds_{stage}"]) for row in rows} == {
            code: team["odds"][stage] for code, team in teams.items()
        }
    for code, move in index_teams(fetch_json(client, "/moves", date=day, prize=stage)).items():
        assert move["after"] == teams[code]["odds"][stage]
    for code, row in index_teams(fetch_json(client, f"/standings/{day}")).items():
        assert (row["wins"], row["losses"]) == (teams[code]["wins"], teams[code]["losses"])

    for path, field in (
        ("/schedule", "home_win"),
        ("/scenarios", "home_win"),
        ("/rooting-guide", "home_win"),
        ("/rooting-guide", "stakes"),
    ):
        values = {game["id"]: game[field] for game in fetch_json(client, path, date=day)["games"]}
        assert {game["id"]: game[field] for game in forecast["games"]}.items() <= values.items()


@pytest.mark.parametrize(
    ("day", "early_stages", "team_count"),
    [
        (SEPTEMBER_DAY, ("playoffs", "division"), 30),
        (OCTOBER_DAY, ("division_series", "league_series"), 12),
    ],
    ids=["september", "october"],
)
def test_command_matches_site(client, database_url, day, early_stages, team_count):
    forecast = fetch_json(client, f"/forecasts/{day}")
    command = ("forecast", "--date", day, "--simulations", SIMULATION_COUNT)
    printed = json.loads(
        run_pennant(*command, "--format", "json", database_url=database_url).stdout
    )
    for field in ("teams", "games", "bracket", "finals"):
        assert printed[field] == forecast[field]

    lines = run_pennant(*command, database_url=database_url).stdout.splitlines()
    rows = {code: line for line in lines for code in find_team_codes(line)}
    assert len(rows) == team_count
    teams_by_code = index_teams(forecast)
    for code, row in rows.items():
        assert ODDS_PATTERN.findall(row) == [
            format_team_odds(teams_by_code[code], stage)
            for stage in (*early_stages, "pennant", "champion")
        ]
    if day == OCTOBER_DAY:  # The command prints the postseason field, not the divisions.
        return
    page_orders = [
        list(dict.fromkeys(code for code, _, _ in iter_table_cells(table)))
        for table in fetch_tree(client, "/", date=day).iter("table")
    ]
    for division_teams in RULES.teams_by_division.values():
        codes = {team.code for team in division_teams}
        page_order = next(order for order in page_orders if order and set(order) <= codes)
        assert page_order == [code for code in rows if code in page_order]


def test_day_without_games_shows_no_change(client):
    """The All-Star break of 2024 was July 15 to 18."""
    last_game_day = fetch_json(client, "/forecasts/2024-07-14")
    assert fetch_json(client, "/forecasts/2024-07-17")["teams"] == last_game_day["teams"]
    moves = fetch_json(client, "/moves", date="2024-07-17")["teams"]
    assert {part["change"] for team in moves for part in team["parts"]} == {0}
    for path in ("/embed/teams/NYM", "/teams/NYM/card.png"):
        assert "in a day" not in get_text(fetch_tree(client, path, date="2024-07-17"))
