"""Tests for reading settings from the environment."""

from pathlib import Path

import pytest

from pennant.errors import BadInputError
from pennant.settings import Settings, read_settings

OPERATING_DOC = Path(__file__).parents[1] / "docs" / "operating.md"


@pytest.mark.parametrize("name", Settings.model_fields)
def test_every_setting_is_documented_with_its_default(name):
    field = Settings.model_fields[name]
    default = "" if field.default_factory or not field.default else f"`{field.default}`"
    assert f"| `PENNANT_{name.upper()}` | {default}" in OPERATING_DOC.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "value", "hint"),
    [
        ("PENNANT_DEFAULT_MODEL", "elo", "choose from calibrated"),
        ("PENNANT_MODELS", "elo=ratings.py", "entry 1 must have the form"),
        ("PENNANT_MODELS", "Elo 2=a:b", "lowercase letters"),
        ("PENNANT_MODELS", "classic=a:b", "classic, which is already in use"),
        ("PENNANT_MODELS", "elo=a:b, elo=a:c", "entry 2 has the name elo"),
        ("PENNANT_SIMULATIONS", "0", "greater than or equal to 1"),
        ("PENNANT_PUBLIC_URL", "odds.example/mlb", "such as https://"),
        ("PENNANT_PUBLIC_URL", "https://ann:hunter2@odds.example", "such as https://"),
        ("PENNANT_TRUSTED_PROXIES", "*", "expected IP addresses"),
        ("PENNANT_FEED_URL", "ann:hunter2@127.0.0.1", "http"),
    ],
)
def test_invalid_setting_error_names_variable_and_omits_value(monkeypatch, name, value, hint):
    monkeypatch.setenv(name, value)
    with pytest.raises(BadInputError, match=f"{name} is invalid: .*{hint}") as exc_info:
        read_settings()
    assert value not in str(exc_info.value)


def test_empty_variable_disables_feed_or_uses_default(monkeypatch):
    for name in ("FEED_URL", "BACKUP_FEED_URL", "SIMULATIONS", "RULES"):
        monkeypatch.setenv(f"PENNANT_{name}", "")
    settings = read_settings()
    assert (settings.feed_url, settings.backup_feed_url) == ("", "")
    assert (settings.simulations, settings.rules) == (1_000_000, None)
