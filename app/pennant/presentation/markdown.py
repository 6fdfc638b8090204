"""Renders a forecast, standings or a rooting guide as Markdown, for a forum or a chat."""

import re

from pennant.league.rules import Rules
from pennant.presentation.text_tables import (
    Heading,
    ReaderReport,
    TextBlock,
    TextTable,
    iter_text_blocks,
)
from pennant.text import replace_unprintable

# "<" before a digit cannot start a tag, so "<0.1%" stays readable in the source.
_MARKUP_PATTERN = re.compile(r"[\\`*_~^|\[\]#!$]|<(?![0-9])|&(?! )")
# Sites find mentions, URLs and emoji codes after removing backslashes, so these need a separator.
_AUTOLINK_PATTERN = re.compile(r"[@#:/](?=\S)|(?<=www)\.|\.(?=[^\W\d]{2})", re.IGNORECASE)
_ZERO_WIDTH_SPACE = "\u200b"


def render_markdown(report: ReaderReport, rules: Rules) -> str:
    """Return the tables and notes of `report`, which was computed under `rules`, as Markdown."""
    blocks = [
        *(["Demo: this season is made up."] if report.demo else []),
        *iter_text_blocks(report, rules),
        *(f"Note: {note.text}" for note in report.notes),
    ]
    return "\n\n".join(map(_render_block, blocks)) + "\n"


def escape_markdown(text: str) -> str:
    """Return `text` as one line that cannot end a cell, or make markup, a link or a mention.

    The result is safe anywhere but at the start of a line.
    """
    line = replace_unprintable(" ".join(text.split()))
    return _MARKUP_PATTERN.sub(
        r"\\\g<0>", _AUTOLINK_PATTERN.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", line)
    )


def _render_block(block: TextBlock) -> str:
    match block:
        case Heading(text):
            return f"### {escape_markdown(text)}"
        case TextTable(headings, rows):
            heading_cells, *row_cells = ([*map(escape_markdown, row)] for row in (headings, *rows))
            alignments = [":--", *["--:"] * (len(headings) - 1)]
            return "\n".join(
                f"| {' | '.join(cells)} |" for cells in (heading_cells, alignments, *row_cells)
            )
    return escape_markdown(block)
