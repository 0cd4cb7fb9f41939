"""The architecture's example of a feature and a measure, added to a copy of the package."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lexicon_abm

ROOT = Path(__file__).parents[1]
LISTED_BEFORE = {"settings.py": "    _Ending,\n", "__init__.py": "    retention = "}


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    folder, page = tmp_path_factory.mktemp("extended"), ROOT / "docs/architecture.md"
    shutil.copytree(Path(lexicon_abm.__file__).parent, folder / "lexicon_abm")
    for name, code in re.findall(
        r'^```\w+ title="(.+?)"\n(.*?)^```', page.read_text(), re.M | re.S
    ):
        file = folder / name
        if file.exists():
            later = LISTED_BEFORE[file.name]
            assert code.count("\n") == file.read_text().count(later) == 1
            code = file.read_text().replace(later, code + later)
        file.write_text(code)
    shutil.copy(Path(__file__).with_name("with_patience.py"), folder)
    return folder


@pytest.mark.parametrize("in_python", ["1", pytest.param("0", marks=pytest.mark.slow)])
def test_the_example_needs_only_its_files_and_two_lines(extended, in_python):
    environment = os.environ | {"NUMBA_DISABLE_JIT": in_python, "PYTHONPATH": str(extended)}
    command = [sys.executable, "with_patience.py"]
    ran = subprocess.run(command, cwd=extended, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
