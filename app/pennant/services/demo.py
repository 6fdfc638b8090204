"""Sets up the demo: a synthetic, partly played season and its archive in a temporary database."""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from tempfile import TemporaryDirectory

from pennant.clock import get_day_end
from pennant.league.mlb import get_mlb_rules
from pennant.league.rules import Rules, RulesProvider
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.model.ratings.registry import BUILT_IN_MODELS, ModelRegistry, get_prior_years
from pennant.services.ingestion.imports import import_games
from pennant.services.publishing.inputs import PublicationInputs
from pennant.services.publishing.publisher import publish_day
from pennant.sources.rules_file import get_custom_rules
from pennant.store.database import Database
from pennant.store.publications import freeze_publications_through

DEMO_DATE = dt.date(2025, 8, 28)
DEMO_SIMULATIONS = 20_000

_SEED = 3
_BASE_STRENGTH_SD, _YEARLY_CHANGE_SD = 0.2, 0.13  # log-odds


@contextmanager
def open_demo_database(
    rules_provider: RulesProvider = get_mlb_rules, models: ModelRegistry = BUILT_IN_MODELS
) -> Iterator[Database]:
    """Yield an empty SQLite database in a temporary directory, which is deleted on exit."""
    with (
        TemporaryDirectory(prefix="pennant-demo-") as directory,
        Database(
            f"sqlite:///{directory}/demo.db",
            rules_provider=rules_provider,
            models=models,
            is_demo=True,
        ) as database,
    ):
        yield database


def populate_demo_database(database: Database) -> list[PublicationInputs]:
    """Store the synthetic games, and return the inputs of each date to publish, newest first."""
    custom_rules = get_custom_rules(database.rules_provider)
    *prior_seasons, season = seasons = (
        [_generate_custom_season(custom_rules)] if custom_rules else _generate_mlb_seasons()
    )
    today = season.results[-1].date if custom_rules else DEMO_DATE
    import_games(database, (synthetic_season.games for synthetic_season in seasons))
    return [
        PublicationInputs(season, date, tuple(prior_seasons), database.models)
        for date in reversed(season.list_days_through(today))
    ]


def publish_demo_day(
    database: Database, inputs: PublicationInputs, simulations: int = DEMO_SIMULATIONS
) -> None:
    """Publish and freeze the date of `inputs`, timestamped after its last game."""
    publish_day(
        database,
        inputs,
        simulations,
        get_demo_publication_time(inputs.date),
        is_latest=inputs.date >= inputs.season.results[-1].date,
    )
    with database.write() as connection:
        freeze_publications_through(connection, inputs.date)


def get_demo_publication_time(date: dt.date) -> dt.datetime:
    """Return the timestamp of the demo's publication of `date`: just after its last game."""
    return get_day_end(date) - dt.timedelta(hours=5)


def _generate_custom_season(rules: Rules) -> Season:
    """Generate a season under custom `rules`, with one sixth of its games unplayed."""
    games_per_team = min(league.games_per_team for league in rules.leagues)
    schedule = generate_synthetic_season(rules, _SEED, games_per_team=games_per_team).games
    today = schedule[len(schedule) * 5 // 6].date
    return generate_synthetic_season(
        rules, _SEED, games_per_team=games_per_team, played_through=today
    )


def _generate_mlb_seasons() -> list[Season]:
    rng = Random(_SEED)
    base_strengths = {
        team.code: rng.gauss(0, _BASE_STRENGTH_SD) for team in get_mlb_rules(DEMO_DATE.year).teams
    }
    return [
        generate_synthetic_season(
            get_mlb_rules(year),
            _SEED + year,
            played_through=DEMO_DATE,
            strengths=[
                rng.gauss(base_strengths[team.code], _YEARLY_CHANGE_SD)
                for team in get_mlb_rules(year).teams
            ],
        )
        for year in (get_prior_years(DEMO_DATE.year)[-1], DEMO_DATE.year)
    ]
