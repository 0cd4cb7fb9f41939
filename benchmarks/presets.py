"""How long each of the app's presets takes to move, from an empty cache and after one run.

python benchmarks/presets.py

The colour preset needs the World Color Survey in the folder that LEXICON_ABM_DATA names.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from common import report

from lexicon_abm.app.presets import PRESETS

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from browser import Tab, chromium, expect, serve

with chromium() as browser, tempfile.TemporaryDirectory() as folder:
    os.environ["NUMBA_CACHE_DIR"] = folder
    with serve() as url:
        tab = Tab(browser, url)
        tab.button("Play").click()
        time.sleep(12)
        tab.button("Pause").click()
        for name in reversed(PRESETS):
            started = time.perf_counter()
            tab.choose("Preset", name)
            expect(tab.status).to_contain_text("Episode 0")
            tab.button("Play").click()
            expect(tab.status).not_to_contain_text("Episode 0")
            spent = time.perf_counter() - started
            report(name, f"{spent:.1f} s from the choice", "<= 3 s", spent <= 3)
            tab.button("Pause").click()
