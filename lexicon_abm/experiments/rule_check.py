"""`check_rule`: the tests that every rule must pass, ours or a user's."""

import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from lexicon_abm._jit.compiling import compiling_at_once
from lexicon_abm._utils.errors import LexiconError, UnknownBehaviourWarning
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.game.declared_state import named_arrays
from lexicon_abm.game.rule import Rule
from lexicon_abm.model import LexiconModel
from lexicon_abm.model.agent import LexiconAgent
from lexicon_abm.simulation.kinds import resolve_kinds
from lexicon_abm.simulation.settings import Settings

Build = Callable[..., LexiconModel]
_EPISODES, _DRAWS = 300, 400
_FALSE_ALARM = 1e-7  # the significance level of each one-sided binomial test
_SMALL = {"n_objects": 3, "n_words": 4, "resolution": 20}
_WIDE = {"n_objects": 20, "n_words": 40, "resolution": 60}
_SET_BY = {  # a size, and the settings that may fix it
    "n_objects": ("features", "space", "similarity", "utility", "object_weights", "contexts"),
    "n_words": ("symbols", "word_costs"),
}


def _agent_arrays(model: LexiconModel, agents: Any = slice(None)) -> dict[str, Any]:
    """Copies of these agents' counts and rule state, by a name for messages."""
    arrays = {f"state {name}": array for name, array in named_arrays(model.simulation.game).items()}
    arrays["counts"] = model.snapshot().counts
    return {name: array[agents].copy() for name, array in arrays.items()}


def _require_same(first: dict[str, Any], second: dict[str, Any], failure: str) -> None:
    for name, array in first.items():
        if array.shape != second[name].shape or not np.allclose(
            array, second[name], equal_nan=True
        ):
            raise LexiconError(failure.format(f"the {name}"))


def _played(model: LexiconModel, episodes: int = _EPISODES) -> LexiconModel:
    model.play(episodes)
    return model


def _check_same_seed(build: Build) -> None:
    failure = "Two runs from one seed differ in {}: draw only from game.stream."
    _require_same(_agent_arrays(_played(build())), _agent_arrays(_played(build())), failure)


def _in_python(build: Build, **more: Any) -> LexiconModel:
    """A model that has played `_EPISODES` episodes without compiled code."""
    model = build(**more)
    if model.engine:
        return _played(build(**more, engine="python"))
    for _ in range(_EPISODES):  # our own rules have no engine to choose, and this runs as Python
        LexiconAgent.talk_to(*model.next_pair())
    return model


def _check_engines(build: Build) -> None:
    """Compiled code and Python must give the same run.

    The cases are those in which they tend to differ: newborns and given lexicons have ties, and
    NumPy sorts long rows by another algorithm than short ones.
    """
    failure = (
        "The compiled run and the one in Python differ in {}: look for sorting with ties (give "
        'argsort kind="mergesort"), slices that overlap, `round`, small integer types, sums of '
        "comparisons and whole numbers that overflow."
    )
    births: dict[str, Any] = {"turnover": 0.02, "lessons": 2}
    if any(rule.remembers_partners for rule in build().plan.rules):
        births = {}
    for more in (births, births | {"is_wide": True}, births | {"lexicons": "settled"}):
        compiled = _played(build(**more))
        _require_same(_agent_arrays(compiled), _agent_arrays(_in_python(build, **more)), failure)


def _check_checkpoint_and_fork(build: Build) -> None:
    model = _played(build())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "checkpoint.npz")
        model.save(path)
        code: dict[str, Any] = {} if isinstance(model.rule, str) else {"rule": model.rule}
        others = {"A checkpoint": LexiconModel.load(path, **code), "A fork": model.fork()}
    expected = _agent_arrays(_played(model))
    for what, other in others.items():
        failure = f"{what} goes on differently in {{}}: keep all memory in the rows and the state."
        _require_same(expected, _agent_arrays(_played(other)), failure)


def _check_committed(build: Build) -> None:
    model = build(committed_nodes=[0])
    words = [obj % model.n_words for obj in range(model.n_objects)]
    model = build(committed_nodes=[0], committed_lexicon=words)
    before = _agent_arrays(model, 0)
    said = model.snapshot().likeliest_words[0].tolist()
    if said != words and model.n_words >= model.n_objects and model.plan.layout:
        raise LexiconError(
            f"An agent that is given the words {words} would say {said}: write the rule's "
            "`adopt(game, agent)`, which makes its state agree with its counts."
        )
    failure = "A committed agent has changed in {}: let an agent write only its own, as it learns."
    _require_same(before, _agent_arrays(_played(model), 0), failure)


