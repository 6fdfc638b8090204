"""Reduces an API request's `Accept` header to the formats that it prefers to JSON.

The response cache includes the result in its key, and passes it to routes in the ASGI scope.
"""

import re
from functools import lru_cache

from starlette.requests import Request
from starlette.types import Scope

from pennant.web.urls import get_route_path

PREFERRED_FORMATS_KEY = "pennant.preferred_formats"
# By the value of the `format` parameter. The first wins a tie.
MEDIA_TYPES = {"json": "application/json", "csv": "text/csv", "md": "text/markdown"}

_QUALITY_PATTERN = re.compile(r";\s*q=([01](?:\.[0-9]*)?)")


def list_preferred_formats(scope: Scope) -> tuple[str, ...] | None:
    """Return the formats that `scope` prefers to JSON, best first, or None outside the API."""
    request = Request(scope)
    if not get_route_path(request).startswith("/api/"):
        return None
    return _parse_accept_header(request.headers.get("accept", ""))


@lru_cache(64)
def _parse_accept_header(header: str) -> tuple[str, ...]:
    qualities = {
        item.partition(";")[0].strip(): float(match[1])
        if (match := _QUALITY_PATTERN.search(item))
        else 1.0
        for item in header.lower().split(",")
    }

    def get_rank(format: str) -> tuple[float, int]:
        """Return the quality and specificity of the most specific range that matches `format`."""
        media_type = MEDIA_TYPES[format]
        media_ranges = (media_type, f"{media_type.partition('/')[0]}/*", "*/*")
        for index, media_range in enumerate(media_ranges):
            if media_range in qualities:
                return qualities[media_range], -index
        return 0, 0

    formats = sorted(MEDIA_TYPES, key=get_rank, reverse=True)
    return tuple(format for format in formats[: formats.index("json")] if get_rank(format)[0])
