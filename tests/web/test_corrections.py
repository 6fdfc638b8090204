"""Tests that a correction reaches every page, document, history, image and Atom entry.

Four teams play for two berths. On `DECIDING_DATE` the Braves and Diamondbacks, both 3-2, meet in
their last game. The Braves win, but the result is first imported with the wrong winner.
"""

import csv
import datetime as dt
import html
import io
import re
from copy import replace
from xml.etree import ElementTree

import pytest

from pennant.clock import get_day_end
from pennant.league.data_quality import DataQuality
from pennant.league.games import Status
from pennant.league.season import Season
from pennant.services.ingestion.imports import import_games, undo_import
from pennant.services.publishing.publisher import freeze_publications, publish_day
from pennant.services.queries.documents import DocumentService
from pennant.services.season_cache import SeasonCache
from pennant.sources.rules_file import parse_rules
from pennant.store.database import Database
from pennant.store.tables import editions
from pennant.text import slugify
from pennant.web.sharing import images
from tests.support.databases import store_seasons
from tests.support.games import build_scheduled_game, with_winner
from tests.support.page_parser import fetch_page
from tests.support.site import create_test_client

ATOM = "{http://www.w3.org/2005/Atom}"
RULES = parse_rules(
    """
    name = "Four"
    first_season = 2024
    games = 6
    postseason.berths = 2
    [leagues.FL.clubs]
    ARI = {nickname = "Diamondbacks"}
    ATL = {nickname = "Braves"}
    MIA = {nickname = "Marlins"}
    NYM = {nickname = "Mets"}
    """
)
# The day of September, the winner and the loser.
RESULTS = [
    *[(21, "ARI", "ATL"), (21, "NYM", "MIA"), (22, "ATL", "NYM"), (22, "ARI", "MIA")],
    *[(23, "NYM", "ARI"), (23, "ATL", "MIA"), (24, "NYM", "ATL"), (24, "ARI", "MIA")],
    *[(25, "NYM", "ARI"), (25, "ATL", "MIA"), (26, "ATL", "ARI"), (27, "NYM", "MIA")],
]
EVE_DATE, DECIDING_DATE, LAST_DATE = (dt.date(2024, 9, day) for day in (25, 26, 27))
CORRECTION_TIME = get_day_end(LAST_DATE) + dt.timedelta(hours=3)
CLINCH_RETRACTION = "We retract the report that the Diamondbacks had clinched a playoff spot."
ELIMINATION_RETRACTION = "We retract the report that the Braves had been eliminated."
RACE_SLUG = slugify(RULES.get_division_title("ATL"))
PAGE_PATHS = ["/", "/standings", "/ratings", "/graphs", "/teams/ATL", "/races/" + RACE_SLUG]


def build_games(through=LAST_DATE, winner="ATL"):
    """Return the schedule with its results through `through`, and `winner` of the deciding game."""
    games = []
    for day, true_winner, loser in RESULTS:
        game = build_scheduled_game(dt.date(2024, 9, day), loser, true_winner)
        game_winner = winner if game.date == DECIDING_DATE else true_winner
        games.append(with_winner(game, game_winner) if game.date <= through else game)
    return games


def open_database(url):
    return Database(url, rules_provider=lambda year: replace(RULES, year=year))


def publish(database, date, now=None, simulations=256):
    """Publish `date` at `now`, by default on its own night."""
    now = now or get_day_end(date) - dt.timedelta(hours=6)
    inputs = SeasonCache(database).build_publication_inputs(date)
    assert publish_day(database, inputs, simulations, now)


def publish_wrong_result(database, through=LAST_DATE):
    """Publish and freeze each date from `EVE_DATE`, with the wrong winner of the deciding game."""
    import_games(database, [build_games(EVE_DATE)])
    publish(database, EVE_DATE)
    import_games(database, [build_games(through, winner="ARI")])
    for date in (DECIDING_DATE, LAST_DATE):
        if date <= through:
            publish(database, date)
    freeze_publications(database, through)


