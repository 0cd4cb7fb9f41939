"""A rule's two scores against people, and the options that make them least."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lexicon_abm._io.brackets import split_brackets
from lexicon_abm._io.own_files import OwnFiles
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError, require_known
from lexicon_abm._utils.limits import MAX_REPEATS
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.fitting.estimating import Estimates, estimate
from lexicon_abm.fitting.problem import Problem, Term, Values, with_fixed
from lexicon_abm.fitting.resampling import Cases
from lexicon_abm.fitting.results import Fitted, scored
from lexicon_abm.fitting.scores import LogLoss, MatchRmse
from lexicon_abm.game.rule import Rule
from lexicon_abm.replay.games import Games
from lexicon_abm.replay.players import Players

_SHARE_OF_RUNS_IN_A_SEARCH = 0.25
_SEEDS_THAT_MUST_AGREE = 4


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class RuleFit(Fitted):
    """A rule at its best options.

    Attributes:
        absent: For each score that cannot be had, why.
        episodes: The log with `simulated`, the share of runs in which the row succeeded, and
            `speaker_chance` and `hearer_chance`, the rule's chances of the choices that are scored.
    """

    kind = "rule"
    objectives: ClassVar = {
        "likelihood": ("log_loss",),
        "curves": ("match_rmse",),
        "both": ("log_loss", "match_rmse"),
    }

    players: Players
    absent: dict[str, str]
    episodes: pd.DataFrame

    @property
    def match_rmse(self) -> float | None:
        return self.score("match_rmse")

    @property
    def cv_match_rmse(self) -> float | None:
        return self.score("match_rmse", "held_out")

    def figures(self) -> dict[str, float | None]:
        names = ["log_loss", "match_rmse"]
        if self.estimates.folds is not None:
            names += ["cv_log_loss", "cv_match_rmse"]
        if self.objective:
            names += ["aic", "bic"]
        return {name: getattr(self, name) for name in names}

    def sizes(self) -> dict[str, int]:
        games = self.players.games
        return {
            "groups": len(games.groups),
            "rows": len(games.log),
            "choices": int(np.count_nonzero(games.outcomes)),
            "cells": int(games.cells.max()) + 1,
        }

    def notes(self) -> list[str]:
        absent = [f"{name} is absent, since {why}." for name, why in self.absent.items()]
        return absent + super().notes()

    def curves(self, **where: str) -> pd.DataFrame:
        """Success in each block of rounds, of `people` and `simulated`, over its `rows`.

        A keyword keeps to the groups with that value in a column, as `network="ring"` does.
        `round` is the mean over the rows.
        """
        games = self.players.games
        if games.unrepeatable:
            raise LexiconError(f"There are no curves, since {games.unrepeatable}.")
        rows = self.episodes[games.both_answered]
        require_known("column that describes groups", where, games.groups.columns)
        for column, value in where.items():
            require_known(column, [str(value)], games.groups[column].unique().tolist())
            rows = rows[rows[column] == str(value)]
        blocks = rows.groupby((rows["round"] - 1) // games.block)
        return blocks.agg(
            round=("round", "mean"),
            people=("success", "mean"),
            simulated=("simulated", "mean"),
            rows=("round", "size"),
        ).reset_index(drop=True)


def _in_parts(players: Players, parts: Int64s, runs: int, values: Values, seed: int) -> Floats:
    return _means(players.rerun(values, seed, runs)[0], players.games, parts)


def _means(of_rows: Floats, games: Games, parts: Int64s) -> Floats:
    return np.bincount(parts, of_rows[games.cells >= 0]) / np.bincount(parts)


def _why_no_likelihood(players: Players, values: Values) -> str | None:
    name = players.rule.name
    if turn := players.undeclared:
        return f"the rule {name} does not declare the chances with which it {turn}s"
    first, *others = (
        players.chances({**values, "lapse": 0}, seed) for seed in range(_SEEDS_THAT_MUST_AGREE)
    )
    if not all(np.array_equal(first, other) for other in others):
        return f"the rule {name} draws random numbers at birth or as it learns"
    return None


def _terms(players: Players, values: Values, runs: int) -> tuple[dict[str, Term], dict[str, str]]:
    """Those that can be had, and why the others cannot."""
    games = players.games
    terms, absent = {}, {}
    if why := _why_no_likelihood(players, values):
        absent["log_loss"] = why
    else:
        groups = games.group_of_rows[np.nonzero(games.outcomes)[0]]
        log_loss = LogLoss(groups, np.ones(len(groups)), np.zeros(len(groups)))
        terms["log_loss"] = Term(log_loss, players.chances, is_random=False)
    if games.unrepeatable:
        absent["match_rmse"] = games.unrepeatable
    elif games.cells.max() < 0:
        absent["match_rmse"] = "no block of rounds has 20 rows in which both answered"
    else:
        pairs, parts = _parts(games)
        observed = _means(games.log["success"].to_numpy(float), games, parts)
        rmse = MatchRmse(pairs[:, 0], pairs[:, 1], observed, np.bincount(parts).astype(float))
        terms["match_rmse"] = Term(rmse, partial(_in_parts, players, parts, runs), is_random=True)
    return terms, absent


def _parts(games: Games) -> tuple[Int64s, Int64s]:
    """Each group's parts of cells, as group and cell; and the part of each row that counts."""
    both = np.column_stack([games.group_of_rows, games.cells])[games.cells >= 0]
    return np.unique(both, axis=0, return_inverse=True)


