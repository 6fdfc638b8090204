"""Tests of `pennant --help`."""

import re
import subprocess
import sys

from tests.support.commands import run_pennant


def test_help_lists_model_commands_in_own_panel():
    panel = run_pennant("--help").stdout.partition("Model development")[2]
    names = re.findall(r"^  ([a-z-]+) ", panel, flags=re.MULTILINE)
    assert names == ["matchups", "fit", "fit-rosters", "backtest-live", "fit-live"]


def test_help_skips_heavy_dependencies():
    program = (
        "import sys; from pennant.cli.main import cli; "
        "cli(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", program], encoding="utf-8")
    module_names = set(output.splitlines()[-1].split())
    assert "typer" in module_names
    assert not {"numpy", "sqlalchemy", "fastapi", "pydantic", "httpx"} & module_names
