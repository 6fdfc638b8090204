"""The path form of a URL, which names a file on a static host and has no query.

Each query parameter becomes a path segment `name=value`. A page ends with a slash, and an API
document with its format:

    /standings?model=classic                /standings/model=classic/
    /card.png?date=2024-08-12               /date=2024-08-12/card.png
    /api/v1/history?season=2024&format=csv  /api/v1/season=2024/history.csv
"""

import re
from collections.abc import Mapping
from urllib.parse import urlencode

from starlette.types import ASGIApp, Receive, Scope, Send

from pennant.web.middleware.content_negotiation import MEDIA_TYPES

INDEX_FILE_NAME = "index.html"

_PARAMETER_PATTERN = re.compile(r"/([a-z_]+)=([^/]+)")


def to_path_form(path: str, parameters: Mapping[str, str]) -> str:
    """Return the path form of the route `path` with the query `parameters`. Nothing is quoted."""
    parameters = dict(parameters)
    if path.startswith("/api/"):
        path += f".{parameters.pop('format', 'json')}"
    segments = "".join(f"/{name}={value}" for name, value in sorted(parameters.items()))
    directory, _, name = path.rpartition("/")
    return f"{directory}{segments}/{name}" if "." in name else f"{path.rstrip('/')}{segments}/"


def from_path_form(path: str) -> tuple[str, list[tuple[str, str]]]:
    """Return the route path and the query parameters of `path`, which may be in path form."""
    parameters: list[tuple[str, str]] = _PARAMETER_PATTERN.findall(path)
    route_path = _PARAMETER_PATTERN.sub("", path).removesuffix(f"/{INDEX_FILE_NAME}")
    stem, _, extension = route_path.rpartition(".")
    if path.startswith("/api/") and extension in MEDIA_TYPES:
        return stem, [*parameters, ("format", extension)]
    return (route_path.removesuffix("/") if parameters else route_path) or "/", parameters


def wrap_with_path_form(app: ASGIApp) -> ASGIApp:
    """Return `app` wrapped so that it also serves each URL in path form."""

    async def handle_request(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            root_path = scope.get("root_path", "")
            path, parameters = from_path_form(scope["path"].removeprefix(root_path))
            queries = filter(None, [urlencode(parameters).encode(), scope["query_string"]])
            # Update in place: the handler of 500 errors runs outside all middleware.
            scope.update(path=root_path + path, query_string=b"&".join(queries))
        await app(scope, receive, send)

    return handle_request
