"""The commands that print a forecast, standings, a rooting guide, ratings or a season's rules."""

import sys
from pathlib import Path
from typing import Annotated
lazy import datetime as dt

import typer

from pennant.cli import options
from pennant.cli.options import OutputFormat, ReaderFormat
from pennant.league.rules import FIRST_SEASON, LAST_SEASON
from pennant.limits import DEFAULT_SIMULATIONS
lazy from pennant.cli.context import open_context
lazy from pennant.cli.output import print_message, print_reader_report, print_report
lazy from pennant.cli.renderers.ratings import render_ratings_tables
lazy from pennant.forecasting.forecaster import Forecaster
lazy from pennant.forecasting.game_impact.rooting_guide import build_rooting_guide
lazy from pennant.forecasting.what_if.assumptions import WHAT_IF_SIMULATIONS, TeamWins, WhatIf
lazy from pennant.forecasting.what_if.projections import convert_totals_to_ratings
lazy from pennant.settings import read_settings
lazy from pennant.sources.files.projections import read_projections
lazy from pennant.sources.files.ratings import read_ratings
lazy from pennant.sources.rules_file import load_rules_provider
lazy from pennant.sources.rules_file.writer import format_rules_toml

AddWinsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--add-wins",
        metavar="TEAM:WINS",
        help="Add real wins over a team's remaining games, such as NYM:3. May be repeated.",
    ),
]
AdjustOption = Annotated[
    list[str] | None,
    typer.Option(
        "--adjust",
        metavar="TEAM:WINS",
        help="Add wins per 162 games to a team's strength, such as SEA:3. May be repeated.",
    ),
]
RatingsFileOption = Annotated[
    Path | None,
    typer.Option(
        "--ratings",
        metavar="FILE",
        help="A CSV of team,wins: your own strengths for some teams, in wins per 162 games.",
    ),
]
ProjectionsFileOption = Annotated[
    Path | None,
    typer.Option(
        "--projections",
        metavar="FILE",
        help="A CSV of team,wins: final win totals against the real schedule, for some teams.",
    ),
]
TeamOption = Annotated[
    str | None, typer.Option("--team", metavar="TEAM", help="Only this team's guide.")
]


def run_forecast(
    date: options.DateOption = None,
    model: options.ModelOption = None,
    simulations: options.SimulationsOption = DEFAULT_SIMULATIONS,
    seed: options.SeedOption = None,
    add_wins: AddWinsOption = None,
    adjust: AdjustOption = None,
    ratings: RatingsFileOption = None,
    projections: ProjectionsFileOption = None,
    output: options.ReaderFormatOption = ReaderFormat.TABLE,
    rules: options.RulesFileOption = None,
) -> None:
    """Print a forecast from the stored games."""
    forecaster, default_model = _load_forecaster(date, rules)
    if not forecaster.has_odds and forecaster.snapshot.played and output is ReaderFormat.TABLE:
        # Print the standings instead. The forecast below then raises an error that says what is
        # missing.
        standings = forecaster.build_standings(include_targets=False).model_copy(
            update={"notes": []}
        )
        print_reader_report(standings, forecaster.rules, output)
    model = model or default_model
    team_ratings = read_ratings(ratings, forecaster.rules) if ratings else []
    if projections and forecaster.has_odds:
        team_ratings += convert_totals_to_ratings(
            read_projections(projections, forecaster.snapshot),
            forecaster.snapshot,
            forecaster.get_estimate(model).strengths,
        )
    what_if = WhatIf(
        add_wins=[TeamWins.parse(text) for text in add_wins or ()],
        adjust=[TeamWins.parse(text) for text in adjust or ()],
        ratings=team_ratings,
    )
    is_json = output is ReaderFormat.JSON  # Only JSON includes the next games.
    report = forecaster.build_forecast(model, simulations, seed, what_if, include_games=is_json)
    print_reader_report(report, forecaster.rules, output)
    if ratings and forecaster.snapshot.remaining:
        print_message(
            "Note: --ratings takes strengths against average opposition, to which the record and "
            "the schedule are added. For final win totals, use --projections."
        )


def run_standings(
    date: options.DateOption = None,
    output: options.ReaderFormatOption = ReaderFormat.TABLE,
    rules: options.RulesFileOption = None,
) -> None:
    """Print the standings from the stored games."""
    forecaster, _ = _load_forecaster(date, rules)
    has_targets = output in (ReaderFormat.JSON, ReaderFormat.CSV)
    standings = forecaster.build_standings(include_targets=has_targets)
    print_reader_report(standings, forecaster.rules, output)


def run_rooting_guide(
    team: TeamOption = None,
    date: options.DateOption = None,
    model: options.ModelOption = None,
    output: options.ReaderFormatOption = ReaderFormat.TABLE,
    rules: options.RulesFileOption = None,
) -> None:
    """Print whom to cheer for in the next games."""
    forecaster, default_model = _load_forecaster(date, rules)
    team_code = team and forecaster.rules.get_team(team).code
    forecast = forecaster.build_forecast(
        model or default_model, WHAT_IF_SIMULATIONS, include_games=False
    )
    guide = build_rooting_guide(forecaster, forecast)
    print_reader_report(guide.filter_by_team(team_code), forecaster.rules, output)


def run_ratings(
    date: options.DateOption = None,
    model: options.ModelOption = None,
    output: options.FormatOption = OutputFormat.TABLE,
    rules: options.RulesFileOption = None,
) -> None:
    """Print the teams' ratings from the stored games."""
    forecaster, default_model = _load_forecaster(date, rules)
    report = forecaster.build_ratings(model or default_model)
    print_report(report, output, lambda: render_ratings_tables(report, forecaster.rules))


def run_rules(
    year: Annotated[
        int, typer.Argument(metavar="YEAR", min=FIRST_SEASON, max=LAST_SEASON, help="The season.")
    ],
    file: options.RulesFileOption = None,
) -> None:
    """Print a season's rules as TOML, to edit and pass to --rules."""
    rules_provider = load_rules_provider(read_settings(file).rules)
    # TOML is always UTF-8, regardless of the terminal's encoding.
    sys.stdout.buffer.write(format_rules_toml(rules_provider(year)).encode())


def _load_forecaster(date: dt.date | None, rules_path: Path | None) -> tuple[Forecaster, str]:
    """Return the forecaster for `date` (None for the default), and the default model's name."""
    with open_context(rules_path) as context:
        forecaster = context.seasons.get_forecaster(
            date or context.seasons.get_default_date(context.today)
        )
        return forecaster, context.settings.default_model
