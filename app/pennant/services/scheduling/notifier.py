"""Sends the queued events to the receivers in `PENNANT_NOTIFY_URLS`, through Apprise.

Delivery is at least once, and in order for each receiver. A worker leases a delivery before sending
it, so it holds no lock or connection while it waits for a receiver.
"""

import datetime as dt
import logging
import re
from threading import Event as StopEvent
from urllib.parse import quote, urlencode

lazy import apprise

from pennant.clock import Clock
from pennant.errors import BadInputError, PennantError, UnknownTeamError
from pennant.reports.events import Event, LinkedEvent
from pennant.services.publishing.announcer import Subscription
from pennant.settings import Settings
from pennant.sources.rules_file import get_custom_rules
from pennant.store.database import Database
from pennant.store.deliveries import Delivery, load_next_delivery, reschedule_delivery

log = logging.getLogger(__name__)

POLL_INTERVAL_SECONDS = 1
SEND_TIMEOUT_SECONDS = 30
# After a crash, the delivery is retried when its lease ends.
LEASE = dt.timedelta(seconds=2 * SEND_TIMEOUT_SECONDS)
FIRST_BACKOFF = dt.timedelta(seconds=5)
MAX_BACKOFF = dt.timedelta(minutes=30)

# What starts a mention or a link in a chat service. "<0.1%" is a figure.
_MARKUP = re.compile(r"@|<(?!\d)|\[")
_MARKUP_REPLACEMENTS = {"@": "(at)", "<": "‹", "[": "("}


class Notifier:
    """Sends the queued events to one receiver.

    Args:
        settings: The settings, which have the receiver's URL and the site's.
        database: The database with the outbox.
        clock: The source of the current time.
        receiver_id: A key of `settings.receiver_urls`.

    Raises:
        PennantError: Apprise is not installed, or does not accept the URL.
    """

    def __init__(
        self, settings: Settings, database: Database, clock: Clock, receiver_id: str
    ) -> None:
        self._database, self._clock, self._receiver_id = database, clock, receiver_id
        self._url, self._public_url = settings.receiver_urls[receiver_id], settings.public_url
        # Messages name a receiver by its position, because any part of its URL may be a secret.
        position = [*settings.receiver_urls].index(receiver_id) + 1
        self._name = f"URL {position} of PENNANT_NOTIFY_URLS"
        for logger_name in ("apprise", "urllib3"):  # Their messages quote URLs.
            logging.getLogger(logger_name).setLevel(logging.CRITICAL + 1)
        try:
            is_valid = apprise.Apprise().add([self._url])
        except ImportError:
            raise PennantError(
                "PENNANT_NOTIFY_URLS needs Apprise. Install Pennant with its `notify` extra: "
                "pip install '.[notify]'"
            ) from None
        if not is_valid:
            raise BadInputError(
                f"{self._name} is not one that Apprise accepts, such as ntfys://host/topic or "
                "jsons://host/path."
            )

    def run(self, stop_event: StopEvent) -> None:
        """Send each delivery when it is due, until `stop_event` is set."""
        while not stop_event.is_set():
            try:
                delay_seconds = 0 if self._send_next() else POLL_INTERVAL_SECONDS
            except PennantError as error:
                log.error("Could not read or update the notifications: %s", error)
                delay_seconds = SEND_TIMEOUT_SECONDS
            stop_event.wait(delay_seconds)

    def send_pending(self) -> None:
        """Send the deliveries that are due, and stop at the first failure."""
        while self._send_next():
            pass

    def _send_next(self) -> bool:
        """Try the oldest delivery if it is due, and return whether it was sent."""
        if not (delivery := self._lease_next()):
            return False
        is_sent = self._send_event(delivery.event)
        backoff = min(FIRST_BACKOFF * 2 ** min(delivery.attempt_count, 16), MAX_BACKOFF)
        due_at = None if is_sent else self._clock() + backoff
        with self._database.write(invalidate_caches=False) as connection:
            reschedule_delivery(connection, delivery, due_at, delivery.attempt_count + 1)
        if is_sent:
            log.info("Sent %s to %s", delivery.event.id, self._name)
        else:
            log.warning(
                "Could not send %s to %s. The next attempt is in %d seconds or more.",
                *(delivery.event.id, self._name, backoff.total_seconds()),
            )
        return is_sent

    def _lease_next(self) -> Delivery | None:
        with self._database.read() as connection:
            delivery = load_next_delivery(connection, self._receiver_id)
        now = self._clock()
        # A time beyond the longest backoff means that the clock was set back.
        if delivery is None or now < delivery.due_at <= now + MAX_BACKOFF:
            return None
        with self._database.write(invalidate_caches=False) as connection:
            if load_next_delivery(connection, self._receiver_id) != delivery:
                return None  # Another worker leased it.
            reschedule_delivery(connection, delivery, now + LEASE, delivery.attempt_count)
        return delivery

    def _send_event(self, event: Event) -> bool:
        text = _MARKUP.sub(lambda match: _MARKUP_REPLACEMENTS[match[0]], event.text)
        page_url, url = self._public_url + event.page_path, self._url
        if url.startswith(("json://", "jsons://")):
            # Apprise adds each ":name=value" parameter to the JSON object.
            fields = LinkedEvent(**dict(event) | {"text": text}, url=page_url).model_dump(
                mode="json"
            )
            parameters = {f":{name}": value for name, value in fields.items()}
            url += ("&" if "?" in url else "?") + urlencode(parameters, safe=":", quote_via=quote)
        body = "\n".join([text, *([page_url] if self._public_url else []), f"ID: {event.id}"])
        client = apprise.Apprise()
        client.add([url])
        return bool(
            client.notify(body, body_format=apprise.NotifyFormat.TEXT, timeout=SEND_TIMEOUT_SECONDS)
        )


def create_notifiers(settings: Settings, database: Database, clock: Clock) -> list[Notifier]:
    """Return a notifier for each configured receiver. See `Notifier` for the errors."""
    return [
        Notifier(settings, database, clock, receiver_id) for receiver_id in settings.receiver_urls
    ]


def build_subscription(settings: Settings, database: Database, now: dt.datetime) -> Subscription:
    """Return the subscription that `settings` describe. A demo has no receivers.

    Raises:
        BadInputError: `PENNANT_NOTIFY_TEAMS` names a team that the league lacks at `now`.
    """
    team_names = filter(None, map(str.strip, settings.notify_teams.split(",")))
    try:
        team_codes = frozenset(
            (get_custom_rules(database.rules_provider) or database.rules_provider(now.year))
            .get_team(name)
            .code
            for name in team_names
        )
    except UnknownTeamError as error:
        raise BadInputError(f"PENNANT_NOTIFY_TEAMS is invalid: {error}") from None
    receiver_ids = [] if database.is_demo else [*settings.receiver_urls]
    return Subscription(settings.default_model, receiver_ids, team_codes)
