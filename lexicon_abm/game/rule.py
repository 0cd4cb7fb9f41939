"""What a rule is: a few small functions, and a few facts about them."""

import keyword
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import Field, dataclass, field
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._utils.arrays import Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.game.by_counts import strongest_object, strongest_word
from lexicon_abm.game.chances import Chooser, Declared, Interpret, Speak
from lexicon_abm.game.contexts import ChooseTopic, any_topic
from lexicon_abm.game.declared_state import AgentHook, State
from lexicon_abm.game.options import AnyOption, ArrayOption, Option, option_of
from lexicon_abm.game.situation import checked_heeds
from lexicon_abm.game.state import NONE, Game
from lexicon_abm.game.structure import Derive


class Episode(NamedTuple):
    """What passed between a speaker and one hearer. Agents, objects and words count from 0.

    Attributes:
        speaker: The speaker's index.
        hearer: The hearer's index.
        context: The objects in view.
        topic: The object that the speaker named.
        word: The word said.
        heard: The word heard, which differs only under `noise`.
        guess: The object that the hearer chose, or `NONE`, which equals -1 and is no index.
        reply: The hearer's own word where both speak at once, and otherwise `NONE`.
        others_agree: In a group, whether all the other hearers hold the word for the topic. Where
            both speak at once, whether their words match.
        reward: What the guess earns, by `utility`. By default 1 if it is right, and otherwise 0.
    """

    speaker: int
    hearer: int
    context: Int64s
    topic: int
    word: int
    heard: int  # differs from `word` only under noise
    guess: int  # NONE if the hearer made none
    reply: int = NONE  # what the hearer said, where both speak at once
    others_agree: bool = True  # whether all other hearers hold the word, or the reply matches
    reward: float = math.nan  # which an agent's methods fill in


def _replace_in_episode(episode: Episode, /, **changes: Any) -> Episode:
    """A copy with another topic or guess does not keep the old one's reward."""
    stale: dict[str, Any] = {"reward": math.nan} if changes.keys() & {"topic", "guess"} else {}
    if "reward" in changes:  # a new object, since the played one's own would pass for stale
        changes["reward"] += 0.0
    return Episode(**episode._asdict() | stale | changes)


Episode._replace = Episode.__replace__ = _replace_in_episode  # type: ignore[assignment, attr-defined, method-assign]


Learn = Callable[[Game, Episode], None]
FUNCTIONS = ("speak", "interpret", "learn_as_speaker", "learn_as_hearer", "at_birth", "adopt")


class Turns(NamedTuple):
    """The functions that take an agent's turns in an episode or a birth."""

    speak: Speak
    interpret: Interpret
    learn_as_speaker: Learn
    learn_as_hearer: Learn
    at_birth: AgentHook
    choose_topic: ChooseTopic


class IgnoringTheGuess(Declared):
    """A decorator for a `learn_as_hearer` that reads neither `episode.guess` nor its `reward`.

    A newborn then makes no guesses in its lessons, which saves time.

    Attributes:
        given: The function.
    """


@compilable
def learn_nothing(game: Game, episode: Episode) -> None:
    """Leave the rows as they are."""


@compilable
def do_nothing(game: Game, agent: int) -> None:
    """Leave the agent as it is."""


