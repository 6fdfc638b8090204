"""Tests that the documentation's examples run, its links resolve, and it lists every command."""

import json
import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from pennant.cli.main import cli
from pennant.reports.bundled_data import read_bundled_json

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = get_command(cli).commands


def read_page(page):
    return (ROOT / page).read_text(encoding="utf-8")


def extract_example_commands(page):
    scripts = "".join(re.findall(r"```sh\n(.*?)```", read_page(page), re.DOTALL))
    lines = re.findall(r"^\s*pennant ([^>#\n]*)", scripts, re.MULTILINE)
    return [shlex.split(line) for line in lines]


def get_long_options(command):
    return {name for parameter in command.params for name in parameter.opts if name[:2] == "--"}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_documented_with_its_options(name):
    row = re.search(
        rf"^\| `pennant {name}\b[^|]*\|([^|]*)\|", read_page("docs/cli.md"), re.MULTILINE
    )
    assert set(re.findall(r"--[a-z-]+", row[1])) | {"--rules"} == get_long_options(COMMANDS[name])


def test_examples_use_existing_commands_and_options():
    for name, *arguments in (
        example for page in PAGES for example in extract_example_commands(page)
    ):
        assert {argument for argument in arguments if argument[:2] == "--"} <= get_long_options(
            COMMANDS[name]
        )


@pytest.mark.parametrize("page", ["README.md", "docs/cli.md"])
def test_introductory_examples_run(page, feed_server, sqlite_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PENNANT_DATABASE_URL", sqlite_url)
    monkeypatch.setenv("PENNANT_RETROSHEET_URL", feed_server.retrosheet_url)
    feed_server.serve_retrosheet()
    results = [
        CliRunner().invoke(cli, arguments, catch_exceptions=False)
        for arguments in extract_example_commands(page)
    ]
    assert {result.exit_code for result in results} == {0}
    # The Dodgers led by 13 games that night.
    assert re.search(r"Dodgers +70–36\b.*Giants +59–51", results[1].stdout, re.DOTALL)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read_page(page)):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", read_page(target).lower(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", name).replace(" ", "-") for name in headings}


def test_readme_links_every_page():
    assert all(f"(docs/{page.name})" in read_page("README.md") for page in PAGES[1:])


def extract_numbers(markdown):
    return set(re.findall(r"\d+(?:[.,-]\d+)*", re.sub(r"\]\(.*?\)", "", markdown)))


def test_readme_numbers_match_docs():
    accuracy_section, speed_section = re.findall(
        r"^## How (?:good|fast)\n(.*?)(?=^## )", read_page("README.md"), re.S | re.M
    )
    assert extract_numbers(accuracy_section) <= extract_numbers(read_page("docs/accuracy.md"))
    assert extract_numbers(speed_section) <= extract_numbers(read_page("docs/performance.md"))


@pytest.mark.parametrize(
    ("page", "name", "model"),
    [
        ("README.md", "Pennant", "calibrated"),
        ("README.md", "FiveThirtyEight", "fivethirtyeight"),
        ("docs/accuracy.md", "`calibrated`", "calibrated"),
        ("docs/accuracy.md", "FiveThirtyEight", "fivethirtyeight"),
    ],
)
def test_documented_scores_match_bundled_backtest(page, name, model):
    scores = json.loads(read_bundled_json("backtest-2016-2022"))["scores"]
    bundled_scores = {
        (s["event"], s["measure"]): f"{s['value']:.4f}" for s in scores if s["model"] == model
    }
    row = re.search(rf"^\| {name} \|.*", read_page(page), re.MULTILINE)[0]
    columns = [("game", "log_loss"), ("playoffs", "brier"), ("division", "brier")]
    assert re.findall(r"0\.\d+", row)[:3] == [bundled_scores[column] for column in columns]