def import_correction(database, through=LAST_DATE):
    undo_import(database)
    import_games(database, [build_games(through)])


def create_client(database):
    return create_test_client(database, CORRECTION_TIME, default_model="coinflip")


def fetch_statuses(client, url):
    teams = client.get(url).raise_for_status().json()["teams"]
    return {team["team"]: team["status"]["playoffs"] for team in teams}


def fetch_entries(client, url="/feed.atom"):
    """Return the feed's `updated`, and by date each entry's texts and its card's URL."""
    feed = ElementTree.fromstring(client.get(url).raise_for_status().content)
    entries = {}
    for entry in feed.iter(f"{ATOM}entry"):
        page_url, *card_urls = (link.get("href") for link in entry.iter(f"{ATOM}link"))
        date = dt.date.fromisoformat(re.search(r"\d{4}-\d\d-\d\d", page_url)[0])
        entries[date] = {field.tag.removeprefix(ATOM): field.text for field in entry}
        entries[date]["card_urls"] = card_urls
    return feed.findtext(f"{ATOM}updated"), entries


def extract_card_url(page):
    return html.unescape(re.search(r'"og:image" content="(.*?)"', page.html)[1])


@pytest.fixture
def league_database(sqlite_url):
    with open_database(sqlite_url) as database:
        yield database


@pytest.fixture(scope="module")
def corrected_site(tmp_path_factory):
    """`(client, responses)`: the site after the correction, and some of its responses before it."""
    with open_database(f"sqlite:///{tmp_path_factory.mktemp('corrected')}/pennant.db") as database:
        publish_wrong_result(database)
        client = create_client(database)
        responses = {
            url: fetch_entries(client, url) for url in ("/feed.atom", "/teams/ATL/feed.atom")
        }
        responses["page"] = fetch_page(client, f"/archive/{DECIDING_DATE}")
        responses["forecast"] = client.get(f"/api/v1/forecasts/{DECIDING_DATE}")
        import_correction(database)
        # Oldest first, as a backfill does.
        for index, date in enumerate((DECIDING_DATE, LAST_DATE)):
            publish(database, date, CORRECTION_TIME + dt.timedelta(seconds=index))
        yield create_client(database), responses


@pytest.fixture
def client(corrected_site):
    return corrected_site[0]


@pytest.fixture
def earlier_responses(corrected_site):
    return corrected_site[1]


def test_date_gives_newest_revision_and_revision_zero_gives_original(client, earlier_responses):
    url, original = f"/api/v1/forecasts/{DECIDING_DATE}", earlier_responses["forecast"]
    statuses = fetch_statuses(client, url)
    assert (statuses["ATL"], statuses["ARI"]) == ("clinched", "eliminated")
    assert client.get(url, headers={"If-None-Match": original.headers["etag"]}).status_code == 200
    assert client.get(f"{url}?revision=0").content == original.content
    for query, expected_wins in (("", "4"), ("&revision=0", "3")):
        text = client.get(f"/api/v1/standings/{DECIDING_DATE}?format=csv{query}").text
        wins = {row["team"]: row["wins"] for row in csv.DictReader(io.StringIO(text))}
        assert wins["ATL"] == expected_wins


@pytest.mark.parametrize(("query", "expected_odds"), [("", 1), ("revision=0", 0)])
def test_histories_use_requested_revision(client, query, expected_odds):
    days = client.get(f"/api/v1/teams/ATL/history?{query}").json()["days"]
    assert [day["odds"]["playoffs"] for day in days[-2:]] == [expected_odds] * 2
    trends = client.get(f"/api/v1/history?date={LAST_DATE}&{query}").json()
    [braves] = [team for team in trends["teams"] if team["team"] == "ATL"]
    assert braves["odds"]["playoffs"][-2:] == [expected_odds] * 2


