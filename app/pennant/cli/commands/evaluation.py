"""The commands that evaluate and fit the rating models and the in-game model.

They are backtest, matchups, fit, fit-rosters, backtest-live and fit-live.
"""

from pathlib import Path
from typing import Annotated

import typer

from pennant.cli import options
from pennant.cli.options import OutputFormat, parse_seasons
from pennant.errors import BadInputError
from pennant.limits import BACKTEST_SIMULATIONS
lazy from pennant.cli.context import open_context
lazy from pennant.cli.output import create_progress_bars, print_report, validate_table_option
lazy from pennant.cli.renderers.evaluation import (
    build_constants_table,
    render_constants_fit,
    render_live_scorecard,
    render_matchups,
    render_roster_fit,
    render_scorecard,
)
lazy from pennant.evaluation import fitting, matchups
lazy from pennant.evaluation.inning_fitting import fit_inning_rates
lazy from pennant.evaluation.live import build_half_inning_trials, build_live_scorecard
lazy from pennant.evaluation.roster_fitting import fit_roster_constants
lazy from pennant.reports.accuracy import Scorecard
lazy from pennant.reports.flattening import to_csv
lazy from pennant.services.analysis.backtest import (
    Backtest,
    iter_played_seasons,
    iter_roster_samples,
    iter_season_backtests,
    load_fitting_sample,
)
lazy from pennant.services.analysis.past_rosters import PastRosterLoader
lazy from pennant.settings import read_settings
lazy from pennant.sources.files.fivethirtyeight import read_fivethirtyeight_forecasts
lazy from pennant.sources.files.predictions import read_predictions
lazy from pennant.sources.mlb.win_probability import read_win_probabilities
lazy from pennant.sources.retrosheet.line_scores import read_line_scores
lazy from pennant.sources.rules_file import load_rules_provider

GamesCsvOption = Annotated[
    Path | None,
    typer.Option(
        "--games-csv", metavar="FILE", dir_okay=False, help="Write each game's odds here."
    ),
]
ExternalFilesOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--fivethirtyeight",
        metavar="PATH",
        help="Also score its mlb_games.csv or mlb_playoffs.csv, or a directory with both.",
    ),
]
PredictionFilesOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--predictions",
        metavar="FILE",
        help="Also score a file in the layout of --games-csv. May be repeated.",
    ),
]
ScorecardTableOption = Annotated[str | None, options.build_table_option("months or calibration")]
GameLogsOption = Annotated[
    Path,
    typer.Option(
        "--logs",
        metavar="DIRECTORY",
        help="Contains Retrosheet's glYYYY.zip files, for the line scores.",
    ),
]
_PLAYERS_HELP = "The Lahman database's CSV files, as a .zip file or a directory."
PlayersOption = Annotated[
    Path | None,
    typer.Option("--players", metavar="PATH", help=f"Also use rosters. {_PLAYERS_HELP}"),
]
LineupLogsOption = Annotated[
    Path | None,
    typer.Option(
        "--logs",
        metavar="DIRECTORY",
        help="Contains Retrosheet's glYYYY.zip files, for the lineups that --players uses.",
    ),
]
MlbFilesOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--mlb", metavar="FILE", help="Also compare with a saved winProbability response."
    ),
]


def run_backtest(
    seasons: options.SeasonsArgument,
    games_csv: GamesCsvOption = None,
    prediction_files: PredictionFilesOption = None,
    external_files: ExternalFilesOption = None,
    players: PlayersOption = None,
    logs: LineupLogsOption = None,
    simulations: options.SimulationsOption = BACKTEST_SIMULATIONS,
    output: options.FormatOption = OutputFormat.TABLE,
    table: ScorecardTableOption = None,
    rules: options.RulesFileOption = None,
) -> None:
    """Score the models on past seasons."""
    years = parse_seasons(seasons)
    validate_table_option(Scorecard, output, table)
    if games_csv:
        # Fail early if the file is not writable, without truncating it until there is a result.
        _write_text(games_csv, "", mode="a")
    external = read_fivethirtyeight_forecasts(external_files) if external_files else None
    if logs and not players:
        raise BadInputError("--logs supplies the lineups for --players; give both, or neither.")
    roster_loader = PastRosterLoader(players, logs, years) if players else None
    with open_context(rules) as context:
        rules_provider = context.database.rules_provider
        predictions = read_predictions(prediction_files or (), years, rules_provider)
        backtest_iterator = iter_season_backtests(
            context.seasons, years, simulations, external, roster_loader
        )
        with create_progress_bars() as progress_bars:
            season_backtests = list(
                progress_bars.track(backtest_iterator, len(years), description="Seasons")
            )
        result = Backtest(season_backtests, context.seasons.list_years(), context.seasons.models)
    result = result.with_predictions(predictions)
    if games_csv:
        _write_text(games_csv, to_csv(result.build_game_rows()), mode="w")
    scorecard = result.build_scorecard()
    print_report(scorecard, output, lambda: render_scorecard(scorecard), table)


