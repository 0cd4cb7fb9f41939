"""Plays one episode, and explains it in five stages with the two agents' tables."""

from collections.abc import Hashable
from html import escape
from typing import Any, NamedTuple

import numpy as np
import solara

from lexicon_abm._utils.arrays import Floats
from lexicon_abm.game.rule import Episode
from lexicon_abm.game.state import NONE
from lexicon_abm.game.structure import Labels
from lexicon_abm.model import LexiconModel
from lexicon_abm.model.agent import LexiconAgent

STAGES = ("Context", "Topic", "Word", "Guess", "Learning")
_TOPIC, _WORD, _GUESS, _LEARNING = range(1, 5)
_MAX_ROWS, _MAX_WORDS, _MAX_MOVES = 8, 8, 3
_COUNTS, _SAYING, _GUESSING = (
    "counts",
    "chance (%) of saying each word",
    "chance (%) of taking a word for each object, if all were in view",
)


def _format(number: float) -> str:
    if np.isnan(number):
        return "?"
    return f"{number:,.0f}" if number.is_integer() else f"{number:.4g}" if number > 0.01 else "≈0"


class Participant(NamedTuple):
    """The speaker or the hearer of an episode.

    Attributes:
        unit: What `before` and `after` hold: counts, or probabilities in percent.
        before: Its table of objects by words before the episode; `after` likewise.
        state_changed: Whether its counts or its rule's state have changed at all.
    """

    role: str
    node: Hashable
    committed: bool
    unit: str
    before: Floats
    after: Floats
    state_changed: bool

    @property
    def moved(self) -> Floats:
        moved: Floats = np.nan_to_num(abs(self.after - self.before))
        return moved * (moved > 1e-9)

    def describe_changes(self, labels: Labels) -> str:
        if self.committed:
            return f"The {self.role} is committed, and learns nothing."
        moves, cells = [], sorted(np.argwhere(self.moved).tolist(), key=self._largest_change_first)
        for obj, word in cells[:_MAX_MOVES]:
            before, after = self.before[obj, word], self.after[obj, word]
            change = f"{after - before:+,.0f}"
            if self.unit != _COUNTS:
                change = f"from {_format(before)}% to {_format(after)}%"
            moves.append(f"{change} for word {labels.words[word]} and object {labels.objects[obj]}")
        if cells[_MAX_MOVES:]:
            moves.append(f"and {len(cells) - _MAX_MOVES:,} more")
        still = "its memory changes, but not its table" if self.state_changed else "no change"
        return f"The {self.role}: {'; '.join(moves) or still}."

    def _largest_change_first(self, cell: list[int]) -> float:
        return -round(abs(float(self.after[*cell] - self.before[*cell])), 9)


class EpisodeRecord(NamedTuple):
    """The record of one episode, from which it is explained."""

    number: int
    episode: Episode
    labels: Labels
    speaker: Participant
    hearer: Participant
    is_made_up: bool  # the speaker's word
    is_in_a_meeting: bool

    @property
    def is_simultaneous(self) -> bool:
        return self.episode.reply != NONE


def _unit(agent: LexiconAgent, *, speaks: bool) -> str:
    """What to show of an agent: its counts if it chooses by them, or else its probabilities."""
    rule = agent._rule
    chances = (rule.speak if speaks else rule.interpret).chances
    if rule.keeps_counts and not (rule.state and callable(chances)):
        return _COUNTS
    return _SAYING if speaks else _GUESSING


def _strengths(agent: LexiconAgent, unit: str) -> Floats:
    """The agent's table of objects by words, in this unit."""
    if unit == _COUNTS:
        return agent.counts.astype(float)
    if unit == _SAYING:
        return 100 * np.array([agent.speak_chances(obj) for obj in range(agent.model.n_objects)])
    return 100 * np.array([agent.interpret_chances(word) for word in range(agent.model.n_words)]).T


def _state_bytes(agent: LexiconAgent) -> list[bytes]:
    return [array.tobytes() for array in (agent.counts, *vars(agent.rule_state).values())]


def play_slowly(model: LexiconModel) -> EpisodeRecord:
    """Play the run's next episode, the very one that the compiled loop would have played."""
    settings, pair, sides = model.plan.settings, model.next_pair(), []
    units = (
        _unit(pair[0], speaks=True),
        _unit(pair[1], speaks=settings.exchange == "simultaneous"),
    )
    earlier = [
        (_strengths(one, unit), _state_bytes(one)) for one, unit in zip(pair, units, strict=True)
    ]
    episode = pair[0].talk_to(pair[1])

    def widened(held: Floats) -> Floats:  # since words may have been invented
        return np.pad(held, ((0, 0), (0, model.n_words - held.shape[1])))

    for role, agent, unit, (held, memory) in zip(
        ("speaker", "hearer"), pair, units, earlier, strict=True
    ):
        before, after = widened(held), widened(_strengths(agent, unit))
        state_changed = memory != _state_bytes(agent)
        sides.append(
            Participant(role, agent.node, agent.committed, unit, before, after, state_changed)
        )
    speaker, hearer = sides
    invents = pair[0]._rule.makes_up_words
    is_made_up = invents and not speaker.before[episode.topic].any()
    is_in_a_meeting = settings.group_size > 2 or settings.meetings is not None
    labels = model.simulation.labels
    return EpisodeRecord(
        model.episodes, episode, labels, speaker, hearer, is_made_up, is_in_a_meeting
    )


