"""Serves a directory with Python's plain file server, and crawls it without Pennant's code."""

import re
import threading
from contextlib import contextmanager
from functools import partial
from html.parser import HTMLParser
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urldefrag, urljoin

import httpx


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serve_directory(directory):
    """Serve `directory` on a free loopback port, and yield its URL, with a trailing slash."""
    handler = partial(_QuietHandler, directory=directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class UrlParser(HTMLParser):
    """Collects the `urls` in a page or an Atom feed, including previews and embed snippets."""

    def __init__(self, text):
        super().__init__()
        self.urls = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.urls += (attributes[name] for name in ("href", "src", "action") if name in attributes)
        if attributes.get("property") in ("og:url", "og:image"):
            self.urls.append(attributes["content"])

    def handle_data(self, data):
        self.urls += re.findall(r'<iframe src="(.*?)"', data)


def crawl_site(site_url, public_url=None):
    """Follow every link from `site_url`, and return the responses by path within the site.

    Each link must stay within the site and succeed without a redirect. A link under `public_url`
    is requested from `site_url`.
    """
    responses, pending = {}, [("", "the start")]
    with httpx.Client(trust_env=False) as client:
        while pending:
            path, referrer = pending.pop()
            if path in responses:
                continue
            response = responses[path] = client.get(site_url + path)
            assert response.status_code == 200, (path, referrer)
            if re.search("html|atom", response.headers["content-type"]):
                for link in {*UrlParser(response.text).urls} - {"https://www.retrosheet.org"}:
                    url = urljoin(site_url + path, urldefrag(link).url).partition("?v=")[0]
                    url = url.replace(f"{public_url}/", site_url) if public_url else url
                    assert url.startswith(site_url), (link, path)
                    pending.append((url.removeprefix(site_url), path))
    return responses


def read_files(directory):
    """Return the content of each file under `directory` but the manifest, by relative path."""
    return {
        path.relative_to(directory).as_posix(): path.read_bytes()
        for path in directory.rglob("*")
        if path.is_file() and ".pennant-export" not in path.parts
    }
