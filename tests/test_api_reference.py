"""The API reference has every public name, and the examples in docstrings print what they show."""

import doctest
import inspect
import re
import runpy
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest
from test_manual import PUBLIC

import lexicon_abm
from lexicon_abm import theory
from lexicon_abm._jit.compiling import compiling_at_once
from lexicon_abm.measures import Measured

ROOT = Path(__file__).parent.parent
PACKAGE = Path(lexicon_abm.__file__).parent
PAGES = "\n".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/api/*.md"))
ENTRIES = dict(re.findall(r"^::: (\S+)\n((?: .*\n)*)", PAGES, re.MULTILINE))  # with their options


def public_paths():
    paths = [f"{module}.{name}" for module in PUBLIC for name in import_module(module).__all__]
    of_theory = [name for name, f in vars(theory).items() if inspect.getmodule(f) is theory]
    return paths + [f"lexicon_abm.theory.{name}" for name in of_theory if name[0] != "_"]


def documented(path):
    """A name that several modules export has one entry."""
    return path.rpartition(".")[2], id(resolve_name(path))


def test_every_public_name_has_an_entry():
    entered = set(map(documented, ENTRIES))
    assert [path for path in public_paths() if documented(path) not in entered] == []


def has_docstring(path):
    value = resolve_name(path)
    if isinstance(value, lexicon_abm.Rule):  # the site shows its file's
        return bool(import_module(path.lower()).__doc__)
    name = path.rpartition(".")[2]
    if name in ("NONE", "Floats", "Int64s"):  # which only the source can describe
        return any(re.search(rf'^{name} = .*\n"""', text, re.MULTILINE) for text in sources())
    # A dataclass or named tuple that has none is given its signature.
    return bool(value.__doc__) and not value.__doc__.startswith(f"{name}(")


def sources():
    return [path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")]


def test_every_public_name_has_a_docstring():
    assert [path for path in public_paths() if not has_docstring(path)] == []


def test_every_listed_member_has_a_docstring():
    members = {
        f"{path}.{name}": getattr(resolve_name(path), name)
        for path, options in ENTRIES.items()
        for listed in re.findall(r"members: \[(.*?)\]", options, re.DOTALL)
        for name in re.findall(r"\w+", listed)
    }
    assert "lexicon_abm.LexiconModel.fork" in members
    assert [path for path, member in members.items() if not member.__doc__] == []


def test_every_measure_has_a_docstring():
    measures = {name: one for name, one in vars(Measured).items() if name[0] != "_"}
    assert [name for name, one in measures.items() if not one._function.__doc__] == []


def modules_with_examples():
    for path in sorted(PACKAGE.rglob("*.py")):
        if ">>> " in path.read_text(encoding="utf-8"):
            yield ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)


EXAMPLES = {
    test.name.removeprefix(f"{module}."): test
    for module in modules_with_examples()
    for test in doctest.DocTestFinder().find(import_module(module), globs={})
    if test.examples
}


def test_no_example_is_overlooked():
    assert len(EXAMPLES) == sum(text.count("  Example:\n") for text in sources())
    assert {"LexiconModel", "Rule", "run_samples", "sweep", "fit_rule", "evaluate"} <= {*EXAMPLES}


@pytest.mark.parametrize(
    "name",  # check_rule compiles, whatever the engine
    [pytest.param(n, marks=pytest.mark.slow) if n == "check_rule" else n for n in EXAMPLES],
)
def test_example_prints_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example, report = EXAMPLES[name], []
    # It imports all that it needs, so that it can be pasted, except perhaps its own subject.
    example.globs = {"__name__": "__main__", name: resolve_name(example.name)}
    with compiling_at_once(False):  # as a reader runs it
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
        result = runner.run(example, out=report.append)
    assert not result.failed, "".join(report)


@pytest.fixture
def gather(tmp_path):
    """Gathers a repository that has one script, and a README of this text."""
    gather_pages = runpy.run_path(str(ROOT / "docs/website/gather.py"))["gather"]
    (tmp_path / "examples").mkdir()
    (tmp_path / "examples/walk.py").write_text("steps = 3\n")
    (tmp_path / "CHANGELOG.md").write_text("# Changelog\n")

    def with_readme(text):
        (tmp_path / "README.md").write_text(text)
        gather_pages(tmp_path.resolve(), tmp_path / "pages")
        return tmp_path / "pages"

    return with_readme


@pytest.mark.parametrize("link", ["examples/walk.py", "examples", "examples/"])
def test_a_link_to_a_script_or_its_folder_leads_to_a_page_that_shows_it(gather, link):
    pages = gather(f"[A walk]({link})")
    target = re.fullmatch(r"\[A walk\]\((.+\.md)\)", (pages / "README.md").read_text())[1]
    assert "```python\nsteps = 3\n```" in (pages / target).read_text()


def test_a_link_to_nothing_stops_the_build(gather):
    with pytest.raises(SystemExit, match=r"README\.md links to run\.png"):
        gather("![A run](run.png)")