def _outcome(record: EpisodeRecord) -> str:
    episode, (objects, words) = record.episode, record.labels
    if record.is_simultaneous:
        verdict = "a match" if episode.others_agree else "no match, as they hear it"
        verdict = "no match" if episode.reply != episode.heard else verdict
        return f"At the same time, the hearer says word {words[episode.reply]}: {verdict}."
    if episode.guess == NONE:
        return "The hearer knows that word for nothing in view, and makes no guess."
    verdict = "right" if episode.guess == episode.topic else "wrong"
    return f"The hearer guesses object {objects[episode.guess]}, which is {verdict}."


def narrate(record: EpisodeRecord) -> list[str]:
    """A sentence or two for each of the stages."""
    _, episode, labels, speaker, hearer, *_ = record
    objects, words = labels
    in_view = ", ".join(str(objects[obj]) for obj in sorted(episode.context))
    said = f"The speaker says word {words[episode.word]}"
    if record.is_made_up:
        said += ", made up on the spot"
    if episode.heard != episode.word:
        said += f", but the hearer hears word {words[episode.heard]}"
    first, second = (f"{side.node}{' (committed)' * side.committed}" for side in (speaker, hearer))
    if record.is_in_a_meeting:
        second += ", and to any others at their meeting, who are not shown"
    who = "Both have" if record.is_simultaneous else "The speaker has"
    return [
        f"Agent {first} speaks to agent {second}. Objects in view: {in_view}.",
        f"{who} object {objects[episode.topic]} in mind.",
        f"{said}.",
        _outcome(record),
        f"{speaker.describe_changes(labels)} {hearer.describe_changes(labels)}",
    ]


def _shown(record: EpisodeRecord) -> tuple[list[int], list[int], str]:
    """The objects and words that matter most, of those that fit, and what is left out."""
    _, episode, _, speaker, hearer, *_ = record
    moved = speaker.moved + hearer.moved
    first = [episode.topic, episode.guess, *episode.context, *np.flatnonzero(moved.any(axis=1))]
    objects = [obj for obj in dict.fromkeys(first) if obj != NONE]
    strength = np.nan_to_num(speaker.before + hearer.before)[objects[:_MAX_ROWS]].max(axis=0)
    held = np.argsort(-strength, kind="stable")[: np.count_nonzero(strength)]
    most_moved = np.argsort(-moved.max(axis=0), kind="stable")[: moved.any(axis=0).sum()]
    first = [episode.word, episode.heard, episode.reply, *most_moved, *held]
    words = [word for word in dict.fromkeys(first) if word != NONE]
    left_out = [
        f"Left out: {len(listed) - most:,} more {what}."
        for listed, most, what in (
            (objects, _MAX_ROWS, "objects in view or changed"),
            (words, _MAX_WORDS, "words that these two hold"),
        )
        if len(listed) > most
    ]
    return sorted(objects[:_MAX_ROWS]), sorted(words[:_MAX_WORDS]), " ".join(left_out)


def _table(record: EpisodeRecord, side: Participant, stage: int) -> str:
    episode, labels, (objects, words, _) = record.episode, record.labels, _shown(record)
    notes = {episode.topic: "topic"} if stage >= _TOPIC else {}
    if side is record.speaker:
        marked = {(episode.topic, episode.word)} if stage >= _WORD else set()
    elif record.is_simultaneous:
        marked = {(episode.topic, episode.reply)} if stage >= _GUESS else set()
    else:
        marked = {(obj, episode.heard) for obj in episode.context if stage >= _GUESS}
        notes = {episode.guess: "guess"} if stage >= _GUESS else {}
    moved = side.moved

    def cell(obj: int, word: int) -> str:
        before, after = side.before[obj, word], side.after[obj, word]
        text = _format(before)
        if stage >= _LEARNING and moved[obj, word]:
            kind, arrow = ("up", "▲") if after > before else ("down", "▼")
            text += f"<div class='lexicon-{kind}'>{arrow} to {_format(after)}</div>"
        return f"<td class='{'lexicon-marked' * ((obj, word) in marked)}'>{text}</td>"

    def row(obj: int) -> str:
        note = notes.get(obj, "in view" if obj in episode.context else "unseen")
        name = escape(f"{labels.objects[obj]} ({note})")
        return f"<tr><th>{name}</th>{''.join(cell(obj, word) for word in words)}</tr>"

    heading = "".join(f"<th>{escape(str(labels.words[word]))}</th>" for word in words)
    return f"<tr><th>object \\ word</th>{heading}</tr>{''.join(map(row, objects))}"


@solara.component
def EpisodeView(record: EpisodeRecord, stage: int) -> Any:
    parts, tables = [], []
    for place, (name, sentence) in enumerate(zip(STAGES, narrate(record), strict=True)):
        line = [
            solara.Text(f"{place + 1}. {name}", classes=["lexicon-stage-name"]),
            solara.Text(sentence if place <= stage else ""),
        ]
        parts.append(solara.Div(line, classes=["lexicon-stage", "lexicon-now" * (place == stage)]))
    for side in (record.speaker, record.hearer):
        title = solara.Text(f"The {side.role}'s {side.unit}", classes=["lexicon-title"])
        table = solara.HTML("table", _table(record, side, stage), classes=["lexicon-counts"])
        tables.append(solara.Div([title, table]))
    both = solara.Div(tables, classes=["lexicon-sides"])
    return solara.Div([*parts, both, _shown(record)[2]], classes=["lexicon-episode"])
