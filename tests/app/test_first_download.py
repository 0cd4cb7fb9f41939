"""In a real browser: the colour survey is fetched on first use, here from a server of our own."""

import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest
from browser import clean_tab, expect, serve

from lexicon_abm.efficiency.color_survey import SURVEY

pytestmark = [pytest.mark.slow, pytest.mark.browser, pytest.mark.xdist_group("browser")]
FROM_HERE = """
import dataclasses, os, pathlib, pooch
from lexicon_abm.efficiency import color_survey

os.environ.pop("LEXICON_ABM_DATA", None)
os.environ["no_proxy"] = "127.0.0.1"
pooch.os_cache = lambda name: pathlib.Path(__file__).parent / "cache"
color_survey.SURVEY = dataclasses.replace(color_survey.SURVEY, url={url!r})
"""
APP = """
from lexicon_abm.app import LexiconApp
page = LexiconApp()
"""
WITHOUT_SOLARA = """
import runpy, sys
sys.modules.update(dict.fromkeys(["solara", "reacton", "altair", "ipyvue", "ipywidgets"]))
runpy.run_path("run.py")["data"].to_csv("again.csv")
"""


@pytest.fixture
def offered(browser, tmp_path):
    """A tab whose app fetches from `tmp_path`, where there is no survey yet."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as files:
        threading.Thread(target=files.serve_forever, daemon=True).start()
        start = FROM_HERE.format(url=f"http://127.0.0.1:{files.server_port}/")
        (tmp_path / "app.py").write_text(start + APP)
        (tmp_path / "script.py").write_text(start + WITHOUT_SOLARA)
        with serve(tmp_path / "app.py") as url, clean_tab(browser, url) as tab:
            tab.choose("Preset", "Colour names")
            yield tab
        files.shutdown()


@pytest.mark.full
def test_a_failed_download_is_explained_and_the_rest_goes_on(offered, tmp_path):
    expect(offered.problem).to_contain_text("The World Color Survey's term.rda could not be")
    (tmp_path / "data").mkdir()
    (tmp_path / "data/term.rda").write_text("A hotel's login page")
    offered.button("Try again").click()
    expect(offered.problem).to_contain_text("arrived with the wrong SHA-256 hash")
    assert not list(tmp_path.glob("cache/*/*"))
    offered.choose("Preset", "Categories on a line")
    offered.step()
    expect(offered.problem).to_have_count(0)


@pytest.mark.full
def test_a_second_try_fetches_the_survey_for_the_page_and_its_script(real_data, offered, tmp_path):
    expect(offered.problem).to_contain_text("could not be downloaded")
    for path in map(Path, SURVEY.sha256):
        (tmp_path / path.parent).mkdir(exist_ok=True)
        shutil.copy(real_data / SURVEY.folder_name / path.name, tmp_path / path)
    offered.button("Try again").click()
    expect(offered.panel("plane")).to_contain_text("102 languages")
    for _ in range(2):
        offered.step()
    expect(offered.panel("naming")).to_contain_text(re.compile(r"Nearest real language: \w"))
    (tmp_path / "page.csv").write_text(offered.download("Data"))
    (tmp_path / "run.py").write_text(offered.download("Script"))
    shutil.rmtree(tmp_path / "data")
    subprocess.run([sys.executable, "script.py"], cwd=tmp_path, check=True)
    page, again = (
        pd.read_csv(tmp_path / name)[["episodes", "accuracy", "distance_to_language"]]
        for name in ("page.csv", "again.csv")
    )
    pd.testing.assert_frame_equal(page, again)
    assert len(page) == 3
