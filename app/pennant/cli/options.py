"""Options that several commands share."""

import datetime as dt
import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from pennant.errors import BadInputError
from pennant.league.rules import FIRST_SEASON, LAST_SEASON
from pennant.limits import MAX_SEED, MAX_SIMULATIONS


class OutputFormat(StrEnum):
    """The values of --format."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"


class ReaderFormat(StrEnum):
    """The values of --format for a document that also has a Markdown form."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "md"


def _parse_date(text: str) -> dt.date:
    try:
        day = dt.date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date such as 2024-08-12.") from None
    if not FIRST_SEASON <= day.year <= LAST_SEASON:
        raise typer.BadParameter(
            f"the year is {day.year}; it must be between {FIRST_SEASON} and {LAST_SEASON}."
        )
    return day


def parse_seasons(text: str) -> list[int]:
    """Return the sorted years in `text`: "2024", "1901-1960" or a comma-separated list of those.

    Raises:
        BadInputError: If a part is malformed, reversed or outside the supported seasons.
    """
    years: set[int] = set()
    for part in text.split(","):
        year_match = re.fullmatch(r"\s*([0-9]{4})(?:\s*[-–]\s*([0-9]{4}))?\s*", part)
        if not year_match:
            raise BadInputError(
                f"SEASONS has {part!r}; expected a year such as 2024 or a range such as 1901-1960."
            )
        first_year, last_year = int(year_match[1]), int(year_match[2] or year_match[1])
        if not FIRST_SEASON <= first_year <= last_year <= LAST_SEASON:
            raise BadInputError(
                f"SEASONS has {part!r}; years must be between {FIRST_SEASON} and {LAST_SEASON}, "
                "earliest first."
            )
        years.update(range(first_year, last_year + 1))
    return sorted(years)


def build_table_option(choices: str) -> Any:
    """Return the --table option of a command. `choices` lists its table names, for --help."""
    return typer.Option("--table", metavar="NAME", help=f"For CSV: {choices}.")


def build_date_option(help_text: str) -> Any:
    """Return the --date option of a command, described by `help_text`."""
    return typer.Option("--date", parser=_parse_date, metavar="YYYY-MM-DD", help=help_text)


DateOption = Annotated[dt.date | None, build_date_option("Count the games finished by this day.")]
ModelOption = Annotated[
    str | None,
    typer.Option("--model", metavar="NAME", help="The rating model, if not the default one."),
]
FormatOption = Annotated[OutputFormat, typer.Option("--format", help="How to print the result.")]
ReaderFormatOption = Annotated[
    ReaderFormat, typer.Option("--format", help="How to print the result; md is Markdown.")
]
RulesFileOption = Annotated[
    Path | None,
    typer.Option("--rules", metavar="FILE", help="A rules file, in place of PENNANT_RULES."),
]
DefaultYearOption = Annotated[
    int | None,
    typer.Option(
        "--season",
        min=FIRST_SEASON,
        max=LAST_SEASON,
        metavar="YEAR",
        help="The year of dates that have none, or only two digits.",
    ),
]
SeasonsArgument = Annotated[
    str, typer.Argument(metavar="SEASONS", help="2024, 1901-1960, or a comma list of those.")
]
SimulationsOption = Annotated[
    int,
    typer.Option("--simulations", min=1, max=MAX_SIMULATIONS, help="Seasons to simulate."),
]
SeedOption = Annotated[
    int | None, typer.Option("--seed", min=0, max=MAX_SEED, help="Seed of the random draws.")
]
