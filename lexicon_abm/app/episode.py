"""One episode, told a stage at a time."""

from collections.abc import Hashable
from html import escape
from typing import Any, NamedTuple

import numpy as np
import solara

from lexicon_abm._utils.arrays import Int32s
from lexicon_abm.agents import LexiconAgent
from lexicon_abm.features.labels import Labels
from lexicon_abm.game.rule import Episode
from lexicon_abm.game.state import NONE
from lexicon_abm.model import LexiconModel

STAGES = ("Context", "Topic", "Word", "Guess", "Learning")
_TOPIC, _WORD, _GUESS, _LEARNING = range(1, 5)
_MAX_ROWS, _MAX_WORDS, _MAX_MOVES = 10, 10, 6


class Side(NamedTuple):
    role: str
    node: Hashable
    committed: bool
    unit: str  # of `before` and `after`
    before: Int32s
    after: Int32s
    changed_state: list[str]
    replaced: bool

    def describe_changes(self, labels: Labels) -> str:
        if self.replaced:
            return f"The {self.role} is then replaced by a newborn."
        if self.committed:
            return f"The {self.role} is committed, and learns nothing."
        change = self.after - self.before
        moves = [
            f"{change[obj, word]:+,} for word {labels.words[word]} and object {labels.objects[obj]}"
            for obj, word in np.argwhere(change)
        ]
        if len(moves) > _MAX_MOVES:
            moves[_MAX_MOVES:] = [f"and {len(moves) - _MAX_MOVES} more"]
        moves += [f"a change in its {name}" for name in self.changed_state]
        return f"The {self.role}: {'; '.join(moves) or 'no change'}."


class Replay(NamedTuple):
    number: int
    episode: Episode
    labels: Labels
    speaker: Side
    hearer: Side


def _held(agent: LexiconAgent) -> tuple[str, Int32s]:
    if agent.model.simulation.roster.keeps_counts[agent.index]:
        return "Counts", agent.counts
    return "Chances (%)", np.nan_to_num(100 * agent.verbalization).round().astype(int)


def play_slowly(model: LexiconModel) -> Replay:
    """Play the run's next episode, the very one that the compiled loop would have played."""
    pair, sides = model.next_pair(), []
    earlier = [(*_held(agent), vars(agent.rule_state)) for agent in pair]
    episode = pair[0].talk_to(pair[1])
    for role, agent, (unit, held, state) in zip(("speaker", "hearer"), pair, earlier, strict=True):
        before = np.pad(held, ((0, 0), (0, model.n_words - held.shape[1])))  # words may grow
        is_new, now = agent.age == 0, vars(agent.rule_state)
        after = before if is_new else _held(agent)[1]  # a newborn's rows are no learning
        changed = [name for name in state if not np.array_equal(state[name], now[name])]
        sides.append(Side(role, agent.node, agent.committed, unit, before, after, changed, is_new))
    return Replay(model.episodes, episode, model.simulation.labels, *sides)


def narrate(replay: Replay) -> list[str]:
    """A sentence or two for each of the stages."""
    _, episode, labels, speaker, hearer = replay
    objects, words = labels
    in_view = ", ".join(str(objects[obj]) for obj in sorted(episode.context))
    said = f"The speaker says word {words[episode.word]}"
    if not speaker.before[episode.topic].any():
        said += ", made up on the spot"
    if episode.heard != episode.word:
        said += f", but the hearer hears word {words[episode.heard]}"
    verdict = "right" if episode.guess == episode.topic else "wrong"
    first, second = (f"{side.node}{' (committed)' * side.committed}" for side in (speaker, hearer))
    return [
        f"Agent {first} speaks to agent {second}. Objects in view: {in_view}.",
        f"The speaker has object {objects[episode.topic]} in mind.",
        f"{said}.",
        "The hearer knows that word for nothing in view, and makes no guess."
        if episode.guess == NONE
        else f"The hearer guesses object {objects[episode.guess]}, which is {verdict}.",
        f"{speaker.describe_changes(labels)} {hearer.describe_changes(labels)}",
    ]


def _shown(replay: Replay) -> tuple[list[int], list[int], str]:
    """The objects and words that matter most, of those that fit, and what is left out."""
    _, episode, _, speaker, hearer = replay
    moved = (speaker.after != speaker.before) | (hearer.after != hearer.before)
    first = [episode.topic, episode.guess, *episode.context, *np.flatnonzero(moved.any(axis=1))]
    objects = [obj for obj in dict.fromkeys(first) if obj != NONE]
    strength = (speaker.before + hearer.before)[objects[:_MAX_ROWS]].max(axis=0)
    held = np.argsort(-strength, kind="stable")[: np.count_nonzero(strength)]
    first = [episode.word, episode.heard, *np.flatnonzero(moved.any(axis=0)), *held]
    words = list(dict.fromkeys(first))
    left_out = [
        f"Left out: {len(listed) - most:,} more {what}."
        for listed, most, what in (
            (objects, _MAX_ROWS, "objects in view or changed"),
            (words, _MAX_WORDS, "words that these two hold"),
        )
        if len(listed) > most
    ]
    return sorted(objects[:_MAX_ROWS]), sorted(words[:_MAX_WORDS]), " ".join(left_out)


def _table(replay: Replay, side: Side, stage: int) -> str:
    episode, labels, (objects, words, _) = replay.episode, replay.labels, _shown(replay)
    if side is replay.speaker:
        marked = {(episode.topic, episode.word)} if stage >= _WORD else set()
        notes = {episode.topic: "topic"} if stage >= _TOPIC else {}
    else:
        marked = {(obj, episode.heard) for obj in episode.context if stage >= _GUESS}
        notes = {episode.guess: "guess"} if stage >= _GUESS else {}

    def cell(obj: int, word: int) -> str:
        before, after = side.before[obj, word], side.after[obj, word]
        text = f"{before:,}"
        if stage >= _LEARNING and after != before:
            kind, arrow = ("up", "▲") if after > before else ("down", "▼")
            text += f"<div class='lexicon-{kind}'>{arrow} {after:,}</div>"
        return f"<td class='{'lexicon-marked' * ((obj, word) in marked)}'>{text}</td>"

    def row(obj: int) -> str:
        note = notes.get(obj, "in view" if obj in episode.context else "out of view")
        name = escape(f"object {labels.objects[obj]} ({note})")
        return f"<tr><th>{name}</th>{''.join(cell(obj, word) for word in words)}</tr>"

    heading = "".join(f"<th>word {escape(str(labels.words[word]))}</th>" for word in words)
    return f"<tr><th></th>{heading}</tr>{''.join(map(row, objects))}"


@solara.component
def EpisodeView(replay: Replay, stage: int) -> Any:
    parts = [solara.Text(f"Episode {replay.number:,}", classes=["lexicon-title"])]
    for place, (name, sentence) in enumerate(zip(STAGES, narrate(replay), strict=True)):
        line = [
            solara.Text(f"{place + 1}. {name}", classes=["lexicon-stage-name"]),
            solara.Text(sentence if place <= stage else ""),
        ]
        parts.append(solara.Div(line, classes=["lexicon-stage", "lexicon-now" * (place == stage)]))
    for side in (replay.speaker, replay.hearer):
        title = f"{side.unit} of the {side.role}, agent {side.node}"
        parts.append(solara.Text(title, classes=["lexicon-title"]))
        parts.append(solara.HTML("table", _table(replay, side, stage), classes=["lexicon-counts"]))
    return solara.Div([*parts, _shown(replay)[2]], classes=["lexicon-episode"])
