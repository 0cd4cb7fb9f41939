"""Downloads that repeat a page's work: a run as a Python script, or a study as a TOML file.

What the user typed enters them only as literals, so it cannot become code.
"""

import ast
import inspect
import json
import re
import sys
from base64 import b85encode
from collections.abc import Iterable, Mapping
from pprint import pformat
from typing import Any

import networkx as nx
import pandas as pd

from lexicon_abm._io.own_files import names_code
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.version import VERSION
from lexicon_abm.app.namings import SURVEY_MEASURES
from lexicon_abm.app.population_run import PopulationRun
from lexicon_abm.app.study_run import StudyRun
from lexicon_abm.app.word_run import WordRun
from lexicon_abm.experiments.packing import pickled_with_code
from lexicon_abm.learning.corpora.corpus import Tokens
from lexicon_abm.model import LexiconModel

_NOT_TOML = "A study file cannot hold this app's own code or network: use Study in a script."
_UNPICKLING = """# Your app's own code and objects, packed for Python {version}.
# To change them, import them from your own files instead.
own = pickle.loads(base64.b85decode({packed}))
"""
_POPULATION = """model = {model_class}(
{arguments})

# The page's steps. They decide when data is collected, and do not change the game.
steps = {steps}
for episodes in steps:
    model.episodes_per_step = episodes
    model.step()
# To play on to the end: model.run_model()

data = model.datacollector.get_model_vars_dataframe()
print(f"Episode {{model.episodes:,}}: accuracy {{model.accuracy:.1%}}")
"""
_WORDS = """model = learning.WordLearningModel(corpus, gold, {learner}, rng={seed})
child = model.children[0]
child.seed = {seed}  # as in lexicon-abm learn --seed {seed}

steps = {steps}
for situations in steps:
    model.situations_per_step = situations
    model.step()
# To hear the rest: model.run_model()

data = model.datacollector.get_model_vars_dataframe()
if child.learned:
    print(child.learned.table())
    print(learning.evaluate(child.learned, gold, check=False) if gold else "")
"""


def _literal(value: Any) -> str | None:
    """The value as a Python literal, or None if it has no such form."""
    text = pformat(value, width=96, compact=True, sort_dicts=False)
    try:
        ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return None
    return text


class _Script:
    """A script being written: its imports, its blocks of code, and objects to pickle into it."""

    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.parts: list[str] = []
        self._own: dict[str, Any] = {}

    def expression(self, name: str, value: Any) -> str:
        """Source code for a value: a literal, or else a look-up among the pickled objects."""
        if text := _literal(value):
            return text
        self._own[name] = value
        return f"own[{name!r}]"

    def text(self) -> str:
        if self._own:
            self.imports |= {"import base64", "import pickle"}
            packed = pformat(b85encode(pickled_with_code(self._own)), width=96)
            version = ".".join(map(str, sys.version_info[:2]))
            self.parts.insert(0, _UNPICKLING.format(version=version, packed=packed))
        title = f'"""A run from the browser app of lexicon_abm {VERSION}."""\n'
        imports = sorted(self.imports, key=lambda line: (line.startswith("from"), line))
        return "\n".join([title, *imports, "", *self.parts])


def _graph(script: _Script, graph: nx.Graph, groups: Any) -> str:
    """Add code that builds the graph, and return its variable's name."""
    kept = ("x", "y", str(groups).lower())
    nodes = [
        (node, {key: value for key, value in data.items() if str(key).lower() in kept})
        for node, data in graph.nodes.items()
    ]
    edges = [(*ends, float(weight)) for *ends, weight in graph.edges(data="weight", default=1)]
    kind = "Multi" * graph.is_multigraph() + "Di" * graph.is_directed() + "Graph"
    script.imports.add("import networkx as nx")
    script.parts.append(
        f"graph = nx.{kind}()\n"
        f"graph.add_nodes_from({script.expression('nodes', nodes)})\n"
        f"graph.add_weighted_edges_from({script.expression('edges', edges)})\n"
    )
    return "graph"


