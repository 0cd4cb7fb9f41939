"""A rule's likelihoods and simulations on one log, as functions of its free parameters."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lexicon_abm._jit.compile_errors import blame
from lexicon_abm._jit.option_table import option_table
from lexicon_abm._jit.user_code import assemble
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError, require_known
from lexicon_abm._utils.named_tuples import named_tuple
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.features.meanings import TABLES
from lexicon_abm.fitting.problem import Range, Values
from lexicon_abm.game import state
from lexicon_abm.game.declared_state import allocate_state
from lexicon_abm.game.engine import is_users
from lexicon_abm.game.options import Option
from lexicon_abm.game.rows import count
from lexicon_abm.game.rule import Rule
from lexicon_abm.game.situation import clear_situation, set_partners
from lexicon_abm.game.state import Game
from lexicon_abm.replay.background import Background
from lexicon_abm.replay.choice_weights import object_weights_of, word_weights_of
from lexicon_abm.replay.episode_arrays import HEARER, N_MOVES, Batch, EpisodeArrays
from lexicon_abm.replay.games import Games
from lexicon_abm.replay.likelihood import make_likelihood_loop
from lexicon_abm.replay.simulated_play import make_simulation_loop
from lexicon_abm.replay.updating import Workspace, new_workspace
from lexicon_abm.simulation.kinds import resolve_kinds
from lexicon_abm.simulation.new_game import empty_game
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.resolving import resolve
from lexicon_abm.simulation.settings import SETTINGS_IN_BRACKETS, Settings

_STEPS_PER_ROW = 25  # a rough cost, from which `assemble` decides whether compiling pays


def _likelihood_steps(game: Game, data: EpisodeArrays, *_: Any) -> int:
    return len(data.topics) * _STEPS_PER_ROW


def _simulation_steps(
    game: Game, data: EpisodeArrays, work: Workspace, lapse: float, runs: int, *_: Any
) -> int:
    return runs * _likelihood_steps(game, data)


class _Part(NamedTuple):
    """Populations of a batch that are replayed in one call, and their fields of the game."""

    data: EpisodeArrays
    fields: dict[str, Any]


class _BatchSetup(NamedTuple):
    """A batch of populations, and the arrays in which it is replayed."""

    batch: Batch
    plan: Plan
    game: Game
    work: Workspace
    parts: list[_Part]


class RuleReplay:
    """Agents who follow one rule, in place of the people of one log.

    Attributes:
        rule: The rule, with any other `speaker` or `hearer` that `fixed` names.
        games: The log.
        ranges: The free parameters, and where to search for each. They are `lapse`, the
            probability of a uniformly random choice, and the options declared as `parameter(...,
            fit=...)`, less those in `fixed`. Methods take their `values` by name.
    """

    def __init__(self, rule: Rule | str, fixed: Mapping[str, Any], games: Games) -> None:
        self.games = games
        self._settings: dict[str, Any] = {"rule": rule}
        self._settings |= {name: fixed[name] for name in SETTINGS_IN_BRACKETS if name in fixed}
        unset = dict.fromkeys(("speaker", "hearer", "rule_options", "kinds"))
        self.rule = rule = resolve_kinds(unset | self._settings)[0][0].rule
        if "features" in rule.defaults:
            raise LexiconError(
                f"The rule {rule.name} needs objects with features and words of symbols, which a "
                "log does not give: choose another."
            )
        if own := sorted(rule.defaults.keys() & {*TABLES, "word_costs"}):
            raise LexiconError(
                f"The rule {rule.name} has a default `{own[0]}`, which does not name the log's "
                "objects or words: take it out, and give read_games the table."
            )
        games.background.require(rule.all_heeded, rule.name)
        if taken := rule.options.keys() & {"lapse", *SETTINGS_IN_BRACKETS}:
            raise LexiconError(
                f"A fit has its own {min(taken)}: rename that option of {rule.name}."
            )
        require_known(
            f"option of {rule.name}", fixed, [*rule.options, "lapse", *SETTINGS_IN_BRACKETS]
        )
        self.ranges: dict[str, Range] = {}
        self._defaults: dict[str, Any] = {}  # for every parameter that `values` leaves out
        for name, default in rule.options.items():
            option = rule.option(name)
            if isinstance(option, Option) and isinstance(option.fit, tuple) and name not in fixed:
                allowed = (option.low, option.high)
                self.ranges[name] = Range(*option.fit, allowed, is_integer=option.kind is int)
            value = option.stored(name, fixed.get(name, default))
            self._defaults[name] = option.kind(value) if isinstance(option, Option) else value
        if "lapse" not in fixed:
            self.ranges["lapse"] = Range(0.0, 1.0, (0, 1))
        self._defaults["lapse"] = checked_number("lapse", fixed.get("lapse", 0), float, 0, 1)
        plan = self._setups[0].plan
        if plan.unused:
            first = next(iter(plan.unused.values()))
            raise LexiconError(f"{first.why}: leave it out of the brackets.")
        self.rule = plan.rules[0]  # the same, with a user's functions bound to their engine
        if plan.settings.engine == "python":  # which the environment may have chosen
            self._settings["engine"] = "python"

    def __getstate__(self) -> dict[str, Any]:
        """Each worker process makes its own arrays and compiled loops."""
        cached = ("_setups", "_likelihood_loop", "_simulation_loop")
        return {name: value for name, value in vars(self).items() if name not in cached}

    def parameters(self, values: Values) -> dict[str, Any]:
        """All parameters, free and fixed, and the settings that were given."""
        given = {
            name: self._settings[name] for name in SETTINGS_IN_BRACKETS if name in self._settings
        }
        return {**self._defaults, **values, **given}

    @property
    def turn_without_chances(self) -> str | None:
        """`speak` or `interpret`, if the likelihood needs its probabilities and it has none."""
        guesses = not self.games.is_simultaneous and self.games.outcomes[:, HEARER].any()
        needed = ("speak", "interpret") if guesses else ("speak",)
        return next((name for name in needed if getattr(self.rule, name).chances is None), None)

    @cached_property
    def _setups(self) -> list[_BatchSetup]:
        setups = []
        for batch in self.games.batches:
            sizes = batch.sizes._asdict()  # and `_parts` puts in the players' own groups
            settings = Settings(**self._settings, **sizes, groups=1, until="max-episodes")
            plan = resolve(settings, lenient=True)
            # Sparse rows would have to return to Python to grow, which the loops here cannot do.
            n_agents, n_objects, n_words, _ = batch.sizes
            owners = self.rule.speak.tracks_owners
            dense = state.allocate(n_agents, n_objects, n_words, sparse=False, owners=owners)
            game = empty_game(plan, plan.n_agents)._replace(**dense)
            game.agents.roles[:] = state.BORN_EMPTY if self.rule.starts_empty else 0
            setups.append(_BatchSetup(batch, plan, game, new_workspace(game), self._parts(batch)))
        return setups

    def _parts(self, batch: Batch) -> list[_Part]:
        """One for each population, if the rule may read tables in that population's numbers."""
        background, heeds, data = self.games.background, self.rule.all_heeded, batch.data
        may_read = heeds or is_users(self.rule) or "utility" in background.given
        if not (background.given and may_read):
            return [_Part(data, Background().in_game(batch.sizes, batch.numberings[0], heeds))]
        return [
            _Part(
                data._replace(starts=data.starts[place : place + 2]),
                background.in_game(batch.sizes, numbering, heeds),
            )
            for place, numbering in enumerate(batch.numberings)
        ]

    def _setups_with(self, values: Values, seed: int) -> Iterator[_BatchSetup]:
        """The setups, with these values as the rule's options and with seeded random streams."""
        given: dict[str, Any] = {**self._defaults, **values}
        options = {name: self.rule.option(name).in_game(given[name]) for name in self.rule.options}
        named, table = named_tuple(options), option_table([options.values()])
        is_resized = any(options[name] != self.rule.options[name] for name in self._size_options)
        for index, (batch, plan, game, work, parts) in enumerate(self._setups):
            arrays = game.state
            if is_resized:
                lengths = options | plan.sizes
                declared = self.rule.state.items()
                layout = {name: (array.lengths(lengths), array.kind) for name, array in declared}
                arrays = allocate_state(game.n_agents, layout)
            game = game._replace(options=named, options_by_kind=table, state=arrays)
            if self.rule.makes_up_words:
                work = work._replace(invention_count=self._invention_count(game, parts[0]))
            game.stream[0] = derive_seed(seed, "replay", index, n_bytes=8)
            yield _BatchSetup(batch, plan, game, work, parts)

    @cached_property
    def _size_options(self) -> list[str]:
        """The options, such as `memory`, that give the shapes of the rule's state."""
        dimensions = {size for array in self.rule.state.values() for size in array.dimensions}
        return [name for name in self.rule.options if name in dimensions]

    def _invention_count(self, game: Game, part: _Part) -> int:
        """The count that the rule gives a new word, found by letting an empty agent speak."""
        sizes = game.n_agents, game.n_objects, game.n_words
        blank = game._replace(**state.allocate(*sizes, sparse=False, owners=False), **part.fields)
        set_partners(blank, 0, 1)
        word = self.rule.speak(blank, 0, 0)
        clear_situation(blank)
        return count(blank, 0, 0, word)

    @cached_property
    def _likelihood_loop(self) -> Any:
        of_guesses = None if self.games.is_simultaneous else self.rule.interpret.chances
        weights = word_weights_of(self.rule.speak), object_weights_of(of_guesses)
        turns = self._setups[0].plan.turns
        return assemble(make_likelihood_loop, *weights, *turns, steps=_likelihood_steps)

    @cached_property
    def _simulation_loop(self) -> Any:
        weights, turns = word_weights_of(self.rule.speak), self._setups[0].plan.turns
        return assemble(make_simulation_loop, weights, *turns, steps=_simulation_steps)

    def _run(self, loop: Any, *arguments: Any) -> None:
        try:
            loop(*arguments)
        except Exception as error:
            blame(f"`rule` {self.rule.name}", error, lambda: loop.function(*arguments))

    def likelihoods(self, values: Values, seed: int) -> Floats:
        """The probability of each scored choice, in the log's order: (1 - lapse) p + lapse / k.

        p is the rule's probability of the choice, and k the number of its alternatives. Missing
        answers and confederates' choices are not scored.
        """
        n_outcomes = self.games.outcomes
        by_rule = np.zeros(n_outcomes.shape)
        for batch, _, game, work, parts in self._setups_with(values, seed):
            of_batch = np.zeros((len(batch.rows), 2))
            for data, fields in parts:
                self._run(self._likelihood_loop, game._replace(**fields), data, work, of_batch)
            by_rule[batch.rows] = of_batch
        lapse = values.get("lapse", self._defaults["lapse"])
        is_scored = n_outcomes > 0
        return np.asarray((1 - lapse) * by_rule[is_scored] + lapse / n_outcomes[is_scored])

    def simulate(self, values: Values, seed: int, runs: int) -> tuple[Floats, Int64s]:
        """For each row of the log: successes / runs, and the last run's words and guess."""
        lapse = float(values.get("lapse", self._defaults["lapse"]))
        n_rows = len(self.games.log)
        success = np.zeros(n_rows)
        last_moves = np.zeros((n_rows, N_MOVES), np.int64)
        for batch, _, game, work, parts in self._setups_with(values, seed):
            played = batch.data._replace(moves=batch.data.moves.copy())
            successes = np.zeros(len(batch.rows), np.int64)
            for data, fields in parts:
                own = game._replace(**fields)
                self._run(self._simulation_loop, own, data, work, lapse, runs, played, successes)
            success[batch.rows] = successes / runs
            last_moves[batch.rows] = played.moves
        return success, last_moves
