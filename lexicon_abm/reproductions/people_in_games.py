"""Rules fitted to people's games. `samples` is the number of simulations of each group."""

from collections.abc import Iterable
from typing import Any, cast

import numpy as np
import pandas as pd

from lexicon_abm._utils.arrays import Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.fitting.results import compare
from lexicon_abm.game.state import NONE
from lexicon_abm.plots.games import figure_of_rules
from lexicon_abm.plots.style import panels
from lexicon_abm.replay import published
from lexicon_abm.replay.episode_arrays import REPLY, WORD, EpisodeArrays
from lexicon_abm.replay.games import Games
from lexicon_abm.replay.rule_fits import RuleFit, fit_rule
from lexicon_abm.replay.rule_replay import RuleReplay
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner
from lexicon_abm.rules import DEFAULT_RULE_OF_PEOPLE, RULES

NAME_RULES = (DEFAULT_RULE_OF_PEOPLE, "best-response", "threshold", "naming-game(beta=1)")
EXACT_MATRIX_RULES = ("rsa", "observational", "lateral-inhibition", "roth-erev")
RANDOM_MATRIX_RULES = ("supervised", "unsupervised")
_LAST_ANSWERS = 50  # about three rounds
_FOLDS, _LAST_TRIALS = 5, 24
RESOLUTIONS = (4, 8, 16, 32, 64, 128)  # at the paper's M = 10,000, 96 trials teach nothing


def _fit(runner: Runner, rule: str, games: Games, objective: str, **more: Any) -> RuleFit:
    if runner.cluster is not None:
        raise LexiconError("Rules are fitted on this machine: leave out `cluster`.")
    options: dict[str, Any] = {"runs": runner.samples, "seed": runner.seed, "jobs": runner.jobs}
    return fit_rule(rule, games, objective=objective, **options, **more)


def _fitted_on_2015(runner: Runner) -> dict[str, RuleFit]:
    games, test = map(published.load_games, ("centola-2015", "centola-2018"))
    # The default rule's default options came from this fit, which would take minutes to repeat.
    fixed = {DEFAULT_RULE_OF_PEOPLE: {**RULES[DEFAULT_RULE_OF_PEOPLE].options, "lapse": 0}}
    return {
        rule: _fit(runner, rule, games, "both", fixed=fixed.get(rule), test=test)
        for rule in NAME_RULES
    }


def _scores(fits: Iterable[RuleFit | None]) -> str:
    scores = (one.figures() for one in fits if one)
    names = ("log_loss", "match_rmse", "cv_log_loss", "cv_match_rmse")
    return "; ".join(
        ", ".join(f"{name} {own[name]:.3f}" for name in names if own.get(name)) for own in scores
    )


def _table(fits: dict[str, RuleFit]) -> pd.DataFrame:
    """Some fixed values were chosen on these data, so a count of free ones would mislead."""
    return compare(fits).drop(columns=["free", "aic", "bic"], errors="ignore")


def _name_games(runner: Runner) -> Result:
    fits = _fitted_on_2015(runner)
    tests = {rule: one.test for rule, one in fits.items() if one.test}
    tables = {"centola-2015": _table(fits), "centola-2018": _table(tests)}
    comparisons = [
        Comparison(f"{rule}, on 2015 and then 2018", "", _scores([one, one.test]))
        for rule, one in fits.items()
    ]
    data = pd.concat(tables, names=["games"]).reset_index("games")
    return Result(figure_of_rules(fits), data, comparisons)


def has_tipped(data: EpisodeArrays, rows: slice, moves: Int64s) -> bool:
    """Whether most of the participants' last answers are the confederates' commonest last name."""
    words, is_scripted = moves[rows][:, [WORD, REPLY]], data.is_scripted[rows]
    confederates, participants = (
        words[own & (words != NONE)][-_LAST_ANSWERS:] for own in (is_scripted, ~is_scripted)
    )
    return bool(np.mean(participants == np.bincount(confederates).argmax()) > 0.5)


def _tipped(games: Games, moves: Int64s | None = None) -> pd.Series:
    """Whether each group tipped: in a simulation's `moves`, or by default in the experiment."""
    tipped = {}
    for _, rows, data, _ in games.batches:
        own = data.moves if moves is None else moves[rows]
        for first, end in zip(data.starts[:-1], data.starts[1:], strict=True):
            tipped[games.log["group"][rows[first]]] = has_tipped(data, slice(first, end), own)
    return pd.Series(tipped)


