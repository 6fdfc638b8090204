"""Renders ratings as terminal tables."""

from collections.abc import Iterator

from rich.console import RenderableType

from pennant.cli.output import build_terminal_table
from pennant.league.rules import Rules
from pennant.presentation.formatting import format_decimal, format_long_date, format_signed
from pennant.reports.ratings import ChiSquared, Ratings, TeamRating
from pennant.text import pluralize


def render_ratings_tables(ratings: Ratings, rules: Rules) -> Iterator[RenderableType]:
    """Yield a heading, a table of ratings for each league, and the goodness-of-fit results."""
    yield (
        f"{format_long_date(ratings.date)}, {ratings.model} model: "
        f"{pluralize(ratings.games_played, 'game')} played, {ratings.games_remaining:,} to go."
    )
    for league in rules.leagues:
        yield build_terminal_table(
            [league.name, "Rating", "Home advantage", "Bias", "SD"],
            [_format_rating_row(team) for team in ratings.teams if team.league == league.code],
        )
    for period, fit in (("the season", ratings.fit.season), ("70 days", ratings.fit.window)):
        if fit:
            yield f"Fit over {period}: {_format_chi_squared(fit)}"
    if win_totals_fit := ratings.fit.win_totals:
        yield (
            f"Fit of the teams' win totals: {win_totals_fit.statistic:.1f}, p = "
            f"{win_totals_fit.p_value:.2f}."
        )
    if len(rules.leagues) > 1:
        yield ratings.league_gap.summary


def _format_rating_row(team: TeamRating) -> list[str]:
    rating, home_advantage = format_decimal(team.rating, 3), format_decimal(team.home_advantage, 3)
    return [
        f"{team.name:<24}",
        rating,
        home_advantage,
        format_signed(team.bias, 3),
        format_decimal(team.sd, 3),
    ]


def _format_chi_squared(fit: ChiSquared) -> str:
    return (
        f"chi-squared {fit.chi_squared:.1f} on {fit.degrees_of_freedom} degrees of freedom, "
        f"p = {fit.p_value:.2f}."
    )
