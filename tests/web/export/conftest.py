"""A four-team league, exported on the eve of its last day.

On September 25 the Mets clinch. On the 26th the Braves beat the Diamondbacks for the other berth,
but that result is first imported with the wrong winner. September 21 and 23 are not archived.
"""

import datetime as dt
import shutil
from copy import replace
from pathlib import Path
from typing import NamedTuple

import pytest

from pennant.clock import get_day_end
from pennant.services.ingestion.imports import import_games
from pennant.services.publishing.publisher import freeze_publications, publish_day
from pennant.services.season_cache import SeasonCache
from pennant.settings import Settings
from pennant.sources.rules_file import parse_rules
from pennant.store.database import Database
from pennant.web.export.exporter import export_site
from tests.support.games import build_scheduled_game, with_winner
from tests.web.pages.conftest import browser  # noqa: F401

RULES_TEXT = """
name = "Four"
first_season = 2024
games = 6
postseason.berths = 2
[leagues.FL.clubs]
ARI = {nickname = "Diamondbacks"}
ATL = {nickname = "Braves"}
MIA = {nickname = "Marlins"}
XYZ = {nickname = "Mets"}
"""
# The day of September, the winner and the loser.
RESULTS = [
    *[(21, "ARI", "ATL"), (21, "XYZ", "MIA"), (22, "ATL", "XYZ"), (22, "ARI", "MIA")],
    *[(23, "XYZ", "ARI"), (23, "ATL", "MIA"), (24, "XYZ", "ATL"), (24, "ARI", "MIA")],
    *[(25, "XYZ", "ARI"), (25, "ATL", "MIA"), (26, "ATL", "ARI"), (27, "XYZ", "MIA")],
]


class League(NamedTuple):
    """The league's database and exported site, both in `directory`. Days are those of September."""

    directory: Path

    @property
    def site_path(self):
        return self.directory / "odds"

    @property
    def database_url(self):
        return f"sqlite:///{self.directory}/pennant.db"

    def open_database(self):
        rules = parse_rules(RULES_TEXT)
        return Database(self.database_url, rules_provider=lambda year: replace(rules, year=year))

    def import_results(self, last_day, deciding_winner="ARI", year=2024):
        games = []
        for day, winner, loser in RESULTS:
            game = build_scheduled_game(dt.date(year, 9, day), loser, winner)
            winner = deciding_winner if day == 26 else winner
            games.append(with_winner(game, winner) if day <= last_day else game)
        with self.open_database() as database:
            import_games(database, [games])

    def publish_days(self, *days, published_on=None, year=2024):
        with self.open_database() as database:
            for day in days:
                date = dt.date(year, 9, day)
                now = get_day_end(date.replace(day=published_on or day)) - dt.timedelta(hours=6)
                publish_day(
                    database, SeasonCache(database).build_publication_inputs(date), 256, now
                )
                freeze_publications(database, date)

    def export_site(self, today=26, site_path=None, years=None, **settings):
        now = get_day_end(dt.date(2024, 9, today)) - dt.timedelta(hours=5)
        with self.open_database() as database:
            return export_site(
                Settings(on_request_simulations=256, **settings),
                database,
                lambda: now,
                site_path or self.site_path,
                years,
            )


@pytest.fixture(scope="session")
def exported_league(tmp_path_factory):
    """The league after its first export. Tests must not change it."""
    league = League(tmp_path_factory.mktemp("export"))
    (league.directory / "rules.toml").write_text(RULES_TEXT)
    league.import_results(26)
    league.publish_days(20, 22, 24, 25, 26)
    league.export_site()
    return league


@pytest.fixture
def league(exported_league, tmp_path, monkeypatch):
    """A copy of `exported_league`. To save time, its new images hold their SVG source."""
    monkeypatch.setattr("pennant.web.export.exporter.rasterize_svg", str.encode)
    return League(shutil.copytree(exported_league.directory, tmp_path / "league"))
