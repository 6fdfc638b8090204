"""Tests of the stored format of conditional counts."""

import json

from pennant.reports.conditional_counts import ConditionalCounts
from pennant.store.conditional_counts import decode_conditional_counts, encode_conditional_counts

TEAM = {"next_games": {"1": [[1, 2], [0x0100, 0x05F5E100]]}, "series": [], "meetings": []}
DOCUMENT = {"stages": ["playoffs"], "teams": {"NYM": TEAM}}
STORED_CONTENT = (
    b'{"stages":["playoffs"],"teams":{"NYM":{"next_games":{"1":2},"series":[],"meetings":[]}}}\n'
    + bytes.fromhex("01000200 000100e1 000000f5 00000005")
)


def test_format_is_stable():
    counts = ConditionalCounts.model_validate(DOCUMENT)
    assert encode_conditional_counts(counts) == STORED_CONTENT
    assert decode_conditional_counts(STORED_CONTENT) == counts


def test_tables_in_json_are_readable():
    counts = decode_conditional_counts(json.dumps(DOCUMENT).encode())
    assert counts == ConditionalCounts.model_validate(DOCUMENT)


def test_postseason_counts_without_tables_round_trip():
    team = TEAM | {"next_games": {}, "meetings": [["world_series", "NYY", 900, 400]]}
    counts = ConditionalCounts.model_validate(DOCUMENT | {"teams": {"NYM": team}})
    assert decode_conditional_counts(encode_conditional_counts(counts)) == counts