def _cases(games: Games) -> Cases:
    return Cases(games.groups, "group", np.ones(len(games.groups), bool))


def _assess(
    players: Players, estimates: Estimates, objective: str | None, runs: int, seed: int
) -> RuleFit:
    games = players.games
    values = estimates.values
    scores = {}
    terms, absent = _terms(players, values, runs)
    simulated = np.nan if games.unrepeatable else players.rerun(values, seed, runs)[0]
    episodes = games.log.assign(simulated=simulated)
    if term := terms.get("log_loss"):
        is_scored = games.outcomes > 0
        predicted = term.predict(values, seed)
        chances = np.full(games.outcomes.shape, np.nan)
        chances[is_scored] = predicted
        episodes[["speaker_chance", "hearer_chance"]] = chances
        scores["log_loss"] = scored(term, predicted, 1 / games.outcomes[is_scored], estimates, seed)
    if term := terms.get("match_rmse"):
        predicted = _means(episodes["simulated"].to_numpy(), games, _parts(games)[1])
        guessed = term.predict({**values, "lapse": 1}, seed)
        scores["match_rmse"] = scored(term, predicted, guessed, estimates, seed)
    return RuleFit(
        name=players.rule.name,
        parameters=players.parameters(values),
        objective=objective,
        estimates=estimates,
        cases=_cases(games),
        scores=scores,
        data_digest=games.digest,
        players=players,
        absent=absent,
        episodes=episodes,
    )


def rule_and_brackets(rule: Any, own_files: OwnFiles | None = None) -> tuple[Any, dict[str, Any]]:
    if not isinstance(rule, str):
        return rule, {}
    name, given = split_brackets("rule", rule)
    return own_files.look_up(name) if own_files else name, given