def test_index_describes_newest_revision(client):
    eve, deciding, _ = client.get("/api/v1/archive").json()["days"]
    assert (eve["corrected"], deciding["corrected"], deciding["last_revision"]) == (False, True, 1)
    assert dt.datetime.fromisoformat(deciding["computed_at"]) == CORRECTION_TIME
    assert dt.datetime.fromisoformat(deciding["first_computed_at"]) < get_day_end(DECIDING_DATE)


@pytest.mark.parametrize("path", PAGE_PATHS)
def test_corrected_page_and_original_link_to_each_other(client, path):
    page = fetch_page(client, f"{path}?date={DECIDING_DATE}")
    assert "This day was corrected on September 28, 2024, 9:00 a.m. ET." in page.text
    assert ELIMINATION_RETRACTION in page.text
    assert (CLINCH_RETRACTION in page.text) == (path != "/teams/ATL")
    [original_url] = [link for link in page.links if "revision=0" in link]
    original = fetch_page(client, original_url)
    assert "You are reading what we first published" in original.text
    assert ELIMINATION_RETRACTION in original.text
    assert original_url.replace("revision=0", "").rstrip("?&") in original.links
    for link in original.links:
        if "/api/" in link or ".png" in link:
            assert "revision=0" in link


def test_date_before_correction_has_no_notice(client):
    assert 'id="revision"' not in fetch_page(client, f"/archive/{EVE_DATE}").html


def test_original_shows_nothing_from_corrected_games(client):
    corrected, original = (
        fetch_page(client, f"/archive/{DECIDING_DATE}{query}") for query in ("", "?revision=0")
    )
    assert "<h1>The Braves clinch a playoff spot" in corrected.html
    assert "The Diamondbacks clinch a playoff spot" in original.text
    assert ('id="scores"' in corrected.html, 'id="scores"' in original.html) == (True, False)
    team_page = fetch_page(client, f"/teams/ATL?date={DECIDING_DATE}&revision=0").text
    assert "The Braves finished 3–3" in team_page
    assert "win over" not in team_page
    assert "The streak" not in team_page


@pytest.mark.parametrize("query", ["", "?revision=0"])
def test_changes_are_measured_between_matching_revisions(client, query):
    """Mixed revisions of the last two dates would show the deciding game's clinch again."""
    assert not re.search(
        "The (Braves|Diamondbacks) clinch", client.get(f"/archive/{LAST_DATE}{query}").text
    )


def test_card_has_new_url_and_label(client, earlier_responses, monkeypatch):
    monkeypatch.setattr(images, "rasterize_svg", str.encode)
    corrected_url, original_url = (
        extract_card_url(fetch_page(client, f"/archive/{DECIDING_DATE}{query}"))
        for query in ("", "?revision=0")
    )
    assert corrected_url != extract_card_url(earlier_responses["page"])
    assert re.search("· Corrected<.*The Braves clinch", client.get(corrected_url).text, re.DOTALL)
    assert re.search(
        "· Since corrected<.*The Diamondbacks clinch", client.get(original_url).text, re.DOTALL
    )


def test_widget_shows_corrected_record(client):
    text = fetch_page(client, f"/embed/teams/ATL?date={DECIDING_DATE}").text
    assert ("4–2" in text, "Corrected" in text) == (True, True)


@pytest.mark.parametrize(
    ("url", "expected_headline"),
    [
        ("/feed.atom", "The Braves clinch a playoff spot"),
        ("/teams/ATL/feed.atom", "The Braves beat the Diamondbacks 4–2, and clinched a playoff"),
    ],
)
def test_corrected_entry_keeps_id_and_moves_updated(
    client, earlier_responses, url, expected_headline
):
    (old_updated, old_entries), (updated, entries) = (
        earlier_responses[url],
        fetch_entries(client, url),
    )
    old_entry, entry = old_entries[DECIDING_DATE], entries[DECIDING_DATE]
    assert (entry["id"], entry["published"]) == (old_entry["id"], old_entry["published"])
    assert dt.datetime.fromisoformat(entry["updated"]) == CORRECTION_TIME
    assert dt.datetime.fromisoformat(updated) > dt.datetime.fromisoformat(old_updated)
    assert entry["card_urls"] != old_entry["card_urls"]
    assert expected_headline in entry["title"]
    assert entry["title"].endswith("(corrected)")
    assert ELIMINATION_RETRACTION in entry["summary"]
    assert entries[EVE_DATE] == old_entries[EVE_DATE]


