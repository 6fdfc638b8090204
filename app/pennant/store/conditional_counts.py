"""The stored format of a forecast's conditional counts.

It is one line of JSON, in which each table is replaced by its row count, and then the cells of all
tables as little-endian 32-bit integers. The cells are ordered by byte index, column and row, which
puts similar bytes together for the compressor. A document with no second part has its tables in
the JSON.
"""

import struct
from collections.abc import Iterator
from itertools import batched, chain, islice
from typing import Any

from msgspec import json

from pennant.reports.conditional_counts import ConditionalCounts

_CELL_BYTES = 4
_SEPARATOR = b"\n"


def encode_conditional_counts(counts: ConditionalCounts) -> bytes:
    """Return `counts` in the stored format, uncompressed."""
    document, rows = counts.model_dump(mode="json"), []
    for parent, key in _iter_table_locations(document):
        rows += parent[key]
        parent[key] = len(parent[key])
    cells = [*chain.from_iterable(zip(*rows, strict=True))]
    packed_cells = struct.pack(f"<{len(cells)}I", *cells)
    byte_planes = (packed_cells[index::_CELL_BYTES] for index in range(_CELL_BYTES))
    return b"".join([json.encode(document), _SEPARATOR, *byte_planes])


def decode_conditional_counts(content: bytes) -> ConditionalCounts:
    """Return the counts in `content`, a result of `encode_conditional_counts`."""
    json_line, _, byte_planes = content.partition(_SEPARATOR)
    document = json.decode(json_line)
    if cell_count := len(byte_planes) // _CELL_BYTES:
        packed_cells = bytearray(len(byte_planes))
        for index in range(_CELL_BYTES):
            start = index * cell_count
            packed_cells[index::_CELL_BYTES] = byte_planes[start : start + cell_count]
        cells = struct.unpack(f"<{cell_count}I", packed_cells)
        row_count = cell_count // (1 + len(document["stages"]))
        rows = zip(*batched(cells, row_count, strict=True), strict=True)
        for parent, key in _iter_table_locations(document):
            parent[key] = [*islice(rows, parent[key])]
    return ConditionalCounts.model_validate(document)


def _iter_table_locations(document: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Yield the dictionary and the key of each table in `document`, in the stored order."""
    for team in document["teams"].values():
        yield from ((team["next_games"], game_count) for game_count in team["next_games"])
        yield from ((series, "table") for series in team["series"])
