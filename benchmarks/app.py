"""Frames a second in a real browser, beside Mesa's own frame and plot.

python benchmarks/app.py

The colour preset needs the World Color Survey in the folder that LEXICON_ABM_DATA names.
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
COUNT_PICTURES = """() => {
    window.pictures = 0;
    document.addEventListener("load", event => pictures += event.target.matches("img"), true);
}"""
# A chart draws only when its data has changed, at most once a screen frame. The slowest counts.
FRAMES_OF = """() => Math.min(...{}.map(
    name => +document.querySelector(`.lexicon-${{name}} [data-frames]`).dataset.frames))"""
CHARTS = FRAMES_OF.format(["network", "accuracy", "shares"])
NAMINGS = FRAMES_OF.format(["naming", "plane", "agent"])


def frames_a_second(tab, count, play):
    before = tab.page.evaluate(count)
    tab.button(play).click()
    started = time.perf_counter()
    time.sleep(SECONDS)
    return (tab.page.evaluate(count) - before) / (time.perf_counter() - started)


with chromium() as browser, tempfile.TemporaryDirectory() as folder:
    Path(folder, "plain.py").write_text(MESA_APP)
    with serve(Path(folder, "plain.py")) as url:
        tab = Tab(browser, url)
        tab.page.evaluate(COUNT_PICTURES)
        baseline = frames_a_second(tab, "pictures", "▶")
        tab.page.close()
    report("SolaraViz with one of Mesa's plots", f"{baseline:.1f} frames a second")
    with serve() as url:
        for agents, target in ((400, 2.5), (5000, 1.5), (50_000, 1 / 3)):
            tab = Tab(browser, url)
            tab.type("Agents P", str(agents))
            tab.plot("network")
            rate = frames_a_second(tab, CHARTS, "Play")
            tab.page.close()
            measured = f"{rate:.1f} frames a second, {rate / baseline:.1f}x"
            met = rate >= target * baseline
            report(f"four panels, {agents:,} agents", measured, f">= {target:.2g}x", met)
        tab = Tab(browser, url)
        tab.choose("Preset", "Colour names")
        tab.type("Cap on episodes", "1e9")  # so that it is still playing at the end
        tab.plot("plane")
        rate = frames_a_second(tab, NAMINGS, "Play")
        tab.page.close()
        measured = f"{rate:.1f} frames a second, {rate / baseline:.1f}x"
        report("colour names", measured, ">= 10 frames", rate >= 10)
        tab, started = Tab(browser, url), time.perf_counter()
        tab.button("Play").click()
        expect(tab.status).to_contain_text("Stopped")
        spent = time.perf_counter() - started
        report("the default run", f"{spent:.0f} s", "15 to 60", 15 <= spent <= 60)