def test_correction_within_one_second_moves_updated(league_database):
    publish_wrong_result(league_database, DECIDING_DATE)
    old_updated, _ = fetch_entries(create_client(league_database))
    import_correction(league_database, DECIDING_DATE)
    publish(league_database, DECIDING_DATE)
    assert fetch_entries(create_client(league_database))[0] > old_updated


def test_correction_is_served_before_dates_are_revised(league_database):
    publish_wrong_result(league_database)
    import_correction(league_database)
    publish(league_database, LAST_DATE, CORRECTION_TIME)
    client = create_client(league_database)
    assert fetch_statuses(client, f"/api/v1/forecasts/{DECIDING_DATE}")["ATL"] == "clinched"
    assert client.get("/api/v1/teams/ATL/history").json()["days"][-2]["wins"] == 4
    assert "The Braves clinch" not in client.get("/").text
    page = fetch_page(client, f"/archive/{DECIDING_DATE}")
    assert f"This day was corrected. {CLINCH_RETRACTION}" in page.text
    original = fetch_page(client, f"/archive/{DECIDING_DATE}?revision=0")
    assert "The Diamondbacks clinch a playoff spot" in original.text
    assert 'id="scores"' not in original.html
    for url in ("/feed.atom", "/teams/ATL/feed.atom"):
        assert DECIDING_DATE not in fetch_entries(client, url)[1]


def test_next_day_retracts_what_previous_day_first_said(league_database):
    publish_wrong_result(league_database, DECIDING_DATE)
    import_correction(league_database)
    publish(league_database, DECIDING_DATE, get_day_end(DECIDING_DATE))
    publish(league_database, LAST_DATE)
    text = fetch_page(create_client(league_database), "/").text
    assert CLINCH_RETRACTION in text
    assert "was corrected" not in text


def fetch_events(client, query=""):
    return client.get(f"/api/v1/events?{query}").raise_for_status().json()["events"]


def test_status_withdrawn_on_next_date_is_retracted(league_database):
    import_games(league_database, [build_games(DECIDING_DATE, winner="ARI")])
    publish(league_database, DECIDING_DATE)
    import_correction(league_database)
    publish(league_database, LAST_DATE)
    freeze_publications(league_database, LAST_DATE)
    client = create_client(league_database)
    assert CLINCH_RETRACTION in fetch_page(client, "/").text
    for url in ("/feed.atom", "/teams/ARI/feed.atom"):
        entry = fetch_entries(client, url)[1][LAST_DATE]
        assert entry["summary"].startswith(CLINCH_RETRACTION)
        assert entry["title"].endswith("(with a retraction)")
        assert '<category term="retracted"' in client.get(url).text


def test_held_back_status_is_neither_retracted_nor_announced_again(league_database):
    games = build_games()
    import_games(league_database, [games])
    for date in (EVE_DATE, DECIDING_DATE):
        publish(league_database, date)
    data_quality = DataQuality(unconfirmed_game_ids=(games[-2].id,))
    next_date = LAST_DATE + dt.timedelta(days=1)
    for date, season, expected_status in (
        (LAST_DATE, Season(RULES, games, data_quality), "open"),
        (next_date, Season(RULES, games), "clinched"),
    ):
        store_seasons(league_database, season)
        publish(league_database, date)
        client = create_client(league_database)
        assert fetch_statuses(client, "/api/v1/forecasts/latest")["ATL"] == expected_status
        text = fetch_page(client, f"/archive/{date}").text
        assert "We retract" not in text
        assert "The Braves clinch" not in text
        claims = [
            (event["id"], event["date"])
            for event in fetch_events(client, "team=ATL")
            if event["stage"] == "playoffs" and event["kind"] != "odds_changed"
        ]
        assert claims == [("2024-ATL-clinched-playoffs", str(DECIDING_DATE))]


