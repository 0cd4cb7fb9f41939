"""Every flag that a manual has shown is still taken."""

import json
from pathlib import Path

import pytest
from typer.main import get_command

from lexicon_abm.cli import app

SHOWN = json.loads((Path(__file__).parents[1] / "stored" / "flags.json").read_text())


@pytest.mark.parametrize("command", SHOWN)
def test_a_command_keeps_its_flags(command):
    parameters = get_command(app).get_command(None, command).params
    taken = {flag for one in parameters for flag in (*one.opts, *one.secondary_opts)}
    assert set(SHOWN[command]) <= taken
