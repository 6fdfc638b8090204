"""The Jinja environment. It escapes every value that is not `Markup`."""

import inspect
import re
import zlib
from functools import cache
from pathlib import Path
from typing import override

import jinja2
from jinja2.ext import Extension

from pennant import text
from pennant.forecasting.rating_models import has_too_few_games
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.presentation import formatting
from pennant.presentation.evidence import format_evidence_label

STATIC_DIRECTORY = Path(__file__).parent / "static"
_PACKAGE_DIRECTORY = Path(__file__).parents[1]
# A wheel has the templates inside the package; a checkout has them at the repository root.
TEMPLATE_DIRECTORIES = (
    _PACKAGE_DIRECTORY / "templates",
    _PACKAGE_DIRECTORY.parents[1] / "templates",
)

_TAG_PATTERN = re.compile(r"{%.*?%}")
_LINE_END_PATTERN = re.compile(r"(?<![-+])%}$")


class _KeepNewlinesAfterText(Extension):
    """Limits `trim_blocks` to lines that have only tags.

    It would otherwise join a line such as `{% if x %}One.{% endif %}` to the next without a space.
    """

    @override
    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return "\n".join(
            _LINE_END_PATTERN.sub("+%}", line) if _TAG_PATTERN.sub("", line).strip() else line
            for line in source.split("\n")
        )


@cache
def get_template_environment() -> jinja2.Environment:
    """Return the shared Jinja environment, with the site's filters and globals."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATE_DIRECTORIES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=[_KeepNewlinesAfterText],
        auto_reload=False,
    )
    for module in (formatting, text):
        environment.filters.update(inspect.getmembers(module, inspect.isfunction))
    environment.globals.update(
        has_too_few_games=has_too_few_games,
        format_evidence_label=format_evidence_label,
        min_games_by_model={
            name: model.min_games_per_team for name, model in BUILT_IN_MODELS.items()
        },
    )
    return environment


@cache
def build_asset_path(name: str) -> str:
    """Return the route path of the static file `name`, with a content hash for browser caching."""
    return f"/static/{name}?v={zlib.crc32((STATIC_DIRECTORY / name).read_bytes()):08x}"