def test_claim_in_replaced_publication_is_retracted_and_can_be_made_again(league_database):
    import_games(league_database, [build_games(EVE_DATE)])
    publish(league_database, EVE_DATE)
    import_games(league_database, [build_games(DECIDING_DATE, winner="ARI")])
    publish(league_database, DECIDING_DATE)
    client = create_client(league_database)
    claim = fetch_events(client, "team=ARI")[-1]
    assert claim == {
        "id": "2024-ARI-clinched-playoffs",
        "date": "2024-09-26",
        "team": "ARI",
        "kind": "clinched",
        "stage": "playoffs",
        "text": "The Diamondbacks clinch a playoff spot.",
        "url": "/teams/ARI?date=2024-09-26",
    }
    import_correction(league_database, DECIDING_DATE)
    publish(league_database, DECIDING_DATE)
    client = create_client(league_database)
    assert CLINCH_RETRACTION in fetch_page(client, "/").text
    undo_import(league_database)
    import_games(league_database, [build_games(DECIDING_DATE, winner="ARI")])
    publish(league_database, DECIDING_DATE)
    client = create_client(league_database)
    assert CLINCH_RETRACTION not in fetch_page(client, "/").text
    later_events = fetch_events(client, f"team=ARI&since={claim['id']}")
    assert [event["id"] for event in later_events if event["stage"] == "playoffs"] == [
        "2024-ARI-retracted-clinched-playoffs",
        "2024-ARI-eliminated-playoffs",
        "2024-ARI-clinched-playoffs-2",
    ]


def test_season_without_odds_still_lists_its_retractions(league_database):
    games = build_games(DECIDING_DATE)
    store_seasons(league_database, Season(RULES, games))
    publish(league_database, DECIDING_DATE)
    store_seasons(league_database, Season(RULES, games[:4]))
    publish(league_database, DECIDING_DATE)
    events = fetch_events(create_client(league_database), "team=ATL")
    assert [event["kind"] for event in events] == ["clinched", "retracted"]


def test_more_simulations_and_backfill_are_not_corrections(league_database):
    import_games(league_database, [build_games()])
    publish(league_database, DECIDING_DATE)
    for date in (EVE_DATE, DECIDING_DATE):
        publish(league_database, date, CORRECTION_TIME, simulations=512)
    client = create_client(league_database)
    page = fetch_page(client, f"/archive/{DECIDING_DATE}")
    assert "This day was recomputed on September 28, 2024" in page.text
    assert f"/archive/{DECIDING_DATE}?revision=0" in page.links
    assert 'id="revision"' not in fetch_page(client, f"/archive/{EVE_DATE}").html
    assert not re.search("correct|retract", page.text + client.get("/feed.atom").text)
    assert not any(day["corrected"] for day in client.get("/api/v1/archive").json()["days"])


@pytest.mark.parametrize("is_frozen", [False, True])
def test_day_with_overdue_result_has_no_entry(league_database, is_frozen):
    """Earlier releases froze such a day."""
    import_games(league_database, [build_games(EVE_DATE)])
    publish(league_database, DECIDING_DATE)
    games = build_games()
    import_games(league_database, [[*games[:-2], games[-2].to_unplayed(), games[-1]]])
    publish(league_database, LAST_DATE)
    with league_database.write() as connection:
        is_closed = (editions.c.date == LAST_DATE) | is_frozen
        connection.execute(editions.update().values(frozen=is_closed))
    client = create_client(league_database)
    assert [*fetch_entries(client)[1]] == [LAST_DATE]
    assert DECIDING_DATE not in fetch_entries(client, "/teams/ATL/feed.atom")[1]

    import_games(league_database, [games])
    assert DECIDING_DATE not in fetch_entries(create_client(league_database))[1]
    publish(league_database, DECIDING_DATE, CORRECTION_TIME)
    entry = fetch_entries(create_client(league_database), "/teams/ATL/feed.atom")[1][DECIDING_DATE]
    assert "beat the Diamondbacks 4–2" in entry["title"]
    assert "The Braves are 4–2" in entry["summary"]
    if is_frozen:
        assert entry["summary"].endswith(", to count 1 late result.")