def _share_tipped(runner: Runner, replay: RuleReplay) -> pd.Series:
    runs = (
        replay.simulate({}, derive_seed(runner.seed, run), 1)[1] for run in range(runner.samples)
    )
    return pd.DataFrame(_tipped(replay.games, moves) for moves in runs).mean()


def _who_tips(runner: Runner) -> Result:
    players = {rule: one.test.players for rule, one in _fitted_on_2015(runner).items() if one.test}
    games = players[DEFAULT_RULE_OF_PEOPLE].games
    flags = games.log[["speaker_scripted", "hearer_scripted"]]
    shares = {rule: _share_tipped(runner, own) for rule, own in players.items()}
    table = pd.DataFrame({"people": _tipped(games).astype(float), **shares})
    table.insert(0, "scripted", flags.mean(axis=1).groupby(games.log["group"]).mean())
    table = table.sort_values("scripted")
    did_tip = table["people"] == 1
    reported = published.load_tipping().set_index("group")["tipped"]

    figure, (ax,) = panels(1, 1)
    figure.set_size_inches(8.5, 3.4)
    drawn = table.drop(columns="scripted").T
    ax.imshow(drawn, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), share in np.ndenumerate(drawn):
        colour = "white" if share > 0.55 else "black"
        ax.text(column, row, f"{share:.2g}", ha="center", va="center", color=colour)
    groups = [f"{group}\n{share:.0%}" for group, share in table["scripted"].items()]
    ax.set_xticks(range(len(groups)), groups)
    ax.set_yticks(range(len(drawn)), drawn.index)
    ax.set(xlabel="group, and the confederates' share of its turns", title="share of runs that tip")

    comparisons = [
        Comparison(
            "groups that people tipped",
            *(", ".join(sorted(t.index[t])) or "0" for t in (reported, did_tip)),
        )
    ]
    for rule in players:
        n_right = ((table[rule] > 0.5) == did_tip).sum()
        measured = f"{table[rule].sum():.1f} on average; most runs end as people did in {n_right}"
        comparisons.append(Comparison(f"groups that tip: {rule}", f"{reported.sum()}", measured))
    return Result(figure, table.rename_axis("group").reset_index(), comparisons)


def _words_by_condition(games: Games, words: pd.Series) -> pd.Series:
    """The mean number of different words in a pair's last trials."""
    log = games.log.assign(word=words).groupby("group").tail(_LAST_TRIALS)
    return log.groupby(["condition", "group"])["word"].nunique().groupby("condition").mean()


def _simulated_words(runner: Runner, fit: RuleFit) -> pd.Series:
    replay, values = fit.players, fit.estimates.values
    runs = (replay.simulate(values, derive_seed(runner.seed, n), 1) for n in range(runner.samples))
    said = (pd.Series(moves[:, WORD]).mask(moves[:, WORD] == NONE) for _, moves in runs)
    return pd.DataFrame(_words_by_condition(replay.games, words) for words in said).mean()


def _speaker_and_hearer(runner: Runner) -> Result:
    games = published.load_games("hawkins")
    fits = {rule: _fit(runner, rule, games, "both", folds=_FOLDS) for rule in EXACT_MATRIX_RULES}
    for rule in RANDOM_MATRIX_RULES:
        tried = (f"{rule}(resolution={resolution}, lapse=0)" for resolution in RESOLUTIONS)
        each = {name: _fit(runner, name, games, "curves") for name in tried}
        best = min(each, key=lambda name: cast("float", each[name].match_rmse))
        fits[best] = each[best]
    comparisons = [Comparison(rule, "", _scores([one])) for rule, one in fits.items()]
    people = _words_by_condition(games, games.log["word"].mask(games.log["word"] == ""))
    words = pd.DataFrame({rule: _simulated_words(runner, one) for rule, one in fits.items()}).T
    comparisons += [
        Comparison(f"words in {condition}: {rule}", f"{people[condition]:.1f}", f"{n:.1f}")
        for condition, of_rules in words.items()
        for rule, n in of_rules.items()
    ]
    table = _table(fits).join(words.add_prefix("words_"), on="rule")
    return Result(figure_of_rules(fits), table, comparisons)


NAME_GAMES = Reproduction(
    "Centola and Baronchelli: rules beside people, on networks", 100, _name_games
)
WHO_TIPS = Reproduction("Centola et al.: which of ten groups tip, under each rule", 100, _who_tips)
SPEAKER_AND_HEARER = Reproduction(
    "Hawkins et al.: matrix rules beside pairs of people", 100, _speaker_and_hearer
)
