"""A study: which settings to run, how often, and what to record."""

import inspect
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from numbers import Real
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from lexicon_abm._io.brackets import Bracketed
from lexicon_abm._jit.compiling import is_switched_off
from lexicon_abm._utils.checks import checked_number, without_iterators
from lexicon_abm._utils.errors import LexiconError, unknown
from lexicon_abm.experiments.identity import SettingIdentity
from lexicon_abm.experiments.runs import FAILED, Recipe, differences, play_seed
from lexicon_abm.experiments.times import checked_times
from lexicon_abm.measures import Measure
from lexicon_abm.measures.selection import RESULT_COLUMNS, listed, select
from lexicon_abm.rules import RULES
from lexicon_abm.simulation.describing import Cell, columns_of, describe
from lexicon_abm.simulation.resolving import resolve
from lexicon_abm.simulation.run import check_population
from lexicon_abm.simulation.settings import DECLARATIONS, NAMES_IN_MESA, Settings, without_brackets

MAX_SETTINGS = 100_000
MAX_RUNS = 10**9

# Names that may be mistaken for settings, with the field of `Study` that is meant.
_STUDY_FIELDS = {"rng": "seed"} | {
    n: n for n in ("seed", "samples", "measures", "times", "model_class")
}
_NOT_STORED = ("model_reporters", "agent_reporters")
_SET_PER_KIND = ("rule", "speaker", "hearer", "rule_options")
_RESOLVED_TO_NONE = (("lexicons", "fresh"), ("topic", "random"), ("utility", "exact"))


def _lexicon_model() -> Any:
    from lexicon_abm.model import LexiconModel  # plain studies start faster without Mesa

    return LexiconModel


def _parameters_of(model_class: type) -> Iterator[str]:
    """The keywords of the class, and of its bases for as long as it passes keywords on."""
    for base in model_class.__mro__:
        if "__init__" in vars(base):
            parameters = list(inspect.signature(vars(base)["__init__"]).parameters.values())[1:]
            yield from (
                p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
            )
            if base is _lexicon_model():
                yield from DECLARATIONS
            if base is _lexicon_model() or all(p.kind is not p.VAR_KEYWORD for p in parameters):
                return


def _flat(table: object, where: str) -> dict[str, Any]:
    """The table with each of the rule's options as a key of its own."""
    if not isinstance(table, Mapping):
        raise LexiconError(f"{where} must be a table of settings, not {table!r}.")
    flat = dict(table)
    if isinstance(flat.get("rule_options"), Mapping):
        flat |= {f"rule_options.{name}": value for name, value in flat.pop("rule_options").items()}
    return flat


def _require_row_labels(index: pd.Index, known: list[str], rules: list[Any]) -> None:
    """Refuse an index whose name is nearly a setting's, or whose values are fractions."""
    options = [option for rule in rules for option in getattr(rule, "options", ())]
    spellings = {name: f"rule_options.{name}" for name in options} | {name: name for name in known}
    spellings |= {name: name for name in spellings.values()}
    nearest = get_close_matches(index.name.lower(), spellings, n=1, cutoff=0.75)
    if nearest or (index.dtype.kind == "f" and (index % 1 > 0).any()):
        meant = repr(spellings[nearest[0]]) if nearest else "a setting"
        raise LexiconError(
            f"The index {index.name!r} of `settings` is no setting. If you meant {meant}, rename "
            "it. If it only labels the rows, drop it with reset_index(drop=True)."
        )


def _rows_of(points: pd.DataFrame, study: "Study") -> list[dict[str, Any]]:
    """A DataFrame of design points as a list of settings, without its empty cells.

    A level of the index that has a setting's name counts as a column. Others only label the rows.
    """
    points = points.copy()
    for index in map(points.index.get_level_values, range(points.index.nlevels)):
        if not isinstance(name := index.name, str):
            continue
        known = list(_parameters_of(study.model_class or _lexicon_model()))
        if name not in known and not name.startswith("rule_options."):
            given = [_flat(study.model, "`model`").get("rule"), *points.get("rule", ())]
            _require_row_labels(index, known, [*given, *(RULES[rule] for rule in RULES)])
        elif name not in points or not points[name].equals(index.to_series(points.index)):
            points.insert(0, name, index, allow_duplicates=True)
    if not (points.columns.is_unique and all(isinstance(name, str) for name in points)):
        raise LexiconError(
            "Each column of `settings`, and each setting in its index, needs the name of another "
            "parameter."
        )
    rows = points.astype(object).where(points.notna(), None).to_dict("records")
    return [{name: value for name, value in row.items() if value is not None} for row in rows]