def _table(script: _Script, name: str, table: pd.DataFrame) -> str:
    """Add code that builds the table, and return its variable's name."""
    script.imports.add("import pandas as pd")
    script.parts.append(
        f"{name} = pd.DataFrame({script.expression(name, table.to_dict('list'))})\n"
    )
    return name


def population_script(run: PopulationRun) -> str:
    """A script that plays the same episodes and collects the same rows."""
    script, model_class = _Script(), type(run.model)

    def written(name: str, value: Any) -> str:
        if name == "graph" and model_class is LexiconModel:  # a subclass may read any attribute
            return _graph(script, value, run.arguments.get("groups"))
        if name == "contacts" and isinstance(value, pd.DataFrame):
            return _table(script, name, value)
        if name == "measures" and set(SURVEY_MEASURES) <= set(value):
            script.imports.add("from functools import cache")
            script.imports.add("from lexicon_abm import Snapshot, load_color_survey")
            script.parts.append("survey = cache(load_color_survey)\n\n")
            script.parts += [f"{inspect.getsource(one)}\n" for one in SURVEY_MEASURES]
            others = script.expression(name, [one for one in value if one not in SURVEY_MEASURES])
            return f"{others} + [{', '.join(one.__name__ for one in SURVEY_MEASURES)}]"
        return script.expression(name, value)

    arguments = "".join(f"    {n}={written(n, value)},\n" for n, value in run.arguments.items())
    if model_class is LexiconModel:
        script.imports.add("from lexicon_abm import LexiconModel")
    made_by = "LexiconModel" if model_class is LexiconModel else written("model", model_class)
    steps = _literal(run.steps)
    script.parts.append(_POPULATION.format(model_class=made_by, arguments=arguments, steps=steps))
    return script.text()


def _listed(tokens: Tokens) -> Iterable[list[str]]:
    return [[tokens.names[token] for token in ids] for ids in tokens.by_situation()]


def word_script(run: WordRun) -> str:
    """A script that gives the same lexicon, scores and curve."""
    script, model = _Script(), run.model
    script.imports.add("from lexicon_abm import learning")
    if run.source:
        script.parts.append(f"corpus, gold = learning.{run.source}\n")
    else:
        sides = (_literal(_listed(side)) for side in (model.corpus.words, model.corpus.objects))
        script.parts.append("corpus = learning.Corpus.of_tokens(\n{},\n{},\n)\n".format(*sides))
    if not run.source or "gold_file" in run.value:
        script.parts.append(f"gold = {_literal(model.gold and sorted(model.gold))}\n")
    learner = script.expression("learner", run.learner)
    script.parts.append(_WORDS.format(learner=learner, seed=model.seed, steps=_literal(run.steps)))
    return script.text()


def _toml_pairs(table: Mapping[Any, Any]) -> list[str]:
    return [
        f"{key if re.fullmatch('[a-z_]+', str(key)) else _toml(str(key))} = {_toml(value)}"
        for key, value in table.items()
        if value is not None
    ]


def _toml(value: Any) -> str:
    if names_code(value):  # a sweep would run the file that it names
        raise LexiconError(f"A study file would take {value!r} for code: rename it.")
    if isinstance(value, str | int | float):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_toml_pairs(value))} }}"
    raise LexiconError(_NOT_TOML)


def study_toml(run: StudyRun) -> str:
    """A study file for `lexicon-abm sweep`. An uploaded network is named, and not included."""
    study = run.study
    if study.model_class:
        raise LexiconError(_NOT_TOML)
    lines = [
        f"# A study from the browser app of lexicon_abm {VERSION}.",
        "# These two commands play it, and write the page's rows:",
        "# lexicon-abm sweep study.toml --out results",
        "# lexicon-abm export results rows.csv",
        *_toml_pairs({"samples": study.samples, "seed": study.seed, "measures": study.measures}),
        "\n[model]",
        *(["# Put the file that you uploaded beside this one."] if run.read else []),
        *_toml_pairs({**study.model, **(run.read.source if run.read else {})}),
        "\n[vary]",
        *_toml_pairs(study.vary),
    ]
    return "\n".join(lines) + "\n"
