"""Adapts a rendered page or Atom feed to a static host, by rewriting the site's URLs in it.

Templates escape every `<`, `>` and `"` in text and in attribute values, so patterns can match tags.
"""

import html
import posixpath
import re
from functools import lru_cache
from urllib.parse import parse_qs, urlsplit

from pennant.web.export.site_map import Resource, SiteMap

_OMITTED_URL = "about:omitted"
# What precedes a URL: an attribute, a preview tag, or `src` in the widget's escaped snippet.
_URL_PREFIX = r'( href="| src="|"og:(?:url|image)" content="|&lt;iframe src=&quot;)'
_OMITTED_ANCHOR_PATTERN = re.compile(
    rf'<a([^>]*) href="{_OMITTED_URL}"([^>]*)>(.*?)</a>', re.DOTALL
)
_OMITTED_TAG_PATTERN = re.compile(rf'<(?:link|meta|img|image) [^>]*"{_OMITTED_URL}"[^>]*>')
_CLASS_PATTERN = re.compile(r' class="[^"]*"')
# The attributes of a link that is a control, rather than words of a sentence or a table cell.
_CONTROL_PATTERN = re.compile(r' download\b| type="| class="[^"]*\b(?:button|small)\b')
_EMPTY_ITEM_PATTERN = re.compile(r"<li(?: [^>]*)?></li>")
_CHARSET_TAG = '<meta charset="utf-8">'
_URL_CACHE_SIZE = 4096


def rewrite_links(text: str, source: Resource, site_map: SiteMap) -> tuple[str, set[Resource]]:
    """Return `text`, the body of `source`, with static URLs, and the resources that it links to.

    An absolute URL stays absolute. Any other becomes relative to `source`, so that the site works
    under any path. If `site_map` lacks a link's target, a control or a tag is removed, and any
    other link becomes plain text.
    """
    public_url, targets = site_map.public_url, set()
    directory = posixpath.dirname(source.static_path)

    def rewrite_url(match: re.Match[str]) -> str:
        prefix, origin, url = match[1], match[2], html.unescape(match[3])
        if (target := site_map.find_resource(url)) is None:
            return prefix + _OMITTED_URL
        targets.add(target)
        static_url = (
            public_url.url + target.static_path
            if origin
            else _to_relative_url(target.static_path, directory)
        )
        return prefix + static_url + _format_url_suffix(url)

    origin_pattern = re.escape(public_url.to_absolute(""))
    url_pattern = rf'{re.escape(public_url.root_path)}/(?:(?!&quot;)[^"])*'
    text = re.sub(rf"{_URL_PREFIX}({origin_pattern})?({url_pattern})", rewrite_url, text)
    if _OMITTED_URL in text:
        text = _OMITTED_ANCHOR_PATTERN.sub(_replace_omitted_anchor, text)
        text = _EMPTY_ITEM_PATTERN.sub("", _OMITTED_TAG_PATTERN.sub("", text))
    return text, targets


def embed_policies(page: str, content_security_policy: str, referrer_policy: str) -> str:
    """Return the HTML `page` with the two policies as tags, for a host that sends no headers."""
    # Browsers accept `frame-ancestors` only in a header.
    policy = re.sub(r"; frame-ancestors [^;]*", "", content_security_policy)
    tags = (
        f'\n  <meta http-equiv="Content-Security-Policy" content="{policy}">'
        f'\n  <meta name="referrer" content="{referrer_policy}">'
    )
    return page.replace(_CHARSET_TAG, _CHARSET_TAG + tags, count=1)


@lru_cache(_URL_CACHE_SIZE)
def _to_relative_url(path: str, directory: str) -> str:
    return posixpath.relpath(path, directory) + ("/" if path.endswith("/") else "")


@lru_cache(_URL_CACHE_SIZE)
def _format_url_suffix(url: str) -> str:
    """Return the fragment of `url` and its version, which caches key on and static hosts ignore."""
    parts = urlsplit(url)
    query = "".join(f"?v={version}" for version in parse_qs(parts.query).get("v", ()))
    return html.escape(query + (parts.fragment and f"#{parts.fragment}"))


def _replace_omitted_anchor(match: re.Match[str]) -> str:
    attributes, content = match[1] + match[2], match[3]
    if _CONTROL_PATTERN.search(attributes):
        return ""
    class_match = _CLASS_PATTERN.search(attributes)
    return f"<span{class_match[0]}>{content}</span>" if class_match else content
