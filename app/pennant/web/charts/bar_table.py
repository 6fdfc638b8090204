"""A chart that is a table with a horizontal bar in each row, shared by its figure and its image."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple


class Bar(NamedTuple):
    """A horizontal bar. `left` and `width` are fractions of its cell; `color` is a CSS class."""

    left: float
    width: float
    color: str


class BarRow(NamedTuple):
    """One row of a `BarTable`.

    Attributes:
        label: The row's heading.
        team_code: The team whose color marks the heading, or None.
        detail: Smaller text after the heading.
        bars: The bars to draw.
        cells: The text of each column after the bars.
    """

    label: str
    team_code: str | None
    detail: str
    bars: Sequence[Bar]
    cells: Sequence[str]


class BarGroup(NamedTuple):
    """Rows under a common `heading`, which may be empty."""

    heading: str
    rows: Sequence[BarRow]


class BarTable(NamedTuple):
    """Rows of bars and figures. The `render_bar_table` macro renders it as a figure.

    Attributes:
        headings: The headings of the labels, and then of each of a row's `cells`.
        image_path: The route path of the table as a PNG. Its page adds the query.
        footnote: How to read the table.
        extra_rows: Rows that the page shows on request, and that the image omits.
    """

    title: str
    caption: str
    headings: Sequence[str]
    groups: Sequence[BarGroup]
    image_path: str
    footnote: str
    extra_rows: Sequence[BarRow] = ()

    @property
    def name(self) -> str:
        """The file name of its image, without the extension."""
        return PurePosixPath(self.image_path).stem
