"""Both at once: two partners name the topic, and only then hear each other."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import as_guess
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import Feature, Hooks, Slot
from lexicon_abm.features.run import Run
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.contexts import draw_context, drawn_context
from lexicon_abm.game.episode import AfterEpisode, check_pair, count_episode, hear, learn, say
from lexicon_abm.game.rule import Episode, Turns
from lexicon_abm.game.schedulers import Contacts
from lexicon_abm.game.situation import clear_situation, set_context, set_partners
from lexicon_abm.game.state import LAST_HEARD_BACK, NONE, Game


@dataclass(frozen=True, kw_only=True)
class ExchangeSettings(Section):
    _title = "Meetings"

    exchange: str = setting(
        "speaker-hearer",
        str,
        "Exchange",
        "Whether one speaks and the other guesses, or both name the topic at once.",
        choices=("speaker-hearer", "simultaneous"),
    )

    @staticmethod
    def _resolve(draft: Draft) -> None:
        if draft["exchange"] == "simultaneous":
            draft.turn_on(BothAtOnce, "exchange")
            if draft["utility"] is not None:
                raise LexiconError(
                    "`utility` rewards a guess, and in a simultaneous `exchange` nobody guesses: "
                    "give only one."
                )


@compilable
def meet_at_once(
    game: Game,
    contacts: Contacts,
    turns: Turns,
    after: AfterEpisode,
    data: Any,
    first: int,
    second: int,
) -> Episode:
    """Each learns as speaker and as hearer. A match counts as a right guess, and else as none."""
    check_pair(game, first, second)
    topic = draw_context(game, turns.choose_topic(game, first))
    context = drawn_context(game)
    set_context(game, context)
    set_partners(game, first, second)
    word, reply = say(game, turns, first, topic), say(game, turns, second, topic)
    heard, heard_back = hear(game, word), hear(game, reply)
    match = heard == reply and heard_back == word
    guess, reward = as_guess(topic if match else NONE), 1.0 * match
    episode = Episode(first, second, context, topic, word, heard, guess, reply, match, reward)
    answer = Episode(second, first, context, topic, reply, heard_back, guess, word, match, reward)
    learn(game, turns, episode)
    learn(game, turns, answer)
    clear_situation(game)
    count_episode(game, int(match))
    game.counters[LAST_HEARD_BACK] = heard_back
    after(game, contacts, episode, data)
    return episode


class BothAtOnce(Feature):
    name = "simultaneous"
    allows_freezing = True
    fills = (Slot.MEETING,)
    speakers_hear = True
    extra_cost = 1.0

    def hooks(self, run: Run) -> Hooks:
        return Hooks(meet=meet_at_once)