@dataclass(frozen=True, kw_only=True)
class Rule:
    """How agents speak, interpret and learn.

    A function that is left out is the basic one: say the strongest word, guess the strongest
    object, learn nothing. An agent may write only its own state, and only as it learns.
    `rulekit` says what compiled functions may contain.

    Attributes:
        name: What results call the rule.
        speak: `speak(game, speaker, topic)` returns a word.
        interpret: `interpret(game, hearer, word, context)` returns an object, or `NONE`.
        learn_as_speaker: `learn_as_speaker(game, episode)` runs before the hearer learns.
        learn_as_hearer: `learn_as_hearer(game, episode)` runs for each hearer.
        heeds: What its functions read of the situation: any of "context", "partner", "groups"
            and "neighbors". See `context_of`, `partner_of`, `group_of` and `neighbor` in `rulekit`.
        state: The arrays that each agent keeps beside its rows, by name.
        at_birth: `at_birth(game, agent)` runs for founders and newborns, once rows and `state` are
            filled.
        adopt: `adopt(game, agent)` makes the `state` agree with rows that an agent has been given,
            as by `lexicons`. `check_rule` requires it of a rule that speaks from its state.
        derive: `derive(features, symbols)` returns arrays and numbers by name, worked out once in
            plain Python. All agents find them as `game.structure.NAME`, and a `State`'s shape may
            name a number.
        freezes: Whether a row with one live word can never change again. This holds for any
            rule that changes rows by `move` alone, and never with `starts_empty` or `state`.
        starts_empty: Whether rows begin with no words, rather than with random counts.
        invents: Whether, if so, speakers make up words. If not, an empty row says any word. A
            `speak` of your own has to call `invent` itself.
        keeps_counts: False if all that an agent knows is in its `state`. Its rows are then empty.
        defaults: The rule's own defaults for the game's sizes, its structure and `until`. `n_words`
            and `context_size` may be "n_objects".
        ignores: The sizes that mean nothing to it, and that stay at its defaults.
        fewest_agents: The smallest population in which its default options work.
        needs_max_episodes: Whether its runs have no end, and would take hours to the usual cap.
        options: The rule's own numbers, arrays and named choices: for each name a default, or a
            `parameter` with bounds or choices. Users change them with `rule_options`, and the
            functions read `game.options.NAME`.
        bounds: What those `parameter`s declared. A rule that is varied with `replace` keeps it.

    Example:
        >>> from lexicon_abm import LexiconModel, Rule
        >>> from lexicon_abm.rulekit import move, random_live_word
        >>> def shown(game, episode):  # the hearer is told the topic
        ...     other = random_live_word(game, episode.hearer, episode.topic)
        ...     move(game, episode.hearer, episode.topic, other, episode.heard)
        >>> pointing = Rule(name="pointing", learn_as_hearer=shown)
        >>> model = LexiconModel(rule=pointing, resolution=20, engine="python", rng=1)
        >>> model.run_model()
        >>> print(model.stop_reason, model.agreement)
        frozen 1.0
    """

    name: str
    speak: Any = strongest_word  # a plain function becomes a `Chooser` with no chances
    interpret: Any = strongest_object
    learn_as_speaker: Learn = learn_nothing
    learn_as_hearer: Learn = learn_nothing
    heeds: Sequence[str] = field(default=(), compare=False)
    state: Mapping[str, State] = field(default_factory=dict)
    at_birth: AgentHook = do_nothing
    adopt: AgentHook = do_nothing
    derive: Derive | None = None
    freezes: bool = True
    starts_empty: bool = False
    invents: bool = True
    keeps_counts: bool = True
    defaults: Mapping[str, Any] = field(default_factory=dict)
    ignores: tuple[str, ...] = ()
    fewest_agents: int = 2
    needs_max_episodes: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)
    bounds: Mapping[str, AnyOption] = field(default_factory=dict)

    def __post_init__(self) -> None:
        assign = partial(object.__setattr__, self)
        for name in FUNCTIONS:
            if not callable(getattr(self, name)):
                raise LexiconError(f"The rule {self.name} needs a function as `{name}`, or none.")
        for name, array in self.state.items():
            if not (name.isidentifier() and name[0] != "_") or keyword.iskeyword(name):
                raise LexiconError(f"{name!r} cannot name a rule's state: use a variable's name.")
            if not isinstance(array, State):
                raise LexiconError(f"Declare the state {name} as State(shape), not {array!r}.")
        for name in ("speak", "interpret"):
            if not isinstance(getattr(self, name), Chooser):
                assign(name, Chooser(getattr(self, name)))
        assign("heeds", checked_heeds(self.heeds))
        self._separate_bounds()
        if not self.keeps_counts:
            assign("starts_empty", True)
            assign("invents", False)
        if self.starts_empty or self.state:
            assign("freezes", False)

    def _separate_bounds(self) -> None:
        """Leave only the defaults in `options`, and move what else was declared to `bounds`."""
        defaults, bounds = {}, dict(self.bounds)
        for name, declared in self.options.items():
            is_parameter = isinstance(declared, Field)
            if is_parameter or not (name in bounds or isinstance(declared, Real)):
                bounds[name] = option_of(name, declared)
            defaults[name] = declared.default if is_parameter else declared
            if isinstance(bounds.get(name), ArrayOption):
                defaults[name] = bounds[name].stored(name, defaults[name])
        object.__setattr__(self, "options", defaults)
        object.__setattr__(self, "bounds", bounds)

    @property
    def makes_up_words(self) -> bool:
        return self.starts_empty and self.invents

    @property
    def all_heeded(self) -> set[str]:
        """`heeds`, with what its speaker and hearer declare."""
        reads_context = self.speak.heeds_context or self.interpret.heeds_context
        return {*self.heeds, *["context"] * reads_context}

    @property
    def remembers_partners(self) -> bool:
        """Whether it heeds its partner, and has state for each other agent."""
        by_agent = any("n_agents" in array.dimensions for array in self.state.values())
        return by_agent and "partner" in self.heeds

    def option(self, name: str) -> AnyOption:
        return self.bounds.get(name, Option())

    @property
    def turns(self) -> Turns:
        own = self.speak, self.interpret, self.learn_as_speaker, self.learn_as_hearer, self.at_birth
        bare = (f.function if isinstance(f, Declared) else f for f in own)
        return Turns._make((*bare, any_topic))
