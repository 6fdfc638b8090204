"""Serializes the daily feed and the team feeds as Atom."""

import datetime as dt
import uuid
from collections.abc import Set
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from fastapi import Response

from pennant.clock import get_day_end
from pennant.web.dependencies import SiteServices

MAX_FEED_ENTRIES = 10


class AtomEntry(NamedTuple):
    """One day's entry in an Atom feed, whose id depends only on `date`.

    `page_url` and `card_url` come from `build_url`. `categories` are the kinds of its events.
    """

    date: dt.date
    title: str
    summary: str
    page_url: str
    card_url: str
    published_at: dt.datetime
    updated_at: dt.datetime
    categories: Set[str]


def build_atom_response(
    services: SiteServices,
    feed_key: str,
    title: str,
    page_url: str,
    feed_url: str,
    entries: list[AtomEntry],
) -> Response:
    """Build an Atom feed response. In demo mode, entry titles start with "Demo".

    Args:
        services: The site's services.
        feed_key: The string that the feed and entry IDs derive from. It must never change.
        title: The feed's title.
        page_url: The URL of the page that the feed is about.
        feed_url: The URL of the feed itself.
        entries: The entries, in output order.
    """
    feed_key = f"{'demo' if services.is_demo else 'odds'}/{feed_key}"
    updated_at = max((entry.updated_at for entry in entries), default=None)
    if updated_at is None:  # The clock would change an exported feed in every run.
        publication = services.documents.find_latest_publication()
        updated_at = publication.computed_at if publication else services.clock()
    feed = _build_element(services, "feed", feed_key, title, page_url, updated_at)
    feed.set("xmlns", "http://www.w3.org/2005/Atom")
    SubElement(feed, "link", rel="self", href=services.public_url.to_absolute(feed_url))
    SubElement(SubElement(feed, "author"), "name").text = "Pennant"
    feed.extend(_build_entry_element(services, feed_key, entry) for entry in entries)
    body = tostring(feed, "utf-8", xml_declaration=True)
    return Response(body, media_type="application/atom+xml")


def _build_entry_element(services: SiteServices, feed_key: str, entry: AtomEntry) -> Element:
    title = f"{'Demo, ' if services.is_demo else ''}{entry.title}"
    element = _build_element(
        services, "entry", f"{feed_key}/{entry.date}", title, entry.page_url, entry.updated_at
    )
    # Feed readers sort by this, so cap it to keep a backfilled day in date order.
    SubElement(element, "published").text = min(
        entry.published_at, get_day_end(entry.date)
    ).isoformat()
    SubElement(element, "summary").text = entry.summary
    for category in sorted(entry.categories):
        SubElement(element, "category", term=category)
    if entry.card_url:
        card_url = services.public_url.to_absolute(entry.card_url)
        SubElement(element, "link", rel="enclosure", type="image/png", href=card_url)
    return element


def _build_element(
    services: SiteServices, tag: str, key: str, title: str, page_url: str, updated_at: dt.datetime
) -> Element:
    """Build a <feed> or <entry> element. Its ID hashes `key` with the site's URL, to be unique."""
    element = Element(tag)
    id_prefix = f"{services.public_url.url}/" if services.public_url.url else "pennant:"
    SubElement(element, "id").text = uuid.uuid5(uuid.NAMESPACE_URL, id_prefix + key).urn
    SubElement(element, "title").text = title
    SubElement(element, "link", rel="alternate", href=services.public_url.to_absolute(page_url))
    SubElement(element, "updated").text = updated_at.isoformat()
    return element
