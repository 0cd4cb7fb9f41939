"""`lexicon-abm fit`."""

from collections.abc import Mapping
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lexicon_abm._utils.errors import LexiconError, require_known
from lexicon_abm.cli.options import (
    ColumnsFlag,
    Jobs,
    Json,
    check_figure_format,
    check_outputs,
    plain_errors,
    say_written,
    spelled_out,
)
from lexicon_abm.learning.learners import (
    DEFAULT_MODEL_OF_CHOICES,
    DEFAULT_MODEL_OF_PEOPLE,
    LEARNERS,
)
from lexicon_abm.rules import DEFAULT_RULE_OF_PEOPLE, RULES

if TYPE_CHECKING:
    from lexicon_abm.learning import Fit
    from lexicon_abm.replay.rule_fits import RuleFit

_FLAGS = ("learner", "rule", "objective", "folds", "resamples", "words", "block", "similarity")
_FLAGS_OF_ANY_COMMAND = ("seed", "jobs", "plot", "columns")
_DEFAULT_LEARNERS = f"{DEFAULT_MODEL_OF_PEOPLE}, or for single choices {DEFAULT_MODEL_OF_CHOICES}"
_COLUMNS_WITH_ROLES = ("group", "condition", "participant", "word", "answer", "alternatives")


def _help(what: str, known: Any, default: str, example: str) -> str:
    return (
        f"Repeat it to compare, or say all. One of: {', '.join(known)}; or your own as "
        f"FILE.py:NAME. {what} in brackets are fixed, as in '{example}'. [default: {default}]"
    )


def _option(help: str, metavar: str) -> Any:
    return typer.Option(help=help, metavar=metavar)


def _number_or_name(text: str | None) -> Any:
    try:
        return int(text or "")
    except ValueError:
        return text


def _load(
    sources: list[str], published: Mapping[str, Any], read: Any, flags: Mapping[str, Any]
) -> list[Any]:
    """Load the data and any test data, each a published set or a file.

    `read(path, has_folds)` reads a file. `flags` are the options that only apply to files.
    """
    is_file = [source.lower() not in published for source in sources]
    given = [name for name, value in flags.items() if value is not None]
    if given and not any(is_file):
        raise LexiconError(f"--{given[0]} describes a file, which {sources[0]} is not.")
    return [
        read(source, place == 0) if is_file[place] else published[source.lower()]()
        for place, source in enumerate(sources)
    ]


def _columns(columns: list[str] | None, folds: Any) -> str:
    """The reader's `columns`, with `keep=` added for a column that `--folds` names."""
    entries = list(columns or ())
    if isinstance(folds, str) and folds not in _COLUMNS_WITH_ROLES:
        entries.append(f"keep={folds}")
    return ",".join(entries)


def _fit_learners(
    sources: list[str],
    names: list[str],
    columns: list[str] | None,
    options: dict[str, Any],
    json: bool,
) -> "dict[str, Fit]":
    from lexicon_abm import learning
    from lexicon_abm._io.own_files import OwnFiles
    from lexicon_abm.learning.choices.choice_rule import CHOICE_RULE_NAMES, Model
    from lexicon_abm.learning.notation import build, parameter_names, with_brackets
    from lexicon_abm.learning.people.fitting import score_unfitted

    def read(path: str, has_folds: bool) -> Any:
        folds = options["folds"] if has_folds else None
        return learning.read_experiment(path, columns=_columns(columns, folds))

    own_files = OwnFiles()
    kinds = {
        name: with_brackets(name, own_files, also=CHOICE_RULE_NAMES)
        for name in spelled_out(names, LEARNERS)
    }
    for kind in kinds.values():
        Model.at(*kind)  # refuses bad values now
    published = {"xsl": learning.load_xsl, "choices": learning.load_choices}
    experiment, *tests = _load(sources, published, read, {"columns": columns or None})
    has_choices = isinstance(experiment, learning.Choices)
    default = DEFAULT_MODEL_OF_CHOICES if has_choices else DEFAULT_MODEL_OF_PEOPLE
    kinds = kinds or {default: with_brackets(default)}
    options = options | {"test": tests[0] if tests else None}
    if has_choices or experiment.table()["accuracy"].notna().any():
        return {
            name: learning.fit(kind, experiment, fixed=fixed, **options)
            for name, (kind, fixed) in kinds.items()
        }
    for flag in ("folds", "resamples", "objective", "test"):
        if options[flag] is not None:
            raise LexiconError(f"--{flag} needs a column 'accuracy' in {sources[0]}.")
    for name, (kind, fixed) in kinds.items():
        require_known(f"parameter of {name}", fixed, parameter_names(kind))
    made = {name: build(*kind) for name, kind in kinds.items()}
    # This heads the results, so that they are not saved without it.
    typer.echo("With no accuracy, nothing is fitted: these are predictions.", err=json)
    return {name: score_unfitted(one, experiment, options["seed"]) for name, one in made.items()}


