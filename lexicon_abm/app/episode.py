"""Explains one episode in five stages, with the two agents' tables."""

from html import escape
from typing import Any

import numpy as np
import solara

from lexicon_abm._utils.plurals import counted
from lexicon_abm.app.episode_record import COUNTS, Births, EpisodeRecord, Participant
from lexicon_abm.app.pragmatics import Reasoning
from lexicon_abm.game.state import NONE
from lexicon_abm.game.structure import Labels

STAGES = ("Context", "Topic", "Word", "Guess", "Learning")
_TOPIC, _WORD, _GUESS, _LEARNING = range(1, 5)
_MAX_ROWS, _MAX_WORDS, _MAX_MOVES, _MAX_LESSONS = 8, 8, 3, 5


def _format(number: float) -> str:
    if np.isnan(number):
        return "?"
    return f"{number:,.0f}" if number.is_integer() else f"{number:.4g}" if number > 0.01 else "≈0"


def _first_of(parts: list[str], most: int) -> str:
    more = [f"and {len(parts) - most:,} more"] if parts[most:] else []
    return "; ".join([*parts[:most], *more])


def _describe_changes(side: Participant, labels: Labels) -> str:
    if not side.learns:
        why = "is committed" if side.committed else "is past its learning age"
        return f"The {side.role} {why}, and learns nothing."
    moves, moved = [], side.moved.round(9)
    for obj, word in sorted(np.argwhere(moved).tolist(), key=lambda cell: -moved[*cell]):
        before, after = side.before[obj, word], side.after[obj, word]
        change = f"{after - before:+,.0f}"
        if side.unit != COUNTS:
            change = f"from {_format(before)}% to {_format(after)}%"
        moves.append(f"{change} for word {labels.words[word]} and object {labels.objects[obj]}")
    still = "its memory changes, but not its table" if side.state_changed else "no change"
    return f"The {side.role}: {_first_of(moves, _MAX_MOVES) or still}."


def _describe_births(births: Births, labels: Labels) -> str:
    who = f"agent {births.node} is replaced by a newborn"
    if births.number > 1:
        who = f"{births.number:,} agents are replaced by newborns. One is agent {births.node}"
    lessons = [
        f"word {labels.words[one.heard]} for object {labels.objects[one.topic]} from agent {node}"
        for node, one in births.lessons
    ]
    heard = f", who hears {counted(births.n_lessons, 'lesson')}" if births.n_lessons else ""
    return f"First, {who}{heard}{': ' * bool(lessons)}{_first_of(lessons, _MAX_LESSONS)}. "


def _outcome(record: EpisodeRecord) -> str:
    episode, (objects, words) = record.episode, record.labels
    if record.is_simultaneous:
        verdict = "a match" if episode.others_agree else "no match, as they hear it"
        verdict = "no match" if episode.reply != episode.heard else verdict
        return f"At the same time, the hearer says word {words[episode.reply]}: {verdict}."
    told = "The hearer knows that word for nothing in view, and makes no guess."
    if episode.guess != NONE:
        verdict = "right" if episode.guess == episode.topic else "wrong"
        told = f"The hearer guesses object {objects[episode.guess]}, which is {verdict}."
        if episode.reward != (episode.guess == episode.topic):
            told += f" It earns {episode.reward:.2g}."
    if record.n_hearers > 1:
        are = "is" if record.n_right == 1 else "are"
        told += f" Of the {record.n_hearers:,} hearers, {record.n_right:,} {are} right."
    return told


def _about_rsa(record: EpisodeRecord) -> dict[int, str]:
    """What to add at some of the stages."""
    if not (reasoning := record.reasoning):
        return {}
    options, reward = reasoning.options, record.episode.reward
    liked = ["fit the topic"] * bool(options.habit or options.rationality)
    if options.rationality:
        liked.append("a literal hearer would not take for another object in view")
        liked += ["cost little"] * reasoning.has_costs
    told = {_WORD: f"It prefers words that {', and that '.join(liked)}."} if liked else {}
    if record.is_simultaneous:
        return told
    told[_GUESS] = "It asks itself for which object in view it would say that word."
    if record.n_hearers == 1 and (record.speaker.learns or record.hearer.learns):
        gain = reward + (1 - reward) * options.after_failure
        alike = ", and less for objects like it" if reasoning.generalises and gain else ""
        told[_LEARNING] = (
            f"A learner is shown the topic. Its weights for that fade by {options.forgetting:.0%}, "
            f"and then the word gains {gain:.2g}{alike}."
        )
    return told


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
    if record.n_hearers > 1:
        second += f", and to {counted(record.n_hearers - 1, 'other')}, whose tables are not shown"
    births = _describe_births(record.births, labels) if record.births else ""
    who = "Both have" if record.is_simultaneous else "The speaker has"
    sentences = [
        f"{births}Agent {first} speaks to agent {second}. Objects in view: {in_view}.",
        f"{who} object {objects[episode.topic]} in mind.",
        f"{said}.",
        _outcome(record),
        f"{_describe_changes(speaker, labels)} {_describe_changes(hearer, labels)}",
    ]
    why = _about_rsa(record)
    return [f"{told} {why.get(stage, '')}".strip() for stage, told in enumerate(sentences)]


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

    return f"{_heading(record, 'object')}{''.join(map(row, objects))}"


def _heading(record: EpisodeRecord, rows: str) -> str:
    cells = (f"<th>{escape(str(record.labels.words[word]))}</th>" for word in _shown(record)[1])
    return f"<tr><th>{rows} \\ word</th>{''.join(cells)}</tr>"


def _reasoning_table(record: EpisodeRecord, reasoning: Reasoning) -> str:
    steps = {
        "fits the topic": 100 * reasoning.fit,
        "a literal hearer finds the topic": 100 * reasoning.clarity,
        "so it is said": record.speaker.before[record.episode.topic],
    }
    rows = (
        f"<tr><th>{name}</th>"
        + "".join(f"<td>{_format(chances[word])}</td>" for word in _shown(record)[1])
        + "</tr>"
        for name, chances in steps.items()
    )
    return _heading(record, "step") + "".join(rows)


def _titled(title: str, table: str) -> Any:
    heading = solara.Text(title, classes=["lexicon-title"])
    return solara.Div([heading, solara.HTML("table", table, classes=["lexicon-counts"])])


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
        tables.append(_titled(f"The {side.role}'s {side.unit}", _table(record, side, stage)))
    if record.reasoning and stage >= _WORD:
        reasoning = _reasoning_table(record, record.reasoning)
        tables.append(_titled("How the speaker weighs each word (%)", reasoning))
    both = solara.Div(tables, classes=["lexicon-sides"])
    return solara.Div([*parts, both, _shown(record)[2]], classes=["lexicon-episode"])
