"""`fit_rule`: fitting a rule's options to a log, by likelihood or by simulated success."""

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
from lexicon_abm.replay.rule_replay import RuleReplay
from lexicon_abm.replay.simulated_logs import simulated_games

_SHARE_OF_RUNS_IN_A_SEARCH = 0.25
_SEEDS_THAT_MUST_AGREE = 4


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class RuleFit(Fitted):
    """A rule at its best options.

    Attributes:
        parameters: All of them, free or fixed.
        test: Given `test`, a `RuleFit` on those games with nothing refitted. All other scores are
            of the games that were fitted.
        players: What computes the rule's likelihoods and simulations on these games.
        absent: For each score that is unavailable, why.
        episodes: The log with `simulated`, the share of runs in which the row succeeded, and
            `speaker_chance` and `hearer_chance`, the rule's probabilities of the scored choices.
    """

    kind = "rule"
    objectives: ClassVar = {
        "likelihood": ("log_loss",),
        "curves": ("match_rmse",),
        "both": ("log_loss", "match_rmse"),
    }

    players: RuleReplay
    absent: dict[str, str]
    episodes: pd.DataFrame

    @property
    def match_rmse(self) -> float | None:
        """The root mean square, over cells, of the simulated less the observed success rate."""
        return self.score("match_rmse")

    @property
    def cv_match_rmse(self) -> float | None:
        """Given `folds`, the `match_rmse` of the held-out predictions."""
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
        """A sentence on each score that is infinite or absent."""
        absent = [f"{name} is absent, since {why}." for name, why in self.absent.items()]
        return absent + super().notes()

    def simulate(self, seed: int = 0) -> Games:
        """The same meetings with the fitted agents' choices, lapse included, to be fitted again.

        It is one of the simulations behind `match_rmse`, which `fit_rule` describes.
        """
        seed = checked_number("seed", seed, int, 0)
        return simulated_games(self.players, self.estimates.values, seed)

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


def _population_cells(games: Games) -> tuple[Int64s, Int64s]:
    """The observations of `match_rmse`, which are the distinct pairs (population, cell).

    Returns the pairs, and for each row of the log that is in a cell, the index of its pair.
    """
    of_rows = np.column_stack([games.population_of_rows, games.cells])[games.cells >= 0]
    return np.unique(of_rows, axis=0, return_inverse=True)


def _success_rates(success: Floats, games: Games, pair_of_rows: Int64s) -> Floats:
    """The mean of the rows' `success` in each pair of `_population_cells`."""
    return np.bincount(pair_of_rows, success[games.cells >= 0]) / np.bincount(pair_of_rows)


def _simulated_rates(
    replay: RuleReplay, pair_of_rows: Int64s, runs: int, values: Values, seed: int
) -> Floats:
    success, _ = replay.simulate(values, seed, runs)
    return _success_rates(success, replay.games, pair_of_rows)


def _why_no_likelihood(replay: RuleReplay, values: Values) -> str | None:
    """None if the rule declares its probabilities, and they are the same for every seed."""
    name = replay.rule.name
    if function := replay.turn_without_chances:
        return f"the rule {name} does not declare the chances with which it {function}s"
    first, *others = (
        replay.likelihoods({**values, "lapse": 0}, seed) for seed in range(_SEEDS_THAT_MUST_AGREE)
    )
    if not all(np.array_equal(first, other) for other in others):
        return f"the rule {name} draws random numbers at birth or as it learns"
    return None


def _terms(replay: RuleReplay, values: Values, runs: int) -> tuple[dict[str, Term], dict[str, str]]:
    """By name: the scores that this rule has on these games, and why it lacks the others."""
    games = replay.games
    terms, absent = {}, {}
    if why := _why_no_likelihood(replay, values):
        absent["log_loss"] = why
    else:
        populations = games.population_of_rows[np.nonzero(games.outcomes)[0]]  # of each choice
        n_choices = len(populations)
        log_loss = LogLoss(populations, hits=np.ones(n_choices), misses=np.zeros(n_choices))
        terms["log_loss"] = Term(log_loss, replay.likelihoods, is_random=False)
    if games.unrepeatable:
        absent["match_rmse"] = games.unrepeatable
    elif games.cells.max() < 0:
        absent["match_rmse"] = "no block of rounds has 20 rows in which both answered"
    else:
        pairs, pair_of_rows = _population_cells(games)
        rmse = MatchRmse(
            cases=pairs[:, 0],
            cells=pairs[:, 1],
            observed=_success_rates(games.log["success"].to_numpy(float), games, pair_of_rows),
            sizes=np.bincount(pair_of_rows).astype(float),
        )
        predict = partial(_simulated_rates, replay, pair_of_rows, runs)
        terms["match_rmse"] = Term(rmse, predict, is_random=True)
    return terms, absent


def _cases(games: Games) -> Cases:
    return Cases(games.groups, unit="group", has_data=np.ones(len(games.groups), bool))


