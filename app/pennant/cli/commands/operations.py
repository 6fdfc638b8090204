"""The commands that operate the service: serve, worker, update, backfill and status."""

from typing import Annotated

import typer

from pennant.cli import options
from pennant.errors import BadInputError, PennantError
from pennant.limits import PAST_DAY_SIMULATIONS
from pennant.text import pluralize
lazy from pennant.cli import processes
lazy from pennant.cli.context import open_context
lazy from pennant.cli.output import create_progress_bars, print_message
lazy from pennant.cli.process_setup import configure_logging
lazy from pennant.clock import read_system_clock
lazy from pennant.reports.health import ModelFailure
lazy from pennant.services.publishing.publisher import list_past_dates, publish_day
lazy from pennant.services.scheduling.health import check_health, list_model_failures
lazy from pennant.services.scheduling.notifier import create_notifiers
lazy from pennant.services.scheduling.update import open_updater


def run_serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 8000,
    no_scheduler: Annotated[
        bool, typer.Option("--no-scheduler", help="Only serve; a worker fetches and publishes.")
    ] = False,
    demo: Annotated[bool, typer.Option("--demo", help="Serve a synthetic season.")] = False,
    demo_if_offline: Annotated[
        bool,
        typer.Option("--demo-if-offline", help="Serve the demo if there are no games and no feed."),
    ] = False,
    rules: options.RulesFileOption = None,
) -> None:
    """Serve the site and the API, and keep them up to date."""
    if demo and demo_if_offline:
        raise BadInputError("Choose --demo or --demo-if-offline, not both.")
    settings = processes.initialize_process(rules)
    if demo or (demo_if_offline and processes.is_empty_and_offline(settings)):
        processes.serve_demo(settings, host, port)
    else:
        processes.serve_site(settings, host, port, with_scheduler=not no_scheduler)


def run_worker(rules: options.RulesFileOption = None) -> None:
    """Fetch and publish on schedule, for web processes started with --no-scheduler."""
    processes.run_worker_process(processes.initialize_process(rules))


def run_update(
    date: options.DateOption = None,
    accept_shorter: Annotated[
        bool,
        typer.Option("--accept-shorter", help="Accept a feed that has dropped many games."),
    ] = False,
    rules: options.RulesFileOption = None,
) -> None:
    """Fetch, store, forecast and publish once: for today, or for the date given."""
    configure_logging()
    with open_context(rules) as context:
        if date and date > context.today:
            raise BadInputError(
                f"--date {date} is in the future; the current baseball day is {context.today}."
            )
        notifiers = create_notifiers(context.settings, context.database, read_system_clock)
        try:
            with open_updater(context.settings, context.database, read_system_clock) as updater:
                published_date = updater.run_update(date, accept_shorter=accept_shorter)
        finally:  # A failed fetch still publishes the stored games.
            for notifier in notifiers:
                notifier.send_pending()
    print_message(f"The forecast dated {published_date} is ready.")


def run_backfill(
    seasons: options.SeasonsArgument,
    simulations: options.SimulationsOption = PAST_DAY_SIMULATIONS,
    rules: options.RulesFileOption = None,
) -> None:
    """Compute and archive every past day of stored seasons. Run it again to resume."""
    years, archived_count = options.parse_seasons(seasons), 0
    with open_context(rules) as context, create_progress_bars() as progress_bars:
        stored_seasons = map(context.seasons.get_season, years)
        dates = [
            date for season in stored_seasons for date in list_past_dates(season, context.today)
        ]
        task = progress_bars.add_task("Archiving", total=len(dates))
        try:
            for date in reversed(dates):
                day = context.seasons.build_publication_inputs(date, context.settings.default_model)
                archived_count += bool(
                    publish_day(context.database, day, simulations, read_system_clock())
                )
                progress_bars.update(task, advance=1, description=str(date))
        except KeyboardInterrupt:
            raise PennantError(
                f"Interrupted after archiving {archived_count:,} days. Run the same command to "
                "resume."
            ) from None
        model_failures = list_model_failures(context.database)
    for failure in model_failures:
        print_message(_format_model_failure(failure))
    print_message(
        f"Archived {archived_count:,} days; {len(dates) - archived_count:,} were already up to "
        "date."
    )


def run_status(rules: options.RulesFileOption = None) -> None:
    """Report whether the forecast is up to date, and fail with the reason if not."""
    with open_context(rules) as context:
        health_report = check_health(context.database, context.settings, read_system_clock())
    if not health_report.ok:
        raise PennantError(" ".join(health_report.reasons))
    fetch_text = (
        f", fetched {health_report.fetched_at:%Y-%m-%d %H:%M} UTC"
        if health_report.fetched_at
        else ""
    )
    print(
        f"Up to date: forecast of {health_report.latest}{fetch_text}. Games come from "
        f"{health_report.source}."
    )
    if health_report.passed_over:
        print(health_report.passed_over)
    if health_report.delayed_notifications:
        count_text = pluralize(health_report.delayed_notifications, "notification")
        print(f"A receiver is failing: {count_text} will be retried.")
    for failure in health_report.model_failures:
        print(_format_model_failure(failure))


def _format_model_failure(failure: ModelFailure) -> str:
    return (
        f"{failure.message} It has failed for {pluralize(failure.date_count, 'archived day')}; "
        f"`pennant ratings --model {failure.model} --date {failure.date}` shows the details."
    )
