"""Frames a second in a real browser, beside Mesa's own frame and plot.

python benchmarks/app.py
"""

import sys
import tempfile
import time
from pathlib import Path

from common import report

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from browser import Tab, chromium, expect, serve

SECONDS = 10
MESA_APP = """
from mesa.visualization import SolaraViz, make_plot_component
from lexicon_abm import LexiconModel
from lexicon_abm.app import StatusLine

model = LexiconModel(rule="lateral-inhibition", topology="lattice", n_agents=400, n_objects=5)
model.play(0)  # compiles before the frames are counted
# With a pause of 1 ms, the Play of SolaraViz often never starts, whatever the model.
page = SolaraViz(model, components=[make_plot_component("accuracy"), StatusLine], play_interval=30)
"""
COUNT_FRAMES = """selector => {
    window.frames_seen = 0;
    const count = event => window.frames_seen += event.target.matches(selector);
    document.addEventListener("load", count, true);
}"""


def frames_a_second(tab, picture, play):
    tab.page.evaluate(COUNT_FRAMES, picture)
    tab.button(play).click()
    time.sleep(SECONDS)
    return tab.page.evaluate("window.frames_seen") / SECONDS


with chromium() as browser, tempfile.TemporaryDirectory() as folder:
    Path(folder, "plain.py").write_text(MESA_APP)
    with serve(Path(folder, "plain.py")) as url:
        tab = Tab(browser, url)
        baseline = frames_a_second(tab, "img", "▶")
        tab.page.close()
    report("SolaraViz with one of Mesa's plots", f"{baseline:.1f} frames a second")
    with serve() as url:
        for agents, target in ((400, 3), (5000, 1)):
            tab = Tab(browser, url)
            tab.type("Agents P", str(agents))
            tab.download("Data")  # comes once the model is built
            rate = frames_a_second(tab, ".lexicon-accuracy img", "Play")
            tab.button("Pause").click()
            tab.page.close()
            measured = f"{rate:.1f} frames a second, {rate / baseline:.1f}x"
            report(f"four panels, {agents:,} agents", measured, f">= {target}", rate >= target)
        tab, started = Tab(browser, url), time.perf_counter()
        tab.button("Play").click()
        expect(tab.status).to_contain_text("dialects")
        first = time.perf_counter() - started
        expect(tab.status).to_contain_text("Stopped")
        measured = (
            f"dialects after {first:.1f} s, the end after {time.perf_counter() - started:.0f} s"
        )
        report("the default run", measured, "5 s, 60 s")
