"""The manual's Python prints what the manual shows, and its lists are complete."""

import inspect
import re
import runpy
from importlib import import_module
from pathlib import Path

import pytest
from helpers import invoke

from lexicon_abm import theory
from lexicon_abm._jit.compiling import Wrapped, compiling_at_once
from lexicon_abm._utils.version import VERSION
from lexicon_abm.measures import MEASURES
from lexicon_abm.reproductions import REPRODUCTIONS
from lexicon_abm.simulation.settings import DECLARATIONS

ROOT = Path(__file__).parent.parent
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
OUTPUT_BLOCK = re.compile(r"^```output\n(.*?)^```", re.MULTILINE | re.DOTALL)
NAMED_FILE = re.compile(r"^```\w+ title=\"(.+?)\"\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = (ROOT / "docs/reference.md").read_text()
PUBLIC = [
    f"lexicon_abm{part}"
    for part in ("", ".rules", ".rulekit", ".plots", ".learning", ".learning.learners", ".app")
]
ONLY_RECEIVED = {
    "Child",
    "ChoiceFit",
    "Chooser",
    "ColorSurvey",
    "Fit",
    "Game",
    "Games",
    "RuleFit",
    "Snapshot",
}  # users construct none


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if PYTHON_BLOCK.search(page.read_text())],
    ids=lambda path: path.name,
)
def test_page_prints_what_it_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, content in NAMED_FILE.findall(page.read_text()):
        Path(name).write_text(content)
    Path("page.py").write_text("\n".join(PYTHON_BLOCK.findall(page.read_text())))
    with compiling_at_once(False):  # as a reader runs it
        runpy.run_path("page.py", run_name="__main__")
    printed = [line.rstrip() for line in capsys.readouterr().out.splitlines()]
    assert printed == "".join(OUTPUT_BLOCK.findall(page.read_text())).splitlines()


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", line).replace(" ", "-") for line in headings]


def test_the_reference_lists_exactly_the_public_names():
    sections = dict(re.findall(r"^### (.+)\n((?:(?!#).*\n)*)", REFERENCE, re.MULTILINE))
    for module in PUBLIC:
        first_cells = re.findall(r"^\|(.+?)\|", sections[f"`{module}`"], re.MULTILINE)
        listed = re.findall(r"`(\w+)", " ".join(first_cells))
        assert sorted(listed) == sorted(import_module(module).__all__)


def test_the_table_of_settings_is_current():
    script = runpy.run_path(str(ROOT / "docs/settings_table.py"))
    assert script["current_reference"]() == REFERENCE, "Run python docs/settings_table.py."
    assert script["current_stub"]() == script["STUB"].read_text(), "Run it for the stub too."
    section = REFERENCE.split("\n## Settings\n")[1].split("\n## ")[0]
    assert sorted(re.findall(r"^\| `(\w+)`", section, re.MULTILINE)) == sorted(DECLARATIONS)


def test_the_gallery_shows_every_example():
    shown = re.findall(r"figures/examples/(\w+)\.png", (ROOT / "docs/examples.md").read_text())
    assert sorted(shown) == sorted(path.stem for path in ROOT.glob("examples/*.py"))


def test_every_measure_is_defined():
    definitions = "".join(
        (ROOT / "docs" / page).read_text() for page in ("game.md", "structure.md")
    )
    assert [name for name in MEASURES if f"`{name}`" not in definitions] == []


def test_help_begins_with_the_five_settings_of_the_basic_game():
    first = invoke("run", "--help").stdout.split("The basic game:")[1].split("Runs and output:")[0]
    flags = re.findall(r"^  (--[\w-]+)", first, re.MULTILINE)
    assert flags == ["--rule", "--objects", "--words", "--context", "--resolution"]


def test_the_citation_has_this_version():
    assert f"\nversion: {VERSION}\n" in (ROOT / "CITATION.cff").read_text()


def test_every_reproduction_is_listed():
    results = (ROOT / "docs/results.md").read_text()
    assert [name for name in REPRODUCTIONS if f"`{name}`" not in results] == []


def test_what_users_read_imports_only_public_names():
    for_users = [page for page in PAGES if page.name != "architecture.md"]
    for path in (*for_users, *ROOT.glob("examples/*.py"), *ROOT.glob("visualization/*.py")):
        for module, names in re.findall(r"from (lexicon_abm\S*) import (.+)", path.read_text()):
            assert module in PUBLIC, path
            assert set(re.findall(r"\w+", names.split("`")[0])) <= {*import_module(module).__all__}


def exported_callables():
    modules = map(import_module, PUBLIC)
    values = {name: getattr(module, name) for module in modules for name in module.__all__}
    values |= {name: f for name, f in vars(theory).items() if inspect.getmodule(f) is theory}
    return {
        name: value
        for name, value in values.items()
        if callable(value)
        and not name.startswith("_")
        and name not in ("Floats", "Int64s")
        and not (inspect.isclass(value) and issubclass(value, Exception))
    }


def fault_of_docstring(name, value):
    value = value.function if isinstance(value, Wrapped) else value  # as speakers are
    text = inspect.getdoc(value) or ""
    sections = re.findall(r"^(?:Args|Attributes):\n((?: .*\n?)+)", text, re.MULTILINE)
    described = set(re.findall(r"^    \**(\w+): \S", "".join(sections), re.MULTILINE))
    if name in ONLY_RECEIVED:
        return None if described else "no attributes"
    if name in ("LexiconModel", "Settings"):
        described |= {*DECLARATIONS}
    missing = [one for one in inspect.signature(value).parameters if one not in described]
    return ", ".join(missing) if text else "no docstring"


def test_public_callables_document_their_arguments():
    faults = {name: fault_of_docstring(name, f) for name, f in exported_callables().items()}
    assert {name: fault for name, fault in faults.items() if fault} == {}