def fit_rule(
    rule: Rule | str,
    games: Games,
    *,
    fixed: Mapping[str, Any] | None = None,
    objective: str | None = None,
    folds: int | str | None = None,
    resamples: int | None = None,
    test: Games | None = None,
    runs: int = 100,
    seed: int = 0,
    jobs: int | None = None,
) -> RuleFit:
    """Fit `lapse`, and the options that a rule declares with `fit`, to people's games.

    For `log_loss`, each agent goes through its person's history:

    - Where words are given, the outcomes are those words, or for a hearer the objects in view.
    - Where names are free, they are each name that the person has said or heard, and "a new name".
      The rule plays with the group's names and one more, and a new name has the probability of all
      that the person does not know, so it can grow with the group's vocabulary.
    - Where a model's agents invented words, they are each word in use in the group, and "a new
      word" while one is left. A rule that invents says a new one if it has none for the topic.
    - If any hearer has `abstained`, no guess is one more outcome for all hearers. A rule that has
      nothing to go on then abstains or guesses, as it does in a model.
    - A choice is not scored if it is missing or scripted, or if the person knows no free name yet.
      Somebody who gave no answer still hears the partner's.
    - With probability `lapse`, or if the rule otherwise has nothing to go on, all outcomes are
      equally likely. A rule that invents holds any word that its person says.

    For `match_rmse`, agents play the same pairings, topics and contexts, and learn from each other:

    - An agent is silent where its person was, and says its person's name while it knows none.
      Confederates say what they said, and a word that was misheard arrives as it did. An agent who
      says that very word is heard to say its person's.
    - A new name is one that the agent does not know, drawn from those that the group's people
      brought in, as often as they did. With one object in view, understanding is up to the rule.
    - A cell is a group, or a `condition`, in one of the first eight blocks of rounds, with at least
      20 rows in which both answered. A block is five rounds, or twelve for `hawkins`.

    Each group's words and objects are numbered in a shuffled order, so that their numbers do not
    tell a rule what is said next. A model's log keeps the model's numbers.

    Args:
        rule: A `Rule` or a name, which may fix options in brackets: "threshold(memory=12)".
        games: From `read_games` or `load_games`.
        fixed: Further values to keep: of options, `lapse`, `speaker`, `hearer`, `resolution` or
            `engine`. The last four are never fitted.
        objective: "likelihood" for `log_loss`, "curves" for `match_rmse`, or "both" for their sum.
            By default the first that the rule and the games allow.
        folds: Cross-validate. With a number, the i-th group is in fold i mod `folds`. With a column
            of the games' `groups`, each of its values is a fold.
        resamples: Give 95% intervals, from so many refits to groups drawn with replacement.
        test: Other games, on which the fitted rule is scored.
        runs: The simulations behind `match_rmse`. A search takes a quarter as many.
        seed: The seed of the search, the simulations and the resampling.
        jobs: The processes to use; by default one for each core.
    """
    if not (isinstance(games, Games) and isinstance(test, Games | None)):
        raise LexiconError("A rule is fitted to games from `read_games` or `load_games`.")
    rule, in_brackets = rule_and_brackets(rule)
    fixed = with_fixed(in_brackets, fixed)
    seed = checked_number("seed", seed, int, 0)
    if games.is_simultaneous and "hearer" in fixed:
        raise LexiconError("`hearer` has no effect where both name at once: leave it out.")
    players = Players(rule, fixed, games)
    runs = checked_number("runs", runs, int, 1, MAX_REPEATS)
    middle = {name: within.value(0.5) for name, within in players.ranges.items()}
    terms, absent = _terms(players, middle, math.ceil(_SHARE_OF_RUNS_IN_A_SEARCH * runs))
    usual = "curves" if "log_loss" in absent else "likelihood"
    objective = spell("`objective`", objective or usual, RuleFit.objectives)
    for name in RuleFit.objectives[objective]:
        if name in absent:
            raise LexiconError(f"The `objective` {objective} needs {name}, but {absent[name]}.")
    # The search has runs of its own, so that the score is not of the luck that it has found.
    wanted = [terms[name] for name in RuleFit.objectives[objective]]
    problem = Problem(players.ranges, wanted, derive_seed(seed, "search"))
    label = players.rule.name
    estimates = estimate(
        problem, _cases(games), folds=folds, resamples=resamples, jobs=jobs, label=label
    )
    found = _assess(players, estimates, objective, runs, seed)
    if test is None:
        return found
    unfitted = Players(rule, found.parameters, test)
    return replace(found, test=_assess(unfitted, Estimates(), None, runs, seed))