def _evaluate(
    replay: RuleReplay, estimates: Estimates, objective: str | None, runs: int, seed: int
) -> RuleFit:
    """Predict and score at the estimated values."""
    games = replay.games
    values = estimates.values
    scores = {}
    terms, absent = _terms(replay, values, runs)
    simulated = np.nan if games.unrepeatable else replay.simulate(values, seed, runs)[0]
    episodes = games.log.assign(simulated=simulated)
    if term := terms.get("log_loss"):
        is_scored = games.outcomes > 0
        predicted = term.predict(values, seed)
        chances = np.full(games.outcomes.shape, np.nan)
        chances[is_scored] = predicted
        episodes[["speaker_chance", "hearer_chance"]] = chances
        scores["log_loss"] = scored(term, predicted, 1 / games.outcomes[is_scored], estimates, seed)
    if term := terms.get("match_rmse"):
        _, pair_of_rows = _population_cells(games)
        predicted = _success_rates(episodes["simulated"].to_numpy(), games, pair_of_rows)
        guessed = term.predict({**values, "lapse": 1}, seed)
        scores["match_rmse"] = scored(term, predicted, guessed, estimates, seed)
    return RuleFit(
        name=replay.rule.name,
        parameters=replay.parameters(values),
        objective=objective,
        estimates=estimates,
        cases=_cases(games),
        scores=scores,
        data_digest=games.digest,
        players=replay,
        absent=absent,
        episodes=episodes,
    )


def rule_and_brackets(rule: Any, own_files: OwnFiles | None = None) -> tuple[Any, dict[str, Any]]:
    """Split "threshold(memory=12)" into the rule and {"memory": 12}."""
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

    Each person is replaced by an agent who follows the rule. A *group* is an independent population
    of people, and `lapse` is the lapse rate: the probability of a uniformly random choice.

    `log_loss` is the mean over people's choices of -ln((1 - lapse) p + lapse / k). Here k is the
    number of outcomes, and p is the rule's probability of the chosen one, after the agent has
    learned from all that its person said and heard before:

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
    - If the rule otherwise has nothing to go on, p = 1 / k. A rule that invents holds any word that
      its person says.

    `match_rmse` is the root mean square, over cells, of the simulated less the observed success
    rate. In the simulations, agents play the log's pairings, topics and contexts, but make their
    own choices and learn from each other:

    - An agent is silent where its person was, and says its person's name while it knows none.
      Confederates say what they said, and a word that was misheard arrives as it did. An agent who
      says that very word is heard to say its person's.
    - A new name is one that the agent does not know, drawn from those that the group's people
      coined, as often as they did. With one object in view, understanding is up to the rule.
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

    Example:
        >>> from lexicon_abm import LexiconModel, fit_rule, read_games
        >>> model = LexiconModel(rule="best-response", n_agents=6, log_episodes=True, rng=1)
        >>> model.play(30)
        >>> games = read_games(model.episode_log)  # in place of people's
        >>> fit = fit_rule("best-response(memory=12)", games, runs=4, jobs=1)
        >>> print(f"{fit.log_loss:.2f}, guessing {fit.baseline['log_loss']:.2f}")
        0.26, guessing 1.39
    """
    if not (isinstance(games, Games) and isinstance(test, Games | None)):
        raise LexiconError("A rule is fitted to games from `read_games` or `load_games`.")
    rule, in_brackets = rule_and_brackets(rule)
    fixed = with_fixed(in_brackets, fixed)
    seed = checked_number("seed", seed, int, 0)
    if games.is_simultaneous and "hearer" in fixed:
        raise LexiconError("`hearer` has no effect where both name at once: leave it out.")
    replay = RuleReplay(rule, fixed, games)
    runs = checked_number("runs", runs, int, 1, MAX_REPEATS)
    middle = {name: bounds.value(0.5) for name, bounds in replay.ranges.items()}
    terms, absent = _terms(replay, middle, math.ceil(_SHARE_OF_RUNS_IN_A_SEARCH * runs))
    default = "curves" if "log_loss" in absent else "likelihood"
    objective = spell("`objective`", objective or default, RuleFit.objectives)
    for name in RuleFit.objectives[objective]:
        if name in absent:
            raise LexiconError(f"The `objective` {objective} needs {name}, but {absent[name]}.")
    wanted = [terms[name] for name in RuleFit.objectives[objective]]
    # A search also fits the noise of its runs, so it has another seed than the reported score.
    problem = Problem(replay.ranges, wanted, derive_seed(seed, "search"))
    label = replay.rule.name
    estimates = estimate(
        problem, _cases(games), folds=folds, resamples=resamples, jobs=jobs, label=label
    )
    found = _evaluate(replay, estimates, objective, runs, seed)
    if test is None:
        return found
    on_test = RuleReplay(rule, found.parameters, test)
    return replace(found, test=_evaluate(on_test, Estimates(), None, runs, seed))
