"""A rule, with all but its free options fixed, in the places of people."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lexicon_abm._jit.compile_errors import blame
from lexicon_abm._jit.user_code import assemble
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError, require_known
from lexicon_abm._utils.named_tuples import named_tuple
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.fitting.problem import Range, Values
from lexicon_abm.game import state
from lexicon_abm.game.declared_state import allocate_state
from lexicon_abm.game.following import following
from lexicon_abm.game.rerunning import rerunning
from lexicon_abm.game.rows import count
from lexicon_abm.game.rule import Rule
from lexicon_abm.game.script import HEARER, N_MOVES, Cast, Script, new_cast
from lexicon_abm.game.state import Game
from lexicon_abm.game.weighing import weigher_of_objects, weigher_of_words
from lexicon_abm.replay.games import Games
from lexicon_abm.replay.scripts import Batch
from lexicon_abm.simulation.kinds import resolve_kinds
from lexicon_abm.simulation.new_game import empty_game
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.resolving import resolve
from lexicon_abm.simulation.settings import Settings

SETTINGS = ("speaker", "hearer", "resolution", "engine")
_STEPS_A_ROW = 25


def _steps_to_follow(game: Game, script: Script, *_: Any) -> int:
    return len(script.topics) * _STEPS_A_ROW


def _steps_to_rerun(
    game: Game, script: Script, cast: Cast, lapse: float, runs: int, *_: Any
) -> int:
    return runs * _steps_to_follow(game, script)


class _Stage(NamedTuple):
    batch: Batch
    plan: Plan
    game: Game
    cast: Cast


class Players:
    """It is sent to workers before it has played, and each then sets up games of its own."""

    def __init__(self, rule: Rule | str, fixed: Mapping[str, Any], games: Games) -> None:
        self.games = games
        self._settings: dict[str, Any] = {"rule": rule}
        self._settings |= {name: fixed[name] for name in SETTINGS if name in fixed}
        chosen = dict.fromkeys(("speaker", "hearer", "rule_options", "kinds")) | self._settings
        self.rule = own = resolve_kinds(chosen)[0][0].rule
        if "features" in own.defaults:
            raise LexiconError(
                f"The rule {own.name} needs objects with features and words of symbols, which a "
                "log does not give: choose another."
            )
        if taken := own.options.keys() & {"lapse", *SETTINGS}:
            raise LexiconError(f"A fit has its own {min(taken)}: rename that option of {own.name}.")
        require_known(f"option of {own.name}", fixed, [*own.options, "lapse", *SETTINGS])
        self.ranges: dict[str, Range] = {}
        self._usual: dict[str, Any] = {}
        for name, default in own.options.items():
            option = own.option(name)
            if isinstance(option.fit, tuple) and name not in fixed:
                self.ranges[name] = Range(
                    *option.fit, (option.low, option.high), option.kind is int
                )
            value = fixed.get(name, default)
            self._usual[name] = checked_number(name, value, option.kind, option.low, option.high)
        if "lapse" not in fixed:
            self.ranges["lapse"] = Range(0.0, 1.0, (0, 1))
        self._usual["lapse"] = checked_number("lapse", fixed.get("lapse", 0), float, 0, 1)
        plan = self._stages[0].plan
        if plan.unused:
            first = next(iter(plan.unused.values()))
            raise LexiconError(f"{first.why}: leave it out of the brackets.")
        self.rule = plan.rules[0]  # on its engine
        if plan.settings.engine == "python":  # which the environment may have chosen
            self._settings["engine"] = "python"

    def __getstate__(self) -> dict[str, Any]:
        return {n: v for n, v in vars(self).items() if n not in ("_stages", "_follow", "_rerun")}

    def parameters(self, values: Values) -> dict[str, Any]:
        given = {name: self._settings[name] for name in SETTINGS if name in self._settings}
        return {**self._usual, **values, **given}

    @property
    def undeclared(self) -> str | None:
        """A turn whose chances the games call for, and the rule does not give."""
        guesses = not self.games.is_simultaneous and self.games.outcomes[:, HEARER].any()
        turns = ("speak", "interpret") if guesses else ("speak",)
        return next((turn for turn in turns if getattr(self.rule, turn).chances is None), None)

    @cached_property
    def _stages(self) -> list[_Stage]:
        stages = []
        for batch in self.games.batches:
            settings = Settings(**self._settings, **batch.sizes._asdict(), until="max-episodes")
            plan = resolve(settings, lenient=True)
            # Dense rows need no pool, which only Python could grow.
            n_agents, n_objects, n_words, _ = batch.sizes
            owners = self.rule.speak.tracks_owners
            dense = state.allocate(n_agents, n_objects, n_words, sparse=False, owners=owners)
            game = empty_game(plan, plan.n_agents)._replace(**dense)
            game.agents.roles[:] = state.BORN_EMPTY if self.rule.starts_empty else 0
            stages.append(_Stage(batch, plan, game, new_cast(game)))
        return stages

    def _stages_at(self, values: Values, seed: int) -> Iterator[_Stage]:
        options = {name: values.get(name, self._usual[name]) for name in self.rule.options}
        named = named_tuple(options)
        table = np.array([list(options.values())], float)
        for place, (batch, plan, game, cast) in enumerate(self._stages):
            arrays = game.state
            if any(options[name] != self.rule.options[name] for name in self._lengths):
                lengths = options | plan.sizes
                declared = self.rule.state.items()
                layout = {name: (array.lengths(lengths), array.kind) for name, array in declared}
                arrays = allocate_state(game.n_agents, layout)
            game = game._replace(options=named, options_by_kind=table, state=arrays)
            if self.rule.makes_up_words:
                cast = cast._replace(first_count=self._first_count(game))
            game.stream[0] = derive_seed(seed, "replay", place, n_bytes=8)
            yield _Stage(batch, plan, game, cast)

    @cached_property
    def _lengths(self) -> list[str]:
        """The options that the shapes of the rule's state depend on."""
        sides = {side for array in self.rule.state.values() for side in np.ravel(array.shape)}
        return [name for name in self.rule.options if name in sides]

    def _first_count(self, game: Game) -> int:
        """Asked of the rule, by letting an agent who knows nothing speak."""
        blank = game._replace(
            **state.allocate(1, game.n_objects, game.n_words, sparse=False, owners=False)
        )
        return count(blank, 0, 0, self.rule.speak(blank, 0, 0))

    @cached_property
    def _follow(self) -> Any:
        of_guesses = None if self.games.is_simultaneous else self.rule.interpret.chances
        weighers = weigher_of_words(self.rule.speak), weigher_of_objects(of_guesses)
        return assemble(following, *weighers, *self._stages[0].plan.turns, steps=_steps_to_follow)

    @cached_property
    def _rerun(self) -> Any:
        weigh = weigher_of_words(self.rule.speak)
        return assemble(rerunning, weigh, *self._stages[0].plan.turns, steps=_steps_to_rerun)

    def _call(self, function: Any, *arguments: Any) -> None:
        try:
            function(*arguments)
        except Exception as error:
            blame(f"`rule` {self.rule.name}", error, lambda: function.function(*arguments))

    def chances(self, values: Values, seed: int) -> Floats:
        """For each scored choice, the chance of it, where agents live their people's histories."""
        outcomes = self.games.outcomes
        chances = np.zeros(outcomes.shape)
        for batch, _, game, cast in self._stages_at(values, seed):
            own = np.zeros((len(batch.rows), 2))
            self._call(self._follow, game, batch.script, cast, own)
            chances[batch.rows] = own
        lapse = values.get("lapse", self._usual["lapse"])
        is_scored = outcomes > 0
        return np.asarray((1 - lapse) * chances[is_scored] + lapse / outcomes[is_scored])

    def rerun(self, values: Values, seed: int, runs: int) -> tuple[Floats, Int64s]:
        """For each row, the share of runs in which it succeeded; and the last run's moves."""
        lapse = float(values.get("lapse", self._usual["lapse"]))
        n_rows = len(self.games.log)
        success = np.zeros(n_rows)
        last = np.zeros((n_rows, N_MOVES), np.int64)
        for batch, _, game, cast in self._stages_at(values, seed):
            moves = batch.script.moves.copy()
            wins = np.zeros(len(batch.rows), np.int64)
            self._call(self._rerun, game, batch.script, cast, lapse, runs, moves, wins)
            success[batch.rows] = wins / runs
            last[batch.rows] = moves
        return success, last
