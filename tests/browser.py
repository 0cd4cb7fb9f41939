"""Serving an app on loopback, and driving it in a Chromium that can reach nothing else."""

import io
import os
import re
import runpy
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 90_000  # milliseconds; a rule's first use compiles it
expect.set_options(timeout=PATIENCE)


@contextmanager
def serve(*arguments, expected_error=None):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "lexicon_abm", "viz", *map(str, arguments), "--no-open"]
    with tempfile.TemporaryFile("w+") as log, tempfile.TemporaryDirectory() as no_data:
        env = {"LEXICON_ABM_DATA": no_data, **os.environ}  # so that nothing is ever downloaded
        server = subprocess.Popen([*command, "--port", str(port)], stdout=log, stderr=log, env=env)
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0 or server.poll() is not None:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.kill()
            server.wait()
            log.seek(0)
            printed = log.read()
            print(printed)
    assert printed.count("Traceback") == printed.count(f"\n{expected_error}:")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[no_names])


@contextmanager
def clean_tab(browser, url, query="", size=(1366, 768)):
    tab = Tab(browser, url, size, query)
    try:
        yield tab
    finally:
        tab.page.close()
    assert (tab.errors, tab.outside) == ([], [])


class Tab:
    def __init__(self, browser, url, size=(1366, 768), query=""):
        self.page = page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        self.errors, self.outside = [], []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda said: said.type == "error" and self.errors.append(said.text))
        page.on(
            "request",
            lambda r: r.url.startswith((url, "blob:", "data:")) or self.outside.append(r.url),
        )
        page.goto(url + query)
        self.status = page.locator(".lexicon-status")
        self.problem = page.locator(".lexicon-problem")
        self.notes, self.apart = page.locator(".lexicon-notes"), page.locator(".lexicon-apart")
        first = re.compile("Episode 0|heard 0|Choose a setting|Nothing runs")
        expect(self.status.or_(self.apart).first).to_contain_text(first)

    def button(self, name):
        return self.page.get_by_role("button", name=re.compile(rf"(^|\W){name}$", re.I))

    def open(self, name):
        self.page.get_by_role("tab", name=name).click()

    def field(self, label):
        """With its section opened, if it is in one."""
        field = self.page.get_by_label(label, exact=True)
        closed = self.page.locator("details:not([open])").filter(has=field)
        if closed.count():
            closed.locator("summary").click()
        return field

    def choose(self, label, option):
        self.field(label).click(force=True)
        menu = self.page.locator(".menuable__content__active")
        wanted = menu.get_by_role("option", name=option, exact=True)
        expect(menu.get_by_role("option").first).to_be_visible()
        for _ in range(3):  # a long menu grows as it is scrolled
            if not wanted.count():
                menu.evaluate("menu => menu.scrollTo(0, menu.scrollHeight)")
                self.page.wait_for_timeout(200)
        wanted.click()
        expect(menu).to_have_count(0)
        self.settle()

    def type(self, label, text):
        self.field(label).fill(text)
        self.field(label).press("Enter")
        self.settle()

    def upload(self, name, content, field="file"):
        file = {"name": name, "mimeType": "text/plain", "buffer": content.encode()}
        self.file(field).locator("input").set_input_files(file)
        self.settle()

    def file(self, field="file"):
        found = self.page.locator(f"[data-field={field}]")
        found.evaluate("field => field.closest('details')?.setAttribute('open', '')")
        return found

    def settle(self):
        """Wait until every edit is answered."""
        expect(self.page.locator(".lexicon-controls[aria-busy]")).to_have_count(0)

    def reach(self, target):
        """With the Tab key alone."""
        for _ in range(150):
            if target.evaluate("target => target === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError("The keyboard does not reach it")

    def download(self, name):
        with self.page.expect_download() as download:
            self.button(name).click()
        return Path(download.value.path()).read_text()

    def step(self):
        before = self.status.inner_text()
        self.button("Step").click()
        expect(self.status).not_to_have_text(before)

    def finish(self):
        """Play to the end at the highest speed."""
        self.page.locator(".lexicon-speed [role=slider]").press("End")
        self.button("Play").click()
        expect(self.status).to_contain_text("Stopped")

    def run_script(self, folder):
        """The variables of the page's script, which must give what the page shows and collects."""
        collected = pd.read_csv(io.StringIO(self.download("Data")), engine="pyarrow")  # exactly
        (folder / "run.py").write_text(self.download("Script"))
        ran = runpy.run_path(str(folder / "run.py"))
        model, data = ran["model"], ran["data"].select_dtypes("number").dropna(axis=1, how="all")
        pd.testing.assert_frame_equal(
            collected[list(data)], data, check_exact=True, check_dtype=False
        )
        if "child" in ran:
            expect(self.status).to_contain_text(
                f"heard {model.situations:,} of {len(model.corpus):,}"
            )
        else:
            shown = (
                f"Episode {model.episodes:,}. Two agents understand each other {model.accuracy:.1%}"
            )
            expect(self.status).to_contain_text(shown)
        return model

    def panel(self, name):
        return self.page.locator(f".lexicon-{name}")

    def plot(self, panel):
        expect(self.panel(panel).locator("[data-frames]").first).to_be_visible()
        return self.panel(panel).locator(".lexicon-plot").first

    def tip(self, panel, across=0.5, down=0.5):
        box = self.plot(panel).bounding_box()
        self.page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
        return self.panel(panel).locator(".lexicon-tip")

    def click_an_agent(self):
        """The number of one who is not the first."""
        for down in np.arange(0.1, 0.9, 0.05):
            for across in np.arange(0.2, 0.8, 0.03):
                tip = self.tip("network", across, down).all_inner_texts()
                if tip and (agent := int(re.search(r"\d+", tip[0])[0])):
                    self.page.mouse.down()
                    self.page.mouse.up()
                    return agent
        raise AssertionError("No agent was found")

    def pixels(self, panel):
        return np.asarray(Image.open(io.BytesIO(self.plot(panel).screenshot())).convert("RGB"), int)

    def colourful(self, panel):
        """The share of a picture's pixels that are neither white, grey nor black."""
        return (np.ptp(self.pixels(panel), axis=2) > 15).mean()