def _require_matching_frequencies(chances: Any, drawn: list[int], what: str) -> None:
    """Raise if a choice's count is in a far tail of Binomial(len(drawn), its probability)."""
    counts = np.bincount([one for one in drawn if one >= 0], minlength=len(chances))
    chances = np.clip(np.pad(chances, (0, len(counts) - len(chances))), 0, 1)
    tails = (
        stats.binom.cdf(counts, len(drawn), chances),
        stats.binom.sf(counts - 1, len(drawn), chances),
    )
    if chances.any() and (np.minimum(*tails) < _FALSE_ALARM).any():
        raise LexiconError(
            f"The chances of {what} are {chances.round(2).tolist()}, but it drew in the shares "
            f"{(counts / len(drawn)).round(2).tolist()}: make the two agree."
        )


def _check_draws(agent: LexiconAgent, objects: list[int], when: str) -> None:
    for topic in objects:
        chances = agent.speak_chances(topic)
        drawn = [agent.speak(topic) for _ in range(_DRAWS)]
        _require_matching_frequencies(chances, drawn, f"`speak` for object {topic} {when}")
    in_view = np.isin(np.arange(agent.model.n_objects), objects)
    for word in range(min(agent.model.n_words, 8)):
        chances = agent.interpret_chances(word) * in_view
        drawn = [agent.interpret(word, objects) for _ in range(_DRAWS)]
        what = f"`interpret` for word {word} {when}"
        _require_matching_frequencies(chances / (chances.sum() or 1), drawn, what)
        if not chances.any() and "context" in agent._rule.all_heeded and max(drawn) >= 0:
            raise LexiconError(f"The chances of {what} are all 0, but it guessed: declare that.")


def _check_probabilities(build: Build) -> None:
    for episodes in (0, _EPISODES // 10, _EPISODES):
        model = _played(build(), episodes)
        if np.isnan(model.accuracy):
            raise LexiconError("Its accuracy is not a number: look at the chances that it gives.")
        agent, objects = model.population[0], list(range(model.n_objects))
        when = f"after {episodes} episodes"
        with agent.in_situation(partner=model.population[1]):
            _check_draws(agent, objects, when)
        hearer = agent._rule.interpret
        if "context" in agent._rule.all_heeded and callable(hearer.chances) and objects[2:]:
            with agent.in_situation(context=objects[1:3], partner=model.population[-1]):
                _check_draws(agent, objects[1:3], f"{when}, with {objects[1:3]} in view,")


def _sizes(rule: Rule, settings: dict[str, Any], sizes: dict[str, int]) -> dict[str, Any]:
    """Those of `sizes` that the rule's defaults and the settings leave open."""
    given = {**rule.defaults, **settings}
    fixed = {*rule.defaults, *rule.ignores}
    fixed |= {size for size, by in _SET_BY.items() if any(given.get(n) is not None for n in by)}
    if isinstance(in_view := given.get("context_size"), int):
        sizes = sizes | {"n_objects": max(sizes["n_objects"], in_view)}
    return {name: size for name, size in sizes.items() if name not in fixed}


def check_rule(rule: Rule | str, **settings: Any) -> None:
    """Test a rule as the built-in ones are tested, or raise a `LexiconError` that names the fix.

    Its declared probabilities must match its draws, a seed must give the same run again, on either
    `engine`, checkpoints and forks must continue exactly, and committed agents must keep their
    words. It plays small games, at the sizes in the rule's `defaults` where it has any.

    Args:
        rule: A `Rule`, or the name of one of ours.
        **settings: Any of `Settings` to check it under, such as `rule_options` or `speaker`.

    Example:
        >>> from lexicon_abm import Rule, check_rule
        >>> from lexicon_abm.rulekit import random_live_word, strongest_word, with_chances
        >>> @with_chances(strongest_word)  # which is not how it draws
        ... def speak(game, speaker, topic):
        ...     return random_live_word(game, speaker, topic)
        >>> check_rule(Rule(name="careless", speak=speak), engine="python")
        Traceback (most recent call last):
        lexicon_abm.LexiconError: The chances of `speak` ...: make the two agree.
    """
    own = resolve_kinds(Settings(rule=rule).as_dict())[0][0].rule
    usual: dict[str, Any] = {"until": "max-episodes", "rng": 1}
    usual["n_agents"] = max(4, own.fewest_agents)
    if "groups" in own.heeds:
        usual["groups"] = 2

    def build(*, is_wide: bool = False, **more: Any) -> LexiconModel:
        sizes = _sizes(own, settings, _WIDE if is_wide else _SMALL)
        return LexiconModel(rule=rule, **usual | sizes | settings | more)

    checks = (
        _check_probabilities,
        _check_same_seed,
        _check_engines,
        _check_checkpoint_and_fork,
        _check_committed,
    )
    with progress_bar(len(checks), "check", shown=True) as bar, compiling_at_once():
        for check in checks:
            try:
                with warnings.catch_warnings(action="error", category=UnknownBehaviourWarning):
                    check(build)
            except UnknownBehaviourWarning as warning:
                raise LexiconError(str(warning)) from None
            bar.update()