def _fit_rules(
    sources: list[str],
    names: list[str],
    flags: dict[str, Any],
    options: dict[str, Any],
    has_plot: bool,
) -> "dict[str, RuleFit]":
    from lexicon_abm._io.own_files import OwnFiles
    from lexicon_abm.replay.games import read_games
    from lexicon_abm.replay.published import GAMES
    from lexicon_abm.replay.rule_fits import fit_rule, rule_and_brackets
    from lexicon_abm.replay.rule_replay import RuleReplay

    def read(path: str, has_folds: bool) -> Any:
        columns = _columns(flags["columns"], options["folds"] if has_folds else None)
        return read_games(path, columns=columns, **{n: flags[n] for n in flags if n != "columns"})

    own_files = OwnFiles()
    rules = {name: rule_and_brackets(name, own_files) for name in spelled_out(names, RULES)}
    games, *tests = _load(sources, GAMES, read, flags)
    if has_plot and games.unrepeatable:
        raise LexiconError(f"--plot has no curves to draw, since {games.unrepeatable}.")
    for rule, fixed in rules.values():
        RuleReplay(rule, fixed, games)  # refuses bad values now
    return {
        name: fit_rule(rule, games, fixed=fixed, test=tests[0] if tests else None, **options)
        for name, (rule, fixed) in rules.items()
    }


def _write(fits: Mapping[str, Any], out: Path | None, plot: Path | None) -> None:
    import pandas as pd

    from lexicon_abm._io.csv_writer import write_csv
    from lexicon_abm.plots.games import figure_of_rules
    from lexicon_abm.plots.people import figure_of_fits

    kind = next(iter(fits.values())).kind
    if out:
        tables = {
            name: one.items if kind == "learner" else one.episodes for name, one in fits.items()
        }
        table = pd.concat(tables, names=[kind]).reset_index(kind)
        if kind == "rule":
            table["context"] = table["context"].map(";".join)
        write_csv(table, out)
    if plot:
        figure = figure_of_fits(fits) if kind == "learner" else figure_of_rules(fits)
        figure.savefig(plot, dpi=150)
    for path in filter(None, (out, plot)):
        say_written(path)


def fit(
    games: Annotated[
        str | None, _option("A log of episodes; or centola-2015, centola-2018 or hawkins.", "FILE")
    ] = None,
    rule: Annotated[
        list[str] | None,
        _option(_help("Options", RULES, DEFAULT_RULE_OF_PEOPLE, "threshold(memory=12)"), "NAME"),
    ] = None,
    words: Annotated[
        str | None, _option("The number of words that players were given, or free.", "N")
    ] = None,
    block: Annotated[
        int | None, _option("The number of rounds that match_rmse pools.", "N")
    ] = None,
    similarity: Annotated[
        Path | None, _option("A table of how alike the log's objects are, from 0 to 1.", "FILE")
    ] = None,
    experiments: Annotated[
        str | None, _option("A CSV or a bare list of trials; or xsl or choices.", "FILE")
    ] = None,
    learner: Annotated[
        list[str] | None,
        _option(_help("Parameters", LEARNERS, _DEFAULT_LEARNERS, "kachergis(alpha=1)"), "NAME"),
    ] = None,
    columns: ColumnsFlag = None,
    objective: Annotated[
        str | None,
        _option(
            "For rules likelihood, curves or both; for learners likelihood or squares. By default "
            "likelihood, where there is one.",
            "NAME",
        ),
    ] = None,
    test: Annotated[
        str | None, _option("Other data, scored with nothing refitted.", "FILE")
    ] = None,
    folds: Annotated[
        str | None, _option("Cross-validate in K folds, or by this column.", "K|COLUMN")
    ] = None,
    resamples: Annotated[
        int | None, _option("Give 95% intervals from N bootstrap refits.", "N")
    ] = None,
    seed: Annotated[int, typer.Option(help="The seed of all random numbers.")] = 0,
    jobs: Jobs = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the predictions beside people.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write every row's prediction to this CSV.")
    ] = None,
    json: Json = False,
) -> None:
    """Fit rules to people's games, or word learners to cross-situational experiments."""
    with plain_errors((*_FLAGS, *_FLAGS_OF_ANY_COMMAND)):
        if (games is None) == (experiments is None):
            raise LexiconError("Give either --games, for rules, or --experiments, for learners.")
        of_games = {"words": _number_or_name(words), "block": block, "similarity": similarity}
        misplaced = {"learner": learner or None} if games else of_games | {"rule": rule or None}
        if given := [flag for flag, value in misplaced.items() if value is not None]:
            raise LexiconError(f"--{given[0]} goes with --{'experiments' if games else 'games'}.")
        sources = [source for source in (games, experiments, test) if source is not None]
        check_outputs({"--out": out, "--plot": plot}, [*map(Path, sources), similarity])
        check_figure_format(plot)

        from lexicon_abm.cli.fit_report import as_json, print_fits

        options = {
            "objective": objective,
            "folds": _number_or_name(folds),
            "resamples": resamples,
            "seed": seed,
            "jobs": jobs,
        }
        fits: Mapping[str, Any]
        if games is not None:
            flags = of_games | {"columns": columns or None}
            fits = _fit_rules(sources, rule or [DEFAULT_RULE_OF_PEOPLE], flags, options, bool(plot))
        else:
            fits = _fit_learners(sources, learner or [], columns, options, json)
            if plot and not next(iter(fits.values())).scores:
                raise LexiconError(f"--plot needs a column 'accuracy' in {experiments}.")
        if json:
            typer.echo(dumps(as_json(fits, seed), allow_nan=False))
        else:
            print_fits(fits, seed)
        if out or plot:
            _write(fits, out, plot)
