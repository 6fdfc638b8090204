"""Runs the examples in docs/library.md, docs/custom-models.md and the README."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from pennant.cli.context import open_database
from pennant.settings import read_settings
from tests.support.commands import run_pennant
from tests.support.real_data import get_data_path
from tests.support.site import create_test_client

REPOSITORY_ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def _game_log_working_directory(monkeypatch):
    monkeypatch.chdir(get_data_path("retrosheet", "gamelogs"))


@pytest.mark.parametrize("page", ["library.md", "custom-models.md"])
def test_tutorial_doctests_pass(page, monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY_ROOT / "examples")
    results = doctest.testfile(
        REPOSITORY_ROOT / "docs" / page,
        False,
        encoding="utf-8",
        optionflags=doctest.NORMALIZE_WHITESPACE,
    )
    assert results.attempted
    assert not results.failed


def test_custom_model_tutorial_publishes_the_example(sqlite_url, monkeypatch):
    text = (REPOSITORY_ROOT / "docs/custom-models.md").read_text("utf-8")
    [script] = re.findall(r"```sh\n(.*?)```", text, re.S)
    (_, *assignments), *commands, serve_command = map(shlex.split, script.splitlines())
    variables = dict(assignment.split("=", 1) for assignment in assignments)
    monkeypatch.syspath_prepend(REPOSITORY_ROOT / variables["PYTHONPATH"])
    monkeypatch.setenv("PENNANT_MODELS", variables["PENNANT_MODELS"])
    monkeypatch.setenv("PENNANT_DATABASE_URL", sqlite_url)
    monkeypatch.setenv("PENNANT_SIMULATIONS", "100")
    monkeypatch.setenv("PENNANT_FEED_URL", "")
    monkeypatch.setenv("PENNANT_BACKUP_FEED_URL", "")
    run_pennant("import", "gl1951.zip")
    assert [run_pennant(*arguments).exit_code for _, *arguments in commands] == [0, 0]
    assert serve_command == ["pennant", "serve"]
    with open_database(read_settings()) as database:
        client = create_test_client(database)
        forecast = client.get("/api/v1/forecasts/latest?model=elo").json()
        assert forecast["model"] == "elo"
        assert forecast["computed_at"]
        assert "model=elo" in client.get("/").text


def test_readme_example_prints_documented_value(capsys):
    [example] = re.findall(
        r"```python\n(.*?)```", (REPOSITORY_ROOT / "README.md").read_text("utf-8"), re.S
    )
    exec(example, {})
    assert f"# {float(capsys.readouterr().out):.2f}" in example
