"""Exports the site: requests each of its resources from the application, and follows the links."""

import asyncio
import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from copy import replace
from http import HTTPStatus
from pathlib import Path

import httpx

from pennant.clock import Clock
from pennant.errors import PennantError
from pennant.settings import Settings
from pennant.store.database import Database
from pennant.web.app import create_static_app
from pennant.web.dependencies import SiteServices
from pennant.web.export.fingerprints import Fingerprints
from pennant.web.export.links import embed_policies, rewrite_links
from pennant.web.export.output_directory import (
    ExportSummary,
    FileRecord,
    OutputDirectory,
    open_output_directory,
)
from pennant.web.export.services import create_export_services
from pennant.web.export.site_map import Resource, SiteMap
from pennant.web.sharing.images import rasterize_svg

# Called with the number of files that are done, and the number found so far.
ProgressCallback = Callable[[int, int], None]


def export_site(
    settings: Settings,
    database: Database,
    clock: Clock,
    output_path: Path,
    years: Sequence[int] | None = None,
    report_progress: ProgressCallback = lambda *_: None,
) -> ExportSummary:
    """Write the site of `database` to the directory `output_path`, or update it.

    `years` are the seasons whose archived days are included, or None for all.

    Raises:
        PennantError: There is nothing to export, or the database or the directory fails.
    """
    # The transaction begins after the lock, so an export that waited cannot write older data.
    with open_output_directory(output_path) as directory, database.share_read_transaction():
        now = clock()
        services, site_map = create_export_services(settings, database, lambda: now, years)
        pool = ThreadPoolExecutor(os.process_cpu_count())
        try:
            crawler = _Crawler(services, site_map, directory, pool)
            records = asyncio.run(crawler.crawl_site(report_progress))
        finally:
            pool.shutdown(cancel_futures=True)
        return directory.commit(records)


class _Crawler:
    """Stages each resource of `site_map` in `directory`, unless its fingerprint is unchanged.

    Pages are rendered one at a time, so that they share the services' caches. Meanwhile `pool`
    rasterizes the images.
    """

    def __init__(
        self,
        services: SiteServices,
        site_map: SiteMap,
        directory: OutputDirectory,
        pool: ThreadPoolExecutor,
    ) -> None:
        self._site_map, self._directory, self._pool = site_map, directory, pool
        self._rules = services.get_rules(site_map.latest_date.year)
        self._fingerprints = Fingerprints(services, site_map)
        self._transport = httpx.ASGITransport(create_static_app(services))
        self._records: dict[Resource, FileRecord] = {}
        self._image_digests: dict[Resource, Future[str]] = {}

    async def crawl_site(self, report_progress: ProgressCallback) -> dict[str, FileRecord]:
        """Stage the site, and return the record of each of its files, by name."""
        site_map, records = self._site_map, self._records
        pending = deque(site_map.iter_entry_points(self._rules))
        found = {*pending}
        while pending:
            resource = pending.popleft()
            if record := self._find_current_record(resource) or await self._render(resource):
                records[resource] = record
                targets = [
                    target for target in map(Resource.from_url, record.links) if target not in found
                ]
                found.update(targets)
                # A day's files directly follow its page, while its documents are cached.
                pending.extendleft(target for target in targets if target.date)
                pending.extend(target for target in targets if not target.date)
            else:
                site_map.failed_resources.add(resource)
            report_progress(len(found) - len(pending), len(found))
        failed_urls = {resource.url for resource in site_map.failed_resources}
        for resource, record in records.items():
            if failed_urls.intersection(record.links):
                # Without a fingerprint, the next export tries the omitted links again.
                new_record = await self._render(resource)
                records[resource] = replace(new_record or record, fingerprint="")
        for resource, digest in self._image_digests.items():
            records[resource] = replace(records[resource], digests=(digest.result(),))
        return {resource.file_name: record for resource, record in records.items()}

    def _find_current_record(self, resource: Resource) -> FileRecord | None:
        """Return the record of `resource` if its file is up to date, or else None."""
        record, site_map = self._directory.find_record(resource.file_name), self._site_map
        is_current = (
            record
            and record.fingerprint == self._fingerprints.compute_fingerprint(resource)
            and all(site_map.has_url(site_map.public_url.root_path + url) for url in record.links)
        )
        return record if is_current else None

    async def _render(self, resource: Resource) -> FileRecord | None:
        """Stage `resource` and return its record, or return None if the site does not have it."""
        response = await self._request_resource(resource)
        if response is None:
            return None
        name, headers, content = resource.file_name, response.headers, response.content
        fingerprint = self._fingerprints.compute_fingerprint(resource)
        if name.endswith(".png"):
            self._image_digests[resource] = self._pool.submit(
                lambda: self._directory.stage_file(name, rasterize_svg(content.decode()))
            )
            return FileRecord((), fingerprint)
        targets: set[Resource] = set()
        if name.endswith((".html", ".atom")):
            text, targets = rewrite_links(response.text, resource, self._site_map)
            policies = headers["Content-Security-Policy"], headers["Referrer-Policy"]
            content = embed_policies(text, *policies).encode()
        links = tuple(sorted(target.url for target in targets))
        return FileRecord((self._directory.stage_file(name, content),), fingerprint, links)

    async def _request_resource(self, resource: Resource) -> httpx.Response | None:
        """Return the response for `resource`, or None if it is an error that affects only it.

        Raises:
            PennantError: The database failed, or the front page did.
        """
        url = f"http://localhost{self._site_map.public_url.root_path}{resource.url}"
        response = await self._transport.handle_async_request(httpx.Request("GET", url))
        await response.aread()
        if response.status_code == HTTPStatus.OK:
            return response
        if "Retry-After" in response.headers or resource == Resource("/"):
            raise PennantError(
                f"{resource.url} failed with HTTP status {response.status_code}, so nothing was "
                "exported."
            )
        return None