def test_entry_says_that_game_was_suspended(league_database):
    games = build_games(EVE_DATE)
    games[-3] = games[-3].to_unplayed(Status.SUSPENDED)
    store_seasons(league_database, Season(RULES, games))
    publish(league_database, EVE_DATE, CORRECTION_TIME)
    entries = fetch_entries(create_client(league_database), "/teams/ATL/feed.atom")[1]
    assert "had a game with the Marlins suspended" in entries[EVE_DATE]["title"]


def test_open_day_omits_results_that_its_odds_lack(league_database):
    import_games(league_database, [build_games(EVE_DATE)])
    publish(league_database, EVE_DATE)
    publish(league_database, DECIDING_DATE)
    import_games(league_database, [build_games(DECIDING_DATE)])
    client = create_client(league_database)
    assert client.get("/api/v1/forecasts/latest").json()["games_played"] == 10
    text = fetch_page(client, f"/teams/ATL?date={DECIDING_DATE}").text
    assert "The Braves are 3–2" in text
    assert "the published odds do not count them yet" in text
    assert "in a row" not in text
    moves = client.get("/api/v1/moves").json()
    assert [team["after"] for team in moves["teams"] if team["team"] == "ATL"] == [1]


def test_revision_written_during_request_is_not_mixed_in(any_database_url, monkeypatch):
    with open_database(any_database_url) as writer, open_database(any_database_url) as reader:
        publish_wrong_result(writer, DECIDING_DATE)
        url = f"/teams/ATL?date={DECIDING_DATE}"
        expected_html, load_forecast = (
            create_client(reader).get(url).text,
            DocumentService.load_forecast,
        )

        def load_then_correct(*arguments):
            monkeypatch.undo()
            forecast = load_forecast(*arguments)
            import_correction(writer, DECIDING_DATE)
            publish(writer, DECIDING_DATE, CORRECTION_TIME)
            return forecast

        monkeypatch.setattr(DocumentService, "load_forecast", load_then_correct)
        assert create_client(reader).get(url).text == expected_html
        assert "The Braves are 4–2" in fetch_page(create_client(reader), url).text


def test_scorecard_scores_original_forecasts(client):
    """Of four teams on two dates, the original of `DECIDING_DATE` has two squared errors of 1."""
    [score] = [
        score
        for score in client.get("/api/v1/accuracy").json()["published"]["scores"]
        if (score["model"], score["event"], score["measure"]) == ("coinflip", "playoffs", "brier")
    ]
    assert score["forecasts"] == 8
    assert score["value"] >= 2 / 8


def test_revision_without_odds_retracts_and_links_to_original(league_database):
    publish_wrong_result(league_database, DECIDING_DATE)
    store_seasons(league_database, Season(RULES, build_games()[:2]))
    publish(league_database, DECIDING_DATE, CORRECTION_TIME)
    client, url = create_client(league_database), f"/archive/{DECIDING_DATE}"
    page = fetch_page(client, url)
    assert "Standings, but no odds" in page.text
    assert f"{url}?revision=0" in page.links
    assert "The Diamondbacks clinch" in fetch_page(client, f"{url}?revision=0").text
    assert "Revision 1 of 2024-09-26 has no odds" in fetch_page(client, f"{url}?revision=1").text
    assert CLINCH_RETRACTION in fetch_entries(client)[1][DECIDING_DATE]["summary"]