def _nested(flat: Mapping[str, Any]) -> dict[str, Any]:
    """The inverse of `_flat`: gather the keys "rule_options.NAME" in one table."""
    nested: dict[str, Any] = {}
    for name, value in flat.items():
        if name.startswith("rule_options."):
            nested["rule_options"] = {
                **nested.get("rule_options", {}),
                name.split(".", 1)[1]: value,
            }
        else:
            nested[name] = value
    return nested


def _check_distinct(name: str, values: Iterable[Any]) -> None:
    """Refuse repeated numbers. They are the sign of decimal commas, as in [0,1, 0,2]."""
    for value, count in Counter(v for v in values if isinstance(v, Real)).items():
        if count > 1:
            raise LexiconError(f"`vary` lists {value} twice for {name}: write decimals as 0.5.")


def _has_brackets(rule: Any) -> bool:
    return isinstance(rule, Bracketed) or (isinstance(rule, str) and "(" in rule)


def _normalized(model_class: type, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A subclass's arguments, with each setting's value converted as `Settings` converts it.

    A parameter of the subclass may have a setting's name and another meaning. If `Settings` refuses
    its value, that is kept as it is.
    """
    plain, own = dict(arguments), inspect.signature(model_class).parameters
    for name in arguments.keys() & DECLARATIONS.keys():
        if name == "rule" and _has_brackets(arguments[name]):
            continue  # whose values tell the settings apart
        if name in NAMES_IN_MESA and name in own:
            continue
        try:
            plain[name] = getattr(Settings.of({name: arguments[name]}), name)
        except LexiconError:
            if name not in own:
                raise
    return plain


def _lost_in_resolving(varied: Mapping[str, Any], columns: Mapping[str, Cell]) -> dict[str, Cell]:
    """Varied values that `resolve` has moved into `kinds` or replaced by None.

    Results show them as they were given, but they do not enter the setting's key.
    """
    lost = {}
    for name, value in varied.items():
        is_in_kinds = columns.get("kinds") and name.partition(".")[0] in _SET_PER_KIND
        if is_in_kinds or (isinstance(value, str) and (name, value) in _RESOLVED_TO_NONE):
            lost[name] = describe(value)
    return lost


@dataclass(frozen=True, kw_only=True)
class Study:
    """Every entry of `settings`, with every combination from `vary`, on top of `model`.

    A setting's key, and so its seeds, comes from its values. For a graph those are its direction,
    its nodes in order with all their attributes, and its edges in order with their weights as
    written (2.0 is not 2), but not its file's name. Settings that differ only in `until`,
    `max_episodes`, `burn_in` or `engine` share their seeds. A setting that is listed twice is
    played once.

    Attributes:
        samples: Runs of each setting.
        seed: A run's seed derives from this, its setting and its sample number.
        model: Parameters that all settings share.
        vary: For some parameters, a list of values. They form a grid. A rule's option is named
            `rule_options.NAME`.
        settings: A list of settings, for parameters that change together. Or a DataFrame with a row
            for each, in which an empty cell leaves the parameter out. An index that has a setting's
            name counts as a column.
        model_class: A subclass of `LexiconModel` that takes `rng`. Its own parameters can be varied
            too. If it overrides `step`, a time is recorded at the first step that reaches it.
        measures: Measures to record besides the standard ones: names, or functions of a `Snapshot`.
        times: Episode counts at which to record trajectories, as from `log_times`.

    Example:
        >>> from lexicon_abm import Study, load_results, sweep
        >>> game = {"rule": "naming-game", "n_agents": 10}
        >>> study = Study(model=game, vary={"rule_options.beta": [0.5, 1]}, samples=3)
        >>> outcome = sweep(study, "betas", jobs=1)
        >>> load_results("betas")["rule_options.beta"].tolist()
        [0.5, 0.5, 0.5, 1.0, 1.0, 1.0]
    """

    samples: int = 100
    seed: int = 0
    model: Mapping[str, Any] = field(default_factory=dict)
    vary: Mapping[str, Any] = field(default_factory=dict)
    settings: Sequence[Mapping[str, Any]] | pd.DataFrame = ({},)
    model_class: type | None = None
    measures: Sequence[str | Measure] = ()
    times: Sequence[int] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "samples", checked_number("samples", self.samples, int, 1))
        object.__setattr__(self, "seed", checked_number("seed", self.seed, int, 0))
        for name in ("model", "vary", "settings"):
            object.__setattr__(self, name, without_iterators(getattr(self, name)))
        object.__setattr__(self, "times", checked_times(self.times))
        object.__setattr__(self, "measures", tuple(listed(self.measures)))
        if taken := select(self.measures).keys() & DECLARATIONS.keys():
            raise LexiconError(
                f"One of `measures` is called {min(taken)}, as a setting is: rename it."
            )
        if self.model_class is not None and self.model_class is _lexicon_model():
            object.__setattr__(self, "model_class", None)
        kind = self.model_class
        if kind is not None and not (isinstance(kind, type) and issubclass(kind, _lexicon_model())):
            raise LexiconError(f"`model_class` must subclass LexiconModel, unlike {kind!r}.")
        if kind is not None and "rng" not in _parameters_of(kind):
            raise LexiconError(f"{kind.__name__} must take `rng` and pass it on to LexiconModel.")
        if isinstance(self.settings, pd.DataFrame):
            object.__setattr__(self, "settings", _rows_of(self.settings, self))

    @classmethod
    def from_file(cls, path: str | Path) -> "Study":
        """Read a TOML study. One that names Python files runs them."""
        from lexicon_abm.experiments.study_file import read_study

        return cls(**read_study(Path(path), list(cls.__dataclass_fields__)))

    def _rule_options(self) -> list[str]:
        given = [table.get("rule") for table in (self.model, *self.settings)]
        rules = [*given, *self.vary.get("rule", ()), *(RULES[name] for name in RULES)]
        return [name for rule in rules for name in getattr(rule, "options", ())]

    def _check_name(self, name: str) -> None:
        """Raise unless `name` is a parameter that a study can set."""
        if name in _STUDY_FIELDS:
            raise LexiconError(
                f"{name!r} is not a setting: give the study its `{_STUDY_FIELDS[name]}`, "
                "which in TOML goes above the first [table]."
            )
        if name in ("nodes", "directed") and not self.model_class:
            raise LexiconError(
                f'{name!r} describes a file: graph = {{ path = "...", {name} = ... }}.'
            )
        if name in _NOT_STORED:
            raise LexiconError(f"A study does not store `{name}`: list functions in `measures`.")
        if self.model_class or name not in DECLARATIONS:
            known = list(_parameters_of(self.model_class or _lexicon_model()))
            if name not in known and name in self._rule_options():
                raise LexiconError(f"{name!r} is a rule's option: write rule_options.{name}.")
            if name not in known:
                raise unknown("setting", name, known)
        if name in (*RESULT_COLUMNS, "correction", *select(self.measures)):
            raise LexiconError(f"The parameter {name!r} has the name of a result: rename it.")

    def _combinations(self) -> Iterator[dict[str, Any]]:
        """Check the design, and yield the arguments of each setting in the form of `_flat`."""
        shared, grid = _flat(self.model, "`model`"), _flat(self.vary, "`vary`")
        if not isinstance(self.settings, list | tuple) or not self.settings:
            raise LexiconError("`settings` must be a list of tables, written [[settings]] in TOML.")
        entries = [_flat(entry, "Each of `settings`") for entry in self.settings]
        for name, values in grid.items():
            if (
                isinstance(values, str | Mapping | nx.Graph | pd.DataFrame)
                or not hasattr(values, "__len__")
                or not len(values)
            ):
                raise LexiconError(f"`vary` needs a list of values for {name}, not {values!r}.")
            for where, tables in (("model", [shared]), ("settings", entries)):
                if any(name in table for table in tables):
                    raise LexiconError(f"{name} is in both `vary` and `{where}`: keep one.")
        n_settings = len(entries) * math.prod(map(len, grid.values()))
        if n_settings > MAX_SETTINGS or n_settings * self.samples > MAX_RUNS:
            raise LexiconError(
                f"A study holds at most {MAX_SETTINGS:,} settings and {MAX_RUNS:,} runs, not "
                f"{n_settings:,} and {n_settings * self.samples:,}: split it."
            )
        for name, values in grid.items():
            _check_distinct(name, values)
        names = {name.split(".")[0] for table in (shared, grid, *entries) for name in table}
        for name in sorted(names):
            self._check_name(name)
        for entry, values in itertools.product(entries, itertools.product(*grid.values())):
            yield shared | entry | dict(zip(grid, values, strict=True))

    def _recipe(self, flat: dict[str, Any]) -> Recipe:
        """Check one setting's arguments, and make its recipe."""
        arguments, plan = _nested(flat), None
        given = {name: value for name, value in arguments.items() if name in DECLARATIONS}
        if given.get("log_episodes"):
            raise LexiconError(
                "A sweep stores no log: leave `log_episodes` out, and log a row by "
                "study.replay(row).fork(log_episodes=True)."
            )
        if self.model_class:  # a subclass may change its arguments, so they are not resolved
            columns = columns_of(_normalized(self.model_class, arguments))
            if is_switched_off():  # which chooses the engine of any model that it builds
                columns.setdefault("engine", "python")
        else:
            arguments, given = without_brackets(arguments), without_brackets(given)
            plan = resolve(Settings.of(given))
            check_population(replace(plan))
            columns = columns_of(arguments | plan.settings.as_dict())
            if plan.settings.engine:  # so that a worker's environment has no say
                arguments["engine"] = given["engine"] = plan.settings.engine
        shared = _flat(self.model, "`model`")
        varied = {
            name: v for name, v in flat.items() if name not in shared or v is not shared[name]
        }
        shown = columns | _lost_in_resolving(varied, columns)
        identity = SettingIdentity(self.seed, columns, own_model=bool(self.model_class))
        cells = [f"{name} = {shown[name]}" for name in varied if shown.get(name) is not None]
        is_bare = plan is not None and len(given) == len(arguments)
        return Recipe(
            identity,
            plan if is_bare else None,
            None if is_bare else self.model_class or _lexicon_model(),
            arguments,
            self.measures,
            self.times,
            records_failures=True,
            columns=shown,
            name=", ".join(cells) or f"the setting {identity.key}",
            words_never_run_out=plan is not None and plan.words_never_run_out,
        )

    def listed_recipes(self) -> Iterator[Recipe]:
        """A recipe for each setting as listed. Not cached, since a graph may have been edited."""
        for flat in self._combinations():
            try:
                yield self._recipe(flat)
            except LexiconError as error:
                own = [f"{k} = {v!r}" for k, v in flat.items() if k not in self.model]
                raise LexiconError(f"With {', '.join(own)}: {error}" if own else error) from None

    def recipes(self) -> list[Recipe]:
        """A recipe for each distinct setting."""
        recipes: dict[str, Recipe] = {}
        for recipe in self.listed_recipes():
            first = recipes.setdefault(recipe.key, recipe)
            if first.code != recipe.code:
                raise LexiconError(
                    "Two rules, learners or functions in the study share a name: rename one."
                )
            if first.words_never_run_out != recipe.words_never_run_out:
                raise LexiconError(
                    "A setting whose `n_words` is P x N cannot be told from one that leaves it "
                    "out: raise it by one."
                )
        return list(recipes.values())

    def replay(self, row: Any) -> Any:
        """The model of a row of `load_results`, by its `setting` and `seed`, on today's code.

        The run is played once beforehand, and refused if it does not come to the row's results.
        """
        if not isinstance(getattr(row, "seed", None), Real) or hasattr(row, "time"):
            raise LexiconError("`replay` takes one row of load_results, such as runs.iloc[0].")
        recipe = next((one for one in self.listed_recipes() if one.key == row.setting), None)
        if recipe is None:
            raise LexiconError(
                f"The study has no setting {row.setting}: the row is another study's, or this one "
                "or its network has changed since."
            )
        stored, seed = row._asdict() if hasattr(row, "_asdict") else dict(row), int(row.seed)
        has_results = stored.get("stop_reason") != FAILED
        if has_results and (changed := differences(stored, play_seed(recipe, seed))):
            raise LexiconError(
                f"The row's run no longer comes out the same ({changed}). Restore the code, files "
                f"and release that played it, or build the model with rng={seed} for today's run."
            )
        return (recipe.model_class or _lexicon_model())(**recipe.arguments, rng=seed)