def run_matchups(
    seasons: options.SeasonsArgument,
    output: options.FormatOption = OutputFormat.TABLE,
    rules: options.RulesFileOption = None,
) -> None:
    """Test whether head-to-head surprises persist in later games."""
    years = parse_seasons(seasons)
    with open_context(rules) as context:
        season_iterator = iter_played_seasons(context.seasons, years)
        with create_progress_bars() as progress_bars:
            report = matchups.analyze_matchups(
                progress_bars.track(season_iterator, len(years), description="Seasons")
            )
    print_report(report, output, lambda: render_matchups(report))


def run_fit(
    seasons: options.SeasonsArgument,
    output: options.FormatOption = OutputFormat.TABLE,
    rules: options.RulesFileOption = None,
) -> None:
    """Fit the calibrated model's constants to stored seasons."""
    years = parse_seasons(seasons)
    with open_context(rules) as context:
        training_set = load_fitting_sample(context.seasons, years)
    with create_progress_bars() as progress_bars:
        task = progress_bars.add_task("Fitting", total=fitting.FIT_STEP_COUNT)
        report = fitting.fit_constants(training_set, lambda: progress_bars.advance(task))
    print_report(report, output, lambda: render_constants_fit(report))


def run_fit_rosters(
    seasons: options.SeasonsArgument,
    players: Annotated[Path, typer.Option("--players", metavar="PATH", help=_PLAYERS_HELP)],
    logs: LineupLogsOption = None,
    output: options.FormatOption = OutputFormat.TABLE,
    rules: options.RulesFileOption = None,
) -> None:
    """Fit the roster projection's constants to stored seasons."""
    years = parse_seasons(seasons)
    roster_loader = PastRosterLoader(players, logs, years)
    with open_context(rules) as context, create_progress_bars() as progress_bars:
        sample_iterator = iter_roster_samples(context.seasons, years, roster_loader)
        samples = list(progress_bars.track(sample_iterator, len(years), description="Seasons"))
    report = fit_roster_constants(samples)
    print_report(report, output, lambda: render_roster_fit(report))


def run_backtest_live(
    seasons: options.SeasonsArgument,
    logs: GameLogsOption,
    mlb_files: MlbFilesOption = None,
    output: options.FormatOption = OutputFormat.TABLE,
    rules: options.RulesFileOption = None,
) -> None:
    """Score the odds of games in progress on past seasons."""
    years = parse_seasons(seasons)
    recorded_games = [read_win_probabilities(path) for path in mlb_files or ()]
    trials = []
    with open_context(rules) as context:
        season_iterator = iter_played_seasons(context.seasons, years)
        with create_progress_bars() as progress_bars:
            for season in progress_bars.track(season_iterator, len(years), description="Seasons"):
                prior_seasons, line_scores = (
                    context.seasons.get_prior_seasons(season.year),
                    read_line_scores(logs, season.rules),
                )
                trials.append(build_half_inning_trials(season, prior_seasons, line_scores))
    scorecard = build_live_scorecard(trials, recorded_games)
    print_report(scorecard, output, lambda: render_live_scorecard(scorecard))


def run_fit_live(
    seasons: options.SeasonsArgument,
    logs: GameLogsOption,
    output: options.FormatOption = OutputFormat.TABLE,
    rules: options.RulesFileOption = None,
) -> None:
    """Fit the inning model's rates to game logs."""
    years = parse_seasons(seasons)
    rules_provider = load_rules_provider(read_settings(rules).rules)
    report = fit_inning_rates(
        [
            line_score
            for year in years
            for line_score in read_line_scores(logs, rules_provider(year))
        ]
    )
    print_report(report, output, lambda: [build_constants_table(report)])


def _write_text(path: Path, text: str, mode: str) -> None:
    try:
        with path.open(mode, encoding="utf-8", newline="") as stream:
            stream.write(text)
    except OSError as error:
        raise BadInputError(f"{path}: {error.strerror}") from None
